#include "sim/control/taint_evictions.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace fakefleet {

Stay StayOf(const RunContext& context, PodId id) {
  const Cluster& cluster = context.cluster;
  const Pod& pod = cluster.pods()[id];
  const PodSeries& series = context.catalog[pod.series];
  const Machine& machine = *cluster.nodes().KindOf(pod.node).machine;
  // A static pod belongs to its kubelet, and runs on whatever the API server deletes.
  if (!machine.evicts_pods() || context.catalog[series.job_series].job->is_static_pod()) return {};
  // The shape has what a queue has added, but nothing of a pod that names its node.
  std::vector<Toleration> tolerations =
      (series.pod->node_name.empty() ? cluster.shapes().RulesOf(pod.shape) : *series.pod).tolerations;
  AddDefaultTolerations(tolerations);  // A job without a manifest has met no API server.
  Stay stay;
  for (const Taint& taint : machine.node().taints) {
    if (taint.effect != TaintEffect::kNoExecute) continue;
    const auto first = std::ranges::find_if(tolerations, [&](const Toleration& t) { return t.Tolerates(taint); });
    const Duration length = first == tolerations.end() ? Duration{} : first->length;
    if (length < stay.length) stay = {length, &taint};
  }
  return stay;
}

TaintEvictions::TaintEvictions(const RunContext& context, PodObservers& observers,
                               std::function<void(PodId, const Taint&)> evict)
    : context_(context), observers_(observers) {
  const auto fire = [this, evict = std::move(evict)](TimerSubject subject) {
    const PodId id{subject.id};
    const auto due = due_.find(id);
    if (due == due_.end() || due->second != context_.loop.now()) return false;
    due_.erase(due);
    if (context_.cluster.pods()[id].state == PodState::kTerminating) return false;
    evict(id, *StayOf(context_, id).taint);
    return true;
  };
  is_due_ = context.loop.Register(Stage::kFault, fire);
  is_due_yet_again_ = context.loop.RegisterBackground(Stage::kFault, fire);
  for (const NodeId node : context.cluster.nodes().ids()) WatchIfTainted(node);
}

void TaintEvictions::WatchIfTainted(NodeId node) {
  if (is_watching_ || !context_.cluster.nodes().KindOf(node).machine->evicts_pods()) return;
  is_watching_ = true;
  observers_.Add(*this);
}

void TaintEvictions::Plan(PodId id, Duration stay, TimerKind kind) {
  // The first tick, so that the scheduler's first attempts see the input as it stands.
  const SimTime due = std::max(context_.loop.now() + stay, SimTime{Duration{1}});
  due_[id] = due;
  context_.loop.Post(due, kind, {static_cast<std::uint32_t>(id)});
}

void TaintEvictions::OnPodBound(PodId id) {
  // A replacement may come back to the same node for ever. That must neither stop the clock nor keep the run going.
  constexpr std::uint32_t kMostRounds = 1000;
  constexpr Duration kShortestRound = std::chrono::seconds{1};
  const Duration stay = StayOf(context_, id).length;
  if (stay == kForever) return;
  const Pod& pod = context_.cluster.pods()[id];
  const Job& group = context_.jobs[pod.job];
  const std::uint32_t round = ++rounds_[{pod.series, group.copy, group.index, pod.position}];
  Plan(id, round == 1 ? stay : std::max(stay, kShortestRound), round > kMostRounds ? is_due_yet_again_ : is_due_);
}

void TaintEvictions::OnNodeChanged(NodeId node) {
  WatchIfTainted(node);
  if (!is_watching_) return;
  for (const PodId id : context_.cluster.PodsOn(node)) {
    if (context_.cluster.pods()[id].bound == kNever) continue;
    const Duration stay = StayOf(context_, id).length;
    // As in the controller, only a taint that is not tolerated at all brings a planned eviction forward.
    if (stay == kForever) {
      due_.erase(id);
    } else if (stay == Duration{} || !due_.contains(id)) {
      Plan(id, stay, is_due_);
    }
  }
}

}  // namespace fakefleet
