#include <gmock/gmock.h>
#include <sqlite3.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>

#include "tests/e2e/harness.h"
#include "tests/e2e/inputs.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::AnyOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSubsetOf;
using testing::IsSupersetOf;
using testing::Not;

constexpr int kKilled = 128 + SIGKILL;
constexpr std::string_view kStruck = "fault at ", kWaiting = "fakefleet.db is in use by another process";

Words Joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// tests/faults/faults.cc says what the faults and the steps are.
Words WithFault(const std::string& fault, int step) {
  const char* options = std::getenv("ASAN_OPTIONS");
  return {"env", std::string("LD_PRELOAD=") + FAKEFLEET_FAULTS, "FAULT=" + fault, "FAULT_STEP=" + std::to_string(step),
          std::string("ASAN_OPTIONS=verify_asan_link_order=0:") + (options == nullptr ? "" : options)};
}

Words SmallRun(int seed) { return {"run", "s.yaml", "--seed", std::to_string(seed)}; }
Words Sweep(int seed) {
  return {"compare", "s.yaml", "--policy=gang,fifo", "--seeds=1", "--seed", std::to_string(seed)};
}

// Its rows outgrow memory while it runs, and SQLite's cache while it commits.
Words LargeRun() {
  return Joined(SmallRun(7),
                {"--set", "workloads=[{name: w, gpus: 1, count: 9000, duration: 1s, arrival: {every: 1m}}]"});
}

class Durability : public ProgramTest {
 protected:
  Durability() { Write("s.yaml", kCrowded); }

  [[nodiscard]] fs::path Path(const std::string& name) const { return fs::path(folder()) / name; }
  void Succeed(const Words& words) const { EXPECT_NE(Output(words), ""); }

  [[nodiscard]] Outcome Launch(const Words& launcher, const Words& words) const {
    return Process(folder(), words, -1, launcher).Wait();
  }

  // A line for each run, which would change if the run lost a row.
  [[nodiscard]] Words Runs() const {
    if (!fs::exists(Path("fakefleet.db"))) return {};
    EXPECT_THAT(Rows("PRAGMA integrity_check"), ElementsAre("ok"));
    std::string query = "SELECT seed, policy";
    for (const std::string view : {"metrics", "pods", "jobs", "nodes", "samples", "sweeps"})
      query += ", (SELECT count(*) FROM " + view + " v WHERE v.run_id = r.run_id)";
    return Rows(query + " FROM runs r ORDER BY 1, 2");
  }

  void Restore(const std::string& bytes) const {
    fs::remove(Path("fakefleet.db"));
    if (!bytes.empty()) Write("fakefleet.db", bytes);
  }

  // Leaves a database with one run, and the journal of another that was killed when all but committed.
  void LeaveJournal() const {
    Succeed(SmallRun(1));
    const std::string start = Read("fakefleet.db");
    for (int step = 1; step < 100; ++step) {
      fs::remove(Path("fakefleet.db-journal"));
      Restore(start);
      if (Launch(WithFault("kill", step), SmallRun(2)).err.find("fault at unlink") != std::string::npos) return;
    }
    FAIL() << "the journal was never removed";
  }

