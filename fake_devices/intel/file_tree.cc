#include "fake_devices/intel/file_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "fake_devices/intel/confined_folder.h"

namespace fakefleet {
namespace {

using Kind = ConfinedFolder::Kind;

// From path to mark: kFolderMark, or the fingerprint of a file's text.
using Manifest = std::map<std::string, std::string>;
constexpr std::string_view kFolderMark = "folder";
constexpr std::string_view kHeading =
    "# Written by fakefleet devices generate, which replaces only what is listed here.\n";

// FNV-1a, which stays the same from one build to the next.
std::string Fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

[[noreturn]] void Refuse(const ConfinedFolder& root, std::string_view path, std::string_view problem) {
  throw TreeRefused(
      fmt::format("{} {}, so nothing was changed; move it away, or choose another prefix", root.Show(path), problem));
}

// What an earlier run wrote and nobody has changed since.
Manifest ReadOwned(const ConfinedFolder& root) {
  const std::string name(kTreeManifest);
  const Kind kind = root.KindOf(name);
  if (kind == Kind::kAbsent) return {};
  const std::string text = kind == Kind::kFile ? root.Read(name) : "";
  if (!text.starts_with(kHeading)) Refuse(root, name, "was not written by fakefleet");
  Manifest owned;
  for (std::size_t start = kHeading.size(); start < text.size();) {
    const std::string line = text.substr(start, text.find('\n', start) - start);
    start += line.size() + 1;
    const std::string mark = line.substr(0, line.find(' '));
    const std::string path = line.substr(std::min(mark.size() + 1, line.size()));
    if (!ConfinedFolder::StaysInside(path)) Refuse(root, name, "is damaged");
    const Kind found = root.KindOf(path);
    if (mark == kFolderMark ? found == Kind::kFolder : found == Kind::kFile && Fingerprint(root.Read(path)) == mark) {
      owned[path] = mark;
    }
  }
  return owned;
}

void CheckNothingIsInTheWay(const ConfinedFolder& root, const FileTree& tree, const Manifest& owned) {
  for (const std::string path : {"sys/devices", "dev/null"}) {
    if (root.KindOf(path) != Kind::kAbsent) Refuse(root, path, "belongs to a real system's sysfs or devfs");
  }
  for (const auto& [path, text] : tree.entries()) {
    const Kind found = root.KindOf(path);
    if (found == Kind::kLink) Refuse(root, path, "is a symbolic link");
    const bool usable = text ? found == Kind::kFile && owned.contains(path) : found == Kind::kFolder;
    if (found != Kind::kAbsent && !usable)
      Refuse(root, path, "was not written by fakefleet, or has been changed since");
  }
}

// Returns the folders that stay because they hold something else.
Manifest RemoveOwned(const ConfinedFolder& root, Manifest owned) {
  Manifest left;
  // From the end, since a folder sorts before what it holds.
  while (!owned.empty()) {
    auto entry = owned.extract(std::prev(owned.end()));
    if (entry.mapped() != kFolderMark) {
      root.RemoveFile(entry.key());
    } else if (!root.RemoveFolderIfEmpty(entry.key())) {
      left.insert(std::move(entry));
    }
  }
  return left;
}

void WriteManifest(const ConfinedFolder& root, const Manifest& manifest) {
  const std::string name(kTreeManifest);
  std::string text(kHeading);
  for (const auto& [path, mark] : manifest) text += fmt::format("{} {}\n", mark, path);
  if (root.KindOf(name) == Kind::kFile) root.RemoveFile(name);
  root.CreateFile(name, text);
}

}  // namespace

void FileTree::AddFolder(const std::string& path) {
  AddParents(path);
  entries_.try_emplace(path);
}

void FileTree::AddFile(const std::string& path, std::string text) {
  AddParents(path);
  entries_[path] = std::move(text);
}

void FileTree::AddParents(const std::string& path) {
  for (std::size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    entries_.try_emplace(path.substr(0, slash));
  }
}

void WriteTree(const FileTree& tree, const std::string& prefix) {
  const ConfinedFolder root(prefix);
  Manifest owned = ReadOwned(root);
  CheckNothingIsInTheWay(root, tree, owned);
  Manifest manifest = RemoveOwned(root, std::move(owned));

  // The manifest goes first, so that the next run can clear up after one that was cut short.
  std::vector<const FileTree::Entries::value_type*> missing;
  for (const auto& entry : tree.entries()) {
    if (!entry.second && root.KindOf(entry.first) == Kind::kFolder) continue;
    manifest[entry.first] = entry.second ? Fingerprint(*entry.second) : std::string(kFolderMark);
    missing.push_back(&entry);
  }
  WriteManifest(root, manifest);
  for (const auto* entry : missing) {
    if (const auto& [path, text] = *entry; text) {
      root.CreateFile(path, *text);
    } else {
      root.CreateFolder(path);
    }
  }
}

}  // namespace fakefleet
