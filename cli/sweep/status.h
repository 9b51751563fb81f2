#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "reports/store/store.h"

namespace fakefleet {

// Standard error during a sweep: messages from any thread and, on a terminal, a line of progress below them.
class SweepStatus {
 public:
  explicit SweepStatus(const Console& console) : console_(&console) {}
  SweepStatus(const SweepStatus&) = delete;
  SweepStatus& operator=(const SweepStatus&) = delete;
  ~SweepStatus() { Erase(); }

  // Starts counting steps, which are called `steps`: "runs done".
  void Begin(std::string_view steps, std::uint64_t total);
  void Advance();
  void Draw();
  void Erase();

  void Say(std::string_view line);
  // Prints those that are new. A search tries sizes far from its answer, and what a run warns of there must not read
  // as true of them all, so each names the `point` at which it was first seen.
  void Warn(std::span<const std::string> warnings, const GridPoint& point = {});
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  using Clock = std::chrono::steady_clock;

  const Console* console_;
  std::recursive_mutex mutex_;
  std::string steps_;
  std::uint64_t done_ = 0, total_ = 0;
  Clock::time_point begun_;
  bool shown_ = false;
  std::vector<std::string> warnings_;
  std::set<std::string> warned_;
};

}  // namespace fakefleet
