
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "cli/completion/completion.h"
#include "models/core/ascii.h"
#include "scenarios/examples.h"
#include "sim/policies.h"

namespace fakefleet {
namespace {

using Kind = Suggestions::Kind;

constexpr std::string_view kHelpMeaning = "Show the help";

// Leaves out empty parts.
std::vector<std::string_view> Parts(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    if (const std::string_view part = ascii::TakeUntil(text, separator); !part.empty()) parts.push_back(part);
  }
  return parts;
}

// The text up to and with the last of these marks. Empty if it has none.
std::string_view Through(std::string_view text, std::string_view marks) {
  return text.substr(0, text.find_last_of(marks) + 1);
}

template <typename Range>
void AddNames(const Range& things, std::string_view prefix, Suggestions& suggestions) {
  for (const auto& thing : things) {
    std::string text = fmt::format("{}{}", prefix, thing.name);
    if (std::ranges::count(suggestions.words, text, &Suggestions::Word::text) == 0) {
      suggestions.words.push_back({.text = std::move(text), .meaning = thing.summary});
    }
  }
}

const Flag* FindFlag(const Command& command, std::string_view spelling) {
  const auto found = std::ranges::find_if(command.flags, [spelling](const Flag& flag) {
    return spelling == fmt::format("--{}", flag.name) || spelling == fmt::format("-{}", flag.letter);
  });
  return found == command.flags.end() ? nullptr : &*found;
}

Suggestions FlagsOf(const Command& command) {
  Suggestions suggestions;
  for (const Flag& flag : command.flags) {
    suggestions.words.push_back({.text = fmt::format("--{}", flag.name), .meaning = flag.help});
  }
  suggestions.words.push_back({.text = "--help", .meaning = kHelpMeaning});
  return suggestions;
}

Suggestions PoliciesFor(const Flag& flag, std::string_view lead, std::string_view value) {
  const bool takes_list = flag.value.find(',') != std::string_view::npos;
  const std::string prefix = fmt::format("{}{}", lead, Through(value, takes_list ? ",+" : "+"));
  Suggestions suggestions{.kind = Kind::kStems};
  const auto ends_prefix = [&](const PolicyPart& part) { return prefix.ends_with(fmt::format("{}+", part.name)); };
  if (!prefix.ends_with('+')) AddNames(QuotaSystems(), prefix, suggestions);
  if (!prefix.ends_with('+') || std::ranges::any_of(QuotaSystems(), ends_prefix))
    AddNames(Disciplines(), prefix, suggestions);
  AddNames(Placements(), prefix, suggestions);
  return suggestions;
}

// Goes by what help calls the value. `lead` is the "--flag=" in front of it, if they are one word.
Suggestions ValuesOf(const Flag& flag, std::string_view lead, std::string_view value) {
  if (flag.name == "policy") return PoliciesFor(flag, lead, value);
  if (flag.value == "DIR") return {.kind = Kind::kFolders};
  const bool named_file = flag.value.ends_with("=FILE") && value.find('=') != std::string_view::npos;
  if (named_file || flag.value == "FILE" || flag.value == "DB" || flag.value == "CSV") return {.kind = Kind::kFiles};
  Suggestions suggestions;
  for (const std::string_view choice : flag.choices) {
    suggestions.words.push_back({.text = fmt::format("{}{}", lead, choice)});
  }
  return suggestions;
}

bool IsLiteral(std::string_view term) { return std::islower(static_cast<unsigned char>(term.front())) != 0; }

// The term of a form such as "generate SPEC.json" or "DB... -o DB" that follows the given operands. Empty if none does.
std::string_view NextTerm(std::string_view form, std::span<const std::string_view> given) {
  for (const std::string_view term : Parts(form, ' ')) {
    if (given.empty() || term.find("...") != std::string_view::npos) return term;
    if (IsLiteral(term) && term != given.front()) break;
    given = given.subspan(1);
  }
  return {};
}

Suggestions OperandsOf(const Command& command, std::span<const std::string_view> given,
                       std::span<const Command> commands) {
  Suggestions suggestions;
  for (const std::string_view form : Parts(command.operands, '|')) {
    const std::string_view term = NextTerm(form, given);
    if (term.empty()) continue;
    if (IsLiteral(term)) {
      suggestions.words.push_back({.text = std::string(term)});
    } else if (term == "[COMMAND]") {
      AddNames(commands, "", suggestions);
    } else if (command.name == "example") {
      AddNames(Examples(), "", suggestions);
    } else {
      return {.kind = Kind::kFiles};
    }
  }
  return suggestions.words.empty() ? FlagsOf(command) : suggestions;
}

Suggestions FirstWords(std::span<const Command> commands, std::string_view typed) {
  if (typed.starts_with('-')) {
    return {
        .words = {{.text = "--help", .meaning = kHelpMeaning}, {.text = "--version", .meaning = "Print the version"}}};
  }
  Suggestions suggestions;
  AddNames(commands, "", suggestions);
  return suggestions;
}

// Everything that fits the place, whatever it begins with.
Suggestions Fitting(std::span<const Command> commands, std::span<const std::string> finished, std::string_view typed) {
  if (finished.empty()) return FirstWords(commands, typed);
  const auto command = std::ranges::find(commands, finished.front(), &Command::name);
  if (command == commands.end()) return {};

  std::vector<std::string_view> operands;
  const Flag* awaiting_value = nullptr;
  for (const std::string& word : finished.subspan(1)) {
    if (awaiting_value != nullptr) {
      awaiting_value = nullptr;
    } else if (word == "-" || !word.starts_with('-')) {
      operands.emplace_back(word);
    } else if (const Flag* flag = FindFlag(*command, word); flag != nullptr && !flag->value.empty()) {
      awaiting_value = flag;
    }
  }
  if (awaiting_value != nullptr) return ValuesOf(*awaiting_value, "", typed);
  if (!typed.starts_with('-')) return OperandsOf(*command, operands, commands);
  const std::size_t equals = typed.find('=');
  if (equals == std::string_view::npos) return FlagsOf(*command);
  const Flag* flag = FindFlag(*command, typed.substr(0, equals));
  return flag == nullptr ? Suggestions{} : ValuesOf(*flag, typed.substr(0, equals + 1), typed.substr(equals + 1));
}

}  // namespace

Suggestions Suggest(std::span<const Command> commands, std::span<const std::string> finished, std::string_view typed) {
  Suggestions suggestions = Fitting(commands, finished, typed);
  std::erase_if(suggestions.words, [typed](const Suggestions::Word& word) { return !word.text.starts_with(typed); });
  return suggestions;
}

}  // namespace fakefleet
