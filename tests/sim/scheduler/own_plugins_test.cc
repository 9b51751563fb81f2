// Plugins of each sort, written as a user would, and handed to a run in its options.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/core/random.h"
#include "sim/explain.h"
#include "sim/policies.h"
#include "sim/scheduler/plugins/registry.h"
#include "tests/sim/harness.h"
#include "tests/sim/scheduler/index/random_scenario.h"
#include "tests/sim/scheduler/manifests.h"

namespace fakefleet {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr FilterReason kOtherTenant{"node(s) ran pods of another tenant", FilterReason::Cause::kConflict};

std::string_view TenantOf(const Shape& shape) { return FindLabel(shape.pod->labels, "tenant").value_or(""); }

// Keeps pods with different `tenant` labels on different nodes.
class OneTenant : public ShapePlugin {
 public:
  OneTenant(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    traits_.filters = !TenantOf(shape).empty();
  }

  Verdict Filter(NodeAs node) const override { return OtherOn(node.node).empty() ? Verdict::kFeasible : kOtherTenant; }

  std::vector<std::string> Explain(const Rejection& rejection) const override {
    return {"the node is used by " + std::string(OtherOn(rejection.node))};
  }

  static std::weak_ordering Compare(const Shape& a, const Shape& b, const Nodes& /*nodes*/) {
    return TenantOf(a) <=> TenantOf(b);
  }

 private:
  std::string_view OtherOn(NodeId node) const {
    std::string_view other;
    cluster_.ForEachPodOn(node, [&](PodId pod) {
      const std::string_view tenant = TenantOf(cluster_.ShapeOf(pod));
      if (!tenant.empty() && tenant != TenantOf(shape_)) other = tenant;
    });
    return other;
  }
};

const PluginSpec kOneTenant{
    .name = "OneTenant", .reads = Reads::kNodePods, .compare = OneTenant::Compare, .prepare = Prepare<OneTenant>};

constexpr FilterReason kNotInZone{"node(s) were outside the tenant's zone", FilterReason::Cause::kUnresolvable};

// Tenant `a` may use only zone p. The kubelet checks it too.
class HomeZone : public ShapePlugin {
 public:
  HomeZone(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    traits_.filters = TenantOf(shape) == "a";
  }

  Verdict Filter(NodeAs node) const override { return IsHome(ObjectOf(node)) ? Verdict::kFeasible : kNotInZone; }

  static std::optional<KubeletRefusal> Admit(const Cluster& cluster, PodId pod, const PodTemplate& written) {
    const bool is_home = IsHome(cluster.nodes().KindOf(cluster.pods()[pod].node).node());
    if (is_home || FindLabel(written.labels, "tenant") != "a") return std::nullopt;
    return FailedPredicate("HomeZone", kNotInZone.text);
  }

 private:
  static bool IsHome(const NodeTemplate& node) { return FindLabel(node.labels, kZoneLabel) == "p"; }
};

const PluginSpec kHomeZone{.name = "HomeZone",
                           .reads = Reads::kNodeKind,
                           .compare = OneTenant::Compare,
                           .prepare = Prepare<HomeZone>,
                           .admit = HomeZone::Admit};

constexpr FilterReason kNoLicence{"node(s) could get no licence", FilterReason::Cause::kConflict};
constexpr int kLicencesOfA = 2;

struct LicencesInUse : Reservations {
  explicit LicencesInUse(PluginHandle& handle) : shapes(handle.cluster().shapes()) {}
  void Reserve(const Pod& pod) override { count += TenantOf(shapes[pod.shape]) == "a" ? 1 : 0; }
  void Unreserve(const Pod& pod) override { count -= TenantOf(shapes[pod.shape]) == "a" ? 1 : 0; }

  const Shapes& shapes;
  int count = 0;
};

// Tenant `a` may run only so many pods in the whole cluster. It declares nothing, so the defaults must be safe.
class Licences : public ShapePlugin {
 public:
  Licences(const Shape& shape, PluginHandle& handle)
      : ShapePlugin(shape, handle), in_use_(handle.Shared<LicencesInUse>()) {
    traits_.filters = TenantOf(shape) == "a";
  }

  Verdict Filter(NodeAs /*node*/) const override {
    return in_use_.count < kLicencesOfA ? Verdict::kFeasible : kNoLicence;
  }

 private:
  const LicencesInUse& in_use_;
};

const PluginSpec kLicences{.name = "Licences", .compare = OneTenant::Compare, .prepare = Prepare<Licences>};

// Prefers the nodes with the most pods of the same tenant.
class OwnTenantFirst : public ShapePlugin {
 public:
  OwnTenantFirst(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    traits_ = {.filters = false, .scoring = Scoring::kNormalised};
  }

