#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "cli/command.h"
#include "reports/store/reader.h"

namespace fakefleet {

enum class ReportFormat : std::uint8_t { kHtml, kMarkdown, kCsv };

// By the ending of its name. Throws a UsageError if that is unknown.
ReportFormat FormatOfReport(const std::string& path);

// --report FILE
Flag ReportFlag();

// Throws a UsageError unless the name ends in a known format and the file can be written. A database is never
// overwritten. Call it before the work that is to be reported.
void CheckReportPath(const std::string& path);
// Likewise, and refuses to overwrite `precious`: an input, or a database that may be yet to be made.
void CheckReportPath(const std::string& path, const std::string& precious);

// Reports on one run, or on one sweep's runs in the order of their indexes. The file changes whole or not at all.
void WriteReport(const StoreReader& store, std::span<const StoredRun> runs, const std::string& path);

}  // namespace fakefleet
