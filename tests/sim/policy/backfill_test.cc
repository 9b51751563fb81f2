#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/sim/control/controllers/manifests.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

// Times are in seconds.
struct TimedAsk {
  int gpus = 1;      // Of each pod.
  int duration = 0;  // 0: for ever.
  int estimate = 0;  // 0: the duration.
  int at = 0, pods = 1;
  std::string spec = {};
};

// Jobs j0, j1, ... on nodes of 8 GPUs.
Outcome RunAsks(int nodes, const std::vector<TimedAsk>& asks, std::string_view more = "",
                const std::string& placement = "binpack") {
  std::string yaml = GpuNodes(nodes, more);
  for (std::size_t i = 0; i < asks.size(); ++i) {
    const TimedAsk& ask = asks[i];
    std::string times = fmt::format("fakefleet/submit-at: '{}'", ask.at);
    if (ask.duration > 0) times += fmt::format(", fakefleet/duration: '{}'", ask.duration);
    if (ask.estimate > 0) times += fmt::format(", fakefleet/estimate: '{}'", ask.estimate);
    yaml += fmt::format(
        "{{apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {{name: j{}, annotations: {{{}}}}}, spec: "
        "{{pytorchReplicaSpecs: {{Worker: {{replicas: {}, template: {{metadata: {{labels: {{app: x}}}}, spec: "
        "{{containers: "
        "[{{name: pytorch, image: i, resources: {{limits: {{nvidia.com/gpu: {}}}}}}}], {}}}}}}}}}}}}}\n---\n",
        i, times, ask.pods, ask.gpus, ask.spec);
  }
  return RunOf(yaml, {"policy=backfill+" + placement});
}

const JobRow& JobAt(const Outcome& outcome, std::size_t index) { return outcome.Job(fmt::format("j{}", index)); }

std::string OnNode(int node) { return fmt::format("nodeSelector: {{kubernetes.io/hostname: node-{}}}", node); }

TEST(Backfill, StartsJobsByItsRules) {
  constexpr double kNotStarted = -1;
  const std::string alone =
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: x}}}]}}";
  struct Case {
    std::string rule;
    int nodes;
    std::vector<TimedAsk> asks;
    std::vector<double> starts;
    std::string more = {};
  };
  const std::vector<Case> cases = {
      {"a short job passes, and a long one waits", 1, {{4, 20}, {8, 10}, {4, 30}, {4, 10}}, {0, 20, 30, 0}},
      {"a job may end just at the shadow time", 1, {{4, 20}, {8, 10}, {4, 20}}, {0, 20, 0}},
      {"the estimate counts, not the duration", 1, {{4, 20}, {8, 10}, {4, 5, 21}}, {0, 20, 30}},
      {"long jobs share what the head can spare", 1, {{4, 20}, {6, 10}, {2, 99}, {2, 99}}, {0, 20, 0, 30}},
      {"spare GPUs on another node do not help the head",
       2,
       {{4, 20, 0, 0, 1, OnNode(0)}, {6, 99, 0, 0, 1, OnNode(1)}, {8, 10}, {2, 99, 0, 0, 1, OnNode(0)}},
       {0, 0, 20, 30}},
      {"a long job is steered off the head's node",
       2,
       {{6, 20, 0, 0, 1, OnNode(0)}, {4, 99, 0, 0, 1, OnNode(1)}, {8, 10}, {2, 99}},
       {0, 0, 20, 0}},
      {"the head moves to another node",
       2,
       {{4, 20, 0, 0, 1, OnNode(0)}, {4, 20, 0, 0, 1, OnNode(1)}, {8, 10}, {4, 99, 0, 0, 1, OnNode(0)}, {4, 99}},
       {0, 0, 20, 0, 20}},
      {"an early finish brings the shadow time forward",
       1,
       {{2, 5, 90}, {2, 20}, {8, 10}, {4, 40, 0, 6}},
       {0, 0, 20, 30}},
      {"an overdue job may end at any moment", 1, {{4, 50, 10}, {8, 10}, {4, 5, 0, 20}}, {0, 50, 60}},
      {"a job without an end never passes as short", 1, {{4, 20}, {8, 10}, {4}}, {0, 20, 30}},
      {"a job that is kept out for ever is not the head",
       1,
       {{2}, {3, 20}, {8, 10}, {6, 10}, {3, 99}},
       {0, 0, kNotStarted, 20, 30}},
      {"nor is one that could never fit", 1, {{4, 20}, {8, 10, 0, 0, 2}, {8, 10}, {4, 99}}, {0, kNotStarted, 20, 30}},
      {"a higher priority becomes the head", 1, {{4, 20}, {8, 10}, {8, 10, 0, 5, 1, "priority: 9"}}, {0, 30, 20}},
      {"rules about neighbours are kept for the head",
       1,
       {{4, 20}, {1, 10, 0, 0, 1, alone}, {1, 99}, {1, 5}},
       {0, 20, 30, 0}},
      {"a cordon moves the shadow time",
       2,
       {{8, 20, 0, 0, 1, OnNode(0)}, {4, 50, 0, 0, 1, OnNode(1)}, {8, 10}, {1, 2}, {4, 99, 0, 10}},
       {0, 0, 50, 0, 60},
       "events: [{at: 5, node: node-0, cordon: true}]"},
  };
  for (const Case& each : cases) {
    SCOPED_TRACE(each.rule);
    const Outcome outcome = RunAsks(each.nodes, each.asks, each.more);
    std::vector<double> starts(each.asks.size());
    for (std::size_t i = 0; i < starts.size(); ++i) starts[i] = JobAt(outcome, i).started.value_or(kNotStarted);
    EXPECT_EQ(starts, each.starts);
  }
}

