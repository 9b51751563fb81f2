#include <fmt/format.h>
#include <gmock/gmock.h>

#include "scenarios/scenario/profiles.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::HasSubstr;

// Two ranks send 1 GB each in a step, after 1 s of compute, so a step takes 1 + 1 / rate + the hops.
std::string TwoRanks(std::string_view network, std::string_view limits) {
  return ScenarioYaml(fmt::format(R"(controlPlane: ideal, network: {{{}}},
    profiles: {{mine: {{stepSeconds: 1, gradientBytes: 1000000000, overlap: 1}}}},
    pools: [{{name: n, count: 2, nodesPerRack: 1, nvidia: {{product: Tesla-T4, count: 1}}, nics: [{{name: ib0, gbps: 8}}],
              resources: {{rdma/hca: 1}}}}],
    workloads: [{{name: j, count: 1, duration: 1000, profile: mine, template: {{apiVersion: kubeflow.org/v1,
      kind: PyTorchJob, metadata: {{name: j}}, spec: {{pytorchReplicaSpecs: {{Worker: {{replicas: 2, template: {{spec: {{
      containers: [{{name: pytorch, image: i, resources: {{limits: {{{}}}}}}}]}}}}}}}}}}}}}}])",
                                  network, limits));
}

TEST(Pace, FollowsTheTransportAndTheRacks) {
  const double rdma = 1 + 1 / 0.92 + 1e-5;
  const double tcp = 1 + 1 / 0.09 + 1e-3;
  const struct {
    const char *network, *limits;
    double step;
    const char* assumption;
  } cases[] = {{"", "nvidia.com/gpu: 1, rdma/hca: 1", rdma, nullptr},
               {"transport: rdma", "nvidia.com/gpu: 1", rdma, nullptr},
               {"", "nvidia.com/gpu: 1", tcp, "without RDMA"},
               {"transport: tcp", "nvidia.com/gpu: 1, rdma/hca: 1", tcp, "without RDMA"},
               {"oversubscription: 2", "nvidia.com/gpu: 1, rdma/hca: 1", rdma + 1 / 0.92, "crosses racks"},
               // These lengthen the step by 1.6% and by 0.5%.
               {"oversubscription: 1.03", "nvidia.com/gpu: 1, rdma/hca: 1", rdma + 0.03 / 0.92, "crosses racks"},
               {"oversubscription: 1.01", "nvidia.com/gpu: 1, rdma/hca: 1", rdma + 0.01 / 0.92, nullptr},
               {"", "rdma/hca: 1", rdma, nullptr}};
  for (const auto& c : cases) {
    SCOPED_TRACE(fmt::format("{}; {}", c.network, c.limits));
    const Outcome run = RunOf(TwoRanks(c.network, c.limits));
    const JobRow& job = run.jobs.at(0);
    EXPECT_NEAR(job.finished.value() - job.started.value(), 1000 * c.step, 0.01);
    EXPECT_NEAR(job.record.throughput.value(), 2 / c.step, 1e-5);
    if (c.assumption != nullptr) {
      EXPECT_THAT(run.result.warnings, Contains(HasSubstr(c.assumption)));
    } else {
      EXPECT_THAT(run.result.warnings, testing::Not(Contains(HasSubstr("assumption"))));
    }
  }
}

std::string OneA100(std::string_view settings) {
  return ScenarioYaml(fmt::format(
      "controlPlane: ideal, pools: [{{name: n, count: 1, nvidia: {{product: NVIDIA-A100-SXM4-40GB, count: 1, {}}}}}]",
      settings));
}

std::string Burn(std::string_view name, int seconds, int at) {
  return PodYaml(
      name, "nvidia.com/gpu: 1",
      fmt::format("fakefleet/profile: burn, fakefleet/duration: '{}', fakefleet/submit-at: '{}'", seconds, at));
}

TEST(Pace, AMigInstanceHasItsMultiprocessorsWhateverItsNeighboursDo) {
  const Outcome run = RunOf(OneA100("migConfig: all-2g.10gb") + Burn("a", 28, 0) + Burn("b", 28, 0));
  EXPECT_NEAR(run.Pod("a").finished.value(), 108, 0.01);
  EXPECT_NEAR(run.jobs.at(0).record.throughput.value(), 4.9, 0.01);
}

TEST(Pace, ATimeSlicedCardSlowsOnlyWhileItIsShared) {
  const Outcome run = RunOf(OneA100("sharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 4}]}}") +
                            Burn("a", 100, 0) + Burn("b", 10, 20));
  EXPECT_NEAR(run.Pod("b").finished.value(), 40, 0.01);
  EXPECT_NEAR(run.Pod("a").finished.value(), 110, 0.01);
}

TEST(Profiles, ReadBackAsTheyArePrinted) {
  for (JobProfile profile : BuiltInProfiles()) {
    profile.name = "my: own";
    profile.network_gb_per_s = 0.5;
    const Scenario scenario =
        ScenarioOf("apiVersion: fakefleet/v1\nkind: Scenario\nspec:\n  profiles:\n" + FormatProfile(profile) + "---\n" +
                   PodYaml("a", "cpu: 1", "fakefleet/profile: 'my: own'"));
    EXPECT_EQ(FormatProfile(*scenario.workloads.at(0).profile), FormatProfile(profile));
  }
}

}  // namespace
}  // namespace fakefleet
