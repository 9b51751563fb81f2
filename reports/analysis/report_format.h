#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "reports/store/reader.h"

namespace fakefleet {

enum class ReportFormat : std::uint8_t { kHtml, kMarkdown, kCsv };

// The last paragraph of every page starts so.
inline constexpr std::string_view kMadeBy = "Made by fakefleet ";

// A row for each run: its id, scenario, policy and arm, a column for each varied path, its seed, and every metric,
// unrounded. What a run lacks is an empty cell.
std::string RunsCsv(std::span<const StoredRun> runs);

// Tells a report that this or any earlier release wrote from a user's own file, which a new report must not replace.
bool IsOwnReport(std::string_view text, ReportFormat format);

}  // namespace fakefleet
