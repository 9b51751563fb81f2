#include "reports/files/claimed_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace fakefleet {

std::optional<ClaimedFile> ClaimedFile::Create(const std::filesystem::path& path, mode_t mode) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, mode);
  return descriptor < 0 && errno == EEXIST ? std::nullopt : Claim(path, descriptor);
}

std::optional<ClaimedFile> ClaimedFile::IfAbandoned(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  return descriptor < 0 && errno == ENOENT ? std::nullopt : Claim(path, descriptor);
}

ClaimedFile::~ClaimedFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<ClaimedFile> ClaimedFile::Claim(const std::filesystem::path& path, int descriptor) {
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path.string());
  ClaimedFile file(descriptor);
  // This kind of lock also keeps threads apart, and one byte of it is out of the way of SQLite's. A file system that
  // has no locks fails in another way, and is used without.
  struct flock first_byte{};
  first_byte.l_type = F_WRLCK;
  first_byte.l_len = 1;
  if (fcntl(descriptor, F_OFD_SETLK, &first_byte) != 0 && (errno == EAGAIN || errno == EACCES)) return std::nullopt;
  // Its last holder may have removed or renamed it since it was opened.
  struct stat opened{}, named{};
  if (fstat(descriptor, &opened) != 0 || lstat(path.c_str(), &named) != 0 || opened.st_ino != named.st_ino)
    return std::nullopt;
  return file;
}

}  // namespace fakefleet
