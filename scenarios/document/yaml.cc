#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <exception>
#include <map>
#include <new>
#include <vector>

#include "scenarios/document/parsers.h"
#include "scenarios/document/stray_text.h"
#include "scenarios/document/yaml_text.h"

namespace fakefleet {
namespace {

// Anchors and aliases may copy this much, plus a multiple of the bytes read.
constexpr std::size_t kFreeExpansionMebibytes = 32;
constexpr std::size_t kExpansionPerByte = 100;
constexpr std::size_t kMostEntries = 100'000;

std::string_view View(const yaml_char_t* text, std::size_t size) { return {reinterpret_cast<const char*>(text), size}; }
std::string_view View(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

// Owns libyaml's parser and its current event.
class EventReader {
 public:
  explicit EventReader(ByteSource& source) : text_(source), first_line_(source.Line()) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input(&parser_, &Read, this);
  }
  ~EventReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  EventReader(const EventReader&) = delete;
  EventReader& operator=(const EventReader&) = delete;

  // Valid until the next call.
  const yaml_event_t& Next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) Fail();
    if (event_.type == YAML_SCALAR_EVENT && event_.data.scalar.length > 0) last_value_ = text_.bytes_taken();
    return event_;
  }
  [[nodiscard]] int Line(const yaml_mark_t& mark) const { return first_line_ + static_cast<int>(mark.line); }
  [[nodiscard]] const YamlText& text() const { return text_; }

 private:
  // An exception must not pass through C, so it is kept for Fail.
  static int Read(void* self, unsigned char* buffer, std::size_t capacity, std::size_t* size) {
    auto& reader = *static_cast<EventReader*>(self);
    try {
      if (reader.text_.bytes_taken() - reader.last_value_ > kLongestValue) {
        throw ValueTooLong(reader.Line(reader.parser_.mark));
      }
      const std::string_view bytes = reader.text_.Take(capacity);
      std::ranges::copy(bytes, buffer);
      *size = bytes.size();
      return 1;
    } catch (...) {
      reader.read_failure_ = std::current_exception();
      return 0;
    }
  }

  [[noreturn]] void Fail() const {
    if (read_failure_) std::rethrow_exception(read_failure_);
    if (parser_.problem == nullptr) throw std::bad_alloc();
    const bool is_unreadable = parser_.error == YAML_READER_ERROR;
    const int line = is_unreadable ? text_.LineOf(parser_.problem_offset) : Line(parser_.problem_mark);
    throw text_.StrayLineUpTo(line).value_or(
        MalformedText{.line = line,
                      .problem = fmt::format("not valid YAML: {}", parser_.problem),
                      .fix = is_unreadable ? AdviceOnBytes(line) : AdviceOnSyntax(line)});
  }

  [[nodiscard]] std::string AdviceOnBytes(int line) const {
    if (!std::string_view(parser_.problem).starts_with("control")) return std::string(kSaveAsUtf8);
    const std::optional<StrayText> stray = FindStrayText(text_.TextOf(line));
    return stray ? stray->AdviceOn("the line") : "remove them, and save the file as UTF-8 text";
  }

  [[nodiscard]] std::string AdviceOnSyntax(int line) const {
    const int start = parser_.context == nullptr ? line : Line(parser_.context_mark);
    // The parser often fails a line after the fault.
    for (const int suspect : {line, line - 1, start}) {
      const std::string_view text = text_.TextOf(suspect);
      if (text.substr(0, text.find_first_not_of(" -\t")).find('\t') != std::string_view::npos) {
        return fmt::format("indent line {} with spaces rather than tabs", suspect);
      }
      if (const auto stray = FindStrayText(text)) return stray->AdviceOn(fmt::format("line {}", suspect));
    }
    if (std::string_view(parser_.problem).ends_with("cannot start any token")) {
      return "quote text that starts with @, ` or %, and use spaces rather than tabs";
    }
    return fmt::format("check the indentation, quotes and brackets{}",
                       start == line ? "" : fmt::format(" from line {} on", start));
  }

  YamlText text_;
  int first_line_;
  std::size_t last_value_ = 0;  // How many bytes had been taken when it was read.
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::exception_ptr read_failure_;
};

