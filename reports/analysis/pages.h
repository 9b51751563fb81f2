#pragma once

#include <span>
#include <vector>

#include "reports/page/page.h"
#include "reports/store/reader.h"

// Reports, made from the database alone. Each takes the runs of one sweep, in the order of their indexes; some may be
// missing. They give the answer and its evidence; ReportPage adds what every report ends with.
namespace fakefleet {

page::Page RunPage(const StoreReader& store, const StoredRun& run);
page::Page ComparisonPage(const StoreReader& store, std::span<const StoredRun> runs);
page::Page CapacityPage(const StoreReader& store, std::span<const StoredRun> runs);

// A bar for each of `names`: where the GPU-hours went, as means over its runs.
page::Chart HoursChart(std::span<const std::string> names, std::span<const std::vector<const StoredRun*>> runs);
// Allocation and queue over time, waits by size, the map of nodes, throughput against placement. Chart ids start with
// `prefix`, and titles name `label`.
std::vector<page::Section> RunSections(const StoreReader& store, const StoredRun& run, const std::string& prefix,
                                       const std::string& label);

// The page for these runs, one alone or one sweep's, ending with the reasons for Pending, what was not modelled, any
// missing runs, and the command that reproduces it.
page::Page ReportPage(const StoreReader& store, std::span<const StoredRun> runs);

}  // namespace fakefleet
