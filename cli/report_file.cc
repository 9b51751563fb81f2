#include "cli/report_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "reports/analysis/pages.h"
#include "reports/analysis/runs_csv.h"
#include "reports/page/write.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

// A link is written through, not replaced.
fs::path Resolved(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

bool IsDatabase(const fs::path& file) {
  constexpr std::string_view kMagic = "SQLite format 3";
  std::string start(kMagic.size(), ' ');
  std::ifstream(file, std::ios::binary).read(start.data(), kMagic.size());
  return start == kMagic;
}

// Empty if there is none.
std::string Obstacle(const fs::path& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (fs::exists(status)) {
    if (!fs::is_regular_file(status)) return "it is not a regular file";
    if (IsDatabase(file)) return "it is a database";
    if (access(file.c_str(), W_OK) != 0) return "it is read-only";
  } else if (error != std::errc::no_such_file_or_directory) {
    return error.message();
  }
  if (!fs::is_directory(file.parent_path(), error)) return "its folder does not exist";
  return access(file.parent_path().c_str(), W_OK) == 0 ? "" : "its folder is read-only";
}

void ReplaceFile(const std::string& path, std::string_view text) {
  const fs::path file = Resolved(path);
  const fs::path draft = file.parent_path() / fmt::format(".fakefleet-report-{}", getpid());
  std::ofstream out(draft, std::ios::binary);
  out << text;
  out.close();
  std::error_code error;
  if (out) {
    std::error_code absent;
    // A private report stays private.
    if (const fs::file_status old = fs::status(file, absent); !absent)
      fs::permissions(draft, old.permissions(), absent);
    fs::rename(draft, file, error);
  } else {
    error.assign(errno == 0 ? EIO : errno, std::generic_category());
  }
  if (!error) return;
  unlink(draft.c_str());
  throw std::system_error(error, fmt::format("cannot write the report {}", path));
}

}  // namespace

Flag ReportFlag() { return {.name = "report", .value = "FILE", .help = "Also write a report: .html, .md or .csv."}; }

ReportFormat FormatOfReport(const std::string& path) {
  std::string ending = fs::path(path).extension();
  std::ranges::transform(ending, ending.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (ending == ".html" || ending == ".htm") return ReportFormat::kHtml;
  if (ending == ".md") return ReportFormat::kMarkdown;
  if (ending == ".csv") return ReportFormat::kCsv;
  throw UsageError(fmt::format("cannot tell the format of the report '{}'; end its name in .html, .md or .csv", path));
}

void CheckReportPath(const std::string& path) {
  FormatOfReport(path);
  if (const std::string obstacle = Obstacle(Resolved(path)); !obstacle.empty()) {
    throw UsageError(fmt::format("cannot write the report '{}': {}; choose another path", path, obstacle));
  }
}

void CheckReportPath(const std::string& path, const std::string& precious) {
  if (!path.empty() && Resolved(path) == Resolved(precious)) {
    throw UsageError(fmt::format("the report would overwrite '{}'; give it another name", precious));
  }
  CheckReportPath(path);
}

void WriteReport(const StoreReader& store, std::span<const StoredRun> runs, const std::string& path) {
  CheckReportPath(path);
  const ReportFormat format = FormatOfReport(path);
  if (format == ReportFormat::kCsv) {
    ReplaceFile(path, RunsCsv(runs));
    return;
  }
  const page::Page page = ReportPage(store, runs);
  ReplaceFile(path, format == ReportFormat::kHtml ? page::ToHtml(page) : page::ToMarkdown(page));
}

}  // namespace fakefleet
