#include "scenarios/document/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "models/core/ids.h"

namespace fakefleet {
namespace {

constexpr std::size_t kLargestMebibytes = 512;
constexpr std::size_t kMostUnusedBytes = 4096;

}  // namespace

MalformedText Document::TooDeep(int line) {
  return {.line = line,
          .problem = fmt::format("nesting is deeper than the limit of {} levels", kDeepestNesting),
          .fix = "check that this file holds manifests, and that its brackets are closed"};
}

std::vector<ValueId> Document::DistinctMembers(ValueId map) const {
  std::vector<ValueId> members;
  members.reserve(16);
  for (const ValueId id : MembersOf(map)) members.push_back(id);

  // Comparing pairs is quicker than hashing for the few keys that most maps have.
  constexpr std::size_t kFewKeys = 32;
  std::unordered_set<std::string_view> seen;
  auto kept = members.end();
  for (std::size_t i = members.size(); i-- > 0;) {
    const std::string_view key = Key(members[i]);
    const bool replaced = members.size() <= kFewKeys
                              ? std::any_of(kept, members.end(), [&](ValueId later) { return Key(later) == key; })
                              : !seen.insert(key).second;
    if (!replaced) *--kept = members[i];
  }
  members.erase(members.begin(), kept);
  return members;
}

std::optional<ValueId> Document::Find(ValueId map, std::string_view key) const {
  std::optional<ValueId> found;
  for (const ValueId id : MembersOf(map)) {
    // The first letter spares most calls of memcmp.
    const std::string_view own = Key(id);
    if (own.size() == key.size() && (key.empty() || own.front() == key.front()) && own == key) found = id;
  }
  return found;
}

void Document::MakeRoomForText(std::size_t size, int line) {
  if (bytes() + size > kLargestMebibytes << 20U) {
    throw MalformedText{.line = line,
                        .problem = fmt::format("one object is larger than the limit of {} MiB", kLargestMebibytes),
                        .fix = "split it into documents, or into the items of a List"};
  }
  if (text_size_ + size > text_.size()) text_.resize(text_size_ + size + std::min(text_size_, kMostUnusedBytes));
}

ValueId Document::Append(std::string_view key, int line, ValueType type, std::string_view text) {
  const std::size_t size = key.size() + text.size();
  if (text_size_ + size > text_.size() || bytes() + size > kLargestMebibytes << 20U) MakeRoomForText(size, line);
  const auto id = IdAt<ValueId>(values_.size());
  values_.push_back({.type = type,
                     .line = line,
                     .parent = open_.empty() ? id : open_.back().id,
                     .end = Next(id),
                     .position = open_.empty() ? 0 : open_.back().members++,
                     .offset = static_cast<std::uint32_t>(text_size_),
                     .key_size = static_cast<std::uint32_t>(key.size()),
                     .text_size = static_cast<std::uint32_t>(text.size())});
  char* const free = text_.data() + text_size_;
  std::char_traits<char>::copy(free, key.data(), key.size());
  std::char_traits<char>::copy(free + key.size(), text.data(), text.size());
  text_size_ += size;
  return id;
}

void Document::ExtendInnermost() {
  if (!open_.empty()) values_[Index(open_.back().id)].end = IdAt<ValueId>(values_.size());
}

ValueId Document::AddScalar(std::string_view key, int line, ValueType type, std::string_view text) {
  const ValueId id = Append(key, line, type, text);
  ExtendInnermost();
  return id;
}

void Document::Open(std::string_view key, int line, ValueType type) {
  if (open_.size() >= kDeepestNesting) throw TooDeep(line);
  const ValueId id = Append(key, line, type, {});
  open_.push_back({.id = id});
}

ValueId Document::Close() {
  const ValueId id = open_.back().id;
  open_.pop_back();
  ExtendInnermost();
  return id;
}

ValueId Document::AddCopy(std::string_view key, const Document& source, ValueId id, std::optional<int> line) {
  const ValueType type = source.Type(id);
  if (type != ValueType::kList && type != ValueType::kMap) {
    const ValueId copy = AddScalar(key, line.value_or(source.Line(id)), type, source.Text(id));
    if (!line) InheritFile(copy, source, id);
    return copy;
  }
  line ? Open(key, *line, type) : OpenLike(key, source, id);
  for (const ValueId member : source.MembersOf(id)) AddCopy(source.Key(member), source, member, line);
  return Close();
}

void Document::OpenLike(std::string_view key, const Document& source, ValueId id) {
  Open(key, source.Line(id), source.Type(id));
  InheritFile(open_.back().id, source, id);
}

const std::string& Document::FileOf(ValueId id) const {
  return At(id).overlay == 0 ? file_ : overlay_files_[At(id).overlay - 1U];
}

void Document::MarkAsOverlay() {
  overlay_files_ = {file_};
  for (Value& value : values_) value.overlay = 1;
}

void Document::InheritFile(ValueId copy, const Document& source, ValueId id) {
  if (source.At(id).overlay == 0) return;
  auto known = std::ranges::find(overlay_files_, source.FileOf(id));
  if (known == overlay_files_.end()) known = overlay_files_.insert(known, source.FileOf(id));
  values_[Index(copy)].overlay = static_cast<std::uint16_t>(known - overlay_files_.begin() + 1);
}

void Document::Remove(ValueId last) {
  text_size_ = At(last).offset;
  values_.resize(Index(last));
  if (!open_.empty()) --open_.back().members;
  ExtendInnermost();
}

}  // namespace fakefleet
