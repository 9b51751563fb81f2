#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/command.h"
#include "reports/store/reader.h"
#include "scenarios/load.h"

namespace fakefleet {

// The command's own flags, followed by those of every sweep: --seeds, --jobs, --shard, --db, --no-db, --json, --report,
// --verify, --contact-extenders, --seed, --until, --set, --allow-guesses and --encoding. --policy is the command's to
// declare, since it may be a list.
std::vector<Flag> WithSweepFlags(std::initializer_list<Flag> own);

// What --seeds says. Throws UsageError.
std::optional<std::uint64_t> GivenSeeds(const Arguments& arguments);

// One scenario of a sweep, which is run once for each seed.
struct SweepCase {
  std::uint64_t number = 0;  // Unique in the sweep, and the same whenever the command is repeated.
  std::string arm;
  std::vector<std::pair<std::string, std::string>> point;
  std::vector<std::string> settings;  // PATH=VALUE, after those of the command line.
  std::vector<std::string> overlays;  // As LoadOptions::overlays.
};

// Runs many scenarios on every core into one database, skipping runs that it already holds. Under --no-db the database
// is a temporary one.
class Sweep {
 public:
  struct Plan {
    std::string kind, question;
    std::uint64_t cases = 0;          // 0 for a search, which is never sharded.
    std::uint64_t default_seeds = 1;  // Without --seeds, the most that a case gets.
    // Sees each case once it is first loaded, in order and before any run. It may throw.
    std::function<void(const SweepCase&, const LoadedScenario&)> inspect;
  };

  // Both must outlive it. Throws for bad flags.
  Sweep(const Arguments& arguments, const Console& console, Plan plan);
  ~Sweep();

  // Declares, before Run, an assumption of the command's own that can change the answer. Throws BadInput unless
  // --allow-guesses was given; then it is a warning, kept with every run, with which the findings open.
  void Guess(const InputError& guess);

  // Runs this process's share of the cases; a search calls it again and again. Every case is loaded first, so bad input
  // stores nothing. A run that fails is reported, and the rest go on. With `seeds`, it brings the cases up to
  // only so many, and a later call may add more: for all the cases alike, unless this is a search.
  void Run(std::span<const SweepCase> cases, std::optional<std::uint64_t> seeds = std::nullopt);

  // Whether other processes have a share. Then there is no answer to give: only call Finish.
  [[nodiscard]] bool is_sharded() const;
  [[nodiscard]] const StoreReader& store() const;
  // Those that have been asked for, in the order of their indexes. A resumed sweep's later runs are not among them
  // until then, so it takes the same steps again.
  [[nodiscard]] std::vector<StoredRun> Runs() const;
  // The loader's and the runs', each once. They have been printed.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  // Writes --report, says where things are stored (on standard error under --json; a shard prints its own JSON), and
  // returns `status`, or kFailure if a run failed.
  ExitStatus Finish(ExitStatus status = ExitStatus::kDone);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace fakefleet
