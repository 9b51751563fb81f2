#include "cli/report_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "cli/interrupt.h"
#include "models/core/ascii.h"
#include "reports/analysis/pages.h"
#include "reports/files/draft.h"
#include "reports/page/page.h"
#include "reports/store/sqlite.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

// Why a report may not take the place of what this regular file holds. Empty if it may.
std::string WhyPrecious(const fs::path& file, ReportFormat format) {
  constexpr std::uintmax_t kLongestRead = std::uintmax_t{64} << 20U;  // Far more than any page.
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) return error.message();
  std::string text(std::min(size, kLongestRead), '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text))) return "it cannot be read";
  if (sqlite::StartsLikeADatabase(text)) return "it is a database";
  return IsOwnReport(text, format) || text.empty() ? "" : "it exists, and is not a report as fakefleet wrote it";
}

// Empty if there is none.
std::string Obstacle(const std::string& path, ReportFormat format) {
  const fs::path file = FollowLinks(path);
  std::error_code error;
  const fs::file_status status = fs::status(path, error);  // Only the kernel can follow a link to a pipe.
  if (fs::exists(status)) {
    if (!fs::is_regular_file(status)) return "it is not a regular file";
    if (std::string why = WhyPrecious(file, format); !why.empty()) return why;
    if (access(file.c_str(), W_OK) != 0) return "it is read-only";
  } else if (error != std::errc::no_such_file_or_directory) {
    return error.message();
  }
  if (!fs::is_directory(file.parent_path(), error)) return "its folder does not exist";
  return access(file.parent_path().c_str(), W_OK) == 0 ? "" : "its folder is read-only";
}

void RequireNoObstacle(const std::string& path) {
  const ReportFormat format = FormatOfReport(path);
  if (const std::string obstacle = Obstacle(path, format); !obstacle.empty())
    throw UsageError(fmt::format("cannot write the report '{}': {}; choose another path", path, obstacle));
}

void RequireDistinct(const std::string& path, const std::string& precious) {
  if (!path.empty() && FollowLinks(path) == FollowLinks(precious))
    throw UsageError(fmt::format("the report would overwrite '{}'; give it another name", precious));
}

void ReplaceFile(const std::string& path, std::string_view text) try {
  const InterruptGuard guard;  // Ctrl-C would otherwise leave the draft behind.
  Draft draft(path, 0666, {.check_stop = ThrowIfInterrupted});
  draft.Append(text);
  draft.Publish();
} catch (const std::system_error& error) {
  throw std::runtime_error(fmt::format("cannot write the report {}: {}", path, error.what()));
}

}  // namespace

Flag ReportFlag() { return {.name = "report", .value = "FILE", .help = "Also write a report: .html, .md or .csv."}; }

ReportFormat FormatOfReport(const std::string& path) {
  const std::string ending = ascii::Lowercase(fs::path(path).extension().string());
  if (ending == ".html" || ending == ".htm") return ReportFormat::kHtml;
  if (ending == ".md") return ReportFormat::kMarkdown;
  if (ending == ".csv") return ReportFormat::kCsv;
  throw UsageError(fmt::format("cannot tell the format of the report '{}'; end its name in .html, .md or .csv", path));
}

void CheckReportPath(const std::optional<std::string>& path, const Arguments& arguments,
                     const std::optional<std::string>& database) {
  if (!path) return;
  if (database) RequireDistinct(*path, *database);
  for (const std::string& operand : arguments.operands) RequireDistinct(*path, operand);
  RequireNoObstacle(*path);
}

void RequireUnread(const std::optional<std::string>& output, const std::set<std::string>& files) {
  std::error_code absent;
  if (!output || !fs::exists(*output, absent)) return;
  for (const std::string& file : files) {
    if (fs::equivalent(*output, file, absent)) {
      throw UsageError(fmt::format("writing '{}' would overwrite the input '{}'; give it another name", *output, file));
    }
  }
}

void WritePage(const page::Page& page, const std::string& path) {
  ReplaceFile(path, FormatOfReport(path) == ReportFormat::kHtml ? page::ToHtml(page) : page::ToMarkdown(page));
}

void WriteReport(const StoreReader& store, std::span<const StoredRun> runs, const std::string& path) {
  RequireNoObstacle(path);
  if (FormatOfReport(path) == ReportFormat::kCsv) {
    ReplaceFile(path, RunsCsv(runs));
  } else {
    WritePage(ReportPage(store, runs), path);
  }
}

}  // namespace fakefleet
