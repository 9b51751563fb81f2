#include "reports/store/reader.h"

#include <gmock/gmock.h>

#include "reports/analysis/job_groups.h"
#include "reports/store/merge.h"
#include "reports/store/schema.h"
#include "tests/reports/store/transcript.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::ThrowsMessage;

SimTime AtSecond(double seconds) { return {FromSeconds(seconds)}; }

// In the order of a replay. Pods' fields vary within a block in every way: not at all, in width, and by being absent.
void RecordEveryKind(Recorder& run, std::uint32_t pods) {
  run.Record(NodeSeriesRecord{NodeId{0}, 100, "n", true, kWholeCard * 8});
  run.Record(NodeSeriesRecord{NodeId{100}, 1, "solo", false, {}});
  run.Record(JobSeriesRecord{JobSeriesId{0}, "ml", "web", true, "Pod", "site", "q", kWholeCard / 7});
  run.Record(JobNameRecord{JobSeriesId{0}, 3, "'; \xff"});
  run.Record(PodSeriesRecord{PodSeriesId{0}, JobSeriesId{0}, "-worker", true, ""});
  run.Record(PodSeriesRecord{PodSeriesId{1}, JobSeriesId{0}, "", false, "own"});
  run.Record(DeviceSetRecord{DeviceSetId{0}, {{"gpu", "0", "card0"}, {"fpga", "1", ""}}});
  run.Record(DeviceSetRecord{DeviceSetId{1}, {{"gpu", "2", "card2"}}});
  run.Record(MessageRecord{MessageId{0}, "", "no room"});
  for (std::uint32_t n = 0; n < pods; ++n) {
    run.Record(
        PodRecord{.series = PodSeriesId{n % 2},
                  .copy = n * n * n,
                  .replica = 5,
                  .node = n % 3 == 0 ? kNo<NodeId> : NodeId{n % 101},
                  .phase = static_cast<PodPhase>(n % 4),
                  .is_whole_job = n > 40,
                  .message = n < 33 ? kNo<MessageId> : MessageId{0},
                  .devices = DeviceSetId{n % 2},
                  .submitted = AtSecond(n),
                  .bound = n % 5 == 0 ? kNever : AtSecond(n + 0.5),
                  .finished = n == 7 ? SimTime{kLongestTime} : kNever,
                  .wait = n <= 40 || n % 7 == 0 ? std::nullopt : std::optional(FromSeconds(n < 200 ? 0.5 : n % 3))});
  }
  run.Record(JobRecord{JobSeriesId{0}, 1, PodPhase::kFailed, 4, 2, 3, AtSecond(1), AtSecond(2), AtSecond(3), 0.1, 1.5,
                       Duration{8}});
  run.Record(JobRecord{});
  run.Record(EventRecord{AtSecond(4), "node/solo", "Drained", "why"});
  run.Record(SampleRecord{AtSecond(60), "gpus", 0.1});
}

class ReaderTest : public DatabasesTest {
 protected:
  void Add(const std::string& name, const RunInfo& info, const RunResult& result = {}, std::uint32_t pods = 70) const {
    RunWriter run{Store(Path(name))};
    RecordEveryKind(run, pods);
    run.Commit(info, result);
  }
};

TEST_F(ReaderTest, ReplaysEveryRecord) {
  for (std::int64_t run = 0; const std::uint32_t pods : {0, 1, 31, 32, 33, 1000}) {
    Add("a.db", {}, {}, pods);
    Transcript sent;
    RecordEveryKind(sent, pods);
    EXPECT_EQ(Replayed("a.db", ++run), sent.lines()) << pods;
  }
}

