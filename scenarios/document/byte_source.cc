#include "scenarios/document/byte_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <istream>

#include "scenarios/document/document.h"

namespace fakefleet {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{128} << 10U;

int CountNewlines(std::string_view text) {
  // The compiler vectorises a loop of fixed length whose sum fits in a byte.
  constexpr std::size_t kBlockBytes = 128;
  int count = 0;
  for (; text.size() >= kBlockBytes; text.remove_prefix(kBlockBytes)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < kBlockBytes; ++i) in_block += static_cast<std::uint8_t>(text[i] == '\n');
    count += in_block;
  }
  return count + static_cast<int>(std::ranges::count(text, '\n'));
}

}  // namespace

void Digest::Absorb(std::uint64_t word) {
  state_ = (state_ ^ word) * 0xbf58476d1ce4e5b9;
  state_ = (state_ ^ (state_ >> 29U)) * 0x94d049bb133111eb;
  state_ ^= state_ >> 32U;
}

Digest Digest::Unwanted() {
  Digest digest;
  digest.is_wanted_ = false;
  return digest;
}

void Digest::Add(std::string_view chunk) {
  if (!is_wanted_) return;
  Absorb(chunk.size());
  std::uint64_t word = 0;
  for (; chunk.size() >= sizeof word; chunk.remove_prefix(sizeof word)) {
    std::memcpy(&word, chunk.data(), sizeof word);
    Absorb(word);
  }
  for (const char byte : chunk) Absorb(static_cast<unsigned char>(byte));
}

std::string Digest::Hexadecimal() const { return is_wanted_ ? fmt::format("{:016x}", state_) : ""; }

ByteSource::ByteSource(std::string_view text, int first_line) : chunk_(text), unread_(text), line_(first_line) {
  SkipByteOrderMark();
}

ByteSource::ByteSource(std::istream& stream, Digest& digest) : stream_(&stream), digest_(&digest) {}

void ByteSource::SkipByteOrderMark() {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  if (unread_.starts_with(kMark)) Skip(kMark.size());
}

bool ByteSource::AllInMemory() const { return stream_ == nullptr || stream_->eof(); }

void ByteSource::Refill() {
  if (AllInMemory()) return;
  Line();
  chunk_offset_ += chunk_.size();
  counted_ = 0;
  buffer_.resize(kChunkBytes);
  stream_->read(buffer_.data(), std::ssize(buffer_));
  chunk_ = unread_ = std::string_view(buffer_).substr(0, static_cast<std::size_t>(stream_->gcount()));
  if (stream_->bad())
    throw MalformedText{.line = line_, .problem = "reading failed", .fix = "check the file and its disk"};
  digest_->Add(chunk_);
  if (chunk_offset_ == 0) SkipByteOrderMark();
}

int ByteSource::Line() {
  const std::size_t place = offset() - chunk_offset_;
  const auto [from, to] = std::minmax(place, counted_);
  const int between = CountNewlines(chunk_.substr(from, to - from));
  line_ += place > counted_ ? between : -between;
  counted_ = place;
  return line_;
}

bool ByteSource::Rewind(std::size_t offset) {
  if (offset < chunk_offset_ || offset > chunk_offset_ + chunk_.size()) return false;
  unread_ = chunk_.substr(offset - chunk_offset_);
  return true;
}

}  // namespace fakefleet
