#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/database.h"
#include "cli/sweep/options.h"
#include "reports/store/reader.h"

namespace fakefleet {

// The file that this process's runs go to: the one asked for, its shard's or, under --no-db, a temporary one.
class SweepDatabase {
 public:
  // Fails now if the file cannot be written.
  SweepDatabase(const SweepOptions& options, WaitHooks hooks);

  [[nodiscard]] const Store& store() const { return store_; }
  [[nodiscard]] const StoreReader& Reader();
  // Each once, in the order of their indexes.
  [[nodiscard]] std::vector<StoredRun> RunsOf(const std::string& sweep_id);

 private:
  std::string ChoosePath(const SweepOptions& options);

  std::optional<ScratchDatabase> scratch_;
  Store store_;
  std::optional<StoreReader> reader_;
};

}  // namespace fakefleet
