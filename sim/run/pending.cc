#include "sim/run/pending.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/kube/preemption.h"

namespace fakefleet {
namespace {

MessageId WhyHeld(const PodTemplate& pod, Journal& journal) {
  if (pod.node_name.empty()) {
    return journal.Intern("SchedulingGated", "Scheduling is blocked due to non-empty scheduling gates");
  }
  return journal.Intern("NodeNotFound", fmt::format("the pod names the node {}, which does not exist", pod.node_name));
}

MessageId WhyWaiting(PodId pod, const RunContext& context, Judge& judges) {
  const ShapeJudge& judge = judges.For(context.cluster.pods()[pod].shape);
  const NodeId only = context.cluster.pods()[pod].only_node;
  for (const NodeId each : IdsBelow<NodeId>(only == kNo<NodeId> ? context.cluster.nodes().size() : 1)) {
    const NodeId node = only == kNo<NodeId> ? each : only;
    if (judge.Filter(node, pod) == Verdict::kFeasible) {
      return context.journal.Intern("Queued", "a node has room, but the scheduler has not yet come to the pod");
    }
  }
  return context.journal.Intern("Unschedulable", UnschedulableMessage(judge, context.cluster, pod));
}

}  // namespace

std::vector<PendingReason> ExplainPendingPods(const RunContext& context, Judge& judge, Discipline& discipline) {
  struct Tally {
    std::uint64_t pods = 0;
    PodId first{};
  };
  std::map<MessageId, Tally> tallies;
  IdVector<ShapeId, MessageId> of_shape(context.cluster.shapes().size(), kNo<MessageId>);
  MessageId of_assumed = kNo<MessageId>;
  Pods& pods = context.cluster.pods();
  for (const PodId id : pods.ids()) {
    Pod& pod = pods[id];
    if (pod.state == PodState::kGone || pod.phase != PodPhase::kPending) continue;
    if (pod.state == PodState::kHeld) {
      pod.message = WhyHeld(*context.catalog[pod.series].pod, context.journal);
    } else if (const auto why = pod.state == PodState::kWaiting || pod.state == PodState::kAssumed
                                    ? discipline.WhyWaiting(id)
                                    : std::nullopt) {
      pod.message = context.journal.Intern(why->first, why->second);
    } else if (pod.state == PodState::kAssumed) {
      if (of_assumed == kNo<MessageId>) {
        of_assumed =
            context.journal.Intern("Binding", "a node is chosen, but the scheduler's API rate limit delays the bind");
      }
      pod.message = of_assumed;
    } else if (pod.state == PodState::kWaiting && (pod.nominated != kNo<NodeId> || pod.only_node != kNo<NodeId>)) {
      pod.message = WhyWaiting(id, context, judge);
    } else if (pod.state == PodState::kWaiting) {
      if (of_shape[pod.shape] == kNo<MessageId>) of_shape[pod.shape] = WhyWaiting(id, context, judge);
      pod.message = of_shape[pod.shape];
    }
    Tally& tally = tallies[pod.message];
    if (tally.pods++ == 0 || pod.serial < pods[tally.first].serial) tally.first = id;
  }

  std::vector<PendingReason> reasons;
  reasons.reserve(tallies.size());
  for (const auto& [message, tally] : tallies) {
    const JobId job = pods[tally.first].job;
    const bool is_gang = context.jobs[job].seats.all().size() > 1;
    reasons.push_back({.message = context.journal.StatusOf({.message = message}).message,
                       .pods = tally.pods,
                       .example = context.journal.NameOf(tally.first),
                       .job = is_gang ? context.journal.NameOf(job) : ""});
  }
  std::ranges::stable_sort(reasons, std::greater{}, &PendingReason::pods);
  return reasons;
}

}  // namespace fakefleet
