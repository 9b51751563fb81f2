#pragma once

#include <cstddef>
#include <vector>

#include "sim/cluster/cluster.h"

namespace fakefleet {

// Tentative changes to the bookings. What is not committed is undone, at the latest when the trial ends.
// A trial books amounts only: device IDs are chosen at admission, so an undo never moves a running pod.
class Trial {
 public:
  explicit Trial(Cluster& cluster) : cluster_(cluster) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { UndoTo(0); }  // NOLINT(bugprone-exception-escape): it throws only if the bookings are already broken.

  void Place(PodId pod, NodeId node, AllocationId allocation = kNo<AllocationId>) {
    cluster_.Book(pod, node, allocation);
    steps_.push_back({pod, kNo<NodeId>, allocation});
  }
  void Evict(PodId pod) {
    steps_.push_back({pod, cluster_.pods()[pod].node, cluster_.pods()[pod].allocation});
    cluster_.Release(pod);
  }

  [[nodiscard]] const Cluster& cluster() const { return cluster_; }

  // How many steps have been taken, for UndoTo.
  [[nodiscard]] std::size_t mark() const { return steps_.size(); }
  void UndoTo(std::size_t mark) {
    for (; steps_.size() > mark; steps_.pop_back()) {
      const auto [pod, evicted_from, allocation] = steps_.back();
      evicted_from == kNo<NodeId> ? cluster_.Release(pod) : cluster_.Book(pod, evicted_from, allocation);
    }
  }
  void Commit() { steps_.clear(); }

 private:
  struct Step {
    PodId pod;
    NodeId evicted_from;
    AllocationId allocation;
  };

  Cluster& cluster_;
  std::vector<Step> steps_;
};

// A trial that is always undone and leaves no trace in the change log, so that asking "what if" neither costs the
// indexes anything nor alters a later tie-break. While one is open, only filters may be consulted, not indexes.
class Probe {
 public:
  explicit Probe(Cluster& cluster) : cluster_(cluster), trial_(cluster) { ++cluster_.open_probes_; }
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe() {  // NOLINT(bugprone-exception-escape): as for Trial.
    trial_.UndoTo(0);
    --cluster_.open_probes_;
  }

  void Place(PodId pod, NodeId node) { trial_.Place(pod, node); }
  void Evict(PodId pod) { trial_.Evict(pod); }
  // Puts an evicted pod back on the devices that it had.
  void Return(PodId pod, NodeId node) { trial_.Place(pod, node, cluster_.pods()[pod].allocation); }
  void UndoLast() { trial_.UndoTo(trial_.mark() - 1); }
  void UndoAll() { trial_.UndoTo(0); }

 private:
  Cluster& cluster_;
  Trial trial_;
};

}  // namespace fakefleet
