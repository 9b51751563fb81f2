#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/policies.h"
#include "sim/simulate.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::HasSubstr;

// Nodes of one GPU each.
std::string Fleet(int nodes) {
  return ScenarioYaml(
      fmt::format("controlPlane: ideal, pools: [{{name: n, count: {}, resources: {{nvidia.com/gpu: 1}}}}]", nodes));
}

std::string Times(int at, int duration) {
  return fmt::format("fakefleet/submit-at: '{}', fakefleet/duration: '{}'", at, duration);
}

std::string Lone(std::string_view name, int at, int duration, std::string_view spec = "") {
  return PodYaml(name, "nvidia.com/gpu: 1", Times(at, duration), spec);
}

// A PodGroup, and bare pods NAME-0, NAME-1, ... of one GPU each that run for 10 s.
std::string Group(std::string_view name, int pods, int minimum, int at, std::string_view spec = "") {
  std::string yaml = fmt::format(
      "{{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {{name: {}}}, spec: {{minMember: {}, "
      "{}}}}}\n---\n",
      name, minimum, spec);
  for (int pod = 0; pod < pods; ++pod) {
    yaml += fmt::format(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {0}-{1}, labels: {{scheduling.x-k8s.io/pod-group: {0}}}, "
        "annotations: "
        "{{{2}}}}}, spec: {{containers: [{{name: c, image: i, resources: {{limits: {{nvidia.com/gpu: "
        "1}}}}}}]}}}}\n---\n",
        name, pod, Times(at, 10));
  }
  return yaml;
}

std::string Training(std::string_view name, int workers, int at, std::string_view spec = "") {
  return fmt::format(
      "{{apiVersion: kubeflow.org/v2beta1, kind: MPIJob, metadata: {{name: {}, annotations: {{{}}}}}, spec: {{{}"
      "runPolicy: {{cleanPodPolicy: Running}}, mpiReplicaSpecs: {{"
      "Launcher: {{replicas: 1, template: {{spec: {{containers: [{{name: c, image: i}}]}}}}}}, "
      "Worker: {{replicas: {}, template: {{spec: {{containers: [{{name: c, image: i, resources: {{limits: "
      "{{nvidia.com/gpu: "
      "1}}}}}}]}}}}}}}}}}}}\n---\n",
      name, Times(at, 10), spec, workers);
}

TEST(Gang, BindsPodsWhenTheRulesSay) {
  struct Case {
    const char* name;
    std::string yaml;
    const char* pod;
    std::optional<double> bound;
  };
  const std::string holder = Lone("holder", 0, 100);
  const std::vector<Case> cases = {
      {"a job waits whole", Fleet(2) + holder + Training("j", 2, 1), "j-worker-0", 100},
      {"and blocks nobody", Fleet(2) + holder + Training("j", 2, 1) + Lone("late", 2, 9), "late", 2},
      {"earlier first", Fleet(2) + holder + Training("z", 2, 1) + Training("a", 2, 2), "a-worker-0", 110},
      {"priority first, without preempting", Fleet(1) + holder + Lone("a", 1, 9) + Lone("b", 2, 9, "priority: 5"), "b",
       100},
      {"a launcher created last is not waited for",
       Fleet(2) + Training("j", 2, 1, "launcherCreationPolicy: WaitForWorkersReady, "), "j-worker-1", 1},
      {"a PodGroup starts at its minimum", Fleet(2) + Group("g", 3, 2, 0), "g-1", 0},
      {"later members bind as they fit", Fleet(2) + Group("g", 3, 2, 0), "g-2", 10},
      {"too few pods never start", Fleet(4) + Group("g", 2, 3, 0), "g-0", std::nullopt},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(RunOf(c.yaml, {"policy=gang"}).Pod(c.pod).bound, c.bound);
  }
}

TEST(Gang, SaysWhyAPodWaits) {
  struct Case {
    std::string yaml;
    const char *pod, *reason, *message;
  };
  const std::string for_ever = PodYaml("holder", "nvidia.com/gpu: 1");
  const std::vector<Case> cases = {
      {Fleet(2) + for_ever + Group("g", 2, 2, 1), "g-0", "GangUnschedulable",
       "needs 2 pods placed at once, and there is room for at most 1"},
      {Fleet(2) + Group("g", 3, 3, 1), "g-0", "GangTooLarge", "even if the cluster were empty"},
      {Fleet(2) + Group("g", 1, 2, 1), "g-0", "GangIncomplete", "needs 2 pods, and only 1"},
      {Fleet(1) + for_ever + Lone("p", 1, 9), "p", "Unschedulable", "Insufficient nvidia.com/gpu"},
      {Fleet(1) + PodYaml("p", "nvidia.com/gpu: 2"), "p", "Unschedulable", "Insufficient nvidia.com/gpu"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.reason);
    const Outcome run = RunOf(c.yaml, {"policy=gang"});
    EXPECT_EQ(run.Pod(c.pod).reason, c.reason);
    EXPECT_THAT(run.Pod(c.pod).message, HasSubstr(c.message));
  }
}

