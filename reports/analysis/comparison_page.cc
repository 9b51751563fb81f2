#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/analysis/comparison.h"
#include "reports/analysis/pages.h"
#include "reports/text/accounts.h"
#include "reports/text/resource_words.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

page::Cell MeanCell(const SeedMetrics& arm, Metric metric) {
  return page::CellOf(MeanOf(arm, metric), InfoOf(metric).unit);
}

// "-12m ± 3m"
page::Cell DifferenceCell(const SeedMetrics& arm, const SeedMetrics& baseline, Metric metric) {
  const auto [estimate, verdict] = DifferenceOf(arm, baseline, metric);
  if (verdict == MetricVerdict::kUnmeasured) return {std::string(kNotMeasured)};
  if (verdict == MetricVerdict::kSame) return {"same", 0};
  const char* const note = verdict == MetricVerdict::kNoise   ? " (noise)"
                           : verdict == MetricVerdict::kWaste ? " (in waste)"
                                                              : "";
  const page::Unit unit = InfoOf(metric).unit;
  std::string text = (estimate.mean > 0 ? "+" : "") + page::Format(estimate.mean, unit);
  const double margin = estimate.interval ? estimate.interval->high - estimate.mean : 0;
  if (margin > 0) text += " ± " + page::Format(margin, unit);
  return {text + note, estimate.mean};
}

bool IsAlwaysZero(const Comparison& comparison, Metric metric) {
  return std::ranges::all_of(comparison.arms,
                             [&](const Arm& arm) { return MeanOf(arm.metrics, metric).value_or(0) == 0; });
}

// A table with a column for each arm from `first` on.
page::Table ArmsTable(const Comparison& comparison, std::string title, std::string heading, std::size_t first = 0) {
  page::Table table{.title = std::move(title), .columns = {std::move(heading)}};
  for (std::size_t arm = first; arm < comparison.arms.size(); ++arm) table.columns.push_back(comparison.arms[arm].name);
  return table;
}

std::string DifferencesTitle(const Comparison& comparison) {
  return fmt::format("Differences from {}{}", comparison.arms.front().name,
                     comparison.seeds.size() > 1 ? ", paired by seed, with 95% intervals" : "");
}

page::Section MetricsSection(const Comparison& comparison) {
  page::Table means = ArmsTable(comparison, "Means over " + Counted(comparison.seeds.size(), "seed"), "Metric");
  page::Table differences = ArmsTable(comparison, DifferencesTitle(comparison), "Metric", 1);
  const Arm& baseline = comparison.arms.front();
  for (const Metric metric : kComparedMetrics) {
    // Few scenarios have profiles, or anything that interrupts a job.
    if ((metric == Metric::kThroughput || metric == Metric::kGpuHoursLost) && IsAlwaysZero(comparison, metric))
      continue;
    const page::Cell label{std::string(InfoOf(metric).label)};
    means.rows.push_back({label});
    differences.rows.push_back({label});
    for (const Arm& arm : comparison.arms) {
      means.rows.back().push_back(MeanCell(arm.metrics, metric));
      if (&arm != &baseline) differences.rows.back().push_back(DifferenceCell(arm.metrics, baseline.metrics, metric));
    }
  }
  return {.title = "The figures", .blocks = {std::move(means), std::move(differences)}};
}

page::Section ResourcesSection(const Comparison& comparison) {
  page::Section section{.title = "By GPU resource"};
  for (const auto& [name, arms] : comparison.resources) {
    page::Table table = ArmsTable(comparison, name, "Mean");
    for (const Metric metric : kResourceMetrics) {
      const bool is_hours = InfoOf(metric).unit == FigureUnit::kGpuHours;
      const bool is_notable = std::ranges::any_of(arms, [&](const SeedMetrics& arm) {
        return MeanOf(arm, metric) >
               (is_hours ? kLeastLedgerShare * MeanOf(arm, Metric::kGpuHoursTotal).value_or(0) : 0);
      });
      if (!is_notable || metric == Metric::kGpuAllocationFinal || metric == Metric::kGpuHoursTotal) continue;
      table.rows.push_back({{std::string(InfoOf(metric).label)}});
      for (const SeedMetrics& arm : arms) table.rows.back().push_back(MeanCell(arm, metric));
    }
    if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
  }
  return section;
}

