#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/core/random.h"
#include "sim/explain/job/blocked_job.h"
#include "sim/explain/pending_pod.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using std::chrono::minutes;

class RowLog : public NullRecorder {
 public:
  using NullRecorder::Record;
  void Record(const MessageRecord& row) override { Add(Index(row.id), row.reason, row.message); }
  void Record(const EventRecord& row) override { Add(Seconds(row.time), row.object, row.reason, row.message); }
  void Record(const SampleRecord& row) override { Add(Seconds(row.time), row.name, row.value); }
  void Record(const PodRecord& row) override {
    Add(Index(row.series), row.copy, row.replica, Index(row.node), Name(row.phase), Index(row.message),
        Index(row.devices), Seconds(row.bound), Seconds(row.finished));
  }
  void Record(const JobRecord& row) override {
    Add(Index(row.series), row.copy, Name(row.state), row.restarts, Seconds(row.started), Seconds(row.finished),
        Seconds(row.wait.value_or(Duration{})));
  }

  std::vector<std::string> rows;

 private:
  void Add(const auto&... fields) { rows.push_back(fmt::format("{}", fmt::join(std::tie(fields...), " "))); }
};

// Overloaded, with gangs, pods that keep apart from their own job's, priorities or none, and faults.
Scenario CrowdedScenario(std::uint64_t seed, const std::string& policy) {
  return ScenarioOf(ScenarioYaml(fmt::format(R"(seed: {0}, policy: {1}, until: 3h,
      pools: [{{name: node, count: 5, preset: dgx-h100}}],
      queues: [{{name: a, quota: 24, cohort: all}}, {{name: b, quota: 16, cohort: all}}],
      events: [{{at: 1h, node: node-1, fail: 20m}}],
      workloads: [
        {{name: small, queue: a, gpus: {{1: 3, 2: 2, 4: 1}}, arrival: {{poisson: 20/h}}, duration: 30m}},
        {{name: large, queue: b, priority: {2}, gpus: {{8: 1, 16: 1, 24: 1}}, arrival: {{poisson: 3/h}}, duration: 30m}},
        {{name: apart, queue: a, arrival: {{poisson: 3/h}}, duration: 20m, template: {{apiVersion: batch/v1, kind: Job,
          spec: {{parallelism: 3, completions: 3, template: {{spec: {{restartPolicy: Never,
            containers: [{{name: main, image: app, resources: {{limits: {{nvidia.com/gpu: 4}}}}}}],
            affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{{
              topologyKey: kubernetes.io/hostname, matchLabelKeys: [job-name], labelSelector: {{}}}}]}}}}}}}}}}}}}}])",
                                             seed, policy, seed % 2)));
}

void AskAboutPod(Engine& engine, PodId pod) {
  if (!DescribeAttempt(engine, pod).message.empty()) Suggest(PendingPod(engine, pod));
}

TEST(PausedEngine, WritesTheSameRowsWhateverItIsAsked) {
  for (const char* policy : {"kube-default", "binpack", "gang", "coscheduling", "backfill", "las-gpu+fgd", "kueue",
                             "volcano", "fifo+topology"}) {
    std::size_t questions = 0, attempts = 0;
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      SCOPED_TRACE(fmt::format("{}, seed {}", policy, seed));
      const Scenario scenario = CrowdedScenario(seed, policy);
      RowLog plain, paused;
      const RunResult expected = Simulate(scenario, {}, plain);

      RandomStream random(seed, "pauses");
      const auto at_attempt = [&](Engine& engine, PodId pod) {
        ++attempts;
        AskAboutPod(engine, pod);
      };
      Engine engine(scenario, {.verify = true}, paused,
                    {.pod = fmt::format("default/small-{}", random.Next() % 10), .before = at_attempt});
      while (engine.RunUntil([&] { return random.Uniform() < 0.15; })) {
        for (const PendingGroup& group : engine.PendingPods()) {
          const PodId pod = group.pods[random.Next() % group.pods.size()];
          const Pod& state = engine.context().cluster.pods()[pod];
          if (state.state != PodState::kWaiting) continue;
          ++questions;
          EXPECT_EQ(engine.WhyPending(pod).second, group.message);
          EXPECT_TRUE(ExamineJob(engine, KeyOf(engine.context().jobs[state.job])));
          AskAboutPod(engine, pod);
        }
      }
      EXPECT_EQ(engine.Finish().warnings, expected.warnings);
      EXPECT_EQ(paused.rows, plain.rows);
    }
    EXPECT_GT(questions, 10) << policy;
    EXPECT_GT(attempts, 0) << policy;
  }
}

TEST(PausedEngine, StandsAtTheTimeOrTheConditionThatWasAskedFor) {
  std::string yaml = ScenarioYaml("controlPlane: ideal, pools: [{name: node, count: 1, cpu: 4, memory: 8Gi}]");
  for (const char* name : {"a", "b", "c"}) yaml += PodYaml(name, "cpu: 3", "fakefleet/duration: 10m");
  const Scenario scenario = ScenarioOf(yaml);
  NullRecorder nowhere;
  Engine engine(scenario, {}, nowhere);

  engine.RunUntil(SimTime{minutes{9}});
  const std::vector<PendingGroup> groups = engine.PendingPods();
  ASSERT_EQ(groups.size(), 1);
  EXPECT_EQ(groups[0].pods.size(), 2);
  EXPECT_THAT(groups[0].message, testing::HasSubstr("1 Insufficient cpu"));

  EXPECT_TRUE(engine.RunUntil([&] { return engine.PendingPods().empty(); }));
  EXPECT_EQ(engine.context().loop.now(), SimTime{minutes{20}});
  EXPECT_FALSE(engine.RunUntil([] { return false; }));
  EXPECT_EQ(engine.Finish().metrics[Metric::kMakespan], 1800);
}

}  // namespace
}  // namespace fakefleet
