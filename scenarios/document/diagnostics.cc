#include "scenarios/document/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// More are kept than shown, because they are not found in the order of their lines.
constexpr std::size_t kMostErrorsKept = 10'000;
constexpr std::size_t kMostWarnings = 500;

InputError At(const Location& where, std::string problem, std::string fix) {
  return {.file = where.file,
          .line = where.line,
          .field = where.path,
          .problem = std::move(problem),
          .fix = std::move(fix)};
}

std::string DescribeAll(const std::vector<InputError>& errors) {
  std::string text;
  for (const InputError& error : errors) text += (text.empty() ? "" : "\n") + Describe(error);
  return text;
}

}  // namespace

std::string Describe(const InputError& error) {
  std::string text;
  if (!error.file.empty()) text += Location{.file = error.file, .line = error.line}.Place() + ": ";
  if (!error.field.empty()) text += error.field + ": ";
  text += error.problem;
  if (!error.fix.empty()) text += "; " + error.fix;
  return Printable(text);
}

BadInput::BadInput(std::vector<InputError> errors)
    : std::runtime_error(DescribeAll(errors)), errors_(std::move(errors)) {}

std::string Location::Place() const { return line > 0 ? fmt::format("{}:{}", file, line) : file; }

void Diagnostics::NoteFile(const std::string& file) { file_ranks_.emplace(file, file_ranks_.size() + 1); }

void Diagnostics::Error(const Location& where, std::string problem, std::string fix) {
  ++error_count_;
  if (errors_.size() >= kMostErrorsKept) return;
  InputError error = At(where, std::move(problem), std::move(fix));
  if (described_errors_.insert(Describe(error)).second) errors_.push_back(std::move(error));
}

void Diagnostics::Doubt(const Location& where, std::string problem, std::string fix) {
  if (strict_) {
    Error(where, std::move(problem), std::move(fix));
  } else {
    AddWarning(where, std::move(problem), std::move(fix));
  }
}

void Diagnostics::Warn(const Location& where, std::string text) { AddWarning(where, std::move(text), {}); }

bool Diagnostics::Repeat(std::string_view text) {
  const auto found = warning_positions_.find(text);
  if (found == warning_positions_.end()) return false;
  ++warnings_[found->second].count;
  return true;
}

void Diagnostics::AddWarning(const Location& where, std::string problem, std::string fix) {
  if (Repeat(problem)) return;
  warning_positions_.emplace(problem, warnings_.size());
  warnings_.push_back({.first = At(where, std::move(problem), std::move(fix))});
}

std::vector<InputError> Diagnostics::Errors() const {
  std::vector<InputError> errors = errors_;
  std::ranges::stable_sort(errors, {}, [this](const InputError& error) {
    const auto rank = file_ranks_.find(error.file);
    return std::pair(rank == file_ranks_.end() ? 0 : rank->second, error.line);
  });
  if (errors.size() > kMostErrorsShown) {
    const std::string problem = fmt::format("and {}{} more", errors.size() >= kMostErrorsKept ? "at least " : "",
                                            errors.size() - kMostErrorsShown);
    errors.resize(kMostErrorsShown);
    errors.push_back({.problem = problem, .fix = "mend these first"});
  }
  return errors;
}

std::vector<std::string> Diagnostics::Warnings() const {
  std::vector<std::string> lines;
  for (const auto& [first, count] : warnings_) {
    if (lines.size() == kMostWarnings) {
      lines.push_back(fmt::format("and {} more kinds of warning", warnings_.size() - kMostWarnings));
      break;
    }
    lines.push_back(Describe(first) + (count > 1 ? fmt::format(" ({} times, first here)", count) : ""));
  }
  return lines;
}

}  // namespace fakefleet
