#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <system_error>

#include "scenarios/document/byte_source.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/digest.h"

// The one way to read a user's file. A sweep resumes by the digest, and outputs keep away from the paths, so a file
// that was opened in any other way could give a stale result or be overwritten.
namespace fakefleet {

// All that one reading of the input has seen.
class InputLog {
 public:
  explicit InputLog(Digest digest = Digest::Unwanted()) : digest_(digest) {}

  // Gives the text to `read`, and logs it as it is read. MalformedText is reported under `name`. If there are errors
  // because the input is in another format, one that names the format takes their place.
  using Reader = std::function<void(ByteSource&)>;
  void Read(std::istream& stream, const std::string& name, Diagnostics& diagnostics, const Reader& read);
  // The same for a file. Returns why it could not be opened, if so, which has not been reported.
  [[nodiscard]] std::error_code ReadFile(const std::string& path, Diagnostics& diagnostics, const Reader& read);
  // For what was found at `path` by other means, such as a part of a device tree.
  void Note(const std::string& path, std::string_view content);

  // Of the content alone, in hexadecimal.
  [[nodiscard]] std::string digest() const { return digest_.Hexadecimal(); }
  [[nodiscard]] const std::set<std::string>& paths() const { return paths_; }

 private:
  Digest digest_;
  std::set<std::string> paths_;
};

// The decoded text of a file. Absent if it cannot be read or is longer than `most_bytes`.
std::optional<std::string> ReadSmallFile(const std::string& path, std::size_t most_bytes, InputLog& log);

}  // namespace fakefleet
