#include "scenarios/document/byte_source.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <istream>
#include <memory>
#include <new>

#include "scenarios/document/document.h"

namespace fakefleet {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{128} << 10U;
constexpr int kMostLines = 2'000'000'000;  // So that their numbers fit an int.
constexpr std::uint64_t kLargestGibibytes = 8;
// Objects that differ only in their names pack 200-fold at best; bytes that merely repeat pack up to 1000-fold.
constexpr std::uint64_t kFreeUnpackedMebibytes = 1;
constexpr std::uint64_t kUnpackedPerByte = 250;

void CheckSize(std::uint64_t bytes) {
  if (bytes <= kLargestGibibytes << 30U) return;
  throw MalformedText{.problem = fmt::format("the file is larger than the limit of {} GiB", kLargestGibibytes),
                      .fix = "split it into several files"};
}

// 0 if only reading can tell, as of a pipe.
std::uint64_t SizeOfStream(std::streambuf& stream) {
  const std::streamoff here = stream.pubseekoff(0, std::ios::cur, std::ios::in);
  if (here <= 0) return 0;
  const std::streamoff end = stream.pubseekoff(0, std::ios::end, std::ios::in);
  stream.pubseekpos(here, std::ios::in);
  return static_cast<std::uint64_t>(std::max(end, here));
}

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

// Reads every member, so that files joined by `cat` are whole. zlib's gzread would drop whatever else follows a member
// without a word, and cannot tell how much of a pipe it has used.
class Gunzip {
 public:
  explicit Gunzip(ByteSource packed) : packed_(std::move(packed)) {
    constexpr int kWithGzipHeader = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&zlib_); }

  std::size_t Read(std::span<char> into) {
    zlib_.next_out = reinterpret_cast<Bytef*>(into.data());
    zlib_.avail_out = static_cast<uInt>(into.size());
    while (zlib_.avail_out > 0 && (status_ != Z_STREAM_END || !packed_.Peek().empty())) Inflate();
    const std::size_t size = into.size() - zlib_.avail_out;
    unpacked_bytes_ += size;
    if (unpacked_bytes_ <= (kFreeUnpackedMebibytes << 20U) + (kUnpackedPerByte * packed_.offset())) return size;
    throw MalformedText{.problem = fmt::format("the gzip data unpacks past the limit of {} MiB plus {} times its size",
                                               kFreeUnpackedMebibytes, kUnpackedPerByte),
                        .fix = "if it is the right file, unpack it first"};
  }

 private:
  void Inflate() {
    if (status_ == Z_STREAM_END) inflateReset(&zlib_);
    const std::string_view bytes = packed_.Peek();
    zlib_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    zlib_.avail_in = static_cast<uInt>(bytes.size());
    status_ = inflate(&zlib_, Z_NO_FLUSH);
    packed_.Skip(bytes.size() - zlib_.avail_in);
    if (status_ == Z_OK || status_ == Z_STREAM_END) return;
    if (status_ == Z_MEM_ERROR) throw std::bad_alloc();
    throw MalformedText{.problem = status_ == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is damaged",
                        .fix = "copy or compress the file again"};
  }

  ByteSource packed_;
  z_stream zlib_{};
  int status_ = Z_OK;
  std::uint64_t unpacked_bytes_ = 0;
};