  // The test's own process has the database in a transaction, until the result is reset.
  [[nodiscard]] std::shared_ptr<sqlite3> Hold(const char* sql) const {
    sqlite3* connection = nullptr;
    sqlite3_open(Path("fakefleet.db").c_str(), &connection);
    EXPECT_EQ(sqlite3_exec(connection, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    return {connection, sqlite3_close};
  }
};

// The parameter is the fault.
class EveryStep : public Durability, public testing::WithParamInterface<std::string> {
 protected:
  // Strikes `command` at each step in turn, and returns the calls that were struck.
  Words Strike(const Words& command, const std::function<void()>& prepare,
               const std::function<void(const Outcome&)>& check) const {
    Words calls;
    for (int step = 1; !HasFailure(); ++step) {
      prepare();
      const Outcome outcome = Launch(WithFault(GetParam(), step), command);
      SCOPED_TRACE("step " + std::to_string(step) + ": " + outcome.err);
      const std::size_t notice = outcome.err.find(kStruck);
      if (notice == std::string::npos) {
        EXPECT_EQ(outcome.status, 0);
        break;
      }
      const std::size_t call = notice + kStruck.size();
      calls.push_back(outcome.err.substr(call, outcome.err.find('\n', call) - call));
      if (GetParam() == "kill") {
        EXPECT_EQ(outcome.status, kKilled);
      } else if (outcome.status != 0) {
        EXPECT_EQ(outcome.status, 3);
        EXPECT_THAT(outcome.err, AllOf(AnyOf(HasSubstr("no room"), HasSubstr("No space")), Not(HasSubstr("draft"))));
        EXPECT_THAT(Files(), Not(Contains(HasSubstr("draft"))));
      }
      check(outcome);
    }
    return calls;
  }

  Words ExpectAllOrNothing(const Words& command) const {
    const std::string start = Read("fakefleet.db");
    const Words before = Runs();
    Succeed(command);
    const Words after = Runs();
    EXPECT_GT(after.size(), before.size());
    const Words files = Files();
    const auto check = [&](const Outcome& outcome) {
      // The program is the first to open the file, and never finds it empty.
      if (fs::exists(Path("fakefleet.db"))) Succeed({"report", "fakefleet.db", "-o", "r.csv", "--all"});
      fs::remove(Path("r.csv"));
      const Words left = Runs();
      if (outcome.status == kKilled) {
        EXPECT_THAT(left, AnyOf(before, after));
      } else {
        EXPECT_EQ(left, outcome.status == 0 ? after : before);
      }
      EXPECT_THAT(Output(SmallRun(9)), HasSubstr("Stored as run " + std::to_string(left.size() + 1)));
      EXPECT_EQ(Files(), files);
    };
    return Strike(command, [&] { Restore(start); }, check);
  }
};

INSTANTIATE_TEST_SUITE_P(Durability, EveryStep, testing::Values("kill", "full"),
                         [](const auto& fault) { return fault.param; });

TEST_P(EveryStep, OfAFirstRun) {
  EXPECT_THAT(ExpectAllOrNothing(SmallRun(1)), IsSupersetOf({"write", "sync", "rename"}));
}

TEST_P(EveryStep, OfALaterAndLargeRun) {
  Succeed(SmallRun(1));
  EXPECT_THAT(ExpectAllOrNothing(LargeRun()), IsSupersetOf({"fwrite", "write", "sync", "unlink"}));
}

TEST_P(EveryStep, OfAnUpgrade) {
  fs::copy_file(FAKEFLEET_SOURCE_DIR "/tests/fixtures/format-1.db", Path("fakefleet.db"));
  const std::string start = Read("fakefleet.db");
  const Words before = Runs();
  const auto check = [&](const Outcome&) {
    Succeed({"report", "fakefleet.db", "-o", "r.md"});
    if (Read("fakefleet.db") == start) return;
    EXPECT_THAT(Runs(), AllOf(IsSupersetOf(before), testing::SizeIs(before.size() + 1)));
    EXPECT_THAT(Rows("SELECT format FROM runs"), ElementsAre("1", "1", "1", "2"));
  };
  const auto prepare = [&] {
    fs::remove(Path("fakefleet.db-journal"));
    Restore(start);
  };
  EXPECT_THAT(Strike(SmallRun(1), prepare, check), IsSupersetOf({"write", "sync", "unlink"}));
}

TEST_P(EveryStep, OfAMerge) {
  Succeed(Joined(Sweep(2), {"--db", "in.db"}));
  const Words merge{"merge", "in.db", "-o", "fakefleet.db"};
  EXPECT_THAT(ExpectAllOrNothing(merge), Contains("rename"));
  Restore("");
  Succeed(SmallRun(1));
  EXPECT_THAT(ExpectAllOrNothing(merge), Contains("unlink"));
}

TEST_P(EveryStep, OfASweepWhichThenResumes) {
  Succeed(Sweep(1));
  const Words whole = Runs();
  const auto check = [&](const Outcome&) {
    EXPECT_THAT(Runs(), IsSubsetOf(whole));
    Succeed(Joined(Sweep(1), {"--report", "r.md"}));
    EXPECT_EQ(Runs(), whole);
    EXPECT_THAT(Files(), ElementsAre("fakefleet.db", "r.md", "s.yaml"));
  };
  // Two threads would number the steps differently in each launch.
  EXPECT_THAT(Strike(Joined(Sweep(1), {"--jobs=1"}), [&] { Restore(""); }, check), IsSupersetOf({"rename", "unlink"}));
}

TEST_P(EveryStep, OfAReport) {
  Succeed(SmallRun(1));
  const Words report{"report", "fakefleet.db", "-o", "r.html"};
  Succeed(report);
  const std::string whole = Read("r.html"), old = whole + "\n";
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(Path("r.html"), kPrivate);
  Words left;
  const auto check = [&](const Outcome&) {
    left.push_back(Read("r.html"));
    Succeed(report);
    EXPECT_THAT(Files(), ElementsAre("fakefleet.db", "r.html", "s.yaml"));
  };
  EXPECT_THAT(Strike(report, [&] { Write("r.html", old); }, check), ElementsAre("write", "sync", "rename", "sync"));
  EXPECT_TRUE(left == Words({old, old, old, whole}));
  EXPECT_EQ(fs::status(Path("r.html")).permissions(), kPrivate);
}

TEST_F(Durability, AFileThatWasEmptySurvivesAKillBeforeItHasAHeader) {
  for (int step = 1; Read("fakefleet.db").empty(); ++step) {
    fs::remove(Path("fakefleet.db-journal"));
    Write("fakefleet.db", "");
    ASSERT_EQ(Launch(WithFault("kill", step), LargeRun()).status, kKilled);
  }
  ASSERT_EQ(Read("fakefleet.db").front(), '\0');
  EXPECT_THAT(Output(SmallRun(1)), HasSubstr("Stored as run 1"));
}

TEST_F(Durability, TheJournalOfADeletedDatabaseIsNotPlayedIntoANewOne) {
  LeaveJournal();
  fs::remove(Path("fakefleet.db"));
  Succeed(SmallRun(3));
  EXPECT_THAT(Runs(), ElementsAre(testing::StartsWith("3|")));
}

TEST_F(Durability, AJournalThatMayNotBeRolledBackIsExplained) {
  // Root gives up its right to ignore permissions.
  const Words as_user = geteuid() == 0 ? Words{"setpriv", "--bounding-set=-dac_override"} : Words{"env"};
  if (Launch(as_user, {"--version"}).status != 0) GTEST_SKIP() << "setpriv is not usable";
  LeaveJournal();
  fs::create_directory(Path("out"));
  for (const char* name : {"fakefleet.db", "fakefleet.db-journal", "."}) {
    fs::permissions(Path(name), fs::perms::owner_write, fs::perm_options::remove);
    const Outcome outcome = Launch(as_user, {"report", "fakefleet.db", "-o", "out/r.md"});
    fs::permissions(Path(name), fs::perms::owner_write, fs::perm_options::add);
    EXPECT_EQ(outcome.status, 3) << name;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("cut short"), HasSubstr("fakefleet.db-journal"))) << name;
  }
  EXPECT_THAT(Output({"report", "fakefleet.db", "-o", "out/r.md"}), HasSubstr("(run 1)"));
}

