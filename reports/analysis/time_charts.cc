#include <fmt/format.h>

#include <map>
#include <utility>

#include "reports/analysis/run_charts.h"

namespace fakefleet {
namespace {

page::Lines OverTime(const StoredRun& run, page::Axis y, std::vector<page::Lines::Series> series) {
  page::Lines lines{.x = {.title = "Simulated time", .unit = page::Unit::kSeconds},
                    .y = std::move(y),
                    .series = std::move(series),
                    .steps = true};
  const double warmup_s = Seconds(run.info.warmup);
  if (warmup_s > 0 && warmup_s < run.result.metrics.Total(Metric::kSimulated)) {
    page::Lines::Mark& mark = lines.marks.emplace_back();
    mark.x = warmup_s;
    mark.label = "end of the warm-up";
  }
  return lines;
}

}  // namespace

page::Section TimeSection(const StoreReader& store, const StoredRun& run) {
  page::Section section{.title = "Allocation and queue over time"};
  if (run.result.metrics.Total(Metric::kSimulated) == 0) return section;
  std::map<std::string, std::vector<page::Lines::Point>> points;
  store.ForEach<SampleRecord>(run.id, [&](const SampleRecord& sample) {
    points[sample.name].push_back({.x = Seconds(sample.time), .y = sample.value});
  });
  const auto series = [&](const std::string& name, const char* label) {
    return page::Lines::Series{.name = label, .points = points[name]};
  };
  const page::Axis gpus{.title = "GPUs", .unit = page::Unit::kGpus};
  const page::Axis pods{.title = "Pods"};
  if (run.result.metrics.Total(Metric::kGpus) > 0) {
    section.blocks.emplace_back(page::Chart{
        .id = "allocation",
        .title = "GPUs in use",
        .caption = "A gap between allocated and working is GPUs that pods hold while their job does nothing.",
        .data = OverTime(run, gpus,
                         {series("gpus_allocated", "allocated"), series("gpus_working", "working"),
                          series("gpus", "in the cluster")})});
    section.blocks.emplace_back(
        page::Chart{.id = "demand",
                    .title = "GPUs that the queue asks for",
                    .caption = "A queue that never drains means more work than the cluster gets through.",
                    .data = OverTime(run, gpus, {series("gpus_waiting", "asked for by waiting pods")})});
  }
  for (std::size_t i = 0; i < run.result.resources.size() && run.result.is_mixed(); ++i) {
    const std::string& resource = run.result.resources[i].name;
    const auto own = [&](const char* name, const char* label) { return series(SampleNameFor(name, resource), label); };
    section.blocks.emplace_back(page::Chart{
        .id = fmt::format("resource-{}", i),
        .title = "GPUs of " + resource,
        .data = OverTime(run, gpus,
                         {own("gpus_allocated", "allocated"), own("gpus_waiting", "asked for by waiting pods"),
                          own("gpus", "in the cluster")})});
  }
  section.blocks.emplace_back(
      page::Chart{.id = "queue",
                  .title = "Pods running and waiting",
                  .caption = "Each step is the mean over its span of time.",
                  .data = OverTime(run, pods, {series("pods_running", "Running"), series("pods_pending", "Pending")})});
  return section;
}

}  // namespace fakefleet
