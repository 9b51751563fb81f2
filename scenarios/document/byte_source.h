#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

namespace fakefleet {

// A fingerprint that tells one input from another. It is no defence against forgery.
class Digest {
 public:
  // One that costs nothing, and is empty whatever is added.
  static Digest Unwanted();

  void Add(std::string_view chunk);
  [[nodiscard]] std::string Hexadecimal() const;

 private:
  void Absorb(std::uint64_t word);

  std::uint64_t state_ = 0;
  bool is_wanted_ = true;
};

// The bytes of one input, a chunk at a time, without a UTF-8 byte order mark.
class ByteSource {
 public:
  // `text` must outlive this.
  explicit ByteSource(std::string_view text, int first_line = 1);
  // All that is read is added to `digest`. Both must outlive this.
  ByteSource(std::istream& stream, Digest& digest);
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;

  // The next bytes. Empty only at the end. Throws MalformedText if they cannot be read.
  std::string_view Peek() {
    if (unread_.empty()) Refill();
    return unread_;
  }
  void Skip(std::size_t count) { unread_.remove_prefix(count); }

  // Whether Peek shows all that is left.
  [[nodiscard]] bool AllInMemory() const;

  // The number of bytes skipped, and the line of the next one.
  [[nodiscard]] std::size_t offset() const { return chunk_offset_ + chunk_.size() - unread_.size(); }
  int Line();
  // Goes back to an earlier offset, if it is still in memory.
  bool Rewind(std::size_t offset);

 private:
  void Refill();
  void SkipByteOrderMark();

  std::istream* stream_ = nullptr;
  Digest* digest_ = nullptr;
  std::string buffer_;
  std::string_view chunk_, unread_;
  std::size_t chunk_offset_ = 0;
  std::size_t counted_ = 0;  // The place in the chunk that is on `line_`.
  int line_ = 1;
};

}  // namespace fakefleet
