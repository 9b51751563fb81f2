#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/policies.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr double kNeverStarts = -1;
constexpr std::string_view kOneNode = "pools: [{name: n, count: 1, resources: {nvidia.com/gpu: 64}}]";

std::string Fleet(std::string_view spec) { return ScenarioYaml(fmt::format("controlPlane: ideal, {}", spec)); }
std::string Queues(std::string_view queues) { return Fleet(fmt::format("{}, queues: [{}]", kOneNode, queues)); }

// A batch Job whose pods run for 100 s.
struct Ask {
  std::string_view name, queue;
  int gpus = 1, at = 0, priority = 0, pods = 1;
  std::string_view annotations, labels, spec;
};

std::string Jobs(std::initializer_list<Ask> asks) {
  std::string yaml;
  for (const Ask& ask : asks) {
    yaml += fmt::format(
        "apiVersion: batch/v1\nkind: Job\nmetadata: {{name: '{0}', labels: {{kueue.x-k8s.io/queue-name: '{1}', {7}}}, "
        "annotations: {{fakefleet/submit-at: '{3}', fakefleet/duration: '100'}}}}\n"
        "spec: {{parallelism: {5}, completions: {5}, template: {{metadata: {{annotations: {{{6}}}}}, spec: "
        "{{restartPolicy: Never, priority: {4}, containers: [{{name: c, image: i, resources: {{limits: "
        "{{nvidia.com/gpu: {2}}}}}}}], {8}}}}}}}\n---\n",
        ask.name, ask.queue, ask.gpus, ask.at, ask.priority, ask.pods, ask.annotations, ask.labels, ask.spec);
  }
  return yaml;
}

std::string Object(std::string_view kind, std::string_view name, std::string_view rest) {
  return fmt::format("apiVersion: kueue.x-k8s.io/v1beta2\nkind: {}\nmetadata: {{name: {}}}\n{}\n---\n", kind, name,
                     rest);
}

// A ClusterQueue and its LocalQueue, both named q, with so many GPUs of each flavor.
std::string QueueOf(std::initializer_list<std::string_view> flavors, int gpus) {
  std::string list;
  for (const std::string_view flavor : flavors) {
    list += fmt::format("{{name: {}, resources: [{{name: nvidia.com/gpu, nominalQuota: {}}}]}}, ", flavor, gpus);
  }
  return Object("ClusterQueue", "q",
                "spec: {namespaceSelector: {}, resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: [" +
                    list + "]}]}") +
         Object("LocalQueue", "q", "spec: {clusterQueue: q}");
}

// When the job last got a node.
double LastStart(const Outcome& run, std::string_view job) {
  double start = kNeverStarts;
  for (const PodRow& pod : run.pods) {
    if (pod.name.starts_with(job)) start = std::max(start, pod.bound.value_or(kNeverStarts));
  }
  return start;
}

std::vector<std::string> NodesOf(const Outcome& run, std::string_view job) {
  std::vector<std::string> nodes;
  for (const PodRow& pod : run.pods) {
    if (pod.name.starts_with(job)) nodes.push_back(pod.node);
  }
  std::ranges::sort(nodes);
  return nodes;
}

