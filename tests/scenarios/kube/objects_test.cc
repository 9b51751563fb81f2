#include <chrono>

#include "tests/scenarios/kube/manifests.h"

namespace fakefleet::manifests {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using namespace std::chrono_literals;

std::string ClassWith(std::string_view name, std::string_view fields) {
  return Object("scheduling.k8s.io/v1", "PriorityClass", fmt::format("metadata: {{name: {}}}, {}", name, fields));
}

std::string ScenarioWith(std::string_view spec) {
  return Object("fakefleet/v1", "Scenario", fmt::format("spec: {{{}}}", spec));
}

const std::string kPool = ScenarioWith("pools: [{name: gpu, count: 2, cpu: 1, memory: 1Gi}]");

TEST(KubeObjects, ReadsANode) {
  const auto loaded = LoadText(Object("v1", "Node",
                                      "metadata: {name: a, labels: {k: v}}, spec: {unschedulable: true, taints: [{key: "
                                      "t, effect: NoExecute}]}, status: {capacity: {cpu: 2, pods: 3}, images: [{names: "
                                      "['x:1', 'x:2'], sizeBytes: 7}]}"));
  const Resources resources{{"cpu", {2000}}, {"pods", {3}}};
  const NodeTemplate expected{
      {{"k", "v"}}, {{"t", "", TaintEffect::kNoExecute}}, true, true, resources, resources, {{"x:1", 7}, {"x:2", 7}}};
  EXPECT_EQ(loaded.scenario.node_groups.at(0).name, "a");
  EXPECT_EQ(loaded.scenario.node_groups.at(0).node, expected);
}

TEST(KubeObjects, ReadsTheLabelsOfANamespace) {
  const auto loaded = LoadText(Object("v1", "Namespace", "metadata: {name: a, labels: {k: v}}") + PodWith(""));
  EXPECT_EQ(FindLabel(loaded.scenario.namespace_labels.at("a"), "k"), "v");
}

TEST(KubeObjects, GivesPodsTheirPriority) {
  const std::string classes = ClassWith("high", "value: 9, preemptionPolicy: Never") +
                              ClassWith("usual", "value: 4, globalDefault: true") + NodeWith("");
  struct Case {
    const char *spec, *metadata;
    std::int32_t priority;
    bool may_preempt;
  };
  for (const Case& c : std::vector<Case>{{"priorityClassName: high", "name: p", 9, false},
                                         {"", "name: p", 4, true},
                                         {"priorityClassName: system-node-critical", "name: p", 2'000'001'000, true},
                                         {"priorityClassName: gone, priority: 7", "name: p, uid: u", 7, true},
                                         {"priority: 0", "name: p, uid: u", 0, true}}) {
    SCOPED_TRACE(c.spec);
    const auto loaded = LoadText(PodWith(c.spec, c.metadata) + classes);
    EXPECT_EQ(PodOf(loaded).priority, c.priority);
    EXPECT_EQ(PodOf(loaded).may_preempt, c.may_preempt);
    EXPECT_THAT(loaded.warnings, IsEmpty());
  }
}

TEST(KubeObjects, AWorkloadOverridesItsTemplate) {
  for (const char* priority : {"9", "high"}) {
    const auto loaded = LoadText(
        ScenarioWith(fmt::format("workloads: [{{name: w, count: 1, namespace: team, priority: {}, template: {{kind: "
                                 "Pod, spec: {{containers: [{{name: c, image: i}}]}}}}}}]",
                                 priority)) +
        ClassWith("high", "value: 9"));
    EXPECT_EQ(PodOf(loaded).priority, 9);
    EXPECT_EQ(loaded.scenario.workloads.at(0).job->namespace_name, "team");
  }
}

TEST(KubeObjects, FindsSiblingsThroughServicesAndOwners) {
  const auto loaded = LoadText(
      PodWith("", "name: served, labels: {app: a, x: b}") + PodWith("", "name: other, namespace: o, labels: {app: a}") +
      PodWith("",
              "name: owned, labels: {app: db, statefulset.kubernetes.io/pod-name: owned}, "
              "ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, controller: true}]") +
      Object("v1", "Service", "metadata: {name: s}, spec: {selector: {app: a}}"));
  EXPECT_EQ(PodOf(loaded, 0).siblings, (LabelSelector{{{"app", SelectorOperator::kIn, {"a"}}}}));
  EXPECT_EQ(PodOf(loaded, 1).siblings, std::nullopt);
  EXPECT_EQ(PodOf(loaded, 2).siblings, (LabelSelector{{{"app", SelectorOperator::kIn, {"db"}}}}));
}

TEST(KubeObjects, ReadsWhatADumpSaysHasHappened) {
  const auto loaded = LoadText(
      NodeWith("") + PodWith("nodeName: gone", "name: a", "phase: Failed, reason: Evicted, message: m") +
      PodWith("nodeName: n1", "name: b, deletionTimestamp: '1970-01-01T00:02:00Z', deletionGracePeriodSeconds: 5",
              "phase: Running, startTime: '1970-01-01T00:01:00Z'") +
      PodWith("", "name: c", "phase: Pending, nominatedNodeName: n1"));
  const std::vector<Workload>& pods = loaded.scenario.workloads;
  EXPECT_EQ(pods.at(0).history.finished, PodPhase::kFailed);
  EXPECT_EQ(pods.at(0).history.reason, "Evicted");
  EXPECT_TRUE(pods.at(1).history.terminating);
  EXPECT_EQ(pods.at(1).history.started_unix_s, 60);
  EXPECT_EQ(PodOf(loaded, 1).grace_period, 5s);
  EXPECT_EQ(pods.at(2).history.nominated_node, "n1");
  EXPECT_THAT(loaded.warnings, IsEmpty());
}

TEST(KubeObjects, OrdersOnlyDatedPendingPodsByAge) {
  const auto dated = [](const char* name, int year, const char* spec = "") {
    return PodWith(spec, fmt::format("name: {}, creationTimestamp: '{}-01-01T00:00:00Z'", name, year));
  };
  const auto loaded = LoadText(dated("young", 2025) + PodWith("", "name: undated") +
                               dated("bound", 2001, "nodeName: n1") + dated("old", 2020) + dated("as-old", 2020));
  std::vector<std::string> names;
  names.reserve(loaded.scenario.workloads.size());
  for (const Workload& workload : loaded.scenario.workloads) names.push_back(workload.name);
  EXPECT_THAT(names, ElementsAre("old", "undated", "bound", "as-old", "young"));
}

TEST(KubeObjects, RefusesWhatAClusterCouldNotHold) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {PodWith("") + PodWith(""), "metadata.name"},
      {NodeWith("") + NodeWith(""), "metadata.name"},
      {kPool + NodeWith("", "gpu-1"), "metadata.name"},
      {NodeWith("taints: [{key: a}]"), "spec.taints[0].effect"},
      {NodeWith("taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}]"), "spec.taints[1]"},
      {ClassWith("a", "value: 1000000001"), "value"},
      {ClassWith("system-mine", "value: 1"), "metadata.name"},
      {ClassWith("a", "globalDefault: true") + ClassWith("b", "globalDefault: true"), "globalDefault"},
  };
  for (const auto& [text, field] : cases) ExpectOneError(text, field);
  EXPECT_THAT(ErrorsOf(kPool + NodeWith("", "gpu-2") + NodeWith("", "gpu-01") + PodWith("") +
                       PodWith("", "name: p, namespace: o") + ClassWith("system-node-critical", "value: 2000001000")),
              IsEmpty());
}

