#include "scenarios/document/read.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/document/field.h"
#include "scenarios/document/parsers.h"
#include "scenarios/document/stray_text.h"

namespace fakefleet {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
constexpr std::string_view kListSuffix = "List";
constexpr std::size_t kMostMistakes = 1000;

// YAML in flow style starts with a bracket too, but seldom with a quoted key.
bool LooksLikeJson(std::string_view text) {
  const std::size_t brace = text.find_first_not_of("[ \t\r\n");
  if (brace == std::string_view::npos || text[brace] != '{') return false;
  const std::size_t key = text.find_first_not_of(kSpace, brace + 1);
  return key == std::string_view::npos || text[key] == '"' || text[key] == '}' || text[key] == '/';
}

// Whether there is more to read after white space, and after the byte order mark of a file that was appended.
bool SkipSpace(ByteSource& source) {
  const std::size_t first = source.offset();
  for (std::string_view bytes = source.Peek(); !bytes.empty(); bytes = source.Peek()) {
    const std::size_t space =
        bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : bytes.find_first_not_of(kSpace);
    if (space == 0) return true;
    source.Skip(std::min(space, bytes.size()));
    if (source.offset() - first > kLongestValue) throw ValueTooLong(source.Line());
  }
  return false;
}

// Whether the value that starts here is YAML that only looks like JSON, such as {"name": word}. Only a value that fits
// in the source's chunk can be tried twice; a larger one was written by a program.
bool IsLooseJson(ByteSource& source) {
  const auto fault = [text = source.Peek()](auto parse) -> std::optional<MalformedText> {
    ByteSource trial(text);
    Document document;
    try {
      parse(trial, document, [&](ValueId id) { document.Remove(id); });
      return std::nullopt;
    } catch (const MalformedText& malformed) {
      return malformed;
    }
  };
  const std::optional<MalformedText> as_json = source.AllInMemory() ? fault(ParseJsonValue) : std::nullopt;
  // YAML would take a comment for a key or a value.
  return as_json && !as_json->fix.ends_with(kJsonComment.fix) && !fault(ParseYamlStream);
}

// JSON values for as long as they come, then YAML, so that `---` may stand between JSON documents.
void Parse(ByteSource& source, Document& document, const ValueHandler& completed) {
  if (LooksLikeJson(source.Peek()) && !IsLooseJson(source)) {
    do {
      ParseJsonValue(source, document, completed);
    } while (SkipSpace(source) && source.Peek().find_first_of("{[") == 0);
  }
  if (!source.Peek().empty()) ParseYamlStream(source, document, completed);
}

// Takes complete objects out of a document that is being read.
class ObjectSplitter {
 public:
  ObjectSplitter(Document& document, Diagnostics& diagnostics, const ObjectHandler& handle)
      : document_(&document),
        diagnostics_(&diagnostics),
        handle_(&handle),
        earlier_errors_(diagnostics.error_count()) {}

  void Completed(ValueId id) {
    if (document_->depth() == 0) {
      CheckForJoinedObjects(id);
      HandOver(At(id), {});
    } else if (const auto implied_kind = KindIfReadyItem(id)) {
      CheckForJoinedObjects(id);
      HandOver(At(id), *implied_kind);
    } else {
      return;
    }
    document_->Remove(id);
    if (diagnostics_->error_count() - earlier_errors_ > kMostMistakes) {
      throw MalformedText{.problem = fmt::format("reading stopped at the limit of {} mistakes", kMostMistakes),
                          .fix = "check that this file holds manifests"};
    }
  }

 private:
  [[nodiscard]] Field At(ValueId id) const { return {*document_, *diagnostics_, id}; }

  static std::string_view KindOf(const Field& object) { return object.IsMap() ? QuietText(object["kind"]) : ""; }

  // Files joined by `cat` make one map, in which the later keys win. Only the items of Lists survive that.
  void CheckForJoinedObjects(ValueId object) const {
    std::optional<ValueId> earlier;
    for (const ValueId member : document_->MembersOf(object)) {
      if (document_->Key(member) != "kind") continue;
      if (earlier && !ItemKind(document_->Text(*earlier))) {
        diagnostics_->Guess({.file = document_->file(), .line = document_->Line(member), .path = "kind"},
                            "is stated twice in one object, so the earlier object is lost, as it is to kubectl",
                            object == kRootValue ? "put --- between the objects" : "start each item with `- `");
      }
      earlier = member;
    }
  }

