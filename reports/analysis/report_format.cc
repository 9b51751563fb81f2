#include <fmt/format.h>

#include <algorithm>

#include "reports/analysis/pages.h"
#include "reports/text/resource_words.h"
#include "reports/text/terminal.h"

namespace fakefleet {
namespace {

constexpr std::string_view kFirstCsvColumns = "run_id,scenario,policy,arm";

// All of the text if there is no `mark`.
std::string_view AfterLast(std::string_view text, std::string_view mark) {
  const std::size_t place = text.rfind(mark);
  return place == std::string_view::npos ? text : text.substr(place + mark.size());
}

// Git and editors may have changed the ends of its lines.
std::string_view WithoutLastBreaks(std::string_view text) { return text.substr(0, text.find_last_not_of("\r\n") + 1); }

std::vector<std::string> VariedPaths(std::span<const StoredRun> runs) {
  std::vector<std::string> paths;
  for (const StoredRun& run : runs) {
    if (!run.info.sweep) continue;
    for (const auto& [path, value] : run.info.sweep->point) {
      if (std::ranges::find(paths, path) == paths.end()) paths.push_back(path);
    }
  }
  return paths;
}

std::string Row(const StoredRun& run, std::span<const std::string> paths, std::span<const std::string> resources) {
  const SweepPlace place = run.info.sweep.value_or(SweepPlace{});
  std::string row =
      fmt::format("{},{},{},{}", run.id, CsvCell(run.info.scenario), CsvCell(run.info.policy), CsvCell(place.arm));
  for (const std::string& path : paths) {
    const auto found = std::ranges::find(place.point, path, &std::pair<std::string, std::string>::first);
    row += ',';
    if (found != place.point.end()) row += CsvCell(found->second);
  }
  row += fmt::format(",{}", run.info.seed);
  const auto add = [&row](std::optional<double> value) { row += value ? fmt::format(",{}", *value) : ","; };
  for (const MetricInfo& info : kMetrics) add(run.result.metrics[info.metric]);
  for (const std::string& resource : resources) {
    const Metrics metrics = MetricsOfResource(run.result, resource);
    for (const Metric metric : kResourceMetrics) add(metrics[metric]);
  }
  return row + '\n';
}

}  // namespace

std::string RunsCsv(std::span<const StoredRun> runs) {
  const std::vector<std::string> paths = VariedPaths(runs);
  std::string csv(kFirstCsvColumns);
  // These two paths are columns already, and no two columns may have one name.
  for (const std::string& path : paths)
    csv += ',' + CsvCell(path == "policy" || path == "seed" ? "spec." + path : path);
  csv += fmt::format(",seed,{}", fmt::join(MetricNames(), ","));
  std::vector<const StoredRun*> all;
  for (const StoredRun& run : runs) all.push_back(&run);
  const std::vector<std::string> resources = MixedResources(all);
  for (const std::string& resource : resources) {
    for (const Metric metric : kResourceMetrics) csv += ',' + CsvCell(SampleNameFor(Name(metric), resource));
  }
  csv += '\n';
  for (const StoredRun& run : runs) csv += Row(run, paths, resources);
  return csv;
}

bool IsOwnReport(std::string_view text, ReportFormat format) {
  if (format == ReportFormat::kHtml)
    return text.starts_with("<!DOCTYPE html>") && AfterLast(text, "<p>").starts_with(kMadeBy);
  if (format == ReportFormat::kMarkdown) {
    // Notes that hold a pasted report have a title of their own, or go on after it.
    return text.starts_with("# ") && text.find("\n# ") == std::string_view::npos &&
           AfterLast(WithoutLastBreaks(text), "\n").starts_with(kMadeBy);
  }
  // A sheet to which someone has added a column no longer ends with a metric.
  const std::string_view header = WithoutLastBreaks(text.substr(0, text.find('\n')));
  const std::string_view last = AfterLast(header, ",");
  return header.starts_with(kFirstCsvColumns) && MetricNamed(last.substr(0, last.find('{'))).has_value();
}

}  // namespace fakefleet
