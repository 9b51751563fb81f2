#pragma once

#include <span>
#include <vector>

#include "sim/policy/policy.h"

namespace fakefleet {

// Where a pod is, or was, booked.
struct Booking {
  PodId pod;
  Spot spot;
};

// Appends the bookings of those pods that have one.
void NoteBookings(const Cluster& cluster, std::span<const PodId> pods, std::vector<Booking>& bookings);

// Books running pods back on the nodes and cards that a trial took them from, all or none. Only the pods booked since
// can be in their way: a cordon, say, is not.
bool TryPutBack(std::span<const Booking> bookings, Framework& framework, Trial& trial);

}  // namespace fakefleet
