#include "reports/analysis/scaling.h"

#include <algorithm>
#include <limits>

namespace fakefleet {
namespace {

// Among the points at `positions`, all of which measured the metric.
std::optional<Bend> FindBend(std::span<const ScalingPoint> points, std::span<const std::size_t> positions,
                             const std::string& metric, double floor, double tolerance) {
  std::vector<CurvePoint> curve;
  for (const std::size_t position : positions) {
    const ScalingPoint& point = points[position];
    const auto [least, most] = std::ranges::minmax(point.values.at(metric));
    curve.push_back({.size = point.size, .mean = point.Estimate(metric).mean, .least = least, .most = most});
  }
  std::optional<CurveShape> shape = FindShape(curve, floor, tolerance);
  if (!shape) return std::nullopt;
  for (std::size_t* position : {&shape->best, &shape->worst, &shape->beyond}) *position = positions[*position];
  if (shape->knee) shape->knee = positions[*shape->knee];
  return Bend{*shape, metric};
}

std::optional<Bend> FindBend(std::span<const ScalingPoint> points) {
  constexpr double kLeastShare = 0.01, kLeastSeconds = 1, kOfRunTime = 0.1;
  const auto unstarted = [](const ScalingPoint& point) { return point.Estimate("never_started_share").mean; };
  const ScalingPoint& fullest = *std::ranges::min_element(points, {}, unstarted);
  std::vector<std::size_t> all, timed;
  for (std::size_t position = 0; position < points.size(); ++position) {
    const ScalingPoint& point = points[position];
    all.push_back(position);
    // Jobs that never start in a run that ends at once have waited no time, so there the waits mislead.
    const std::optional<double> wait = point.Mean("wait_p95_s");
    if (!wait || (unstarted(point) > unstarted(fullest) + kLeastShare &&
                  *wait < fullest.Estimate("wait_p95_s").mean + kLeastSeconds)) {
      continue;
    }
    timed.push_back(position);
  }
  // A healthy wait is short beside the job itself, however long the waits get further out.
  const double completion = fullest.Mean("jct_mean_s").value_or(std::numeric_limits<double>::infinity());
  const double tolerance = kOfRunTime * (completion - fullest.Estimate("wait_mean_s").mean);
  for (const char* metric : {"wait_p95_s", "wait_mean_s"}) {
    if (auto bend = FindBend(points, timed, metric, kLeastSeconds, tolerance)) return bend;
  }
  return timed.size() < all.size() ? FindBend(points, all, "never_started_share", kLeastShare, 1) : std::nullopt;
}

void MeasurePoint(const StoreReader& store, const RunRules& rules, ScalingPoint& point) {
  std::vector<Diagnosis> diagnoses;
  for (const StoredRun* run : point.runs) {
    const Metrics& metrics = run->result.metrics;
    for (const MetricInfo& info : kMetrics) {
      std::vector<double>& values = point.values[std::string(info.name)];
      if (const std::optional<double> value = metrics[info.metric]) values.push_back(*value);
    }
    diagnoses.push_back(Diagnose(store, *run, rules));
    point.values["binds_per_s"].push_back(diagnoses.back().binds_per_second);
    point.values["never_started_share"].push_back(metrics.Total(Metric::kJobsNeverStarted) /
                                                  std::max(1.0, metrics.Total(Metric::kJobs)));
  }
  point.diagnosis = std::ranges::max(diagnoses, {}, [&](const Diagnosis& one) {
    return one.limit == Limit::kNone ? 0 : std::ranges::count(diagnoses, one.limit, &Diagnosis::limit);
  });
}

ScalingPoint& PointOf(Scaling& scaling, const StoredRun& run) {
  const SweepPlace& place = *run.info.sweep;
  const std::string name = CaseName(place.arm, place.point, scaling.question.axis);
  auto curve = std::ranges::find(scaling.curves, name, &ScalingCurve::name);
  if (curve == scaling.curves.end()) curve = scaling.curves.insert(curve, ScalingCurve{.name = name});
  const auto known = std::ranges::find(curve->points, place.point, &ScalingPoint::point);
  if (known != curve->points.end()) return *known;
  ScalingPoint& point = curve->points.emplace_back(ScalingPoint{.point = place.point, .policy = run.result.policy});
  for (const auto& [path, value] : place.point) {
    if (path != scaling.question.axis) continue;
    point.label = value;
    point.size = scaling.question.sizes[value];
  }
  return point;
}

}  // namespace

MeanEstimate ScalingPoint::Estimate(std::string_view metric) const {
  const auto found = values.find(metric);
  return found == values.end() ? MeanEstimate{} : EstimateMean(found->second);
}

std::optional<double> ScalingPoint::Mean(std::string_view metric) const {
  const auto found = values.find(metric);
  if (found == values.end() || found->second.empty()) return std::nullopt;
  return EstimateMean(found->second).mean;
}

Scaling AnalyseScaling(const StoreReader& store, std::span<const StoredRun> runs) {
  if (runs.empty() || !runs.front().info.sweep) return {};
  Scaling scaling{.question = ReadScalingQuestion(runs.front().info.sweep->question)};
  for (const StoredRun& run : runs) {
    if (run.info.sweep) PointOf(scaling, run).runs.push_back(&run);
  }
  for (ScalingCurve& curve : scaling.curves) {
    std::ranges::sort(curve.points, {}, &ScalingPoint::size);
    for (ScalingPoint& point : curve.points) {
      MeasurePoint(store, scaling.question.rules[CaseName(point.runs.front()->info.sweep->arm, point.point)], point);
    }
    curve.bend = FindBend(curve.points);
  }
  return scaling;
}

}  // namespace fakefleet
