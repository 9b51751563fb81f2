#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <set>

#include "reports/analysis/job_scaling.h"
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

constexpr Measure kBusy{"scheduler_busy",
                        "scheduler-busy",
                        "Scheduler busy",
                        "How busy the scheduler was",
                        "The share of the run that it spent deciding.",
                        Unit::kShare};

// What a chart shows of a point, for one of its lines. Null if it was not measured.
using Reading = std::function<std::optional<MeanEstimate>(const ScalingPoint&, const std::string& part)>;

std::optional<MeanEstimate> AsEstimate(std::optional<double> mean) {
  return mean ? std::optional(MeanEstimate{.mean = *mean}) : std::nullopt;
}

template <typename Visit>
void ForEachPoint(const Scaling& scaling, Visit visit) {
  for (const ScalingCurve& curve : scaling.curves) {
    for (const ScalingPoint& point : curve.points) visit(curve, point);
  }
}

bool SaysSomething(std::string_view metric, const ScalingPoint& point) {
  constexpr double kNearTheEnd = 0.9;
  if (metric == "throughput" || metric == "never_started_share") return point.Mean(metric) > 0;
  // A stream binds its last pod when the run ends.
  return metric != "last_bind_s" || !point.Mean("sustained_load") ||
         point.Mean(metric) < kNearTheEnd * point.Estimate("simulated_s").mean;
}

std::vector<Measure> MeasuresOf(const Scaling& scaling) {
  std::vector<Measure> measures;
  for (const Measure& measure : kMeasures) {
    bool shown = false;
    ForEachPoint(scaling, [&](const ScalingCurve&, const ScalingPoint& point) {
      shown = shown || SaysSomething(measure.metric, point);
    });
    if (shown) measures.push_back(measure);
  }
  return measures;
}

// A line for each curve and each of the `parts`.
page::Chart CurveChart(const Scaling& scaling, const Measure& measure, std::span<const std::string> parts,
                       const Reading& read) {
  const ScalingQuestion& question = scaling.question;
  page::Lines lines{
      .x = {.title = question.counts_nodes() ? "Nodes" : question.axis,
            .unit = question.axis_is_time ? Unit::kSeconds : Unit::kCount,
            .logarithmic = true},
      .y = {.title = std::string(measure.heading), .unit = measure.unit, .logarithmic = measure.unit != Unit::kShare}};
  for (const ScalingCurve& curve : scaling.curves) {
    for (const std::string& part : parts) {
      page::Lines::Series series{.name = curve.name + (curve.name.empty() || part.empty() ? "" : ": ") + part};
      if (series.name.empty()) series.name = curve.points.front().policy;
      for (const ScalingPoint& point : curve.points) {
        std::optional<MeanEstimate> estimate = read(point, part);
        if (!estimate || std::isinf(point.size)) continue;
        if (estimate->interval) estimate->interval->low = std::max(estimate->interval->low, 0.0);
        series.points.push_back({.x = point.size, .y = estimate->mean, .interval = estimate->interval});
        // A log axis has no place for 0.
        if (point.size <= 0) lines.x.logarithmic = false;
        if (estimate->mean <= 0) lines.y.logarithmic = false;
      }
      lines.series.push_back(std::move(series));
    }
    const ScalingPoint* const knee = curve.knee();
    if (knee != nullptr && !std::isinf(knee->size) &&
        std::ranges::count(lines.marks, knee->size, &page::Lines::Mark::x) == 0)
      lines.marks.push_back({.x = knee->size, .label = "knee"});
  }
  return {.id = fmt::format("scaling-{}", measure.id),
          .title = std::string(measure.title),
          .caption = std::string(measure.caption),
          .data = std::move(lines)};
}

page::Chart CurveChart(const Scaling& scaling, const Measure& measure) {
  return CurveChart(scaling, measure, std::array{std::string()}, [&](const ScalingPoint& point, const std::string&) {
    return point.Mean(measure.metric) ? std::optional(point.Estimate(measure.metric)) : std::nullopt;
  });
}

