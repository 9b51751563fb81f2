#include "reports/analysis/scaling.h"

#include <algorithm>
#include <limits>
#include <set>

#include "models/core/ascii.h"
#include "reports/analysis/job_scaling.h"

namespace fakefleet {
namespace {

// Among the points at `positions`, all of which measured the metric.
std::optional<Bend> FindBend(std::span<const ScalingPoint> points, std::span<const std::size_t> positions,
                             const std::string& metric, double floor, double tolerance) {
  if (positions.empty()) return std::nullopt;
  const auto mean = [&](std::size_t position) { return points[position].Estimate(metric).mean; };
  const auto [best, worst] = std::ranges::minmax(positions, {}, mean);
  // A rate limit is a ceiling: a size that has reached it is past it, however short the run has kept its waits.
  const bool meets_ceiling = mean(best) < floor && points[worst].diagnosis.limit == Limit::kControlPlane;
  std::vector<CurvePoint> curve;
  for (const std::size_t position : positions) {
    const ScalingPoint& point = points[position];
    const auto [least, most] = std::ranges::minmax(point.values.at(metric));
    const bool is_at_ceiling = meets_ceiling && point.diagnosis.limit == Limit::kControlPlane;
    curve.push_back({.size = point.size,
                     .mean = mean(position),
                     .least = least,
                     .most = most,
                     .is_past_limit = point.diagnosis.is_overloaded || is_at_ceiling});
  }
  std::optional<CurveShape> shape = FindShape(curve, floor, tolerance);
  if (!shape) return std::nullopt;
  for (std::size_t* position : {&shape->best, &shape->worst}) *position = positions[*position];
  if (shape->knee) {
    shape->knee = positions[*shape->knee];
    shape->beyond = shape->worst > shape->best ? *shape->knee + 1 : *shape->knee - 1;
  }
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

void MeasurePoint(const StoreReader& store, const RunRules& rules, Diagnoses& known, ScalingPoint& point) {
  std::vector<Diagnosis> diagnoses;
  for (const StoredRun* run : point.runs) {
    const Metrics& metrics = run->result.metrics;
    for (const MetricInfo& info : kMetrics) {
      std::vector<double>& values = point.values[std::string(info.name)];
      if (const std::optional<double> value = metrics[info.metric]) values.push_back(*value);
    }
    if (!known.contains(run->id)) known[run->id] = Diagnose(store, *run, rules);
    diagnoses.push_back(known[run->id]);
    point.values["binds_per_s"].push_back(diagnoses.back().binds_per_second);
    point.values["never_started_share"].push_back(metrics.Total(Metric::kJobsNeverStarted) /
                                                  std::max(1.0, metrics.Total(Metric::kJobs)));
  }
  point.diagnosis = std::ranges::max(diagnoses, {}, [&](const Diagnosis& one) {
    const auto is_alike = [&](const Diagnosis& other) { return one.HasCauseOf(other); };
    return one.limit == Limit::kNone ? 0 : std::ranges::count_if(diagnoses, is_alike);
  });
  point.diagnosis.is_overloaded =
      2 * std::ranges::count(diagnoses, true, &Diagnosis::is_overloaded) > std::ssize(diagnoses);
  for (ScalingPoint& rerun : point.reruns) MeasurePoint(store, rules, known, rerun);
}

// A size that --refine added has the rules of its curve.
RunRules RulesOf(const ScalingQuestion& question, const ScalingCurve& curve, const ScalingPoint& point) {
  const auto find = [&](const ScalingPoint& one) { return question.rules.find(CaseName(one.arm, one.point)); };
  auto rules = find(point);
  if (rules == question.rules.end()) rules = find(curve.points.front());
  return rules == question.rules.end() ? RunRules{} : rules->second;
}

ScalingPoint& PointAmong(std::vector<ScalingPoint>& points, const GridPoint& place, const StoredRun& run) {
  const auto known = std::ranges::find(points, place, &ScalingPoint::point);
  return known != points.end() ? *known
                               : points.emplace_back(ScalingPoint{.point = place, .policy = run.result.policy});
}

void AddRun(Scaling& scaling, const StoredRun& run, const SweepPlace& place) {
  const bool is_rerun = !place.point.empty() && place.point.back().first == kRelaxedPath;
  const GridPoint own(place.point.begin(), place.point.end() - (is_rerun ? 1 : 0));
  const std::string name = CaseName(place.arm, own, scaling.question.axis);
  auto curve = std::ranges::find(scaling.curves, name, &ScalingCurve::name);
  if (is_rerun) {
    if (curve == scaling.curves.end()) return;
    const auto original = std::ranges::find(curve->points, own, &ScalingPoint::point);
    if (original == curve->points.end()) return;
    ScalingPoint& rerun = PointAmong(original->reruns, place.point, run);
    const std::string& setting = place.point.back().second;
    rerun.value = ascii::ParseDouble(setting.substr(setting.find('=') + 1)).value_or(0);
    rerun.runs.push_back(&run);
    return;
  }
  if (curve == scaling.curves.end()) curve = scaling.curves.insert(curve, ScalingCurve{.name = name});
  ScalingPoint& point = PointAmong(curve->points, own, run);
  point.arm = place.arm;
  point.runs.push_back(&run);
  for (const auto& [path, value] : own) {
    if (path != scaling.question.axis) continue;
    point.value = scaling.question.SizeOf(value);
    const bool is_added_time = scaling.question.axis_is_time && !scaling.question.sizes.contains(value);
    point.label = is_added_time ? page::Format(point.value, page::Unit::kSeconds) : value;
    point.size = scaling.question.counts_nodes() ? run.result.metrics.Total(Metric::kNodes) : point.value;
  }
}

std::optional<double> MeanOrNull(std::span<const double> values) {
  return values.empty() ? std::nullopt : std::optional(EstimateMean(values).mean);
}

}  // namespace

double ScalingQuestion::SizeOf(const std::string& value) const {
  const auto listed = sizes.find(value);
  const double size = listed != sizes.end() ? listed->second : ascii::ParseDouble(value).value_or(0);
  // A negative rate lifts the limit, so it comes after every other.
  return size < 0 && axis.starts_with("controlPlane.") ? std::numeric_limits<double>::infinity() : size;
}

MeanEstimate ScalingPoint::Estimate(std::string_view metric) const {
  const auto found = values.find(metric);
  return found == values.end() ? MeanEstimate{} : EstimateMean(found->second);
}

std::optional<double> ScalingPoint::Mean(std::string_view metric) const {
  const auto found = values.find(metric);
  return found == values.end() ? std::nullopt : MeanOrNull(found->second);
}

std::vector<std::string> ScalingPoint::Resources() const {
  std::set<std::string> names;
  for (const StoredRun* run : runs) {
    for (const ResourceResult& resource : run->result.resources) names.insert(resource.name);
  }
  return {names.begin(), names.end()};
}

std::optional<double> ScalingPoint::MeanFor(std::string_view resource, Metric metric) const {
  std::vector<double> measured;
  for (const StoredRun* run : runs) {
    for (const ResourceResult& each : run->result.resources) {
      if (const auto figure = each.metrics[metric]; figure && each.name == resource) measured.push_back(*figure);
    }
  }
  return MeanOrNull(measured);
}

std::optional<double> ScalingPoint::RequestsOf(std::string_view component) const {
  if (!Mean(Name(Metric::kApiRequests))) return std::nullopt;
  double sum = 0;
  for (const StoredRun* run : runs) {
    for (const ComponentUse& use : run->result.components) {
      if (use.component == component) sum += static_cast<double>(use.requests.value_or(0));
    }
  }
  return sum / static_cast<double>(runs.size());
}

Scaling AnalyseScaling(const StoreReader& store, std::span<const StoredRun> runs, Diagnoses* known) {
  if (runs.empty() || !runs.front().info.sweep) return {};
  Scaling scaling{.question = ReadScalingQuestion(runs.front().info.sweep->question)};
  for (const StoredRun& run : runs) {
    if (run.info.sweep) AddRun(scaling, run, *run.info.sweep);
  }
  Diagnoses unkept;
  for (ScalingCurve& curve : scaling.curves) {
    std::ranges::sort(curve.points, {}, &ScalingPoint::value);
    for (ScalingPoint& point : curve.points) {
      MeasurePoint(store, RulesOf(scaling.question, curve, point), known != nullptr ? *known : unkept, point);
    }
    curve.bend = FindBend(curve.points);
  }
  MeasureScaledJobs(store, scaling);
  return scaling;
}

}  // namespace fakefleet
