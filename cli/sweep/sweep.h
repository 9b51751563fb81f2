#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/database.h"
#include "cli/sweep/options.h"
#include "cli/sweep/runner.h"
#include "cli/sweep/unknown_speeds.h"

namespace fakefleet {

// Runs many scenarios on every core into one database, skipping runs that it already holds. Under --no-db the database
// is a temporary one.
class Sweep {
 public:
  // The first three must outlive it. Throws for bad flags, and if the database cannot be written.
  Sweep(const Arguments& arguments, const Console& console, const SweepInput& input, SweepPlan plan);

  // Declares, before Run, an assumption of the command's own that can change the answer. Throws BadInput unless
  // --allow-guesses was given; then it is a warning, kept with every run, with which the findings open.
  void Guess(const InputError& guess);

  // Runs this process's share of the cases; a search calls it again and again. Every case is loaded first, so bad input
  // stores nothing. A run that fails is reported, and the rest go on. With `seeds`, it brings the cases up to
  // only so many, and a later call may add more: for all the cases alike, unless this is a search.
  void Run(std::span<const SweepCase> cases, std::optional<std::uint64_t> seeds = std::nullopt);

  // Runs cases that the results so far call for, numbering them on from the last. A resumed sweep must come to the same
  // ones, so it requires that every earlier run is there: see is_whole.
  void Extend(std::span<SweepCase> cases);
  [[nodiscard]] bool is_whole() const { return !is_sharded() && runner_.failed() == 0; }

  // Whether other processes have a share. Then there is no answer to give: only call Finish.
  [[nodiscard]] bool is_sharded() const { return options_.shard.has_value(); }
  [[nodiscard]] StoreReader store() const { return StoreReader(store_); }
  // Those that have been asked for, in the order of their indexes. A resumed sweep's later runs are not among them
  // until then, so it takes the same steps again.
  [[nodiscard]] std::vector<StoredRun> Runs() const;
  // The loader's and the runs', each once. They have been printed.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return status_.warnings(); }

  // Writes --report, says where things are stored (on standard error under --json; a shard prints its own JSON), and
  // returns `status`, or kFailure if a run failed.
  ExitStatus Finish(ExitStatus status = ExitStatus::kDone);

 private:
  [[nodiscard]] bool CanResume() const;
  [[nodiscard]] std::string ChoosePath();
  [[nodiscard]] std::vector<StoredRun> StoredRuns() const;
  void InParallel(std::string_view steps, std::size_t count, const std::function<Conclusion(std::size_t)>& task);
  std::deque<CheckedCase> Check(std::span<const SweepCase> cases);
  void Identify(const std::deque<CheckedCase>& checked);
  [[nodiscard]] std::uint64_t IndexOf(const SweepCase& definition, std::uint64_t repeat) const;
  std::vector<PlannedRun> RunsToMake(std::deque<CheckedCase>& checked);
  [[nodiscard]] RunInfo InfoOf(const PlannedRun& run) const;
  [[nodiscard]] std::string WhereStored() const;
  void FinishShard(const Shard& shard, const std::string& database);
  void Tell(const std::string& line);

  const Arguments* arguments_;
  const Console* console_;
  const SweepInput* input_;
  SweepPlan plan_;
  SweepOptions options_;
  SweepStatus status_;
  std::optional<ScratchDatabase> scratch_;
  Store store_;
  SweepRunner runner_;
  UnknownSpeeds speeds_;
  std::string id_;
  std::uint64_t earlier_seeds_ = 0, seeds_ = 0;                         // Of each case, before this round and after it.
  std::map<std::uint64_t, std::string> digests_;                        // By case, as it was first loaded.
  std::map<std::uint64_t, std::vector<std::string>> earlier_warnings_;  // By index, of the runs already stored.
  std::set<std::uint64_t> met_;                                         // A search may ask for a case twice.
  std::uint64_t reused_ = 0;
};

}  // namespace fakefleet
