#include "sim/engine/pending.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/policy/ignored_queues.h"
#include "sim/scheduler/capacity.h"
#include "sim/scheduler/preemption.h"

namespace fakefleet {
namespace {

// Words the messages of Pending pods, each once for all the pods that share it.
class PendingMessages {
 public:
  PendingMessages(const RunContext& context, Framework& framework, Discipline& discipline)
      : context_(context),
        framework_(framework),
        discipline_(discipline),
        of_shape_(context.cluster.shapes().size(), kNo<MessageId>) {}

  MessageId Of(PodId id) {
    const Pod& pod = context_.cluster.pods()[id];
    if (pod.state == PodState::kHeld) return WhyHeld(*context_.catalog[pod.series].pod);
    // The scheduler is done with any other, and it keeps the message that it has.
    if (pod.state != PodState::kWaiting && pod.state != PodState::kAssumed) return pod.message;
    if (const auto why = discipline_.WhyWaiting(id)) return context_.journal.Intern(why->first, why->second);
    if (pod.state == PodState::kAssumed) return WhyNotBound();
    const bool fares_as_its_shape = pod.nominated == kNo<NodeId> && pod.only_node == kNo<NodeId>;
    if (!fares_as_its_shape) return WhyNotPlaced(id);
    if (of_shape_[pod.shape] == kNo<MessageId>) of_shape_[pod.shape] = WhyNotPlaced(id);
    return of_shape_[pod.shape];
  }

 private:
  [[nodiscard]] MessageId WhyHeld(const PodTemplate& pod) const {
    if (pod.node_name.empty()) {
      return context_.journal.Intern("SchedulingGated", "Scheduling is blocked due to non-empty scheduling gates");
    }
    return context_.journal.Intern("NodeNotFound",
                                   fmt::format("the pod names the node {}, which does not exist", pod.node_name));
  }

  MessageId WhyNotBound() {
    if (of_assumed_ == kNo<MessageId>) {
      of_assumed_ =
          context_.journal.Intern("Binding", "a node is chosen, but the scheduler's API rate limit delays the bind");
    }
    return of_assumed_;
  }

  MessageId WhyNotPlaced(PodId pod) {
    const ShapePlugins& plugins = framework_.For(context_.cluster.pods()[pod].shape);
    if (AnyNodePasses(plugins, context_.cluster.nodes(), pod)) {
      return context_.journal.Intern("Queued", "a node has room, but the scheduler has not yet come to the pod");
    }
    return context_.journal.Intern("Unschedulable", UnschedulableMessage(plugins, context_.cluster, pod));
  }

  const RunContext& context_;
  Framework& framework_;
  Discipline& discipline_;
  IdVector<ShapeId, MessageId> of_shape_;
  MessageId of_assumed_ = kNo<MessageId>;
};

}  // namespace

std::vector<PendingReason> ExplainPendingPods(const RunContext& context, Framework& framework, Discipline& discipline) {
  struct Tally {
    std::uint64_t pods = 0;
    PodId first{};
  };
  std::map<MessageId, Tally> tallies;
  PendingMessages messages(context, framework, discipline);
  Pods& pods = context.cluster.pods();
  for (const PodId id : pods.ids()) {
    Pod& pod = pods[id];
    if (pod.state == PodState::kGone || pod.phase != PodPhase::kPending) continue;
    pod.message = messages.Of(id);
    Tally& tally = tallies[pod.message];
    if (tally.pods++ == 0 || pod.serial < pods[tally.first].serial) tally.first = id;
  }

  std::vector<PendingReason> reasons;
  reasons.reserve(tallies.size());
  for (const auto& [message, tally] : tallies) {
    const JobId job = pods[tally.first].job;
    const bool is_gang = context.jobs[job].pods.size() > 1;
    std::string text = context.journal.StatusOf({.message = message}).message;
    if (text.find("taint") != std::string::npos &&
        LacksItsQueue(context.cluster.scenario(), *context.catalog[context.jobs[job].series].job)) {
      text += fmt::format("\nIts job {}.", kUnknownQueueCause);
    }
    reasons.push_back({.message = std::move(text),
                       .pods = tally.pods,
                       .example = context.journal.NameOf(tally.first),
                       .job = is_gang ? context.journal.NameOf(job) : ""});
  }
  std::ranges::stable_sort(reasons, std::greater{}, &PendingReason::pods);
  return reasons;
}

}  // namespace fakefleet
