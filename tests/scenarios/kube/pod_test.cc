#include <chrono>
#include <fstream>

#include "tests/scenarios/kube/manifests.h"

namespace fakefleet::manifests {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using namespace std::chrono_literals;

struct Refusal {
  std::string input, field;
};

std::string ContainerWith(std::string_view fields, std::string_view spec = "") {
  return Object(
      "v1", "Pod",
      fmt::format("metadata: {{name: p}}, spec: {{containers: [{{name: c, image: i, {}}}], {}}}", fields, spec));
}

TEST(KubePod, FillsInDefaultsAsAnApiServerDoes) {
  const auto loaded = LoadText(
      ContainerWith("resources: {limits: {cpu: 2, memory: 1Gi, nvidia.com/gpu: 2000m}, requests: {cpu: 0}}, "
                    "ports: [{containerPort: 80}]",
                    "hostNetwork: true, terminationGracePeriodSeconds: -5, initContainers: [{name: a, image: i, ports: "
                    "[{containerPort: 1}]}, {name: b, image: i, restartPolicy: Always, ports: [{containerPort: 2, "
                    "protocol: UDP}]}]"));
  const PodTemplate& pod = PodOf(loaded);
  ASSERT_EQ(pod.containers.size(), 3U);
  EXPECT_EQ(pod.containers[0].kind, ContainerKind::kInit);
  EXPECT_THAT(pod.containers[0].host_ports, IsEmpty());
  EXPECT_EQ(pod.containers[1].kind, ContainerKind::kSidecar);
  EXPECT_THAT(pod.containers[1].host_ports, ElementsAre(HostPort{2, "UDP"}));
  EXPECT_THAT(pod.containers[2].host_ports, ElementsAre(HostPort{80}));
  EXPECT_EQ(pod.containers[2].requests, (Resources{{"cpu", {0}}, {"memory", {1 << 30}}, {"nvidia.com/gpu", {2}}}));
  EXPECT_EQ(pod.grace_period, 1s);
  ASSERT_EQ(pod.tolerations.size(), 2U);
  EXPECT_TRUE(pod.tolerations[0].Tolerates({"node.kubernetes.io/not-ready", "", TaintEffect::kNoExecute}));
  EXPECT_FALSE(pod.tolerations[0].Tolerates({"node.kubernetes.io/not-ready", "", TaintEffect::kNoSchedule}));
  EXPECT_EQ(loaded.scenario.workloads[0].job->namespace_name, "default");
  EXPECT_EQ(pod.manifest, "");
}

TEST(KubePod, MergesLabelKeysIntoAffinitySelectorsOnce) {
  for (const char* selector : {"{}", "{matchExpressions: [{key: job, operator: In, values: [a]}]}"}) {
    const auto loaded = LoadText(PodWith(
        fmt::format("affinity: {{podAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: "
                    "z, labelSelector: {}, matchLabelKeys: [job, absent], mismatchLabelKeys: [team]}}]}}}}",
                    selector),
        "name: p, labels: {job: a, team: b}"));
    const LabelSelector expected{{{"job", SelectorOperator::kIn, {"a"}}, {"team", SelectorOperator::kNotIn, {"b"}}}};
    EXPECT_EQ(PodOf(loaded).affinity.required.at(0).selector, expected);
  }
}

TEST(KubePod, KeepsTheSelectorOfADumpedPodThatWasRelabelled) {
  const auto loaded =
      LoadText(PodWith("affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, "
                       "matchLabelKeys: [job], "
                       "labelSelector: {matchExpressions: [{key: job, operator: In, values: [old]}]}}]}}",
                       "name: p, uid: u, labels: {job: new}"));
  EXPECT_EQ(PodOf(loaded).affinity.required.at(0).selector, (LabelSelector{{{"job", SelectorOperator::kIn, {"old"}}}}));
}

TEST(KubePod, ReadsSpreadAnnotationsAndManifest) {
  const auto loaded = LoadText(
      PodWith("topologySpreadConstraints: [{maxSkew: 2, topologyKey: z, whenUnsatisfiable: DoNotSchedule, minDomains: "
              "3, nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Honor, labelSelector: {}, matchLabelKeys: [a]}]",
              "name: p, annotations: {fakefleet/submit-at: 1m, fakefleet/duration: 90}"),
      {.keep_manifests = true});
  EXPECT_THAT(PodOf(loaded).spread,
              ElementsAre(SpreadConstraint{2, "z", true, LabelSelector{}, {"a"}, 3, false, true}));
  EXPECT_EQ(loaded.scenario.workloads[0].start, SimTime{60s});
  EXPECT_EQ(std::get<FixedDuration>(loaded.scenario.workloads[0].duration).length, 90s);
  EXPECT_THAT(PodOf(loaded).manifest, HasSubstr(R"("maxSkew":2)"));
}

TEST(KubePod, GeneratesDistinctNames) {
  const auto loaded = LoadText(PodWith("", "generateName: a-") + PodWith("", "generateName: a-"));
  EXPECT_EQ(loaded.scenario.workloads.at(0).name, "a-bbbbb");
  EXPECT_EQ(loaded.scenario.workloads.at(1).name, "a-bbbbc");
}

TEST(KubePod, RefusesBadContainers) {
  const std::vector<Refusal> cases = {
      {"resources: {limits: {nvidia.com/gpu: 0.5}}", "resources.limits[nvidia.com/gpu]"},
      {"resources: {limits: {gpu: 1}}", "resources.limits.gpu"},
      {"resources: {limits: {a.com/b/c: 1}}", "resources.limits[a.com/b/c]"},
      {"resources: {limits: {cpu: -1}}", "resources.limits.cpu"},
      {"resources: {limits: {a.com/b: x}, requests: {a.com/b: 1}}", "resources.limits[a.com/b]"},
      {"resources: {requests: {a.com/b: 1}}", "resources.limits"},
      {"resources: {requests: {a.com/b: 1}, limits: {a.com/b: 2}}", "resources.requests[a.com/b]"},
      {"resources: {requests: {cpu: 2}, limits: {cpu: 1}}", "resources.requests.cpu"},
      {"resources: {limits: {hugepages-2Mi: 4Mi}}", "resources"},
      {"resources: {limits: {hugepages-2Mi: 3Mi, cpu: 1}}", "resources.limits.hugepages-2Mi"},
      {"resources: {limits: {hugepages-0: 3Mi, cpu: 1}}", "resources.limits.hugepages-0"},
      {"resources: {limit: {cpu: 1}}", "resources.limit"},
      {"ports: [{containerPort: 1, hostPort: 65536}]", "ports[0].hostPort"},
      {"ports: [{hostPort: 1}]", "ports[0].containerPort"},
      {"ports: [{containerPort: 1, protocol: tcp}]", "ports[0].protocol"},
      {"ports: [{containerPort: 1, hostPort: 1}, {containerPort: 2, hostPort: 1}]", "ports[1].hostPort"},
      {"restartPolicy: Always", "restartPolicy"},
  };
  for (const Refusal& c : cases) ExpectOneError(ContainerWith(c.input), "spec.containers[0]." + c.field);
  ExpectOneError(ContainerWith("ports: [{containerPort: 1, hostPort: 2}]", "hostNetwork: true"),
                 "spec.containers[0].ports[0].hostPort");
}

TEST(KubePod, RefusesBadSpecs) {
  const std::string spread = "topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: ScheduleAnyway, ";
  const std::vector<Refusal> cases = {
      {"initContainers: [{name: c, image: i}]", "containers[0].name"},
      {"initContainers: [{name: d}]", "initContainers[0].image"},
      {"nodeSelector: {a: true}", "nodeSelector.a"},
      {"nodeSelector: {a: Tesla T4}", "nodeSelector.a"},
      {"nodeName: Node_1", "nodeName"},
      {"nodeName: a, schedulingGates: [{name: g}]", "nodeName"},
      {"schedulingGates: [{name: g}, {name: g}]", "schedulingGates[1]"},
      {"restartPolicy: never", "restartPolicy"},
      {"priority: 5", "priority"},
      {"priorityClassName: absent", "priorityClassName"},
      {"tolerations: [{key: a, operator: Exists, value: b}]", "tolerations[0].operator"},
      {"tolerations: [{effect: NoSchedule}]", "tolerations[0].operator"},
      {"tolerations: [{key: a, effect: noschedule}]", "tolerations[0].effect"},
      {"tolerations: [{key: a, tolerationSeconds: 5}]", "tolerations[0].effect"},
      {spread + "maxSkew: 0}]", "topologySpreadConstraints[0].maxSkew"},
      {spread + "maxSkew: 1, minDomains: 2}]", "topologySpreadConstraints[0].minDomains"},
      {spread + "maxSkew: 1, matchLabelKeys: [a]}]", "topologySpreadConstraints[0].matchLabelKeys"},
      {spread + "maxSkew: 1}, {topologyKey: z, whenUnsatisfiable: ScheduleAnyway, maxSkew: 2}]",
       "topologySpreadConstraints[1]"},
      {"nodeselector: {}", "nodeselector"},
  };
  for (const Refusal& c : cases) ExpectOneError(PodWith(c.input), "spec." + c.field);
  ExpectOneError(Object("v1", "Pod", "metadata: {name: p}"), "spec");
  ExpectOneError(Object("v1", "Pod", "metadata: {name: p}, spec: {containers: []}"), "spec.containers");
}

TEST(KubePod, RefusesBadAffinity) {
  const std::string required = "requiredDuringSchedulingIgnoredDuringExecution";
  const std::vector<Refusal> node_terms = {
      {"", ""},
      {"{matchExpressions: [{key: a, operator: in, values: [b]}]}", "[0].matchExpressions[0].operator"},
      {"{matchExpressions: [{key: a, operator: In}]}", "[0].matchExpressions[0].values"},
      {"{matchExpressions: [{key: a, operator: Exists, values: [b]}]}", "[0].matchExpressions[0].values"},
      {"{matchExpressions: [{key: a, operator: Gt, values: ['1', '2']}]}", "[0].matchExpressions[0].values"},
      {"{matchExpressions: [{key: a, operator: In, values: [b c]}]}", "[0].matchExpressions[0].values[0]"},
      {"{matchFields: [{key: spec.name, operator: In, values: [b]}]}", "[0].matchFields[0].key"},
      {"{matchFields: [{key: metadata.name, operator: In, values: [a, b]}]}", "[0].matchFields[0].values"},
  };
  for (const Refusal& c : node_terms) {
    ExpectOneError(
        PodWith(fmt::format("affinity: {{nodeAffinity: {{{}: {{nodeSelectorTerms: [{}]}}}}}}", required, c.input)),
        fmt::format("spec.affinity.nodeAffinity.{}.nodeSelectorTerms{}", required, c.field));
  }
  const std::vector<Refusal> pod_terms = {
      {"labelSelector: {}", "topologyKey"},
      {"topologyKey: z, namespaces: [A]", "namespaces[0]"},
      {"topologyKey: z, labelSelector: {matchExpressions: [{key: a, operator: Gt, values: ['1']}]}",
       "labelSelector.matchExpressions[0].operator"},
      {"topologyKey: z, labelSelector: {matchLabels: {a: c}}, matchLabelKeys: [a]", "matchLabelKeys"},
      {"topologyKey: z, labelSelector: {}, matchLabelKeys: [a], mismatchLabelKeys: [a]", "matchLabelKeys"},
  };
  for (const Refusal& c : pod_terms) {
    ExpectOneError(PodWith(fmt::format("affinity: {{podAntiAffinity: {{{}: [{{{}}}]}}}}", required, c.input),
                           "name: p, labels: {a: b}"),
                   fmt::format("spec.affinity.podAntiAffinity.{}[0].{}", required, c.field));
  }
}

TEST(KubePod, RefusesBadMetadata) {
  const std::vector<Refusal> cases = {
      {"", "name"},
      {"name: Train-1", "name"},
      {"name: a..b", "name"},
      {"generateName: A", "generateName"},
      {"name: p, namespace: a.b", "namespace"},
      {"name: p, labels: {a: -b}", "labels.a"},
      {"name: p, labels: {a: " + std::string(64, 'x') + "}", "labels.a"},
      {"name: p, labels: {A.com/b: c}", "labels[A.com/b]"},
      {"name: p, creationTimestamp: today", "creationTimestamp"},
      {"name: p, annotations: {fakefleet/duration: soon}", "annotations[fakefleet/duration]"},
  };
  for (const Refusal& c : cases) ExpectOneError(PodWith("", c.input), "metadata." + c.field);
}

// Each line is {"name": ..., "object": ..., "expect": {"valid": ...}}, in that order and without spaces.
TEST(KubePod, AgreesWithARecordedApiServer) {
  std::ifstream recording(FAKEFLEET_SOURCE_DIR "/../shared/data/kube-scheduler/admission.jsonl");
  if (!recording) GTEST_SKIP() << "the recordings of an API server are not beside this checkout";
  constexpr std::string_view kObject = R"("object":)";
  for (std::string line; std::getline(recording, line);) {
    const std::size_t start = line.find(kObject) + kObject.size();
    const std::string object = line.substr(start, line.find(R"(,"expect":)") - start);
    EXPECT_EQ(ErrorsOf(object).empty(), line.find(R"("valid":true)") != std::string::npos) << line;
  }
}

}  // namespace
}  // namespace fakefleet::manifests
