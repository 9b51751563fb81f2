#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/interrupt.h"
#include "cli/sweep/options.h"
#include "reports/store/reader.h"

namespace fakefleet {

// The file that this process's runs go to: the one asked for, its shard's or, under --no-db, a temporary one.
class SweepDatabase {
 public:
  // Fails now if the file cannot be written.
  explicit SweepDatabase(const SweepOptions& options);

  [[nodiscard]] const Store& store() const { return store_; }
  [[nodiscard]] const StoreReader& Reader();
  // Each once, in the order of their indexes.
  [[nodiscard]] std::vector<StoredRun> RunsOf(const std::string& sweep_id) const;

 private:
  class TemporaryFolder {
   public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();
    [[nodiscard]] const std::string& path() const { return path_; }

   private:
    InterruptGuard guard_;  // Ctrl-C would otherwise leave the folder behind.
    std::string path_;
  };

  std::string ChoosePath(const SweepOptions& options);

  std::optional<TemporaryFolder> temporary_;
  Store store_;
  std::optional<StoreReader> reader_;
};

}  // namespace fakefleet