TEST(Gang, NamesJobsThatNeverFitInOneWarning) {
  const Outcome run =
      RunOf(Fleet(2) + Training("a", 3, 0) + Training("b", 4, 0) + Training("c", 2, 0), {"policy=gang"});
  EXPECT_EQ(run.Job("c").started, 0);
  EXPECT_THAT(run.result.warnings,
              Contains(testing::AllOf(HasSubstr("2 jobs would not fit"), HasSubstr("default/a, default/b"))));
}

TEST(Coscheduling, FollowsEachRuleWhereGangDoesNot) {
  struct Case {
    const char* name;
    std::string yaml;
    const char* pod;
    std::optional<double> bound, under_gang;
  };
  // Nine of ten pods fit until 500 s, which is short by no more than 10%.
  const std::string nearly = Fleet(10) + Lone("holder", 0, 500);
  const std::string late = Lone("late", 2, 9);
  const std::vector<Case> cases = {
      {"groups of one age go by name", Fleet(2) + Group("z", 2, 2, 0) + Group("a", 2, 2, 0), "a-0", 0, 10},
      {"minResources must be free",
       Fleet(3) + Lone("holder", 0, 50) + Group("g", 2, 2, 1, "minResources: {nvidia.com/gpu: 3}"), "g-0", 50, 1},
      {"placed pods hold their nodes for 60 s", nearly + Group("g", 10, 10, 1) + late, "late", 61, 2},
      {"or for the group's own time-out", nearly + Group("g", 10, 10, 1, "scheduleTimeoutSeconds: 20") + late, "late",
       21, 2},
      {"all bind when the last is placed", Fleet(10) + Lone("holder", 0, 30) + Group("g", 10, 10, 1) + late, "late", 40,
       2},
      {"a group short by more than 10% lets go, and one that is not holds on",
       nearly + Group("far", 11, 11, 1, "scheduleTimeoutSeconds: 99") +
           Group("near", 10, 10, 1, "scheduleTimeoutSeconds: 7") + late,
       "late", 8, 2},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(RunOf(c.yaml, {"policy=coscheduling"}).Pod(c.pod).bound, c.bound);
    EXPECT_EQ(RunOf(c.yaml, {"policy=gang"}).Pod(c.pod).bound, c.under_gang);
  }
}

TEST(Coscheduling, GoesOnRetryingWhileRoomMayCome) {
  const std::string yaml = Fleet(10) + Lone("holder", 0, 5000) + Training("j", 10, 1);
  EXPECT_EQ(RunOf(yaml, {"policy=coscheduling"}).Job("j").started, 5000);
}

TEST(Coscheduling, BacksOffAfterATimeOutOnARealControlPlane) {
  // It times out at 61 s and may try again at 62 s, so a pod that comes between finds the nodes free.
  const std::string yaml = Fleet(10) + Lone("holder", 0, 500) + Group("g", 10, 10, 1) +
                           PodYaml("late", "nvidia.com/gpu: 1", "fakefleet/submit-at: '61.5', fakefleet/duration: '9'");
  EXPECT_EQ(RunOf(yaml, {"policy=coscheduling", "controlPlane=real"}).Pod("late").bound, 61.5);
  EXPECT_EQ(RunOf(yaml, {"policy=coscheduling"}).Pod("late").bound, 121);
  const std::string short_wait =
      "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
      "profiles: [{pluginConfig: [{name: Coscheduling, args: {permitWaitingTimeSeconds: 35}}]}]\n";
  EXPECT_EQ(RunOf(yaml + short_wait, {"policy=coscheduling"}).Pod("late").bound, 71);
}

TEST(Coscheduling, EndsARunOfEndlessRetries) {
  for (const char* plane : {"controlPlane=ideal", "controlPlane=real"}) {
    const Outcome run = RunOf(Fleet(9) + Group("a", 10, 10, 0) + Group("b", 10, 10, 0), {"policy=coscheduling", plane});
    EXPECT_EQ(run.Metric("pods_pending"), 20);
    EXPECT_THAT(run.result.warnings, Contains(HasSubstr("try again for ever")));
  }
}

TEST(PolicyTable, JoinsAnyDisciplineWithAnyPlacementInEitherOrder) {
  for (const PolicyPart& discipline : Disciplines()) {
    for (const PolicyPart& placement : Placements()) {
      for (const std::string& name : {fmt::format("{}+{}", discipline.name, placement.name),
                                      fmt::format("{}+{}", placement.name, discipline.name)}) {
        EXPECT_EQ(RunOf(Fleet(2) + Training("j", 2, 0), {"policy=" + name}).Job("j").finished, 10) << name;
      }
    }
  }
}

TEST(PolicyTable, RefusesOtherNames) {
  const std::vector<std::pair<std::string, const char*>> cases = {
      {"gnag", "did you mean \"gang\""},
      {"gang+topolgy", "did you mean \"topology\""},
      {"gang+coscheduling", "must join one"},
      {"binpack+spread", "must join one"},
      {"gang+", "must join one"},
      {"gang+binpack+spread", "must join one"},
      {"kueue+kueue", "must join one"},
      {"kueue+gang+fifo", "must join one"},
      {"kueue+gang+binpack+kube-default", "must join one"},
  };
  for (const auto& test : cases) {
    EXPECT_THAT([&] { RunOf(Fleet(1), {"policy=" + test.first}); },
                testing::ThrowsMessage<ScenarioError>(HasSubstr(test.second)));
  }
}

}  // namespace
}  // namespace fakefleet
