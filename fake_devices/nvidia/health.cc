#include "fake_devices/nvidia/health.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>
#include <string>

namespace fakefleet {
namespace {

constexpr std::array kApplicationFaults{13, 31, 43, 45, 68, 109};

// Whether a comma-separated list of XIDs takes in `code`. "xids" is an older word for "all".
bool Covers(std::string list, std::int32_t code) {
  for (char& letter : list) {
    letter = letter == ',' ? ' ' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  std::istringstream words(list);
  for (std::string word; words >> word;) {
    if (word == "all" || word == "xids" || word == std::to_string(code)) return true;
  }
  return false;
}

}  // namespace

bool IsCriticalXid(const NvidiaGpus& gpus, std::int32_t code) {
  if (Covers(gpus.enabled_health_checks, code)) return true;
  return !Covers(gpus.disabled_health_checks, code) && std::ranges::count(kApplicationFaults, code) == 0;
}

}  // namespace fakefleet