TEST(Kueue, EachRuleGivesOtherStartsThanGang) {
  struct Row {
    std::string_view rule;
    std::string yaml;
    std::map<std::string, double> starts;
  };
  const std::string limits =
      Queues("{name: a, cohort: c, quota: 9, borrowingLimit: 1}, {name: b, cohort: c, quota: 12, lendingLimit: 4}");
  const auto beside_b = [](std::string_view preemption) {
    return Queues(
        fmt::format("{{name: a, cohort: c, quota: 4, preemption: {}}}, {{name: b, cohort: c, quota: 4}}", preemption));
  };
  const std::string three = Jobs({{"x", "a", 3}, {"y", "a", 2, 1}, {"z", "a", 1, 2}});
  const std::string borrowers = Jobs({{"x", "b", 4}, {"y", "b", 4, 1}, {"z", "a", 4, 10}});
  const std::string forceful = Jobs({{"x", "b", 8, 0, 3}, {"y", "a", 6, 10, 5}});
  const std::vector<Row> rows = {
      {"A can use 10", limits + Jobs({{"x", "a", 10}, {"y", "a", 1}}), {{"x", 0}, {"y", 100}}},
      {"B can use 21", limits + Jobs({{"x", "b", 21}, {"y", "b", 1}}), {{"x", 0}, {"y", 100}}},
      {"lending limit",
       Queues("{name: a, cohort: c, quota: 1}, {name: b, cohort: c, quota: 12, lendingLimit: 4}") +
           Jobs({{"x", "a", 5}, {"y", "a", 1}, {"z", "b", 8, 1}}),
       {{"x", 0}, {"y", 100}, {"z", 1}}},
      {"best effort", Queues("{name: a, quota: 4}") + three, {{"y", 100}, {"z", 2}}},
      {"strict", Queues("{name: a, quota: 4, queueingStrategy: StrictFIFO}") + three, {{"y", 100}, {"z", 100}}},
      {"too large for the quota blocks nobody",
       Queues("{name: a, quota: 4}") + Jobs({{"x", "a", 5}, {"y", "a"}}),
       {{"x", kNeverStarts}, {"y", 0}}},
      {"a Job goes whole", Queues("{name: a, quota: 4}") + Jobs({{"x", "a"}, {"y", "a", 1, 1, 0, 4}}), {{"y", 100}}},
      {"no label, no gate",
       Queues("{name: a, quota: 0}") + Jobs({{"x", "a"}, {"y", ""}}),
       {{"x", kNeverStarts}, {"y", 0}}},
      {"not borrowing goes first",
       beside_b("never") + Jobs({{"x", "a", 6, 0, 9}, {"y", "b", 4}}),
       {{"x", 100}, {"y", 0}}},
      {"no reclaim by default", beside_b("{}") + borrowers, {{"y", 1}, {"z", 100}}},
      {"reclaim takes the newest", beside_b("reclaim") + borrowers, {{"x", 0}, {"y", 100}, {"z", 10}}},
      {"reclaim spares equals", beside_b("{reclaimWithinCohort: LowerPriority}") + borrowers, {{"z", 100}}},
      {"a borrower does not reclaim", beside_b("reclaim") + forceful, {{"y", 100}}},
      {"borrowWithinCohort",
       beside_b("{reclaimWithinCohort: Any, borrowWithinCohort: {policy: LowerPriority}}") + forceful,
       {{"x", 110}, {"y", 10}}},
      {"its threshold",
       beside_b("{reclaimWithinCohort: Any, borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 2}}") +
           forceful,
       {{"y", 100}}},
      {"needless victims are spared",
       Queues("{name: a, quota: 4, preemption: priority}") +
           Jobs({{"x", "a", 1}, {"y", "a", 3, 0, 1}, {"z", "a", 3, 10, 2}}),
       {{"x", 0}, {"y", 110}, {"z", 10}}},
      {"what a preemption frees beyond its need goes to the rest of the cycle",
       Queues("{name: a, cohort: all, quota: 2}, {name: b, cohort: all, quota: 1}, {name: d, cohort: all, quota: 1}, "
              "{name: c, cohort: all, quota: 1, preemption: reclaim}, {name: e, cohort: all, quota: 0}") +
           Jobs({{"x", "e", 4}, {"a", "a", 1, 10}, {"b", "b", 1, 10}, {"c", "c", 1, 10}, {"d", "d", 1, 10}}),
       {{"b", 10}, {"d", 10}, {"x", 110}}},
      {"newer equals",
       Queues("{name: a, quota: 4, preemption: {withinClusterQueue: LowerOrNewerEqualPriority}}") +
           Jobs({{"x", "a", 3}, {"y", "a", 4, 1}, {"z", "a", 1, 50}}),
       {{"y", 100}, {"z", 200}}},
      {"an admitted job keeps its quota while nodes are full",
       Queues("{name: a, quota: 8}") + Jobs({{"x", "", 60}, {"y", "a", 8, 1}, {"z", "a", 1, 2}}),
       {{"y", 100}, {"z", 200}}},
      {"WorkloadPriorityClass",
       Fleet(kOneNode) + QueueOf({"f"}, 1) + Object("WorkloadPriorityClass", "high", "value: 9") +
           Jobs({{"x", "q"}, {.name = "y", .queue = "q", .labels = "kueue.x-k8s.io/priority-class: high"}}),
       {{"x", 100}, {"y", 0}}},
      {"a dump's running job uses quota",
       Fleet(kOneNode) + QueueOf({"f"}, 1) + Jobs({{"x", "q"}, {.name = "y", .queue = "q", .spec = "nodeName: n-0"}}),
       {{"x", 100}}},
      {"missing LocalQueue", Fleet(kOneNode) + QueueOf({"f"}, 1) + Jobs({{"x", "other"}}), {{"x", kNeverStarts}}},
  };
  for (const Row& row : rows) {
    const auto starts_under = [&](const std::string& policy) {
      const Outcome run = RunOf(row.yaml, {"policy=" + policy});
      std::map<std::string, double> starts = row.starts;
      for (auto& [job, start] : starts) start = LastStart(run, job);
      return starts;
    };
    EXPECT_EQ(starts_under("kueue"), row.starts) << row.rule;
    EXPECT_NE(starts_under("gang"), row.starts) << row.rule;
  }
}

