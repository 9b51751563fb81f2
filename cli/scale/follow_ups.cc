#include "cli/scale/follow_ups.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

// The values to try between two, the best first: a whole one, since many fields take no other, and a short fraction.
std::vector<std::string> Between(double low, double high) {
  const double middle = low > 0 ? std::sqrt(low * high) : (low + high) / 2;
  std::vector<std::string> values{fmt::format("{:.0f}", middle), fmt::format("{:.3g}", middle)};
  std::erase_if(values, [&](const std::string& value) {
    const double number = ascii::ParseDouble(value).value_or(low);
    return number <= low || number >= high;
  });
  return values;
}

std::optional<SweepCase> SizeToRefine(const ScalingQuestion& question, const ScalingCurve& curve, const ScaleGrid& grid,
                                      const SweepInput& input) {
  constexpr double kCloseEnough = 0.05;
  constexpr std::size_t kMostAdded = 12;
  const ScalingPoint* const knee = curve.knee();
  const ScalingPoint* const past = curve.past_knee();
  if (knee == nullptr || past == nullptr || curve.points.size() >= question.sizes.size() + kMostAdded ||
      std::abs(past->size - knee->size) <= kCloseEnough * knee->size) {
    return std::nullopt;
  }
  GridPoint point = knee->point;
  for (const std::string& value : Between(std::min(knee->value, past->value), std::max(knee->value, past->value))) {
    std::ranges::find(point, question.axis, &GridPoint::value_type::first)->second = value;
    SweepCase one = grid.CaseAt(knee->arm, point);
    try {
      const double nodes = NodesOf(input.Load(one)->scenario);
      if (!question.counts_nodes() || (nodes != knee->size && nodes != past->size)) return one;
    } catch (const BadInput&) {
      continue;  // Only whole values will do.
    }
  }
  return std::nullopt;
}

std::optional<SweepCase> RelaxedRerun(const ScalingPoint& point, const ScaleGrid& grid) {
  constexpr double kRaise = 5, kHighest = 1e6;
  constexpr std::size_t kMostReruns = 3;
  const Diagnosis& latest = (point.reruns.empty() ? point : point.reruns.back()).diagnosis;
  if (!latest.component || !latest.component->value || !latest.HasCauseOf(point.diagnosis) ||
      point.reruns.size() >= kMostReruns || kRaise * *latest.component->value > kHighest) {
    return std::nullopt;
  }
  SweepCase one = grid.CaseAt(point.arm, point.point);
  one.settings.push_back(fmt::format("{}={:.10g}", latest.component->setting, kRaise * *latest.component->value));
  one.point.emplace_back(kRelaxedPath, one.settings.back());
  return one;
}

}  // namespace

std::vector<SweepCase> SizesToRefine(const Scaling& scaling, const ScaleGrid& grid, const SweepInput& input) {
  std::vector<SweepCase> cases;
  for (const ScalingCurve& curve : scaling.curves) {
    if (auto one = SizeToRefine(scaling.question, curve, grid, input)) cases.push_back(std::move(*one));
  }
  return cases;
}

std::vector<SweepCase> RelaxedReruns(const Scaling& scaling, const ScaleGrid& grid) {
  std::vector<SweepCase> cases;
  for (const ScalingCurve& curve : scaling.curves) {
    for (const ScalingPoint& point : curve.points) {
      // Where the setting that binds is the axis, the curve itself shows what raising it does.
      const std::optional<ComponentUse>& binding = point.diagnosis.component;
      const bool is_on_axis = binding && binding->setting == scaling.question.axis;
      if (&point != &curve.points.back() && (&point != &curve.limiting() || is_on_axis)) continue;
      if (auto one = RelaxedRerun(point, grid)) cases.push_back(std::move(*one));
    }
  }
  return cases;
}

}  // namespace fakefleet
