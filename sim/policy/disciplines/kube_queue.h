#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/cluster/cluster.h"
#include "sim/core/ordered_queue.h"

namespace fakefleet {

// kube-scheduler's active queue, backoff queue and pool of unschedulable pods, without their cost.
//
// The real scheduler retries every unschedulable pod whenever any pod leaves. Call that a sweep. After a few sweeps a
// pod's backoff is at podMaxBackoffSeconds, and from then on it fails when the other such pods do and keeps its place
// among them. These capped pods wait in one line per shape, and only the head of a line that might now fit is ever
// touched. The retries of pods that have been unschedulable for five minutes change nothing but queue times, so they
// are worked out, not run. Under the ideal control plane there is no backoff, so a pod counts as capped at once.
class KubeQueue {
 public:
  struct Turn {
    PodHandle pod;
    ShapeId shape{};
    std::int32_t priority = 0;
    SimTime queued{};
    std::int64_t rank = 0;  // Orders pods with the same queue time.
    SimTime backoff_ends{};
    std::uint16_t failures = 0;
    bool is_capped = false;  // It stands for the head of its shape's line.
    bool is_ahead_of_capped = false;
  };

  // Both must outlive it.
  KubeQueue(const Cluster& cluster, const SchedulerConfig& config);

  void Add(PodId pod, SimTime now);
  // The next pod to try. Answer with Placed, Park or ParkAlone before asking again.
  std::optional<Turn> Next(SimTime now);
  void Placed(const Turn& turn);
  // No node will do for this shape, so it is blocked. `waits_for_pods`: a new pod may help it, not only a freed node.
  void Park(Turn turn, SimTime now, bool waits_for_pods);
  // For a pod whose fate is not that of its shape. With `only_node`, nothing but that node's freeing releases it.
  void ParkAlone(Turn turn, SimTime now, NodeId only_node = kNo<NodeId>);

  // Whether a pod of this shape has failed, and nothing has happened since that could help.
  [[nodiscard]] bool IsBlocked(ShapeId shape) const {
    return Index(shape) < lines_.size() && lines_[shape] && lines_[shape]->is_blocked;
  }

  [[nodiscard]] bool has_pods_waiting_for_pods() const { return !blocked_on_pods_.empty(); }

  using Helps = std::function<bool(ShapeId)>;
  // These nodes were freed, and so these blocked shapes might now fit.
  void Sweep(SimTime now, std::span<const NodeId> freed, std::span<const ShapeId> helped);
  // A pod was booked. `helps` is asked only about shapes that wait for pods.
  void ReleaseWaitersForPods(SimTime now, const Helps& helps);
  // How many capped pods the last sweep has left untouched, which the real scheduler tries in vain. Each counts once.
  std::size_t TakeUntried() { return std::exchange(untried_, 0); }
  [[nodiscard]] ShapeId last_capped() const { return last_capped_; }

 private:
  struct ByQueueTime {
    bool operator()(const Turn& a, const Turn& b) const {
      return std::tie(b.priority, a.queued.since_start, a.rank) < std::tie(a.priority, b.queued.since_start, b.rank);
    }
  };
  struct ByBackoff {
    bool operator()(const Turn& a, const Turn& b) const {
      return a.backoff_ends == b.backoff_ends ? ByQueueTime{}(a, b) : a.backoff_ends < b.backoff_ends;
    }
  };
  struct CappedPod {
    std::int64_t rank;
    PodHandle pod;
  };
  struct ByRank {
    bool operator()(const CappedPod& a, const CappedPod& b) const { return a.rank < b.rank; }
  };
  struct Line {
    OrderedQueue<CappedPod, ByRank> capped;
    bool is_blocked = false, waits_for_pods = false;
    bool has_turn = false;
  };

  [[nodiscard]] Duration Backoff(std::uint16_t failures) const;
  [[nodiscard]] Turn Released(Turn parked, SimTime now) const;
  [[nodiscard]] Turn CappedReleased(SimTime now) const;
  void NoteFailure(Turn& turn, SimTime now);
  void Enqueue(const Turn& turn, SimTime now);
  void PopCapped(Line& line);
  bool FindHead(Turn& turn);
  void Unblock(const Turn& capped, SimTime now, ShapeId shape);

  const Cluster& cluster_;
  const SchedulerConfig& config_;
  bool is_ideal_;
  OrderedQueue<Turn, ByQueueTime> active_;
  OrderedQueue<Turn, ByBackoff> backing_off_;
  std::vector<Turn> parked_, parked_for_pods_;  // Those that are not capped.
  IdVector<ShapeId, std::unique_ptr<Line>> lines_;
  std::multimap<NodeId, Turn> parked_for_node_;
  std::vector<ShapeId> blocked_on_pods_;
  std::size_t capped_ = 0, untried_ = 0;
  ShapeId last_capped_{};
  SimTime last_sweep_{};
  std::int64_t back_rank_ = 0, front_rank_ = 0, front_rank_floor_ = 0;
};

}  // namespace fakefleet