TEST_F(ReaderTest, TheJobsViewHasEveryWaitThatWasRecorded) {
  Add("a.db", {.warmup = std::chrono::seconds{100}}, {}, 400);
  std::vector<std::string> expected{"8|1", "|1"};
  for (int n = 41; n < 400; ++n) {
    const std::string wait = n % 7 == 0 ? "" : std::to_string(n < 200 ? 500'000 : n % 3 * 1'000'000);
    expected.push_back(wait + (n < 100 ? "|1" : "|0"));
  }
  EXPECT_EQ(Rows("a.db", "SELECT CAST(round(wait_s * 1e6) AS INTEGER), in_warmup FROM jobs"), expected);
}

TEST_F(ReaderTest, ReadsBackAllThatWasCommitted) {
  const SweepPlace place{"id", "scale", 3, 8, "arm", {{"z", "1"}, {"a", "\"x\""}}, "[1]", 4};
  Add("a.db", {"week", "fifo", 7, "{}", "digest", "1.0", 0.5, "fakefleet run", Duration{9}, place},
      {"fifo", {{Metric::kJobs, 0.1}}, {{"no room", 2, "ml/p", "ml/j"}}, {{"f:1", "wanted", true}}, {"careful"}});
  const StoreReader reader(Path("a.db"));
  Add("a.db", {});
  const std::vector<StoredRun> runs = reader.Runs();
  ASSERT_EQ(runs.size(), 2);
  EXPECT_THAT(runs[0].info, FieldsAre("week", "fifo", 7, "{}", "digest", "1.0", 0.5, "fakefleet run", Duration{9},
                                      testing::Optional(FieldsAre("id", "scale", 3, 8, "arm", place.point, "[1]", 4)),
                                      kFormatVersion));
  EXPECT_THAT(
      runs[0].result,
      FieldsAre("fifo", Metrics({{Metric::kJobs, 0.1}}), ElementsAre(FieldsAre("no room", 2, "ml/p", "ml/j")),
                ElementsAre(FieldsAre("f:1", "wanted", true)), ElementsAre("careful"), ElementsAre(), ElementsAre()));
  EXPECT_FALSE(runs[1].info.sweep.has_value());
  EXPECT_THAT(Rows("a.db", "SELECT * FROM sweeps"), ElementsAre(R"(1|id|scale|arm|{"z":"1","a":"\"x\""})"));
}

TEST_F(ReaderTest, RefusesWhatIsNotThere) {
  EXPECT_THAT([&] { return StoreReader(Path("a.db")); }, ThrowsMessage<StoreRefused>(HasSubstr("no such file")));
  Execute("a.db", "");
  EXPECT_THAT(StoreReader(Path("a.db")).Runs(), IsEmpty());
  Add("a.db", {});
  EXPECT_THAT([&] { return Replayed("a.db", 2); }, ThrowsMessage<StoreRefused>(HasSubstr("no run 2")));
}

TEST_F(ReaderTest, DamageIsAnError) {
  for (const char* damage :
       {"UPDATE _pod_blocks SET count = 33", "UPDATE _pod_blocks SET count = 0", "UPDATE _pod_blocks SET series = 2",
        "UPDATE _pod_blocks SET series = NULL", "UPDATE _pod_blocks SET node = 101", "UPDATE _pod_blocks SET phase = 4",
        "UPDATE _pod_blocks SET copy = x''", "UPDATE _pod_blocks SET copy = zeroblob(32)",
        "UPDATE _pod_blocks SET bound = -5", "UPDATE _jobs SET series = 1", "UPDATE _jobs SET phase = 9",
        "UPDATE _jobs SET submitted = NULL", "UPDATE _device_sets SET count = 1000",
        "UPDATE _job_series SET gpus = 1e300", "UPDATE _job_series SET id = id + 9", "DELETE FROM _messages",
        "DELETE FROM _device_sets", "DELETE FROM _pod_blocks WHERE id = 1 << 32", "DROP TABLE _events"}) {
    std::filesystem::remove(Path("a.db"));
    Add("a.db", {});
    Execute("a.db", damage);
    EXPECT_THAT([&] { return Replayed("a.db", 1); }, ThrowsMessage<StoreError>(HasSubstr("a.db"))) << damage;
  }
}

TEST(JobGroups, SortsSizesAsNumbersAndLeavesOutEmptyGroups) {
  const JobOutcomes outcomes{.kinds = {{.gpus = 16, .queue = "a"}, {.gpus = 2}, {.gpus = 4}},
                             .jobs = {{.kind = 0, .started = true, .completed = true, .wait_s = 10, .completion_s = 50},
                                      {.kind = 1, .started = true, .wait_s = 1},
                                      {.kind = 0, .wait_s = 30},
                                      {.kind = 0, .started = true, .has_wait = false}}};
  const Metrics large{{Metric::kJobs, 3},      {Metric::kJobsCompleted, 1}, {Metric::kJobsNeverStarted, 1},
                      {Metric::kWaitMean, 20}, {Metric::kWaitP50, 10},      {Metric::kWaitP95, 30},
                      {Metric::kWaitP99, 30},  {Metric::kJctMean, 50},      {Metric::kWaitGpuWeighted, 20}};
  EXPECT_THAT(GroupJobs(outcomes, "gpus"), ElementsAre(FieldsAre("2 GPUs", testing::_), FieldsAre("16 GPUs", large)));
  EXPECT_THAT(GroupJobs(outcomes, "queue"), ElementsAre(FieldsAre("(no queue)", testing::_), FieldsAre("a", large)));
  EXPECT_EQ(MetricsOf(outcomes, [](const JobKind& kind) { return kind.gpus > 8; }), large);
  EXPECT_EQ(MetricsOf(outcomes, [](const JobKind&) { return false; }),
            Metrics({{Metric::kJobs, 0}, {Metric::kJobsCompleted, 0}, {Metric::kJobsNeverStarted, 0}}));
}

class MergeTest : public ReaderTest {
 protected:
  // Each run has its index for a seed, and as many pods.
  void AddToSweep(const std::string& name, const std::vector<std::uint32_t>& indexes, std::uint64_t shards) const {
    for (const std::uint32_t index : indexes) {
      Add(name,
          {.seed = index,
           .sweep = SweepPlace{.id = "s", .index = index, .total = 5, .point = {{"a", "b"}}, .shards = shards}},
          {.metrics = {{Metric::kJobs, index}}}, index);
    }
  }

  [[nodiscard]] MergeResult Merge(std::vector<std::string> inputs, const std::string& output) const {
    for (std::string& input : inputs) input = Path(input);
    return MergeStores(inputs, Path(output));
  }
};

TEST_F(MergeTest, ShardsMakeTheWholeSweepAndAreNotChanged) {
  AddToSweep("whole.db", {0, 1, 2, 3, 4}, 2);
  AddToSweep("0.db", {4, 0, 2}, 2);
  AddToSweep("1.db", {1, 3}, 2);
  const std::string before = Bytes("0.db") + Bytes("1.db");
  EXPECT_THAT(Merge({"1.db", "0.db", "1.db"}, "out.db"),
              FieldsAre(5, 2, 5, ElementsAre(FieldsAre("s", "", 5, 5, 2, IsEmpty(), true))));
  const std::vector<std::string> tables = Rows("whole.db", "SELECT name FROM sqlite_schema WHERE type = 'table'");
  EXPECT_EQ(tables.size(), RunTables().size() + 2) << "all but _runs and _slots belong in RunTables";
  for (const std::string& table : tables)
    EXPECT_EQ(Rows("out.db", "SELECT * FROM " + table), Rows("whole.db", "SELECT * FROM " + table)) << table;
  EXPECT_EQ(Replayed("out.db", 5), Replayed("whole.db", 5));
  EXPECT_EQ(Bytes("0.db") + Bytes("1.db"), before);
}

TEST_F(MergeTest, NamesMissingRunsUntilTheOutputHasThem) {
  AddToSweep("0.db", {0, 4}, 2);
  AddToSweep("1.db", {1, 3}, 2);
  AddToSweep("other-split.db", {2}, 3);
  EXPECT_THAT(Merge({"0.db"}, "out.db").sweeps, ElementsAre(FieldsAre("s", "", 2, 5, 2, ElementsAre(1, 2, 3), true)));
  EXPECT_THAT(Merge({"other-split.db"}, "out.db").sweeps,
              ElementsAre(FieldsAre("s", "", 3, 5, std::nullopt, ElementsAre(1, 3), true)));
  EXPECT_THAT(Merge({"out.db", "1.db"}, "out.db"),
              FieldsAre(2, 3, 5, ElementsAre(testing::Field(&SweepStanding::missing, IsEmpty()))));
  EXPECT_THAT(Rows("out.db", "SELECT seed FROM runs"), ElementsAre("0", "4", "2", "1", "3"));
}

TEST_F(MergeTest, LoneRunsAreTheSameIfTheirInputsAndMetricsAre) {
  Add("a.db", {.seed = 1, .wall_s = 1});
  Add("b.db", {.seed = 1, .wall_s = 2, .command_line = "from another folder"});
  Add("b.db", {.seed = 2});
  Add("b.db", {.seed = 1, .input_digest = "other"});
  Add("b.db", {.seed = 1}, {.metrics = {{Metric::kJobs, 1}}});
  EXPECT_THAT(Merge({"a.db", "b.db"}, "out.db"), FieldsAre(4, 1, 4, IsEmpty()));
}

TEST_F(MergeTest, OneBadFileLeavesTheOutputAsItWas) {
  Add("out.db", {.seed = 1});
  Add("good.db", {.seed = 2});
  for (const char* name : {"newer.db", "damaged.db"}) Add(name, {.seed = 3});
  Execute("newer.db", "PRAGMA user_version = 99");
  Execute("damaged.db", "DELETE FROM _messages");
  Execute("foreign.db", "CREATE TABLE t(a)");
  const std::string before = Bytes("out.db");
  for (const std::string bad : {"newer.db", "damaged.db", "foreign.db", "absent.db"}) {
    const auto merge = [&] { return Merge({"good.db", bad}, "out.db"); };
    EXPECT_THAT(merge, ThrowsMessage<StoreRefused>(HasSubstr(bad)));
    EXPECT_EQ(Bytes("out.db"), before) << bad;
  }
  EXPECT_THROW(static_cast<void>(Merge({"good.db"}, "foreign.db")), StoreRefused);
}

}  // namespace
}  // namespace fakefleet