TEST_F(Durability, ALinkIsWrittenThrough) {
  fs::create_symlink("real.db", Path("fakefleet.db"));
  Succeed(SmallRun(1));
  EXPECT_TRUE(fs::is_symlink(Path("fakefleet.db")));
  EXPECT_THAT(Rows("SELECT seed FROM runs", "real.db"), ElementsAre("1"));
}

TEST_F(Durability, ScratchDatabasesAreClearedOnceTheirProcessIsDead) {
  fs::create_directory(Path("tmp"));
  const Words sweep = Joined(Sweep(1), {"--no-db"}), here{"env", "TMPDIR=" + Path("tmp").string()};
  Process paused(folder(), sweep, -1, Joined(here, WithFault("pause", 2)));
  paused.AwaitError(kStruck);
  ASSERT_EQ(Launch(Joined(here, WithFault("kill", 2)), sweep).status, kKilled);
  EXPECT_EQ(std::distance(fs::directory_iterator(Path("tmp")), {}), 2);
  EXPECT_EQ(Launch(here, sweep).status, 0);
  paused.CloseInput();
  EXPECT_EQ(paused.Wait().status, 0);
  EXPECT_TRUE(fs::is_empty(Path("tmp")));
}

TEST_F(Durability, ManyProcessesCreateAndFillOneFile) {
  Succeed(Joined(SmallRun(9), {"--db", "in.db"}));
  const std::vector<Words> commands{SmallRun(1), SmallRun(2), LargeRun(),
                                    Sweep(3),    Sweep(4),    {"merge", "in.db", "-o", "fakefleet.db"}};
  for (const Words& command : commands) Succeed(command);
  const Words in_turn = Runs();
  Restore("");
  std::deque<Process> processes;
  for (const Words& command : commands) processes.emplace_back(folder(), command);
  for (Process& process : processes) {
    const Outcome outcome = process.Wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
  EXPECT_EQ(Runs(), in_turn);
  EXPECT_THAT(Files(), ElementsAre("fakefleet.db", "in.db", "s.yaml"));
}

TEST_F(Durability, ThoseWhoWaitGoOnWhenTheFirstWriterEndsOrDies) {
  // The first round creates the file.
  for (const bool dies : {false, true}) {
    Process first(folder(), SmallRun(1), -1, WithFault("pause", dies ? 14 : 3));
    first.AwaitError(kStruck);
    Process second(folder(), SmallRun(2));
    second.AwaitError(kWaiting);
    dies ? first.Signal(SIGKILL) : first.CloseInput();
    EXPECT_EQ(first.Wait().status, dies ? kKilled : 0);
    EXPECT_THAT(second.Wait().err, HasSubstr(kWaiting));
  }
  EXPECT_THAT(Rows("SELECT seed FROM runs"), ElementsAre("1", "2", "2"));
  EXPECT_THAT(Rows("PRAGMA integrity_check"), ElementsAre("ok"));
}

TEST_F(Durability, ASweepThatTwoProcessesStoredCountsEachRunOnce) {
  Succeed(SmallRun(1));
  std::shared_ptr<sqlite3> reader = Hold("BEGIN; SELECT * FROM runs");
  std::deque<Process> twins;
  for (int twin = 0; twin < 2; ++twin) twins.emplace_back(folder(), Sweep(2)).AwaitError(kWaiting);
  reader.reset();
  for (Process& twin : twins) EXPECT_EQ(twin.Wait().status, 0);
  EXPECT_THAT(Output({"report", "fakefleet.db", "-o", "r.md"}), HasSubstr("(2 runs)"));
}

TEST_F(Durability, AWaitIsAnnouncedAndEndsAtCtrlC) {
  Succeed(SmallRun(1));
  Succeed(Joined(SmallRun(9), {"--db", "in.db"}));
  const Words before = Runs();
  for (const char* transaction : {"BEGIN; SELECT * FROM runs", "BEGIN EXCLUSIVE"}) {
    const std::shared_ptr<sqlite3> holder = Hold(transaction);
    std::deque<Process> processes;
    for (const Words& words : {SmallRun(2), Sweep(2), Words{"merge", "in.db", "-o", "fakefleet.db"}})
      processes.emplace_back(folder(), words);
    for (Process& process : processes) {
      process.AwaitError(kWaiting);
      process.Signal(SIGINT);
      const Outcome outcome = process.Wait();
      EXPECT_EQ(outcome.status, 130);
      EXPECT_THAT(outcome.err, AllOf(HasSubstr(kWaiting), HasSubstr("interrupted")));
    }
  }
  EXPECT_EQ(Runs(), before);
}

TEST_F(Durability, RunningOutOfMemoryIsSaidAndStoresNothing) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer needs more address space than the limit";
#endif
  for (const Words& command : {SmallRun(1), Joined(Sweep(1), {"--jobs=1"})}) {
    const Outcome outcome = Launch({"prlimit", "--as=100000000"},
                                   Joined(command, {"--set", "workloads=[{name: w, gpus: 1, count: 5000000}]"}));
    if (outcome.status == 127) GTEST_SKIP() << "prlimit is not installed";
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("out of memory"));
    EXPECT_THAT(Runs(), IsEmpty());
  }
}

}  // namespace
}  // namespace fakefleet
