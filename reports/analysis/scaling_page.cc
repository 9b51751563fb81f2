#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reports/analysis/pages.h"
#include "reports/analysis/scaling.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

using page::Unit;

struct Measure {
  std::string_view metric, id, heading, title, caption;
  Unit unit;
};
constexpr auto kMeasures = std::to_array<Measure>({
    {"wait_p95_s", "wait-p95", "p95 wait", "95th percentile wait", "All the time that a job is queued.",
     Unit::kSeconds},
    {"wait_mean_s", "wait-mean", "Mean wait", "Mean wait", "All the time that a job is queued.", Unit::kSeconds},
    {"binds_per_s", "binds", "Binds", "Binds per second", "From the first submission to the last bind.",
     Unit::kPerSecond},
    {"last_bind_s", "last-bind", "Last bind", "Time to start everything",
     "The last bind. Jobs that never started are not in it.", Unit::kSeconds},
    {"gpu_allocation", "allocation", "GPU use", "GPU use", "The share of GPUs booked, over the run.", Unit::kShare},
    {"throughput", "throughput", "Samples", "Training throughput", "Samples a second, of jobs with a profile.",
     Unit::kPerSecond},
    {"never_started_share", "never-started", "Never started", "Jobs that never started", "At the end of the run.",
     Unit::kShare},
});

const Measure& MeasureOf(std::string_view metric) { return *std::ranges::find(kMeasures, metric, &Measure::metric); }

std::string Shown(const ScalingPoint& point, std::string_view metric) {
  return page::Format(point.Mean(metric), MeasureOf(metric).unit);
}

std::string LimitSentence(const ScalingPoint& point) {
  if (point.diagnosis.limit == Limit::kNone) {
    return point.Mean("wait_p95_s") ? "Jobs hardly wait." : "No wait was measured.";
  }
  return fmt::format("The limit{} is {}: {}.", point.label.empty() ? "" : " at " + point.label,
                     LimitWords(point.diagnosis.limit), point.diagnosis.evidence);
}

std::string Finding(const std::string& axis, const ScalingCurve& curve) {
  const ScalingPoint& first = curve.points.front();
  const ScalingPoint& last = curve.points.back();
  if (curve.points.size() == 1) {
    return fmt::format("The 95th percentile wait is {}; one size shows no knee. {}", Shown(first, "wait_p95_s"),
                       LimitSentence(first));
  }
  if (!curve.bend) {
    return fmt::format(
        "There is no knee in range: the 95th percentile wait is {} at {}={} and {} at {}, with no clear "
        "trend. {}",
        Shown(first, "wait_p95_s"), axis, first.label, Shown(last, "wait_p95_s"), last.label, LimitSentence(last));
  }
  const Bend& bend = *curve.bend;
  const std::string_view subject = bend.metric == "never_started_share" ? "share of jobs that never start"
                                   : bend.metric == "wait_p95_s"        ? "95th percentile wait"
                                                                        : "mean wait";
  if (!bend.knee) {
    const ScalingPoint& from = curve.points[std::min(bend.best, bend.worst)];
    const ScalingPoint& to = curve.points[std::max(bend.best, bend.worst)];
    const char* const line = curve.points.size() > 2 ? " in a straight line" : ", and two sizes show no bend";
    return fmt::format("There is no knee in range: the {} goes from {} at {}={} to {} at {}{}. {}", subject,
                       Shown(from, bend.metric), axis, from.label, Shown(to, bend.metric), to.label,
                       bend.is_straight ? line : " without levelling off", LimitSentence(last));
  }
  const ScalingPoint& knee = curve.points[*bend.knee];
  const ScalingPoint& beyond = curve.points[bend.beyond];
  std::string text = fmt::format("The knee is at {}={}: {} it the {} rises from {} to {} at {}. {}", axis, knee.label,
                                 bend.beyond > *bend.knee ? "above" : "below", subject, Shown(knee, bend.metric),
                                 Shown(beyond, bend.metric), beyond.label, LimitSentence(beyond));
  if (last.diagnosis.limit != Limit::kNone && last.diagnosis.limit != beyond.diagnosis.limit) {
    text += " " + LimitSentence(last);
  }
  return text;
}

// Throughput and jobs that never start are left out when there are none.
std::vector<Measure> MeasuresOf(const Scaling& scaling) {
  std::vector<Measure> measures;
  for (const Measure& measure : kMeasures) {
    bool shown = measure.metric != "throughput" && measure.metric != "never_started_share";
    for (const ScalingCurve& curve : scaling.curves) {
      for (const ScalingPoint& point : curve.points) shown = shown || point.Estimate(measure.metric).mean > 0;
    }
    if (shown) measures.push_back(measure);
  }
  return measures;
}

