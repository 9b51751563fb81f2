#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace fakefleet {

enum class ExitStatus : std::uint8_t { kDone = 0, kMissed = 1, kBadInput = 2, kFailure = 3, kInterrupted = 130 };

// A mistake on the command line. The text says what to do.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Flag {
  std::string_view name;   // Without its dashes.
  char letter = 0;         // Its short form, if it has one.
  std::string_view value;  // What help calls its value. Empty if it takes none.
  std::string_view help;
  std::vector<std::string_view> choices;  // If there are any, the value must be one of them.
  bool repeats = false;                   // Every value counts; otherwise the last one does.
};

// A command line that has been checked against its Command.
struct Arguments {
  std::vector<std::string> words;  // All of it, as typed, from the program's own name on.
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>, std::less<>> flags;

  [[nodiscard]] bool Has(std::string_view flag) const { return flags.contains(flag); }
  [[nodiscard]] std::optional<std::string> Value(std::string_view flag) const;
  [[nodiscard]] std::vector<std::string> Values(std::string_view flag) const;
};

// The standard streams.
struct Console {
  std::istream* in = nullptr;
  std::ostream* out = nullptr;
  std::ostream* err = nullptr;
  bool err_is_terminal = false;
  std::size_t* warning_count = nullptr;  // If set, Warn counts there.

  // To standard output, as it is. Whoever made the text has made the user's part of it harmless.
  void Print(std::string_view text) const;
  // One line on standard error, made harmless.
  void Complain(std::string_view line) const;
  void Warn(std::span<const std::string> warnings) const;
};

struct CommandExample {
  std::string_view purpose, line;
};

// All there is to know about a command. The parser and the help both work from it.
struct Command {
  std::string_view name;
  std::string_view operands;  // As help shows them.
  std::string_view summary;   // One line.
  std::string_view description;
  std::vector<Flag> flags;
  std::vector<CommandExample> examples;  // At least one. The first is shown in the list of commands.
  ExitStatus (*run)(const Arguments&, const Console&) = nullptr;
};

// "did you mean 'NEAREST'?" or, if nothing is near, `otherwise`.
std::string Hint(std::string_view word, const std::vector<std::string_view>& known, std::string_view otherwise);

// Reads a command line whose first two words are the program and the command, or throws UsageError. Every command also
// takes --help. A flag must be spelt in full, so that adding one never breaks a script.
Arguments Parse(const Command& command, const std::vector<std::string>& words);

}  // namespace fakefleet