page::Section GroupsSection(const Comparison& comparison, const Grouping& grouping) {
  const auto& [by, groups] = grouping;
  const std::string noun(by == "gpus" ? "job size" : by);
  page::Table waits = ArmsTable(comparison, "Mean wait", "Jobs");
  page::Table differences = ArmsTable(comparison, DifferencesTitle(comparison), "Jobs", 1);
  page::Table unstarted = ArmsTable(comparison, "Jobs never started", "Jobs");
  for (const ComparedGroup& group : groups) {
    for (page::Table* table : {&waits, &differences, &unstarted}) table->rows.push_back({page::Cell{group.name}});
    for (std::size_t arm = 0; arm < group.arms.size(); ++arm) {
      waits.rows.back().push_back(MeanCell(group.arms[arm], Metric::kWaitMean));
      unstarted.rows.back().push_back(MeanCell(group.arms[arm], Metric::kJobsNeverStarted));
      if (arm > 0) differences.rows.back().push_back(DifferenceCell(group.arms[arm], group.arms[0], Metric::kWaitMean));
    }
  }
  page::Section section{.title = "Who wins and who loses, by " + noun,
                        .blocks = {std::move(waits), std::move(differences)}};
  if (!IsAlwaysZero(comparison, Metric::kJobsNeverStarted)) section.blocks.emplace_back(std::move(unstarted));
  return section;
}

// No metric is negative, though Student's interval for one may reach below zero.
page::Dots::Row DotOf(std::string name, const SeedMetrics& arm, Metric metric) {
  MeanEstimate estimate = EstimateOf(arm, metric);
  if (estimate.interval) estimate.interval->low = std::max(0.0, estimate.interval->low);
  return {.name = std::move(name), .value = estimate.mean, .interval = estimate.interval};
}

page::Section SideBySideSection(const Comparison& comparison) {
  page::Section section{.title = "Side by side"};
  if (comparison.seeds.size() > 1) {
    section.blocks.emplace_back(page::Paragraph{
        "Each dot is a mean over the seeds, on its 95% interval. Two intervals can overlap although one side wins in "
        "every seed, so the verdicts come from the paired differences."});
  }
  for (const Metric metric :
       {Metric::kWaitMean, Metric::kJctMean, Metric::kJobsNeverStarted, Metric::kGpuHoursUseful}) {
    if (IsAlwaysZero(comparison, metric)) continue;
    const MetricInfo info = InfoOf(metric);
    page::Dots dots{.axis = {.title = std::string(info.label), .unit = info.unit}};
    for (const Arm& arm : comparison.arms) {
      if (!MeanOf(arm.metrics, metric)) continue;
      dots.rows.push_back(DotOf(arm.name, arm.metrics, metric));
      if (arm.starving) dots.rows.back().note = "Leaves work undone";
    }
    std::string id = fmt::format("compare-{}", info.name);
    std::ranges::replace(id, '_', '-');
    section.blocks.emplace_back(
        page::Chart{.id = std::move(id),
                    .title = std::string(info.label),
                    .caption = info.better == Better::kLower ? "Lower is better." : "Higher is better.",
                    .data = std::move(dots)});
  }
  return section;
}

page::Section HoursSection(const Comparison& comparison) {
  std::vector<NamedRuns> cases;
  cases.reserve(comparison.arms.size());
  for (const Arm& arm : comparison.arms) cases.emplace_back(arm.name, arm.runs);
  return {.title = "Where the GPU time went", .blocks = {HoursChart(cases)}};
}

page::Chart WaitsBySizeChart(const Comparison& comparison, std::span<const ComparedGroup> sizes) {
  page::Dots dots{.axis = {.title = "Mean wait", .unit = page::Unit::kSeconds}};
  for (const ComparedGroup& size : sizes) {
    for (std::size_t arm = 0; arm < size.arms.size(); ++arm) {
      if (!MeanOf(size.arms[arm], Metric::kWaitMean)) continue;
      dots.rows.push_back(DotOf(size.name + ", " + comparison.arms[arm].name, size.arms[arm], Metric::kWaitMean));
    }
  }
  return {.id = "compare-waits-by-size",
          .title = "Mean wait by job size",
          .caption = "A job that is still queued at the end counts with its wait so far.",
          .data = std::move(dots)};
}

