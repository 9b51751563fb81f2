#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/analysis/scaling.h"

namespace fakefleet {
namespace {

double Steepness(const CurvePoint& from, const CurvePoint& to) {
  return (to.mean - from.mean) / std::abs(to.size - from.size);
}

// Each point is held to its own share of the line between the ends, so a bend among small sizes shows beside large
// ones.
bool IsStraight(std::span<const CurvePoint> points, double floor) {
  constexpr double kSlack = 0.25;
  const double slope = Steepness(points.front(), points.back());
  return std::ranges::all_of(points, [&](const CurvePoint& point) {
    const double line = points.front().mean + (slope * (point.size - points.front().size));
    return std::abs(point.mean - line) <= floor + (kSlack * line);
  });
}

}  // namespace

std::optional<CurveShape> FindShape(std::span<const CurvePoint> points, double floor, double tolerance) {
  constexpr double kLeastRatio = 1.5, kNearlyAsGood = 0.1, kLeastSteepening = 2;
  if (points.empty()) return std::nullopt;
  const auto best = std::ranges::min_element(
      points, {}, [](const CurvePoint& point) { return std::pair(point.mean, point.is_past_limit); });
  const auto worst = std::ranges::max_element(points, {}, &CurvePoint::mean);
  const double range = worst->mean - best->mean;
  if (range <= floor || worst->mean < kLeastRatio * best->mean || worst->least <= best->most) return std::nullopt;
  const auto position = [&](auto point) { return static_cast<std::size_t>(point - points.begin()); };
  CurveShape shape{.best = position(best), .worst = position(worst), .is_straight = IsStraight(points, floor)};
  if (best->is_past_limit) return shape;

  const std::ptrdiff_t step = worst > best ? 1 : -1;
  const double healthy = best->mean + std::max(floor, std::min(kNearlyAsGood * range, tolerance));
  auto knee = best;
  while ((knee + step)->mean <= healthy && !(knee + step)->is_past_limit) knee += step;
  shape.beyond = position(knee + step);
  // Where waiting begins, or a limit is passed, there is a knee, on whatever line the few sizes happen to lie.
  const auto [first, last] = std::minmax(best, worst);
  if (best->mean < floor || std::ranges::any_of(first, last + 1, &CurvePoint::is_past_limit))
    shape.knee = position(knee);
  // Otherwise the curve must be flatter on the knee's good side, of which the range's end shows nothing.
  if (shape.is_straight || knee == points.begin() || knee + 1 == points.end()) return shape;
  double steepest = 0;
  for (auto next = knee; next != worst; next += step) steepest = std::max(steepest, Steepness(*knee, *(next + step)));
  if (steepest >= kLeastSteepening * Steepness(knee == best ? *(knee - step) : *best, *knee))
    shape.knee = position(knee);
  return shape;
}

}  // namespace fakefleet
