#include "reports/text/summary.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace fakefleet {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Summary, TellsAWholeRun) {
  const RunResult result{
      .policy = "kube-default",
      .metrics = Metrics({{Metric::kNodes, 256},
                          {Metric::kGpus, 2048},
                          {Metric::kSimulated, 86400},
                          {Metric::kPodsSucceeded, 1200},
                          {Metric::kPodsFailed, 0},
                          {Metric::kPodsPending, 3},
                          {Metric::kPreemptions, 1},
                          {Metric::kWaitP50, 0},
                          {Metric::kWaitP95, 150},
                          {Metric::kWaitP99, 600},
                          {Metric::kWaitMean, 30},
                          {Metric::kJobs, 1203},
                          {Metric::kJobsCompleted, 1200},
                          {Metric::kJobsNeverStarted, 3},
                          {Metric::kMakespan, 7200},
                          {Metric::kThroughput, 1234.4},
                          {Metric::kGpuHoursTotal, 49152},
                          {Metric::kGpuHoursUseful, 36864},
                          {Metric::kGpuHoursHeld, 2457.6},
                          {Metric::kGpuHoursNoDemand, 9830.4},
                          {Metric::kGpuAllocationFinal, 0.5},
                          {Metric::kGpuAllocation, 0.8}}),
      .pending = {{.message = "0/256 nodes are available: 256 Insufficient cpu.", .pods = 3, .example = "ml/a"}},
      .expectations = {{.place = "s.yaml:8", .description = "fine", .met = true},
                       {.place = "s.yaml:9", .description = "pods_pending is 3, above 0"}}};
  EXPECT_EQ(FormatSummary(result, {.scenario = "day",
                                   .seed = 7,
                                   .wall_s = 0.02,
                                   .explain_command = "fakefleet explain s.yaml",
                                   .database = "runs.db",
                                   .run_id = 4}),
            R"(Ran day under kube-default, seed 7: 1d of cluster time in 20ms

  Cluster      256 nodes, 2,048 GPUs
  Jobs         1,203 submitted, 1,200 completed, 3 never started
  Pods         1,200 Succeeded, 3 Pending; 1 preemption
  Waits        only the waits so far: median 0s, mean 30s, p95 2m30s, p99 10m
  Timeline     last pod ended at 2h
  GPUs in use  80% on average, 50% at the end
  Throughput   1,234 samples/s on average, from the jobs with a profile

Where the 49,152 GPU-hours went
  useful      75%   ###############   work that was kept
  held         5%   #                 booked by pods that were not working
  no demand   20%   ####              idle, and no job wanted them

Pending at the end
  3 pods, such as ml/a
    256 nodes   Insufficient cpu

  To see why, and what would start a pod:
    fakefleet explain s.yaml --pod ml/a

Expectations: 1 of 2 met
  MISSED  s.yaml:9: pods_pending is 3, above 0

Stored as run 4 in runs.db
)");
}

TEST(Summary, SaysThatWaitsGoOnWhileAJobIsQueuedAgain) {
  const RunResult result{.metrics = Metrics({{Metric::kJobs, 1}, {Metric::kPodsPending, 1}, {Metric::kWaitMean, 0}})};
  EXPECT_THAT(FormatSummary(result, {}), HasSubstr("only the waits so far"));
}

TEST(Summary, IsShortWhenNothingHappened) {
  EXPECT_EQ(FormatSummary({.policy = "p", .metrics = Metrics()}, {}), R"(Ran under p, seed 1: 0s of cluster time in 0s

  Cluster      0 nodes, no GPUs
  Jobs         none
  Pods         none

Not stored.
)");
}

TEST(Summary, HasARowForEveryAccountOfTheLedger) {
  for (const MetricInfo& info : kMetrics) {
    const std::string_view name = info.name;
    if (!name.starts_with("gpu_hours_") || name == "gpu_hours_total") continue;
    const Metrics metrics = Metrics({{Metric::kGpuHoursTotal, 2.5}, {info.metric, 2.5}});
    EXPECT_THAT(FormatSummary({.metrics = metrics}, {}), HasSubstr("100%   ####################   ")) << name;
  }
}

TEST(Summary, SaysThatTheLedgerLeavesOutTheWarmUp) {
  const Metrics metrics = Metrics({{Metric::kGpuHoursTotal, 2.5}, {Metric::kGpuHoursUseful, 2.5}});
  EXPECT_THAT(FormatSummary({.metrics = metrics}, {.warmup = std::chrono::hours{1}}),
              HasSubstr("Where the 2.5 GPU-hours after the warm-up went"));
}

TEST(Summary, WarnsOfGrowingWaitsOnlyAboveALoadOfOne) {
  EXPECT_THAT(FormatSummary({.metrics = Metrics({{Metric::kOfferedLoad, 1.2}, {Metric::kSustainedLoad, 1.2}})}, {}),
              HasSubstr("so waits grow"));
  EXPECT_THAT(FormatSummary({.metrics = Metrics({{Metric::kOfferedLoad, 9}})}, {}), Not(HasSubstr("waits grow")));
}

TEST(Summary, CountsTheRarerReasonsForPending) {
  const RunResult result{.metrics = Metrics(),
                         .pending = std::vector<PendingReason>(5, {.message = "gated", .pods = 2, .example = "a/b"})};
  EXPECT_THAT(FormatSummary(result, {}), HasSubstr("and 4 more pods, for 2 other reasons"));
}

TEST(Summary, PassesNoEscapeSequenceOn) {
  const std::string bad = "\x1b[2J";
  const RunResult result{.policy = bad,
                         .metrics = Metrics(),
                         .pending = {{.message = bad, .pods = 1, .example = bad},
                                     {.message = "0/1 nodes are available: 1 " + bad, .pods = 2, .example = bad}},
                         .expectations = {{.place = bad, .description = bad}}};
  EXPECT_THAT(FormatSummary(result, {.scenario = bad, .explain_command = bad, .database = bad, .run_id = 1}),
              Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace fakefleet
