#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <iterator>
#include <nlohmann/json.hpp>

#include "scenarios/document/parsers.h"
#include "scenarios/document/scalar.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;

// The parser does not tell its line, so lines are counted as it takes bytes.
struct Cursor {
  ByteSource* source;
  int line;  // Of the byte taken last.
  bool line_ended = false;
};

// Compares equal to any other only at the end of the input, which is all that the parser asks.
struct ByteIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  char operator*() const { return cursor->source->Peek().front(); }
  bool operator==(const ByteIterator& /*end*/) const { return cursor->source->Peek().empty(); }
  ByteIterator& operator++() {
    const std::string_view bytes = cursor->source->Peek();
    cursor->line += cursor->line_ended ? 1 : 0;
    cursor->line_ended = bytes.front() == '\n';
    // No string spans lines, so spaces after a line's end are indentation: half of the bytes that kubectl writes.
    cursor->source->Skip(cursor->line_ended ? std::min(bytes.find_first_not_of(' ', 1), bytes.size()) : 1);
    return *this;
  }

  Cursor* cursor;
};

// The parser's message without its error number and position, and without the input that it quotes at any length.
std::string Reason(std::string_view message) {
  if (const std::size_t dash = message.find(" - "); dash != std::string_view::npos) message.remove_prefix(dash + 3);
  if (message.starts_with('[')) message.remove_prefix(message.find(' ') + 1);
  return std::string(message.substr(0, std::min<std::size_t>(message.find("; last read"), 120)));
}

class JsonEvents final : public nlohmann::json_sax<Json> {
 public:
  JsonEvents(const Cursor& cursor, Document& document, const ValueHandler& completed)
      : cursor_(&cursor), document_(&document), completed_(&completed) {}

  bool null() override { return Add(ValueType::kNull, "null"); }
  bool boolean(bool value) override { return Add(ValueType::kBoolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) override { return Add(ValueType::kNumber, fmt::format_int(value).c_str()); }
  bool number_unsigned(std::uint64_t value) override { return Add(ValueType::kNumber, fmt::format_int(value).c_str()); }
  bool number_float(double /*value*/, const std::string& text) override { return Add(ValueType::kNumber, text); }
  bool string(std::string& text) override { return Add(ValueType::kText, text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return Open(ValueType::kMap); }
  bool start_array(std::size_t /*size*/) override { return Open(ValueType::kList); }
  bool end_object() override { return Complete(document_->Close()); }
  bool end_array() override { return Complete(document_->Close()); }
  bool key(std::string& text) override {
    key_.swap(text);
    return true;
  }
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/, const Json::exception& error) override {
    throw MalformedText{.line = cursor_->line,
                        .problem = "not valid JSON: " + Reason(error.what()),
                        .fix = "check the commas, quotes and brackets, and that the file is whole"};
  }

 private:
  bool Add(ValueType type, std::string_view text) {
    const ValueId id = document_->AddScalar(key_, cursor_->line, type, text);
    key_.clear();
    return Complete(id);
  }
  bool Open(ValueType type) {
    document_->Open(key_, cursor_->line, type);
    key_.clear();
    return true;
  }
  bool Complete(ValueId id) {
    if (document_->depth() <= kReportedDepth) (*completed_)(id);
    return true;
  }

  const Cursor* cursor_;
  Document* document_;
  const ValueHandler* completed_;
  std::string key_;
};

std::string JsonString(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string JsonNumber(std::string_view text) {
  if (const auto integer = PlainInteger(text)) return fmt::to_string(*integer);
  const double number = PlainNumber(text).value_or(0);
  return std::isfinite(number) ? fmt::to_string(number) : JsonString(text);
}

}  // namespace

void ParseJsonValue(ByteSource& source, Document& document, const ValueHandler& completed) {
  Cursor cursor{.source = &source, .line = source.Line()};
  JsonEvents events(cursor, document, completed);
  Json::sax_parse(ByteIterator{&cursor}, ByteIterator{&cursor}, &events, Json::input_format_t::json, /*strict=*/false);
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
