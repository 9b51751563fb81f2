#include "scenarios/document/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/results/guesses.h"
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

InputError Refusal(InputError guess) {
  guess.fix += kHowToAllowGuesses;
  return guess;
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

void Diagnostics::ReplaceErrors(const std::string& file, std::string problem, std::string fix) {
  std::erase_if(errors_, [&](const InputError& error) {
    return error.file == file && described_errors_.erase(Describe(error)) > 0;
  });
  Error({.file = file}, std::move(problem), std::move(fix));
}

void Diagnostics::Guess(const Location& where, std::string problem, std::string fix) {
  guesses_.Add(At(where, std::move(problem), std::move(fix)));
}

void Diagnostics::Assume(const Location& where, Matters matters, std::string problem, std::string fix) {
  assumptions_.emplace_back(matters, At(where, std::move(problem), std::move(fix)));
}

void Diagnostics::Settle(const Scenario& scenario) {
  std::map<Matters, bool> verdicts;  // Each may take a pass over all workloads.
  for (auto& [matters, remark] : std::exchange(assumptions_, {})) {
    const auto [verdict, is_new] = verdicts.try_emplace(matters);
    if (is_new) verdict->second = matters(scenario);
    (verdict->second ? guesses_ : warnings_).Add(std::move(remark));
  }
}

void Diagnostics::Doubt(const Location& where, std::string problem, std::string fix) {
  if (strict_) {
    Error(where, std::move(problem), std::move(fix));
  } else {
    warnings_.Add(At(where, std::move(problem), std::move(fix)));
  }
}

void Diagnostics::Warn(const Location& where, std::string text) { warnings_.Add(At(where, std::move(text), {})); }

InputError Diagnostics::Tally::Entry::Counted() const {
  InputError remark = first;
  if (count > 1) (remark.fix.empty() ? remark.problem : remark.fix) += fmt::format(" ({} times, first here)", count);
  return remark;
}

bool Diagnostics::Tally::Repeat(std::string_view problem) {
  const auto found = positions.find(problem);
  if (found == positions.end()) return false;
  ++list[found->second].count;
  return true;
}

void Diagnostics::Tally::Add(InputError remark) {
  if (Repeat(remark.problem)) return;
  positions.emplace(remark.problem, list.size());
  list.push_back({.first = std::move(remark)});
}

std::vector<InputError> Diagnostics::Errors() const {
  std::vector<InputError> errors = errors_;
  if (RefusesGuesses()) {
    for (const Tally::Entry& guess : guesses_.list)
      errors.push_back(strict_ ? guess.Counted() : Refusal(guess.Counted()));
  }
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
  lines.reserve(guesses_.list.size() + warnings_.list.size());
  for (const Tally::Entry& guess : guesses_.list) lines.push_back(GuessWarning(Describe(guess.Counted())));
  for (const Tally::Entry& warning : warnings_.list) lines.push_back(Describe(warning.Counted()));
  if (const std::size_t kinds = lines.size(); kinds > kMostWarnings) {
    lines.resize(kMostWarnings);
    lines.push_back(fmt::format("and {} more kinds of warning", kinds - kMostWarnings));
  }
  return lines;
}

}  // namespace fakefleet