TEST(Kueue, TriesFlavorsInOrderAndAddsTheirLabelsAndTolerations) {
  const Outcome run = RunOf(
      Fleet("pools: [{name: a, count: 1, labels: {tier: a}, resources: {nvidia.com/gpu: 8}}, {name: b, count: 1, "
            "labels: {tier: b}, taints: [{key: spot, effect: NoSchedule}], resources: {nvidia.com/gpu: 8}}]") +
      Object("ResourceFlavor", "shut", "spec: {nodeTaints: [{key: shut, effect: NoSchedule}]}") +
      Object("ResourceFlavor", "a", "spec: {nodeLabels: {tier: a}}") +
      Object("ResourceFlavor", "b", "spec: {nodeLabels: {tier: b}, tolerations: [{key: spot, operator: Exists}]}") +
      QueueOf({"shut", "b", "a"}, 2) +
      Jobs({{.name = "w", .queue = "q", .spec = "nodeSelector: {tier: a}"}, {"x", "q", 2}, {"y", "q"}, {"z", "q"}}));
  EXPECT_THAT(NodesOf(run, "w"), testing::ElementsAre("a-0"));
  EXPECT_THAT(NodesOf(run, "x"), testing::ElementsAre("b-0"));
  EXPECT_THAT(NodesOf(run, "y"), testing::ElementsAre("a-0"));
  EXPECT_EQ(LastStart(run, "z"), 100);
}

TEST(Kueue, PlacesByTopology) {
  std::string yaml =
      Object("Topology", "t", "spec: {levels: [{nodeLabel: rack}, {nodeLabel: kubernetes.io/hostname}]}") +
      Object("ResourceFlavor", "f", "spec: {topologyName: t}") + QueueOf({"f"}, 99);
  std::string pools;
  for (const auto& [name, rack, gpus] : {std::tuple('a', 1, 3), {'b', 1, 3}, {'c', 1, 2}, {'d', 1, 1}, {'e', 2, 4}}) {
    pools += fmt::format("{{name: {}, count: 1, labels: {{rack: r{}}}, resources: {{nvidia.com/gpu: {}}}}}, ", name,
                         rack, gpus);
  }
  yaml += Fleet("pools: [" + pools + "]");
  const std::vector<std::tuple<std::string, int, std::string>> rows = {
      {"required-topology: rack", 7, "aaabbbd"},
      {"required-topology: rack", 2, "ee"},
      {"required-topology: rack", 10, ""},
      {"preferred-topology: rack", 13, "aaabbbccdeeee"},
      {"preferred-topology: kubernetes.io/hostname", 5, "aaacc"},
      {"unconstrained-topology: 'true'", 2, "cc"},
      {"unconstrained-topology: 'true'", 5, "aaccd"},
  };
  for (const auto& [annotation, pods, expected] : rows) {
    std::string pool_names;
    const Outcome run = RunOf(yaml + Jobs({{"x", "q", 1, 0, 0, pods, "kueue.x-k8s.io/podset-" + annotation}}));
    for (const std::string& node : NodesOf(run, "x")) pool_names += node.substr(0, 1);
    EXPECT_EQ(pool_names, expected) << annotation;
  }
}

