// Kueue and Volcano pass over queues that cannot act. These runs are under --verify, which asks every queue as well.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

constexpr int kQueues = 6;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  unsigned Below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  // Each mark takes a draw, from left to right: "<a|b>" becomes a or b.
  std::string Fill(std::string_view pattern) {
    std::string text(pattern);
    for (std::size_t open = 0; (open = text.find('<')) != std::string::npos;) {
      const std::size_t close = text.find('>', open);
      std::vector<std::string> choices(1);
      for (const char letter : text.substr(open + 1, close - open - 1)) {
        if (letter == '|') {
          choices.emplace_back();
        } else {
          choices.back() += letter;
        }
      }
      text.replace(open, close + 1 - open, choices[Below(static_cast<unsigned>(choices.size()))]);
    }
    return text;
  }

 private:
  std::mt19937 random_;
};

std::string Object(std::string_view api, std::string_view kind, std::string_view name, std::string_view rest) {
  return fmt::format("{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, {}}}\n---\n", api, kind, name, rest);
}

// More work than the cluster can do, in the queues q0, q1 and so on.
std::string Work(std::string_view policy) {
  std::string workloads;
  for (int i = 0; i < 2 * kQueues; ++i) {
    workloads += fmt::format(
        "{{name: w{}, queue: q{}, count: 12, priority: <0|0|1|2>, checkpoint: continuous, arrival: <{{every: 10m}}|"
        "{{poisson: 8/h}}>, duration: <30m|{{exponential: {{mean: 40m}}}}>, <gpus: {{1: 5, 2: 1, 4: 2, 8: 1, 16: 1}}|"
        "template: {{apiVersion: v1, kind: Pod, spec: {{containers: [{{name: c, image: i, resources: {{limits: "
        "{{cpu: 8, nvidia.com/gpu: 1}}}}}}]}}}}>}}, ",
        i, i % kQueues);
  }
  return ScenarioYaml(fmt::format(
      "policy: {}, controlPlane: <ideal|real>, until: 6h, events: [<|{{at: 1h, node: n-0, fail: 30m}}>], pools: "
      "[{{name: n, count: <4|6>, cpu: 48, nodesPerRack: 2, resources: {{nvidia.com/gpu: 8}}}}], workloads: [{}]",
      policy, workloads));
}

std::string ClusterQueues(Dice& dice) {
  constexpr std::string_view kApi = "kueue.x-k8s.io/v1beta2";
  constexpr std::string_view kCpu = "{name: cpu, nominalQuota: <8|16|32><||, lendingLimit: 8>}";
  constexpr std::string_view kGpu =
      "{name: nvidia.com/gpu, nominalQuota: <2|4|8><||, lendingLimit: 1|, borrowingLimit: 6>}";
  const auto group = [](std::string_view covered, std::string_view quotas, char first, char second) {
    return fmt::format(
        "{{coveredResources: [{0}], flavors: [{{name: {2}, resources: [{1}]}}, {{name: {3}, resources: [{1}]}}]}}",
        covered, quotas, first, second);
  };
  const std::string groups = dice.Below(2) == 0
                                 ? group("cpu, nvidia.com/gpu", fmt::format("{}, {}", kCpu, kGpu), 'a', 'b')
                                 : group("nvidia.com/gpu", kGpu, 'a', 'b') + ", " + group("cpu", kCpu, 'c', 'd');
  std::string yaml = Object(kApi, "Topology", "t", "spec: {levels: [{nodeLabel: fakefleet/rack}]}") +
                     Object(kApi, "ResourceFlavor", "a", "spec: {<||topologyName: t>}");
  for (int i = 0; i < kQueues; ++i) {
    const std::string name = fmt::format("q{}", i);
    yaml += Object(kApi, "LocalQueue", name, "spec: {clusterQueue: " + name + "}");
    yaml += Object(kApi, "ClusterQueue", name,
                   "spec: {cohortName: <x|x|x|z>, namespaceSelector: {}, queueingStrategy: <StrictFIFO|BestEffortFIFO|"
                   "BestEffortFIFO>, flavorFungibility: {whenCanBorrow: <TryNextFlavor|MayStopSearch>, whenCanPreempt: "
                   "<TryNextFlavor|MayStopSearch>}, preemption: {withinClusterQueue: <Never|LowerPriority|"
                   "LowerOrNewerEqualPriority>, reclaimWithinCohort: <Never|LowerPriority|Any|Any, borrowWithinCohort: "
                   "{policy: LowerPriority}>}, resourceGroups: [" +
                       groups + "]}");
  }
  return yaml;
}

std::string VolcanoQueues() {
  std::string yaml = Object("v1", "ConfigMap", "volcano-scheduler-configmap",
                            "data: {volcano-scheduler.conf: \"{actions: 'enqueue, allocate<|, reclaim|, reclaim><|, "
                            "preempt>', tiers: [{plugins: [{name: priority}, {name: gang, enablePreemptable: false, "
                            "enableReclaimable: false}]}, {plugins: [{name: drf}, {name: proportion}]}]}\"}");
  for (int i = 0; i < kQueues; ++i) {
    yaml += Object("scheduling.volcano.sh/v1beta1", "Queue", fmt::format("q{}", i),
                   "spec: {weight: <1|1|2|3>, priority: <0|0|0|1>, reclaimable: <true|true|false><||, capability: "
                   "{nvidia.com/gpu: 12}><||, guarantee: {resource: {nvidia.com/gpu: 6}}>}");
  }
  return yaml;
}

TEST(ManyQueues, ThoseThatArePassedOverCouldNotHaveActed) {
  for (const std::string_view policy : {"kueue", "volcano"}) {
    double preemptions = 0;
    for (unsigned seed = 0; seed < 25; ++seed) {
      Dice dice(seed);
      const std::string pattern = Work(policy) + (policy == "kueue" ? ClusterQueues(dice) : VolcanoQueues());
      const Outcome run = RunOf(dice.Fill(pattern));
      EXPECT_GT(run.Metric("jobs_completed"), 10) << policy << ", seed " << seed;
      EXPECT_GT(run.Metric("wait_mean_s"), 60) << policy << ", seed " << seed;
      preemptions += run.Metric("preemptions");
    }
    EXPECT_GT(preemptions, 100) << policy;
  }
}

}  // namespace
}  // namespace fakefleet
