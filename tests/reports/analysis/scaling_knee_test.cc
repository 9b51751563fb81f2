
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

TEST(Knee, AStraightLineHasNoneOnAnySpacing) {
  std::mt19937_64 random(1);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<double> sizes(2 + (trial % 7));
    for (double& size : sizes) size = std::exp(between(0, 10));
    std::ranges::sort(sizes);
    const double slope = std::exp(between(-4, 4)), start = trial % 2 == 0 ? 0 : between(0, 100);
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
  // A line that levels off at the top is no flatter at its foot.
  EXPECT_EQ(KneeOf({100, 150, 1000, 5000}, [](double size) { return std::min(size, 2000.0); }), std::nullopt);
}

}  // namespace
}  // namespace fakefleet
