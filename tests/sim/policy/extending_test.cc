// The worked examples of docs/extending.md.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "sim/engine/engine.h"
#include "sim/policy/gangs/gang_discipline.h"
#include "sim/policy/gangs/gang_lines.h"
#include "sim/policy/quota/gate.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

// Takes the first node that passes kube-scheduler's filters.
class FirstNode : public Placement {
 public:
  explicit FirstNode(const PolicyContext& context) : context_(context) {}

  std::optional<Spot> Choose(PodId pod) override {
    const ShapePlugins& plugins = context_.framework.For(context_.cluster.pods()[pod].shape);
    for (const NodeId node : plugins.NodesFor(pod)) {
      if (plugins.Filter(node, pod) == Verdict::kFeasible) return Spot{node};
    }
    return std::nullopt;
  }

 private:
  PolicyContext context_;
};

std::unique_ptr<Placement> MakeFirstNode(const PolicyContext& context) { return std::make_unique<FirstNode>(context); }

// Starts whole jobs, the newest first. One that does not fit blocks nobody.
class NewestFirst : public GangDiscipline {
 public:
  NewestFirst(const PolicyContext& context, Placement& placement)
      : GangDiscipline(context, placement), lines_(gangs()) {}

 private:
  void Enqueue(GangId id) override { lines_.Insert(id, -std::int64_t{JobOf(id).serial}); }
  void Dequeue(GangId id) override { lines_.Erase(id); }
  void Decide() override {
    lines_.Walk([this](GangShapeId shape) { return !room().IsBlocked(shape); },
                [this](GangId id) { return TryStart(id) ? Then::kNext : Then::kSkipLine; });
  }

  GangLines<std::int64_t> lines_;  // The least key goes first.
};

std::unique_ptr<Discipline> MakeNewestFirst(const PolicyContext& context, Placement& placement) {
  return std::make_unique<NewestFirst>(context, placement);
}

// Admits two jobs at a time, the oldest first.
class TwoAtATime : public QuotaSystem {
 public:
  TwoAtATime(const PolicyContext& /*context*/, QuotaGate& gate) : gate_(gate) {}

  [[nodiscard]] bool Manages(const JobTemplate& job) const override { return job.namespace_name == "default"; }
  void Enqueue(GangId job) override { pending_[gate_.jobs()[job].arrival] = job; }
  void Dequeue(GangId job) override { pending_.erase(gate_.jobs()[job].arrival); }
  void Recharge(GangId job) override { admitted_.insert(job); }
  void Release(GangId job) override { admitted_.erase(job); }
  bool AdmitJobs() override {
    if (pending_.empty() || admitted_.size() >= 2) return false;
    gate_.Admit(pending_.begin()->second);
    return true;
  }
  std::optional<std::pair<std::string, std::string>> WhyPending(GangId /*job*/) override {
    return std::pair("TooManyJobs", "two jobs are admitted already");
  }

 private:
  QuotaGate& gate_;
  std::map<std::uint32_t, GangId> pending_;
  std::set<GangId> admitted_;
};

class BindLog : public ControlPlaneCalls {
 public:
  explicit BindLog(const RunContext& run) : run_(run) {}

  void Bind(PodId pod) override {
    binds.push_back(run_.journal.NameOf(pod) + " on " + run_.cluster.nodes().Name(run_.cluster.pods()[pod].node));
  }
  void Reserve(PodId /*pod*/) override { ADD_FAILURE(); }
  void Unreserve(PodId /*pod*/) override { ADD_FAILURE(); }
  void DeletePods(JobId /*job*/, std::string_view /*message*/) override { ADD_FAILURE(); }
  void Requeue(JobId /*job*/, std::string_view /*message*/) override { ADD_FAILURE(); }
  void Preempt(PodId /*victim*/, PodId /*preemptor*/) override { ADD_FAILURE(); }
  SimTime UpdateStatus() override { return {}; }

  std::vector<std::string> binds;

 private:
  const RunContext& run_;
};

// The examples are not in the table of policies, so the pods are gated from the run's own and handed over afterwards.
std::vector<std::string> BindsOfThreePods(MakeDiscipline make) {
  std::string yaml = ScenarioYaml("pools: [{name: node, count: 2, cpu: 4, memory: 8Gi}]");
  for (const char* name : {"a", "b", "c"}) yaml += PodYaml(name, "cpu: 3", "", "schedulingGates: [{name: wait}]");
  const Scenario scenario = ScenarioOf(yaml);
  NullRecorder nowhere;
  Engine engine(scenario, {}, nowhere);
  engine.RunUntil(SimTime{});

  const RunContext& run = engine.context();
  Sampling sampling = engine.sampling();
  BindLog log(run);
  const PolicyContext context{run.cluster, engine.framework(), sampling,           run.loop, log,  engine.slots(),
                              run.catalog, run.jobs,           scenario.scheduler, nullptr,  false};
  const auto placement = MakeFirstNode(context);
  const auto discipline = make(context, *placement);
  for (const PodId pod : run.cluster.pods().ids()) {
    run.cluster.pods()[pod].state = PodState::kWaiting;
    discipline->OnPodWaiting(pod);
  }
  discipline->Schedule();
  return log.binds;
}

TEST(Extending, TheExamplesPutTheNewestJobsOnTheFirstNodes) {
  EXPECT_THAT(BindsOfThreePods(MakeNewestFirst), ::testing::ElementsAre("default/c on node-0", "default/b on node-1"));
}

TEST(Extending, TheQuotaSystemKeepsTheThirdJobFromTheDiscipline) {
  const MakeDiscipline gated = [](const PolicyContext& context, Placement& placement) {
    return MakeGate(context, placement, NewQuotaSystem<TwoAtATime>, MakeNewestFirst);
  };
  EXPECT_THAT(BindsOfThreePods(gated), ::testing::ElementsAre("default/b on node-0", "default/a on node-1"));
}

std::string SourceFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(FAKEFLEET_SOURCE_DIR "/" + path).rdbuf();
  return text.str();
}

std::string WithoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

TEST(Extending, TheManualShowsTheCodeThatIsTested) {
  const std::string page = SourceFile("docs/extending.md");
  std::string code;
  for (const char* path : {"tests/sim/policy/extending_test.cc", "tests/sim/control/controllers/workload_kind_test.cc",
                           "tests/sim/scheduler/own_plugins_test.cc", "models/hardware/gpu_vendors.cc"}) {
    code += WithoutSpaces(SourceFile(path));
  }
  const std::string fence = "```cpp\n";
  int examples = 0;
  for (std::size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at), ++examples) {
    at += fence.size();
    EXPECT_THAT(code, ::testing::HasSubstr(WithoutSpaces(page.substr(at, page.find("```", at) - at))));
  }
  EXPECT_GE(examples, 6);
}

}  // namespace
}  // namespace fakefleet