TEST(Kueue, SaysWhyAJobWaits) {
  const std::string yaml = Queues("{name: a, quota: 4}") + Jobs({{"x", "a", 3}, {"y", "a", 2}});
  EXPECT_THAT(RunOf(yaml, {"until=10"}).pods,
              Contains(testing::Field(
                  &PodRow::message, "it needs 2 GPUs, and queue a has 1 GPU available (quota 4 GPUs, in use 3 GPUs)")));
  EXPECT_THAT(RunOf(yaml, {"policy=gang"}).result.warnings, Contains(HasSubstr("ignores the Scenario's queues")));
  EXPECT_THAT(RunOf(Fleet(kOneNode) + QueueOf({"f"}, 1) + Jobs({{"x", "other"}})).result.warnings,
              Contains(HasSubstr("LocalQueue default/other does not exist")));
}

TEST(Kueue, BadQueuesAreRefused) {
  for (const char* queues :
       {"{name: a}", "{name: a, quota: 1, borrowingLimit: 1}", "{name: a, quota: 1, preemption: x}",
        "{name: a, cohort: c, quota: 1, lendingLimit: 2}", "{name: a, quota: 1}, {name: a, quota: 1}"}) {
    EXPECT_ANY_THROW(ScenarioOf(Queues(queues))) << queues;
  }
  const std::string workload =
      "queues: [{name: a, quota: 1}], workloads: [{name: w, count: 1, gpus: 1, duration: 1, queue: ";
  EXPECT_NO_THROW(ScenarioOf(Fleet(fmt::format("{}, {}a}}]", kOneNode, workload))));
  EXPECT_ANY_THROW(ScenarioOf(Fleet(fmt::format("{}, {}b}}]", kOneNode, workload))));
}

// `urgent` borrows by force from `large`, which takes its quota back, while the small jobs keep its queue borrowing.
TEST(Kueue, JobsThatPreemptEachOtherDoNotStopTheClock) {
  const auto queue = [](std::string_view name, std::string_view preemption, int gpus) {
    return Object("ClusterQueue", name,
                  fmt::format(
                      "spec: {{cohortName: x, namespaceSelector: {{}}, preemption: {{reclaimWithinCohort: Any, {}}}, "
                      "resourceGroups: [{{coveredResources: [nvidia.com/gpu], flavors: [{{name: f, resources: [{{name: "
                      "nvidia.com/gpu, nominalQuota: {}}}]}}]}}]}}",
                      preemption, gpus)) +
           Object("LocalQueue", name, fmt::format("spec: {{clusterQueue: {}}}", name));
  };
  const std::string workloads =
      "workloads: [{name: urgent, queue: a, priority: 2, gpus: 3, duration: 100}, {name: first, queue: b, gpus: 2, "
      "duration: 100}, "
      "{name: large, queue: b, gpus: 8, duration: 100}, {name: small, count: 3, queue: b, gpus: 2, duration: 100}]";
  const Outcome run = RunOf(Fleet(fmt::format("{}, {}", kOneNode, workloads)) +
                            queue("a", "borrowWithinCohort: {policy: LowerPriority}", 2) +
                            queue("b", "withinClusterQueue: LowerOrNewerEqualPriority", 8));
  EXPECT_EQ(run.Metric("jobs_completed"), 6);
  EXPECT_EQ(run.Metric("makespan_s"), 200);
}

