#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <utility>

#include "reports/analysis/run_charts.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

struct PlacementTally {
  page::Interval range{.low = std::numeric_limits<double>::infinity()};
  double sum = 0;
  std::uint64_t count = 0;

  void Add(double value) {
    range = {.low = std::min(range.low, value), .high = std::max(range.high, value)};
    sum += value;
    ++count;
  }
  [[nodiscard]] double Mean() const { return sum / static_cast<double>(count); }
};

struct Footprint {
  PlacementTally nodes, racks, slowdown, throughput;
};

// "1 node", "3-4 racks"
std::string Spanned(const PlacementTally& tally, std::string_view noun) {
  const auto [low, high] = tally.range;
  const std::string most = Counted(static_cast<std::uint64_t>(high), noun);
  return low == high ? most : fmt::format("{:.0f}-{}", low, most);
}

}  // namespace

page::Section PlacementSection(const StoreReader& store, const StoredRun& run) {
  using page::Unit;
  page::Section section{.title = "Throughput against placement"};
  // Jobs with a profile, by their nodes and racks, each rounded up to a power of two.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Footprint> footprints;
  store.ForEach<JobRecord>(run.id, [&](const JobRecord& job) {
    if (!job.slowdown || !job.throughput) return;
    Footprint& group = footprints[{std::bit_ceil(job.nodes), std::bit_ceil(job.racks)}];
    group.nodes.Add(job.nodes);
    group.racks.Add(job.racks);
    group.slowdown.Add(*job.slowdown);
    group.throughput.Add(*job.throughput);
  });
  if (footprints.empty()) {
    const page::Paragraph note{
        "No job with a profile ran, so each job took the same time wherever it was placed. Give a workload a profile "
        "to see what spanning nodes and racks costs."};
    section.blocks.emplace_back(note);
    return section;
  }
  page::Dots dots{.axis = {.title = "Slowdown", .unit = Unit::kFactor}};
  page::Table table{.columns = {"Placement", "Jobs", "Mean slowdown", "Worst slowdown", "Mean samples a second"}};
  for (const auto& [size, group] : footprints) {
    const std::string name = fmt::format("{}, {}", Spanned(group.nodes, "node"), Spanned(group.racks, "rack"));
    dots.rows.push_back({.name = name,
                         .value = group.slowdown.Mean(),
                         .range = group.slowdown.range,
                         .note = Counted(group.slowdown.count, "job")});
    table.rows.push_back({{.text = name},
                          page::CellOf(static_cast<double>(group.slowdown.count), Unit::kCount),
                          page::CellOf(group.slowdown.Mean(), Unit::kFactor),
                          page::CellOf(group.slowdown.range.high, Unit::kFactor),
                          page::CellOf(group.throughput.Mean(), Unit::kCount)});
  }
  section.blocks.emplace_back(page::Chart{
      .id = "placement",
      .title = "Slowdown by nodes and racks spanned",
      .caption = "A job's time over its time on whole GPUs with free communication. The dot is the mean, and the line "
                 "runs from the best job to the worst. Rows may hold different kinds of job.",
      .data = std::move(dots)});
  section.blocks.emplace_back(std::move(table));
  return section;
}

}  // namespace fakefleet
