#include "scenarios/document/decoding.h"

#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <istream>
#include <new>
#include <utility>

#include "scenarios/document/document.h"

namespace fakefleet {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t kLargestGibibytes = 8;
constexpr std::size_t kHeadBytes = 512;
constexpr std::size_t kBlockBytes = std::size_t{64} << 10U;
// Objects that differ only in their names pack 200-fold at best; bytes that merely repeat pack up to 1000-fold.
constexpr std::uint64_t kFreeUnpackedMebibytes = 1;
constexpr std::uint64_t kUnpackedPerByte = 250;
constexpr std::string_view kGzipMark = "\x1f\x8b";

void CheckSize(std::uint64_t bytes) {
  if (bytes <= kLargestGibibytes << 30U) return;
  throw MalformedText{.problem = fmt::format("the file is larger than the limit of {} GiB", kLargestGibibytes),
                      .fix = "split it into several files"};
}

class FileStream final : public ByteStream {
 public:
  explicit FileStream(std::istream& file) : file_(&file) {}

  // Of what is still to be read, or 0 if only reading can tell, as of a pipe.
  [[nodiscard]] std::uint64_t KnownSize() const {
    std::streambuf& buffer = *file_->rdbuf();
    const std::streamoff here = buffer.pubseekoff(0, std::ios::cur, std::ios::in);
    if (here <= 0) return 0;
    const std::streamoff end = buffer.pubseekoff(0, std::ios::end, std::ios::in);
    buffer.pubseekpos(here, std::ios::in);
    return end > here ? static_cast<std::uint64_t>(end - here) : 0;
  }

 private:
  std::size_t ReadSome(std::span<char> into) override {
    file_->read(into.data(), std::ssize(into));
    if (file_->bad()) throw MalformedText{.problem = "reading failed", .fix = "check the file and its disk"};
    return static_cast<std::size_t>(file_->gcount());
  }

  std::istream* file_;
};

// Reads every member, so that files joined by `cat` are whole.
class GzipStream final : public ByteStream {
 public:
  explicit GzipStream(std::unique_ptr<ByteStream> packed) : packed_(std::move(packed)) {
    constexpr int kWithGzipHeader = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStream() override { inflateEnd(&zlib_); }

 private:
  std::size_t ReadSome(std::span<char> into) override {
    zlib_.next_out = reinterpret_cast<Bytef*>(into.data());
    zlib_.avail_out = static_cast<uInt>(into.size());
    while (zlib_.avail_out == into.size()) {
      if (zlib_.avail_in == 0) {
        zlib_.next_in = reinterpret_cast<Bytef*>(block_.data());
        zlib_.avail_in = static_cast<uInt>(packed_->Read(block_));
        packed_bytes_ += zlib_.avail_in;
      }
      if (is_between_members_ && zlib_.avail_in == 0) return 0;
      Inflate();
    }
    const std::size_t size = into.size() - zlib_.avail_out;
    unpacked_bytes_ += size;
    CheckRatio();
    return size;
  }

  void Inflate() {
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    is_between_members_ = status == Z_STREAM_END;
    if (is_between_members_) {
      inflateReset(&zlib_);
    } else if (status == Z_MEM_ERROR) {
      throw std::bad_alloc();
    } else if (status != Z_OK) {
      throw MalformedText{.problem = status == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is damaged",
                          .fix = "copy or compress the file again"};
    }
  }

  void CheckRatio() const {
    const std::uint64_t used = packed_bytes_ - zlib_.avail_in;
    if (unpacked_bytes_ <= (kFreeUnpackedMebibytes << 20U) + (kUnpackedPerByte * used)) return;
    throw MalformedText{.problem = fmt::format("the gzip data unpacks past the limit of {} MiB plus {} times its size",
                                               kFreeUnpackedMebibytes, kUnpackedPerByte),
                        .fix = "if it is the right file, unpack it first"};
  }

  std::unique_ptr<ByteStream> packed_;
  std::string block_ = std::string(kBlockBytes, ' ');
  z_stream zlib_{};
  std::uint64_t packed_bytes_ = 0, unpacked_bytes_ = 0;
  bool is_between_members_ = false;
};

class Utf8Stream final : public ByteStream {
 public:
  Utf8Stream(std::unique_ptr<ByteStream> encoded, const char* encoding)
      : encoded_(std::move(encoded)), encoding_(encoding), converter_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<std::intptr_t>(converter_) != -1) return;
    throw MalformedText{.problem = fmt::format("this system cannot read {}", encoding), .fix = "save it as UTF-8"};
  }
  ~Utf8Stream() override { iconv_close(converter_); }

 private:
  std::size_t ReadSome(std::span<char> into) override {
    if (unread_.empty()) ConvertBlock();
    const std::size_t size = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(size);
    return size;
  }

