#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "reports/analysis/pages.h"
#include "reports/analysis/run_charts.h"
#include "reports/text/accounts.h"
#include "reports/text/resource_words.h"
#include "reports/text/summary.h"

namespace fakefleet {
namespace {

std::vector<page::Section> ChartSections(const StoreReader& store, const StoredRun& run,
                                         std::span<const SizeWaits> sizes) {
  std::vector<page::Section> sections{TimeSection(store, run), WaitsSection(sizes), NodeMapSection(store, run),
                                      PlacementSection(store, run)};
  std::erase_if(sections, [](const page::Section& section) { return section.blocks.empty(); });
  return sections;
}

// Of the whole cluster if `resource` is empty.
double MeanOf(std::span<const StoredRun* const> runs, const std::string& resource, Metric metric) {
  double sum = 0;
  for (const StoredRun* run : runs) {
    sum += (resource.empty() ? run->result.metrics : MetricsOfResource(run->result, resource)).Total(metric);
  }
  return runs.empty() ? 0 : sum / static_cast<double>(runs.size());
}

page::Section ResourceSection(const RunResult& result) {
  page::Table table{.columns = {"Resource"}};
  for (const ResourceResult& resource : result.resources) table.rows.push_back({{.text = resource.name}});
  for (const Metric metric : kResourceMetrics) {
    const MetricInfo& info = InfoOf(metric);
    const bool is_hours = info.unit == FigureUnit::kGpuHours;
    const double least = is_hours ? kLeastLedgerShare * result.metrics.Total(Metric::kGpuHoursTotal) : 0;
    if (result.metrics[metric] <= least || !result.metrics[metric] || metric == Metric::kGpuAllocationFinal) continue;
    table.columns.emplace_back(info.label);
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      table.rows[row].push_back(
          page::CellOf(result.resources[row].metrics[metric], metric == Metric::kGpus ? FigureUnit::kGpus : info.unit));
    }
  }
  return {
      .title = "By GPU resource",
      .blocks = {std::move(table), page::Paragraph{"A slice or a replica counts as its part of a card. A resource's "
                                                   "idle GPUs are waste only while jobs wait for that resource."}}};
}

page::Section HoursSection(const StoredRun& run) {
  const double total = run.result.metrics.Total(Metric::kGpuHoursTotal);
  page::Table table{.columns = {"Cause", "GPU-hours", "Share", "Meaning"}};
  for (const LedgerAccount& account : kLedgerAccounts) {
    const double hours = run.result.metrics.Total(account.metric);
    if (hours / total < kLeastLedgerShare) continue;
    table.rows.push_back({{.text = std::string(account.label)},
                          page::CellOf(hours, page::Unit::kGpuHours),
                          page::CellOf(hours / total, page::Unit::kShare),
                          {.text = std::string(account.meaning)}});
  }
  page::Chart chart = HoursChart({NamedRuns{run.info.policy, {&run}}});
  chart.caption = "Every hour of every GPU has exactly one cause.";  // The table says what they mean.
  return {.title = "Where the GPU time went", .blocks = {std::move(chart), std::move(table)}};
}

page::Section ExpectationSection(std::span<const ExpectationResult> expectations) {
  page::Table table{.columns = {"Expectation", "Outcome", "Stated at"}};
  for (const ExpectationResult& expectation : expectations) {
    table.rows.push_back(
        {{.text = expectation.description}, {.text = expectation.met ? "met" : "missed"}, {.text = expectation.place}});
  }
  return {.title = "Expectations", .blocks = {std::move(table)}};
}

std::vector<page::Figure> Figures(const Metrics& metrics) {
  const bool has_gpus = metrics.Total(Metric::kGpus) > 0;
  std::vector<page::Figure> figures;
  for (const Metric metric :
       {has_gpus ? Metric::kGpus : Metric::kNodes, Metric::kJobs, Metric::kJobsCompleted, Metric::kWaitP50,
        Metric::kWaitP95, has_gpus ? Metric::kGpuAllocation : Metric::kPodsPending}) {
    const MetricInfo& info = InfoOf(metric);
    const bool is_open = IsWait(metric) && AreWaitsOpen(metrics);
    figures.push_back({.name = std::string(info.name),
                       .label = fmt::format("{}{}", info.label, is_open ? ", only so far" : ""),
                       .cell = page::CellOf(metrics[metric], info.unit)});
  }
  return figures;
}

std::string Subtitle(const StoredRun& run) {
  std::string text = fmt::format("One simulated run under {}, seed {}", run.info.policy, run.info.seed);
  if (run.info.warmup == Duration{}) return text;
  return fmt::format("{}. Waits, allocation and GPU-hours leave out a warm-up of {}", text,
                     FormatDuration(run.info.warmup));
}

}  // namespace

