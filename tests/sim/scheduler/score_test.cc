#include <gtest/gtest.h>

#include "tests/sim/scheduler/manifests.h"

namespace fakefleet::manifests {
namespace {

struct ScoreCase {
  std::string rule, yaml;
  std::vector<std::int64_t> weighted;  // For each node; empty if the plugin is skipped.
};

void ExpectScores(const std::string& plugin, const std::string& cluster, const std::vector<ScoreCase>& cases) {
  for (const ScoreCase& row : cases) {
    SCOPED_TRACE(row.rule);
    Attempt attempt;
    EXPECT_NO_THROW(attempt = Decide(cluster + row.yaml));
    EXPECT_NE(attempt.chosen, "");
    std::vector<std::int64_t> weighted;
    for (const NodeVerdict& node : attempt.nodes) {
      for (const PluginScore& score : node.scores) {
        if (score.plugin == plugin) weighted.push_back(score.weighted);
      }
    }
    EXPECT_EQ(weighted, row.weighted);
  }
}

TEST(Score, TaintsAndPluginWeights) {
  const std::string taint = "{effect: PreferNoSchedule, key: ";
  const auto plugins = [](const std::string& roles) { return Profiles("{plugins: {" + roles + "}}") + Incoming(); };
  const std::string two = Profiles(
      "{schedulerName: default-scheduler}, {schedulerName: light, plugins: {score: {enabled: [{name: TaintToleration, "
      "weight: 1}]}}}");
  ExpectScores(
      "TaintToleration",
      Node("a") + Node("b", {.spec = "taints: [" + taint + "i}]"}) +
          Node("c", {.spec = "taints: [" + taint + "i}, " + taint + "j}, " + taint + "k}]"}),
      {
          {"0, 1 and 3 taints", Incoming(), {300, 201, 0}},
          {"all tolerated", Incoming({.spec = "tolerations: [{operator: Exists}]"}), {300, 300, 300}},
          {"one feasible node", Incoming({.spec = "nodeSelector: {kubernetes.io/hostname: b}"}), {}},
          {"multiPoint weight", plugins("multiPoint: {enabled: [{name: TaintToleration, weight: 5}]}"), {500, 335, 0}},
          {"score disabled", plugins("score: {disabled: [{name: TaintToleration}]}"), {}},
          {"every role disabled", plugins("multiPoint: {disabled: [{name: TaintToleration}]}"), {}},
          {"filter disabled", plugins("filter: {disabled: [{name: TaintToleration}]}"), {300, 201, 0}},
          {"enabled after *",
           plugins("score: {disabled: [{name: '*'}], enabled: [{name: TaintToleration, weight: 2}]}"),
           {200, 134, 0}},
          {"default profile", two + Incoming(), {300, 201, 0}},
          {"named profile", two + Incoming({.spec = "schedulerName: light"}), {100, 67, 0}},
      });
}

TEST(Score, NodeAffinity) {
  const auto prefers = [](const std::string& first, const std::string& second) {
    const std::string has = "preference: {matchExpressions: [{operator: Exists, key: ";
    return Incoming(
        {.spec = "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 10, " + has +
                 first + "}]}}, {weight: 20, " + has + second + "}]}}]}}"});
  };
  ExpectScores("NodeAffinity", Node("a", {.labels = "i: v, j: v"}) + Node("b", {.labels = "i: v"}) + Node("c"),
               {
                   {"30, 10 and 0", prefers("i", "j"), {200, 66, 0}},
                   {"no match", prefers("k", "l"), {0, 0, 0}},
                   {"no terms", Incoming(), {}},
               });
}

// With 1 cpu, 1Gi and 1 fpga more, a is at 25%, 12.5% and 25%, and b at 75%, 25% and 100%.
std::string HalfUsed() {
  const NodeFields node{.allocatable = "cpu: 4, memory: 8Gi, example.com/fpga: 4, pods: 9"};
  return Node("a", node) + Node("b", node) +
         Running("x", "b", {.requests = "cpu: 2, memory: 1Gi, example.com/fpga: 3"});
}

TEST(Score, ResourceStrategies) {
  const std::string pod = Incoming({.requests = "cpu: 1, memory: 1Gi, example.com/fpga: 1"});
  const auto strategy = [](const std::string& text) {
    return PluginArgs("NodeResourcesFit", "scoringStrategy: {type: " + text + "}");
  };
  const std::string packed =
      strategy("MostAllocated, resources: [{name: cpu, weight: 1}, {name: example.com/fpga, weight: 3}]");
  const auto ratio = [&](const std::string& shape) {
    return strategy(
        "RequestedToCapacityRatio, resources: [{name: cpu, weight: 1}, {name: memory, weight: 1}], "
        "requestedToCapacityRatio: {shape: [" +
        shape + "]}");
  };
  ExpectScores(
      "NodeResourcesFit", HalfUsed(),
      {
          {"least: (75+87)/2, (25+75)/2", pod, {81, 50}},
          {"100m and 200Mi stand in: (97+97)/2, (47+85)/2", Incoming(), {97, 66}},
          {"most: (25+12)/2, (75+25)/2",
           strategy("MostAllocated, resources: [{name: cpu, weight: 1}, {name: memory, weight: 1}]") + pod,
           {18, 50}},
          {"weights: (75+300)/4", packed + pod, {25, 93}},
          {"a device not asked for", packed + Incoming({.requests = "cpu: 1"}), {25, 75}},
          {"a device the node lacks", packed + Node("c") + Incoming({.requests = "cpu: 1"}), {25, 75, 10}},
          {"ratio rounds 18.5 up", ratio("{utilization: 0, score: 0}, {utilization: 100, score: 10}") + pod, {19, 50}},
          {"ratio drops zeros and is flat outside",
           ratio("{utilization: 20, score: 0}, {utilization: 70, score: 10}") + pod,
           {10, 55}},
      });
}

TEST(Score, BalancedAllocation) {
  const std::string pod = Incoming({.requests = "cpu: 1, memory: 1Gi, example.com/fpga: 1"});
  const auto over = [](const std::string& more) {
    return PluginArgs("NodeResourcesBalancedAllocation", "resources: [{name: cpu, weight: 1}" + more + "]");
  };
  ExpectScores("NodeResourcesBalancedAllocation", HalfUsed(),
               {
                   {"half the gap", pod, {93, 75}},
                   {"deviations .059 and .312",
                    over(", {name: memory, weight: 1}, {name: example.com/fpga, weight: 1}") + pod,
                    {94, 68}},
                   {"one resource", over("") + pod, {100, 100}},
                   {"no requests", Incoming(), {}},
               });
}

std::string NodesInTwoZones() {
  return Node("a", {.labels = "zone: p"}) + Node("b", {.labels = "zone: q"}) + Node("c") +
         Running("x", "a", {.labels = "app: x"}) + Running("y", "a", {.labels = "app: x"}) +
         Running("z", "b", {.labels = "app: x"});
}

TEST(Score, TopologySpread) {
  ExpectScores("PodTopologySpread", NodesInTwoZones(),
               {
                   {"ln 4 a pod: 3 and 1", Incoming({.spec = Spread("zone", "ScheduleAnyway")}), {66, 200, 0}},
                   {"maxSkew softens: 5 and 3",
                    Incoming({.spec = Spread("zone", "ScheduleAnyway", "maxSkew: 3")}),
                    {120, 200, 0}},
                   {"ln 5 a pod: 3, 2 and 0",
                    Incoming({.spec = Spread("kubernetes.io/hostname", "ScheduleAnyway")}),
                    {0, 66, 200}},
                   {"a Service's defaults: 5, 4 and 2",
                    "apiVersion: v1\nkind: Service\nmetadata: {name: s}\nspec: {selector: {app: x}}\n---\n" +
                        Incoming({.labels = "app: x"}),
                    {80, 120, 200}},
                   {"no constraints", Incoming(), {}},
               });
}

TEST(Score, PodAffinity) {
  const auto prefers = [](const std::string& kind) {
    return "affinity: {" + kind +
           ": {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 4, podAffinityTerm: " + NearX() + "}]}}";
  };
  const std::string wanted = Running("soft", "a", {.spec = prefers("podAffinity")}) +
                             Running("hard", "b", {.spec = RequiredPods("podAffinity", NearX())}) +
                             Incoming({.labels = "app: x"});
  ExpectScores("InterPodAffinity", NodesInTwoZones(),
               {
                   {"8, 4 and 0", Incoming({.spec = prefers("podAffinity")}), {200, 100, 0}},
                   {"-8, -4 and 0", Incoming({.spec = prefers("podAntiAffinity")}), {0, 100, 200}},
                   {"bound pods' terms: 4, 1 and 0", wanted, {200, 50, 0}},
                   {"hardPodAffinityWeight: 4, 8 and 0",
                    PluginArgs("InterPodAffinity", "hardPodAffinityWeight: 8") + wanted,
                    {100, 200, 0}},
                   {"nothing credited", Incoming(), {}},
               });
}

TEST(Score, ImageLocality) {
  const auto holder = [](const std::string& node, const std::string& image, std::int64_t mebibytes) {
    return Node(node, {.images = "{names: ['" + image + "'], sizeBytes: " + std::to_string(mebibytes << 20) + "}"});
  };
  ExpectScores("ImageLocality", Incoming(),
               {
                   {"(500-23)/977", holder("a", "app:latest", 1000) + Node("b"), {48, 0}},
                   {"(1000-23)/977", holder("a", "app:latest", 1000) + holder("b", "app:latest", 1000), {100, 100}},
                   {"too small", holder("a", "app:latest", 40) + Node("b"), {0, 0}},
                   {"capped; another tag", holder("a", "app:latest", 9000) + holder("b", "app:v1", 9000), {100, 0}},
               });
}

}  // namespace
}  // namespace fakefleet::manifests
