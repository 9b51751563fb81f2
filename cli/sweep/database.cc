#include "cli/sweep/database.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <system_error>
#include <utility>

namespace fakefleet {

SweepDatabase::TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "fakefleet-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make the temporary folder " + path_);
  }
}

SweepDatabase::TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

SweepDatabase::SweepDatabase(const SweepOptions& options) : store_(ChoosePath(options)) {
  const RunWriter trial(store_);
}

std::string SweepDatabase::ChoosePath(const SweepOptions& options) {
  if (!options.database) return temporary_.emplace().path() + "/sweep.db";
  return options.shard ? ShardPath(*options.database, std::to_string(options.shard->index)) : *options.database;
}

const StoreReader& SweepDatabase::Reader() { return reader_ ? *reader_ : reader_.emplace(store_.path()); }

std::vector<StoredRun> SweepDatabase::RunsOf(const std::string& sweep_id) const {
  std::error_code absent;
  if (std::filesystem::file_size(store_.path(), absent) == 0 || absent) return {};
  std::map<std::uint64_t, StoredRun> by_index;
  for (StoredRun& run : StoreReader(store_.path()).Runs()) {
    if (!run.info.sweep || run.info.sweep->id != sweep_id) continue;
    const std::uint64_t index = run.info.sweep->index;
    by_index.try_emplace(index, std::move(run));
  }
  std::vector<StoredRun> runs;
  runs.reserve(by_index.size());
  for (auto& [index, run] : by_index) runs.push_back(std::move(run));
  return runs;
}

}  // namespace fakefleet
