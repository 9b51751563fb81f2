#include "scenarios/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> ManifestsBelow(const std::string& folder) {
  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const fs::path extension = entry->path().extension();
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if ((extension == ".yaml" || extension == ".yml" || extension == ".json") && !entry->is_directory()) {
      found.push_back(entry->path());
    }
  }
  std::sort(found.begin(), found.end());
  return {found.begin(), found.end()};
}

}  // namespace

std::vector<std::string> ListFiles(const std::string& path, const Location& named_at, Diagnostics& diagnostics) {
  try {
    const fs::file_status status = fs::status(path);
    if (!fs::exists(status)) {
      diagnostics.Error(named_at,
                        named_at.file == path ? "no such file or folder" : "no such file or folder: " + Quote(path),
                        "check the path");
      return {};
    }
    if (!fs::is_directory(status)) return {path};
    std::vector<std::string> files = ManifestsBelow(path);
    if (files.empty()) diagnostics.Error(named_at, "the folder holds no .yaml, .yml or .json file", "check the path");
    return files;
  } catch (const fs::filesystem_error& error) {
    diagnostics.Error(named_at, "cannot be read: " + error.code().message(), "check the path and its permissions");
    return {};
  }
}

std::string FileIdentity(const std::string& path) {
  std::error_code error;
  const fs::path canonical = fs::canonical(path, error);
  return error ? path : canonical.string();
}

std::string PathBeside(const std::string& file, const std::string& path) { return fs::path(file).parent_path() / path; }

std::string FileStem(const std::string& path) {
  const fs::path whole(path);
  return (whole.has_filename() ? whole : whole.parent_path()).stem();
}

std::string PeekAtSmallFile(const std::string& path) {
  constexpr std::uintmax_t kSmallBytes = 16U << 20U;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size > kSmallBytes) return {};
  std::string text(size, ' ');
  std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text));
  return text;
}

}  // namespace fakefleet
