#pragma once

#include <span>

namespace fakefleet {

// One queue's claim on one resource.
struct QueueClaim {
  double weight = 1, cap = 0, guarantee = 0, request = 0;
  double* deserved = nullptr;  // Where the answer goes.
};

// Divides `total` as the proportion plugin does. It reorders and overwrites the claims.
void DivideByWeight(double total, std::span<QueueClaim> claims);

}  // namespace fakefleet