TEST(KubeObjects, SaysOnceWhatIsNotModelled) {
  const std::string timed = "tolerations: [{key: a, effect: NoExecute, tolerationSeconds: 5}]";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {PodWith("volumes: [{name: a, persistentVolumeClaim: {claimName: a}}]"), "volumes are ignored"},
      {PodWith("resourceClaims: [{name: a}]"), "resourceClaims"},
      {PodWith("schedulerName: mine"), "default-scheduler stands in"},
      {PodWith("priorityClassName: gone"), "no PriorityClass with name gone"},
      {kPool + PodWith("nodeName: gpu-2"), "names no node"},
      {PodWith("", "name: p, annotations: {fakefleet/runtime: 5s}"), "fakefleet/runtime"},
      {Object("policy/v1", "PodDisruptionBudget", "metadata: {name: b}"), "guards no pod"},
      {Object("v1", "Secret", "") + Object("v1", "ServiceAccount", ""), "do not affect placement"},
      {Object("longhorn.io/v1beta2", "Node", ""), "is unknown"},
      {Object("v1", "Node", "metadata: {name: a}"), "add pods: 110"},
  };
  for (const auto& [text, warning] : cases) {
    EXPECT_THAT(LoadText(NodeWith("") + PodWith("", "name: plain") + text).warnings, ElementsAre(HasSubstr(warning)));
  }
  EXPECT_THAT(LoadText(kPool + PodWith(timed) + PodWith("nodeName: gpu-1", "name: q")).warnings, IsEmpty());
}

}  // namespace
}  // namespace fakefleet::manifests
