
#include <fmt/format.h>

#include <array>

#include "cli/completion/completion.h"
#include "reports/text/terminal.h"

namespace fakefleet {
namespace {

constexpr std::string_view kBash = R"script(# Completes fakefleet's command lines in bash.
_fakefleet() {
  COMPREPLY=()
  if [[ $3 == *[\<\>] ]]; then
    compopt -o default
    return
  fi

  # Bash also splits words at = and :, so join those that had no space between them.
  local rest=${COMP_LINE:0:COMP_POINT} piece words=()
  for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    if [[ $rest == [[:space:]]* || ${#words[@]} == 0 ]]; then words+=(""); fi
    rest=${rest#"${rest%%[![:space:]]*}"}
    words[-1]+=${rest:0:${#piece}}
    rest=${rest:${#piece}}
  done
  words=("${words[@]//[\"\']/}")

  # Bash replaces only $2, the end of the word.
  local kept=${words[-1]%"$2"} kind word
  {
    read -r kind
    while IFS=$'\t' read -r word _; do COMPREPLY+=("${word#"$kept"}"); done
  } < <("${words[0]/#\~\//$HOME/}" completion --suggest -- "${words[@]:1}" 2>/dev/null)
  case $kind in
    stems) compopt -o nospace ;;
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
  esac
}
complete -F _fakefleet fakefleet
)script";

constexpr std::string_view kZsh = R"script(#compdef fakefleet
# Completes fakefleet's command lines in zsh.
_fakefleet() {
  local program=${${(Q)words[1]}/#\~\//$HOME/}
  local -a finished answer described
  finished=(${(Q)words[2,CURRENT-1]})
  answer=(${(f)"$($program completion --suggest -- $finished "$PREFIX" 2>/dev/null)"})
  described=(${${${answer[2,-1]}//:/\\:}/$'\t'/:})
  case $answer[1] in
    words) _describe word described ;;
    stems) _describe word described -S '' ;;
    files) _files || { compset -P '*=' && _files } ;;
    folders) _files -/ || { compset -P '*=' && _files -/ } ;;
    *) return 1 ;;
  esac
}

# Either zsh has found this file on its fpath and wants an answer now, or the file is being sourced.
if [[ $funcstack[1] == _fakefleet ]]; then
  _fakefleet "$@"
else
  compdef _fakefleet fakefleet
fi
)script";

constexpr std::string_view kFish = R"script(# Completes fakefleet's command lines in fish.
function __fakefleet_answer
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor | string trim --chars '"\'')
    set -l program (string replace --regex '^~/' $HOME/ -- $words[1])
    set -e words[1]
    type --query $program; and $program completion --suggest -- $words "$typed" 2>/dev/null
end

function __fakefleet_wants_files
    set -l answer (__fakefleet_answer)
    test "$answer[1]" = files
end

function __fakefleet_words
    set -l answer (__fakefleet_answer)
    if test "$answer[1]" = folders
        set -l typed (commandline --current-token --cut-at-cursor)
        set -l flag (string match --regex -- '^--[^=]*=' $typed)
        string join \n -- "$flag"(__fish_complete_directories (string replace --regex -- '^--[^=]*=' '' "$typed"))
    else
        string join \n -- $answer[2..-1]
    end
end

complete --command fakefleet --no-files --arguments '(__fakefleet_words)'
complete --command fakefleet --condition __fakefleet_wants_files --force-files
)script";

constexpr std::array<Shell, 3> kShells{{{"bash", kBash}, {"zsh", kZsh}, {"fish", kFish}}};

// In the order of Suggestions::Kind.
constexpr std::array<std::string_view, 4> kKindNames{"words", "stems", "files", "folders"};

}  // namespace

std::span<const Shell> Shells() { return kShells; }

std::string AnswerForShell(const Suggestions& suggestions) {
  std::string answer = fmt::format("{}\n", kKindNames.at(static_cast<std::size_t>(suggestions.kind)));
  for (const auto& [text, meaning] : suggestions.words) {
    answer += fmt::format("{}{}{}\n", Harmless(text), meaning.empty() ? "" : "\t", meaning);
  }
  return answer;
}

}  // namespace fakefleet