page::Chart CurveChart(const Scaling& scaling, const Measure& measure) {
  const ScalingQuestion& question = scaling.question;
  page::Lines lines{
      .x = {.title = question.axis, .unit = question.axis_is_time ? Unit::kSeconds : Unit::kCount, .logarithmic = true},
      .y = {.title = std::string(measure.title), .unit = measure.unit, .logarithmic = measure.unit != Unit::kShare}};
  for (const ScalingCurve& curve : scaling.curves) {
    page::Lines::Series& series = lines.series.emplace_back();
    series.name = curve.name.empty() ? curve.points.front().policy : curve.name;
    for (const ScalingPoint& point : curve.points) {
      if (!point.Mean(measure.metric)) continue;
      MeanEstimate estimate = point.Estimate(measure.metric);
      if (estimate.interval) estimate.interval->low = std::max(estimate.interval->low, 0.0);
      series.points.push_back({.x = point.size, .y = estimate.mean, .interval = estimate.interval});
      // A log axis has no place for 0.
      if (point.size <= 0) lines.x.logarithmic = false;
      if (estimate.mean <= 0) lines.y.logarithmic = false;
    }
    if (!curve.bend || !curve.bend->knee) continue;
    const double knee = curve.points[*curve.bend->knee].size;
    if (std::ranges::count(lines.marks, knee, &page::Lines::Mark::x) == 0)
      lines.marks.push_back({.x = knee, .label = "knee"});
  }
  return {.id = fmt::format("scaling-{}", measure.id),
          .title = std::string(measure.title),
          .caption = std::string(measure.caption),
          .data = std::move(lines)};
}

page::Table CurveTable(const std::string& axis, const ScalingCurve& curve, std::span<const Measure> measures) {
  page::Table table{.title = curve.name};
  if (!axis.empty()) table.columns.push_back(axis);
  table.columns.emplace_back("GPUs");
  for (const Measure& measure : measures) table.columns.emplace_back(measure.heading);
  table.columns.emplace_back("Limit");
  for (const ScalingPoint& point : curve.points) {
    std::vector<page::Cell>& row = table.rows.emplace_back();
    if (!axis.empty()) row.push_back({.text = point.label, .value = point.size});
    row.push_back(page::CellOf(point.Estimate("gpus").mean, Unit::kCount));
    for (const Measure& measure : measures) row.push_back(page::CellOf(point.Mean(measure.metric), measure.unit));
    row.push_back({.text = std::string(LimitWords(point.diagnosis.limit))});
  }
  return table;
}

page::Chart LedgerChart(const Scaling& scaling) {
  std::vector<NamedRuns> cases;
  for (const ScalingCurve& curve : scaling.curves) {
    for (const ScalingPoint& point : curve.points) {
      cases.emplace_back(curve.name + (curve.name.empty() || point.label.empty() ? "" : " at ") + point.label,
                         point.runs);
    }
  }
  return HoursChart(cases);
}

}  // namespace

page::Page ScalingPage(const Scaling& scaling) {
  if (scaling.curves.empty()) return {.title = "Scaling", .findings = {"No run finished."}};
  const ScalingQuestion& question = scaling.question;
  const std::vector<const StoredRun*>& seeds = scaling.curves.front().points.front().runs;
  const std::string& scenario = seeds.front()->info.scenario;
  page::Page result{.title = scenario.empty() ? "Scaling" : "Scaling of " + scenario,
                    .subtitle = fmt::format("{}{}, {}", question.grows ? "The workload grows with the size. " : "",
                                            Counted(seeds.size(), "seed"),
                                            seeds.size() > 1 ? "as means with 95% intervals" : "so no intervals")};
  const std::vector<Measure> measures = MeasuresOf(scaling);
  page::Section numbers{.title = "The numbers"};
  for (const ScalingCurve& curve : scaling.curves) {
    result.findings.push_back((curve.name.empty() ? "" : curve.name + ": ") + Finding(question.axis, curve));
    numbers.blocks.emplace_back(CurveTable(question.axis, curve, measures));
  }
  result.findings.insert(result.findings.end(), question.warnings.begin(), question.warnings.end());
  page::Section charts{.title = "Against size"};
  for (const Measure& measure : measures) {
    if (!question.axis.empty()) charts.blocks.emplace_back(CurveChart(scaling, measure));
  }
  charts.blocks.emplace_back(LedgerChart(scaling));
  result.sections = {std::move(charts), std::move(numbers)};
  return result;
}

}  // namespace fakefleet
