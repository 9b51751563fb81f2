#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <set>

#include "scenarios/load.h"
#include "sim/policy/placements/packing/fragmentation.h"
#include "sim/policy/placements/packing/ranked_scores.h"
#include "sim/scheduler/plugins/registry.h"
#include "tests/sim/harness.h"
#include "tests/sim/scheduler/index/random_scenario.h"

namespace fakefleet {
namespace {

constexpr std::array kPlacements{"random", "dot-product", "gpu-clustering", "gpu-packing", "best-fit", "fgd"};

NodeCards NodeWith(std::int64_t cpu, const std::vector<std::int64_t>& free, std::vector<std::int64_t> classes = {}) {
  NodeCards node{.cpu = cpu, .cards = std::ssize(free), .classes = std::move(classes)};
  for (std::size_t card = 0; card < free.size(); ++card) {
    node.gpu += free[card];
    if (free[card] < kIdleCard || node.idle++ == 0) {
      node.choices.push_back({static_cast<std::uint16_t>(card), static_cast<std::int16_t>(free[card])});
    }
  }
  return node;
}

TEST(PackingScores, FollowTheFormulas) {
  struct Case {
    const char* name;
    std::int32_t (*score)(const NodeCards&, const PackingRequest&);
    NodeCards node;
    PackingRequest request;
    std::int32_t expected;
  };
  const PackingRequest half{32000, 500, 1}, two{32000, 1000, 2}, no_gpu{32000, 0, 0};
  const NodeCards idle = NodeWith(64000, {1000, 1000, 1000, 1000});
  const std::vector<Case> cases = {
      {"100(1 - (1/8 + 1/8)/2), floored", DotProductScore, idle, two, 87},
      {"100(1 - (1/4 + 1/4)/2)", BestFitScore, idle, two, 75},
      {"a large node is below zero", BestFitScore, NodeWith(289000, {}), no_gpu, -1},
      {"an idle node", GpuPackingScore, idle, half, 29},
      {"idle cards of a used node", GpuPackingScore, NodeWith(64000, {0, 1000, 1000}), two, 48},
      {"no shared card holds it", GpuPackingScore, NodeWith(64000, {400, 1000}), half, 49},
      {"the tightest shared card", GpuPackingScore, NodeWith(64000, {900, 690, 400}), half, 94},
      {"no GPU", GpuPackingScore, idle, no_gpu, 0},
      {"no class yet", GpuClusteringScore, idle, half, 25 + 12},
      {"its class alone", GpuClusteringScore, NodeWith(64000, {500, 1000}, {0}), half, 75 + 20},
      {"its class and another", GpuClusteringScore, NodeWith(64000, {500, 0}, {0, 1}), half, 50 + 23},
      {"another class", GpuClusteringScore, NodeWith(64000, {0, 1000, 1000}, {1}), two, 18},
      {"no GPU, no class", GpuClusteringScore, idle, no_gpu, 0},
  };
  for (const Case& c : cases) EXPECT_EQ(c.score(c.node, c.request), c.expected) << c.name;
}

// The definition, one typical pod at a time, and not divided by the total weight.
double Unusable(const std::vector<WeightedRequest>& typical, const std::vector<bool>& allowed, std::int64_t cpu,
                const std::vector<std::int64_t>& free) {
  double sum = 0;
  for (std::size_t i = 0; i < typical.size(); ++i) {
    const PackingRequest pod = typical[i].request;
    const bool runs = pod.cards > 0 && allowed[i] && pod.cpu <= cpu &&
                      std::ranges::count_if(free, [&](std::int64_t each) { return each >= pod.milli; }) >= pod.cards;
    for (const std::int64_t each : free) {
      if (!runs || each < pod.milli) sum += typical[i].weight * static_cast<double>(each);
    }
  }
  return sum;
}

TEST(Fragmentation, AgreesWithItsDefinition) {
  RandomStream random(1, "test");
  const auto below = [&](std::uint64_t bound) { return static_cast<std::int64_t>(random.Below(bound)); };
  const auto any_request = [&] {
    const std::int64_t cards = below(4);
    const std::int64_t milli = cards == 1 ? 100 * (1 + below(10)) : kIdleCard;
    return PackingRequest{1000 * below(8), cards == 0 ? 0 : milli, cards};
  };
  for (int round = 0; round < 1000; ++round) {
    std::vector<WeightedRequest> typical;
    std::vector<bool> allowed;
    double total = 0;
    for (int i = 0; i < 6; ++i) {
      total += typical.emplace_back(WeightedRequest{any_request(), static_cast<double>(1 + below(9))}).weight;
      allowed.push_back(below(4) > 0);
    }
    std::vector<std::int64_t> free(4);
    for (std::int64_t& each : free) each = std::min(kIdleCard, 100 * below(16));
    Fragmentation fragmentation(typical);
    NodeCards node = NodeWith(1000 * below(12), free);
    node.eligibility = fragmentation.Intern(allowed);
    const double before = Unusable(typical, allowed, node.cpu, free);
    ASSERT_NEAR(fragmentation.Of(node), before / total, 1e-9);

    const PackingRequest pod = any_request();
    if (pod.cpu > node.cpu || !node.HasCardsFor(pod)) continue;
    std::int32_t best = -1;
    std::size_t best_card = 0;
    for (std::size_t first = 0; first < free.size(); ++first) {
      std::vector<std::int64_t> after = free;
      std::int64_t wanted = pod.cards;
      for (std::size_t card = first; card < after.size() && wanted > 0; ++card) {
        if (after[card] < pod.milli) continue;
        after[card] -= pod.milli;
        --wanted;
      }
      if (wanted > 0 || free[first] < pod.milli) continue;
      const double fall = (before - Unusable(typical, allowed, node.cpu - pod.cpu, after)) / total;
      if (const auto score = static_cast<std::int32_t>(100 / (1 + std::exp(-fall / 1000))); score > best) {
        best = score;
        best_card = first;
      }
    }
    ASSERT_EQ(fragmentation.Score(node, pod), best) << round;
    if (pod.is_fraction()) {
      ASSERT_EQ(fragmentation.CardFor(node, pod).value().index, best_card) << round;
    }
  }
}

TEST(RankedScores, FindsTheFirstOfTheBest) {
  RandomStream random(1, "test");
  std::vector<std::int32_t> plain(300, RankedScores::kInfeasible);
  RankedScores scores(plain.size());
  EXPECT_EQ(scores.Best(), std::nullopt);
  for (int step = 0; step < 3000; ++step) {
    const std::size_t rank = random.Below(plain.size());
    plain[rank] = step % 3 == 2 ? RankedScores::kInfeasible : static_cast<std::int32_t>(random.Below(200)) - 100;
    scores.Set(rank, plain[rank]);
    ASSERT_EQ(scores.Best(), static_cast<std::size_t>(std::ranges::max_element(plain) - plain.begin()));
    ASSERT_NE(plain[scores.Any(random).value()], RankedScores::kInfeasible);
  }
}

struct Typical {
  std::size_t kinds = 0;
  double pods = 0, fragmentation = 0;
};

Typical TypicalOf(const Scenario& scenario) {
  const PluginRegistry registry;
  Cluster cluster(scenario, scenario.scheduler, registry.Keys());
  const Catalog catalog(cluster);
  const CardReader reader(cluster, catalog);
  const TypicalPods typical(cluster, reader);
  Fragmentation fragmentation(typical.requests());
  Typical found{.kinds = typical.requests().size()};
  for (const WeightedRequest& each : typical.requests()) found.pods += each.weight;
  for (const NodeId node : cluster.nodes().ids()) {
    NodeCards cards{.eligibility = fragmentation.Intern(typical.AllowedOn(node))};
    reader.Read(node, cards);
    found.fragmentation += fragmentation.Of(cards);
  }
  return found;
}

std::string Pool(int count, int gpus, std::string_view more = "") {
  return ScenarioYaml(
      fmt::format("controlPlane: ideal, pools: [{{name: n, count: {}, cpu: 64, memory: 512Gi, resources: "
                  "{{nvidia.com/gpu: {}}}}}], {}",
                  count, gpus, more));
}

std::string Fraction(std::string_view name, std::string_view part) {
  return PodYaml(name, "cpu: 1", fmt::format("gpu-fraction: '{}'", part));
}

std::string Copies(std::string_view name, int count, std::string_view limits) {
  return fmt::format(
      "{{name: {}, count: {}, template: {{apiVersion: v1, kind: Pod, spec: {{containers: [{{name: main, image: app, "
      "resources: {{limits: {{{}}}}}}}]}}}}}}",
      name, count, limits);
}

TEST(TypicalPods, AreTheCommonestThatCoverNinetyFivePercent) {
  const std::string yaml = Pool(1, 2,
                                fmt::format("workloads: [{}, {}, {}, {}]", Copies("a", 10, "nvidia.com/gpu: 1"),
                                            Copies("b", 4, "nvidia.com/gpu: 1, memory: 1Gi"),
                                            Copies("c", 5, "nvidia.com/gpu: 4"), Copies("d", 1, "nvidia.com/gpu: 2")));
  const Typical typical = TypicalOf(ScenarioOf(yaml));
  EXPECT_EQ(typical.kinds, 2U);
  EXPECT_EQ(typical.pods, 19);
  EXPECT_NEAR(typical.fragmentation, 2000.0 * 5 / 19, 1e-9);
}

TEST(TypicalPods, OfTheAlibabaTracesAreThoseOfTheOriginalSimulator) {
  const std::string folder = FAKEFLEET_SOURCE_DIR "/../shared/data/alibaba-2023/";
  if (!std::ifstream(folder + "published.csv")) GTEST_SKIP() << "the Alibaba traces are not beside the repository";
  const std::vector<std::pair<const char*, Typical>> cases = {
      {"default", {35, 7766, 866232.55}},    {"gpushare60", {33, 7753, 858375.85}},
      {"multigpu40", {42, 8320, 879883.41}}, {"gpuspec25", {113, 7745, 1794185.93}},
      {"cpu250", {34, 8974, 1607291.06}},
  };
  for (const auto& [trace, expected] : cases) {
    SCOPED_TRACE(trace);
    const Typical typical =
        TypicalOf(ScenarioOf(ScenarioYaml(fmt::format("include: ['{0}openb_node_list_gpu_node.csv'], workloads: "
                                                      "[{{trace: '{0}openb_pod_list_{1}.csv', saturate: 1.3}}]",
                                                      folder, trace))));
    EXPECT_EQ(typical.kinds, expected.kinds);
    EXPECT_EQ(typical.pods, expected.pods);
    EXPECT_NEAR(typical.fragmentation, expected.fragmentation, 0.01);
  }
}

TEST(Packing, AFractionTakesTheTightestCard) {
  // On the first card with room, c would leave 200 and 300 free, and d would not fit.
  const std::string pods = Fraction("a", "0.5") + Fraction("b", "0.7") + Fraction("c", "0.3") + Fraction("d", "0.5");
  for (const char* placement : {"dot-product", "gpu-clustering", "gpu-packing", "best-fit", "fgd"}) {
    EXPECT_EQ(RunOf(Pool(1, 2) + pods, {fmt::format("policy={}", placement)}).Pod("d").node, "n-0") << placement;
  }
}

TEST(Packing, LeftoversOfTwoCardsDoNotAddUp) {
  const std::string pods = Fraction("a", "0.6") + Fraction("b", "0.6") + Fraction("c", "0.6");
  for (const char* placement : kPlacements) {
    const Outcome outcome = RunOf(Pool(1, 2) + pods, {fmt::format("policy={}", placement)});
    EXPECT_EQ(outcome.Pod("b").node, "n-0") << placement;
    EXPECT_EQ(outcome.Pod("c").phase, PodPhase::kPending) << placement;
  }
}

TEST(Packing, OneOrderOfTheNodesBreaksEveryTie) {
  const std::string yaml =
      Pool(20, 8, fmt::format("workloads: [{}]", Copies("w", 10, "cpu: 1")));  // It scores 0 everywhere.
  const auto nodes_used = [&](std::string_view placement, int seed) {
    std::set<std::string> nodes;
    const Outcome outcome = RunOf(yaml, {fmt::format("policy={}", placement), fmt::format("seed={}", seed)});
    for (const PodRow& pod : outcome.pods) nodes.insert(pod.node);
    return nodes;
  };
  std::set<std::string> winners;
  for (int seed = 1; seed <= 4; ++seed) {
    EXPECT_EQ(nodes_used("gpu-packing", seed).size(), 1U);
    EXPECT_GT(nodes_used("random", seed).size(), 1U);
    winners.merge(nodes_used("gpu-packing", seed));
  }
  EXPECT_GT(winners.size(), 1U);
}

TEST(Packing, AgreesWithAPlainScanOnVariedScenarios) {
  for (const char* placement : kPlacements) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      Scenario scenario = VariedScenario(seed);
      scenario.policy = fmt::format("{}{}", seed == 4 ? "gang+" : "", placement);
      EXPECT_NO_THROW(RunOf(scenario)) << scenario.policy << ", seed " << seed;
    }
  }
}

