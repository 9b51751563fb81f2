#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A pool of nodes with 8 GPUs and 128 CPUs each.
std::string Fleet(const std::string& workloads, const std::string& more = "controlPlane: ideal") {
  return "apiVersion: fakefleet/v1\nkind: Scenario\nspec: {" + more +
         ", pools: [{name: gpu, nvidia: {product: NVIDIA-H100-80GB-HBM3}}], workloads: [" + workloads + "]}\n";
}

std::string Pod(const std::string& limits) {
  return "template: {apiVersion: v1, kind: Pod, spec: {containers: [{name: c, image: i, resources: {limits: {" +
         limits + "}}}]}}";
}

constexpr const char* kBatch = "{name: w, gpus: 8, count: 12, duration: 1h}";
constexpr const char* kStream = "{name: w, gpus: 8, arrival: {every: 10m}, duration: 1h}";

using ScaleTest = ProgramTest;

TEST_F(ScaleTest, NamesTheKneeAndTheLimit) {
  struct Row {
    std::string input, values, knee, limit;
  };
  const std::vector<Row> rows{
      // Twelve jobs of a whole node each stop waiting at 12 nodes.
      {Fleet(kBatch), "3,6,12,24", "knee is at pools.gpu.count=12", "at 6 is GPUs"},
      // A node holds one pod of 5 GPUs, and the other 3 are of no use.
      {Fleet("{name: w, gpus: 5, count: 12, duration: 1h}"), "3,6,12,24", "count=12", "at 6 is fragmentation"},
      {Fleet("{name: w, count: 12, duration: 1h, " + Pod("nvidia.com/gpu: 1, cpu: 100") + "}"), "3,6,12,24", "count=12",
       "at 6 is another resource"},
      // The quota is two nodes, so more change nothing.
      {Fleet("{name: w, queue: q, gpus: 8, count: 12, duration: 1h}",
             "controlPlane: ideal, policy: kueue, queues: [{name: q, quota: 16}]"),
       "4,8,16", "no knee in range", "at 16 is quota"},
      // All fit, and 900 of them wait for the 50 binds a second.
      {Fleet("{name: w, gpus: 1, count: 1000, duration: 1h}", "controlPlane: real"), "125,250", "no knee in range",
       "at 250 is the control plane's pace"},
      // The run ends at once, so nothing has waited any time.
      {Fleet("{name: w, gpus: 8, count: 12}"), "3,6,12,24", "count=12", "at 6 is GPUs"},
      {Fleet("{name: w, queue: q, gpus: 8, count: 12, duration: 1h}",
             "controlPlane: ideal, policy: topology+kueue, queues: [{name: q, quota: 16}]"),
       "4,8", "no knee in range", "at 8 is quota"},
      // No job starts on one node, and the other sizes still show where the waiting ends.
      {Fleet("{name: w, gpus: 16, count: 6, duration: 1h}", "controlPlane: ideal, policy: gang"), "1,3,6,12,24",
       "count=12", "at 6 is GPUs"},
      {Fleet(kBatch), "12,24", "no knee in range", "hardly wait"},
  };
  for (const Row& row : rows) {
    EXPECT_THAT(Output({"scale", "-", "--no-db", "--json", "--vary", "pools.gpu.count=" + row.values}, row.input),
                testing::AllOf(HasSubstr(row.knee), HasSubstr(row.limit)))
        << row.input;
  }
}

TEST_F(ScaleTest, ARunsWarningNamesItsSizeAlsoWhenTheRunIsReused) {
  Write("s.yaml", Fleet("{name: w, gpus: 16, count: 1, duration: 1h}", "policy: gang"));
  for (const char* run : {"made", "reused"}) {
    EXPECT_THAT(Call({"scale", "s.yaml", "--vary", "pools.gpu.count=2,1"}).err,
                testing::ContainsRegex("would not fit.*\\(first at pools.gpu.count=1\\)"))
        << run;
  }
}

TEST_F(ScaleTest, GrowsCountsRatesAndTraces) {
  Write("t.csv", "submit,duration,gpus\n0,60,1\n1200,60,1\n");
  Write("s.yaml", Fleet("{name: a, gpus: 1, count: 3, duration: 1m, arrival: {every: 10m}},"
                        "{name: t, trace: t.csv, load: 2}"));
  ASSERT_EQ(Call({"scale", "s.yaml", "--vary", "pools.gpu.count=2,4", "--grow", "--jobs", "1"}).status, 0);
  EXPECT_THAT(Rows("select workload, count(*), cast(max(submitted_s) as int) from jobs group by run_id, 1"),
              ElementsAre("a|3|1200", "t|2|600", "a|6|1500", "t|2|300"));
}

