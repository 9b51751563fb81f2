#include "sim/policy/disciplines/backfill/reservation.h"

#include <algorithm>

namespace fakefleet {

Reservation::Reservation(const PolicyContext& context, const GangTable& gangs, TryPlace try_place)
    : context_(context), gangs_(gangs), try_place_(std::move(try_place)), forecast_(context) {}

bool Reservation::IsStillBooked(const Booking& booking) const {
  const Pod& pod = context_.cluster.pods()[booking.pod.id];
  return pod.serial == booking.pod.serial && pod.state != PodState::kGone && pod.node != kNo<NodeId>;
}

void Reservation::OnRunning(GangId id, SimTime end) {
  const Pods& pods = context_.cluster.pods();
  Running& running = running_.Reach(id);
  running.pods.clear();
  for (const PodId pod : gangs_[id].placed)
    running.pods.push_back({pods.HandleOf(pod), pods[pod].shape, pods[pod].node});
  running.end = ends_.emplace(end, id);
  if (std::exchange(admitted_, kNo<GangId>) != id && end > shadow_) head_ = kNo<GangId>;
}

void Reservation::OnStopped(GangId id) {
  const Running& running = running_[id];
  const SimTime end = running.end->first;
  ends_.erase(running.end);
  if (end > now()) head_ = kNo<GangId>;
  if (end == kNever) ++era_;
  std::erase_if(terminating_, [this](const Booking& booking) { return !IsStillBooked(booking); });
  for (const Booking& booking : running.pods) {
    if (!IsStillBooked(booking) || gangs_.GangOf(booking.pod.id) != kNo<GangId>) continue;
    if (context_.cluster.pods().Is(booking.pod, PodState::kTerminating)) {
      terminating_.push_back(booking);
    } else {
      head_ = kNo<GangId>;  // A worker that is kept will never give its room back.
    }
  }
}

bool Reservation::MakeFor(GangId id) {
  if (std::exchange(nodes_changed_, false)) {
    head_ = kNo<GangId>;
    ++era_;
  }
  if (id == head_ && now() <= shadow_) return true;
  std::uint64_t& no_shadow_in = no_shadow_in_.Reach(gangs_[id].shape);
  if (no_shadow_in == era_) return false;
  shadow_ = FindShadow(id);
  head_ = shadow_ == kNever ? kNo<GangId> : id;
  if (shadow_ == kNever) no_shadow_in = era_;
  return shadow_ != kNever;
}

// A gang that has outrun its estimate is expected to end at any moment.
SimTime Reservation::FirstTimeWithRoom(GangId id, SimTime earliest) {
  forecast_.Reset(gangs_[gangs_[id].shape]);
  for (const Booking& booking : terminating_) {
    if (IsStillBooked(booking)) forecast_.Release(booking.shape, booking.node);
  }
  auto next = ends_.begin();
  for (SimTime time = earliest; time != kNever; time = next == ends_.end() ? kNever : next->first) {
    for (; next != ends_.end() && next->first <= time; ++next) {
      for (const Booking& booking : running_[next->second].pods) forecast_.Release(booking.shape, booking.node);
    }
    if (forecast_.Replan()) return time;
  }
  return kNever;
}

SimTime Reservation::FindShadow(GangId id) {
  const SimTime earliest = FirstTimeWithRoom(id, now());
  if (earliest == kNever || ForecastSuffices(id) || PassesTrial(id, earliest)) return earliest;
  std::vector<SimTime> later;
  for (auto end = ends_.upper_bound(earliest); end != ends_.end() && end->first != kNever; ++end)
    later.push_back(end->first);
  const auto first = std::ranges::partition_point(later, [&](SimTime time) { return !PassesTrial(id, time); });
  return first == later.end() ? kNever : FirstTimeWithRoom(id, *first);
}

bool Reservation::ForecastSuffices(GangId id) {
  const Cluster& cluster = context_.cluster;
  if (cluster.nodes().book_devices()) return false;
  return std::ranges::none_of(gangs_[gangs_[id].shape].parts, [this](const GangShape::Part& part) {
    return context_.framework.For(part.shape).filters_by_neighbours();
  });
}

// Places the gang on the cluster itself, under every filter. It costs a step for each pod that ends by then.
bool Reservation::PassesTrial(GangId id, SimTime time) {
  Trial trial(context_.cluster);
  const auto evict = [&](std::span<const Booking> bookings) {
    for (const Booking& booking : bookings) {
      if (IsStillBooked(booking)) trial.Evict(booking.pod.id);
    }
  };
  evict(terminating_);
  for (auto end = ends_.begin(); end != ends_.end() && end->first <= time; ++end) evict(running_[end->second].pods);
  return try_place_(id, trial);
}

bool Reservation::Admit(GangId id) {
  const auto for_each_booked = [&](auto visit) {
    for (const PodId each : gangs_[id].waiting) {
      if (const Pod& pod = context_.cluster.pods()[each]; pod.node != kNo<NodeId>) visit(pod);
    }
  };
  bool plan_holds = true;
  for_each_booked([&](const Pod& pod) {
    forecast_.Book(pod.shape, pod.node);
    plan_holds &= forecast_.HoldsPlan(pod.node);
  });
  if ((plan_holds || forecast_.Replan()) && (ForecastSuffices(head_) || PassesTrial(head_, shadow_))) {
    admitted_ = id;
    return true;
  }
  for_each_booked([&](const Pod& pod) { forecast_.Release(pod.shape, pod.node); });
  return false;
}

}  // namespace fakefleet
