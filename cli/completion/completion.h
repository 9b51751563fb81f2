#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace fakefleet {

// What can stand where the cursor is. Files and folders are left to the shell, which knows how to quote them.
struct Suggestions {
  // A stem is a word that may go on, as `gang` does in `gang+topology`, so no space is put after it.
  enum class Kind : std::uint8_t { kWords, kStems, kFiles, kFolders };
  struct Word {
    std::string text;  // The whole word, which begins with what was typed of it.
    std::string_view meaning;
  };

  Kind kind = Kind::kWords;
  std::vector<Word> words;
};

// `finished` are the words between the program's name and `typed`, the one being completed.
Suggestions Suggest(std::span<const Command> commands, std::span<const std::string> finished, std::string_view typed);

// A script knows no command or flag. At each Tab it asks `fakefleet completion --suggest`, so it cannot fall behind.
struct Shell {
  std::string_view name, script;
};

std::span<const Shell> Shells();

// What the scripts read: a line with the kind, then a line for each word, with any meaning after a tab.
std::string AnswerForShell(const Suggestions& suggestions);

}  // namespace fakefleet
