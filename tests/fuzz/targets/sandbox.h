#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace fakefleet::fuzz {

// While it lives, the working folder is a temporary one. That holds a file of each kind that a Scenario can name:
// nodes.yaml, pod.yaml, dump.json, trace.csv and fakedev.json.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  // The file is removed with this sandbox, so that no input depends on an earlier one.
  void Write(const std::string& name, std::string_view text);

 private:
  std::filesystem::path outside_;
  std::vector<std::string> written_;
};

// Whether a path in the text or in the settings could lead out of the working folder.
bool MayLeaveSandbox(std::string_view text, const std::vector<std::string>& settings);

}  // namespace fakefleet::fuzz