class ToUtf8 {
 public:
  ToUtf8(ByteSource encoded, std::string encoding) : encoded_(std::move(encoded)), encoding_(std::move(encoding)) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding_.c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    if (status <= U_ZERO_ERROR) return;
    throw MalformedText{.problem = fmt::format("the encoding {} is not known", encoding_),
                        .fix = "name one such as windows-1252, windows-1251, shift_jis or utf-16le"};
  }

  std::size_t Read(std::span<char> into) {
    char* to = into.data();
    UErrorCode status = U_ZERO_ERROR;
    for (bool is_last = false; !is_last && status <= U_ZERO_ERROR;) {
      is_last = encoded_.Peek().empty();
      const std::string_view bytes = is_last ? "" : encoded_.Peek();  // ICU takes no null pointer.
      const char* from = bytes.data();
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &to, into.data() + into.size(), &from, from + bytes.size(),
                     pivot_.data(), &pivot_start_, &pivot_end_, pivot_.data() + pivot_.size(), /*reset=*/0,
                     /*flush=*/is_last ? 1 : 0, &status);
      encoded_.Skip(static_cast<std::size_t>(from - bytes.data()));
    }
    if (status <= U_ZERO_ERROR || status == U_BUFFER_OVERFLOW_ERROR) return static_cast<std::size_t>(to - into.data());
    throw MalformedText{
        .problem = fmt::format("the file is read as {}, but is cut short or in another encoding", encoding_),
        .fix = "save all of it as UTF-8"};
  }

 private:
  ByteSource encoded_;
  std::string encoding_;
  icu::LocalUConverterPointer from_, to_;
  std::array<UChar, 1024> pivot_{};  // ICU converts by way of UTF-16.
  UChar *pivot_start_ = pivot_.data(), *pivot_end_ = pivot_.data();
};

}  // namespace

template <typename Filter>
void ByteSource::PassThrough(const auto&... arguments) {
  const auto filter = std::make_shared<Filter>(std::move(*this), arguments...);
  *this = ByteSource([filter](std::span<char> into) { return filter->Read(into); });
}

ByteSource::ByteSource(std::string_view text, int first_line) : chunk_(text), unread_(text), line_(first_line) {
  SkipByteOrderMark();
}

ByteSource::ByteSource(std::istream& stream, Digest& digest)
    : ByteSource([&stream](std::span<char> into) {
        if (!stream.read(into.data(), std::ssize(into)).bad()) return static_cast<std::size_t>(stream.gcount());
        throw MalformedText{.problem = "reading failed", .fix = "check the file and its disk"};
      }) {
  if (Peek().size() == kChunkBytes) CheckSize(SizeOfStream(*stream.rdbuf()));
  if (Peek().starts_with("\x1f\x8b")) PassThrough<Gunzip>();
  const std::string_view head = Peek();
  UErrorCode status = U_ZERO_ERROR;
  const char* const marked = ucnv_detectUnicodeSignature(head.data(), static_cast<int>(head.size()), nullptr, &status);
  // UTF-7's mark is ASCII, which a plain file may start with.
  const bool is_marked = marked != nullptr && std::string_view(marked) != "UTF-7";
  if (is_marked && !head.starts_with(kByteOrderMark)) PassThrough<ToUtf8>(marked);
  digest.Add(Peek());
  digest_ = &digest;
  has_byte_order_mark_ = is_marked;
  SkipByteOrderMark();
}

void ByteSource::AssumeEncoding(const std::string& name) {
  if (name.empty() || has_byte_order_mark_) return;
  digest_->Add(name);
  PassThrough<ToUtf8>(name);
}

void ByteSource::SkipByteOrderMark() {
  if (unread_.starts_with(kByteOrderMark)) Skip(kByteOrderMark.size());
}

void ByteSource::ReadChunk() {
  if (Line() > kMostLines) {
    throw MalformedText{.problem = fmt::format("the file is longer than the limit of {} lines", kMostLines),
                        .fix = "split it into several files"};
  }
  chunk_offset_ += std::exchange(chunk_, {}).size();
  counted_ = 0;
  buffer_.resize(kChunkBytes);
  chunk_ = unread_ = {buffer_.data(), read_(buffer_)};
  CheckSize(chunk_offset_ + chunk_.size());
  if (chunk_.size() < kChunkBytes) read_ = nullptr;
  if (digest_ != nullptr) digest_->Add(chunk_);
}

int ByteSource::Line() {
  const std::size_t place = offset() - chunk_offset_;
  line_ += CountNewlines(chunk_.substr(counted_, place - counted_));
  counted_ = place;
  return line_;
}

}  // namespace fakefleet