TEST(Backfill, SaysWhomAJobWaitsFor) {
  const Outcome outcome = RunAsks(1, {{4, 20}, {8, 10}, {4, 30}}, "until: 5");
  const PodRow& pod = outcome.Pod("j2-worker-0");
  EXPECT_EQ(pod.reason, "WouldDelayHead");
  EXPECT_THAT(pod.message, testing::HasSubstr("default/j1, which is due to start at 20s"));
}

// The first time from `since` at which the jobs that were running then leave room for the job at `head`.
double ShadowTime(int nodes, const std::vector<TimedAsk>& asks, const Outcome& outcome, std::size_t head,
                  double since) {
  for (double time = since;; ++time) {
    std::map<std::string, int> free;
    for (int node = 0; node < nodes; ++node) free[fmt::format("node-{}", node)] = 8;
    for (std::size_t i = 0; i < asks.size(); ++i) {
      const double started = JobAt(outcome, i).started.value();
      if (i == head || (i > head && started >= since) || started + asks[i].duration <= time) continue;
      for (int pod = 0; pod < asks[i].pods; ++pod)
        free[outcome.Pod(fmt::format("j{}-worker-{}", i, pod)).node] -= asks[i].gpus;
    }
    int slots = 0;
    for (const auto& [node, gpus] : free) slots += gpus / asks[head].gpus;
    if (slots >= asks[head].pods) return time;
  }
}

TEST(Backfill, WithTrueEstimatesTheHeadStartsAtItsShadowTime) {
  constexpr int kNodes = 4;
  int passes = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto up_to = [&](unsigned most) { return static_cast<int>(1 + random() % most); };
    std::vector<TimedAsk> asks;
    for (int at = 0; asks.size() < 40; at += up_to(4) - 1) {
      asks.push_back({.gpus = up_to(8), .duration = up_to(30), .at = at, .pods = up_to(3) == 1 ? up_to(kNodes) : 1});
    }
    const Outcome outcome = RunAsks(kNodes, asks, "", std::array{"binpack", "spread", "topology"}[seed % 3]);
    double earlier_started = 0;
    for (std::size_t i = 0; i < asks.size(); ++i) {
      const double started = JobAt(outcome, i).started.value();
      if (started < earlier_started) {
        ++passes;
        continue;
      }
      EXPECT_EQ(started, ShadowTime(kNodes, asks, outcome, i, std::max<double>(earlier_started, asks[i].at)))
          << "job " << i;
      earlier_started = started;
    }
  }
  EXPECT_GT(passes, 100);
}

}  // namespace
}  // namespace fakefleet
