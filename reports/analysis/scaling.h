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

// What the diagnosis needs to know of a scenario, and its records do not say.
struct RunRules {
  double requests_per_second = 0;  // 0: no limit.
  bool has_quotas = false;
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
  double binds_per_second = 0;  // From the first submission to the last bind, or over a second if that is less.
};

// What jobs mostly waited for.
Diagnosis Diagnose(const StoreReader& store, const StoredRun& run, const RunRules& rules);

struct ScalingQuestion {
  std::string axis;  // The first path whose values are all numbers or times. Empty if there is none.
  bool axis_is_time = false;
  std::map<std::string, double> sizes;    // By the axis's values as written.
  std::map<std::string, RunRules> rules;  // By CaseName.
  bool grows = false;
  std::vector<std::string> warnings;
};

// One case, over its seeds.
struct ScalingPoint {
  GridPoint point;
  std::string label, policy;  // The label is the axis's value as written.
  double size = 0;
  std::vector<const StoredRun*> runs;
  // The runs' metrics by name, and also binds_per_s and never_started_share, from the seeds that measured them.
  std::map<std::string, std::vector<double>, std::less<>> values;
  Diagnosis diagnosis;  // The commonest of its seeds.

  [[nodiscard]] MeanEstimate Estimate(std::string_view metric) const;
  [[nodiscard]] std::optional<double> Mean(std::string_view metric) const;  // Null if no seed measured it.
};

// Something of which less is better, at one size.
struct CurvePoint {
  double size = 0, mean = 0;
  double least = 0, most = 0;  // Of its seeds.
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
};

// It points into the runs.
struct Scaling {
  ScalingQuestion question;
  std::vector<ScalingCurve> curves;
};

Scaling AnalyseScaling(const StoreReader& store, std::span<const StoredRun> runs);
page::Page ScalingPage(const Scaling& scaling);

// One line, for --json. `warnings` come before the question's own.
std::string ScalingJson(const Scaling& scaling, std::span<const std::string> warnings);

// For SweepPlace::question. Reading anything else throws StoreError.
std::string QuestionJson(const ScalingQuestion& question);
ScalingQuestion ReadScalingQuestion(const std::string& text);

}  // namespace fakefleet
