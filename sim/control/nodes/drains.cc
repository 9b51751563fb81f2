#include "sim/control/nodes/drains.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/control/nodes/outages.h"

namespace fakefleet {

Drains::Drains(const RunContext& context, PodLifecycle& lifecycle) : context_(context), lifecycle_(lifecycle) {
  turn_ends_ = context.loop.Register(Stage::kFault, [this](TimerSubject subject) {
    Uncordon(context_, lifecycle_, NodeId{subject.id});
    DrainNext(subject.serial);
    return true;
  });
  retry_is_due_ = context.loop.Register(Stage::kController, [this](TimerSubject) {
    is_retry_due_ = false;
    for (Turn& turn : blocked_) {
      if (!Advance(turn)) continue;
      context_.journal.Event(
          "node/" + context_.cluster.nodes().Name(turn.node), "DrainResumed",
          fmt::format("the last pod is evicted after {}", FormatDuration(context_.loop.now() - turn.began)));
    }
    std::erase_if(blocked_, [](const Turn& turn) { return turn.pods.empty(); });
    return true;
  });
  // kubectl asks again every few seconds, which would keep a run going for ever.
  context.cluster.budgets().OnRelief([this] {
    if (!blocked_.empty() && !std::exchange(is_retry_due_, true)) {
      context_.loop.Post(context_.loop.now(), retry_is_due_);
    }
  });
}

void Drains::Apply(std::span<const NodeId> nodes, const DrainEvent& drain) {
  drains_.push_back({.nodes = {nodes.begin(), nodes.end()}, .each = drain.each});
  for (std::size_t started = 0; started < std::min<std::size_t>(drain.max_unavailable, nodes.size()); ++started) {
    DrainNext(static_cast<std::uint32_t>(drains_.size() - 1));
  }
}

void Drains::DrainNext(std::uint32_t drain) {
  Rolling& rolling = drains_[drain];
  const Cluster& cluster = context_.cluster;
  while (rolling.next < rolling.nodes.size() && !cluster.nodes().IsPresent(rolling.nodes[rolling.next])) ++rolling.next;
  if (rolling.next == rolling.nodes.size()) return;
  Turn turn{.node = rolling.nodes[rolling.next++], .drain = drain, .began = context_.loop.now()};
  EditNode(context_, lifecycle_, turn.node, "NodeDrained",
           fmt::format("the node is drained for {}", FormatDuration(rolling.each)),
           [](MachineState& state) { ++state.cordons; });
  for (const PodId pod : cluster.PodsOn(turn.node)) {
    const Job& job = context_.jobs[cluster.pods()[pod].job];
    if (!context_.catalog[job.series].job->serves_its_node()) turn.pods.push_back(cluster.pods().HandleOf(pod));
  }
  if (Advance(turn)) return;
  const PodId pod = turn.pods.front().id;
  context_.journal.Event(
      "node/" + cluster.nodes().Name(turn.node), "DrainBlocked",
      fmt::format("pod {} cannot be evicted: {}", context_.journal.NameOf(pod), cluster.budgets().WhyRefused(pod)));
  blocked_.push_back(std::move(turn));
}

bool Drains::Advance(Turn& turn) {
  std::vector<PodHandle> left;
  for (const PodHandle handle : turn.pods) {
    const Pod& pod = context_.cluster.pods()[handle.id];
    if (pod.serial != handle.serial || pod.state == PodState::kGone || pod.node != turn.node) continue;
    if (context_.cluster.budgets().AllowEviction({&handle.id, 1})) {
      lifecycle_.Evict(handle.id, context_.journal.Intern("Evicted", "the pod's node was drained"));
    } else {
      left.push_back(handle);
    }
  }
  turn.pods = std::move(left);
  if (!turn.pods.empty()) return false;
  const SimTime now = context_.loop.now();
  context_.loop.Post(now + drains_[turn.drain].each, turn_ends_, {static_cast<std::uint32_t>(turn.node), turn.drain});
  return true;
}

void Drains::WarnOfBlocked() const {
  const Budgets& budgets = context_.cluster.budgets();
  for (const Turn& turn : blocked_) {
    const PodId pod = turn.pods.front().id;
    const bool never_ends = context_.jobs[context_.cluster.pods()[pod].job].duration == kForever;
    const bool is_for_good = !context_.loop.has_foreground_timers() || (never_ends && budgets.AlwaysRefuse(pod));
    const std::size_t behind = drains_[turn.drain].nodes.size() - drains_[turn.drain].next;
    context_.journal.WarnOfPod(
        is_for_good ? "drain" : "slow drain",
        fmt::format("pod {} blocks the drain of node {}{} {}: {}", context_.journal.NameOf(pod),
                    context_.cluster.nodes().Name(turn.node),
                    behind == 0 ? "" : fmt::format(", and of {} after it,", behind),
                    is_for_good ? "for good" : "at the end of the run", budgets.WhyRefused(pod)));
  }
}

}  // namespace fakefleet