ValueType TypeOfScalar(const yaml_event_t& event) {
  const auto& scalar = event.data.scalar;
  const std::string_view tag = View(scalar.tag);
  const bool typed_by_text =
      tag.empty() ? scalar.style == YAML_PLAIN_SCALAR_STYLE
                  : tag == YAML_INT_TAG || tag == YAML_FLOAT_TAG || tag == YAML_BOOL_TAG || tag == YAML_NULL_TAG;
  return typed_by_text ? TypeOfPlainScalar(View(scalar.value, scalar.length)) : ValueType::kText;
}

// Turns events into values, with aliases and merge keys written out.
class Composer {
 public:
  Composer(ByteSource& source, Document& document, const ValueHandler& completed)
      : reader_(source), document_(&document), completed_(&completed) {}

  void ReadStream() {
    reader_.Next();
    while (reader_.Next().type == YAML_DOCUMENT_START_EVENT) {
      const yaml_event_t& first = reader_.Next();
      if (first.type == YAML_SCALAR_EVENT && first.data.scalar.length > 0) RefuseStrayLineUpTo(first.end_mark);
      ReadValue(first, *document_, {}, reader_.Line(first.start_mark));
      reader_.Next();
      anchors_.clear();
    }
  }

 private:
  // Prose is valid YAML: a document of one long text.
  void RefuseStrayLineUpTo(const yaml_mark_t& end) const {
    if (const auto stray = reader_.text().StrayLineUpTo(reader_.Line(end))) throw MalformedText(*stray);
  }

  // Reads the value that starts with `event`. A map's value has the line of its key.
  void ReadValue(const yaml_event_t& event, Document& into, std::string_view key, int line) {
    const std::string_view anchor = AnchorOf(event);
    if (anchor.empty()) return Complete(into, ReadUnanchored(event, into, key, line));
    const std::string name(anchor);
    Document value = ReadApart(event, into.depth(), line);
    const ValueId id = Expand(value, kRootValue, into, key, line);
    anchors_.insert_or_assign(name, std::move(value));
    Complete(into, id);
  }

  // Reads a value into a document of its own. `depth` is that of its place in the text.
  Document ReadApart(const yaml_event_t& event, std::size_t depth, int line) {
    Document value;
    outer_depth_ += depth;
    if (outer_depth_ > Document::kDeepestNesting) throw Document::TooDeep(line);
    ReadUnanchored(event, value, {}, line);
    outer_depth_ -= depth;
    return value;
  }

  ValueId ReadUnanchored(const yaml_event_t& event, Document& into, std::string_view key, int line) {
    if (event.type == YAML_ALIAS_EVENT) return Expand(Anchored(event), kRootValue, into, key, line);
    if (event.type == YAML_SCALAR_EVENT) {
      return into.AddScalar(key, line, TypeOfScalar(event), View(event.data.scalar.value, event.data.scalar.length));
    }
    if (event.type == YAML_SEQUENCE_START_EVENT) {
      into.Open(key, line, ValueType::kList);
      for (const auto* item = &reader_.Next(); item->type != YAML_SEQUENCE_END_EVENT; item = &reader_.Next()) {
        ReadValue(*item, into, {}, reader_.Line(item->start_mark));
      }
    } else {
      into.Open(key, line, ValueType::kMap);
      ReadEntries(into);
    }
    return into.Close();
  }

  void ReadEntries(Document& into) {
    std::string key;
    std::size_t entries = 0;
    for (const auto* event = &reader_.Next(); event->type != YAML_MAPPING_END_EVENT; event = &reader_.Next()) {
      const int line = reader_.Line(event->start_mark);
      if (++entries > kMostEntries) {
        throw MalformedText{.line = line,
                            .problem = fmt::format("one map has more entries than the limit of {}", kMostEntries),
                            .fix = "put --- between objects"};
      }
      key = KeyOf(*event, line);
      if (key == "<<" && event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
        ReadMerge(into, line);
      } else {
        ReadValue(reader_.Next(), into, key, line);
      }
    }
  }

