#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/sweep/cases.h"
#include "cli/sweep/shard.h"

namespace fakefleet {

// The command's own flags, followed by those of every sweep: --seeds, --jobs, --shard, --db, --no-db, --json, --report,
// --verify, --contact-extenders, --seed, --until, --set, --allow-guesses and --encoding. --policy is the command's to
// declare, since it may be a list.
std::vector<Flag> WithSweepFlags(std::initializer_list<Flag> own);

// What --seeds says. Throws UsageError.
std::optional<std::uint64_t> GivenSeeds(const Arguments& arguments);

// What a command asks of a sweep.
struct SweepPlan {
  std::string kind, question;
  std::uint64_t cases = 0;          // 0 for a search, which is never sharded.
  std::uint64_t default_seeds = 1;  // Without --seeds, the most that a case gets.
  // Sees each case once it is first loaded, in order and before any run. It may throw.
  std::function<void(const SweepCase&, const LoadedScenario&)> inspect;
};

// The flags of every sweep, checked.
struct SweepOptions {
  std::uint64_t seeds = 1;  // The most that a case gets.
  std::size_t threads = 1;
  std::optional<Shard> shard;
  std::optional<std::string> database;  // Of the whole sweep. Absent under --no-db.
  std::optional<std::string> report;
  // Without the flags that say where and on how many cores, so that every shard stores the same one.
  std::string command_line;
};

// Throws UsageError.
SweepOptions ReadSweepOptions(const Arguments& arguments, const SweepPlan& plan);

}  // namespace fakefleet
