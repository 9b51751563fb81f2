#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "models/core/ascii.h"
#include "scenarios/kube/workloads/mpijob.h"
#include "scenarios/text/shell_words.h"

namespace fakefleet {
namespace {

using CommandLine = std::span<const std::string>;

bool IsAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Whether it names one of the MCA parameters that choose hosts or map ranks, or a file of parameters.
bool MayChangeSlots(std::string_view text) {
  const std::string lower = ascii::Lowercase(text);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"rmaps", "ras_", "hostfile", "dash_host", "rankfile", "mca-params",
                                              "param_file", ".openmpi", "openmpi/etc", "etc/openmpi"},
      [&](std::string_view mark) { return lower.find(mark) != std::string::npos; });
}

bool SurroundingsMayChangeSlots(const Field& container) {
  const auto any = [&](std::string_view list, std::string_view key) {
    return container[list].IsList() && std::ranges::any_of(container[list].Items(), [&](const Field& item) {
             return item.IsMap() && MayChangeSlots(QuietText(item[key]));
           });
  };
  return container["envFrom"] || any("env", "name") || any("volumeMounts", "mountPath");
}

ShellWords WordsOf(const Field& container) {
  ShellWords words;
  for (const Field& list : {container["command"], container["args"]}) {
    if (!list) continue;
    if (!list.IsList()) return {};
    for (const Field& item : list.Items()) {
      if (item.IsMap() || item.IsList()) return {};
      words.emplace_back(item.Scalar().value_or(""));
    }
  }
  return words;
}

bool IsAssignment(std::string_view word) { return word.find('=') != std::string_view::npos && !MayChangeSlots(word); }

bool OnlyPrepares(const ShellWords& command) {
  return std::ranges::none_of(command, MayChangeSlots) &&
         (IsAmong(command.front(), {"set", "cd", "export", "echo", "sleep", "ulimit", "mkdir", "date", "ldconfig"}) ||
          std::ranges::all_of(command, IsAssignment));
}

// Of `sh -c SCRIPT`, the last command, whose exit code is the container's. Empty if that is not certain.
ShellWords LastCommandOfShell(CommandLine words) {
  const auto script = std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with('-'); });
  const auto takes_script = [](const std::string& flags) {
    return !flags.starts_with("--") && flags.find('c') != std::string::npos;
  };
  if (script == words.end() || std::none_of(words.begin(), script, takes_script)) return {};
  const auto commands = SplitPlainScript(*script);
  if (!commands || commands->empty() || !std::all_of(commands->begin(), commands->end() - 1, OnlyPrepares)) return {};
  const ShellWords& last = commands->back();
  return {std::ranges::find_if(last, [](const std::string& word) { return word != "exec" && !IsAssignment(word); }),
          last.end()};
}

// What the options before one program ask for.
struct RankCounts {
  std::optional<std::int32_t> in_all, per_host;
};

// Which of two different counts would win is not certain.
bool ReadRankCount(std::string_view text, std::optional<std::int32_t>& count) {
  const std::optional<std::int32_t> earlier = std::exchange(count, ascii::ParseInteger<std::int32_t>(text));
  return count > 0 && (!earlier || earlier == count);
}

// POLICY[:MODIFIER,...], in which Open MPI takes any beginning of a modifier for the whole.
bool ReadMapping(std::string_view value, RankCounts& counts) {
  const std::string lower = ascii::Lowercase(value);
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= lower.size(); start += parts.back().size() + 1) {
    parts.push_back(std::string_view(lower).substr(start, lower.find_first_of(":,", start) - start));
  }
  const auto lifts_limit = [](std::string_view part) {
    return part == "seq" || (!part.empty() && std::string_view("oversubscribe").starts_with(part));
  };
  if (std::ranges::any_of(parts, lifts_limit)) return false;
  return parts.size() < 3 || parts[0] != "ppr" || parts[2] != "node" || ReadRankCount(parts[1], counts.per_host);
}

// How many of `values` the option takes. Nothing unless it is known to leave the slots binding.
std::optional<std::size_t> ReadMpirunOption(std::string_view option, CommandLine values, RankCounts& counts) {
  if (IsAmong(option, {"allow-run-as-root",
                       "tag-output",
                       "timestamp-output",
                       "merge-stderr-to-stdout",
                       "display-map",
                       "display-allocation",
                       "report-bindings",
                       "use-hwthread-cpus",
                       "nooversubscribe",
                       "bynode",
                       "byslot",
                       "bycore",
                       "bind-to-core",
                       "bind-to-socket",
                       "nolocal",
                       "noprefix",
                       "v",
                       "verbose",
                       "q",
                       "quiet",
                       "debug-daemons",
                       "leave-session-attached"})) {
    return 0;
  }
  if (values.empty()) return std::nullopt;
  const std::string& value = values.front();
  if (IsAmong(option, {"hostfile", "machinefile"}) && value == "/etc/mpi/hostfile") return 1;
  if (MayChangeSlots(value) || (option != "x" && value.find('$') != std::string::npos)) return std::nullopt;
  if (IsAmong(option, {"mca", "gmca", "omca", "prtemca", "pmixmca"}) && values.size() > 1) return 2;
  const bool is_known =
      IsAmong(option, {"x", "bind-to", "rank-by", "wdir", "wd", "prefix", "path", "output-filename", "timeout"}) ||
      (IsAmong(option, {"np", "n", "c"}) && ReadRankCount(value, counts.in_all)) ||
      (IsAmong(option, {"npernode", "N"}) && ReadRankCount(value, counts.per_host)) ||
      (option == "map-by" && ReadMapping(value, counts));
  return is_known ? std::optional<std::size_t>{1} : std::nullopt;
}

// Of OPTION... PROGRAM ARGUMENT..., which may come several times with colons between.
std::optional<std::int64_t> RanksOfPrograms(CommandLine words, std::int32_t hosts) {
  for (std::int64_t ranks = 0;;) {
    RankCounts counts;
    while (!words.empty() && words.front().starts_with('-')) {
      const std::string_view option = std::string_view(words.front()).substr(words.front().starts_with("--") ? 2 : 1);
      const std::optional<std::size_t> taken = ReadMpirunOption(option, words.subspan(1), counts);
      if (!taken) return std::nullopt;
      words = words.subspan(1 + *taken);
    }
    // A variable may stand for further options.
    if (words.empty() || words.front().starts_with('$')) return std::nullopt;
    ranks += counts.in_all ? *counts.in_all : std::int64_t{counts.per_host.value_or(0)} * hosts;
    const auto colon = std::ranges::find(words, ":");
    if (colon == words.end()) return ranks;
    words = {colon + 1, words.end()};
  }
}

}  // namespace

std::optional<std::int64_t> RanksHeldToSlots(const Field& container, std::int32_t hosts) {
  if (!container.IsMap() || SurroundingsMayChangeSlots(container)) return std::nullopt;
  ShellWords words = WordsOf(container);
  if (!words.empty() && IsAmong(LastPartOf(words.front()), {"sh", "bash"})) {
    words = LastCommandOfShell(CommandLine(words).subspan(1));
  }
  if (words.empty() || !IsAmong(LastPartOf(words.front()), {"mpirun", "mpiexec", "orterun", "mpirun.openmpi"})) {
    return std::nullopt;
  }
  return RanksOfPrograms(CommandLine(words).subspan(1), hosts);
}

}  // namespace fakefleet
