#include <fmt/format.h>
#include <gmock/gmock.h>

#include "models/core/random.h"
#include "scenarios/load.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

// Each H100 does 2 samples a second, and each A100 does 1.
std::string WorkScenario(std::string_view pools, std::string_view workloads, std::string_view more = "") {
  return ScenarioYaml(
      fmt::format("controlPlane: ideal, profiles: {{flat: {{stepSeconds: {{NVIDIA-H100-80GB-HBM3: 0.5, "
                  "NVIDIA-A100-SXM4-80GB: 1}}}}}}, "
                  "pools: [{}], workloads: [{}]{}",
                  pools, workloads, more));
}
constexpr std::string_view kFastPool = "{name: fast, preset: dgx-h100}";

TEST(FixedWork, TakesAsLongAsItsGpusNeed) {
  struct Case {
    const char* name;
    std::string_view pools, job, more;
    double finished;
  };
  const std::string_view both = "{name: fast, preset: dgx-h100}, {name: slow, preset: dgx-a100}";
  const std::vector<Case> cases = {
      {"one card", kFastPool, "gpus: 1", "", 800},
      {"one node", kFastPool, "gpus: 8", "", 100},
      {"the slowest rank sets the pace", both, "gpus: 16", "", 100},
      {"a Job's completions share it", kFastPool,
       "template: {apiVersion: batch/v1, kind: Job, spec: {completions: 4, parallelism: 2, template: {spec: "
       "{restartPolicy: Never, containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}}}",
       "", 400},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome outcome = RunOf(
        WorkScenario(c.pools, fmt::format("{{name: w, profile: flat, work: {{samples: 1600}}, {}}}", c.job), c.more));
    EXPECT_NEAR(outcome.Metric("makespan_s"), c.finished, 1e-3);
  }
}

TEST(FixedWork, ALoadCountsTheGpuTimeOfEverySize) {
  const Outcome outcome = RunOf(WorkScenario(
      kFastPool, "{name: w, profile: flat, work: {samples: 1600}, gpus: {1: 1, 8: 1}, arrival: {load: 0.5}}",
      ", until: 4d"));
  EXPECT_NEAR(outcome.Metric("offered_load"), 0.5, 0.04);
}

// However jobs are preempted and moved between fast and slow cards, each does its samples once.
TEST(FixedWork, EverySampleIsDoneOnce) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, "test", "fixed work");
    const std::uint64_t samples = 1000 + random.Below(9000);
    const std::string job = fmt::format("profile: flat, work: {{samples: {}}}, gpus: 8, count: 6, checkpoint: {}",
                                        samples, seed % 2 == 0 ? "continuous" : "70s");
    const Outcome outcome =
        RunOf(WorkScenario(
                  "{name: fast, preset: dgx-h100}, {name: slow, preset: dgx-a100}",
                  fmt::format("{{name: low, {0}}}, {{name: high, priority: 9, arrival: {{poisson: 9/h}}, {0}}}", job)),
              {fmt::format("seed={}", seed), seed % 3 == 0 ? "policy=srtf" : "policy=kube-default"});
    double done = 0;
    for (const PodRow& pod : outcome.pods) {
      if (pod.bound) done += (*pod.finished - *pod.bound) * (pod.node == "fast-0" ? 16 : 8);
    }
    const double wanted = 12.0 * static_cast<double>(samples);
    EXPECT_EQ(outcome.Metric("jobs_completed"), 12);
    EXPECT_GE(done, wanted - 1);
    EXPECT_LE(done, wanted + 1 + (seed % 2 == 0 ? 0 : outcome.Metric("preemptions") * 70 * 16));
  }
}

TEST(FixedWork, IsRefusedWhereItCannotBeMeant) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"gpus: 8, work: {samples: 5}", "work: needs a profile"},
      {"gpus: 8, profile: flat, duration: 1h, work: {samples: 5}", "cannot be combined with `duration`"},
      {"gpus: 8, profile: flat, work: 5", "work: {samples: 1500000}"},
      {"gpus: 8, profile: flat, work: {samples: 0}", "work.samples"},
      {"gpus: 8, profile: flat, work: {sample: 5}", "samples"},
  };
  for (const auto& c : cases) {
    const auto load = [&c] { ScenarioOf(WorkScenario(kFastPool, "{name: w, " + c.first + "}")); };
    EXPECT_THAT(load, testing::ThrowsMessage<BadInput>(testing::HasSubstr(c.second)));
  }
}

}  // namespace
}  // namespace fakefleet