  std::string_view KeyOf(const yaml_event_t& event, int line) {
    if (event.type == YAML_ALIAS_EVENT) return Anchored(event).Text(kRootValue);
    if (event.type != YAML_SCALAR_EVENT) {
      const bool is_template = event.type == YAML_MAPPING_START_EVENT;
      throw reader_.text().StrayLineUpTo(line).value_or(
          MalformedText{.line = line,
                        .problem = "a key must be text, not a map or list",
                        .fix = is_template ? kUnrenderedTemplate.AdviceOn("the line") : "check the brackets"});
    }
    const std::string_view key = View(event.data.scalar.value, event.data.scalar.length);
    // No syntax error would follow, but the entry would land in another map or go unrecognised.
    if (const auto stray = FindLookalikeAtEnds(key); stray && event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
      throw MalformedText{
          .line = line, .problem = fmt::format("a key holds {}", stray->what), .fix = std::string(stray->fix)};
    }
    if (const std::string_view anchor = AnchorOf(event); !anchor.empty()) {
      anchors_.insert_or_assign(std::string(anchor), ReadApart(event, 0, line));
    }
    return key;
  }

  // Merged entries stand where the `<<` does, as in Kubernetes' reader. Of several maps the first wins, so it goes
  // last.
  void ReadMerge(Document& into, int line) {
    const yaml_event_t& event = reader_.Next();
    const std::string anchor(AnchorOf(event));
    const Document merged = ReadApart(event, into.depth(), line);
    if (!anchor.empty()) anchors_.insert_or_assign(anchor, merged);
    std::vector<ValueId> maps{kRootValue};
    if (merged.Type(kRootValue) == ValueType::kList) {
      maps.clear();
      for (const ValueId item : merged.MembersOf(kRootValue)) maps.push_back(item);
      std::ranges::reverse(maps);
    }
    for (const ValueId map : maps) {
      if (merged.Type(map) != ValueType::kMap) {
        throw MalformedText{
            .line = line, .problem = "only maps can be merged", .fix = "write <<: *NAME, where &NAME marks a map"};
      }
      for (const ValueId entry : merged.DistinctMembers(map)) {
        Expand(merged, entry, into, merged.Key(entry), merged.Line(entry));
      }
    }
  }

  static std::string_view AnchorOf(const yaml_event_t& event) {
    if (event.type == YAML_SCALAR_EVENT) return View(event.data.scalar.anchor);
    if (event.type == YAML_SEQUENCE_START_EVENT) return View(event.data.sequence_start.anchor);
    return event.type == YAML_MAPPING_START_EVENT ? View(event.data.mapping_start.anchor) : "";
  }

  const Document& Anchored(const yaml_event_t& alias) {
    const std::string_view name = View(alias.data.alias.anchor);
    const auto found = anchors_.find(name);
    if (found != anchors_.end()) return found->second;
    throw MalformedText{.line = reader_.Line(alias.start_mark),
                        .problem = "unknown anchor",
                        .fix = "define it earlier in the same document, or quote text that starts with *"};
  }

  ValueId Expand(const Document& source, ValueId id, Document& into, std::string_view key, int line) {
    const std::size_t before = into.bytes();
    const ValueId copy = into.AddCopy(key, source, id);
    into.SetLine(copy, line);
    expanded_ += into.bytes() - before;
    if (expanded_ > (kFreeExpansionMebibytes << 20U) + (kExpansionPerByte * reader_.text().bytes_taken())) {
      throw MalformedText{
          .line = line,
          .problem = fmt::format("aliases expand past the limit of {} MiB plus {} times the file's size",
                                 kFreeExpansionMebibytes, kExpansionPerByte),
          .fix = "nest fewer aliases in one another"};
    }
    return copy;
  }

  void Complete(const Document& in, ValueId id) {
    if (&in == document_ && in.depth() <= kReportedDepth) (*completed_)(id);
  }

  EventReader reader_;
  Document* document_;
  const ValueHandler* completed_;
  std::map<std::string, Document, std::less<>> anchors_;
  std::size_t expanded_ = 0;
  std::size_t outer_depth_ = 0;  // Of the places of the values that are being read apart.
};

}  // namespace

void ParseYamlStream(ByteSource& source, Document& document, const ValueHandler& completed) {
  Composer(source, document, completed).ReadStream();
}

}  // namespace fakefleet