  std::int32_t Score(NodeAs node) const override {
    std::int32_t own = 0;
    cluster_.ForEachPodOn(node.node, [&](PodId pod) { own += TenantOf(cluster_.ShapeOf(pod)) == TenantOf(shape_); });
    return own;
  }
  void Normalise(std::span<std::int32_t> scores) const override { ScaleToPercent(scores); }
};

const PluginSpec kOwnTenantFirst{
    .name = "OwnTenantFirst", .weight = 5, .compare = OneTenant::Compare, .prepare = Prepare<OwnTenantFirst>};

constexpr FilterReason kNotListed{"node(s) didn't satisfy plugin(s) [FirstNodeOnly]",
                                  FilterReason::Cause::kUnresolvable};

// Before any node is tried, it confines tenant `a` to the first node, and refuses tenant `b`.
class FirstNodeOnly : public ShapePlugin {
 public:
  using ShapePlugin::ShapePlugin;

  std::optional<PreFilterResult> PreFilter() const override {
    if (TenantOf(shape_) == "b") return PreFilterResult{.others = kNotListed, .refusal = "tenant b is unknown"};
    if (TenantOf(shape_) == "a") return PreFilterResult{.nodes = {NodeId{0}}, .others = kNotListed};
    return std::nullopt;
  }
};

const PluginSpec kFirstNodeOnly{
    .name = "FirstNodeOnly", .compare = OneTenant::Compare, .prepare = Prepare<FirstNodeOnly>};

RunOptions With(const PluginSpec& plugin) { return {.verify = true, .plugins = {&plugin}}; }

// Gives the workloads' pods to the two tenants in turn.
Scenario WithTenants(Scenario scenario) {
  for (std::size_t i = 0; i < scenario.workloads.size(); ++i) {
    JobTemplate job = *scenario.workloads[i].job;
    for (Role& role : job.roles) {
      PodTemplate pod = *role.pod;
      pod.labels["tenant"] = i % 2 == 0 ? "a" : "b";
      role.pod = std::make_shared<const PodTemplate>(std::move(pod));
    }
    scenario.workloads[i].job = std::make_shared<const JobTemplate>(std::move(job));
  }
  return scenario;
}

// --verify holds every index, and the index of victims, to the plain scan.
TEST(OwnPlugins, EveryIndexAgreesWithThePlainScan) {
  for (const PluginSpec* plugin : {&kHomeZone, &kOneTenant, &kLicences, &kOwnTenantFirst}) {
    for (const Scenario& plain :
         {VariedScenario(1), VariedScenario(2), VariedScenario(3), BusyScenario(1), NeighbourlyScenario(1)}) {
      NullRecorder nowhere;
      EXPECT_NO_THROW(Simulate(WithTenants(plain), With(*plugin), nowhere)) << plugin->name << ", seed " << plain.seed;
    }
  }
}

// Jobs of one or two pods that come faster than they end. Each is named after its tenant.
Scenario TwoTenants(std::uint64_t seed) {
  RandomStream random(seed, "jobs");
  std::string yaml = ScenarioYaml(
      "pools: [{name: p, count: 2, cpu: 8, memory: 8Gi, resources: {nvidia.com/gpu: 4}, labels: "
      "{topology.kubernetes.io/zone: p}}, {name: q, count: 1, cpu: 8, memory: 8Gi, resources: {nvidia.com/gpu: 4}}]");
  for (int i = 0; i < 16; ++i) {
    yaml += fmt::format(
        "apiVersion: batch/v1\nkind: Job\nmetadata: {{name: {0}{1}, annotations: {{fakefleet/duration: {2}m, "
        "fakefleet/submit-at: {1}m}}}}\nspec: {{parallelism: {3}, completions: {3}, template: {{spec: {{priority: {4}, "
        "restartPolicy: Never, containers: [{{name: main, image: app, resources: {{limits: {{nvidia.com/gpu: "
        "{5}}}}}}}]}}}}}}\n---\n",
        i % 2 == 0 ? "a" : "b", i, 3 + random.Below(20), 1 + random.Below(2), random.Below(3), 1 + random.Below(3));
  }
  return WithTenants(ScenarioOf(yaml));
}

bool IsOfA(const PodRow& pod) { return pod.name.starts_with('a'); }

// Whether a pod broke a plugin's rule when it was bound, beside those that were running.
using BreaksRule = bool (*)(const PodRow& pod, const std::vector<PodRow>& running);

int CountBreaches(const Outcome& outcome, BreaksRule breaks) {
  return static_cast<int>(std::ranges::count_if(outcome.pods, [&](const PodRow& pod) {
    std::vector<PodRow> running = outcome.pods;
    std::erase_if(running, [&](const PodRow& other) {
      return !other.bound || other.bound > pod.bound || (other.finished && other.finished <= pod.bound);
    });
    return pod.bound && breaks(pod, running);
  }));
}

TEST(OwnPlugins, EveryPolicyObeysThemAndLeavesNoJobWaiting) {
  const std::vector<std::pair<const PluginSpec*, BreaksRule>> cases{
      {&kHomeZone, [](const PodRow& pod, const std::vector<PodRow>&) { return IsOfA(pod) && pod.node == "q-0"; }},
      {&kOneTenant,
       [](const PodRow& pod, const std::vector<PodRow>& running) {
         return std::ranges::any_of(
             running, [&](const PodRow& other) { return other.node == pod.node && IsOfA(other) != IsOfA(pod); });
       }},
      {&kLicences, [](const PodRow&, const std::vector<PodRow>& running) {
         return std::ranges::count_if(running, IsOfA) > kLicencesOfA;
       }}};
  std::vector<std::string> policies;
  for (const PolicyPart& each : Disciplines()) policies.emplace_back(each.name);
  for (const PolicyPart& each : Placements()) {
    for (const char* discipline : {"first-fit", "srtf"})
      policies.push_back(fmt::format("{}+{}", discipline, each.name));
  }
  for (const auto& [plugin, breaks] : cases) {
    EXPECT_GT(CountBreaches(RunOf(TwoTenants(1)), breaks), 0) << "without " << plugin->name;
    for (const std::uint64_t seed : {1U, 2U, 3U}) {
      Scenario scenario = TwoTenants(seed);
      for (const std::string& policy : policies) {
        SCOPED_TRACE(fmt::format("{} under {}, seed {}", plugin->name, policy, seed));
        scenario.policy = policy;
        const Outcome outcome = RunOf(scenario, With(*plugin));
        EXPECT_EQ(CountBreaches(outcome, breaks), 0);
        for (const JobRow& job : outcome.jobs) EXPECT_NE(job.state, PodPhase::kPending) << job.name;
      }
    }
  }
}

// On one node with room for all, pods of the two tenants run, and one of tenant `a` comes.
Attempt AttemptBeside(const PluginSpec& plugin, int priority) {
  using namespace manifests;
  const Scenario scenario = ScenarioOf(Node("one") + Running("a1", "one", {.labels = "tenant: a"}) +
                                       Running("b1", "one", {.labels = "tenant: b"}) +
                                       Running("a2", "one", {.labels = "tenant: a", .priority = 1}) +
                                       Incoming({.labels = "tenant: a", .priority = priority}));
  return ExplainPod(scenario, "default/incoming", WhichAttempt::kFirst, With(plugin)).attempt.value();
}

TEST(OwnPlugins, PreemptionEvictsOnlyThePodsInTheWay) {
  EXPECT_THAT(AttemptBeside(kOneTenant, 9).victims, ElementsAre("default/b1"));
  EXPECT_THAT(AttemptBeside(kLicences, 9).victims, ElementsAre("default/a1"));
}

TEST(OwnPlugins, ExplainGivesTheirReasons) {
  const Attempt attempt = AttemptBeside(kOneTenant, 0);
  EXPECT_THAT(attempt.nodes.at(0).reasons, ElementsAre(kOtherTenant.text));
  EXPECT_EQ(attempt.nodes.at(0).detail, "the node is used by b");
  EXPECT_THAT(attempt.message, HasSubstr("0/1 nodes are available: 1 node(s) ran pods of another tenant."));
  EXPECT_THAT(AttemptBeside(kLicences, 0).message, HasSubstr("1 node(s) could get no licence."));
  EXPECT_THAT(AttemptBeside(kHomeZone, 9).message, HasSubstr("1 node(s) were outside the tenant's zone."));
  EXPECT_THAT(AttemptBeside(kHomeZone, 9).message, HasSubstr("1 Preemption is not helpful"));
}

TEST(OwnPlugins, TheKubeletRepeatsAFilterThatSaysSo) {
  const Scenario scenario = WithTenants(
      ScenarioOf(ScenarioYaml("pools: [{name: q, count: 1}]") + PodYaml("a", "cpu: 1", "", "nodeName: q-0")));
  EXPECT_EQ(RunOf(scenario, With(kHomeZone)).Pod("a").reason, "HomeZone");
  EXPECT_EQ(RunOf(scenario, With(kLicences)).Pod("a").phase, PodPhase::kRunning);
}

TEST(OwnPlugins, AScoreCountsByItsWeight) {
  using namespace manifests;
  const Scenario scenario =
      ScenarioOf(Node("busy") + Node("idle") + Running("a1", "busy", {.requests = "cpu: 8", .labels = "tenant: a"}) +
                 Incoming({.requests = "cpu: 1", .labels = "tenant: a"}));
  const Attempt attempt =
      ExplainPod(scenario, "default/incoming", WhichAttempt::kFirst, With(kOwnTenantFirst)).attempt.value();
  EXPECT_EQ(attempt.chosen, "busy");
  EXPECT_EQ(attempt.nodes.at(0).scores.back(), (PluginScore{"OwnTenantFirst", 500}));
}

TEST(OwnPlugins, PreFilterListsNodesOrRefusesThePod) {
  Scenario scenario = TwoTenants(1);
  for (const PolicyPart& policy : Placements()) {
    scenario.policy = policy.name;
    for (const PodRow& pod : RunOf(scenario, With(kFirstNodeOnly)).pods) {
      EXPECT_EQ(pod.node, IsOfA(pod) ? "p-0" : "") << policy.name;
      if (IsOfA(pod)) continue;
      EXPECT_EQ(pod.message, "0/3 nodes are available: tenant b is unknown. not found");
    }
  }
}

}  // namespace
}  // namespace fakefleet
