#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <utility>

namespace fakefleet {

// A temporary file that is locked for as long as this object lives. The lock ends with the process, even under kill -9,
// so others can tell a file that is in use from one that was left behind. Only its holder may remove or rename it.
// Failures throw std::system_error.
class ClaimedFile {
 public:
  // Nothing if the name is taken.
  static std::optional<ClaimedFile> Create(const std::filesystem::path& path, mode_t mode);
  // Nothing if the file is absent or in use.
  static std::optional<ClaimedFile> IfAbandoned(const std::filesystem::path& path);

  ClaimedFile(ClaimedFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ClaimedFile& operator=(ClaimedFile&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~ClaimedFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  explicit ClaimedFile(int descriptor) : descriptor_(descriptor) {}
  static std::optional<ClaimedFile> Claim(const std::filesystem::path& path, int descriptor);

  int descriptor_;
};

}  // namespace fakefleet
