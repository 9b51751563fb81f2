#include "sim/policy/disciplines/orders/booking.h"

namespace fakefleet {
namespace {

bool TryPutBack(const Booking& booking, Framework& framework, Trial& trial) {
  const Cluster& cluster = trial.cluster();
  const auto [node, allocation] = booking.spot;
  if (!cluster.HasRoom(cluster.ShapeOf(booking.pod), node)) return false;
  if (framework.For(cluster.pods()[booking.pod].shape).Filter(node, booking.pod).is_conflict()) return false;
  trial.Place(booking.pod, node, allocation);
  return allocation == kNo<AllocationId> || !cluster.devices().IsOverbooked(node);
}

}  // namespace

void NoteBookings(const Cluster& cluster, std::span<const PodId> pods, std::vector<Booking>& bookings) {
  for (const PodId id : pods) {
    const Pod& pod = cluster.pods()[id];
    if (pod.node != kNo<NodeId>) bookings.push_back({id, {pod.node, pod.allocation}});
  }
}

bool TryPutBack(std::span<const Booking> bookings, Framework& framework, Trial& trial) {
  const std::size_t mark = trial.mark();
  for (const Booking& booking : bookings) {
    if (TryPutBack(booking, framework, trial)) continue;
    trial.UndoTo(mark);
    return false;
  }
  return true;
}

}  // namespace fakefleet
