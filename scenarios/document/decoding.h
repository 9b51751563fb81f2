#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace fakefleet {

// Bytes that are read once, in order. Reading throws MalformedText, also past the limit of a file's size.
class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  // Fills `into`, unless the stream ends first. Returns the number of bytes.
  std::size_t Read(std::span<char> into);
  // Enough of the first bytes to tell a format by. Call it before Read, which gives them again.
  std::string_view Head();

 private:
  // Returns 0 only at the end.
  virtual std::size_t ReadSome(std::span<char> into) = 0;

  std::string head_;
  std::uint64_t size_ = 0;
  bool has_ended_ = false;
};

// The text that `file` holds: unpacked if it is gzip, and in UTF-8 if it is UTF-16 or UTF-32. Any other text is left as
// it is. Throws MalformedText, naming the format, if it holds no text. `file` must outlive the result.
std::unique_ptr<ByteStream> DecodeText(std::istream& file);

}  // namespace fakefleet
