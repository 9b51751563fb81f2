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
  void AddNode(const std::string& what, GpuShare gpus, const std::string& node) {
    if (gpus == GpuShare{}) return;
    std::vector<std::string>& nodes = Add(what, gpus).nodes;
    if (nodes.empty() || nodes.back() != node) nodes.push_back(node);
  }
  void AddPod(const std::string& what, GpuShare gpus, const RunContext& context, PodId pod) {
    GpuPart& part = Add(what, gpus);
    part.pods.push_back(context.journal.NameOf(pod));
    const Pod& held = context.cluster.pods()[pod];
    const bool is_in_a_group = held.phase == PodPhase::kPending && held.state != PodState::kTerminating;
    if (is_in_a_group || part.fix) return;
    if (const auto cause = OwnCause(*SourceOf(context, pod).workload); cause && !cause->fix.empty()) {
      part.detail = part.pods.back() + ": " + cause->cause;
      part.fix = Advice(cause->fix, cause->hurts);
    }
  }
  [[nodiscard]] GpuShare gpus() const { return gpus_; }

  GpuAccount TakeAs(Metric metric) {
    GpuAccount account{.metric = metric, .gpus = gpus_};
    for (auto& [what, part] : parts_) account.parts.push_back(std::move(part));
    std::ranges::stable_sort(account.parts, std::greater{}, &GpuPart::gpus);
    return account;
  }

 private:
  GpuPart& Add(const std::string& what, GpuShare gpus) {
    GpuPart& part = parts_.try_emplace(what, GpuPart{.what = what}).first->second;
    part.gpus += gpus;
    gpus_ += gpus;
    return part;
  }

  std::map<std::string, GpuPart> parts_;
  GpuShare gpus_;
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

}  // namespace

std::vector<GpuAccount> AccountForGpus(const Engine& engine, const IdVector<NodeId, GpuInterest>& interest) {
  const RunContext& context = engine.context();
  const Nodes& nodes = context.cluster.nodes();
  GpuParts working, held, down;
  std::vector<FreeGpus> idle;
  for (const NodeId node : nodes.ids()) {
    const Machine& machine = *nodes.KindOf(node).machine;
    GpuShare left = machine.gpus();
    if (left == GpuShare{}) continue;
    const std::string name = nodes.Name(node);
    if (IsNotReady(machine)) {
      down.AddNode("not Ready", left, name);
      continue;
    }
    const auto take = [&left](GpuShare most) {
      const GpuShare share = std::min(left, most);
      left -= share;
      return share;
    };
    context.cluster.ForEachPodOn(node, [&](PodId id) {
      const Pod& pod = context.cluster.pods()[id];
      const bool is_assumed = pod.state == PodState::kAssumed;
      const GpuShare gpus = take(is_assumed ? context.catalog[pod.series].gpus : engine.kubelets().GpusIn(pod.devices));
      if (gpus == GpuShare{}) return;
      if (const std::string why = WhyNotWorking(context, id); !why.empty()) {
        held.AddPod(why, gpus, context, id);
      } else {
        working.AddNode("in namespace " + context.catalog.NamespaceOf(pod.series), gpus, name);
      }
    });
    down.AddNode(machine.is_out_of_service() ? "cordoned" : "unhealthy or not offered",
                 take(engine.kubelets().DownOn(node)), name);
    if (left > GpuShare{}) idle.push_back({interest[node], left, node});
  }

  Levels levels = context.ledger.levels();
  levels.gpus_working = working.gpus();
  levels.gpus_allocated = working.gpus() + held.gpus();
  levels.gpus_assumed = {};
  levels.gpus_down = down.gpus();
  const UnworkedGpus unworked = levels.Unworked();
  std::vector<GpuAccount> accounts{working.TakeAs(Metric::kGpuHoursUseful), held.TakeAs(Metric::kGpuHoursHeld),
                                   down.TakeAs(Metric::kGpuHoursDown)};

  // The ledger divides idle GPUs by amount. Each account gets those that come nearest to what it means.
  std::ranges::sort(idle);
  auto next = idle.begin();
  for (auto [metric, left] : {std::pair{Metric::kGpuHoursPolicy, unworked.policy},
                              {Metric::kGpuHoursStranded, unworked.stranded},
                              {Metric::kGpuHoursFragmented, unworked.fragmented},
                              {Metric::kGpuHoursNoDemand, unworked.no_demand}}) {
    GpuParts parts;
    while (left > GpuShare{} && next != idle.end()) {
      const GpuShare share = std::min(left, next->gpus);
      const bool is_unused = engine.kubelets().HeldOn(next->node) == GpuShare{};
      parts.AddNode(is_unused ? "on unused nodes" : "on partly used nodes", share, nodes.Name(next->node));
      left -= share;
      next->gpus -= share;
      if (next->gpus == GpuShare{}) ++next;
    }
    accounts.push_back(parts.TakeAs(metric));
  }
  return accounts;
}

}  // namespace fakefleet
