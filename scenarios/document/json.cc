// RapidJSON forces its small functions inline only under NDEBUG, which is never defined here.
#define RAPIDJSON_FORCEINLINE __attribute__((always_inline))

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "scenarios/document/parsers.h"
#include "scenarios/document/stray_text.h"

namespace fakefleet {
namespace {

// Every x86-64 and 64-bit Arm processor has vectors of this width. A comparison sets all bits of each byte that passes.
using Bytes = signed char __attribute__((vector_size(16)));

// The first byte that `stops`, or a place before it if that lies within 16 bytes of `end`.
[[gnu::always_inline]] inline const char* SkipUntil(const char* at, const char* end, auto stops) {
  const auto zeros = [](std::uint64_t word) {
    return std::endian::native == std::endian::little ? std::countr_zero(word) : std::countl_zero(word);
  };
  for (Bytes bytes{}; end - at >= std::ptrdiff_t{sizeof bytes}; at += sizeof bytes) {
    std::memcpy(&bytes, at, sizeof bytes);
    const auto [first, second] = std::bit_cast<std::array<std::uint64_t, 2>>(stops(bytes));
    if (first != 0) return at + (zeros(first) / 8);
    if (second != 0) return at + sizeof first + (zeros(second) / 8);
  }
  return at;
}

// A ByteSource as RapidJSON's input stream. It also counts the lines, which RapidJSON does not.
class JsonStream {
 public:
  using Ch = char;

  explicit JsonStream(ByteSource& source) : source_(&source), line_(source.Line()) { NextChunk(); }

  // A zero at the end.
  [[gnu::always_inline]] char Peek() { return at_ != end_ || NextChunk() ? *at_ : '\0'; }
  [[gnu::always_inline]] char Take() { return at_ != end_ || NextChunk() ? *at_++ : '\0'; }
  [[nodiscard]] std::size_t Tell() const { return offset_ + static_cast<std::size_t>(at_ - start_); }
  // RapidJSON names these, but calls them only to parse in place.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*byte*/) {}
  static char* Push(std::size_t /*size*/) { return nullptr; }
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  // A dump is mostly indentation and plain strings, so these two go 16 bytes at a time.
  [[gnu::always_inline]] void SkipSpace() {
    for (char byte = Peek(); byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
         byte = Peek()) {
      line_ += byte == '\n' ? 1 : 0;
      ++at_;
      if (byte == '\n') at_ = SkipUntil(at_, end_, [](Bytes bytes) { return bytes != ' '; });
    }
  }
  // ASCII that stands for itself in a string. What is not ASCII is negative.
  std::string_view TakePlainText() {
    const char* const first = at_;
    at_ = SkipUntil(at_, end_, [](Bytes bytes) { return (bytes < ' ') | (bytes == '"') | (bytes == '\\'); });
    return {first, at_};
  }

  void EndValue() {
    CheckValueSize();
    value_end_ = Tell();
  }
  // Leaves the source at the next byte.
  void Finish() {
    offset_ = Tell();
    source_->Skip(static_cast<std::size_t>(at_ - std::exchange(start_, at_)));
  }
  [[nodiscard]] int line() const { return line_; }
  // The byte taken last, if it is still at hand.
  [[nodiscard]] std::string_view Last() const { return {at_ == start_ ? at_ : at_ - 1, at_}; }

 private:
  void CheckValueSize() const {
    if (Tell() - value_end_ > kLongestValue) throw ValueTooLong(line_);
  }
  [[gnu::noinline]] bool NextChunk() {
    Finish();
    CheckValueSize();
    const std::string_view chunk = source_->Peek();
    start_ = at_ = chunk.data();
    end_ = at_ + chunk.size();
    return at_ != end_;
  }

