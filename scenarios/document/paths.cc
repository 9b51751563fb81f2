#include "scenarios/document/paths.h"

#include <filesystem>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

fs::path UnpackedName(const fs::path& path) {
  return ascii::Lowercase(path.extension().native()) == ".gz" ? path.stem() : path.filename();
}

}  // namespace

std::string FileIdentity(const std::string& path) {
  std::error_code error;
  const fs::path canonical = fs::canonical(path, error);
  return error ? path : canonical.string();
}

std::string PathBeside(const std::string& file, const std::string& path) { return fs::path(file).parent_path() / path; }

std::string FileStem(const std::string& path) {
  const fs::path whole(path);
  return UnpackedName(whole.has_filename() ? whole : whole.parent_path()).stem();
}

bool IsNamedAsManifest(const std::string& path) {
  const std::string extension = ascii::Lowercase(UnpackedName(path).extension().native());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

}  // namespace fakefleet
