#pragma once

#include <cstddef>
#include <vector>

#include "sim/cluster/cluster.h"

namespace fakefleet {

// kube-scheduler's node sampling: the order of its list, where the next search starts, and when a search stops.
class Sampling {
 public:
  Sampling(const Nodes& nodes, const SchedulerConfig& config, ControlPlane plane);

  [[nodiscard]] const std::vector<NodeId>& order() const { return order_; }
  [[nodiscard]] std::size_t PositionOf(NodeId node) const { return position_[node]; }
  [[nodiscard]] std::size_t start() const { return start_; }
  // How many nodes a search passes before it comes to this one.
  [[nodiscard]] std::size_t StepsTo(NodeId node) const {
    return position_[node] >= start_ ? position_[node] - start_ : position_[node] + order_.size() - start_;
  }
  // A search among so many nodes stops at this many feasible ones.
  [[nodiscard]] std::size_t Enough(const SchedulerProfile& profile, std::size_t among) const;

  void Advance(std::size_t examined) {
    start_ += examined;
    if (start_ >= order_.size()) start_ -= order_.size();
  }

 private:
  std::vector<NodeId> order_;
  IdVector<NodeId, std::uint32_t> position_;
  std::int32_t default_percentage_;
  bool is_on_;
  std::size_t start_ = 0;
};

}  // namespace fakefleet
