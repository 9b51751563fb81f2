#pragma once

#include <memory>
#include <stdexcept>
#include <string>

namespace fakefleet {

// Where the input states something. It serves error messages only: it is never stored, and things that differ in
// nothing else are equal.
struct SourceLine {
  std::shared_ptr<const std::string> file;  // Shared, since a dump has very many pods. Null if it is not known.
  int line = 0;                             // 0: the file as a whole.

  bool operator==(const SourceLine& /*other*/) const { return true; }
};

// The scenario is well formed but cannot be run as asked, for instance under an unknown policy. It is the user's
// mistake, and the text says what to do.
class ScenarioError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  ScenarioError(const SourceLine& source, const std::string& text)
      : runtime_error(source.file
                          ? *source.file + (source.line > 0 ? ":" + std::to_string(source.line) : "") + ": " + text
                          : text) {}
};

}  // namespace fakefleet