std::vector<std::string> MixedResources(std::span<const StoredRun* const> runs) {
  if (std::ranges::none_of(runs, [](const StoredRun* run) { return run->result.is_mixed(); })) return {};
  std::set<std::string> names;
  for (const StoredRun* run : runs) {
    for (const ResourceResult& resource : run->result.resources) names.insert(resource.name);
  }
  return {names.begin(), names.end()};
}

page::Chart HoursChart(const std::vector<NamedRuns>& cases) {
  page::StackedBars bars{.axis = {.title = "GPU-hours", .unit = page::Unit::kGpuHours}};
  std::vector<std::pair<std::span<const StoredRun* const>, std::string>> rows;
  for (const auto& [name, group] : cases) {
    std::vector<std::string> resources = MixedResources(group);
    if (resources.empty()) resources.emplace_back();
    for (std::string& resource : resources) {
      bars.categories.push_back(resource.empty()    ? name
                                : cases.size() == 1 ? resource
                                                    : fmt::format("{}, {}", name, resource));
      rows.emplace_back(group, std::move(resource));
    }
  }
  std::string caption;
  for (const LedgerAccount& account : kLedgerAccounts) {
    page::StackedBars::Series series{.name = std::string(account.label)};
    bool is_visible = false;
    for (const auto& [group, resource] : rows) {
      series.values.push_back(MeanOf(group, resource, account.metric));
      is_visible |= series.values.back() > kLeastLedgerShare * MeanOf(group, resource, Metric::kGpuHoursTotal);
    }
    // An empty account stays a series, so that each cause has the same colour in every report.
    bars.series.push_back(std::move(series));
    if (is_visible) caption += fmt::format("{}{} = {}", caption.empty() ? "" : "; ", account.label, account.meaning);
  }
  return {.id = "gpu-hours", .title = "GPU-hours by cause", .caption = std::move(caption), .data = std::move(bars)};
}

std::vector<page::Section> RunSections(const StoreReader& store, const StoredRun& run, const std::string& prefix,
                                       const std::string& label) {
  std::vector<page::Section> sections = ChartSections(store, run, WaitsBySize(ReadJobOutcomes(store, run)));
  for (page::Section& section : sections) {
    section.title += ": " + label;
    for (auto& block : section.blocks) {
      if (auto* chart = std::get_if<page::Chart>(&block)) chart->id = prefix + '-' + chart->id;
    }
  }
  return sections;
}

page::Page RunPage(const StoreReader& store, const StoredRun& run) {
  const std::vector<SizeWaits> sizes = WaitsBySize(ReadJobOutcomes(store, run));
  page::Page page{.title = run.info.scenario.empty() ? "Run report" : "Run report: " + run.info.scenario,
                  .subtitle = Subtitle(run),
                  .findings = RunFindings(
                      run, sizes, [&](std::string_view resource) { return ReadWasteEvidence(store, run, resource); }),
                  .figures = Figures(run.result.metrics)};
  if (run.result.metrics.Total(Metric::kGpuHoursTotal) >= kFewestGpuHours) page.sections.push_back(HoursSection(run));
  if (run.result.is_mixed()) page.sections.push_back(ResourceSection(run.result));
  for (page::Section& section : ChartSections(store, run, sizes)) page.sections.push_back(std::move(section));
  if (!run.result.expectations.empty()) page.sections.push_back(ExpectationSection(run.result.expectations));
  return page;
}

}  // namespace fakefleet
