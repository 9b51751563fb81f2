#include <gtest/gtest.h>

#include "tests/sim/harness.h"
#include "tests/sim/scheduler/manifests.h"

namespace fakefleet::manifests {
namespace {

std::string Pool(const std::string& name, int count, const std::string& labels = "") {
  return "{name: " + name + ", count: " + std::to_string(count) + ", cpu: 8, memory: 8Gi, labels: {" + labels + "}}";
}

// The scored nodes as half-open ranges of input positions, such as "0-20 100-200".
std::string Scored(const Attempt& attempt) {
  std::string ranges;
  bool inside = false;
  for (std::size_t i = 0; i <= attempt.nodes.size(); ++i) {
    if (inside == (i < attempt.nodes.size() && !attempt.nodes[i].scores.empty())) continue;
    if (!ranges.empty()) ranges += inside ? "-" : " ";
    ranges += std::to_string(i);
    inside = !inside;
  }
  return ranges;
}

TEST(NodeSampling, SizeRotationAndZones) {
  struct Case {
    std::string rule, yaml, scored;
  };
  const auto cluster = [](int nodes, const std::string& more = "") {
    return ScenarioYaml("pools: [" + Pool("pool", nodes) + "], " + more);
  };
  const std::string zone = "topology.kubernetes.io/zone: ";
  const std::vector<Case> cases{
      {"all below 100", cluster(99), "0-99"},
      {"at least 100", cluster(150), "0-100"},
      {"42% of 1,000", cluster(1000), "0-420"},
      {"10% of 5,000", cluster(5000), "0-500"},
      {"at least 5%", cluster(7000), "0-350"},
      {"stated", cluster(1000) + Profiles("{percentageOfNodesToScore: 30}"), "0-300"},
      {"ideal control plane", cluster(1000, "controlPlane: ideal"), "0-1000"},
      {"goes on round the end", cluster(150) + PodYaml("first", "cpu: 1"), "0-50 100-150"},
      {"zones take turns",
       ScenarioYaml("pools: [" + Pool("a", 130, zone + "p") + ", " + Pool("b", 20, zone + "q") + "]"), "0-80 130-150"},
      {"only feasible nodes count",
       ScenarioYaml("pools: [{name: tainted, count: 1, cpu: 8, memory: 8Gi, taints: [{key: k, effect: NoSchedule}]}, " +
                    Pool("pool", 150) + "]"),
       "1-101"},
  };
  for (const Case& row : cases) EXPECT_EQ(Scored(Decide(row.yaml + Incoming())), row.scored) << row.rule;
}

}  // namespace
}  // namespace fakefleet::manifests
