#include "scenarios/document/json_shortcut.h"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "scenarios/document/parsers.h"

namespace fakefleet {
namespace {

// Every x86-64 and 64-bit Arm processor has vectors of this width. A test sets all bits of each byte that passes.
using Bytes = signed char __attribute__((vector_size(16)));

Bytes NotSpace(Bytes bytes) { return bytes != ' '; }
// All but the ASCII that stands for itself in a string. What is not ASCII is negative.
Bytes NotPlain(Bytes bytes) { return (bytes < ' ') | (bytes == '"') | (bytes == '\\'); }

int BytesBeforeFirstSet(std::uint64_t word) {
  return (std::endian::native == std::endian::little ? std::countr_zero(word) : std::countl_zero(word)) / 8;
}

// The first byte that passes the test, or `end`.
template <Bytes (*Test)(Bytes)>
[[gnu::always_inline]] inline const char* FindFirst(const char* at, const char* end) {
  for (Bytes bytes{}; end - at >= std::ptrdiff_t{sizeof bytes}; at += sizeof bytes) {
    std::memcpy(&bytes, at, sizeof bytes);
    const auto [first, second] = std::bit_cast<std::array<std::uint64_t, 2>>(Test(bytes));
    if (first != 0) return at + BytesBeforeFirstSet(first);
    if (second != 0) return at + sizeof first + BytesBeforeFirstSet(second);
  }
  while (at != end && Test(Bytes{static_cast<signed char>(*at)})[0] == 0) ++at;
  return at;
}

bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }

// The functions that return a bool return false to give up.
class Scanner {
 public:
  Scanner(std::string_view text, int line, Document& document)
      : start_(text.data()), at_(start_), end_(start_ + text.size()), line_(line), document_(&document) {}

  [[nodiscard]] TakenMembers taken() const { return {.bytes = static_cast<std::size_t>(at_ - start_), .line = line_}; }

  // Stops at the closing brace or bracket.
  bool TakeMembers(ValueType type) {
    const char closing = type == ValueType::kMap ? '}' : ']';
    if (Next() == closing) return true;
    while (type == ValueType::kMap ? TakeEntry() : TakeValue({})) {
      if (Next() != ',') return Next() == closing;
      ++at_;
    }
    return false;
  }

 private:
  // Skips white space, and gives the byte after it, or a zero at the end.
  char Next() { return at_ != end_ && *at_ > ' ' ? *at_ : NextAfterSpace(); }

  char NextAfterSpace() {
    const char* at = at_;
    while (at != end_ && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')) {
      line_ += *at == '\n' ? 1 : 0;
      at = FindFirst<NotSpace>(at + 1, end_);
    }
    at_ = at;
    return at == end_ ? '\0' : *at;
  }

  bool TakeEntry() {
    std::string_view key;
    if (Next() != '"' || !TakeString(key, decoded_key_) || Next() != ':') return false;
    ++at_;
    if (at_ != end_ && *at_ == ' ') ++at_;  // Nearly always the only one.
    return !(document_->depth() == 1 && key == kItemsKey) && TakeValue(key);
  }

  bool TakeValue(std::string_view key) {
    switch (Next()) {
      case '"':
        return TakeText(key);
      case '{':
        return TakeNested(key, ValueType::kMap);
      case '[':
        return TakeNested(key, ValueType::kList);
      case 't':
        return TakeWord(key, ValueType::kBoolean, "true");
      case 'f':
        return TakeWord(key, ValueType::kBoolean, "false");
      case 'n':
        return TakeWord(key, ValueType::kNull, "null");
      default:
        return TakeNumber(key);
    }
  }

  bool TakeNested(std::string_view key, ValueType type) {
    document_->Open(key, line_, type);  // This limits the depth of the recursion.
    ++at_;
    const bool is_whole = TakeMembers(type);
    document_->Close();
    if (is_whole) ++at_;
    return is_whole;
  }

  bool TakeText(std::string_view key) {
    std::string_view text;
    if (!TakeString(text, decoded_value_)) return false;
    document_->AddScalar(key, line_, ValueType::kText, text);
    return true;
  }

  bool TakeWord(std::string_view key, ValueType type, std::string_view word) {
    if (!std::string_view(at_, end_).starts_with(word)) return false;
    at_ += word.size();
    document_->AddScalar(key, line_, type, word);
    return true;
  }

  bool TakeNumber(std::string_view key) {
    constexpr std::ptrdiff_t kDigitsThatAlwaysFit = 18;
    const char* const first = at_;
    while (at_ != end_ && IsDigit(*at_)) ++at_;
    const std::ptrdiff_t digits = at_ - first;
    while (at_ != end_ && (IsDigit(*at_) || *at_ == '-' || *at_ == '+' || *at_ == '.' || *at_ == 'e' || *at_ == 'E'))
      ++at_;
    std::string_view text(first, at_);
    const bool is_plain =
        digits == std::ssize(text) && (digits == 1 || (digits > 1 && digits <= kDigitsThatAlwaysFit && *first != '0'));
    if (!is_plain && !Decode(text, decoded_value_)) return false;
    document_->AddScalar(key, line_, ValueType::kNumber, text);
    return true;
  }

  // Starts at the opening quote. `text` may come to point into `decoded`.
  bool TakeString(std::string_view& text, std::string& decoded) {
    const char* const first = at_;
    const char* last = FindFirst<NotPlain>(first + 1, end_);
    if (last != end_ && *last == '"') {
      text = {first + 1, last};
      at_ = last + 1;
      return true;
    }
    while (last != end_ && *last != '"') {
      last = FindFirst<NotPlain>(last + (*last == '\\' && last + 1 != end_ ? 2 : 1), end_);
    }
    if (last == end_) return false;
    at_ = last + 1;
    text = {first, at_};
    return Decode(text, decoded);
  }

  // Turns a token into its text, which is kept in `decoded`.
  static bool Decode(std::string_view& token, std::string& decoded) {
    std::optional<JsonScalar> scalar = DecodeJsonScalar(token);
    if (scalar) token = decoded = std::move(scalar->text);
    return scalar.has_value();
  }

  const char *start_, *at_, *end_;
  int line_;
  Document* document_;
  std::string decoded_key_, decoded_value_;
};

}  // namespace

std::optional<TakenMembers> TakeJsonMembers(std::string_view text, int line, Document& document) {
  Scanner scanner(text, line, document);
  if (scanner.TakeMembers(document.Type(document.innermost()))) return scanner.taken();
  document.EmptyInnermost();
  return std::nullopt;
}

}  // namespace fakefleet
