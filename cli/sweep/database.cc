#include "cli/sweep/database.h"

#include <filesystem>
#include <utility>

namespace fakefleet {

SweepDatabase::SweepDatabase(const SweepOptions& options, WaitHooks hooks)
    : store_(ChoosePath(options), std::move(hooks)) {
  const RunWriter trial(store_);
}

std::string SweepDatabase::ChoosePath(const SweepOptions& options) {
  if (!options.database) return scratch_.emplace().path();
  return options.shard ? ShardPath(*options.database, std::to_string(options.shard->index)) : *options.database;
}

const StoreReader& SweepDatabase::Reader() { return reader_ ? *reader_ : reader_.emplace(store_); }

std::vector<StoredRun> SweepDatabase::RunsOf(const std::string& sweep_id) {
  if (!std::filesystem::exists(store_.path())) return {};
  return RunsOfSweep(Reader().Runs(), sweep_id);
}

}  // namespace fakefleet
