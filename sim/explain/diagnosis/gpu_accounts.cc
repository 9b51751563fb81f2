#include "sim/explain/diagnosis/gpu_accounts.h"

#include <algorithm>
#include <map>
#include <string>

#include "models/kube/taint_meaning.h"
#include "sim/explain/dump/dump_causes.h"
#include "sim/explain/off_limits.h"

namespace fakefleet {
namespace {

class GpuParts {
 public:
  explicit GpuParts(const GpuResources& resources) : resources_(resources) {}

  void AddNode(GpuResourceId resource, const std::string& what, GpuShare gpus, const std::string& node) {
    if (gpus == GpuShare{}) return;
    std::vector<std::string>& nodes = Add(resource, what, gpus).nodes;
    if (nodes.empty() || nodes.back() != node) nodes.push_back(node);
  }
  void AddPod(GpuResourceId resource, const std::string& what, GpuShare gpus, const RunContext& context, PodId pod) {
    GpuPart& part = Add(resource, what, gpus);
    part.pods.push_back(context.journal.NameOf(pod));
    const Pod& held = context.cluster.pods()[pod];
    const bool is_in_a_group = held.phase == PodPhase::kPending && held.state != PodState::kTerminating;
    if (is_in_a_group || part.fix) return;
    if (const auto cause = OwnCause(*SourceOf(context, pod).workload); cause && !cause->fix.empty()) {
      part.detail = part.pods.back() + ": " + cause->cause;
      part.fix = Advice(cause->fix, cause->hurts);
    }
  }
  [[nodiscard]] const GpuShares& gpus() const { return gpus_; }

  GpuAccount TakeAs(Metric metric) {
    GpuAccount account{.metric = metric, .gpus = gpus_.total()};
    for (auto& [key, part] : parts_) account.parts.push_back(std::move(part));
    std::ranges::stable_sort(account.parts, std::greater{}, &GpuPart::gpus);
    return account;
  }

 private:
  GpuPart& Add(GpuResourceId resource, const std::string& what, GpuShare gpus) {
    const std::string& name = resources_.Name(resource);
    GpuPart& part = parts_.try_emplace({name, what}, GpuPart{.resource = name, .what = what}).first->second;
    part.gpus += gpus;
    gpus_.At(resource) += gpus;
    return part;
  }

  const GpuResources& resources_;
  std::map<std::pair<std::string, std::string>, GpuPart> parts_;
  GpuShares gpus_;
};

bool IsNotReady(const Machine& machine) {
  return !machine.node().is_ready || machine.state().failures > 0 ||
         std::ranges::any_of(machine.node().taints, MarksDeadNode);
}

// Empty if it works.
std::string WhyNotWorking(const RunContext& context, PodId id) {
  const Pod& pod = context.cluster.pods()[id];
  const Job& job = context.jobs[pod.job];
  if (pod.state == PodState::kTerminating) {
    const DumpedStatus* const dumped = context.catalog[pod.series].dumped;
    return dumped != nullptr && dumped->deletion && dumped->is_stuck() ? "stuck terminating" : "terminating";
  }
  if (pod.state == PodState::kAssumed) return "not yet bound";
  if (pod.state == PodState::kStuck) return context.journal.StatusOf({.message = pod.message}).reason;
  if (job.is_working()) return "";
  return job.stage == JobStage::kEnded ? "left by a job that has ended" : "waiting for the rest of their job";
}

struct FreeGpus {
  GpuInterest interest;
  GpuShare gpus;
  NodeId node;
  auto operator<=>(const FreeGpus&) const = default;
};

class GpuAccountant {
 public:
  explicit GpuAccountant(const Engine& engine) : context_(engine.context()), kubelets_(engine.kubelets()) {}

  void Add(NodeId node, GpuInterest interest) {
    kubelets_.GpusOn(node).ForEach([&](GpuResourceId resource, GpuShare gpus) {
      const GpuShare left = TakeBusy(node, resource, gpus);
      if (left > GpuShare{}) idle_.Reach(resource).push_back({interest, left, node});
    });
  }

