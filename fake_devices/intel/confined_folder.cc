#include "fake_devices/intel/confined_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "models/core/check.h"

namespace fakefleet {
namespace {

constexpr int kAsFolder = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
constexpr mode_t kFileMode = 0644;
constexpr mode_t kFolderMode = 0755;

const char* LastName(const std::string& path) { return path.c_str() + (path.rfind('/') + 1); }

}  // namespace

class ConfinedFolder::Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    const int cause = errno;
    if (number_ >= 0) close(number_);
    errno = cause;
  }

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

ConfinedFolder::ConfinedFolder(std::string path) : path_(std::move(path)) {
  std::error_code error;
  std::filesystem::create_directories(path_, error);
  if (error) throw std::system_error(error, "cannot create " + path_);
  root_ = std::make_unique<Descriptor>(open(path_.c_str(), kAsFolder));
  if (!*root_) Fail("open", "");
  // Some network file systems have no locks. Nothing is overwritten without one either.
  flock(root_->number(), LOCK_EX);
}

ConfinedFolder::~ConfinedFolder() = default;

bool ConfinedFolder::StaysInside(std::string_view path) {
  const std::string enclosed = fmt::format("/{}/", path);
  const auto lacks = [&enclosed](std::string_view part) { return enclosed.find(part) == std::string::npos; };
  return lacks("//") && lacks("/./") && lacks("/../") && path.find('\0') == std::string_view::npos;
}

ConfinedFolder::Descriptor ConfinedFolder::OpenParent(const std::string& path) const {
  Check(StaysInside(path), "a path is made of plain names");
  Descriptor folder(openat(root_->number(), ".", kAsFolder));
  std::size_t start = 0;
  for (std::size_t slash = path.find('/'); folder && slash != std::string::npos; slash = path.find('/', start)) {
    folder = Descriptor(openat(folder.number(), path.substr(start, slash - start).c_str(), kAsFolder | O_NOFOLLOW));
    start = slash + 1;
  }
  return folder;
}

ConfinedFolder::Kind ConfinedFolder::KindOf(const std::string& path) const {
  const Descriptor parent = OpenParent(path);
  struct stat status{};
  if (!parent || fstatat(parent.number(), LastName(path), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) return Kind::kAbsent;
    Fail("look at", path);
  }
  if (S_ISDIR(status.st_mode)) return Kind::kFolder;
  if (S_ISREG(status.st_mode)) return Kind::kFile;
  return S_ISLNK(status.st_mode) ? Kind::kLink : Kind::kOther;
}

std::string ConfinedFolder::Read(const std::string& path) const {
  const Descriptor parent = OpenParent(path);
  const Descriptor file(parent ? openat(parent.number(), LastName(path), O_RDONLY | O_NOFOLLOW | O_CLOEXEC) : -1);
  if (!file) Fail("read", path);
  std::string text;
  std::array<char, 4096> chunk{};
  while (const ssize_t size = read(file.number(), chunk.data(), chunk.size())) {
    if (size < 0) Fail("read", path);
    text.append(chunk.data(), static_cast<std::size_t>(size));
  }
  return text;
}

std::string ConfinedFolder::Show(std::string_view path) const { return std::filesystem::path(path_) / path; }

void ConfinedFolder::CreateFolder(const std::string& path) const {
  const Descriptor parent = OpenParent(path);
  if (!parent || mkdirat(parent.number(), LastName(path), kFolderMode) != 0) Fail("create", path);
}

void ConfinedFolder::CreateFile(const std::string& path, std::string_view text) const {
  const Descriptor parent = OpenParent(path);
  constexpr int kAsNewFile = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  const Descriptor file(parent ? openat(parent.number(), LastName(path), kAsNewFile, kFileMode) : -1);
  if (!file) Fail("create", path);
  while (!text.empty()) {
    const ssize_t size = write(file.number(), text.data(), text.size());
    if (size < 0) {
      // Half a file would pass for someone else's.
      const int cause = errno;
      unlinkat(parent.number(), LastName(path), 0);
      errno = cause;
      Fail("write", path);
    }
    text.remove_prefix(static_cast<std::size_t>(size));
  }
}

void ConfinedFolder::RemoveFile(const std::string& path) const {
  const Descriptor parent = OpenParent(path);
  if (!parent || unlinkat(parent.number(), LastName(path), 0) != 0) Fail("remove", path);
}

bool ConfinedFolder::RemoveFolderIfEmpty(const std::string& path) const {
  const Descriptor parent = OpenParent(path);
  return parent && unlinkat(parent.number(), LastName(path), AT_REMOVEDIR) == 0;
}

void ConfinedFolder::Fail(std::string_view action, std::string_view path) const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} {}", action, Show(path)));
}

}  // namespace fakefleet
