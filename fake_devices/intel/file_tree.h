#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace fakefleet {

// Files and folders by their relative paths. Every folder comes before what it holds.
class FileTree {
 public:
  // A folder has no text.
  using Entries = std::map<std::string, std::optional<std::string>>;

  // Both add the folders on the way.
  void AddFolder(const std::string& path);
  void AddFile(const std::string& path, std::string text);

  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  void AddParents(const std::string& path);

  Entries entries_;
};

// The tree cannot be written without harm to something else. The text says what to do.
class TreeRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Lists, under the prefix, what WriteTree has made there.
inline constexpr std::string_view kTreeManifest = ".fakefleet-devices";

// Writes the tree under `prefix`, in place of the one that it wrote there before. It removes only files that are still
// as it wrote them and its own empty folders, and follows no link below the prefix. If anything else is in the way, it
// throws TreeRefused before it changes anything. A failure to write is a std::system_error.
void WriteTree(const FileTree& tree, const std::string& prefix);

}  // namespace fakefleet
