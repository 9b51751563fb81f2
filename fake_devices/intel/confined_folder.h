#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace fakefleet {

// A folder that no operation can leave: each step of a path is opened on its own, and a link is never followed.
// Paths are relative to it. Failures are thrown as std::system_error.
class ConfinedFolder {
 public:
  enum class Kind : std::uint8_t { kAbsent, kFolder, kFile, kLink, kOther };

  // Creates the folder if need be, and waits until no other process holds it.
  explicit ConfinedFolder(std::string path);
  ConfinedFolder(const ConfinedFolder&) = delete;
  ConfinedFolder& operator=(const ConfinedFolder&) = delete;
  ~ConfinedFolder();

  // Whether the path is made of plain names. Every other member requires that.
  static bool StaysInside(std::string_view path);

  // What lies behind a link or a file is absent.
  [[nodiscard]] Kind KindOf(const std::string& path) const;
  [[nodiscard]] std::string Read(const std::string& path) const;
  // The whole path, for a message.
  [[nodiscard]] std::string Show(std::string_view path) const;

  // Both fail if the path is taken.
  void CreateFolder(const std::string& path) const;
  void CreateFile(const std::string& path, std::string_view text) const;

  void RemoveFile(const std::string& path) const;
  [[nodiscard]] bool RemoveFolderIfEmpty(const std::string& path) const;

 private:
  class Descriptor;

  // The folder that holds `path`. If it cannot be reached, errno says why.
  [[nodiscard]] Descriptor OpenParent(const std::string& path) const;
  [[noreturn]] void Fail(std::string_view action, std::string_view path) const;

  std::string path_;
  std::unique_ptr<Descriptor> root_;
};

}  // namespace fakefleet
