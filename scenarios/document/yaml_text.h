#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "scenarios/document/byte_source.h"
#include "scenarios/document/document.h"

namespace fakefleet {

// A YAML stream on its way to the parser. It takes out what stands around documents and has one meaning: the byte order
// marks of joined files, the margin before a pasted `---`, and Helm's account of a release. Lines keep their numbers,
// and the latest stay at hand, so that an error can be explained.
class YamlText {
 public:
  explicit YamlText(ByteSource& source) : source_(&source), line_(source.Line()) {}

  // At most `size` bytes, valid until the next call. Empty only at the end. Throws MalformedText.
  std::string_view Take(std::size_t size);
  [[nodiscard]] std::size_t bytes_taken() const { return dropped_ + taken_; }

  // The line of a byte that was taken lately.
  [[nodiscard]] int LineOf(std::size_t offset) const;
  // Empty if the line is no longer at hand.
  [[nodiscard]] std::string_view TextOf(int line) const;
  // The first line up to this one that is no part of a manifest, such as a shell command.
  [[nodiscard]] std::optional<MalformedText> StrayLineUpTo(int line) const;

 private:
  void Refill();
  void AddLines(std::string_view text);
  std::string_view Tidied(std::string_view line);
  bool IsHelmsOwn(std::string_view unindented);

  ByteSource* source_;
  std::string partial_line_;
  std::string window_;                   // Tidied text, some of it from before the part that is being taken.
  std::size_t dropped_ = 0, taken_ = 0;  // The bytes before the window, and those in it that have been taken.
  int line_;                             // At the end of the window.
  bool is_within_line_ = false;
  std::size_t margin_ = std::string::npos;  // The least indentation so far.
  bool is_in_helms_prose_ = false;
  std::optional<MalformedText> stray_line_;
};

}  // namespace fakefleet
