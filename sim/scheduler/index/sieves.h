#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/scheduler/index/sieve.h"

namespace fakefleet {

// The sieves of one framework. A shape gets one once that would have saved the cost of building it, and loses it when
// the savings are used up.
class Sieves {
 public:
  // Both must outlive it.
  Sieves(const Cluster& cluster, const Sampling& sampling) : cluster_(cluster), sampling_(sampling) {}

  // The shape's sieve, up to date, or null if a scan is cheaper. `rows` is how many nodes the last answer for this
  // shape took, or would have taken, to scan.
  const Sieve* For(const ShapePlugins& plugins, std::size_t rows);

 private:
  struct Account {
    std::unique_ptr<Sieve> sieve;
    ChangeLog::Position asked_at = 0;
    std::int64_t savings = 0;
  };

  void Drop(ShapeId shape);

  const Cluster& cluster_;
  const Sampling& sampling_;
  Sieve::Layouts layouts_;
  IdVector<ShapeId, Account> accounts_;
  std::vector<ShapeId> sieved_;
};

}  // namespace fakefleet
