#include "tests/e2e/docs/steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>
#include <span>

namespace fakefleet::docs {
namespace {

// How the commands start that no test can run. Any other is run, and fails if session.sh does not offer its program.
constexpr auto kNotRun = std::to_array<std::string_view>({
    // They build the project or run its tests, this one included. Of ./dev, the command is looked up.
    "./dev ",
    "cmake ",
    "cpack ",
    "ctest ",
    // They fetch or install it.
    "git clone ",
    "cd fakefleet",
    "sudo ",
    "apt ",
    "apt-get ",
    "man ",
    // Benchmarks, and tools that the tests do not build.
    "build/tests/",
    "build/demo_chart ",
    // It is not in the repository. Where it is present, ctest runs it.
    "../shared/",
});

bool Has(const std::string& text, const char* pattern) { return std::regex_search(text, std::regex(pattern)); }

// Whether a command goes on in the next line: in a quote or a here-document, or after a backslash or an operator.
bool IsUnfinished(const std::string& command) {
  static const std::regex here_document(R"(<<\s*['"]?(\w+))");
  if (std::smatch found; std::regex_search(command, found, here_document)) {
    return !command.ends_with("\n" + found.str(1));
  }
  static const std::regex quoted_or_comment(R"('[^']*'|"(\\.|[^"\\])*"|(^|\s)#.*)");
  const std::string bare = std::regex_replace(command, quoted_or_comment, "");
  const bool in_loop = Has(bare, R"(^(for|while) )") && !Has(bare, R"(\bdone\b)");
  return in_loop || Has(bare, R"(['"]|(\\|\||&&)\s*$)");
}

void AddCommand(int line, const std::string& command, std::vector<Step>& steps) {
  static const std::regex assignments(R"(^(\w+=\S* +)+)"), exits(R"(#.*\bexits (\d+))");
  const std::string bare = std::regex_replace(command, assignments, "");
  Step step{.line = line, .script = command};
  if (std::ranges::any_of(kNotRun, [&](std::string_view start) { return bare.starts_with(start); })) {
    step.script = bare.starts_with("./dev ") ? "dev_has " + WordsOf(bare).at(1) : "true";
  } else if (Has(command, R"(>\s*/(?!dev/))")) {
    step.script = "refuse 'it writes outside its folder and the home folder'";
  } else if (std::smatch found; std::regex_search(command, found, exits)) {
    step.status = std::stoi(found.str(1));
  }
  steps.push_back(std::move(step));
}

void AddShown(const std::string& line, Step& step) {
  const std::vector<std::string> words = WordsOf(line);
  if (!words.empty() && words != std::vector<std::string>{"..."}) step.shown.push_back(line);
}

void AddShellBlock(const Code& block, std::vector<Step>& steps) {
  const std::vector<std::string> lines = LinesOf(block.text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string command = lines[i];
    if (block.language == "console") {
      if (!command.starts_with("$ ")) {
        AddShown(command, steps.at(steps.size() - 1));
        continue;
      }
      command.erase(0, 2);
    }
    if (Has(command, R"(^\s*(#|$))")) continue;
    const int line = block.line + static_cast<int>(i);
    while (i + 1 < lines.size() && IsUnfinished(command)) command += "\n" + lines[++i];
    AddCommand(line, command, steps);
  }
}

void AddSpan(const Code& span, std::vector<Step>& steps) {
  const auto is_placeholder = [](const std::string& word) { return Has(word, R"(^\[|\.\.\.|(^|[=/])[A-Z]+\b)"); };
  const std::vector<std::string> words = WordsOf(span.text);
  if (words.size() < 2) return;
  if (words[0] == "./dev" && !is_placeholder(words[1])) AddCommand(span.line, span.text, steps);
  if (words[0] != "fakefleet" && words[0] != "build/fakefleet") return;
  const bool has_operand = words.size() > 2 && !words[2].starts_with('-');
  if ((has_operand || words[1].starts_with('-')) && std::ranges::none_of(words, is_placeholder)) {
    AddCommand(span.line, span.text, steps);
  } else if (!is_placeholder(words[1])) {
    std::string script = "mention " + words[1];
    for (const std::string& word : std::span(words).subspan(2)) {
      if (word.starts_with("--")) script += " " + word.substr(0, word.find('='));
    }
    steps.push_back({.line = span.line, .script = script});
  }
}

void AddData(const Code& block, std::vector<Step>& steps) {
  const auto feed = [&](std::string_view command) {
    steps.push_back({.line = block.line, .script = fmt::format("{} <<'BLOCK'\n{}BLOCK", command, block.text)});
  };
  if (!block.file.empty()) feed("cat >" + block.file);
  if (block.language == "sql") feed("sqlite3 -bail fakefleet.db");
  if (block.language == "yaml" && Has(block.text, "(^|\n)apiVersion:")) {
    feed(Has(block.text, "kind: Scenario") ? "fakefleet validate -" : "fakefleet validate nodes.yaml -");
  }
}

}  // namespace

std::vector<Step> StepsOf(const Page& page) {
  std::vector<Step> steps;
  std::size_t after_commands = 0;  // The number of steps when the last block ended, if that was one of commands.
  for (const Code& code : page.code) {
    if (code.is_span) {
      AddSpan(code, steps);
      continue;
    }
    const bool is_shell = Has(code.language, "^(sh|bash|shell|console)$");
    if (is_shell) {
      AddShellBlock(code, steps);
    } else if (code.language == "text" && code.file.empty() && code.follows_a_block && after_commands > 0) {
      for (const std::string& line : LinesOf(code.text)) AddShown(line, steps[after_commands - 1]);
    } else if (code.language.empty() && Has(code.text, R"((^|\n)(\$ |build/)?fakefleet )")) {
      steps.push_back({.line = code.line, .script = "refuse 'a block of commands must be marked as sh'"});
    } else {
      AddData(code, steps);
    }
    after_commands = is_shell ? steps.size() : 0;
  }
  return steps;
}

}  // namespace fakefleet::docs