  void ConvertBlock() {
    const std::size_t fresh = encoded_->Read(std::span(block_).subspan(left_over_));
    char* from = block_.data();
    char* to = converted_.data();
    std::size_t room = converted_.size();
    left_over_ += fresh;
    const bool is_whole = iconv(converter_, &from, &left_over_, &to, &room) != static_cast<std::size_t>(-1);
    // A character may lie across two blocks.
    if (!is_whole && (errno != EINVAL || to == converted_.data())) {
      throw MalformedText{
          .problem = fmt::format("the file starts as {}, but is cut short or changes encoding", encoding_),
          .fix = "save all of it as UTF-8"};
    }
    std::char_traits<char>::move(block_.data(), from, left_over_);
    unread_ = {converted_.data(), to};
  }

  std::unique_ptr<ByteStream> encoded_;
  const char* encoding_;
  iconv_t converter_;
  std::string block_ = std::string(kBlockBytes, ' '), converted_ = std::string(2 * kBlockBytes, ' ');
  std::size_t left_over_ = 0;
  std::string_view unread_;
};

// Null unless the text has units wider than a byte.
const char* WideEncoding(std::string_view head) {
  if (head.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (head.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (head.starts_with("\xff\xfe")) return "UTF-16LE";
  if (head.starts_with("\xfe\xff")) return "UTF-16BE";
  // Without a mark, YAML goes by the zeros of the first characters, which are ASCII.
  std::string zeros;
  for (const char byte : head.substr(0, 4)) zeros += byte == '\0' ? '0' : 'x';
  if (zeros == "x0x0") return "UTF-16LE";
  return zeros == "0x0x" ? "UTF-16BE" : nullptr;
}

struct OtherFormat {
  std::size_t offset = 0;
  std::string_view mark, name, fix;
};

constexpr std::string_view kUnpack = "unpack it, and name the files in it";
constexpr std::string_view kUseGzip = "unpack it, or compress it with gzip instead";
constexpr auto kOtherFormats = std::to_array<OtherFormat>({
    {.mark = "PK\3\4",
     .name = "a zip archive or an Excel workbook (xlsx)",
     .fix = "unpack it, or save its sheet as CSV"},
    {.mark = "\xd0\xcf\x11\xe0", .name = "an Excel or Word file (xls, doc)", .fix = "save it as CSV or plain text"},
    {.mark = "{\\rtf", .name = "rich text (RTF)", .fix = "save it as plain text"},
    {.mark = "%PDF-", .name = "a PDF document", .fix = "copy the text into a plain file"},
    {.mark = "PAR1\x15", .name = "a Parquet table", .fix = "export it as CSV"},
    {.mark = "SQLite format 3", .name = "an SQLite database", .fix = "give stored runs to `fakefleet report`"},
    {.mark = "k8s\0"sv, .name = "Kubernetes' protobuf", .fix = "ask for JSON or YAML"},
    {.offset = 257, .mark = "ustar\0"sv, .name = "a tar archive", .fix = kUnpack},
    {.offset = 257, .mark = "ustar  \0"sv, .name = "a tar archive", .fix = kUnpack},
    {.mark = "7z\xbc\xaf", .name = "a 7z archive", .fix = kUnpack},
    {.mark = "\x28\xb5\x2f\xfd", .name = "compressed with zstd", .fix = kUseGzip},
    {.mark = "\3757zXZ", .name = "compressed with xz", .fix = kUseGzip},
    {.offset = 4, .mark = "1AY&SY", .name = "compressed with bzip2", .fix = kUseGzip},
    {.mark = kGzipMark, .name = "compressed twice", .fix = "unpack it once"},
});

void RefuseOtherFormats(std::string_view head) {
  for (const OtherFormat& format : kOtherFormats) {
    if (format.offset > head.size() || !head.substr(format.offset).starts_with(format.mark)) continue;
    throw MalformedText{.problem = fmt::format("the file is {}", format.name), .fix = std::string(format.fix)};
  }
  if (head.find('\0') != std::string_view::npos) {
    throw MalformedText{.problem = "the file is binary, not text", .fix = "give YAML, JSON or a table, in UTF-8"};
  }
}

}  // namespace

std::size_t ByteStream::Read(std::span<char> into) {
  std::size_t filled = head_.copy(into.data(), into.size());
  head_.erase(0, filled);
  while (filled < into.size() && !has_ended_) {
    const std::size_t more = ReadSome(into.subspan(filled));
    has_ended_ = more == 0;
    filled += more;
    size_ += more;
  }
  CheckSize(size_);
  return filled;
}

std::string_view ByteStream::Head() {
  if (size_ == 0) {
    std::string head(kHeadBytes, ' ');
    head.resize(Read(head));
    head_ = std::move(head);
  }
  return head_;
}

std::unique_ptr<ByteStream> DecodeText(std::istream& file) {
  auto raw = std::make_unique<FileStream>(file);
  if (raw->Head().size() == kHeadBytes) CheckSize(kHeadBytes + raw->KnownSize());
  std::unique_ptr<ByteStream> stream = std::move(raw);
  if (stream->Head().starts_with(kGzipMark)) stream = std::make_unique<GzipStream>(std::move(stream));
  if (const char* const encoding = WideEncoding(stream->Head())) {
    stream = std::make_unique<Utf8Stream>(std::move(stream), encoding);
  }
  RefuseOtherFormats(stream->Head());
  return stream;
}

}  // namespace fakefleet
