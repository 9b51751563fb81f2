#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "reports/files/claimed_file.h"
#include "reports/files/waiting.h"

namespace fakefleet {

// The absolute path that a write to `path` would reach, even through a link to a file that is yet to be made.
std::filesystem::path FollowLinks(const std::string& path);

// A hidden file that becomes its target in one step, or else is removed. A target has one draft at a time, always of
// the same name, so what a killed process leaves is cleared by the next. Failures throw std::system_error.
class Draft {
 public:
  // Waits for any other draft of `target` to end. It gets the target's permissions, or else `mode` less the umask.
  Draft(const std::string& target, mode_t mode, const WaitHooks& hooks);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  static void RemoveIfAbandoned(const std::string& target) noexcept;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void Append(std::string_view bytes);
  // The content reaches the disk before the name does, so even a power cut leaves the old file or the new.
  void Publish();

 private:
  std::filesystem::path target_, path_;
  std::optional<ClaimedFile> file_;  // Absent once published.
};

}  // namespace fakefleet
