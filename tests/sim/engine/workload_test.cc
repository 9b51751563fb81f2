#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/simulate.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

std::string Stream(std::string_view fields, std::string_view spec = "") {
  return ScenarioYaml(
      fmt::format("controlPlane: ideal, pools: [{{name: node, count: 2, nvidia: {{product: Tesla-T4, count: 4}}}}], "
                  "workloads: [{{name: w, {}, template: {{apiVersion: v1, kind: Pod, spec: {{containers: "
                  "[{{name: main, image: app, resources: {{limits: {{nvidia.com/gpu: 2}}}}}}]}}}}}}], {}",
                  fields, spec));
}

TEST(Workloads, DrawArrivalsAndDurationsWithTheStatedMeans) {
  struct Case {
    const char* fields;
    double gap, duration;
  };
  const std::vector<Case> cases = {
      {"arrival: {every: 2m}, duration: 90s", 120, 90},
      {"arrival: {poisson: 30/h}, duration: {exponential: {mean: 1m}}", 120, 60},
      {"arrival: {load: 0.5}, duration: {uniform: {min: 1m, max: 3m}}", 60, 120},
      {"arrival: {every: 1h}, duration: {lognormal: {median: 100s, sigma: 0.5}}", 3600, 113.3},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.fields);
    const Outcome run = RunOf(Stream(std::string("count: 3000, ") + c.fields));
    double ran = 0;
    for (const PodRow& pod : run.pods) ran += *pod.finished - *pod.bound;
    EXPECT_NEAR(run.Pod("w-2999").submitted / 3000, c.gap, 0.06 * c.gap);
    EXPECT_NEAR(ran / 3000, c.duration, 0.06 * c.duration);
    EXPECT_NEAR(run.Metric("offered_load"), c.duration / c.gap / 4, 0.025 * c.duration / c.gap);
  }
}

TEST(Workloads, OnlyAStreamHasASustainedLoad) {
  struct Case {
    const char *name, *fields, *spec;
    std::optional<double> load;
  };
  const std::vector<Case> cases = {
      {"a batch", "count: 99, duration: 1h", "until: 1h", std::nullopt},
      {"a burst", "count: 20, duration: 1h, arrival: {every: 1m}", "until: 9h", std::nullopt},
      {"a stream to the end", "duration: 1h, arrival: {every: 10m}", "until: 45m", 1.5},
      {"a long stream that is worked off", "count: 100, duration: 1h, arrival: {every: 10m}", "until: 9d", 1.5},
      {"one that just fits", "count: 100, duration: 1h, arrival: {every: 15m}", "until: 9d", 1},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(RunOf(Stream(c.fields, c.spec)).result.metrics[Metric::kSustainedLoad], c.load) << c.name;
  }
}

TEST(Workloads, MetricsOfAWorkedExample) {
  // Four of the six run at once; the last two wait an hour.
  const Outcome run = RunOf(Stream("count: 6, duration: 1h", "until: 4h"));
  const std::map<std::string, double> expected = {
      {"gpus", 8},          {"jobs_completed", 6},     {"wait_mean_s", 1200},
      {"wait_p50_s", 0},    {"wait_p95_s", 3600},      {"jct_mean_s", 4800},
      {"makespan_s", 7200}, {"gpu_allocation", 0.375}, {"gpu_hours_total", 32}};
  for (const auto& [name, value] : expected) EXPECT_DOUBLE_EQ(run.Metric(name), value) << name;
}

TEST(Workloads, WarmupLeavesOutEarlyJobsAndHours) {
  const Outcome run = RunOf(Stream("count: 6, duration: 1h", "until: 2h, warmup: 1h"));
  EXPECT_EQ(run.result.metrics[Metric::kWaitMean], std::nullopt);
  EXPECT_EQ(run.Metric("gpu_allocation"), 0.5);
}

