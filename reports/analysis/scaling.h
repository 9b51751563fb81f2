#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/analysis/statistics.h"
#include "reports/store/reader.h"

namespace fakefleet {

// The path that multiplies a whole scenario. Its curves have nodes on their axis.
inline constexpr std::string_view kFactorPath = "factor";
// Ends the grid point of a rerun, which is no point of a curve. Its value is the setting, as PATH=VALUE.
inline constexpr std::string_view kRelaxedPath = "relaxed";

// What the diagnosis needs to know of a scenario, and its records do not say.
struct RunRules {
  bool has_quotas = false;
  double requests_per_second = 0;  // The scheduler's limit. Only in format 1, whose runs have no components.
};

enum class Limit : std::uint8_t {
  kNone,
  kGpus,
  kFragmentation,
  kOtherResource,
  kQuota,
  kControlPlane,
  kQueueOrder,
  kHalfStarted,
  kOutages,
};

// "the control plane's pace"
std::string_view LimitWords(Limit limit);
// "control_plane"
std::string_view LimitKey(Limit limit);

struct Diagnosis {
  Limit limit = Limit::kNone;
  std::string evidence;
  std::string resource;                   // The one that jobs waited for, if it is a mixed fleet's GPUs that bind.
  std::optional<ComponentUse> component;  // The part of the control plane that binds, if one does.
  bool is_overloaded = false;             // Waits would go on growing in a longer run.
  double binds_per_second = 0;  // From the first submission to the last bind, or over a second if that is less.

  [[nodiscard]] std::string_view component_key() const {
    return component ? std::string_view(component->component) : std::string_view();
  }
  [[nodiscard]] bool HasCauseOf(const Diagnosis& other) const {
    return limit == other.limit && resource == other.resource && component_key() == other.component_key();
  }
};

// What jobs mostly waited for.
Diagnosis Diagnose(const StoreReader& store, const StoredRun& run, const RunRules& rules);

struct ScalingQuestion {
  std::string axis;  // The first path whose values are all numbers or times. Empty if there is none.
  bool axis_is_time = false;
  std::map<std::string, double> sizes;    // By the axis's values as written. One that --refine adds is a plain number.
  std::map<std::string, RunRules> rules;  // By CaseName.
  bool grows = false, refines = false;
  std::vector<std::string> warnings;

  [[nodiscard]] bool counts_nodes() const { return axis == kFactorPath; }
  [[nodiscard]] double SizeOf(const std::string& value) const;
};

// One case, over its seeds.
struct ScalingPoint {
  std::string arm;
  GridPoint point;
  std::string label, policy;  // The label is the axis's value as written.
  double value = 0;           // The same as a number. A rate without a limit is infinite.
  double size = 0;            // That, or under a factor the nodes.
  std::vector<const StoredRun*> runs;
  // The runs' metrics by name, and also binds_per_s and never_started_share, from the seeds that measured them.
  std::map<std::string, std::vector<double>, std::less<>> values;
  Diagnosis diagnosis;  // The commonest of its seeds.
  // The same case with the setting that binds raised, each time further. Their `value` is the setting's.
  std::vector<ScalingPoint> reruns;

  [[nodiscard]] MeanEstimate Estimate(std::string_view metric) const;
  [[nodiscard]] std::optional<double> Mean(std::string_view metric) const;  // Null if no seed measured it.

  // Of any of its runs, by name.
  [[nodiscard]] std::vector<std::string> Resources() const;
  // Means over the seeds, or null if none measured it.
  [[nodiscard]] std::optional<double> MeanFor(std::string_view resource, Metric metric) const;
  [[nodiscard]] std::optional<double> RequestsOf(std::string_view component) const;
};

// Something of which less is better, at one size.
struct CurvePoint {
  double size = 0, mean = 0;
  double least = 0, most = 0;  // Of its seeds.
  bool is_past_limit = false;  // It is not healthy, however low its mean.
};

// Positions in a curve's points.
struct CurveShape {
  std::size_t best = 0, worst = 0;
  bool is_straight = false;
  std::optional<std::size_t> knee;  // The last healthy point, coming from the best.
  std::size_t beyond = 0;           // Its neighbour on the side of the worst.
};

// `points` are in the order of their sizes. Differences below `floor` do not matter, and a point that is worse than the
// best by more than `tolerance` is not healthy. Absent if the curve is level, or varies only as its seeds do.
std::optional<CurveShape> FindShape(std::span<const CurvePoint> points, double floor, double tolerance);

struct Bend : CurveShape {
  std::string metric;
};

struct ScalingCurve {
  std::string name;
  std::vector<ScalingPoint> points;  // By size.
  std::optional<Bend> bend;          // Absent if waits are level, or differ only as seeds do.

  // Both are null if there is no knee in range.
  [[nodiscard]] const ScalingPoint* knee() const { return bend && bend->knee ? &points[*bend->knee] : nullptr; }
  [[nodiscard]] const ScalingPoint* past_knee() const { return bend && bend->knee ? &points[bend->beyond] : nullptr; }
  // The point whose limit is the curve's: the one past the knee, or else the largest.
  [[nodiscard]] const ScalingPoint& limiting() const {
    return bend && bend->knee ? points[bend->beyond] : points.back();
  }
};

// It points into the runs.
struct Scaling {
  ScalingQuestion question;
  std::vector<ScalingCurve> curves;
  std::string scaled_workload;  // Set if the axis is the size of its jobs; see job_scaling.h.
};

// By run id. A diagnosis replays its run, so a sweep that analyses again and again keeps them.
using Diagnoses = std::map<std::int64_t, Diagnosis>;

Scaling AnalyseScaling(const StoreReader& store, std::span<const StoredRun> runs, Diagnoses* known = nullptr);
page::Page ScalingPage(const Scaling& scaling);

// "5,000 nodes" under a factor, and otherwise the point's label.
std::string SizeInWords(const ScalingQuestion& question, const ScalingPoint& point);
// The knee and the limits of one curve, in sentences.
std::vector<std::string> CurveFindings(const ScalingQuestion& question, const ScalingCurve& curve);

// One line, for --json. `warnings` come before the question's own.
std::string ScalingJson(const Scaling& scaling, std::span<const std::string> warnings);

// For SweepPlace::question. Reading anything else throws StoreError.
std::string QuestionJson(const ScalingQuestion& question);
ScalingQuestion ReadScalingQuestion(const std::string& text);

}  // namespace fakefleet
