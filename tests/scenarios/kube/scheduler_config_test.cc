#include <array>
#include <chrono>

#include "tests/scenarios/kube/manifests.h"

namespace fakefleet::manifests {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using namespace std::chrono_literals;

std::string Config(std::string_view body, std::string_view version = "v1") {
  return Object(fmt::format("kubescheduler.config.k8s.io/{}", version), "KubeSchedulerConfiguration", body) +
         NodeWith("") + PodWith("");
}

std::string Plugins(std::string_view points) { return Config(fmt::format("profiles: [{{plugins: {{{}}}}}]", points)); }

std::string Args(std::string_view plugin, std::string_view args) {
  return Config(fmt::format("profiles: [{{pluginConfig: [{{name: {}, args: {{{}}}}}]}}]", plugin, args));
}

SchedulerProfile ProfileOf(const std::string& text) { return LoadText(text).scenario.scheduler.profiles.at(0); }

TEST(KubeSchedulerConfig, EnablesAndDisablesPlugins) {
  struct Case {
    const char* points;
    std::array<std::int64_t, kPluginCount> weights;
    bool filters_taints, preempts;
  };
  const std::vector<Case> cases = {
      {"", {0, 3, 2, 0, 1, 0, 0, 0, 0, 2, 2, 1, 1}, true, true},
      {"score: {disabled: [{name: TaintToleration}]}", {0, 0, 2, 0, 1, 0, 0, 0, 0, 2, 2, 1, 1}, true, true},
      {"filter: {disabled: [{name: TaintToleration}]}", {0, 3, 2, 0, 1, 0, 0, 0, 0, 2, 2, 1, 1}, false, true},
      {"multiPoint: {disabled: [{name: TaintToleration}]}", {0, 0, 2, 0, 1, 0, 0, 0, 0, 2, 2, 1, 1}, false, true},
      {"multiPoint: {enabled: [{name: TaintToleration}]}", {0, 1, 2, 0, 1, 0, 0, 0, 0, 2, 2, 1, 1}, true, true},
      {"multiPoint: {enabled: [{name: NodeAffinity, weight: 5}]}, score: {enabled: [{name: NodeAffinity, weight: 7}]}",
       {0, 3, 7, 0, 1, 0, 0, 0, 0, 2, 2, 1, 1},
       true,
       true},
      {"score: {disabled: [{name: '*'}], enabled: [{name: ImageLocality, weight: 4}]}",
       {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4},
       true,
       true},
      {"multiPoint: {disabled: [{name: '*'}], enabled: [{name: NodePorts}]}", {}, false, false},
      {"postFilter: {disabled: [{name: DefaultPreemption}]}", {0, 3, 2, 0, 1, 0, 0, 0, 0, 2, 2, 1, 1}, true, false},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.points);
    const SchedulerProfile profile = ProfileOf(Plugins(c.points));
    EXPECT_EQ(profile.weights.values, c.weights);
    EXPECT_EQ(profile.filters[Plugin::kTaintToleration], c.filters_taints);
    EXPECT_EQ(profile.preemption, c.preempts);
  }
}

TEST(KubeSchedulerConfig, ReadsTheSettingsOfTheWholeScheduler) {
  const SchedulerConfig config =
      LoadText(Config("percentageOfNodesToScore: 30, podInitialBackoffSeconds: 2, podMaxBackoffSeconds: 4, "
                      "profiles: [{schedulerName: mine, "
                      "percentageOfNodesToScore: 7}, {schedulerName: default-scheduler}]"))
          .scenario.scheduler;
  EXPECT_EQ(config.percentage_of_nodes_to_score, 30);
  EXPECT_EQ(config.initial_backoff, 2s);
  EXPECT_EQ(config.max_backoff, 4s);
  EXPECT_EQ(config.profiles.at(0).name, kDefaultScheduler);
  EXPECT_EQ(config.profiles.at(1).percentage_of_nodes_to_score, 7);
}

