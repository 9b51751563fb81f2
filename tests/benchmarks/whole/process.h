#pragma once

#include <string>
#include <vector>

namespace fakefleet {

struct Cost {
  double cpu_s = 0, wall_s = 0, peak_mib = 0;
};

// A folder that is removed with all that is in it, in which the real program is run.
class Workbench {
 public:
  Workbench();
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;
  ~Workbench();

  [[nodiscard]] std::string PathOf(const std::string& name) const { return folder_ + "/" + name; }
  void Write(const std::string& name, const std::string& text) const;
  void Remove(const std::string& name) const;
  // Throws if the program fails.
  [[nodiscard]] Cost Run(std::vector<std::string> arguments) const;

 private:
  std::string folder_;
};

}  // namespace fakefleet
