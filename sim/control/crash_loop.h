#pragma once

#include <algorithm>
#include <cstdint>

#include "models/core/time.h"

namespace fakefleet {

// The kubelet's restarts of a container that keeps failing. Its restartCount adds up over the life of its pod.
class CrashLoop {
 public:
  void Crash(SimTime now) {
    constexpr std::chrono::minutes kBackoffIsReset{10};
    if (now - since_ >= kBackoffIsReset) in_a_row_ = 0;
    since_ = now;
  }
  // The restart that is next due succeeds.
  void Recover(SimTime now) {
    std::uint32_t more = 1;
    while (TimeOfRestart(restarts_ + more) < now) ++more;
    restarts_ += more;
    in_a_row_ += more;
    since_ = now;
  }
  // While it crashes: the first restart with which its restartCount is at least `count`.
  [[nodiscard]] SimTime TimeOfRestart(std::uint32_t count) const {
    return since_ + (TimeFor(in_a_row_ + std::max(count, restarts_ + 1) - restarts_) - TimeFor(in_a_row_));
  }

 private:
  // The kubelet restarts a container at once, and then after 10 s, doubling up to 5 minutes.
  static Duration TimeFor(std::uint32_t restarts) {
    constexpr std::uint32_t kDoublings = 5;
    const std::uint32_t waits = std::max(restarts, 1U) - 1;
    const std::uint32_t doubled = std::min(waits, kDoublings);
    return std::min<Duration>(
        std::chrono::seconds{10} * ((1 << doubled) - 1) + std::chrono::minutes{5} * (waits - doubled), kLongestTime);
  }

  SimTime since_{};                            // Its last crash or recovery.
  std::uint32_t restarts_ = 0, in_a_row_ = 0;  // Up to its last recovery.
};

}  // namespace fakefleet
