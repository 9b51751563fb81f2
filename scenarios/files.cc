#include "scenarios/files.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "scenarios/document/byte_source.h"
#include "scenarios/document/document.h"
#include "scenarios/document/paths.h"
#include "scenarios/document/read.h"
#include "scenarios/kube/tool_files.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

// One error in place of one for each of its templates.
bool RefuseChart(const fs::path& folder, Diagnostics& diagnostics) {
  if (!fs::exists(folder / "Chart.yaml")) return false;
  diagnostics.Error({.file = folder}, "this folder is a Helm chart, whose templates are no manifests yet",
                    std::string(kRenderChart));
  return true;
}

constexpr auto kKustomizationNames = std::to_array({"kustomization.yaml", "kustomization.yml", "Kustomization"});

// Finds the files that paths stand for.
class FileLister {
 public:
  FileLister(Diagnostics& diagnostics, InputLog& log) : diagnostics_(&diagnostics), log_(&log) {}

  void Add(const fs::path& path, const Location& named_at) try {
    const fs::file_status status = fs::status(path);
    if (!fs::exists(status)) {
      diagnostics_->Error(
          named_at,
          named_at.file == path ? "no such file or folder" : "no such file or folder: " + Quote(path.native()),
          "check the path");
    } else if (fs::is_directory(status)) {
      AddFolder(path, named_at);
    } else if (std::ranges::count(kKustomizationNames, path.filename()) == 0 || !Follow(path, named_at)) {
      files_.push_back(path);
    }
  } catch (const fs::filesystem_error& error) {
    diagnostics_->Error(named_at, "cannot be read: " + error.code().message(), "check the path and its permissions");
  }

  [[nodiscard]] std::vector<std::string> files() && { return std::move(files_); }

 private:
  void AddFolder(const fs::path& folder, const Location& named_at) {
    const auto follow = [&](const char* name) { return Follow(folder / name, named_at); };
    if (std::ranges::any_of(kKustomizationNames, follow) || RefuseChart(folder, *diagnostics_)) return;
    const std::set<fs::directory_entry> entries(fs::directory_iterator(folder), {});
    for (const fs::directory_entry& entry : entries) {
      const fs::path& path = entry.path();
      std::error_code broken_link;  // Whoever opens the file reports it.
      if (path.filename().native().starts_with('.')) continue;
      if (!entry.is_directory(broken_link)) {
        if (IsNamedAsManifest(path)) files_.push_back(path);
      } else if (entry.is_symlink()) {
        diagnostics_->Warn({.file = path}, "a link to a folder is not followed; name it as an input if it counts");
      } else {
        AddFolder(path, named_at);
      }
    }
  }

  // Adds what a kustomization lists, once. Returns false if there is no such file, or it holds something else.
  bool Follow(const fs::path& file, const Location& named_at) {
    if (!fs::is_regular_file(file)) return false;
    const auto [is_open, is_new] = followed_.try_emplace(FileIdentity(file), true);
    if (!is_new) {
      if (is_open->second) diagnostics_->Error(named_at, "kustomizations list each other", "remove this entry");
      return true;
    }
    const std::optional<std::vector<KustomizationEntry>> entries = EntriesOf(file);
    if (!entries) {
      followed_.erase(is_open);
      return false;
    }
    for (const auto& [path, place] : *entries) Add(PathBeside(file, path), place);
    is_open->second = false;
    return true;
  }

  [[nodiscard]] std::optional<std::vector<KustomizationEntry>> EntriesOf(const fs::path& file) const {
    const std::string text = PeekAtSmallFile(file, *log_);
    ByteSource source(text);
    std::optional<std::vector<KustomizationEntry>> entries{std::in_place};
    ReadObjects(source, file, *diagnostics_, [&](const Field& object, std::string_view /*implied_kind*/) {
      entries = IsKustomization(object) ? std::optional(ReadKustomization(object)) : std::nullopt;
    });
    return entries;
  }

  Diagnostics* diagnostics_;
  InputLog* log_;
  std::vector<std::string> files_;
  std::map<std::string, bool> followed_;  // By FileIdentity: whether its entries are still being added.
};

}  // namespace

std::vector<std::string> ListFiles(const std::string& path, const Location& named_at, Diagnostics& diagnostics,
                                   InputLog& log) {
  const std::size_t earlier_errors = diagnostics.error_count();
  FileLister lister(diagnostics, log);
  lister.Add(path, named_at);
  std::vector<std::string> files = std::move(lister).files();
  if (files.empty() && diagnostics.error_count() == earlier_errors) {
    diagnostics.Error(named_at, "the folder holds no .yaml, .yml or .json file, or its kustomization lists none",
                      "check the path");
  }
  return files;
}

std::string PeekAtSmallFile(const std::string& path, InputLog& log) {
  constexpr std::uintmax_t kSmallBytes = 16U << 20U;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  return error || size > kSmallBytes ? "" : ReadSmallFile(path, kSmallBytes, log).value_or("");
}

}  // namespace fakefleet
