#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fakefleet {

enum class ValueType : std::uint8_t { kNull, kBoolean, kNumber, kText, kList, kMap };

// The position of a value in its document. A value comes just before all that it holds.
enum class ValueId : std::uint32_t {};
inline constexpr ValueId kRootValue{};

// The line and the file of a value that came from the command line.
inline constexpr int kSettingLine = -1;
inline constexpr std::string_view kSettingSource = "--set";

// Why a text cannot become a document. Whoever catches it knows the file.
struct MalformedText {
  int line = 0;
  std::string problem, fix;
};

// A JSON or YAML value that knows its lines, in two flat arrays. Readers see it through Field.
class Document {
 public:
  static constexpr std::size_t kDeepestNesting = 200;
  static MalformedText TooDeep(int line);

  // The members of a list or map, for a range-based loop.
  struct Members {
    struct Iterator {
      const Document* document;
      ValueId id;
      ValueId operator*() const { return id; }
      void operator++() { id = document->At(id).end; }
      bool operator==(const Iterator&) const = default;
    };
    Iterator first, last;
    [[nodiscard]] Iterator begin() const { return first; }
    [[nodiscard]] Iterator end() const { return last; }
  };

  // `root_path` is the path of the field in which the text was embedded, if it was.
  explicit Document(std::string file = {}, std::string root_path = {})
      : file_(std::move(file)), root_path_(std::move(root_path)) {}

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const std::string& root_path() const { return root_path_; }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return (values_.size() * sizeof(Value)) + text_size_; }

  [[nodiscard]] ValueType Type(ValueId id) const { return At(id).type; }
  [[nodiscard]] int Line(ValueId id) const { return At(id).line; }
  // The file that the line is in: file(), unless the value came from an overlay.
  [[nodiscard]] const std::string& FileOf(ValueId id) const;
  [[nodiscard]] ValueId Parent(ValueId id) const { return At(id).parent; }
  // Among its parent's members.
  [[nodiscard]] std::size_t Position(ValueId id) const { return At(id).position; }
  [[nodiscard]] std::string_view Key(ValueId id) const { return {text_.data() + At(id).offset, At(id).key_size}; }
  // Of a scalar, as it was written. Valid until the document changes.
  [[nodiscard]] std::string_view Text(ValueId id) const {
    return {text_.data() + At(id).offset + At(id).key_size, At(id).text_size};
  }
  // With repeated keys. Of a list or map that is still open, the members that are complete.
  [[nodiscard]] Members MembersOf(ValueId id) const { return {{this, Next(id)}, {this, At(id).end}}; }
  // The members of a map without those that a later one of the same key replaces.
  [[nodiscard]] std::vector<ValueId> DistinctMembers(ValueId map) const;
  // The last member with this key.
  [[nodiscard]] std::optional<ValueId> Find(ValueId map, std::string_view key) const;

  // Values are added in written order, to the innermost open list or map. `key` is empty outside maps, and no text may
  // be this document's own. Each throws MalformedText if the document grows too deep or too large.
  ValueId AddScalar(std::string_view key, int line, ValueType type, std::string_view text);
  void Open(std::string_view key, int line, ValueType type);
  // Opens a list or map with the type and the place of another document's.
  void OpenLike(std::string_view key, const Document& source, ValueId id);
  ValueId Close();
  // Adds a value of another document with all it holds. Lines are kept, unless `line` gives one for all.
  ValueId AddCopy(std::string_view key, const Document& source, ValueId id, std::optional<int> line = {});
  void SetLine(ValueId id, int line) { values_[static_cast<std::size_t>(id)].line = line; }
  // From now on its values remember their file when they are copied into another document.
  void MarkAsOverlay();
  // Takes back the value that was completed last, and keeps its memory for the next.
  void Remove(ValueId last);

  // How many lists and maps are open.
  [[nodiscard]] std::size_t depth() const { return open_.size(); }

 private:
  struct Value {
    ValueType type;
    std::uint16_t overlay = 0;  // Its file's position in overlay_files_, from 1.
    int line;
    ValueId parent, end;
    std::uint32_t position;
    std::uint32_t offset, key_size, text_size;  // The text follows the key.
  };
  struct OpenValue {
    ValueId id;
    std::uint32_t members = 0;
  };

  static ValueId Next(ValueId id) { return ValueId{static_cast<std::uint32_t>(id) + 1}; }
  [[nodiscard]] const Value& At(ValueId id) const { return values_[static_cast<std::size_t>(id)]; }
  ValueId Append(std::string_view key, int line, ValueType type, std::string_view text);
  void ExtendInnermost();
  void MakeRoomForText(std::size_t size, int line);
  void InheritFile(ValueId copy, const Document& source, ValueId id);

  std::string file_, root_path_;
  std::vector<std::string> overlay_files_;
  std::vector<Value> values_;
  std::vector<char> text_;  // With room to spare: only the first `text_size_` bytes are in use.
  std::size_t text_size_ = 0;
  std::vector<OpenValue> open_;
};

}  // namespace fakefleet
