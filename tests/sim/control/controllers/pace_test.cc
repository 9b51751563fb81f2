#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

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

// A job of `pods` like workers, which would take 1,000 steps of 1 s if communication were free.
std::string Workers(std::string_view pool, int pods, std::string_view limits, std::string_view profile) {
  return ScenarioYaml(fmt::format(R"(controlPlane: ideal, pools: [{{name: n, {}}}],
    profiles: {{mine: {{stepSeconds: 1, gradientBytes: 1e10, overlap: 1, hopSeconds: 0, {}}}}},
    workloads: [{{name: j, duration: 1000, profile: mine, template: {{apiVersion: kubeflow.org/v1, kind: PyTorchJob,
      spec: {{pytorchReplicaSpecs: {{Worker: {{replicas: {}, template: {{spec: {{
      containers: [{{name: pytorch, image: i, resources: {{limits: {{{}}}}}}}]}}}}}}}}}}}}}}])",
                                  pool, profile, pods, limits));
}

TEST(Pace, APodHasItsOwnCardsAndNics) {
  const std::string one = "count: 1, preset: dgx-h100", two = "count: 2, preset: dgx-h100";
  const std::string sriov =
      ", sriovDevicePlugin: {resourceList: [{resourceName: ib, resourcePrefix: x.io, selectors: {isRdma: true}}]}";
  const auto shared = [](std::string_view names) {
    return fmt::format(
        ", rdmaSharedDevicePlugin: {{configList: [{{resourceName: a, rdmaHcaMax: 63, selectors: {{ifNames: [{}]}}}}]}}",
        names);
  };
  const double nic = 50 * 0.92, slow_nic = 12.5 * 0.92, nvlink = 450 * 0.8;
  const struct {
    const char* name;
    std::string pool;
    int pods, gpus;
    const char* more;
    double gb_per_s;
    const char* profile = "";
  } cases[] = {
      {"one pod", one, 1, 8, "", nvlink},
      {"pods on one node, over TCP", one, 8, 1, "", 50 * 0.09 / std::pow(8, 0.1)},
      {"pods on one node, a NIC each", one + sriov, 8, 1, "x.io/ib: 1", nic},
      {"two pods on one node, four NICs each", one + sriov, 2, 4, "x.io/ib: 4", 4 * nic},
      {"pods on one node share a pool", one + shared("ib0, ib1"), 8, 1, "rdma/a: 1", nic / 4},
      {"a stated rate holds between pods", one, 8, 1, "", 20, "nodeGBps: 20"},
      {"one exclusive NIC", two + sriov, 2, 8, "x.io/ib: 1", nic},
      {"three exclusive NICs", two + sriov, 2, 8, "x.io/ib: 3", 3 * nic},
      {"a ticket to two NICs", two + shared("ib2, ib5"), 2, 8, "rdma/a: 1", 2 * nic},
      {"more tickets to the same NIC", two + shared("ib2"), 2, 8, "rdma/a: 4", nic},
      {"two VFs of one NIC", two + sriov + ", nics: [{name: a, gbps: 100, vfs: 4}, {name: b, gbps: 100, vfs: 4}]", 2, 8,
       "x.io/ib: 2", slow_nic},
      {"two EFA adapters of 32", "count: 2, preset: p5.48xlarge", 2, 8, "vpc.amazonaws.com/efa: 2", 2 * slow_nic},
      {"a plain count of tickets", two + ", resources: {rdma/hca: 8}", 2, 8, "rdma/hca: 1", nvlink},
      {"a plain count without nics",
       "count: 2, nvidia: {product: NVIDIA-H100-80GB-HBM3, count: 8}, resources: {x.io/sriov: 8}", 2, 8,
       "x.io/sriov: 2", 2 * slow_nic},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome run =
        RunOf(Workers(c.pool, c.pods, fmt::format("nvidia.com/gpu: {}, {}", c.gpus, c.more), c.profile));
    const double ranks = c.pods * c.gpus;
    EXPECT_NEAR(run.jobs.at(0).record.slowdown.value(), 1 + (2 * (ranks - 1) / ranks * 10 / c.gb_per_s), 1e-4);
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

TEST(Pace, NoPartOfACardIsAFreeWholeOne) {
  const auto shared = [](std::string_view way, int replicas) {
    return fmt::format("sharing: {{{}: {{resources: [{{name: nvidia.com/gpu, replicas: {}}}]}}}}", way, replicas);
  };
  const std::string intel = ScenarioYaml(
      "controlPlane: ideal, pools: [{name: n, count: 1, intel: {fakedev: {DevCount: 1, DevMemSize: 4294967296}, "
      "sharedDevNum: 4}}]");
  const struct {
    const char* name;
    std::string cluster;
    std::vector<double> uses;  // Of pods that start together. The first has far less work than the others.
    double slowdown;
    const char* limits = "nvidia.com/gpu: 1";
    const char* annotations = "";
  } cases[] = {
      {"a whole card", OneA100(""), {1}, 1},
      {"an instance that is too small", OneA100("migConfig: all-1g.5gb"), {0.5}, 0.5 * 108 / 14},
      {"an instance that is large enough", OneA100("migConfig: all-2g.10gb"), {0.25, 1, 1}, 1},
      {"busy pods take turns", OneA100(shared("timeSlicing", 4)), {1, 1, 1}, 3},
      {"light pods fit", OneA100(shared("timeSlicing", 5)), {0.2, 0.2, 0.2, 0.2, 0.2}, 1},
      {"a busy pod gets what light ones leave", OneA100(shared("timeSlicing", 4)), {1, 0.1, 0.1}, 1.25},
      {"a light pod gets its turn", OneA100(shared("timeSlicing", 4)), {0.5, 1, 1, 1}, 2},
      {"turns on an instance", OneA100("migConfig: all-7g.40gb, " + shared("timeSlicing", 2)), {1, 1}, 2.0 * 108 / 98},
      {"MPS caps a pod that is alone", OneA100(shared("mps", 3)), {1}, 1 / 0.33},
      {"MPS keeps neighbours off", OneA100(shared("mps", 4)), {0.25, 1, 1, 1}, 1},
      {"fractions", OneA100(""), {1, 1}, 2, "cpu: 0", ", gpu-fraction: '0.5'"},
      {"a fraction is no cap", OneA100(""), {1}, 1, "cpu: 0", ", gpu-fraction: '0.5'"},
      {"shares of an Intel card", intel, {1, 1, 1, 1}, 4, "gpu.intel.com/i915: 1"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    std::string yaml = c.cluster;
    for (std::size_t i = 0; i < c.uses.size(); ++i) {
      yaml += PodYaml(fmt::format("p{}", i), c.limits,
                      fmt::format("fakefleet/gpu-use: '{}', fakefleet/duration: '{}'{}", c.uses[i], i == 0 ? 10 : 1000,
                                  c.annotations));
    }
    const Outcome run = RunOf(yaml);
    EXPECT_NEAR(run.Pod("p0").finished.value(), 10 * c.slowdown, 1e-3);
    EXPECT_NEAR(run.Job("p0").record.slowdown.value(), c.slowdown, 1e-4);
    EXPECT_FALSE(run.Job("p0").record.throughput);
  }
}

TEST(Pace, AWorkloadsGpuUseWinsOverItsProfiles) {
  const Outcome run = RunOf(OneA100("migConfig: all-2g.10gb"),
                            {"workloads=[{name: w, gpus: 1, duration: 100, profile: burn, gpuUse: 0.25}]"});
  EXPECT_NEAR(run.jobs.at(0).finished.value(), 100, 1e-3);
}

TEST(Pace, WarnsOfASizedJobOfUnknownSpeedOnPartOfACard) {
  const auto warnings = [](std::string_view layout, std::string_view more) {
    return RunOf(OneA100(layout), {fmt::format("workloads=[{{name: w, gpus: 1, duration: 1h, {}}}]", more)})
        .result.warnings;
  };
  EXPECT_THAT(warnings("migConfig: all-2g.10gb", ""), Contains(HasSubstr("only part of a card")));
  EXPECT_THAT(warnings("migConfig: all-2g.10gb", "gpuUse: 0.2"), testing::IsEmpty());
  EXPECT_THAT(warnings("", ""), testing::IsEmpty());
}

TEST(Pace, PodsThatWorkAloneAddToTheThroughput) {
  const Outcome run = RunOf(OneA100("") + R"({apiVersion: batch/v1, kind: Job,
    metadata: {name: j, annotations: {fakefleet/profile: burn, fakefleet/duration: 1h}},
    spec: {completions: 2, template: {spec: {restartPolicy: Never,
      containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}}})");
  EXPECT_NEAR(run.Metric("throughput"), 18.9, 0.01);
}

}  // namespace
}  // namespace fakefleet
