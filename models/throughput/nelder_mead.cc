#include "models/throughput/nelder_mead.h"

#include <algorithm>
#include <cmath>

namespace fakefleet {
namespace {

constexpr int kMostSteps = 2000;
constexpr double kFirstEdge = 0.3, kTolerance = 1e-10;

// The search moves freely through angles whose sines span the bounds. Clipping at a bound would flatten the simplex.
class Simplex {
 public:
  Simplex(const CostFunction& cost, std::span<const double> start, std::span<const Interval> bounds)
      : cost_(cost), bounds_(bounds) {
    std::vector<double> angles;
    angles.reserve(start.size());
    for (std::size_t i = 0; i < start.size(); ++i) {
      angles.push_back(std::asin(2 * (start[i] - bounds[i].min) / (bounds[i].max - bounds[i].min) - 1));
    }
    corners_.push_back(At(angles));
    for (std::size_t i = 0; i < angles.size(); ++i) {
      std::vector<double> moved = angles;
      moved[i] += kFirstEdge;
      corners_.push_back(At(std::move(moved)));
    }
    Sort();
  }

  [[nodiscard]] bool IsFlat() const {
    return corners_.back().cost - corners_.front().cost <= kTolerance * (1 + std::abs(corners_.front().cost));
  }
  [[nodiscard]] Minimum Best() const { return {Bounded(corners_.front().point), corners_.front().cost}; }

  void Step() {
    const std::vector<double> centre = CentreOfTheRest();
    Minimum& worst = corners_.back();
    const Minimum reflected = Along(centre, worst.point, -1);
    if (reflected.cost < corners_.front().cost) {
      const Minimum expanded = Along(centre, worst.point, -2);
      worst = expanded.cost < reflected.cost ? expanded : reflected;
    } else if (reflected.cost < corners_[corners_.size() - 2].cost) {
      worst = reflected;
    } else if (const Minimum contracted = Along(centre, worst.point, reflected.cost < worst.cost ? -0.5 : 0.5);
               contracted.cost < std::min(reflected.cost, worst.cost)) {
      worst = contracted;
    } else {
      for (Minimum& corner : std::span(corners_).subspan(1)) corner = Along(corners_.front().point, corner.point, 0.5);
    }
    Sort();
  }

 private:
  [[nodiscard]] std::vector<double> Bounded(std::vector<double> point) const {
    for (std::size_t i = 0; i < point.size(); ++i) {
      point[i] = std::lerp(bounds_[i].min, bounds_[i].max, (1 + std::sin(point[i])) / 2);
    }
    return point;
  }
  [[nodiscard]] Minimum At(std::vector<double> angles) const {
    const double cost = cost_(Bounded(angles));
    return {std::move(angles), cost};
  }
  [[nodiscard]] Minimum Along(std::vector<double> from, std::span<const double> to, double part) const {
    for (std::size_t i = 0; i < from.size(); ++i) from[i] += part * (to[i] - from[i]);
    return At(std::move(from));
  }
  [[nodiscard]] std::vector<double> CentreOfTheRest() const {
    const std::size_t size = bounds_.size();
    std::vector<double> centre(size);
    for (const Minimum& corner : std::span(corners_).first(size)) {
      for (std::size_t i = 0; i < size; ++i) centre[i] += corner.point[i] / static_cast<double>(size);
    }
    return centre;
  }
  void Sort() { std::ranges::stable_sort(corners_, {}, &Minimum::cost); }

  const CostFunction& cost_;
  std::span<const Interval> bounds_;
  std::vector<Minimum> corners_;  // In angles, best first.
};

}  // namespace

Minimum Minimise(const CostFunction& cost, std::span<const double> start, std::span<const Interval> bounds) {
  Simplex simplex(cost, start, bounds);
  for (int step = 0; step < kMostSteps && !simplex.IsFlat(); ++step) simplex.Step();
  return simplex.Best();
}

}  // namespace fakefleet
