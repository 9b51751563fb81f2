#pragma once

#include <chrono>
#include <string_view>

#include "cli/command.h"
#include "sim/simulate.h"

namespace fakefleet {

// Takes back a line of progress on a terminal.
inline constexpr std::string_view kClearLine = "\r\x1b[K";

// Follows a simulation: abandons it when interrupted and, on a terminal, shows how far a long one has come on a line
// that is gone again afterwards.
class ProgressWatcher {
 public:
  explicit ProgressWatcher(const Console& console);
  ProgressWatcher(const ProgressWatcher&) = delete;
  ProgressWatcher& operator=(const ProgressWatcher&) = delete;
  ~ProgressWatcher();

  // Options that report to this watcher, which must outlive the run.
  RunOptions Options(bool verify);

 private:
  void Update(const Progress& progress);

  const Console* console_;
  std::chrono::steady_clock::time_point next_update_;
  bool shown_ = false;
};

}  // namespace fakefleet
