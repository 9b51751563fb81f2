#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "cli/command.h"
#include "reports/analysis/pages.h"

namespace fakefleet {

// By the ending of its name. Throws a UsageError if that is unknown.
ReportFormat FormatOfReport(const std::string& path);

// --report FILE
Flag ReportFlag();

// If there is a path, throws a UsageError unless it ends in a known format and can be written, without overwriting an
// operand, the database (which may be yet to be made), or anything but an empty file or an earlier report of that
// format. Call it before the work.
void CheckReportPath(const std::optional<std::string>& path, const Arguments& arguments,
                     const std::optional<std::string>& database = std::nullopt);

// Throws a UsageError if the output, a report or a database, is one of the files that were read, by whatever path.
void RequireUnread(const std::optional<std::string>& output, const std::set<std::string>& files);

// As HTML or Markdown, by the ending of the path. The file changes whole or not at all.
void WritePage(const page::Page& page, const std::string& path);

// Reports on one run, or on one sweep's runs in the order of their indexes. The file changes whole or not at all.
void WriteReport(const StoreReader& store, std::span<const StoredRun> runs, const std::string& path);

}  // namespace fakefleet
