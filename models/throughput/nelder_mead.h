#pragma once

#include <functional>
#include <span>
#include <vector>

namespace fakefleet {

struct Interval {
  double min = 0, max = 0;
};

struct Minimum {
  std::vector<double> point;
  double cost = 0;
};

using CostFunction = std::function<double(std::span<const double>)>;

// A local minimum within the bounds, by Nelder and Mead's simplex method. `start` must lie within them.
Minimum Minimise(const CostFunction& cost, std::span<const double> start, std::span<const Interval> bounds);

}  // namespace fakefleet