TEST(Workloads, AJobThatNeverStartsCountsWithItsWaitSoFar) {
  const Outcome run = RunOf(Stream("count: 5", "until: 50s"));
  EXPECT_EQ(run.Metric("jobs_never_started"), 1);
  EXPECT_EQ(run.Metric("wait_mean_s"), 10);
}

TEST(Workloads, APreemptedCopyQueuesAgainAsANewPod) {
  const Outcome run =
      RunOf(Stream("count: 4, duration: 1h") +
            PodYaml("urgent", "nvidia.com/gpu: 2", "fakefleet/submit-at: 10m, fakefleet/duration: 10m", "priority: 9"));
  EXPECT_EQ(run.pods.size(), 6);
  EXPECT_EQ(run.Metric("jobs_completed"), 5);
  EXPECT_EQ(run.Metric("makespan_s"), 4800);
  EXPECT_EQ(run.jobs.back().record.restarts, 1);
  EXPECT_EQ(run.jobs.back().submitted, 0);
}

TEST(Workloads, ARefusalNamesItsLine) {
  const std::string yaml = R"(apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: test}
spec:
  policy: gang
  pools: [{name: node, count: 1, preset: dgx-h100}]
  workloads:
  - {name: first, gpus: 1}
  - {name: w, gpus: 1, count: 3, arrival: {load: 0.5}, duration: 1h})";
  const auto refuses = [](const char* text) { return testing::ThrowsMessage<ScenarioError>(testing::HasSubstr(text)); };
  EXPECT_THAT([&] { RunOf(yaml, {"pools.node.count=0"}); }, refuses(":9: workloads.w.arrival.load: a load is"));
  Scenario misspelt = ScenarioOf(yaml);
  misspelt.policy = "gnag";
  EXPECT_THAT([&] { RunOf(misspelt); }, refuses(":5: policy: unknown policy"));
}

TEST(Workloads, LikePodsKeepTheirOwnLinesAndShareTheNameOfTheirFile) {
  const Scenario scenario = ScenarioOf(PodYaml("a", "cpu: 1") + PodYaml("b", "cpu: 1") + PodYaml("c", "cpu: 2"));
  std::vector<int> lines;
  for (const Workload& workload : scenario.workloads) {
    lines.push_back(workload.source.line);
    EXPECT_EQ(workload.source.file, scenario.workloads.front().source.file);
  }
  EXPECT_THAT(lines, testing::ElementsAre(1, 6, 11));
}

TEST(Expectations, SayWhatWasMissed) {
  const Outcome run =
      RunOf(Stream("count: 5", R"(expect: [{metric: pods_running, equals: 4}, {metric: pods_pending, max: 0},
      {pod: default/w-4, phase: Pending, message: Insufficient}, {pod: default/w-4, phase: Running}, {pod: default/x, phase: Running}])"));
  std::vector<bool> met;
  met.reserve(run.result.expectations.size());
  for (const ExpectationResult& each : run.result.expectations) met.push_back(each.met);
  EXPECT_THAT(met, testing::ElementsAre(true, false, true, false, false));
  EXPECT_EQ(run.result.expectations[3].description, "pod default/w-4 should be Running, but it is Pending");
}

TEST(Samples, AreBoundedAndKeepTheMean) {
  const Outcome run = RunOf(Stream("count: 2000, arrival: {every: 1h}, duration: 30m"));
  std::vector<SampleRecord> allocated = run.samples;
  std::erase_if(allocated, [](const SampleRecord& sample) { return sample.name != "gpus_allocated"; });
  ASSERT_THAT(allocated.size(), testing::AllOf(testing::Gt(256), testing::Le(513)));
  double gpu_seconds = 0;
  for (std::size_t i = 1; i < allocated.size(); ++i) {
    gpu_seconds += allocated[i - 1].value * Seconds(allocated[i].time - allocated[i - 1].time);
  }
  EXPECT_NEAR(gpu_seconds, 2000 * 2 * 1800, 1);
}

}  // namespace
}  // namespace fakefleet
