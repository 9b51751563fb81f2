#include <gtest/gtest.h>

#include <cmath>
#include <tuple>

#include "sim/simulate.h"
#include "tests/sim/harness.h"
#include "tests/sim/scheduler/index/random_scenario.h"

namespace fakefleet {
namespace {

struct PodLog : NullRecorder {
  using NullRecorder::Record;
  void Record(const PodRecord& pod) override {
    pods.emplace_back(pod.node, pod.series, pod.copy, pod.phase, pod.message, pod.devices, pod.submitted, pod.bound,
                      pod.finished);
  }
  void Record(const MessageRecord& message) override { texts.push_back(message.reason + message.message); }
  void Record(const EventRecord& event) override { texts.push_back(event.object + event.reason + event.message); }

  std::vector<
      std::tuple<NodeId, PodSeriesId, std::uint32_t, PodPhase, MessageId, DeviceSetId, SimTime, SimTime, SimTime>>
      pods;
  std::vector<std::string> texts;
};

void ExpectAgreement(const Scenario& scenario) {
  SCOPED_TRACE("seed " + std::to_string(scenario.seed));
  PodLog verified;
  PodLog plain;
  ASSERT_NO_THROW(Simulate(scenario, {.verify = true}, verified));
  Simulate(scenario, {}, plain);
  EXPECT_FALSE(plain.pods.empty());
  EXPECT_TRUE(verified.pods == plain.pods);
  EXPECT_EQ(verified.texts, plain.texts);
}

// For other seeds, run with --gtest_shuffle --gtest_random_seed=N --gtest_repeat=TIMES.
void ExpectAgreement(Scenario (*generate)(std::uint64_t), std::uint64_t seeds) {
  const int round = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  for (std::uint64_t i = 0; i < seeds; ++i) ExpectAgreement(generate(static_cast<std::uint64_t>(round) * seeds + i));
}

TEST(NodeIndex, AgreesWithThePlainScanOnVariedPods) { ExpectAgreement(VariedScenario, 60); }
TEST(NodeIndex, AgreesWithThePlainScanOnBusyShapes) { ExpectAgreement(BusyScenario, 6); }
TEST(NodeIndex, AgreesWithThePlainScanOnNeighbours) { ExpectAgreement(NeighbourlyScenario, 25); }

// In these, victims come back at once and retake the node: under the ideal control plane, and under the real one.
TEST(NodeIndex, EndlessPreemptionDoesNotStopTheClock) {
  for (const std::uint64_t seed : {293U, 305U}) ExpectAgreement(VariedScenario(seed));
}

// Each pod is gone before the next comes, so all the nodes it may use tie every time.
TEST(NodeIndex, BreaksTiesUniformlyOnEveryPath) {
  struct Case {
    std::string path;
    std::uint32_t nodes;
    int tied;
    std::string pod_spec;
  };
  const std::string required =
      "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
      "[{matchExpressions: [{key: kubernetes.io/hostname, values: [a-0, a-1, b-0], operator: ";
  const std::vector<Case> cases{
      {"list", 20, 3, required + "In}]}]}}}"},
      {"groups of unequal size", 20, 20, ""},
      {"window", 40, 40,
       "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: "
       "DoNotSchedule, labelSelector: {}}]"},
      {"bitmaps", 90, 90,
       "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: "
       "ScheduleAnyway, labelSelector: {}}]"},
      {"tree", 200, 200, ""},
  };
  constexpr int kEach = 100;
  for (const Case& row : cases) {
    Scenario scenario = ScenarioOf(
        ScenarioYaml(
            "pools: [{name: a, count: 3, cpu: 8, memory: 8Gi, maxPods: 9}, {name: b, cpu: 8, memory: 8Gi, count: " +
            std::to_string(row.nodes - 3) + "}]") +
        PodYaml("p", "cpu: 1", "fakefleet/duration: 1s", row.pod_spec));
    Workload& workload = scenario.workloads.front();
    workload.copies = true;
    workload.count = row.tied * kEach;
    workload.arrival = EveryArrival{std::chrono::seconds{5}};
    PodLog log;
    Simulate(scenario, {}, log);
    std::map<NodeId, double> wins;
    for (const auto& pod : log.pods) ++wins[std::get<NodeId>(pod)];
    EXPECT_EQ(std::ssize(wins), row.tied) << row.path;
    double chi_square = 0;
    for (const auto& [node, count] : wins) chi_square += (count - kEach) * (count - kEach) / kEach;
    EXPECT_LT(chi_square, row.tied + 4 * std::sqrt(2.0 * row.tied)) << row.path;  // Four standard deviations.
  }
}

}  // namespace
}  // namespace fakefleet
