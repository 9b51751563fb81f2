#include "cli/sweep/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "cli/database.h"
#include "cli/extenders/client.h"
#include "cli/input.h"
#include "cli/report_file.h"
#include "cli/sweep/in_order.h"
#include "models/core/ascii.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

constexpr std::uint64_t kMostRuns = 100'000, kMostThreads = 1024;

std::optional<std::uint64_t> CountFlag(const Arguments& arguments, std::string_view flag, std::uint64_t most) {
  const std::optional<std::string> text = arguments.Value(flag);
  if (!text) return std::nullopt;
  const std::uint64_t count = ascii::ParseInteger<std::uint32_t>(*text).value_or(0);
  if (count == 0 || count > most) {
    throw UsageError(
        fmt::format("--{} cannot be '{}'; give a whole number from 1 to {}", flag, *text, WithCommas(most)));
  }
  return count;
}

std::optional<Shard> ChosenShard(const Arguments& arguments, const SweepPlan& plan) {
  const std::optional<std::string> flag = arguments.Value("shard");
  if (plan.cases == 0) {
    if (flag.value_or("none") == "none") return std::nullopt;
    throw UsageError(
        fmt::format("{} cannot be sharded, since each step depends on the last; leave --shard out", plan.kind));
  }
  const std::optional<Shard> shard = FindShard(flag, std::getenv);
  if (shard && arguments.Has("no-db")) {
    throw UsageError("a shard's only result is its database; leave --no-db out, or give --shard none");
  }
  if (shard && !flag && std::ranges::count(arguments.operands, "-") > 0) {
    throw UsageError("standard input may not reach every shard; save it to a file, or give --shard");
  }
  return shard;
}

std::string CommandLine(const std::vector<std::string>& words) {
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string name = words[i].substr(0, words[i].find('='));
    if (name != "--jobs" && name != "--shard" && name != "--db") {
      kept.push_back(words[i]);
    } else if (name == words[i]) {
      ++i;  // Its value is the next word.
    }
  }
  return ShellLine(kept);
}

}  // namespace

std::vector<Flag> WithSweepFlags(std::initializer_list<Flag> own) {
  std::vector<Flag> flags(own);
  flags.insert(
      flags.end(),
      {{.name = "seeds", .value = "N", .help = "Run everything with exactly N seeds, counting up from --seed."},
       {.name = "jobs", .value = "N", .help = "How many runs at once (default: one for each core). Same results."},
       {.name = "shard",
        .value = "I/N",
        .help = "Do share I of N, from 0, into NAME-I.db. Found by itself under mpirun, Slurm or an Indexed Job, "
                "unless it is 'none'."},
       {.name = "db", .value = "FILE", .help = "Where the runs are kept, and resumed from (default: fakefleet.db)."},
       {.name = "no-db", .help = "Store nothing."},
       {.name = "json", .help = "Print the answer as JSON."},
       ReportFlag(),
       {.name = "verify", .help = "Check every decision against a plain scan of all nodes. Slower, same results."},
       ContactExtendersFlag()});
  for (const Flag& flag : WithScenarioFlags({})) {
    if (flag.name != "policy") flags.push_back(flag);
  }
  return flags;
}

std::optional<std::uint64_t> GivenSeeds(const Arguments& arguments) { return CountFlag(arguments, "seeds", kMostRuns); }

SweepOptions ReadSweepOptions(const Arguments& arguments, const SweepPlan& plan) {
  SweepOptions options{.seeds = GivenSeeds(arguments).value_or(plan.default_seeds),
                       .threads = CountFlag(arguments, "jobs", kMostThreads).value_or(UsableCores()),
                       .shard = ChosenShard(arguments, plan),
                       .report = arguments.Value("report"),
                       .command_line = CommandLine(arguments.words)};
  if (plan.cases > kMostRuns / options.seeds) {
    throw UsageError(
        fmt::format("{} with {} each are more than the limit of {} runs in a sweep; use fewer values or seeds",
                    Counted(plan.cases, "case"), Counted(options.seeds, "seed"), WithCommas(kMostRuns)));
  }
  options.database = ChosenDatabase(arguments);
  CheckReportPath(options.report, arguments, options.database);
  return options;
}

}  // namespace fakefleet
