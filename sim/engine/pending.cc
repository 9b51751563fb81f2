#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/engine/engine.h"
#include "sim/policy/ignored_queues.h"
#include "sim/scheduler/preemption.h"

namespace fakefleet {
namespace {

using ReasonAndMessage = std::pair<std::string, std::string>;

// The reasons of a pod that waits only for the control plane.
constexpr const char *kBinding = "Binding", *kQueued = "Queued";

// Absent if it is up to the nodes.
std::optional<ReasonAndMessage> WhyNotTried(const RunContext& context, const Policy& policy, const Throttles* throttles,
                                            PodId id) {
  const Pod& pod = context.cluster.pods()[id];
  if (pod.state == PodState::kHeld) {
    const std::string& node = context.catalog[pod.series].pod->node_name;
    if (const PodSeries& series = context.catalog[pod.series]; series.dumped != nullptr) {
      if (series.dumped->blames_volumes()) return {{series.dumped->reason, series.dumped->message}};
      if (series.dumped->lacks_scheduler)
        return {{"NoScheduler", fmt::format("no scheduler is named {}", series.pod->scheduler_name)}};
    }
    if (node.empty()) return {{"SchedulingGated", "Scheduling is blocked due to non-empty scheduling gates"}};
    return {{"NodeNotFound", fmt::format("the pod names the node {}, which does not exist", node)}};
  }
  // Once the cluster has filled up, what an extender said earlier is no longer the reason.
  const PlacementRefusal* const refusal = policy.placement->RefusalOf(id);
  if (refusal != nullptr && context.framework.For(pod.shape).AnyNodePasses(id)) {
    return {{refusal->is_error ? "SchedulerError" : "Unschedulable", refusal->message}};
  }
  if (auto why = policy.discipline->WhyWaiting(id); why || pod.state != PodState::kAssumed) return why;
  if (throttles == nullptr) return {{kBinding, "a node is chosen, and kept for the pod"}};
  const ComponentUse& limit = throttles->Holding(id);
  return {{kBinding, fmt::format("a node is chosen, but {}{} delays the bind", limit.name,
                                 limit.requests ? "'s API rate limit" : "")}};
}

ReasonAndMessage WhyNotPlaced(Cluster& cluster, Framework& framework, PodId pod) {
  const ShapePlugins& plugins = framework.For(cluster.pods()[pod].shape);
  if (plugins.AnyNodePasses(pod)) {
    return {kQueued, "a node has room, but the scheduler has not yet come to the pod"};
  }
  return {"Unschedulable", UnschedulableMessage(plugins, cluster, pod)};
}

// Pods whose answers differ only in their names share a reason.
void AddRefusals(const RunContext& context, std::span<const RefusedPods> all, std::vector<PendingReason>& reasons) {
  std::map<std::string_view, std::size_t> by_text;
  for (const RefusedPods& refused : all) {
    const std::string_view text = std::string_view(refused.message).substr(refused.message.find(" is "));
    const auto [entry, is_new] = by_text.try_emplace(text, reasons.size());
    if (is_new) {
      reasons.push_back({.message = std::string(kRefusalMark) + refused.message,
                         .example = refused.example,
                         .job = refused.is_retried ? context.journal.NameOf(refused.job) : ""});
    }
    reasons[entry->second].pods += refused.replicas.size();
  }
}

}  // namespace

std::optional<ReasonAndMessage> Engine::WhyHeldBack(PodId id) {
  return WhyNotTried(context_, policy_, throttles_.get(), id);
}

ReasonAndMessage Engine::WhyPending(PodId id) {
  const std::optional<ReasonAndMessage> why = WhyNotTried(context_, policy_, throttles_.get(), id);
  return why ? *why : WhyNotPlaced(cluster_, framework_, id);
}

std::vector<PendingGroup> Engine::PendingPods() {
  std::vector<PendingGroup> groups;
  std::map<ReasonAndMessage, std::size_t> by_text;
  std::map<ShapeId, std::size_t> by_shape;
  const auto find = [&](const ReasonAndMessage& why) {
    const auto [entry, is_new] = by_text.try_emplace(why, groups.size());
    if (is_new) groups.push_back({why.first, why.second});
    return entry->second;
  };
  const auto group_of = [&](PodId id, const Pod& pod) {
    if (const auto why = WhyNotTried(context_, policy_, throttles_.get(), id)) return find(*why);
    const bool fares_as_its_shape = pod.nominated == kNo<NodeId> && pod.only_node == kNo<NodeId>;
    if (!fares_as_its_shape) return find(WhyNotPlaced(cluster_, framework_, id));
    const auto [entry, is_new] = by_shape.try_emplace(pod.shape);
    if (is_new) entry->second = find(WhyNotPlaced(cluster_, framework_, id));
    return entry->second;
  };
  for (const PodId id : cluster_.pods().ids()) {
    const Pod& pod = cluster_.pods()[id];
    if (pod.state != PodState::kHeld && pod.state != PodState::kWaiting && pod.state != PodState::kAssumed) continue;
    const std::size_t group = group_of(id, pod);
    groups[group].pods.push_back(id);
  }
  return groups;
}

std::vector<PendingReason> Engine::RecordPendingPods() {
  Pods& pods = cluster_.pods();
  for (const PendingGroup& group : PendingPods()) {
    const MessageId message = journal_.Intern(group.reason, group.message);
    for (const PodId id : group.pods) pods[id].message = message;
    if (!throttles_ || (group.reason != kBinding && group.reason != kQueued)) continue;
    for (const PodId id : group.pods) throttles_->CutShort(id);
  }

  // A pod can also be Pending on its node, with the kubelet's message.
  struct Tally {
    std::uint64_t pods = 0;
    PodId first{};
  };
  std::map<MessageId, Tally> tallies;
  for (const PodId id : pods.ids()) {
    if (pods[id].state == PodState::kGone || pods[id].phase != PodPhase::kPending) continue;
    Tally& tally = tallies[pods[id].message];
    if (tally.pods++ == 0 || pods[id].serial < pods[tally.first].serial) tally.first = id;
  }

  std::vector<PendingReason> reasons;
  reasons.reserve(tallies.size());
  for (const auto& [message, tally] : tallies) {
    const JobId job = pods[tally.first].job;
    const bool is_gang = job_table_[job].pods.size() > 1;
    std::string text = journal_.StatusOf({.message = message}).message;
    if (text.find("taint") != std::string::npos && LacksItsQueue(scenario_, *catalog_[job_table_[job].series].job)) {
      text += fmt::format("\nIts job {}.", kUnknownQueueCause);
    }
    reasons.push_back({.message = std::move(text),
                       .pods = tally.pods,
                       .example = journal_.NameOf(tally.first),
                       .job = is_gang ? journal_.NameOf(job) : ""});
  }
  AddRefusals(context_, Refused(), reasons);
  std::ranges::stable_sort(reasons, std::greater{}, &PendingReason::pods);
  return reasons;
}

}  // namespace fakefleet