TEST_F(ScaleTest, TheLimitGoesByWhatTheWaitingJobsCanUse) {
  struct Row {
    std::string workloads, more, limit, evidence;
  };
  const std::string intel = "{name: i, count: 64, duration: 1h, " + Pod("gpu.intel.com/i915: 1") + "}";
  const std::string gated =
      "{name: g, count: 4, duration: 1h, template: {apiVersion: v1, kind: Pod, spec: {schedulingGates: [{name: g}], "
      "containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}}";
  const std::string quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 2}}}";
  const std::vector<Row> rows{
      {"{name: n, gpus: 1, count: 64, duration: 1h}", "", "gpus", "nvidia.com/gpu"},
      {intel + ", {name: n, gpus: 1, count: 2, duration: 1h}", "", "gpus", "gpu.intel.com/i915"},
      {"{name: n, gpus: 5, count: 8, duration: 1h}", "", "fragmentation", "nvidia.com/gpu"},
      {gated, "", "other_resource", "Pending"},
      {"{name: n, count: 8, duration: 1h, template: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {"
       "restartPolicy: Never, containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}}}}",
       quota, "quota", "exceeded quota"},
  };
  for (const Row& row : rows) {
    const std::string input =
        "{apiVersion: fakefleet/v1, kind: Scenario, spec: {pools: [{name: i, count: 2, intel: {fakedev: {DevCount: "
        "8}}}, "
        "{name: n, count: 2, preset: dgx-h100}], workloads: [" +
        row.workloads + "]}}\n---\n" + row.more;
    const auto curve =
        nlohmann::json::parse(Output({"scale", "-", "--no-db", "--json", "--factor=1"}, input))["curves"][0];
    EXPECT_EQ(curve["limit"], row.limit) << row.workloads;
    EXPECT_THAT(curve["evidence"].dump(), HasSubstr(row.evidence));
    EXPECT_EQ(curve["points"][0]["resources"]["gpu.intel.com/i915"]["gpus"], 16);
  }
}

TEST_F(ScaleTest, ARerunShowsWhatWouldBindNextAndIsNoPointOfTheCurve) {
  Write("s.yaml",
        Fleet("{name: w, template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 100, template: {spec: {"
              "restartPolicy: Never, containers: [{name: c, image: i}]}}}}}",
              "controlPlane: real"));
  const auto curve =
      nlohmann::json::parse(Output({"scale", "s.yaml", "--factor=10,20", "--json", "--report=a.md"}))["curves"][0];
  EXPECT_EQ(curve["points"].size(), 2);
  EXPECT_EQ(curve["setting"], "controlPlane.controllerQps");
  EXPECT_EQ(curve["relaxed"]["setting"], "controlPlane.qps");
  EXPECT_THAT(Read("a.md"), HasSubstr("20 requests a second; at 100, the scheduler"));
  ASSERT_EQ(Call({"report", "fakefleet.db", "-o", "b.md"}).status, 0);
  EXPECT_EQ(Read("b.md"), Read("a.md"));
}

// The jobs outlast the run, so no wait is long beside them. The scheduler keeps up with 10 nodes.
TEST_F(ScaleTest, ASizeThatOutrunsTheControlPlaneIsPastTheKnee) {
  Write("s.yaml", Fleet("{name: w, gpus: 1, duration: 1d, arrival: {every: 20s}}",
                        "until: 150s, controlPlane: {qps: 0.5, burst: 1}"));
  const auto curve =
      nlohmann::json::parse(Output({"scale", "s.yaml", "--factor=5,11,20,100", "--no-db", "--json"}))["curves"][0];
  EXPECT_EQ(curve["knee"], 5);
  for (const int past : {1, 2, 3}) EXPECT_EQ(curve["points"][past]["setting"], "controlPlane.qps") << past;
}

// Each node brings half a job a second, and the scheduler may bind 10.
TEST_F(ScaleTest, RefinesTheKneeAndResumes) {
  Write("s.yaml", Fleet("{name: w, gpus: 1, duration: 10s, arrival: {every: 2s}}",
                        "until: 3m, controlPlane: {qps: 10, burst: 1}"));
  const Words words{"scale", "s.yaml", "--factor=4,64", "--refine", "--json"};
  const auto curve = nlohmann::json::parse(Output(words))["curves"][0];
  EXPECT_EQ(curve["knee"], 20);
  EXPECT_EQ(curve["past_knee"], 21);
  const Words stored = Rows("select count(*) from runs");
  EXPECT_EQ(nlohmann::json::parse(Output(words))["curves"][0], curve);
  EXPECT_EQ(Rows("select count(*) from runs"), stored);

  for (const char* shard : {"0/2", "1/2"}) {
    EXPECT_THAT(Call({"scale", "s.yaml", "--factor=4,64", "--refine", "--db=p.db", "--shard", shard}).err,
                HasSubstr("after merging"));
  }
  ASSERT_EQ(Call({"merge", "p-0.db", "p-1.db", "-o", "p.db"}).status, 0);
  const Outcome merged = Call({"scale", "s.yaml", "--factor=4,64", "--refine", "--db=p.db", "--json"});
  EXPECT_EQ(nlohmann::json::parse(merged.out)["curves"][0], curve);
  EXPECT_THAT(merged.err, HasSubstr("already held 2"));
}

