#pragma once

#include <optional>
#include <string>

namespace fakefleet {

// How much of one resource a queue or a quota holds at one instant. Amounts are as the scheduler counts them, except
// that GPUs which a queue pools are in cards.
struct QueueUse {
  std::string kind, name;  // "ClusterQueue", "vision"
  std::string flavor, resource;
  double used = 0;
  std::optional<double> quota;     // Absent: it has none. A queue that borrows uses more.
  std::optional<double> deserved;  // By its weight, where queues have weights.
};

}  // namespace fakefleet