TEST(PolicyChoice, FollowsTheInputUnlessOneIsStated) {
  const auto pod = [](std::string_view scheduler) {
    return PodYaml("p", "cpu: 1", "", fmt::format("schedulerName: {}", scheduler));
  };
  const std::vector<std::pair<std::string, std::string>> rows = {
      {pod("mine"), ""},
      {pod("volcano"), "volcano"},
      {pod("scheduler-plugins-scheduler"), "coscheduling"},
      {pod("kai-scheduler"), "gang+binpack"},
      {Jobs({{"x", "q"}}), "kueue"},
      {Queues("{name: a, quota: 1}"), "kueue"},
      {Queues("{name: a, quota: 1}") + pod("volcano"), "volcano"},
      {QueueOf({"f"}, 1) + pod("volcano"), "kueue"},
      {Fleet("policy: gang") + pod("volcano"), "gang"},
  };
  for (const auto& [yaml, policy] : rows) EXPECT_EQ(ScenarioOf(yaml).policy, policy) << yaml;
}

// Kueue in front of the discipline that is the parameter.
class KueueBefore : public testing::TestWithParam<std::string_view> {
 protected:
  static std::string Alone() { return fmt::format("policy={}+binpack", GetParam()); }
  static std::string Gated() { return fmt::format("policy=kueue+{}+binpack", GetParam()); }

  // More than three nodes can do, in the queues a and b.
  static std::string Busy(int seed, std::string_view queues) {
    constexpr std::string_view kWork =
        "count: 15, arrival: {poisson: 12/h}, duration: {exponential: {mean: 40m}}, checkpoint: continuous, "
        "estimate: {factor: 2}, gpus: {1: 3, 2: 1, 4: 2, 8: 1}";
    return ScenarioYaml(fmt::format(
        "seed: {0}, controlPlane: {1}, pools: [{{name: n, count: 3, resources: {{nvidia.com/gpu: 8}}}}], events: "
        "[{{at: "
        "1h, node: n-0, fail: 30m}}], workloads: [{{name: a, queue: a, {2}}}, {{name: b, queue: b, {2}}}, {{name: "
        "b-urgent, queue: b, priority: 5, {2}}}, {{name: c, count: 3, gpus: 16, duration: 10m, arrival: {{every: "
        "3h}}}}], {3}",
        seed, seed % 2 == 0 ? "ideal" : "real", kWork, queues));
  }
};

