#include "reports/store/store.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "reports/store/sqlite.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

SimTime At(double seconds) { return {FromSeconds(seconds)}; }

// A pool `n` of three nodes, then the node `solo`; bare pods `web-N`; and the two-GPU set 0.
void RecordNames(Recorder& run) {
  run.Record(NodeSeriesRecord{.first = NodeId{0}, .count = 3, .name = "n", .numbered = true, .gpus_each = kWholeCard});
  run.Record(NodeSeriesRecord{.first = NodeId{3}, .count = 0, .name = "empty", .numbered = true});
  run.Record(NodeSeriesRecord{.first = NodeId{3}, .name = "solo"});
  run.Record(JobSeriesRecord{.namespace_name = "default",
                             .name = "web",
                             .numbered = true,
                             .kind = "Pod",
                             .workload = "web",
                             .gpus = kWholeCard / 2});
  run.Record(PodSeriesRecord{});
  run.Record(DeviceSetRecord{.devices = {{"nvidia.com/gpu", "GPU-0", "card0"}, {"example.com/fpga", "0", ""}}});
}

// Besides, an MPIJob of a launcher and a worker, and a pod that stays Pending.
void RecordSmallRun(Recorder& run) {
  RecordNames(run);
  run.Record(JobSeriesRecord{JobSeriesId{1}, "ml", "train", false, "MPIJob", "", "vision", kWholeCard * 8});
  run.Record(PodSeriesRecord{.id = PodSeriesId{1}, .job_series = JobSeriesId{1}, .suffix = "-worker", .indexed = true});
  run.Record(PodSeriesRecord{.id = PodSeriesId{2}, .job_series = JobSeriesId{1}, .own_name = "boss-x7"});
  run.Record(MessageRecord{MessageId{0}, "Unschedulable", "no room"});
  run.Record(MessageRecord{MessageId{1}, "", "exit 1"});
  run.Record(PodRecord{.copy = 7,
                       .node = NodeId{2},
                       .phase = PodPhase::kSucceeded,
                       .is_whole_job = true,
                       .devices = DeviceSetId{0},
                       .submitted = At(1),
                       .bound = At(1.5),
                       .finished = At(9)});
  run.Record(PodRecord{.copy = 8, .is_whole_job = true, .message = MessageId{0}, .submitted = At(2)});
  run.Record(PodRecord{
      .series = PodSeriesId{1}, .replica = 4, .node = NodeId{3}, .phase = PodPhase::kRunning, .bound = At(3)});
  run.Record(PodRecord{.series = PodSeriesId{2},
                       .node = NodeId{0},
                       .phase = PodPhase::kFailed,
                       .message = MessageId{1},
                       .bound = At(0),
                       .finished = At(4)});
  run.Record(JobRecord{.series = JobSeriesId{1},
                       .state = PodPhase::kRunning,
                       .nodes = 2,
                       .racks = 1,
                       .restarts = 3,
                       .started = At(3),
                       .throughput = 250.5});
  run.Record(EventRecord{At(4), "pod/ml/boss-x7", "Preempted", ""});
  run.Record(SampleRecord{At(60), "gpu_allocation", 0.25});
}

void RecordManyPods(Recorder& run, std::uint32_t count) {
  RecordNames(run);
  for (std::uint32_t copy = 0; copy < count; ++copy) {
    run.Record(PodRecord{
        .copy = copy, .node = NodeId{copy % 4}, .is_whole_job = true, .devices = DeviceSetId{0}, .bound = At(copy)});
  }
}