// A table of one curve, whose rows start with their size.
class SizeTable {
 public:
  SizeTable(const ScalingQuestion& question, const ScalingCurve& curve, const std::vector<std::string>& columns)
      : question_(&question), table_{.title = curve.name} {
    if (!question.axis.empty()) table_.columns.push_back(question.counts_nodes() ? "Factor" : question.axis);
    if (question.counts_nodes()) table_.columns.emplace_back("Nodes");
    table_.columns.insert(table_.columns.end(), columns.begin(), columns.end());
  }

  std::vector<page::Cell>& AddRow(const ScalingPoint& point) {
    std::vector<page::Cell>& row = table_.rows.emplace_back();
    if (!question_->axis.empty()) {
      row.push_back(
          {.text = point.label, .value = std::isinf(point.value) ? std::nullopt : std::optional(point.value)});
    }
    if (question_->counts_nodes()) row.push_back(page::CellOf(point.size, Unit::kCount));
    return row;
  }
  page::Table Take() { return std::move(table_); }

 private:
  const ScalingQuestion* question_;
  page::Table table_;
};

std::string LimitCell(const Diagnosis& diagnosis) {
  if (diagnosis.component) return diagnosis.component->name;
  return std::string(LimitWords(diagnosis.limit)) + (diagnosis.resource.empty() ? "" : " (" + diagnosis.resource + ")");
}

page::Table CurveTable(const ScalingQuestion& question, const ScalingCurve& curve, std::span<const Measure> measures) {
  std::vector<std::string> columns{"GPUs"};
  for (const Measure& measure : measures) columns.emplace_back(measure.heading);
  columns.emplace_back("Limit");
  SizeTable table(question, curve, columns);
  for (const ScalingPoint& point : curve.points) {
    std::vector<page::Cell>& row = table.AddRow(point);
    row.push_back(page::CellOf(point.Estimate("gpus").mean, Unit::kCount));
    for (const Measure& measure : measures) row.push_back(page::CellOf(point.Mean(measure.metric), measure.unit));
    row.push_back({.text = LimitCell(point.diagnosis)});
  }
  return table.Take();
}

// In shares, since in hours the small sizes would be slivers.
page::Chart LedgerChart(const Scaling& scaling) {
  std::vector<NamedRuns> cases;
  ForEachPoint(scaling, [&](const ScalingCurve& curve, const ScalingPoint& point) {
    const std::string size = SizeInWords(scaling.question, point);
    cases.emplace_back(curve.name + (curve.name.empty() || size.empty() ? "" : " at ") + size, point.runs);
  });
  page::Chart chart = HoursChart(cases);
  auto& bars = std::get<page::StackedBars>(chart.data);
  bars.axis = {.title = "Share of the GPU-hours", .unit = Unit::kShare};
  for (std::size_t row = 0; row < bars.categories.size(); ++row) {
    double total = 0;
    for (const page::StackedBars::Series& series : bars.series) total += series.values[row];
    for (page::StackedBars::Series& series : bars.series) series.values[row] /= total > 0 ? total : 1;
  }
  return chart;
}

// Empty unless the fleet is mixed.
page::Section ResourceSection(const Scaling& scaling) {
  constexpr Measure kUse{
      "", "resource-use", "GPU use", "GPU use by resource", "The share booked, over the run.", Unit::kShare};
  std::set<std::string> names;
  ForEachPoint(scaling, [&](const ScalingCurve&, const ScalingPoint& point) {
    for (const std::string& name : point.Resources()) names.insert(name);
  });
  page::Section section{.title = "By resource"};
  if (names.size() < 2) return section;
  const std::vector resources(names.begin(), names.end());
  if (!scaling.question.axis.empty()) {
    section.blocks.emplace_back(
        CurveChart(scaling, kUse, resources, [](const ScalingPoint& point, const std::string& name) {
          return AsEstimate(point.MeanFor(name, Metric::kGpuAllocation));
        }));
  }
  for (const ScalingCurve& curve : scaling.curves) {
    SizeTable table(scaling.question, curve, {"Resource", "GPUs", "Offered load", "GPU use", "At the end"});
    for (const ScalingPoint& point : curve.points) {
      for (const std::string& resource : point.Resources()) {
        std::vector<page::Cell>& row = table.AddRow(point);
        row.push_back({.text = resource});
        for (const Metric metric :
             {Metric::kGpus, Metric::kOfferedLoad, Metric::kGpuAllocation, Metric::kGpuAllocationFinal}) {
          row.push_back(page::CellOf(point.MeanFor(resource, metric), InfoOf(metric).unit));
        }
      }
    }
    section.blocks.emplace_back(table.Take());
  }
  return section;
}

