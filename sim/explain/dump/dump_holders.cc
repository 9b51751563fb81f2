#include <fmt/format.h>

#include <algorithm>

#include "sim/cluster/trial.h"
#include "sim/explain/dump/dump_causes.h"
#include "sim/explain/off_limits.h"
#include "sim/explain/what_if.h"

namespace fakefleet {
namespace {

std::optional<std::string_view> RevisionOf(const RunContext& context, PodId pod) {
  return FindLabel(context.catalog[context.cluster.pods()[pod].series].pod->labels, "pod-template-hash");
}

// NAMESPACE/NAME, whether or not the input has the Deployment. Empty if the pod is of none.
std::string DeploymentOf(const RunContext& context, PodId pod) {
  constexpr std::string_view kOwner = "ReplicaSet/";
  const auto revision = RevisionOf(context, pod);
  if (!revision) return {};
  const JobTemplate& job = *SourceOf(context, pod).job;
  std::string_view name = job.owner_reference;
  if (!name.starts_with(kOwner) || !name.ends_with(fmt::format("-{}", *revision))) return {};
  name = name.substr(kOwner.size(), name.size() - kOwner.size() - revision->size() - 1);
  return fmt::format("{}/{}", job.namespace_name, name);
}

// Unlike one that is starting or stopping, it will neither work nor go by itself.
bool IsStalled(const RunContext& context, PodId pod) {
  const DumpedStatus* const status = context.catalog[context.cluster.pods()[pod].series].dumped;
  return status != nullptr && status->is_stuck();
}

}  // namespace

DumpHolders::DumpHolders(Engine& engine) : engine_(engine), context_(engine.context()) {
  const Pods& pods = context_.cluster.pods();
  for (const PodId id : pods.ids()) {
    const Pod& pod = pods[id];
    const DumpedStatus* const status = pod.state == PodState::kGone ? nullptr : context_.catalog[pod.series].dumped;
    if (status == nullptr) continue;
    if (pod.node == kNo<NodeId>) {
      replicas_.try_emplace(DeploymentOf(context_, id));
    } else if (status->deletion || status->is_stuck()) {
      idle_[pod.node].push_back(id);
      if (!status->is_stuck()) leaving_[pod.node].push_back(id);
    }
  }
  replicas_.erase("");
  if (replicas_.empty()) return;
  for (const PodId id : pods.ids()) {
    if (pods[id].state != PodState::kRunning && pods[id].state != PodState::kStuck) continue;
    if (const auto own = replicas_.find(DeploymentOf(context_, id)); own != replicas_.end()) own->second.push_back(id);
  }
}

std::optional<DumpCause> DumpHolders::CauseOf(PodId waiting) {
  const Pod& pod = context_.cluster.pods()[waiting];
  if (pod.state != PodState::kWaiting || (idle_.empty() && replicas_.empty())) return std::nullopt;
  if (std::optional<QueueHold> hold = engine_.policy().discipline->QueueHolding(waiting)) {
    std::erase_if(hold->holders, [this](PodId holder) { return !IsStalled(context_, holder); });
    return IdleHolder(std::move(hold->holders), "a part of the quota that it lacks");
  }
  const auto [known, is_new] = known_.try_emplace({pod.shape, pod.only_node, DeploymentOf(context_, waiting)});
  std::optional<DumpCause>& cause = known->second;
  if (!is_new || engine_.framework().For(pod.shape).AnyNodePasses(waiting)) return cause;
  for (const PodsByNode* holders : {&leaving_, &idle_}) {
    if (!cause) cause = IdleHolder(InTheWay(waiting, *holders), "the room that it needs");
  }
  if (!cause) cause = Rollout(waiting);
  return cause;
}

std::vector<PodId> DumpHolders::InTheWay(PodId pod, const PodsByNode& candidates) const {
  const ShapePlugins& plugins = engine_.framework().For(context_.cluster.pods()[pod].shape);
  std::vector<PodId> fewest;
  for (const auto& [node, holders] : candidates) {
    if (fewest.size() == 1) break;
    if (!plugins.Filter(node, pod).eviction_could_help()) continue;
    Probe probe(context_.cluster);
    for (const PodId holder : holders) probe.Evict(holder);
    if (plugins.Filter(node, pod) != Verdict::kFeasible) continue;
    std::vector<PodId> needed;
    for (const PodId holder : holders) {
      probe.Return(holder, node);
      if (plugins.Filter(node, pod) == Verdict::kFeasible) continue;
      probe.UndoLast();
      needed.push_back(holder);
    }
    if (fewest.empty() || needed.size() < fewest.size()) fewest = std::move(needed);
  }
  return fewest;
}

std::optional<DumpCause> DumpHolders::IdleHolder(std::vector<PodId> holders, std::string_view of_what) const {
  if (holders.empty()) return std::nullopt;
  std::ranges::stable_partition(holders, [this](PodId holder) { return IsStalled(context_, holder); });
  const std::string name = context_.journal.NameOf(holders.front());
  const Workload& first = *SourceOf(context_, holders.front()).workload;
  DumpCause cause = OwnCause(first).value();
  cause.cause = fmt::format("{} is held by {}, which does no work: {}", of_what, name, cause.cause);
  if (holders.size() > 1) {
    const std::size_t more = holders.size() - 1;
    cause.cause +=
        fmt::format("; and by {} more idle pod{}, such as {}", more, Plural(more), context_.journal.NameOf(holders[1]));
  }
  if (first.history.status->deletion) {
    cause.kind = "terminating-holder";
    cause.title = "its room is held by a pod that is " + cause.title;
    if (!cause.fix.empty()) cause.fix = fmt::format("finish the deletion of {}: {}", name, cause.fix);
  } else {
    cause.kind = "idle-holder";
    cause.title = "its room is held by a pod that does not run";
    cause.fix = fmt::format("have the owner of {} withdraw it until it can run", name);
    cause.hurts = name + ", which loses its place";
  }
  cause.gone = std::move(holders);
  return cause;
}

std::optional<DumpCause> DumpHolders::Rollout(PodId pod) const {
  const auto deployment = replicas_.find(DeploymentOf(context_, pod));
  if (deployment == replicas_.end()) return std::nullopt;
  PodsByNode old;
  for (const PodId other : deployment->second) {
    if (RevisionOf(context_, other) != RevisionOf(context_, pod))
      old[context_.cluster.pods()[other].node].push_back(other);
  }
  std::vector<PodId> gone = InTheWay(pod, old);
  if (gone.empty()) return std::nullopt;
  // Those that the Deployment is short of already count against maxUnavailable too.
  const std::optional<Adoption>& adoption = SourceOf(context_, pod).workload->adoption;
  const std::size_t placed = deployment->second.size();
  const std::size_t wanted = adoption ? std::max<std::size_t>(adoption->owner->groups_at_once(), placed) : placed;
  const std::size_t unavailable = wanted - placed + gone.size();
  return DumpCause{
      .kind = "rollout",
      .title = "a rollout needs spare room",
      .cause = fmt::format("Deployment {} is in a rollout that needs spare room: this pod needs what the old pod {} "
                           "holds, and old pods stop only as new ones become ready",
                           deployment->first, context_.journal.NameOf(gone.front())),
      .fix = fmt::format("let old pods stop first: in the strategy of Deployment {}, set maxUnavailable: {} and "
                         "maxSurge: 0, or type: Recreate",
                         deployment->first, unavailable),
      .hurts = unavailable == wanted
                   ? "its service, which is down until a new pod is ready"
                   : fmt::format("its service, which has {} of {} pods during a rollout, and none with Recreate",
                                 wanted - unavailable, wanted),
      .gone = std::move(gone)};
}

}  // namespace fakefleet
