#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "reports/analysis/run_charts.h"
#include "reports/analysis/statistics.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostSizes = 12;
constexpr auto kGroupColumns =
    std::to_array<Metric>({Metric::kJobs, Metric::kJobsNeverStarted, Metric::kWaitP50, Metric::kWaitMean,
                           Metric::kWaitP95, Metric::kWaitP99, Metric::kJctMean});

// Ranges of GPUs that together hold every job.
std::vector<page::Interval> Sizes(const JobOutcomes& outcomes) {
  std::vector<bool> is_used(outcomes.kinds.size());
  for (const JobOutcomes::Job& job : outcomes.jobs) is_used[job.kind] = true;
  std::map<double, double> ceilings;
  for (std::size_t kind = 0; kind < is_used.size(); ++kind) {
    const double gpus = outcomes.kinds[kind].gpus;
    // Parts of a card go together, apart from both no GPU and a whole one.
    if (is_used[kind]) ceilings[gpus] = gpus < 1 ? std::ceil(gpus) / 2 : std::exp2(std::ceil(std::log2(gpus)));
  }
  std::vector<page::Interval> sizes;
  for (const auto& [gpus, ceiling] : ceilings) {
    if (ceilings.size() > kMostSizes && !sizes.empty() && ceilings.at(sizes.back().low) == ceiling) {
      sizes.back().high = gpus;
    } else {
      sizes.push_back({.low = gpus, .high = gpus});
    }
  }
  return sizes;
}

std::string SizeName(page::Interval size) {
  if (size.high == 0) return "no GPU";
  const auto number = [](double gpus) { return fmt::format("{:g}", std::round(gpus * 1000) / 1000); };
  if (size.low < size.high) return fmt::format("{}-{} GPUs", number(size.low), number(size.high));
  return fmt::format("{} GPU{}", number(size.high), size.high > 1 ? "s" : "");
}

}  // namespace

std::vector<SizeWaits> WaitsBySize(const JobOutcomes& outcomes) {
  std::vector<SizeWaits> rows;
  for (const page::Interval size : Sizes(outcomes)) {
    const auto wanted = [size](const JobKind& kind) { return size.low <= kind.gpus && kind.gpus <= size.high; };
    std::vector<double> waits;
    for (const JobOutcomes::Job& job : outcomes.jobs) {
      if (job.has_wait && wanted(outcomes.kinds[job.kind])) waits.push_back(job.wait_s);
    }
    rows.push_back({.group = {.name = SizeName(size), .metrics = MetricsOf(outcomes, wanted)},
                    .p5_s = Percentile(waits, 5),
                    .p25_s = Percentile(waits, 25),
                    .p75_s = Percentile(waits, 75)});
  }
  return rows;
}

page::Table GroupTable(const std::string& what, std::span<const JobGroup> groups) {
  page::Table table{.columns = {what}};
  for (const Metric metric : kGroupColumns) table.columns.emplace_back(InfoOf(metric).label);
  for (const JobGroup& group : groups) {
    std::vector<page::Cell> row{{.text = group.name}};
    for (const Metric metric : kGroupColumns) row.push_back(page::CellOf(group.metrics[metric], InfoOf(metric).unit));
    table.rows.push_back(std::move(row));
  }
  return table;
}

page::Section WaitsSection(std::span<const SizeWaits> sizes) {
  page::Section section{.title = "Who waits"};
  if (sizes.empty()) return section;
  page::Dots dots{.axis = {.title = "Wait", .unit = page::Unit::kSeconds}};
  std::vector<JobGroup> groups;
  for (const SizeWaits& size : sizes) {
    const Metrics& metrics = size.group.metrics;
    const std::optional<double> median = metrics[Metric::kWaitP50], p95 = metrics[Metric::kWaitP95];
    groups.push_back(size.group);
    if (!median || !p95) continue;
    dots.rows.push_back({.name = size.group.name,
                         .value = *median,
                         .interval = page::Interval{.low = size.p25_s, .high = size.p75_s},
                         .range = page::Interval{.low = size.p5_s, .high = *p95},
                         .note = "Jobs: " + page::Format(metrics.Total(Metric::kJobs), page::Unit::kCount)});
  }
  if (!dots.rows.empty()) {
    section.blocks.emplace_back(page::Chart{
        .id = "waits",
        .title = "Waits by job size",
        .caption =
            "The dot is the median. The thick line covers the middle half of the jobs, and the thin one the 5th to "
            "the 95th percentile. A job that is still queued at the end counts with its wait so far.",
        .data = std::move(dots)});
  }
  section.blocks.emplace_back(GroupTable("Job size", groups));
  return section;
}

}  // namespace fakefleet
