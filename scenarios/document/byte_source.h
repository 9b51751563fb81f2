#pragma once

#include <cstddef>
#include <exception>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

#include "scenarios/document/digest.h"

namespace fakefleet {

class ByteStream;

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The text of one input, a chunk at a time, without the byte order mark at its start.
class ByteSource {
 public:
  // `text` must outlive this.
  explicit ByteSource(std::string_view text, int first_line = 1);
  // Gzip is unpacked, and UTF-16 and UTF-32 become UTF-8. The text is added to `digest`. Both must outlive this.
  ByteSource(std::istream& stream, Digest& digest);
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  ~ByteSource();

  // The next bytes. Empty only at the end. Throws MalformedText if they cannot be read, and again at each later call.
  std::string_view Peek() {
    if (unread_.empty()) Refill();
    return unread_;
  }
  void Skip(std::size_t count) { unread_.remove_prefix(count); }

  // Whether Peek shows all that is left.
  [[nodiscard]] bool AllInMemory() const { return stream_ == nullptr; }

  // The number of bytes skipped, and the line of the next one.
  [[nodiscard]] std::size_t offset() const { return chunk_offset_ + chunk_.size() - unread_.size(); }
  int Line();

 private:
  void Refill();
  void ReadChunk();
  void SkipByteOrderMark();

  std::istream* stream_ = nullptr;  // Null once it has ended.
  std::unique_ptr<ByteStream> decoded_;
  std::exception_ptr failure_;
  Digest* digest_ = nullptr;
  std::string buffer_;
  std::string_view chunk_, unread_;
  std::size_t chunk_offset_ = 0;
  std::size_t counted_ = 0;  // The place in the chunk that is on `line_`.
  int line_ = 1;
};

}  // namespace fakefleet
