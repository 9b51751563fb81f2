#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/amount.h"
#include "models/core/time.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/document.h"

namespace fakefleet {

// Where a Kubernetes object came from.
enum class Origin : std::uint8_t {
  kDump,     // It bears an API server's marks, so it is taken as it stands. So is all that is no Kubernetes object.
  kList,     // It has none, but is an item of a List, which is how kubectl prints objects.
  kWritten,  // A manifest that a person wrote.
};

// A place in a document, which may hold nothing. It knows its file, line and path, so a reader only says what it
// wants there. A value of the wrong type is reported, and then read as absent, so that one pass finds every mistake.
// Null counts as absent. Cheap to copy; the document and the diagnostics must outlive it.
class Field {
 public:
  // The root of `document`, or another of its values at which paths are to start.
  Field(const Document& document, Diagnostics& diagnostics, ValueId root = kRootValue);

  explicit operator bool() const { return !missing_ && document_->Type(id_) != ValueType::kNull; }
  [[nodiscard]] bool IsMap() const { return Is(ValueType::kMap); }
  [[nodiscard]] bool IsList() const { return Is(ValueType::kList); }
  [[nodiscard]] bool IsText() const { return Is(ValueType::kText); }
  [[nodiscard]] bool IsNumber() const { return Is(ValueType::kNumber); }

  // Of repeated keys the last counts. A field below an absent one is absent.
  Field operator[](std::string_view key) const;
  // The same, and an error that shows `example` if it is absent.
  [[nodiscard]] Field Required(std::string_view key, std::string_view example) const;
  [[nodiscard]] std::vector<Field> Items() const;
  // The values of a map, nulls too, in written order. Their paths end in `.key`, or `[key]` if the key is not a word.
  [[nodiscard]] std::vector<Field> Entries() const;
  [[nodiscard]] std::string_view Key() const;

  // A string. An unquoted number or boolean is an error that says to quote it, as for an API server.
  [[nodiscard]] std::optional<std::string_view> Text() const;
  // Any scalar, as it was written.
  [[nodiscard]] std::optional<std::string_view> Scalar() const;
  [[nodiscard]] std::optional<bool> Boolean() const;
  [[nodiscard]] std::optional<std::int64_t> Integer(std::int64_t min, std::int64_t max) const;
  [[nodiscard]] std::optional<double> Number(double min, double max) const;
  // A Kubernetes quantity from 0 to kLargestAmount, rounded up: millicores if `resource` is cpu, else whole units.
  [[nodiscard]] std::optional<Amount> Quantity(std::string_view resource) const;
  // Seconds, or `90s`, `1h30m`, `7d`, from 0 to kLongestTime.
  [[nodiscard]] std::optional<Duration> Time() const;
  // The position of the text among `names`. Any other is an error that lists them.
  [[nodiscard]] std::optional<std::size_t> Choice(std::span<const std::string_view> names) const;
  [[nodiscard]] std::optional<std::size_t> Choice(std::initializer_list<std::string_view> names) const;
  // A list of strings.
  [[nodiscard]] std::vector<std::string> Texts() const;
  [[nodiscard]] std::string ToJson() const;
  // The YAML or JSON that a string holds, as in a ConfigMap. Its errors name this file and start at this path.
  [[nodiscard]] std::optional<Document> Embedded() const;
  // A document of its own, to keep after this one has moved on. Its paths start here.
  [[nodiscard]] Document Copy() const;
  // The same place, with paths that start here.
  [[nodiscard]] Field AsRoot() const;
  // The same place, as part of an object of this origin. The fields below it inherit that.
  [[nodiscard]] Field From(Origin origin) const;
  [[nodiscard]] Origin origin() const { return origin_; }
  [[nodiscard]] bool IsListed() const { return root_ != kRootValue; }  // Its object is an item of a List.

  void Error(std::string problem, std::string fix) const;
  // Warnings with the same text are listed once, with their count and the first place.
  void Warn(std::string text) const;
  // As those of Diagnostics.
  void Guess(std::string problem, std::string fix) const;
  void Doubt(std::string problem, std::string fix) const;
  // For the project's own formats: any other key of this map is an error that names the nearest known one.
  void RefuseKeysBut(std::span<const std::string_view> known) const;
  void RefuseKeysBut(std::initializer_list<std::string_view> known) const {
    RefuseKeysBut(std::span(known.begin(), known.size()));
  }
  // For Kubernetes objects: any other key is a Doubt that names the nearest known one. Outside a dump, a near miss of a
  // field that bears on placement is a Guess.
  void DoubtKeysBut(std::span<const std::string_view> known) const;
  void DoubtKeysBut(std::initializer_list<std::string_view> known) const;

  [[nodiscard]] std::string Path() const;   // spec.containers[0].image
  [[nodiscard]] std::string Place() const;  // FILE:LINE
  [[nodiscard]] Location Locate() const;
  [[nodiscard]] Diagnostics& diagnostics() const { return *diagnostics_; }

 private:
  [[nodiscard]] bool Is(ValueType type) const { return !missing_ && document_->Type(id_) == type; }
  // Whether a value of this type is here. One of another type is reported.
  [[nodiscard]] bool Expect(ValueType type, std::string_view wanted, std::string_view fix) const {
    if (Is(type)) return true;
    if (*this) RefuseValue(wanted, fix);
    return false;
  }
  void RefuseValue(std::string_view wanted, std::string_view fix) const;
  [[nodiscard]] Field Member(ValueId id) const;
  [[nodiscard]] Field Missing(std::string_view key) const;
  [[nodiscard]] std::vector<Field> EntriesBut(std::span<const std::string_view> known) const;

  const Document* document_;
  Diagnostics* diagnostics_;
  ValueId root_;
  ValueId id_;  // If the place is missing, the last value on the way to it.
  bool missing_ = false;
  bool reported_ = false;  // An error has already said why it is missing.
  Origin origin_ = Origin::kDump;
  // The keys that lead from `id_` to a missing place, each ended by a zero. Copied, as callers' keys may not last.
  std::uint8_t missing_size_ = 0;
  std::array<char, 84> missing_keys_{};
};

// The text of a field, or nothing if it holds anything else. It reports no mistake, so it serves to recognise an object
// that may be some other program's.
inline std::string_view QuietText(const Field& field) { return field.IsText() ? field.Text().value_or("") : ""; }

}  // namespace fakefleet