class StoreTest : public testing::Test {
 protected:
  void SetUp() override {
    folder_ = testing::TempDir() + "store-XXXXXX";
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    path_ = folder_ + "/runs.db";
  }
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] std::int64_t StorePods(std::uint32_t count) const {
    RunWriter run{Store(path_)};
    RecordManyPods(run, count);
    return run.Commit({}, {});
  }

  // Each row as text, with bars between its cells.
  [[nodiscard]] std::vector<std::string> Rows(std::string_view sql) const {
    sqlite::Connection database(path_);
    sqlite::Statement query = database.Prepare(sql);
    std::vector<std::string> rows;
    while (query.Step()) {
      std::vector<std::string_view> cells(query.ColumnCount(), "NULL");
      for (int column = 0; column < query.ColumnCount(); ++column)
        if (!query.IsNull(column)) cells[column] = query.Text(column);
      rows.push_back(fmt::format("{}", fmt::join(cells, "|")));
    }
    return rows;
  }

  [[nodiscard]] std::string Bytes() const {
    std::ifstream file(path_, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  void ExpectRefusedUntouched(const std::string& problem) const {
    const std::string before = Bytes();
    EXPECT_THAT([&] { return Store(path_); }, ThrowsMessage<StoreRefused>(HasSubstr(problem)));
    EXPECT_EQ(Bytes(), before);
  }

  std::string folder_, path_;
};

TEST_F(StoreTest, ViewsShowWhatWasRecorded) {
  RunWriter run{Store(path_)};
  RecordSmallRun(run);
  const RunInfo info{"week", "gang", INT64_MAX, R"({"seed":2})", "abc", "0.1.0", 0.5, "fakefleet run week.yaml"};
  const RunResult result{.metrics = {{Metric::kGpus, 3}, {Metric::kWaitP50, 0.5}},
                         .pending = {{"no room", 1, "default/web-8"}},
                         .expectations = {{"week.yaml:9", "pods_pending is 1", false}},
                         .warnings = {"not modelled"}};
  EXPECT_EQ(run.Commit(info, result), 1);

  const std::vector<std::pair<std::string, std::vector<std::string>>> cases = {
      {"PRAGMA user_version", {"2"}},
      {"SELECT run_id, scenario, policy, seed, parameters, input_digest, version, wall_s FROM runs",
       {R"(1|week|gang|9223372036854775807|{"seed":2}|abc|0.1.0|0.5)"}},
      {"SELECT run_id, name, value FROM metrics WHERE value NOT NULL", {"1|gpus|3.0", "1|wait_p50_s|0.5"}},
      {"SELECT run_id, message FROM warnings", {"1|not modelled"}},
      {"SELECT run_id, name, pool, gpus FROM nodes", {"1|n-0|n|1.0", "1|n-1|n|1.0", "1|n-2|n|1.0", "1|solo|NULL|0.0"}},
      {"SELECT run_id, namespace, name, job, node, phase, reason, message, submitted_s, bound_s, finished_s FROM pods",
       {"1|default|web-7|web-7|n-2|Succeeded|NULL|NULL|1.0|1.5|9.0",
        "1|default|web-8|web-8|NULL|Pending|Unschedulable|no room|2.0|NULL|NULL",
        "1|ml|train-worker-4|train|solo|Running|NULL|NULL|0.0|3.0|NULL",
        "1|ml|boss-x7|train|n-0|Failed|NULL|exit 1|0.0|0.0|4.0"}},
      {"SELECT run_id, namespace, pod, node, resource, device, card, start_s, end_s FROM allocations",
       {"1|default|web-7|n-2|nvidia.com/gpu|GPU-0|card0|1.5|9.0",
        "1|default|web-7|n-2|example.com/fpga|0|NULL|1.5|9.0"}},
      {"SELECT run_id, namespace, name, kind, queue, gpus, nodes, racks, state, submitted_s, started_s, finished_s, "
       "restarts, throughput, slowdown, workload FROM jobs",
       {"1|ml|train|MPIJob|vision|8.0|2|1|Running|0.0|3.0|NULL|3|250.5|NULL|NULL",
        "1|default|web-7|Pod|NULL|0.5|1|1|Succeeded|1.0|1.5|9.0|0|NULL|NULL|web",
        "1|default|web-8|Pod|NULL|0.5|NULL|NULL|Pending|2.0|NULL|NULL|0|NULL|NULL|web"}},
      {"SELECT run_id, time_s, object, reason, message FROM events", {"1|4.0|pod/ml/boss-x7|Preempted|NULL"}},
      {"SELECT run_id, time_s, name, value FROM samples", {"1|60.0|gpu_allocation|0.25"}},
      {"SELECT command_line FROM _runs", {"fakefleet run week.yaml"}},
      {"SELECT message, pods, example FROM _pending", {"no room|1|default/web-8"}},
      {"SELECT place, description, met FROM _expectations", {"week.yaml:9|pods_pending is 1|0"}},
  };
  for (const auto& [sql, rows] : cases) EXPECT_EQ(Rows(sql), rows) << sql;
}

TEST_F(StoreTest, KeepsEveryRowAcrossStatementsAndSpills) {
  for (const std::uint32_t count : {1U, 31U, 32U, 33U, 2048U, 10'000U}) {
    const std::int64_t id = StorePods(count);
    EXPECT_THAT(Rows(fmt::format("SELECT count(DISTINCT name), sum(name = 'web-' || CAST(bound_s AS INTEGER)), "
                                 "sum(node = 'solo') FROM pods WHERE run_id = {}",
                                 id)),
                ElementsAre(fmt::format("{0}|{0}|{1}", count, count / 4)));
  }
  EXPECT_THAT(Rows("SELECT run_id, count(*) FROM allocations GROUP BY 1"),
              ElementsAre("1|2", "2|62", "3|64", "4|66", "5|4096", "6|20000"));
}

TEST_F(StoreTest, PodsKeepNumbersOfEveryWidth) {
  std::mt19937_64 random(1);
  const auto up_to_bits = [&](int bits) { return static_cast<std::int64_t>(random() >> (63 - random() % bits)); };
  RunWriter run{Store(path_)};
  std::vector<std::string> expected;
  for (int pod = 0; pod < 1000; ++pod) {
    const auto copy = static_cast<std::uint32_t>(pod == 0 ? UINT32_MAX : up_to_bits(32));
    const std::int64_t ticks = up_to_bits(1 + pod / 18);
    const bool bound = random() % 3 != 0;
    run.Record(PodRecord{.copy = copy, .bound = bound ? SimTime{Duration{ticks}} : kNever});
    expected.push_back(fmt::format("{}|{}", copy, bound ? std::to_string(ticks) : "NULL"));
  }
  run.Commit({}, {});
  EXPECT_EQ(Rows("SELECT copy, bound FROM _pods"), expected);
}

TEST_F(StoreTest, TextStaysText) {
  for (const std::string& text : {std::string("'); DROP TABLE _runs; --"), std::string("007"), std::string("\xff\n\"é"),
                                  std::string("a\0b", 3), std::string(300'000, 'x')}) {
    RunWriter run{Store(path_)};
    run.Record(EventRecord{.object = text, .reason = text});
    const std::int64_t id = run.Commit({.scenario = text}, {});
    EXPECT_THAT(Rows(fmt::format("SELECT scenario, object, reason FROM events JOIN runs USING (run_id) "
                                 "WHERE run_id = {}",
                                 id)),
                ElementsAre(fmt::format("{0}|{0}|{0}", text)));
  }
}

TEST_F(StoreTest, OneRunIsReadWithoutScanningOthers) {
  ASSERT_EQ(StorePods(1), 1);
  for (const char* view : {"metrics", "nodes", "pods", "allocations", "jobs", "events", "samples", "warnings"}) {
    EXPECT_THAT(Rows(fmt::format("EXPLAIN QUERY PLAN SELECT * FROM {} WHERE run_id = 1", view)),
                Not(Contains(testing::ContainsRegex("SCAN ([a-z]$|_)"))))
        << view;
  }
}

TEST_F(StoreTest, AFilterDoesNotTakeAViewOffItsRangeOfKeys) {
  ASSERT_EQ(StorePods(1), 1);
  for (const std::string& view : Rows("SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB '_*'")) {
    for (const std::string& column : Rows(fmt::format("SELECT name FROM pragma_table_info('{}')", view))) {
      EXPECT_THAT(Rows(fmt::format("EXPLAIN QUERY PLAN SELECT * FROM {} WHERE {} = 1", view, column)),
                  Not(Contains(HasSubstr("AUTOMATIC"))))
          << view << "." << column;
    }
  }
}

TEST_F(StoreTest, ViewsJoinThroughAnIndex) {
  ASSERT_EQ(StorePods(1), 1);
  for (const char* join : {"pods p JOIN jobs j ON j.name = p.job", "pods p JOIN nodes n ON n.name = p.node",
                           "allocations a JOIN pods p ON p.name = a.pod"}) {
    EXPECT_THAT(Rows(fmt::format("EXPLAIN QUERY PLAN SELECT * FROM {}", join)), Contains(HasSubstr("AUTOMATIC")))
        << join;
  }
}

TEST_F(StoreTest, ARunThatIsNotCommittedLeavesNothing) {
  const auto abandon = [&] {
    RunWriter run{Store(path_)};
    RecordManyPods(run, 10'000);
  };
  abandon();
  EXPECT_TRUE(fs::is_empty(folder_));

  ASSERT_EQ(StorePods(5), 1);
  const std::string before = Bytes();
  abandon();
  EXPECT_EQ(Bytes(), before);
}

TEST_F(StoreTest, AFullDiskLosesOnlyTheNewRun) {
  ASSERT_EQ(StorePods(5), 1);
  RunWriter run{Store(path_)};
  RecordManyPods(run, 30'000);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{.rlim_cur = fs::file_size(path_) + 50'000, .rlim_max = usual.rlim_max};
  const auto usual_handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THROW(run.Commit({}, {}), StoreError);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, usual_handler);

  EXPECT_THAT(Rows("PRAGMA integrity_check"), ElementsAre("ok"));
  EXPECT_EQ(StorePods(2), 2);
  EXPECT_THAT(Rows("SELECT run_id, count(*) FROM pods GROUP BY 1"), ElementsAre("1|5", "2|2"));
}

TEST_F(StoreTest, WritersShareANewFile) {
  {
    std::vector<std::jthread> writers(4);
    for (std::jthread& writer : writers) writer = std::jthread([&] { EXPECT_GT(StorePods(3000), 0); });
  }
  EXPECT_THAT(Rows("SELECT run_id, count(*) FROM pods GROUP BY 1"),
              ElementsAre("1|3000", "2|3000", "3|3000", "4|3000"));
}

TEST_F(StoreTest, TakesAnEmptyFile) {
  std::ofstream(path_).close();
  EXPECT_EQ(StorePods(0), 1);
  EXPECT_THAT(Rows("SELECT * FROM pods"), IsEmpty());
}

TEST_F(StoreTest, RefusesOtherFiles) {
  for (const std::string& content : {std::string("\n"), std::string("kind: Scenario\n"), std::string(9000, '\0')}) {
    std::ofstream(path_, std::ios::binary) << content;
    ExpectRefusedUntouched("not a fakefleet database");
  }
}

TEST_F(StoreTest, RefusesAnotherProgramsDatabase) {
  std::ofstream(path_).close();
  sqlite::Connection(path_).Execute("CREATE TABLE runs(x)");
  ExpectRefusedUntouched("not a fakefleet database");
}

TEST_F(StoreTest, RefusesANewerFormat) {
  ASSERT_EQ(StorePods(1), 1);
  sqlite::Connection(path_).Execute("PRAGMA user_version = 99");
  ExpectRefusedUntouched("has format 99");
}

TEST_F(StoreTest, RefusesPathsThatCannotBeFiles) {
  for (const std::string& path : {std::string(), folder_, folder_ + "/missing/runs.db"})
    EXPECT_THROW(RunWriter{Store(path)}, StoreRefused) << path;
}

}  // namespace
}  // namespace fakefleet
