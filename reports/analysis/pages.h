#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reports/page/page.h"
#include "reports/store/reader.h"

// Reports, made from the database alone. Each takes the runs of one sweep, in the order of their indexes; some may be
// missing. They give the answer and its evidence; ReportPage adds what every report ends with.
namespace fakefleet {

page::Page RunPage(const StoreReader& store, const StoredRun& run);
page::Page ComparisonPage(const StoreReader& store, std::span<const StoredRun> runs);
page::Page CapacityPage(const StoreReader& store, std::span<const StoredRun> runs);

// A bar for each name: where the GPU-hours went, as means over its runs.
using NamedRuns = std::pair<std::string, std::vector<const StoredRun*>>;
page::Chart HoursChart(const std::vector<NamedRuns>& cases);
// Allocation and queue over time, waits by size, the map of nodes, throughput against placement. Chart ids start with
// `prefix`, and titles name `label`.
std::vector<page::Section> RunSections(const StoreReader& store, const StoredRun& run, const std::string& prefix,
                                       const std::string& label);

// The page for these runs, one alone or one sweep's, ending with the reasons for Pending, what was not modelled, any
// missing runs, and the command that reproduces it.
page::Page ReportPage(const StoreReader& store, std::span<const StoredRun> runs);

// The GPU resources of those runs, by name. None unless some run is of a mixed cluster.
std::vector<std::string> MixedResources(std::span<const StoredRun* const> runs);

enum class ReportFormat : std::uint8_t { kHtml, kMarkdown, kCsv };

// The last paragraph of every page starts so.
inline constexpr std::string_view kMadeBy = "Made by fakefleet ";

// A row for each run: its id, scenario, policy and arm, a column for each varied path, its seed, and every metric,
// unrounded. What a run lacks is an empty cell.
std::string RunsCsv(std::span<const StoredRun> runs);

// Tells a report that this or any earlier release wrote from a user's own file, which a new report must not replace.
bool IsOwnReport(std::string_view text, ReportFormat format);

}  // namespace fakefleet
