#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "cli/interrupt.h"
#include "reports/files/claimed_file.h"
#include "reports/store/reader.h"
#include "sim/simulate.h"

// What the commands that use a database have in common.
namespace fakefleet {

// By --db and --no-db.
std::optional<std::string> ChosenDatabase(const Arguments& arguments);

// A wait for another process is announced on the console, which must outlive them, and ends at Ctrl-C.
WaitHooks ConsoleWaitHooks(const Console& console);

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

// Simulates, and describes the run as far as its scenario does. How it was asked for is the caller's to add.
StoredRun RunToStore(const Scenario& scenario, const std::string& digest, const RunOptions& options,
                     Recorder& recorder);

}  // namespace fakefleet
