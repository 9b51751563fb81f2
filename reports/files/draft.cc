#include "reports/files/draft.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

void Require(bool has_succeeded) {
  if (!has_succeeded) throw std::system_error(errno, std::generic_category());
}

fs::path DraftPath(const fs::path& target) {
  constexpr std::size_t kLongestStem = 200;  // The whole must still be a file's name.
  return target.parent_path() / ("." + target.filename().string().substr(0, kLongestStem) + ".fakefleet-draft");
}

void RemoveAbandoned(const fs::path& draft) {
  if (const auto claim = ClaimedFile::IfAbandoned(draft)) Require(unlink(draft.c_str()) == 0);
}

// Not every file system can, and by now the file is in place, so a failure is not reported.
void SyncFolder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

fs::path FollowLinks(const std::string& path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path file = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks && fs::is_symlink(file, error); ++links)
    file = file.parent_path() / fs::read_symlink(file, error);
  const fs::path plain = fs::weakly_canonical(file, error);
  return error ? file : plain;
}

Draft::Draft(const std::string& target, mode_t mode, const WaitHooks& hooks)
    : target_(FollowLinks(target)), path_(DraftPath(target_)) {
  const auto claim = [&] {
    RemoveAbandoned(path_);
    file_ = ClaimedFile::Create(path_, mode);
    return file_.has_value();
  };
  if (!AwaitTurn(target, hooks, claim))
    throw std::system_error(std::make_error_code(std::errc::device_or_resource_busy));
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) fchmod(file_->descriptor(), old.st_mode & ACCESSPERMS);
}

Draft::~Draft() {
  if (file_) unlink(path_.c_str());
}

void Draft::RemoveIfAbandoned(const std::string& target) noexcept try {
  RemoveAbandoned(DraftPath(FollowLinks(target)));
} catch (const std::exception&) {
  return;  // Another user's draft is in nobody's way.
}

void Draft::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file_->descriptor(), bytes.data(), bytes.size());
    Require(written >= 0);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void Draft::Publish() {
  Require(fsync(file_->descriptor()) == 0);
  Require(std::rename(path_.c_str(), target_.c_str()) == 0);
  file_.reset();
  SyncFolder(target_.parent_path());
}

}  // namespace fakefleet
