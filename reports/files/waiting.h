#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace fakefleet {

// What the caller hears while another process has a file. Either may be empty, and may be called on any thread.
struct WaitHooks {
  std::function<void(std::string_view notice)> announce;  // Once in a wait that is long enough to notice.
  std::function<void()> check_stop;                       // Several times a second. It throws to give up.
};

// Calls `attempt` until it returns true. False after ten minutes.
[[nodiscard]] bool AwaitTurn(const std::string& path, const WaitHooks& hooks, const std::function<bool()>& attempt);

}  // namespace fakefleet