  // The kind of the items, if `kind` is that of a list.
  static std::optional<std::string_view> ItemKind(std::string_view kind) {
    if (!kind.ends_with(kListSuffix)) return std::nullopt;
    return kind.substr(0, kind.size() - kListSuffix.size());
  }

  // The implied kind, if the value is a list's item that can be handed over now. An item must wait if neither it nor
  // the list has yet stated a kind, and then all that follow wait too, to keep their order.
  [[nodiscard]] std::optional<std::string_view> KindIfReadyItem(ValueId id) const {
    const ValueId list = document_->Parent(id);
    if (document_->Type(list) != ValueType::kList || document_->Position(id) > 0) return std::nullopt;
    if (list == kRootValue) return "";
    if (document_->Key(list) != kItemsKey) return std::nullopt;
    if (const std::string_view kind = KindOf(At(kRootValue)); !kind.empty()) return ItemKind(kind);
    return KindOf(At(id)).empty() ? std::nullopt : std::optional<std::string_view>("");
  }

  void HandOver(const Field& object, std::string_view implied_kind) const {
    if (!object) return;
    if (object.IsList()) return HandOverItems(object, {});
    if (!object.IsMap()) {
      object.Error("this is not a Kubernetes object",
                   "give a map with apiVersion and kind, as kubectl get -o yaml or -o json prints it");
      return;
    }
    const std::string_view kind = KindOf(object);
    const std::optional<std::string_view> item_kind = ItemKind(kind);
    const Field items = object[kItemsKey];
    if (kind == kListSuffix || (items.IsList() && (item_kind || kind.empty()))) {
      HandOverItems(items, item_kind.value_or(""));
    } else {
      (*handle_)(object, implied_kind);
    }
  }

  void HandOverItems(const Field& list, std::string_view implied_kind) const {
    for (const Field& item : list.Items()) HandOver(item.AsRoot(), implied_kind);
  }

  Document* document_;
  Diagnostics* diagnostics_;
  const ObjectHandler* handle_;
  std::size_t earlier_errors_;
};

}  // namespace

MalformedText ValueTooLong(int line) {
  return {.line = line,
          .problem = fmt::format("one value, or the gap between two, is longer than the limit of {} MiB",
                                 kLongestValue >> 20U),
          .fix = "check that this file holds manifests, and that its quotes are closed"};
}

void ReadObjects(ByteSource& source, const std::string& file, Diagnostics& diagnostics, const ObjectHandler& handle) {
  diagnostics.NoteFile(file);
  Document document(file);
  ObjectSplitter splitter(document, diagnostics, handle);
  try {
    Parse(source, document, [&](ValueId id) { splitter.Completed(id); });
  } catch (const MalformedText& malformed) {
    diagnostics.Error({.file = file, .line = malformed.line}, malformed.problem, malformed.fix);
  }
}

std::optional<Document> ParseDocument(std::string_view text, const Location& start, Diagnostics& diagnostics) {
  ByteSource source(text, start.line);
  Document parsed;
  Document result(start.file, start.path);
  // Text from the command line has no lines.
  const std::optional<int> line = start.line > 0 ? std::nullopt : std::optional(0);
  try {
    Parse(source, parsed, [&](ValueId id) {
      if (parsed.depth() > 0) return;
      if (parsed.Type(id) != ValueType::kNull) {
        if (!result.empty())
          throw MalformedText{.line = parsed.Line(id), .problem = "a second document", .fix = "keep one"};
        result.AddCopy({}, parsed, id, line);
      }
      parsed.Remove(id);
    });
  } catch (const MalformedText& malformed) {
    diagnostics.Error({.file = start.file, .line = line.value_or(malformed.line), .path = start.path},
                      malformed.problem, malformed.fix);
    return std::nullopt;
  }
  if (result.empty()) result.AddScalar({}, start.line, ValueType::kNull, {});
  return result;
}

}  // namespace fakefleet
