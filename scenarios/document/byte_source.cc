#include "scenarios/document/byte_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "scenarios/document/decoding.h"
#include "scenarios/document/document.h"

namespace fakefleet {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{128} << 10U;
constexpr int kMostLines = 2'000'000'000;  // So that their numbers fit an int.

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

ByteSource::ByteSource(std::string_view text, int first_line) : chunk_(text), unread_(text), line_(first_line) {
  SkipByteOrderMark();
}

ByteSource::ByteSource(std::istream& stream, Digest& digest) : stream_(&stream), digest_(&digest) {}

ByteSource::~ByteSource() = default;

void ByteSource::SkipByteOrderMark() {
  if (unread_.starts_with(kByteOrderMark)) Skip(kByteOrderMark.size());
}

void ByteSource::Refill() {
  if (failure_) std::rethrow_exception(failure_);
  if (AllInMemory()) return;
  try {
    ReadChunk();
  } catch (const MalformedText&) {
    failure_ = std::current_exception();
    throw;
  }
}

void ByteSource::ReadChunk() {
  if (!decoded_) decoded_ = DecodeText(*stream_);
  if (Line() > kMostLines) {
    throw MalformedText{.problem = fmt::format("the file is longer than the limit of {} lines", kMostLines),
                        .fix = "split it into several files"};
  }
  chunk_offset_ += chunk_.size();
  counted_ = 0;
  chunk_ = {};
  buffer_.resize(kChunkBytes);
  chunk_ = unread_ = std::string_view(buffer_).substr(0, decoded_->Read(buffer_));
  if (chunk_.size() < kChunkBytes) stream_ = nullptr;
  digest_->Add(chunk_);
  if (chunk_offset_ == 0) SkipByteOrderMark();
}

int ByteSource::Line() {
  const std::size_t place = offset() - chunk_offset_;
  line_ += CountNewlines(chunk_.substr(counted_, place - counted_));
  counted_ = place;
  return line_;
}

}  // namespace fakefleet
