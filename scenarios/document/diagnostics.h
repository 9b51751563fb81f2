#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/load.h"

namespace fakefleet {

// A place in the input that outlives its document.
struct Location {
  std::string file;
  int line = 0;  // 0: the file as a whole.
  std::string path;

  [[nodiscard]] std::string Place() const;  // FILE:LINE
};

// Collects the mistakes and warnings of one load.
class Diagnostics {
 public:
  static constexpr std::size_t kMostErrorsShown = 100;

  explicit Diagnostics(bool strict = false) : strict_(strict) {}

  // Errors are listed in the order in which their files were named here.
  void NoteFile(const std::string& file);

  // The same error in the same place is kept once.
  void Error(const Location& where, std::string problem, std::string fix);
  // An error if strict, else a warning. Those with the same problem are listed once.
  void Doubt(const Location& where, std::string problem, std::string fix);
  // Warnings with the same text are listed once, with their count and the first place.
  void Warn(const Location& where, std::string text);
  // If this warning has been given before, counts it again and returns true, which saves working out its place.
  bool Repeat(std::string_view text);

  [[nodiscard]] bool strict() const { return strict_; }
  // Grows with every call of Error, so a reader can tell whether a part was sound.
  [[nodiscard]] std::size_t error_count() const { return error_count_; }
  // By file and line. Past kMostErrorsShown, one last entry says that there are more.
  [[nodiscard]] std::vector<InputError> Errors() const;
  [[nodiscard]] std::vector<std::string> Warnings() const;

 private:
  struct Warning {
    InputError first;
    std::size_t count = 1;
  };
  void AddWarning(const Location& where, std::string problem, std::string fix);

  bool strict_;
  std::map<std::string, std::size_t, std::less<>> file_ranks_;
  std::size_t error_count_ = 0;
  std::vector<InputError> errors_;
  std::set<std::string> described_errors_;
  std::vector<Warning> warnings_;
  std::map<std::string, std::size_t, std::less<>> warning_positions_;
};

}  // namespace fakefleet