TEST_F(ScaleTest, RunRepeatsAnyPointFromItsParameters) {
  Write("s.yaml", Fleet(kBatch));
  Write("v.yaml", "pools: [{name: gpu, count: 3}]\n");
  const auto curves =
      nlohmann::json::parse(Output({"scale", "s.yaml", "--factor=1,2", "--variant=more=v.yaml", "--policy=gang,fifo",
                                    "--vary=workloads.w.duration=2h", "--json"}))["curves"];
  ASSERT_EQ(curves.size(), 4);
  EXPECT_EQ(curves[3]["points"][1]["size"], 6);
  const auto parameters = nlohmann::json::parse(Rows("select parameters from runs order by run_id").back());
  Words words{"run", "s.yaml", "--no-db", "--json"};
  for (const auto& [path, value] : parameters.items()) {
    words.push_back("--set=" + path + "=" + (value.is_string() ? value.get<std::string>() : value.dump()));
  }
  const auto metrics = nlohmann::json::parse(Output(words))["metrics"];
  for (const char* name : {"nodes", "jobs", "makespan_s"})
    EXPECT_EQ(metrics[name], curves[3]["points"][1]["metrics"][name]);
}

TEST_F(ScaleTest, RunsTheWholeGrid) {
  ASSERT_EQ(Call({"scale", "-", "--vary", "controlPlane=real,ideal", "--vary", "workloads.w.duration=1m,1h", "--policy",
                  "gang,kube-default", "--seeds", "2", "--report", "r.html"},
                 Fleet(kBatch))
                .status,
            0);
  EXPECT_THAT(Rows("select count(*) from runs"), ElementsAre("16"));
  EXPECT_THAT(Read("r.html"), HasSubstr("Binds per second"));
}

TEST_F(ScaleTest, CapacityIsExact) {
  struct Row {
    std::string input;
    Words flags;
    int value;
  };
  const std::string two_sizes = Fleet(
      "{name: big, gpus: 8, count: 4, duration: 1h},"
      "{name: small, queue: vision, gpus: 1, count: 16, duration: 1h}");
  const std::vector<Row> rows{
      {Fleet(kBatch), {"--target", "wait_p95_s<=1h"}, 6},  // Two rounds.
      {Fleet(kBatch), {"--target", "wait_p95_s<3600"}, 12},
      {Fleet(kBatch), {"--target", "makespan_s<=3h"}, 4},
      {Fleet(kBatch), {"--target", "gpus==160"}, 20},
      {Fleet(kBatch), {"--target", "wait_p95_s<=1h", "--target", "gpu_allocation>=0.99"}, 6},
      {Fleet(kStream), {"--target", "wait_p95_s<=1h", "--until", "1d"}, 6},   // Six run at a time.
      {Fleet(kStream), {"--target", "wait_p95_s<=1h", "--until", "45m"}, 6},  // Fewer are overloaded, however short.
      {Fleet("{name: w, gpus: 8, count: 12}"), {"--target", "wait_p95_s<=1h"}, 12},  // The others would never start.
      {two_sizes, {"--target", "wait_p99_s{gpus>=8}<=0"}, 4},
      {two_sizes, {"--target", "wait_p99_s{queue=vision}<=0"}, 6},
  };
  for (const Row& row : rows) {
    Words words{"capacity", "-", "--no-db", "--json", "--seeds", "1", "--vary", "pools.gpu.count=1..40"};
    words.insert(words.end(), row.flags.begin(), row.flags.end());
    EXPECT_THAT(Output(words, row.input), HasSubstr("\"value\":" + std::to_string(row.value) + ",\"warnings\""))
        << row.flags[1] << row.input;
  }
}

