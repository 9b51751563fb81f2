#pragma once

#include <optional>
#include <string>

#include "cli/interrupt.h"
#include "reports/files/claimed_file.h"

namespace fakefleet {

// A place for a database that is needed only while a command runs: a private folder, removed with all that it holds.
// One that a killed process left is removed by the next.
class ScratchDatabase {
 public:
  ScratchDatabase();
  ScratchDatabase(const ScratchDatabase&) = delete;
  ScratchDatabase& operator=(const ScratchDatabase&) = delete;
  ~ScratchDatabase();

  [[nodiscard]] std::string path() const { return folder_ + "/runs.db"; }

 private:
  InterruptGuard guard_;  // Ctrl-C would otherwise leave the folder behind.
  std::string folder_;
  std::optional<ClaimedFile> claim_;
};

}  // namespace fakefleet
