#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

std::string Faulty(int nodes, std::string_view faults, std::string_view workload) {
  return ScenarioYaml(
      fmt::format("pools: [{{name: p, count: {}, preset: dgx-h100}}], faults: {{{}}}, workloads: [{{name: w, {}}}]",
                  nodes, faults, workload));
}

TEST(Repairs, TheRunGoesOnWhileAJobWaitsForThem) {
  const std::string yaml = Faulty(2, "gpuMtbf: 30h, repair: 4h", "gpus: 16, count: 2, duration: 6h, checkpoint: 10m");
  for (const char* policy : {"kube-default", "gang", "coscheduling", "fifo", "las", "backfill", "kueue", "volcano"}) {
    for (int seed = 1; seed <= 4; ++seed) {
      SCOPED_TRACE(fmt::format("{}, seed {}", policy, seed));
      const int jobs = policy == std::string_view("kube-default") ? 1 : 2;  // Two could deadlock there.
      const Outcome run = RunOf(yaml, {fmt::format("policy={}", policy), fmt::format("seed={}", seed),
                                       fmt::format("workloads.w.count={}", jobs)});
      EXPECT_EQ(run.Metric("jobs_completed"), jobs);
    }
  }
}

TEST(Repairs, ThoseThatCannotHelpAreNotWaitedFor) {
  // Some card is always broken here.
  const std::string yaml = Faulty(8, "gpuMtbf: 10h, repair: 4h", "gpus: 72, duration: 1h") +
                           PodYaml("clock", "cpu: 1", "fakefleet/duration: 10h");
  for (const char* policy : {"gang", "coscheduling", "kueue", "volcano"}) {
    EXPECT_NEAR(RunOf(yaml, {fmt::format("policy={}", policy)}).Metric("simulated_s"), 36000, 2) << policy;
  }
}

TEST(Repairs, ARunEndsIfTheCardsAreNeverAllSound) {
  const Outcome run = RunOf(Faulty(1, "gpuMtbf: 1m, repair: 4h", "gpus: 8, duration: 1h"), {"policy=gang"});
  EXPECT_THAT(run.result.warnings, testing::Contains(testing::HasSubstr("GPU faults block job default/w-0 for good")));
}

}  // namespace
}  // namespace fakefleet