TEST(KubeSchedulerConfig, ReadsPluginArguments) {
  const SchedulerProfile fit = ProfileOf(Args(
      "NodeResourcesFit",
      "ignoredResources: [a.com/b], ignoredResourceGroups: [rdma], scoringStrategy: {type: RequestedToCapacityRatio, "
      "resources: [{name: cpu}], requestedToCapacityRatio: {shape: [{utilization: 10, score: 2}]}}"));
  EXPECT_EQ(fit.strategy, ScoringStrategy::kRequestedToCapacityRatio);
  ASSERT_EQ(fit.scored_resources.size(), 1U);
  EXPECT_EQ(fit.scored_resources[0].weight, 1);
  EXPECT_EQ(fit.shape.at(0).score, 2);
  EXPECT_THAT(fit.ignored_resources, ElementsAre("a.com/b"));
  EXPECT_THAT(fit.ignored_resource_groups, ElementsAre("rdma"));
  EXPECT_THAT(ProfileOf(Args("NodeResourcesBalancedAllocation", "resources: [{name: cpu}]")).balanced_resources,
              ElementsAre("cpu"));
  EXPECT_EQ(ProfileOf(Args("InterPodAffinity", "hardPodAffinityWeight: 0")).hard_pod_affinity_weight, 0);
  EXPECT_EQ(ProfileOf(Args("PodTopologySpread", "defaultingType: List")).default_spread,
            std::vector<SpreadConstraint>{});
  EXPECT_EQ(ProfileOf(Args("DefaultPreemption", "minCandidateNodesAbsolute: 3")).min_candidate_nodes_absolute, 3);
  const SchedulerProfile added = ProfileOf(
      Args("NodeAffinity", "addedAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 8}]}"));
  EXPECT_EQ(added.added_affinity.preferred.at(0).weight, 8);
}

TEST(KubeSchedulerConfig, RefusesWhatKubeSchedulerRefuses) {
  const std::string args = "profiles[0].pluginConfig[0].args.";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {Config("percentageOfNodesToScore: 101"), "percentageOfNodesToScore"},
      {Config("podInitialBackoffSeconds: 11"), "podMaxBackoffSeconds"},
      {Config("profiles: [{schedulerName: a}, {}]"), "profiles[1].schedulerName"},
      {Config("profiles: [{schedulerName: a}, {schedulerName: a}]"), "profiles[1].schedulerName"},
      {Plugins("score: {enabled: [{name: NodePorts}]}"), "profiles[0].plugins.score.enabled"},
      {Args("NodeResourcesFit", "scoringStrategy: {type: Most}"), args + "scoringStrategy.type"},
      {Args("NodeResourcesFit", "scoringStrategy: {type: RequestedToCapacityRatio}"),
       args + "scoringStrategy.requestedToCapacityRatio.shape"},
      {Args("NodeResourcesFit", "ignoredResourceGroups: [a.com/b]"), args + "ignoredResourceGroups[0]"},
      {Args("NodeResourcesBalancedAllocation", "resources: [{name: cpu, weight: 2}]"), args + "resources[0].weight"},
      {Args("PodTopologySpread",
            "defaultConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule}]"),
       args + "defaultingType"},
      {Args("DefaultPreemption", "minCandidateNodesPercentage: 0, minCandidateNodesAbsolute: 0"),
       args + "minCandidateNodesPercentage"},
  };
  for (const auto& [text, field] : cases) ExpectOneError(text, field);
}

TEST(KubeSchedulerConfig, WarnsOfWhatIsNotModelled) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {Config("", "v1beta1"), "v1beta1"},
      {Config("extenders: [{urlPrefix: x}]"), "extenders"},
      {Plugins("score: {enabled: [{name: NodeResourceFit}]}"), "did you mean NodeResourcesFit"},
      {Plugins("score: {disabled: [{name: Old}, {name: Older}]}"), "Old, Older"},
      {Plugins("preFilter: {disabled: [{name: NodePorts}]}"), "without its preFilter"},
  };
  for (const auto& [text, warning] : cases) {
    EXPECT_THAT(LoadText(text, {.allow_guesses = true}).warnings, ElementsAre(HasSubstr(warning)));
  }
}

}  // namespace
}  // namespace fakefleet::manifests
