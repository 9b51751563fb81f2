#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/control/controllers/manifests.h"

namespace fakefleet {
namespace {

std::string Hour(std::string_view name, int gpus, int cpu = 1, std::string_view spec = "") {
  return PodYaml(name, fmt::format("nvidia.com/gpu: {}, cpu: {}", gpus, cpu),
                 "fakefleet/duration: 1h, fakefleet/checkpoint: 30m", spec);
}

using HoursByAccount = std::map<std::string_view, double>;

// Every account but no_demand and the total, where it is not zero.
HoursByAccount Hours(const Outcome& run) {
  HoursByAccount hours;
  for (const std::string_view name : MetricNames()) {
    if (name.starts_with("gpu_hours_") && run.Metric(name) > 0)
      hours[name.substr(10)] = std::round(run.Metric(name) * 1e6) / 1e6;
  }
  double sum = 0;
  for (const auto& [name, value] : hours) sum += value;
  EXPECT_NEAR(sum, 2 * hours["total"], 1e-3);
  hours.erase("total");
  hours.erase("no_demand");
  return hours;
}

TEST(Ledger, SaysWhereTheHoursWent) {
  struct Case {
    const char* name;
    std::string input;
    HoursByAccount expected;
  };
  const std::vector<Case> cases = {
      {"free GPUs on two nodes",
       GpuNodes(2) + Hour("a", 5) + Hour("b", 5) + Hour("c", 6),
       {{"useful", 16}, {"fragmented", 6}}},
      {"no cores left", GpuNodes(1) + Hour("a", 4, 64) + Hour("b", 2), {{"useful", 6}, {"stranded", 2}}},
      {"a selector that no node meets",
       GpuNodes(1, "until: 2h") + Hour("a", 3, 1, "nodeSelector: {a: b}"),
       {{"stranded", 6}}},
      {"work since the checkpoint", GpuNodes(1) + Hour("a", 8) + Urgent(6), {{"useful", 5}, {"lost", 2}}},
      {"an unhealthy card, once its pod has gone",
       GpuNodes(1, "until: 3h, events: [{at: 1m, node: node-0, xid: {gpu: 0, code: 92}}]") + Hour("a", 8),
       {{"useful", 8}, {"down", 2}}},
      {"half a job", GpuNodes(1, "until: 2h") + MpiJob("m", 2), {{"held", 16}}},
      {"the warmup", GpuNodes(1, "warmup: 45m") + Hour("a", 8), {{"useful", 2}}},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(Hours(RunOf(c.input)), c.expected);
  }
}

TEST(Ledger, ARestartCostsHeldTime) {
  const Outcome run =
      RunOf(GpuNodes(1, "workloads: [{name: w, gpus: 8, duration: 1h, checkpoint: continuous, restartCost: 15m}]") +
            Urgent(6));
  EXPECT_EQ(run.Job("w-0").finished, 3600 + 600 + 900);
  EXPECT_EQ(run.Metric("gpu_hours_held"), 2);
  EXPECT_EQ(run.Metric("gpu_hours_lost"), 0);
}

TEST(Ledger, AddsUpUnderAnyPolicyAndSeed) {
  const std::string input = GpuNodes(6, R"(until: 2d, workloads: [
      {name: low, gpus: {1: 5, 4: 2, 16: 1}, arrival: {load: 0.8}, duration: {exponential: {mean: 2h}}, checkpoint: 20m, profile: resnet50},
      {name: high, gpus: {2: 3, 24: 1}, priority: 5, arrival: {load: 0.2}, duration: 1h}])");
  for (const std::string policy : {"kube-default", "binpack", "gang+topology", "coscheduling+spread"}) {
    for (const std::string plane : {"real", "ideal"}) {
      SCOPED_TRACE(policy + " " + plane);
      EXPECT_GT(Hours(RunOf(input, {"policy=" + policy, "controlPlane=" + plane}))["useful"], 0);
    }
  }
}

}  // namespace
}  // namespace fakefleet
