#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios/document/digest.h"

namespace fakefleet {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The text of one input, a chunk at a time, without the byte order mark at its start.
class ByteSource {
 public:
  // `text` must outlive this.
  explicit ByteSource(std::string_view text, int first_line = 1);
  // Gzip is unpacked, and text with a byte order mark becomes UTF-8. The text is added to `digest`. Both must outlive
  // this. Throws MalformedText.
  ByteSource(std::istream& stream, Digest& digest);
  ByteSource(ByteSource&&) = default;
  ByteSource& operator=(ByteSource&&) = default;

  // Converts a stream from this encoding, unless the name is empty or a byte order mark has stated one. Call it before
  // anything is skipped. Throws MalformedText.
  void AssumeEncoding(const std::string& name);

  // The next bytes. Empty only at the end. Throws MalformedText if they cannot be read, or are past a file's limits.
  std::string_view Peek() {
    if (unread_.empty() && !AllInMemory()) ReadChunk();
    return unread_;
  }
  void Skip(std::size_t count) { unread_.remove_prefix(count); }

  // Whether Peek shows all that is left.
  [[nodiscard]] bool AllInMemory() const { return !read_; }

  // The number of bytes skipped, and the line of the next one.
  [[nodiscard]] std::size_t offset() const { return chunk_offset_ + chunk_.size() - unread_.size(); }
  int Line();

 private:
  // Fills a buffer, unless the bytes end first. Returns their number.
  using Read = std::function<std::size_t(std::span<char>)>;
  explicit ByteSource(Read read) : read_(std::move(read)) {}

  // From now on the bytes pass through a `Filter`, which takes over this source as it is.
  template <typename Filter>
  void PassThrough(const auto&... arguments);
  void ReadChunk();
  void SkipByteOrderMark();

  Read read_;  // Empty once it has ended.
  Digest* digest_ = nullptr;
  bool has_byte_order_mark_ = false;
  std::vector<char> buffer_;
  std::string_view chunk_, unread_;
  std::size_t chunk_offset_ = 0;
  std::size_t counted_ = 0;  // The place in the chunk that is on `line_`.
  int line_ = 1;
};

}  // namespace fakefleet