TEST_F(ScaleTest, CapacityIsNotFlatteredByJobsThatNeverStartOrFinish) {
  struct Row {
    std::string input, target;
    int value;
  };
  const std::vector<Row> rows{
      // One job in fifty is outside the percentile, but it needs four nodes to start at all.
      {Fleet("{name: big, gpus: 32, count: 1, duration: 1m}, {name: w, gpus: 1, arrival: {every: 30m}, duration: 1m}",
             "controlPlane: ideal, policy: gang, until: 1d"),
       "wait_p95_s<=1h", 4},
      // On one node, `late` starts after an hour and is still running at the end.
      {Fleet("{name: w, gpus: 8, count: 1, duration: 1h}, {name: late, gpus: 8, count: 1, duration: 2h}",
             "controlPlane: ideal, until: 150m"),
       "makespan_s<=2h", 2},
      {Fleet("{name: w, gpus: 8, count: 2, duration: 1h}", "controlPlane: ideal, until: 90m"), "jct_mean_s<=1h", 2},
  };
  for (const Row& row : rows) {
    EXPECT_THAT(
        Output({"capacity", "-", "--no-db", "--seeds=1", "--vary", "pools.gpu.count=1..8", "--target", row.target},
               row.input),
        HasSubstr("pools.gpu.count=" + std::to_string(row.value) + " is the smallest"))
        << row.target;
  }
}

// On one node the second job waits for the first, which takes over 100 minutes one time in five.
TEST_F(ScaleTest, CapacityAnswersForItsRisk) {
  Write("s.yaml", Fleet("{name: w, gpus: 8, count: 2, duration: {uniform: {min: 20m, max: 120m}}}"));
  const auto answer = [this](const Words& more) {
    Words words{"capacity", "s.yaml", "--json", "--vary", "pools.gpu.count=1..2", "--target", "wait_p99_s<=100m"};
    words.insert(words.end(), more.begin(), more.end());
    return nlohmann::json::parse(Output(words));
  };
  nlohmann::json json = answer({"--report", "r.md"});
  EXPECT_EQ(json["value"], 2);
  EXPECT_EQ(json["sure"], true);
  EXPECT_EQ(json["points"][1]["seeds"], 50);
  EXPECT_THAT(Read("r.md"), HasSubstr("misses in 0 of 50 seeds"));
  EXPECT_EQ(answer({"--jobs", "1"}), json);  // Resumed.
  EXPECT_EQ(answer({"--risk", "50%"})["value"], 1);

  json = answer({"--seeds", "4"});
  EXPECT_EQ(json["sure"], false);
  EXPECT_EQ(json["points"][1]["seeds"], 4);
  for (const char* risk : {"0", "10", "90%", "ten"}) {
    EXPECT_THAT(
        Call({"capacity", "s.yaml", "--vary", "pools.gpu.count=1..2", "--target", "gpus>=1", "--risk", risk}).err,
        HasSubstr("--risk cannot be"));
  }
}

TEST_F(ScaleTest, CapacityOverALoadIsAGuess) {
  Write("s.yaml", Fleet("{name: w, gpus: 1, duration: 10m, arrival: {load: 0.1}}", "until: 2h"));
  const Outcome outcome = Call({"capacity", "s.yaml", "--vary", "pools.gpu.count=1..2", "--target", "wait_p95_s<=1h",
                                "--seeds=1", "--allow-guesses", "--json"});
  ASSERT_EQ(outcome.status, 0);
  EXPECT_THAT(nlohmann::json::parse(outcome.out)["findings"][0].dump(), HasSubstr("work grows"));
}

TEST_F(ScaleTest, CapacitySaysWhyThereIsNoAnswer) {
  struct Row {
    std::string input, target;
    int status;
    std::string says;
  };
  const std::vector<Row> rows{
      {Fleet(kBatch), "wait_p95_s<=1h", 1, "nearest miss is 4"},
      {Fleet(kStream, "until: 45m"), "wait_p95_s<=1h", 1, "overloaded"},
      {Fleet("{name: w, gpus: 1}"), "jct_mean_s<=1h", 1, "no job completed"},
      {Fleet("{name: w, gpus: 1, duration: 1m, arrival: {load: 2}}", "until: 1h"), "wait_p95_s<=1h", 2, "work grows"},
      {Fleet(kBatch), "wait_p95_s{gpus>=64}<=1h", 2, "matches no job"},
      {Fleet(kBatch), "wait_p95<=1h", 2, R"(did you mean "wait_p95_s")"},
      {Fleet(kBatch), "wait_p95_s{gpus>=8<=1h", 2, "closing"},
      {Fleet(kBatch), "gpus<=1h", 2, "not a number"},
      {Fleet(kBatch), "gpus{queue=a}<=1", 2, "takes no filter"},
  };
  for (const Row& row : rows) {
    const Outcome outcome = Call(
        {"capacity", "-", "--no-db", "--json", "--vary", "pools.gpu.count=1..4", "--target", row.target}, row.input);
    EXPECT_EQ(outcome.status, row.status) << row.target << row.input;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(row.says));
  }
}

}  // namespace
}  // namespace fakefleet
