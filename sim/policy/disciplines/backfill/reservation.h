#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "sim/policy/disciplines/backfill/forecast.h"
#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// When and where the head of the queue will start, if the running gangs end as estimated. That time is the shadow time.
// It is worked out once, and kept until the head changes or something departs from the estimates.
class Reservation {
 public:
  // Books the gang within the trial, as the policy's placement would, and says whether it fitted.
  using TryPlace = std::function<bool(GangId, Trial&)>;

  // The table must outlive it.
  Reservation(const PolicyContext& context, const GangTable& gangs, TryPlace try_place);

  // `end` is kNever for a gang without an estimate.
  void OnRunning(GangId id, SimTime end);
  void OnStopped(GangId id);
  void OnDequeued(GangId id) {
    if (id == head_) head_ = kNo<GangId>;
  }

  // Makes it this gang's. Fails if no estimated end would let the gang in. No trial may be open.
  bool MakeFor(GangId id);
  // kNo if there is none; the rest requires one.
  [[nodiscard]] GangId head() const { return head_; }
  [[nodiscard]] SimTime shadow() const { return shadow_; }
  [[nodiscard]] Forecast& forecast() { return forecast_; }

  // For a gang that is booked in a trial and will outlast the shadow time: whether the head can still be placed then.
  // If so, the gang must be started.
  bool Admit(GangId id);

 private:
  struct Booking {
    PodHandle pod;
    ShapeId shape{};
    NodeId node{};
  };
  using Ends = std::multimap<SimTime, GangId>;
  struct Running {
    std::vector<Booking> pods;
    Ends::iterator end;
  };

  [[nodiscard]] SimTime now() const { return context_.loop.now(); }
  [[nodiscard]] bool IsStillBooked(const Booking& booking) const;
  SimTime FirstTimeWithRoom(GangId id, SimTime earliest);
  SimTime FindShadow(GangId id);
  bool ForecastSuffices(GangId id);
  bool PassesTrial(GangId id, SimTime time);

  PolicyContext context_;
  const GangTable& gangs_;
  TryPlace try_place_;
  Forecast forecast_;
  GangId head_ = kNo<GangId>, admitted_ = kNo<GangId>;
  SimTime shadow_{};

  Ends ends_;
  IdVector<GangId, Running> running_;
  std::vector<Booking> terminating_;  // Pods that have outlived their gang, and are about to go.

  bool nodes_changed_ = false;
  NodeWatch watch_{context_.cluster.nodes(), [this](const NodeChange&) { nodes_changed_ = true; }};
  std::uint64_t era_ = 1;  // Moves on when a gang that had no shadow time might get one.
  IdVector<GangShapeId, std::uint64_t> no_shadow_in_;
};

}  // namespace fakefleet