std::vector<std::string_view> AllDisciplines() {
  std::vector<std::string_view> names;
  for (const PolicyPart& discipline : Disciplines()) names.push_back(discipline.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Every, KueueBefore, testing::ValuesIn(AllDisciplines()));

std::size_t MostGpusAtOnce(const Outcome& run, std::string_view prefix) {
  std::size_t most = 0;
  for (const PodRow& newest : run.pods) {
    std::size_t gpus = 0;
    for (const PodRow& pod : run.pods) {
      const bool runs = pod.bound && pod.bound <= newest.bound && (!pod.finished || pod.finished > newest.bound);
      if (runs && pod.name.starts_with(prefix)) gpus += pod.devices.size();
    }
    most = std::max(most, gpus);
  }
  return most;
}

TEST_P(KueueBefore, KeepsEachQueueWithinItsLimitAndStartsEveryJob) {
  for (int seed = 0; seed < 4; ++seed) {
    const Outcome run = RunOf(Busy(seed,
                                   "queues: [{name: a, cohort: x, quota: 8, borrowingLimit: 2, preemption: both}, "
                                   "{name: b, cohort: x, quota: 8, borrowingLimit: 4, preemption: both}]"),
                              {Gated()});
    EXPECT_EQ(run.Metric("jobs_completed"), 48) << seed;
    EXPECT_THAT(MostGpusAtOnce(run, "a-"), testing::AllOf(testing::Ge(8), testing::Le(10))) << seed;
    EXPECT_THAT(MostGpusAtOnce(run, "b-"), testing::AllOf(testing::Ge(8), testing::Le(12))) << seed;
    EXPECT_THAT(run.events, Contains(testing::Field(&EventRecord::message, HasSubstr("Preempted for")))) << seed;
  }
}

TEST_P(KueueBefore, ChangesNothingForJobsThatAreNotItsOwn) {
  const auto binds = [](const std::string& policy) {
    std::vector<std::tuple<std::string, std::string, std::optional<double>>> rows;
    for (const PodRow& pod : RunOf(Busy(1, ""), {policy}).pods) rows.emplace_back(pod.name, pod.node, pod.bound);
    return rows;
  };
  EXPECT_EQ(binds(Gated()), binds(Alone()));
}

TEST_P(KueueBefore, TakesBackAJobThatStillWaitsForNodes) {
  const Outcome run =
      RunOf(Fleet("until: 50s, pools: [{name: n, count: 1, resources: {nvidia.com/gpu: 8}}], queues: [{name: q, "
                  "quota: 12, preemption: priority}]") +
                Jobs({{.name = "hog", .queue = "q", .gpus = 12},
                      {.name = "urgent", .queue = "q", .gpus = 2, .at = 10, .priority = 1, .pods = 2}}),
            {Gated()});
  EXPECT_EQ(LastStart(run, "urgent"), 10);
  EXPECT_EQ(LastStart(run, "hog"), kNeverStarts);
}

TEST_P(KueueBefore, SaysWhyAJobIsNotAdmitted) {
  const Outcome run = RunOf(Queues("{name: q, quota: 4}") + Jobs({{.name = "first", .queue = "q", .gpus = 4},
                                                                  {.name = "second", .queue = "q", .at = 1}}),
                            {Gated(), "until=50s"});
  EXPECT_THAT(run.pods, Contains(testing::Field(&PodRow::reason, "WaitingForQuota")).Times(1));
}

TEST_P(KueueBefore, KeepsPodsToTheirFlavorAndTopologyAcrossAFailure) {
  for (const std::string_view topology : {"", "topologyName: t"}) {
    const Outcome run =
        RunOf(Fleet("events: [{at: 10s, node: spot-0, fail: 20s}], pools: [{name: any, count: 2, resources: "
                    "{nvidia.com/gpu: 4}}, "
                    "{name: spot, count: 2, labels: {kind: spot}, resources: {nvidia.com/gpu: 8}}]") +
                  Object("Topology", "t", "spec: {levels: [{nodeLabel: kubernetes.io/hostname}]}") +
                  Object("ResourceFlavor", "spot", fmt::format("spec: {{nodeLabels: {{kind: spot}}, {}}}", topology)) +
                  QueueOf({"spot"}, 16) + Jobs({{.name = "j", .queue = "q", .gpus = 4, .pods = 4}}),
              {Gated()});
    EXPECT_EQ(run.Job("j").state, PodPhase::kSucceeded) << topology;
    EXPECT_THAT(NodesOf(run, "j"), testing::AllOf(testing::SizeIs(6), testing::Each(testing::StartsWith("spot"))));
  }
}

TEST(KueueGate, LeavesTheOrderOfAdmittedJobsToTheDiscipline) {
  const std::string yaml = Queues("{name: q, quota: 200}") + Jobs({{.name = "running", .queue = "q", .gpus = 60},
                                                                   {.name = "large", .queue = "q", .gpus = 64, .at = 1},
                                                                   {.name = "small", .queue = "q", .at = 2}});
  EXPECT_EQ(LastStart(RunOf(yaml, {"policy=kueue+first-fit"}), "small"), 2);
  EXPECT_EQ(LastStart(RunOf(yaml, {"policy=kueue+fifo"}), "small"), 200);
}

TEST(KueueGate, HasOneIdentityForAllSpellings) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"kueue+kube-default", "kueue"},
      {"binpack+kueue", "kueue+binpack"},
      {"kueue+gang+kube-default", "kueue+gang"},
      {"binpack+backfill+kueue", "kueue+backfill+binpack"},
      {"kueue+kube-default+binpack", "kueue+kube-default+binpack"},
      {"kueue+kube-default+kube-default", "kueue+kube-default+kube-default"},
  };
  for (const auto& [spelling, identity] : cases) EXPECT_EQ(PolicyIdentity(spelling), identity);
}

}  // namespace
}  // namespace fakefleet
