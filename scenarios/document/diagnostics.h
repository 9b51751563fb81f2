#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/scenario/scenario_error.h"
#include "scenarios/document/input_error.h"

namespace fakefleet {

struct Scenario;

// A place in the input that outlives its document.
struct Location {
  std::string file;
  int line = 0;  // 0: the file as a whole.
  std::string path;

  [[nodiscard]] std::string Place() const;  // FILE:LINE
  [[nodiscard]] SourceLine Source() const { return {std::make_shared<const std::string>(file), line}; }
};

// Collects the mistakes and warnings of one load. From the gravest:
//   Error  The input cannot be used.
//   Guess  It can be, by an assumption that may change the answer. Refused unless guesses are allowed.
//   Doubt  An API server would refuse it, but the answer is the same. A warning, unless strict.
//   Warn   Worth knowing.
class Diagnostics {
 public:
  static constexpr std::size_t kMostErrorsShown = 100;

  explicit Diagnostics(bool strict = false, bool allow_guesses = false)
      : strict_(strict), allow_guesses_(allow_guesses) {}

  // Errors are listed in the order in which their files were named here.
  void NoteFile(const std::string& file);

  // The same error in the same place is kept once.
  void Error(const Location& where, std::string problem, std::string fix);
  // One error in place of all that the file has had.
  void ReplaceErrors(const std::string& file, std::string problem, std::string fix);
  // `problem` says what is assumed, and `fix` what to add. Those with the same problem are listed once. It does not
  // count as an error, so the reader goes on with its assumption.
  void Guess(const Location& where, std::string problem, std::string fix);
  // A Guess if it matters to the scenario, and otherwise a warning. Settle decides that, once all is read.
  using Matters = bool (*)(const Scenario&);
  void Assume(const Location& where, Matters matters, std::string problem, std::string fix);
  void Settle(const Scenario& scenario);
  // Those with the same problem are listed once.
  void Doubt(const Location& where, std::string problem, std::string fix);
  // Warnings with the same text are listed once, with their count and the first place.
  void Warn(const Location& where, std::string text);
  // If this warning has been given before, counts it again and returns true, which saves working out its place.
  bool Repeat(std::string_view text) { return warnings_.Repeat(text); }

  [[nodiscard]] bool strict() const { return strict_; }
  // Grows with every call of Error, so a reader can tell whether a part was sound.
  [[nodiscard]] std::size_t error_count() const { return error_count_; }
  // Whether there is an error, or a guess that is not allowed.
  [[nodiscard]] bool Refuses() const { return error_count_ > 0 || (RefusesGuesses() && !guesses_.list.empty()); }
  // By file and line, with the guesses that are not allowed. Past kMostErrorsShown, one last entry says that there are
  // more.
  [[nodiscard]] std::vector<InputError> Errors() const;
  [[nodiscard]] std::vector<std::string> Warnings() const;

 private:
  // Remarks, each problem once.
  struct Tally {
    struct Entry {
      InputError first;
      std::size_t count = 1;

      [[nodiscard]] InputError Counted() const;
    };
    bool Repeat(std::string_view problem);
    void Add(InputError remark);

    std::vector<Entry> list;
    std::map<std::string, std::size_t, std::less<>> positions;
  };
  [[nodiscard]] bool RefusesGuesses() const { return strict_ || !allow_guesses_; }

  bool strict_, allow_guesses_;
  std::map<std::string, std::size_t, std::less<>> file_ranks_;
  std::size_t error_count_ = 0;
  std::vector<InputError> errors_;
  std::set<std::string> described_errors_;
  Tally guesses_, warnings_;
  std::vector<std::pair<Matters, InputError>> assumptions_;
};

}  // namespace fakefleet