// Empty if no run measured it.
page::Section ControlPlaneSection(const Scaling& scaling) {
  constexpr Measure kRequests{"",          "requests", "Requests", "API requests by component", "Over the whole run.",
                              Unit::kCount};
  std::vector<std::string> clients;
  bool is_timed = false;  // Only kube-scheduler's attempts are.
  ForEachPoint(scaling, [&](const ScalingCurve&, const ScalingPoint& point) {
    is_timed = is_timed || point.Mean(kBusy.metric);
    for (const StoredRun* run : point.runs) {
      for (const ComponentUse& use : run->result.components) {
        if (use.requests && std::ranges::count(clients, use.component) == 0) clients.push_back(use.component);
      }
    }
  });
  page::Section section{.title = "The control plane's load"};
  if (clients.empty()) return section;
  if (!scaling.question.axis.empty()) {
    if (is_timed) section.blocks.emplace_back(CurveChart(scaling, kBusy));
    section.blocks.emplace_back(
        CurveChart(scaling, kRequests, clients, [](const ScalingPoint& point, const std::string& client) {
          const std::optional<double> requests = point.RequestsOf(client);
          return requests > 0 ? AsEstimate(requests) : std::nullopt;
        }));
  }
  std::vector<std::string> columns{std::string(kBusy.heading), "Attempts"};
  for (const std::string& client : clients) columns.push_back("Requests: " + client);
  for (const ScalingCurve& curve : scaling.curves) {
    SizeTable table(scaling.question, curve, columns);
    for (const ScalingPoint& point : curve.points) {
      std::vector<page::Cell>& row = table.AddRow(point);
      row.push_back(page::CellOf(point.Mean(kBusy.metric), kBusy.unit));
      row.push_back(page::CellOf(point.Mean(Name(Metric::kSchedulingAttempts)), Unit::kCount));
      for (const std::string& client : clients) row.push_back(page::CellOf(point.RequestsOf(client), Unit::kCount));
    }
    section.blocks.emplace_back(table.Take());
  }
  return section;
}

std::string_view GrowthNote(const ScalingQuestion& question) {
  if (question.counts_nodes()) return "Pools, workloads and quotas grow together. ";
  return question.grows ? "The workload grows with the size. " : "";
}

}  // namespace

page::Page ScalingPage(const Scaling& scaling) {
  if (scaling.curves.empty()) return {.title = "Scaling", .findings = {"No run finished."}};
  if (!scaling.scaled_workload.empty()) return JobScalingPage(scaling);
  const ScalingQuestion& question = scaling.question;
  const std::vector<const StoredRun*>& seeds = scaling.curves.front().points.front().runs;
  const std::string& scenario = seeds.front()->info.scenario;
  page::Page result{.title = scenario.empty() ? "Scaling" : "Scaling of " + scenario,
                    .subtitle = fmt::format("{}{}, {}", GrowthNote(question), Counted(seeds.size(), "seed"),
                                            seeds.size() > 1 ? "as means with 95% intervals" : "so no intervals")};
  const std::vector<Measure> measures = MeasuresOf(scaling);
  page::Section numbers{.title = "The numbers"};
  for (const ScalingCurve& curve : scaling.curves) {
    std::ranges::move(CurveFindings(question, curve), std::back_inserter(result.findings));
    numbers.blocks.emplace_back(CurveTable(question, curve, measures));
  }
  result.findings.insert(result.findings.end(), question.warnings.begin(), question.warnings.end());
  page::Section charts{.title = "Against size"};
  for (const Measure& measure : measures) {
    if (!question.axis.empty()) charts.blocks.emplace_back(CurveChart(scaling, measure));
  }
  charts.blocks.emplace_back(LedgerChart(scaling));
  result.sections = {std::move(charts), std::move(numbers), ResourceSection(scaling), ControlPlaneSection(scaling)};
  std::erase_if(result.sections, [](const page::Section& section) { return section.blocks.empty(); });
  return result;
}

}  // namespace fakefleet
