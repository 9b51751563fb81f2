#include <algorithm>
#include <random>

#include "tests/scenarios/kube/manifests.h"

namespace fakefleet::manifests {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string NodeOf(const Workload& workload) {
  return workload.node_name.empty() ? workload.job->roles.at(0).pod->node_name : workload.node_name;
}

TEST(LikePods, ShareAJobOnlyIfNothingElseDiffers) {
  struct Case {
    const char *name, *spec, *metadata, *status;
    bool shares;
  };
  const std::vector<Case> cases = {
      {"another node", "nodeName: n2", "", "", true},
      {"another start", "nodeName: n1", "", "startTime: '2025-01-01T00:00:00Z'", true},
      {"what is not read", "nodeName: n2, hostname: h", "annotations: {note: x}", "podIP: 10.0.0.1", true},
      {"no node", "", "", "", false},
      {"a label", "nodeName: n2", "labels: {a: b}", "", false},
      {"a namespace", "nodeName: n2", "namespace: other", "", false},
      {"a priority", "nodeName: n2, priority: 5", "uid: u", "", false},
      {"a RuntimeClass", "nodeName: n2, runtimeClassName: r", "uid: u", "", false},
      {"a toleration", "nodeName: n2, tolerations: [{operator: Exists}]", "", "", false},
      {"a duration", "nodeName: n2", "annotations: {fakefleet/duration: 1h}", "", false},
      {"a PodGroup", "nodeName: n2", "annotations: {scheduling.k8s.io/group-name: g}", "", false},
      {"a queue", "nodeName: n2", "annotations: {scheduling.volcano.sh/queue-name: q}", "", false},
      {"an owner", "nodeName: n2", "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j}]", "", false},
      {"an end", "nodeName: n2", "", "phase: Failed", false},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const LoadedScenario loaded =
        LoadText(PodWith("nodeName: n1") + PodWith(c.spec, fmt::format("name: q, {}", c.metadata), c.status));
    const std::vector<Workload>& pods = loaded.scenario.workloads;
    EXPECT_EQ(pods.at(0).job == pods.at(1).job, c.shares);
  }
}

TEST(LikePods, KeepTheirOwnLinesInWarnings) {
  const std::string text = NodeWith("") + PodWith("nodeName: n1", "name: a") + PodWith("nodeName: gone", "name: b") +
                           PodWith("nodeName: lost", "name: c, labels: {a: b}") + PodWith("nodeName: lost", "name: d");
  EXPECT_THAT(LoadText(text).warnings,
              ElementsAre(AllOf(HasSubstr(":6: spec.nodeName: nodeName names no node"), HasSubstr("(3 times"))));
}

std::string RandomDump(unsigned seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](std::initializer_list<std::string_view> texts) {
    return texts.begin()[random() % texts.size()];
  };
  std::string text = NodeWith("") + NodeWith("taints: [{key: k, effect: NoExecute}]", "n2");
  for (int pod = 0; pod < 60; ++pod) {
    if (pod == 20) {
      text += Object("apps/v1", "StatefulSet",
                     "metadata: {name: set}, spec: {replicas: 9, selector: {matchLabels: {a: b}}, template: "
                     "{metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}");
    }
    const std::string_view spec = one_of({"nodeName: n1", "nodeName: n2", "nodeName: n3", "", "schedulerName: odd"});
    const std::string_view metadata =
        one_of({"", "labels: {a: b}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: set}]"});
    const std::string_view phase = one_of({"Running", "Running", "Succeeded"});
    const std::string time = fmt::format("'2025-01-0{}T00:00:00Z'", 1 + (random() % 9));
    text += PodWith(spec, fmt::format("name: p{}, creationTimestamp: {}, {}", pod, time, metadata),
                    fmt::format("phase: {}, startTime: {}", phase, time));
  }
  return text;
}

std::vector<std::string> Describe(const LoadedScenario& loaded) {
  std::vector<std::string> lines = loaded.warnings;
  for (const Workload& workload : loaded.scenario.workloads) {
    const PodTemplate& pod = *workload.job->roles.at(0).pod;
    lines.push_back(fmt::format("{} on {} by {}, {} labels, started {}, ended {}, seat {}", workload.name,
                                NodeOf(workload), pod.scheduler_name, pod.labels.size(),
                                workload.history.started_unix_s.value_or(0), workload.history.finished.has_value(),
                                workload.adoption ? fmt::to_string(workload.adoption->replica) : "none"));
  }
  return lines;
}

// Pods that keep their manifests share nothing.
TEST(LikePods, ReadAsIfEachWereAlone) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const std::string text = RandomDump(seed);
    const LoadedScenario shared = LoadText(text);
    EXPECT_EQ(Describe(shared), Describe(LoadText(text, {.keep_manifests = true}))) << seed;
    EXPECT_TRUE(std::ranges::any_of(shared.scenario.workloads, [](const Workload& w) { return !w.node_name.empty(); }));
  }
}

TEST(LikePods, QueueByAge) {
  std::string text;
  for (const int day : {3, 1, 5, 2, 4, 7, 6}) {
    text += PodWith("", fmt::format("name: p{0}, creationTimestamp: '2025-01-0{0}T00:00:00Z'", day));
  }
  const LoadedScenario loaded = LoadText(text);
  std::string order;
  for (const Workload& workload : loaded.scenario.workloads) order += workload.name;
  EXPECT_EQ(order, "p1p2p3p4p5p6p7");
}

}  // namespace
}  // namespace fakefleet::manifests
