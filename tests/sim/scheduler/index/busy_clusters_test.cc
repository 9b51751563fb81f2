#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/sim/harness.h"

// Each of these is busy enough to bring an index into use, and runs under --verify, which throws if that index ever
// differs from the plain scan or search.
namespace fakefleet {
namespace {

std::string PodsOf(std::string_view name, std::string_view fields, std::string_view limits,
                   std::string_view spec = "") {
  return fmt::format(
      "{{name: {0}, {1}, template: {{apiVersion: v1, kind: Pod, metadata: {{labels: {{app: {0}}}}}, spec: "
      "{{containers: [{{name: main, image: app, resources: {{limits: {{{2}}}}}}}], {3}}}}}}}, ",
      name, fields, limits, spec);
}

Outcome RunOn(int nodes, std::string_view plane, std::string_view workloads) {
  return RunOf(
      ScenarioYaml(fmt::format("controlPlane: {}, pools: [{{name: node, count: {}, cpu: 96, memory: 1Ti, resources: "
                               "{{nvidia.com/gpu: 4}}}}], workloads: [{}]",
                               plane, nodes, workloads)));
}

TEST(BusyClusters, NodesThatAllDifferAreFiledByLoad) {
  std::string workloads;
  for (int size = 0; size < 60; ++size) {
    workloads +=
        PodsOf(fmt::format("w{}", size), "count: 40, arrival: {poisson: 12/h}, duration: {exponential: {mean: 1h}}",
               fmt::format("cpu: {}m, memory: {}Mi", 2000 + 311 * size, 20'000 + 3001 * (size * 17 % 60)));
  }
  EXPECT_EQ(RunOn(200, "ideal", workloads).Metric("pods_succeeded"), 2400);
}

TEST(BusyClusters, ConstraintsByHostnameGoIntoTrees) {
  for (const char* spec : {"topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, "
                           "whenUnsatisfiable: DoNotSchedule, "
                           "labelSelector: {matchLabels: {app: w}}}]",
                           "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                           "[{topologyKey: kubernetes.io/hostname, "
                           "labelSelector: {matchLabels: {app: w}}}]}}"}) {
    for (const char* plane : {"real", "ideal"}) {
      const std::string stream = PodsOf("w", "count: 900, arrival: {poisson: 300/h}, duration: 1h", "cpu: 4", spec);
      EXPECT_EQ(RunOn(250, plane, stream).Metric("pods_succeeded"), 900) << spec << plane;
    }
  }
}

TEST(BusyClusters, AShapeThatPreemptsOftenKeepsItsVictims) {
  const std::string workloads =
      PodsOf("low", "count: 500", "nvidia.com/gpu: 1") +
      PodsOf("middle", "count: 200, priority: 3", "nvidia.com/gpu: 1") +
      PodsOf("high", "count: 150, priority: 9, arrival: {poisson: 2/m}, duration: 1h", "nvidia.com/gpu: 3");
  for (const char* plane : {"real", "ideal"}) {
    const Outcome run = RunOn(170, plane, workloads);
    EXPECT_EQ(run.Metric("jobs_completed"), 150) << plane;
    EXPECT_GT(run.Metric("preemptions"), 200) << plane;
  }
}

}  // namespace
}  // namespace fakefleet