  std::vector<GpuAccount> Close() && {
    Levels levels = context_.ledger.levels();
    levels.gpus_allocated = levels.gpus_working = working_.gpus();
    levels.gpus_allocated += held_.gpus();
    levels.gpus_assumed.Clear();
    levels.gpus_down = down_.gpus();
    std::vector<GpuAccount> accounts{working_.TakeAs(Metric::kGpuHoursUseful), held_.TakeAs(Metric::kGpuHoursHeld),
                                     down_.TakeAs(Metric::kGpuHoursDown)};

    // The ledger divides a resource's idle GPUs by amount. Each account gets those that come nearest to what it means.
    for (std::vector<FreeGpus>& idle : idle_) std::ranges::sort(idle, std::greater{});
    for (const auto& [metric, account] : {std::pair{Metric::kGpuHoursPolicy, &UnworkedGpus::policy},
                                          {Metric::kGpuHoursStranded, &UnworkedGpus::stranded},
                                          {Metric::kGpuHoursFragmented, &UnworkedGpus::fragmented},
                                          {Metric::kGpuHoursNoDemand, &UnworkedGpus::no_demand}}) {
      GpuParts parts(resources_);
      for (const GpuResourceId resource : IdsBelow<GpuResourceId>(idle_.size())) {
        TakeIdle(resource, levels.Unworked(resource).*account, parts);
      }
      accounts.push_back(parts.TakeAs(metric));
    }
    return accounts;
  }

 private:
  // Returns what is left of the node's `left` GPUs of the resource, after those that pods hold or that are down.
  GpuShare TakeBusy(NodeId node, GpuResourceId resource, GpuShare left) {
    const Machine& machine = *context_.cluster.nodes().KindOf(node).machine;
    const std::string name = context_.cluster.nodes().Name(node);
    if (IsNotReady(machine)) {
      down_.AddNode(resource, "not Ready", left, name);
      return {};
    }
    const auto take = [&](const GpuShares& most) {
      const GpuShare share = std::min(left, most[resource]);
      left -= share;
      return share;
    };
    context_.cluster.ForEachPodOn(node, [&](PodId id) {
      const Pod& pod = context_.cluster.pods()[id];
      const bool is_assumed = pod.state == PodState::kAssumed;
      const GpuShare gpus = take(is_assumed ? context_.catalog[pod.series].shares : kubelets_.SharesIn(pod.devices));
      if (gpus == GpuShare{}) return;
      if (const std::string why = WhyNotWorking(context_, id); !why.empty()) {
        held_.AddPod(resource, why, gpus, context_, id);
      } else {
        working_.AddNode(resource, "in namespace " + context_.catalog.NamespaceOf(pod.series), gpus, name);
      }
    });
    down_.AddNode(resource, machine.is_out_of_service() ? "cordoned" : "unhealthy or not offered",
                  take(kubelets_.DownOn(node)), name);
    return left;
  }

  void TakeIdle(GpuResourceId resource, GpuShare left, GpuParts& into) {
    for (std::vector<FreeGpus>& idle = idle_[resource]; left > GpuShare{} && !idle.empty();) {
      FreeGpus& next = idle.back();
      const GpuShare share = std::min(left, next.gpus);
      const bool is_unused = kubelets_.HeldOn(next.node).total() == GpuShare{};
      into.AddNode(resource, is_unused ? "on unused nodes" : "on partly used nodes", share,
                   context_.cluster.nodes().Name(next.node));
      left -= share;
      next.gpus -= share;
      if (next.gpus == GpuShare{}) idle.pop_back();
    }
  }

  const RunContext& context_;
  const Kubelets& kubelets_;
  const GpuResources& resources_ = context_.catalog.gpu_resources();
  GpuParts working_{resources_}, held_{resources_}, down_{resources_};
  IdVector<GpuResourceId, std::vector<FreeGpus>> idle_;
};

}  // namespace

std::vector<GpuAccount> AccountForGpus(const Engine& engine, const IdVector<NodeId, GpuInterest>& interest) {
  GpuAccountant accountant(engine);
  for (const NodeId node : engine.context().cluster.nodes().ids()) accountant.Add(node, interest[node]);
  return std::move(accountant).Close();
}

}  // namespace fakefleet