  ByteSource* source_;
  const char *start_ = nullptr, *at_ = nullptr, *end_ = nullptr;
  std::size_t offset_ = 0, value_end_ = 0;  // Of `start_`, and of the end of the last value.
  int line_;
};

struct JsonUtf8 : rapidjson::UTF8<> {
  // Copies the next characters of a string.
  static bool Validate(JsonStream& from, auto& to) {
    const std::string_view plain = from.TakePlainText();
    if (plain.empty()) return UTF8::Validate(from, to);
    std::memcpy(to.Push(plain.size()), plain.data(), plain.size());
    return true;
  }
  // RapidJSON lets the second half of a surrogate pair stand alone, which UTF-8 cannot hold.
  static void Encode(auto& to, unsigned code) { UTF8::Encode(to, code >= 0xdc00 && code <= 0xdfff ? 0xfffd : code); }
};

class JsonHandler : public rapidjson::BaseReaderHandler<JsonUtf8, JsonHandler> {
 public:
  JsonHandler(JsonStream& stream, Document& document, const ValueHandler& completed)
      : stream_(&stream), document_(&document), completed_(&completed) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON calls them by name
  bool Null() { return Add(ValueType::kNull, "null"); }
  bool Bool(bool value) { return Add(ValueType::kBoolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, std::size_t size, bool /*copy*/) { return Add(ValueType::kNumber, {text, size}); }
  bool String(const char* text, std::size_t size, bool /*copy*/) { return Add(ValueType::kText, {text, size}); }
  bool Key(const char* text, std::size_t size, bool /*copy*/) {
    if (size > key_buffer_.size()) key_buffer_.resize(size);
    key_ = {std::char_traits<char>::copy(key_buffer_.data(), text, size), size};
    return true;
  }
  bool StartObject() { return Open(ValueType::kMap); }
  bool StartArray() { return Open(ValueType::kList); }
  bool EndObject(std::size_t /*members*/) { return Complete(document_->Close()); }
  bool EndArray(std::size_t /*members*/) { return Complete(document_->Close()); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  bool Add(ValueType type, std::string_view text) {
    const ValueId id = document_->AddScalar(std::exchange(key_, {}), stream_->line(), type, text);
    return Complete(id);
  }
  bool Open(ValueType type) {
    document_->Open(std::exchange(key_, {}), stream_->line(), type);  // This limits the depth of RapidJSON's recursion.
    return true;
  }
  bool Complete(ValueId id) {
    stream_->EndValue();
    if (document_->depth() <= kReportedDepth) (*completed_)(id);
    return true;
  }

  JsonStream* stream_;
  Document* document_;
  const ValueHandler* completed_;
  std::string key_buffer_;  // It never shrinks, which is quicker than assigning each key.
  std::string_view key_;
};

// The parser stopped between `last` and `unread`.
std::string JsonAdvice(rapidjson::ParseErrorCode code, const std::string& last, std::string_view unread) {
  constexpr std::size_t kNearBytes = 40;
  if (code == rapidjson::kParseErrorStringInvalidEncoding) return std::string(kSaveAsUtf8);
  if (unread.starts_with("//") || unread.starts_with("/*")) return kJsonComment.AdviceOn("the line");
  if ((code == rapidjson::kParseErrorObjectMissName && unread.starts_with('}')) ||
      (code == rapidjson::kParseErrorValueInvalid && unread.starts_with(']'))) {
    return "remove the trailing comma before it";
  }
  const std::optional<StrayText> stray =
      FindStrayText(last + std::string(unread.substr(0, std::min(unread.find('\n'), kNearBytes))));
  return stray ? stray->AdviceOn("the line") : "check the commas, quotes and brackets, and that the file is whole";
}

std::string JsonString(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string JsonNumber(std::string_view text) {
  if (const auto integer = PlainInteger(text)) return fmt::to_string(*integer);
  const double number = PlainNumber(text).value_or(0);
  return std::isfinite(number) ? fmt::to_string(number) : JsonString(text);
}

}  // namespace
}  // namespace fakefleet

template <>
[[gnu::always_inline]] inline void rapidjson::SkipWhitespace(fakefleet::JsonStream& is) {
  is.SkipSpace();
}

namespace fakefleet {

void ParseJsonValue(ByteSource& source, Document& document, const ValueHandler& completed) {
  using namespace rapidjson;
  JsonStream stream(source);
  JsonHandler handler(stream, document, completed);
  const ParseResult result =
      GenericReader<JsonUtf8, JsonUtf8>()
          .Parse<kParseValidateEncodingFlag | kParseNumbersAsStringsFlag | kParseStopWhenDoneFlag>(stream, handler);
  const std::string last(stream.Last());
  stream.Finish();
  if (!result.IsError()) return;
  std::string reason = source.Peek().empty() ? "Unexpected end of input." : GetParseError_En(result.Code());
  if (result.Code() == kParseErrorStringEscapeInvalid && last != "\\")
    reason = "Line break or control character in a string.";
  reason.pop_back();  // The full stop.
  throw MalformedText{.line = stream.line(),
                      .problem = "not valid JSON: " + reason,
                      .fix = JsonAdvice(result.Code(), last, source.Peek())};
}

std::string WriteJson(const Document& document, ValueId id) {
  std::string members;
  const auto add = [&members](const std::string& member) { members.append(members.empty() ? "" : ",").append(member); };
  switch (document.Type(id)) {
    case ValueType::kNull:
      break;
    case ValueType::kBoolean:
      return PlainBoolean(document.Text(id)).value_or(false) ? "true" : "false";
    case ValueType::kNumber:
      return JsonNumber(document.Text(id));
    case ValueType::kText:
      return JsonString(document.Text(id));
    case ValueType::kList:
      for (const ValueId item : document.MembersOf(id)) add(WriteJson(document, item));
      return "[" + members + "]";
    case ValueType::kMap:
      for (const ValueId entry : document.DistinctMembers(id)) {
        add(JsonString(document.Key(entry)) + ":" + WriteJson(document, entry));
      }
      return "{" + members + "}";
  }
  return "null";
}

}  // namespace fakefleet
