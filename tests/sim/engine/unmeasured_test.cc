#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

std::string OneNodeWith(std::string_view preset, std::string_view spec) {
  return "{apiVersion: fakefleet/v1, kind: Scenario, spec: {policy: gang, pools: [{name: p, count: 1, " +
         std::string(preset) + "}], " + std::string(spec) + "}}";
}

TEST(Metrics, WhatWasNotMeasuredIsNull) {
  using enum Metric;
  struct Case {
    const char *name, *node, *spec;
    std::vector<Metric> null, measured;
  };
  const char* const gpus = "preset: dgx-h100";
  const std::vector<Case> cases = {
      {"nothing starts",
       gpus,
       "workloads: [{name: w, gpus: 16, duration: 1h}], until: 1h",
       {kWaitMean, kWaitP50, kWaitP99, kJctMean, kMakespan, kLastBind},
       {kJobsCompleted, kGpuAllocation}},
      {"nothing ends",
       gpus,
       "workloads: [{name: w, gpus: 1, duration: 2h}], until: 1h",
       {kJctMean, kMakespan},
       {kWaitMean, kLastBind}},
      {"no profile", gpus, "workloads: [{name: w, gpus: 1, duration: 1h}]", {kThroughput}, {kJctMean, kMakespan}},
      {"no GPUs",
       "cpu: 8, memory: 8Gi",
       "workloads: [{name: w, gpus: 1, duration: 1h}], until: 1h",
       {kGpuAllocation, kGpuAllocationFinal, kOfferedLoad},
       {kGpus, kGpuHoursTotal}},
      {"all is warm-up",
       gpus,
       "workloads: [{name: w, gpus: 1, duration: 1h}], warmup: 2h",
       {kWaitMean, kJctMean, kGpuAllocation, kGpuHoursLost},
       {kJobsCompleted, kGpuAllocationFinal}},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const Metrics metrics = RunOf(OneNodeWith(c.node, c.spec)).result.metrics;
    for (const Metric metric : c.null) EXPECT_EQ(metrics[metric], std::nullopt) << Name(metric);
    for (const Metric metric : c.measured) EXPECT_NE(metrics[metric], std::nullopt) << Name(metric);
  }
}

TEST(Metrics, NullMeetsNoExpectation) {
  const Outcome run = RunOf(OneNodeWith("preset: dgx-h100", R"(workloads: [{name: w, gpus: 16, duration: 1h}],
    expect: [{metric: jct_mean_s, max: 60}, {metric: wait_p95_s, min: 0}, {metric: makespan_s, equals: 0}])"));
  ASSERT_EQ(run.result.expectations.size(), 3);
  for (const ExpectationResult& expectation : run.result.expectations) {
    EXPECT_FALSE(expectation.met);
    EXPECT_THAT(expectation.description, testing::EndsWith("but was not measured"));
  }
}

TEST(Metrics, JobsThatCanNeverStartMeetNoLimitOnWaits) {
  // Eight run for ever, so the run ends at once, with two left out that have waited no time.
  const Outcome run = RunOf(OneNodeWith("preset: dgx-h100", R"(workloads: [{name: w, gpus: 1, count: 10}],
    expect: [{metric: wait_p50_s, max: 60}, {metric: wait_p95_s, max: 60}, {metric: wait_mean_s, max: 60}])"));
  const auto missed = testing::FieldsAre(testing::_, testing::EndsWith("2 of the 10 jobs never started"), false);
  EXPECT_THAT(run.result.expectations,
              testing::ElementsAre(testing::Field(&ExpectationResult::met, true), missed, missed));
}

TEST(Metrics, JobsThatTheRunLeavesOpenMeetNoUpperLimit) {
  struct Case {
    std::string name, spec, metric, ending;
  };
  const std::string long_and_short = "{name: a, gpus: 1, duration: 1m}, {name: b, gpus: 1, duration: 100h}";
  const std::vector<Case> cases = {
      {"preempted for good",
       R"(workloads: [{name: a, gpus: 8, duration: 1h}, {name: urgent, priority: 9, template: {apiVersion: v1, kind: Pod,
         metadata: {annotations: {fakefleet/submit-at: 1m}},
         spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 8}}}]}}}])",
       "wait_p99_s", "but 1 of the 2 jobs stayed queued for good"},
      {"cut short", "until: 1h, workloads: [" + long_and_short + "]", "makespan_s",
       "but 1 of the 2 jobs had not finished"},
      {"never finished", "workloads: [{name: a, gpus: 1, duration: 1m}, {name: b, gpus: 16, duration: 1h}]",
       "jct_mean_s", "but 1 of the 2 jobs had not finished"},
      {"a service is not waited for", "workloads: [{name: a, gpus: 1, duration: 1m}, {name: b, gpus: 1}]", "makespan_s",
       "and is 60"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run = RunOf(ScenarioYaml("pools: [{name: p, preset: dgx-h100}], " + c.spec +
                                           ", expect: [{metric: " + c.metric + ", max: 600}]"));
    ASSERT_EQ(run.result.expectations.size(), 1);
    EXPECT_THAT(run.result.expectations[0].description, testing::EndsWith(c.ending));
    EXPECT_EQ(run.result.expectations[0].met, c.ending.starts_with("and"));
  }
}

}  // namespace
}  // namespace fakefleet
