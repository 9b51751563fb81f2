#include "scenarios/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>

#include "scenarios/document/byte_source.h"
#include "scenarios/document/document.h"
#include "scenarios/kube/tool_files.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

std::string LowerExtension(const fs::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

fs::path UnpackedName(const fs::path& path) { return LowerExtension(path) == ".gz" ? path.stem() : path.filename(); }

bool IsNamedAsManifest(const fs::path& path) {
  const std::string extension = LowerExtension(UnpackedName(path));
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

// One error in place of one for each of its templates.
bool RefuseChart(const fs::path& folder, Diagnostics& diagnostics) {
  if (!fs::exists(folder / "Chart.yaml")) return false;
  diagnostics.Error({.file = folder}, "this folder is a Helm chart, whose templates are no manifests yet",
                    std::string(kRenderChart));
  return true;
}

std::vector<std::string> ManifestsBelow(const std::string& folder, Diagnostics& diagnostics) {
  if (RefuseChart(folder, diagnostics)) return {};
  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const fs::path& path = entry->path();
    std::error_code broken_link;  // Whoever opens the file reports it.
    const bool is_hidden = path.filename().native().starts_with('.');
    if (!is_hidden && !entry->is_directory(broken_link)) {
      if (IsNamedAsManifest(path)) found.push_back(path);
    } else if (!is_hidden && entry->is_symlink()) {
      diagnostics.Warn({.file = path}, "a link to a folder is not followed; name it as an input if it counts");
    } else if (is_hidden || RefuseChart(path, diagnostics)) {
      entry.disable_recursion_pending();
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
    const std::size_t earlier_errors = diagnostics.error_count();
    std::vector<std::string> files = ManifestsBelow(path, diagnostics);
    if (files.empty() && diagnostics.error_count() == earlier_errors) {
      diagnostics.Error(named_at, "the folder holds no .yaml, .yml or .json file", "check the path");
    }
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
  return UnpackedName(whole.has_filename() ? whole : whole.parent_path()).stem();
}

std::optional<std::string> ReadSmallFile(const std::string& path, std::size_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  Digest digest = Digest::Unwanted();
  ByteSource source(file, digest);
  std::string text;
  try {
    for (std::string_view chunk = source.Peek(); !chunk.empty(); chunk = source.Peek()) {
      if (text.append(chunk).size() > most_bytes) return std::nullopt;
      source.Skip(chunk.size());
    }
  } catch (const MalformedText&) {
    return std::nullopt;
  }
  return text;
}

std::string PeekAtSmallFile(const std::string& path) {
  constexpr std::uintmax_t kSmallBytes = 16U << 20U;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  return error || size > kSmallBytes ? "" : ReadSmallFile(path, kSmallBytes).value_or("");
}

}  // namespace fakefleet
