#pragma once

#include <concepts>
#include <map>
#include <memory>
#include <typeindex>

#include "sim/scheduler/plugins/domain_counts.h"

namespace fakefleet {

// A plugin's state that follows the bookings. It hears of trial bookings too, and at first of all that there are.
class Reservations : public BookingListener {
 public:
  // The pod is booked on `pod.node`, or is about to be released from it.
  virtual void Reserve(const Pod& pod) = 0;
  virtual void Unreserve(const Pod& pod) = 0;

 private:
  void OnBooking(const Pod& pod, int change) final { change > 0 ? Reserve(pod) : Unreserve(pod); }
};

// What one framework offers its plugins.
class PluginHandle {
 public:
  // The cluster must outlive it.
  explicit PluginHandle(Cluster& cluster) : cluster_(cluster), counts_(cluster) {}
  ~PluginHandle() {
    for (Reservations* each : reservations_) cluster_.StopListening(*each);
  }

  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  [[nodiscard]] DomainCounts& counts() { return counts_; }

  [[nodiscard]] const std::vector<NodeId>& AllNodes() {
    while (all_nodes_.size() < cluster_.nodes().size()) all_nodes_.push_back(IdAt<NodeId>(all_nodes_.size()));
    return all_nodes_;
  }

  // The one State that all shapes share. It is made from this handle when first asked for, so a run in which the plugin
  // is never active pays nothing.
  template <typename State>
  State& Shared() {
    std::shared_ptr<void>& state = states_[typeid(State)];
    if (!state) {
      const auto made = std::make_shared<State>(*this);
      if constexpr (std::derived_from<State, Reservations>) Follow(*made);
      state = made;
    }
    return *static_cast<State*>(state.get());
  }

 private:
  void Follow(Reservations& state) {
    for (const PodId id : cluster_.pods().ids()) {
      if (cluster_.pods()[id].node != kNo<NodeId>) state.Reserve(cluster_.pods()[id]);
    }
    cluster_.Listen(*reservations_.emplace_back(&state));
  }

  Cluster& cluster_;
  DomainCounts counts_;
  std::vector<NodeId> all_nodes_;
  std::map<std::type_index, std::shared_ptr<void>> states_;
  std::vector<Reservations*> reservations_;
};

}  // namespace fakefleet
