#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <span>

#include "sim/cluster/trial.h"
#include "sim/explain/dump/dump_causes.h"
#include "sim/explain/off_limits.h"
#include "sim/explain/what_if.h"

namespace fakefleet {
namespace {

bool IsIdle(const DumpedStatus& status) { return status.deletion || status.is_stuck(); }

// The Deployments that have a pod without a node, and pods of another revision than that.
std::set<Revision::Name> RolloutsIn(const Scenario& scenario) {
  std::multimap<Revision::Name, std::string_view> waiting;
  std::set<const JobTemplate*> seen;
  for (const Workload& pod : scenario.workloads) {
    if (pod.history.status == nullptr || !pod.named_node().empty() || !seen.insert(pod.job.get()).second) continue;
    if (const auto revision = RevisionOf(pod)) waiting.emplace(revision->deployment, revision->hash);
  }
  std::set<Revision::Name> rollouts;
  if (waiting.empty()) return rollouts;
  const JobTemplate* last = nullptr;  // Like pods mostly come together.
  for (const Workload& pod : scenario.workloads) {
    if (std::exchange(last, pod.job.get()) == pod.job.get()) continue;
    const auto revision = RevisionOf(pod);
    if (!revision) continue;
    const auto [first, end] = waiting.equal_range(revision->deployment);
    if (std::any_of(first, end, [&](const auto& each) { return each.second != revision->hash; })) {
      rollouts.insert(revision->deployment);
    }
  }
  return rollouts;
}

void AddAmounts(std::span<const ResourceAmount> amounts, std::int64_t times, std::vector<ResourceAmount>& sums) {
  for (const auto [resource, amount] : amounts) {
    auto sum = std::ranges::find(sums, resource, &ResourceAmount::resource);
    if (sum == sums.end()) sum = sums.insert(sum, {resource, Amount{}});
    sum->amount += amount * times;
  }
}

// Unlike one that is starting or stopping, it will neither work nor go by itself.
bool IsStalled(const RunContext& context, PodId pod) {
  const DumpedStatus* const status = context.catalog[context.cluster.pods()[pod].series].dumped;
  return status != nullptr && status->is_stuck();
}

}  // namespace

bool MayHaveHolders(const Scenario& scenario) {
  const auto is_idle = [](const Workload& pod) { return pod.history.status && IsIdle(*pod.history.status); };
  return std::ranges::any_of(scenario.workloads, is_idle) || !RolloutsIn(scenario).empty();
}

DumpHolders::DumpHolders(Engine& engine) : engine_(engine), context_(engine.context()) {
  for (const Revision::Name& deployment : RolloutsIn(context_.cluster.scenario())) replicas_.try_emplace(deployment);
  const Pods& pods = context_.cluster.pods();
  for (const PodId id : pods.ids()) {
    const Pod& pod = pods[id];
    if (pod.state == PodState::kGone || pod.node == kNo<NodeId>) continue;
    if (const DumpedStatus* const status = context_.catalog[pod.series].dumped; status != nullptr && IsIdle(*status)) {
      Add(id, idle_);
      if (!status->is_stuck()) Add(id, leaving_);
    }
    if (replicas_.empty() || (pod.state != PodState::kRunning && pod.state != PodState::kStuck)) continue;
    const auto revision = RevisionOf(*SourceOf(context_, id).workload);
    const auto own = revision ? replicas_.find(revision->deployment) : replicas_.end();
    if (own != replicas_.end()) own->second.push_back(id);
  }
}

void DumpHolders::Add(PodId pod, PodsByNode& candidates) const {
  Candidates& on_node = candidates[context_.cluster.pods()[pod].node];
  on_node.pods.push_back(pod);
  AddAmounts(context_.cluster.ShapeOf(pod).booked, 1, on_node.room);
}

std::optional<DumpCause> DumpHolders::OfRoom(PodId waiting) {
  for (const PodsByNode* candidates : {&leaving_, &idle_}) {
    std::vector<PodId> holders = InTheWay(waiting, *candidates);
    if (holders.empty()) continue;
    const NodeId node = context_.cluster.pods()[holders.front()].node;
    for (PodsByNode* each : {&leaving_, &idle_}) {
      if (const auto on_node = each->find(node); on_node != each->end())
        AddAmounts(context_.cluster.ShapeOf(waiting).booked, -1, on_node->second.room);
    }
    return IdleHolder(std::move(holders), "the room that it needs");
  }
  return OldPods(waiting);
}

std::optional<DumpCause> DumpHolders::OfQuota(std::vector<PodId> holders) const {
  std::erase_if(holders, [this](PodId holder) { return !IsStalled(context_, holder); });
  return IdleHolder(std::move(holders), "a part of the quota that it lacks");
}

std::optional<DumpCause> DumpHolders::OfRecreation(const Workload& owner) const {
  if (owner.rollout == nullptr || !owner.rollout->awaits_old_pods) return std::nullopt;
  std::vector<PodId> old;
  for (const auto& [node, candidates] : idle_) {
    std::ranges::copy_if(candidates.pods, std::back_inserter(old),
                         [&](PodId pod) { return SourceOf(context_, pod).workload->rollout == owner.rollout; });
  }
  std::optional<DumpCause> cause = IdleHolder(std::move(old), "its place");
  if (cause) cause->title = "its Deployment makes no new pod until the old ones are gone";
  return cause;
}

std::vector<PodId> DumpHolders::InTheWay(PodId pod, const PodsByNode& candidates) const {
  const ShapePlugins& plugins = engine_.framework().For(context_.cluster.pods()[pod].shape);
  std::vector<PodId> fewest;
  for (const auto& entry : candidates) {
    if (fewest.size() == 1) break;
    const NodeId node = entry.first;
    const std::vector<PodId>& holders = entry.second.pods;
    const auto free = [&](ResourceId resource) {
      const auto more = std::ranges::find(entry.second.room, resource, &ResourceAmount::resource);
      return context_.cluster.Free(node, resource) + (more == entry.second.room.end() ? Amount{} : more->amount);
    };
    if (CountSlots(plugins, node, free, 1) == 0 || !plugins.Filter(node, pod).eviction_could_help()) continue;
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

std::optional<DumpCause> DumpHolders::OldPods(PodId pod) {
  if (replicas_.empty()) return std::nullopt;
  const Workload& workload = *SourceOf(context_, pod).workload;
  const auto revision = RevisionOf(workload);
  const auto deployment = revision ? replicas_.find(revision->deployment) : replicas_.end();
  if (deployment == replicas_.end()) return std::nullopt;
  // Nothing makes way for a pod that is itself of an old revision.
  const std::string_view newest = workload.rollout ? std::string_view(workload.rollout->newest_hash) : "";
  if (!newest.empty() && newest != revision->hash) return std::nullopt;
  const auto [known, is_new] =
      rollouts_.try_emplace({revision->deployment, revision->hash, context_.cluster.pods()[pod].shape});
  if (!is_new) return known->second;
  PodsByNode old;
  std::int64_t available = 0;
  for (const PodId other : deployment->second) {
    const bool is_old = RevisionOf(*SourceOf(context_, other).workload).value().hash != revision->hash;
    if (is_old) Add(other, old);
    if (is_old || context_.cluster.pods()[other].state == PodState::kRunning) ++available;
  }
  std::vector<PodId> gone = InTheWay(pod, old);
  if (gone.empty()) return std::nullopt;
  DumpCause cause = RolloutCause(workload, context_.journal.NameOf(gone.front()), std::ssize(gone), available);
  cause.gone = std::move(gone);
  return known->second = std::move(cause);
}

}  // namespace fakefleet
