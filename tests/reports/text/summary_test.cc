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
      .metrics = {{"nodes", 256},
                  {"gpus", 2048},
                  {"simulated_s", 86400},
                  {"pods_succeeded", 1200},
                  {"pods_failed", 0},
                  {"pods_pending", 3},
                  {"preemptions", 1},
                  {"wait_p50_s", 0},
                  {"wait_p95_s", 150},
                  {"gpu_allocation", 0.8}},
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
  Pods         1,200 Succeeded, 3 Pending; 1 preemption
  Waits        median 0s, p95 2m30s
  GPUs in use  80% on average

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

TEST(Summary, NeedsNoMetrics) {
  EXPECT_EQ(FormatSummary({.policy = "p"}, {}), "Ran under p, seed 1: in 0s\n\n  Pods         none\n\nNot stored.\n");
}

TEST(Summary, WarnsOfGrowingWaitsOnlyAboveALoadOfOne) {
  EXPECT_THAT(FormatSummary({.metrics = {{"offered_load", 1.2}}}, {}), HasSubstr("waits grow with the length"));
  EXPECT_THAT(FormatSummary({.metrics = {{"offered_load", 1}}}, {}), Not(HasSubstr("waits grow")));
}

TEST(Summary, CountsTheRarerReasonsForPending) {
  const RunResult result{.pending = std::vector<PendingReason>(5, {.message = "gated", .pods = 2, .example = "a/b"})};
  EXPECT_THAT(FormatSummary(result, {}), HasSubstr("and 4 more pods, for 2 other reasons"));
}

TEST(Summary, PassesNoEscapeSequenceOn) {
  const std::string bad = "\x1b[2J";
  const RunResult result{.policy = bad,
                         .pending = {{.message = bad, .pods = 1, .example = bad},
                                     {.message = "0/1 nodes are available: 1 " + bad, .pods = 2, .example = bad}},
                         .expectations = {{.place = bad, .description = bad}}};
  EXPECT_THAT(FormatSummary(result, {.scenario = bad, .explain_command = bad, .database = bad, .run_id = 1}),
              Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace fakefleet
