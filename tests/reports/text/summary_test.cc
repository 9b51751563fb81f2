#include "reports/text/summary.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace fakefleet {
namespace {

using testing::HasSubstr;
using testing::Not;

Metrics ZerosBut(Metrics metrics = {}) {
  for (const std::string_view name : kMetricNames) metrics.emplace(name, 0);
  return metrics;
}

TEST(Summary, TellsAWholeRun) {
  const RunResult result{
      .policy = "kube-default",
      .metrics = ZerosBut({{"nodes", 256},
                           {"gpus", 2048},
                           {"simulated_s", 86400},
                           {"pods_succeeded", 1200},
                           {"pods_failed", 0},
                           {"pods_pending", 3},
                           {"preemptions", 1},
                           {"wait_p50_s", 0},
                           {"wait_p95_s", 150},
                           {"wait_p99_s", 600},
                           {"wait_mean_s", 30},
                           {"jobs", 1203},
                           {"jobs_completed", 1200},
                           {"jobs_never_started", 3},
                           {"makespan_s", 7200},
                           {"throughput", 1234.4},
                           {"gpu_hours_total", 49152},
                           {"gpu_hours_useful", 36864},
                           {"gpu_hours_held", 2457.6},
                           {"gpu_hours_no_demand", 9830.4},
                           {"gpu_allocation_final", 0.5},
                           {"gpu_allocation", 0.8}}),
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
  Waits        median 0s, mean 30s, p95 2m30s, p99 10m
  Timeline     last job finished at 2h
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

TEST(Summary, IsShortWhenNothingHappened) {
  EXPECT_EQ(FormatSummary({.policy = "p", .metrics = ZerosBut()}, {}), R"(Ran under p, seed 1: 0s of cluster time in 0s

  Cluster      0 nodes, no GPUs
  Jobs         none
  Pods         none

Not stored.
)");
}

TEST(Summary, HasARowForEveryAccountOfTheLedger) {
  for (const std::string_view name : kMetricNames) {
    if (!name.starts_with("gpu_hours_") || name == "gpu_hours_total") continue;
    const Metrics metrics = ZerosBut({{"gpu_hours_total", 2.5}, {std::string(name), 2.5}});
    EXPECT_THAT(FormatSummary({.metrics = metrics}, {}), HasSubstr("100%   ####################   ")) << name;
  }
}

TEST(Summary, SaysThatTheLedgerLeavesOutTheWarmUp) {
  const Metrics metrics = ZerosBut({{"gpu_hours_total", 2.5}, {"gpu_hours_useful", 2.5}});
  EXPECT_THAT(FormatSummary({.metrics = metrics}, {.warmup = std::chrono::hours{1}}),
              HasSubstr("Where the 2.5 GPU-hours after the warm-up went"));
}

TEST(Summary, WarnsOfGrowingWaitsOnlyAboveALoadOfOne) {
  EXPECT_THAT(FormatSummary({.metrics = ZerosBut({{"offered_load", 1.2}})}, {}),
              HasSubstr("waits grow with the length"));
  EXPECT_THAT(FormatSummary({.metrics = ZerosBut({{"offered_load", 1}})}, {}), Not(HasSubstr("waits grow")));
}

TEST(Summary, CountsTheRarerReasonsForPending) {
  const RunResult result{.metrics = ZerosBut(),
                         .pending = std::vector<PendingReason>(5, {.message = "gated", .pods = 2, .example = "a/b"})};
  EXPECT_THAT(FormatSummary(result, {}), HasSubstr("and 4 more pods, for 2 other reasons"));
}

TEST(Summary, PassesNoEscapeSequenceOn) {
  const std::string bad = "\x1b[2J";
  const RunResult result{.policy = bad,
                         .metrics = ZerosBut(),
                         .pending = {{.message = bad, .pods = 1, .example = bad},
                                     {.message = "0/1 nodes are available: 1 " + bad, .pods = 2, .example = bad}},
                         .expectations = {{.place = bad, .description = bad}}};
  EXPECT_THAT(FormatSummary(result, {.scenario = bad, .explain_command = bad, .database = bad, .run_id = 1}),
              Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace fakefleet
