#include "tests/fuzz/targets/sandbox.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "models/core/check.h"
#include "scenarios/document/input_file.h"
#include "scenarios/document/read.h"

namespace fakefleet::fuzz {
namespace {

namespace fs = std::filesystem;

class Folder {
 public:
  Folder() : path_(fs::absolute(fs::temp_directory_path() / "fakefleet-fuzz-XXXXXX")) {
    Check(mkdtemp(path_.data()) != nullptr, "a temporary folder can be made");
    fs::copy(FAKEFLEET_SOURCE_DIR "/tests/fuzz/sandbox", path_);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path_); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// The fields that the readers take as paths, or as lists of them.
constexpr auto kPathKeys =
    std::to_array<std::string_view>({"include", "template", "trace", "replay", "fakedev", "prefix"});

bool LeadsOut(const Document& document, ValueId id, bool is_path = false) {
  is_path |= std::ranges::find(kPathKeys, document.Key(id)) != kPathKeys.end();
  const std::string_view text = document.Text(id);
  if (is_path && (text.starts_with('/') || text.find("..") != std::string_view::npos)) return true;
  for (const ValueId member : document.MembersOf(id)) {
    if (LeadsOut(document, member, is_path && document.Type(id) == ValueType::kList)) return true;
  }
  return false;
}

}  // namespace

Sandbox::Sandbox() : outside_(fs::current_path()) {
  static const Folder folder;
  fs::current_path(folder.path());
}

Sandbox::~Sandbox() {
  for (const std::string& name : written_) fs::remove(name);
  fs::current_path(outside_);
}

void Sandbox::Write(const std::string& name, std::string_view text) {
  written_.push_back(name);
  std::ofstream(name, std::ios::binary) << text;
}

bool MayLeaveSandbox(std::string_view text, const std::vector<std::string>& settings) {
  Diagnostics ignored;
  // A setting may find its place in any document, so its value is judged as a path whatever it is for.
  bool leads_out = std::ranges::any_of(settings, [&](const std::string& setting) {
    const std::optional<Document> value = ParseDocument(setting.substr(setting.find('=') + 1), {}, ignored);
    return value && LeadsOut(*value, kRootValue, /*is_path=*/true);
  });
  // From a stream, as the loader does, so that it is decoded in the same way.
  std::istringstream stream{std::string(text)};
  InputLog().Read(stream, "input", ignored, [&](ByteSource& source) {
    ReadObjects(source, "input", ignored, [&](const Field& object, std::string_view /*implied_kind*/) {
      leads_out |= LeadsOut(object.Copy(), kRootValue);
    });
  });
  return leads_out;
}

}  // namespace fakefleet::fuzz