TEST(GpuFraction, IsReadFromAnnotations) {
  struct Case {
    const char *annotations, *limits;
    std::int32_t milli;
    std::int64_t cards;
  };
  const std::vector<Case> cases = {
      {"gpu-fraction: '0.25'", "", 250, 1},
      {"gpu-fraction: '0.25'", "nvidia.com/gpu: 1", 250, 1},
      {"gpu-fraction: '1'", "", 0, 1},
      {"alibabacloud.com/gpu-milli: '460'", "", 460, 1},
      {"alibabacloud.com/gpu-milli: '0'", "", 0, 0},
      {"alibabacloud.com/gpu-milli: '1000', alibabacloud.com/gpu-count: '4'", "", 0, 4},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.annotations);
    const Scenario scenario = ScenarioOf(Pool(1, 8) + PodYaml("p", c.limits, c.annotations));
    const PodTemplate& pod = *scenario.workloads.front().job->roles.front().pod;
    EXPECT_EQ(pod.gpu_milli, c.milli);
    EXPECT_EQ(AmountOf(TotalRequests(pod), kNvidiaGpu).value, c.cards);
  }
  for (const char* bad : {"gpu-fraction: half", "gpu-fraction: '1.5'", "gpu-fraction: '0'", "gpu-fraction: nan",
                          "alibabacloud.com/gpu-milli: '0.5'", "gpu-fraction: '0.5', alibabacloud.com/gpu-milli: '500'",
                          "gpu-fraction: '0.5', gpu-fraction-num-devices: '2'"}) {
    EXPECT_THROW(ScenarioOf(Pool(1, 8) + PodYaml("p", "", bad)), BadInput) << bad;
  }
  EXPECT_THROW(ScenarioOf(Pool(1, 8) + PodYaml("p", "nvidia.com/gpu: 2", "gpu-fraction: '0.5'")), BadInput);
}

}  // namespace
}  // namespace fakefleet
