#include "sim/policy/disciplines/kube_queue.h"

#include <algorithm>
#include <chrono>

namespace fakefleet {
namespace {

using std::chrono::seconds;

constexpr Duration kFlushPeriod = seconds{30};
constexpr Duration kLongestParked = seconds{300};
constexpr std::uint16_t kManyFailures = 40;  // Enough to reach any cap on the backoff.

SimTime WholeSecond(SimTime time) { return {std::chrono::floor<seconds>(time.since_start)}; }

bool IsBackingOff(const KubeQueue::Turn& turn, SimTime now) {
  return turn.failures > 0 && turn.backoff_ends >= WholeSecond(now);
}

}  // namespace

KubeQueue::KubeQueue(const Cluster& cluster, const SchedulerConfig& config)
    : cluster_(cluster), config_(config), is_ideal_(cluster.scenario().control_plane == ControlPlane::kIdeal) {}

void KubeQueue::Add(PodId pod, SimTime now) {
  active_.Push({.pod = cluster_.pods().HandleOf(pod),
                .shape = cluster_.pods()[pod].shape,
                .priority = cluster_.ShapeOf(pod).priority,
                .queued = is_ideal_ ? SimTime{} : now,
                .rank = ++back_rank_});
}

void KubeQueue::PopCapped(Line& line) {
  line.capped.Pop();
  --capped_;
  if (untried_ > 0) --untried_;
}

bool KubeQueue::FindHead(Turn& turn) {
  Line& line = *lines_[turn.shape];
  while (!line.capped.empty() && !cluster_.pods().Is(line.capped.front().pod, PodState::kWaiting)) {
    PopCapped(line);
  }
  line.has_turn = !line.capped.empty() && !line.is_blocked;
  if (line.has_turn) {
    turn.pod = line.capped.front().pod;
    turn.rank = line.capped.front().rank;
  }
  return line.has_turn;
}

std::optional<KubeQueue::Turn> KubeQueue::Next(SimTime now) {
  while (!backing_off_.empty() && !IsBackingOff(backing_off_.front(), now)) active_.Push(backing_off_.Pop());
  // With nothing else to do, the scheduler does not wait for a backoff to end.
  while (!active_.empty() || !backing_off_.empty()) {
    Turn turn = active_.empty() ? backing_off_.Pop() : active_.Pop();
    if (turn.is_capped ? FindHead(turn) : cluster_.pods().Is(turn.pod, PodState::kWaiting)) {
      if (turn.is_capped) PopCapped(*lines_[turn.shape]);
      return turn;
    }
  }
  return std::nullopt;
}

void KubeQueue::Placed(const Turn& turn) {
  Turn next = turn;
  if (!turn.is_capped || !FindHead(next)) return;
  is_ideal_ ? active_.Push(next) : backing_off_.Push(next);
}

void KubeQueue::NoteFailure(Turn& turn, SimTime now) {
  turn.failures = std::min<std::uint16_t>(turn.failures + 1, kManyFailures);
  if (is_ideal_) return;
  turn.queued = now;
  if (!turn.is_capped) turn.rank = turn.is_ahead_of_capped ? ++front_rank_ : ++back_rank_;
}

void KubeQueue::Park(Turn turn, SimTime now, bool waits_for_pods) {
  NoteFailure(turn, now);
  std::unique_ptr<Line>& line = lines_.Reach(turn.shape);
  if (!line) line = std::make_unique<Line>();
  if (!line->is_blocked) {
    line->is_blocked = true;
    line->waits_for_pods = waits_for_pods;
    if (waits_for_pods) blocked_on_pods_.push_back(turn.shape);
  }
  if (turn.is_capped) line->has_turn = false;
  if (is_ideal_ || (turn.failures > 1 && Backoff(turn.failures) == config_.max_backoff)) {
    line->capped.Push({turn.rank, turn.pod});
    ++capped_;
    last_capped_ = turn.shape;
  } else {
    (waits_for_pods ? parked_for_pods_ : parked_).push_back(turn);
  }
}

void KubeQueue::ParkAlone(Turn turn, SimTime now, NodeId only_node) {
  Placed(turn);  // The rest of its line goes on without it.
  NoteFailure(turn, now);
  turn.is_capped = false;
  if (only_node == kNo<NodeId>) {
    parked_.push_back(turn);
  } else {
    parked_for_node_.emplace(only_node, turn);
  }
}

Duration KubeQueue::Backoff(std::uint16_t failures) const {
  Duration backoff = config_.initial_backoff;
  for (int doubled = 1; doubled < failures && backoff < config_.max_backoff; ++doubled) backoff *= 2;
  return std::min(backoff, config_.max_backoff);
}

KubeQueue::Turn KubeQueue::Released(Turn parked, SimTime now) const {
  if (is_ideal_) return parked;
  const SimTime first_retry{((parked.queued.since_start + kLongestParked) / kFlushPeriod + 1) * kFlushPeriod};
  if (first_retry < now) {
    const std::int64_t more_retries = (now - first_retry - Duration{1}) / (kLongestParked + kFlushPeriod);
    parked.queued = first_retry + more_retries * (kLongestParked + kFlushPeriod);
    parked.failures =
        static_cast<std::uint16_t>(std::min<std::int64_t>(parked.failures + 1 + more_retries, kManyFailures));
  }
  parked.backoff_ends = WholeSecond(parked.queued + Backoff(parked.failures));
  return parked;
}

KubeQueue::Turn KubeQueue::CappedReleased(SimTime now) const {
  return Released({.queued = is_ideal_ ? SimTime{} : last_sweep_, .failures = kManyFailures, .is_capped = true}, now);
}

void KubeQueue::Enqueue(const Turn& turn, SimTime now) {
  is_ideal_ || !IsBackingOff(turn, now) ? active_.Push(turn) : backing_off_.Push(turn);
}

void KubeQueue::Unblock(const Turn& capped, SimTime now, ShapeId shape) {
  Line& line = *lines_[shape];
  line.is_blocked = false;
  if (line.waits_for_pods) std::erase(blocked_on_pods_, shape);
  Turn head = capped;
  head.shape = shape;
  head.priority = cluster_.shapes()[shape].priority;
  if (!line.has_turn && FindHead(head)) Enqueue(head, now);
}

void KubeQueue::Sweep(SimTime now, std::span<const NodeId> freed, std::span<const ShapeId> helped) {
  untried_ = capped_;
  for (const NodeId node : parked_for_node_.empty() ? std::span<const NodeId>{} : freed) {
    while (auto entry = parked_for_node_.extract(node)) parked_.push_back(entry.mapped());
  }
  if (helped.empty() && parked_.empty() && parked_for_pods_.empty()) {
    last_sweep_ = now;
    return;
  }
  Turn capped = CappedReleased(now);
  last_sweep_ = now;
  for (const ShapeId shape : helped) Unblock(capped, now, shape);

  // Pods that are retried before the capped ones get ranks below all earlier ones, rising in the order of their
  // retries.
  front_rank_ = front_rank_floor_ -= static_cast<std::int64_t>(cluster_.pods().size()) + 1;
  for (std::vector<Turn>* pool : {&parked_, &parked_for_pods_}) {
    for (const Turn& parked : *pool) {
      Turn turn = Released(parked, now);
      capped.priority = turn.priority;
      turn.is_ahead_of_capped = IsBackingOff(turn, now) || IsBackingOff(capped, now) ? ByBackoff{}(turn, capped)
                                                                                     : ByQueueTime{}(turn, capped);
      Enqueue(turn, now);
    }
    pool->clear();
  }
}

void KubeQueue::ReleaseWaitersForPods(SimTime now, const Helps& helps) {
  std::vector<ShapeId> helped;
  std::ranges::copy_if(blocked_on_pods_, std::back_inserter(helped), helps);
  if (helped.empty()) return;
  for (const ShapeId shape : helped) Unblock(CappedReleased(now), now, shape);
  std::erase_if(parked_for_pods_, [&](Turn parked) {
    if (IsBlocked(parked.shape)) return false;
    parked.is_ahead_of_capped = false;
    Enqueue(Released(parked, now), now);
    return true;
  });
}

}  // namespace fakefleet