std::vector<page::Figure> LeaderFigures(const Comparison& comparison) {
  if (!comparison.leader) return {};
  const Arm& leader = comparison.arms[*comparison.leader];
  std::vector<page::Figure> figures;
  for (const Metric metric : {Metric::kWaitMean, Metric::kJctMean, Metric::kJobsNeverStarted, Metric::kGpuAllocation}) {
    figures.push_back({.name = std::string(Name(metric)),
                       .label = fmt::format("{}, {}", InfoOf(metric).label, leader.name),
                       .cell = MeanCell(leader.metrics, metric)});
  }
  return figures;
}

bool HasLosers(const Comparison& comparison, const Grouping& grouping) {
  for (std::size_t arm = 1; arm < comparison.arms.size(); ++arm) {
    for (const auto& losers : {Losers(comparison, arm, 0), Losers(comparison, 0, arm)}) {
      if (std::ranges::any_of(losers, [&](const Contrast& loss) { return loss.group->by == grouping.by; })) return true;
    }
  }
  return false;
}

void AddFirstRun(const StoreReader& store, const Arm& arm, const std::string& prefix, page::Page& report) {
  const StoredRun& run = *arm.runs.front();
  for (page::Section& section : RunSections(store, run, prefix, fmt::format("{}, seed {}", arm.name, run.info.seed))) {
    report.sections.push_back(std::move(section));
  }
}

}  // namespace

page::Page ComparisonSummary(const Comparison& comparison) {
  page::Page summary{.title = "Comparison", .findings = ComparisonFindings(comparison)};
  if (comparison.arms.size() < 2) return summary;
  const Arm& baseline = comparison.arms.front();
  if (const std::string& name = baseline.runs.front()->info.scenario; !name.empty()) summary.title += ": " + name;
  summary.subtitle =
      fmt::format("{} against the baseline, {}, over {}", Counted(comparison.arms.size() - 1, "alternative"),
                  baseline.name, Counted(comparison.seeds.size(), "seed"));
  if (!comparison.gate.empty()) summary.sections.push_back(GateSection(comparison));
  summary.sections.push_back(MetricsSection(comparison));
  if (!comparison.resources.empty()) summary.sections.push_back(ResourcesSection(comparison));
  if (const Grouping& asked = comparison.groupings.front();
      asked.by == comparison.question.by && !asked.groups.empty()) {
    summary.sections.push_back(GroupsSection(comparison, asked));
  }
  return summary;
}

page::Page ComparisonPage(const StoreReader& store, std::span<const StoredRun> runs) {
  const Comparison comparison = Compare(store, runs);
  page::Page report = ComparisonSummary(comparison);
  if (comparison.arms.size() < 2) return report;
  report.figures = LeaderFigures(comparison);
  report.sections.insert(report.sections.begin() + (comparison.gate.empty() ? 0 : 1),
                         {HoursSection(comparison), SideBySideSection(comparison)});
  for (const Grouping& grouping : comparison.groupings) {
    const bool is_sizes = grouping.by == "gpus";
    if (grouping.groups.empty() || (!is_sizes && !HasLosers(comparison, grouping))) continue;
    if (grouping.by != comparison.question.by) report.sections.push_back(GroupsSection(comparison, grouping));
    // A trace has too many sizes for a row each; the tables still have them all.
    constexpr std::size_t kMostRows = 48;
    if (is_sizes && grouping.groups.size() * comparison.arms.size() <= kMostRows) {
      report.sections.back().blocks.emplace_back(WaitsBySizeChart(comparison, grouping.groups));
    }
  }
  AddFirstRun(store, comparison.arms.front(), "baseline", report);
  if (comparison.leader.value_or(0) != 0) AddFirstRun(store, comparison.arms[*comparison.leader], "best", report);
  return report;
}

}  // namespace fakefleet
