
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "reports/analysis/scaling.h"

namespace fakefleet {
namespace {

std::optional<double> KneeOf(const std::vector<double>& sizes, const std::function<double(double)>& wait,
                             double tolerance = 1e9) {
  std::vector<CurvePoint> points;
  points.reserve(sizes.size());
  for (const double size : sizes) {
    const double mean = wait(size);
    points.push_back({.size = size, .mean = mean, .least = mean, .most = mean});
  }
  const std::optional<CurveShape> shape = FindShape(points, 1, tolerance);
  return shape && shape->knee ? std::optional(sizes[*shape->knee]) : std::nullopt;
}

TEST(Knee, AStraightLineOfWaitsHasNoneOnAnySpacing) {
  std::mt19937_64 random(1);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<double> sizes(2 + (trial % 7));
    for (double& size : sizes) size = std::exp(between(0, 10));
    std::ranges::sort(sizes);
    const double slope = std::exp(between(-4, 4)), start = between(2, 100);
    const double origin = trial % 3 == 0 ? sizes.back() : sizes.front();
    const auto wait = [&](double size) { return (start + (slope * std::abs(size - origin))) * between(0.95, 1.05); };
    EXPECT_EQ(KneeOf(sizes, wait), std::nullopt) << trial;
  }
}

TEST(Knee, IsTheLastHealthySize) {
  const auto hinge = [](double size) { return std::max(0.0, size - 900); };
  EXPECT_EQ(KneeOf({100, 400, 800, 1600, 3200}, hinge), 800);
  EXPECT_EQ(KneeOf({200, 1000, 50000}, hinge, 10), 200);  // However small 100 s is beside the last wait.
  EXPECT_EQ(KneeOf({24, 28, 32, 48, 64}, [](double size) { return 2e4 * std::exp((24 - size) / 2); }), 32);
  EXPECT_EQ(KneeOf({900, 1500, 2100}, hinge, 10), 900);  // Although the three are in line.
  EXPECT_EQ(KneeOf({200, 5000}, hinge, 10), 200);
  // A line that levels off at the top is no flatter at its foot.
  EXPECT_EQ(KneeOf({100, 150, 1000, 5000}, [](double size) { return std::min(size, 2000.0); }), std::nullopt);
}

// Otherwise a size that --refine adds would take away the knee that it was to narrow.
TEST(Knee, StaysWhenASlowSizeComesBetweenItAndAnOverloadedOne) {
  const auto at = [](double size, double wait) {
    return CurvePoint{.size = size, .mean = wait, .least = wait, .most = wait, .is_past_limit = size == 4};
  };
  for (const auto& points : {std::vector{at(1, 10), at(4, 900)}, std::vector{at(1, 10), at(2, 300), at(4, 900)}}) {
    EXPECT_EQ(FindShape(points, 1, 60).value_or(CurveShape{}).knee, 0);
  }
}

TEST(Knee, IsNeverPastALimitAndComesWithItsNeighbour) {
  std::mt19937_64 random(2);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 1000; ++trial) {
    const double limit = between(100, 1000);
    std::vector<double> sizes{between(1, 100), between(2000, 1e5)};
    for (int more = trial % 6; more > 0; --more) sizes.push_back(between(1, 2000));
    std::ranges::sort(sizes);
    std::vector<CurvePoint> points;
    points.reserve(sizes.size());
    for (const double size : sizes) {
      const double wait = std::max(0.0, size - limit);
      points.push_back({.size = size, .mean = wait, .least = wait, .most = wait, .is_past_limit = size > limit});
    }
    const CurveShape shape = FindShape(points, 1, 1e9).value_or(CurveShape{});
    EXPECT_EQ(shape.knee, shape.beyond - 1) << trial;
    EXPECT_EQ(shape.beyond, std::ranges::upper_bound(sizes, limit) - sizes.begin()) << trial;
  }
}

}  // namespace
}  // namespace fakefleet
