#include "reports/files/waiting.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>

namespace fakefleet {
namespace {

using Clock = std::chrono::steady_clock;

// Giving up would throw away a finished run, so this outlasts a long line of other writers.
constexpr std::chrono::minutes kLongestWait{10};
constexpr std::chrono::seconds kQuietWait{1};
constexpr std::chrono::milliseconds kPause{20};

}  // namespace

bool AwaitTurn(const std::string& path, const WaitHooks& hooks, const std::function<bool()>& attempt) {
  const Clock::time_point start = Clock::now();
  for (bool is_announced = false; !attempt(); std::this_thread::sleep_for(kPause)) {
    if (hooks.check_stop) hooks.check_stop();
    const Clock::duration waited = Clock::now() - start;
    if (waited > kLongestWait) return false;
    if (is_announced || waited < kQuietWait || !hooks.announce) continue;
    hooks.announce(fmt::format("{} is in use by another process; waiting up to {} minutes, or until Ctrl-C", path,
                               kLongestWait.count()));
    is_announced = true;
  }
  return true;
}

}  // namespace fakefleet
