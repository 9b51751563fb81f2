#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "fake_devices/intel/gpu_plugin.h"
#include "fake_devices/intel/labels.h"
#include "models/core/nearest.h"
#include "scenarios/document/field.h"
#include "scenarios/hardware/daemon_reach.h"
#include "scenarios/hardware/intel.h"
#include "scenarios/text/shell_words.h"

namespace fakefleet {
namespace {

// The plugin's own, and then klog's.
constexpr auto kIntelSwitches = std::to_array<std::string_view>(
    {"enable-monitoring", "resource-manager", "health-management", "wsl", "add_dir_header", "alsologtostderr",
     "logtostderr", "one_output", "skip_headers", "skip_log_headers"});
constexpr auto kIntelValueFlags = std::to_array<std::string_view>(
    {"shared-dev-num", "allocation-policy", "monitoring-mode", "allow-ids", "deny-ids", "prefix", "bypath",
     "xpumd-endpoint", "temp-limit", "gpu-temp-limit", "memory-temp-limit", "v", "vmodule", "log_backtrace_at",
     "log_dir", "log_file", "log_file_max_size", "stderrthreshold"});

std::optional<std::size_t> PositionAmong(std::span<const std::string_view> words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional<std::size_t>(found - words.begin());
}

// Reads as Go's flag package does.
class IntelArgsReader {
 public:
  IntelArgsReader(const Field& container, IntelRelease release)
      : container_(container), release_(release), flags_(release.Defaults()) {}

  IntelPluginFlags Read() && {
    words_ = container_["command"].Items();
    if (!words_.empty() && !QuietText(words_[next_++]).ends_with("intel_gpu_device_plugin")) {
      AssumeOfPools(container_["command"],
                    "Intel's GPU plugin is started by another program, so its flags are left out",
                    "give them as the container's args, with no command");
      return flags_;
    }
    for (const Field& word : container_["args"].Items()) words_.push_back(word);
    while (next_ < words_.size() && !flags_.fault && ReadFlag()) {
    }
    return flags_;
  }

 private:
  // With each $(NAME) replaced by a value that the container states, as the kubelet does.
  [[nodiscard]] std::string Expanded(const Field& word) const {
    std::string text(word.IsMap() || word.IsList() ? "" : word.Scalar().value_or(""));
    if (text.find("$(") == std::string::npos) return text;
    for (const Field& variable : container_["env"].Items()) {
      const std::string reference = fmt::format("$({})", QuietText(variable["name"]));
      const std::size_t at = text.find(reference);
      if (at != std::string::npos && variable["value"].IsText())
        text.replace(at, reference.size(), QuietText(variable["value"]));
    }
    return text;
  }

  // Returns whether more flags may follow.
  bool ReadFlag() {
    const Field& word = words_[next_++];
    const std::string text = Expanded(word);
    if (text.size() < 2 || text.front() != '-' || text == "--") {
      word.Warn("Intel's GPU plugin ignores its arguments from here on, as this is no flag; write -FLAG=VALUE");
      return false;
    }
    const std::size_t start = text.starts_with("--") ? 2 : 1;
    const std::size_t equals = text.find('=');
    const std::string name = text.substr(start, equals - start);
    const bool is_switch = PositionAmong(kIntelSwitches, name).has_value();
    if (!is_switch && !PositionAmong(kIntelValueFlags, name)) {
      Exit(word, "flag provided but not defined", AdviceOnFlag(name));
    } else if (name == "resource-manager" && !release_.has_resource_manager()) {
      Exit(word, "flag provided but not defined: -resource-manager",
           "it went in v0.34, so remove it or use image 0.32.1");
    } else if (equals != std::string::npos || is_switch) {
      Take(word, name, equals == std::string::npos ? "true" : text.substr(equals + 1));
    } else if (next_ < words_.size()) {
      Take(word, name, Expanded(words_[next_++]));
    } else {
      Exit(word, "flag needs an argument: -" + name, "give it one");
    }
    return true;
  }

  static std::string AdviceOnFlag(std::string_view name) {
    const std::string_view first_word = name.substr(0, name.find(' '));
    std::optional<std::string> meant = Nearest(first_word, kIntelValueFlags);
    if (!meant) meant = Nearest(first_word, kIntelSwitches);
    if (!meant) return "remove it";
    return *meant == first_word ? fmt::format("write -{}=VALUE, with no space", *meant)
                                : fmt::format("did you mean -{}?", *meant);
  }

  void Take(const Field& word, const std::string& name, const std::string& value) {
    if (value.find("$(") != std::string::npos) {
      if (name == "v" || name == "prefix") return;
      AssumeOfPools(word, fmt::format("the value of -{} is not in the manifest, so the flag is left out", name),
                    "write it in");
    } else if (!Set(word, name, value)) {
      Exit(word, "invalid value for flag -" + name, "correct it");
    }
  }

  // Returns whether the plugin takes the value.
  bool Set(const Field& word, std::string_view name, const std::string& value) {
    const auto set = [](auto& flag, const auto& parsed) {
      if (parsed) flag = static_cast<std::remove_reference_t<decltype(flag)>>(*parsed);
      return parsed.has_value();
    };
    using Names = std::vector<std::string_view>;
    if (name == "shared-dev-num") return SetShares(word, value);
    if (name == "allocation-policy")
      return set(flags_.allocation_policy, PositionAmong(Names{"none", "balanced", "packed"}, value));
    if (name == "monitoring-mode") return set(flags_.monitoring_mode, PositionAmong(Names{"single", "split"}, value));
    if (name == "enable-monitoring") return set(flags_.enable_monitoring, ParseGoBool(value));
    if (name == "resource-manager") return set(flags_.resource_manager, ParseGoBool(value));
    if (name == "allow-ids") return set(flags_.allow_ids, SplitDeviceIds(value));
    if (name == "deny-ids") return set(flags_.deny_ids, SplitDeviceIds(value));
    if (name == "wsl" && ParseGoBool(value) == true) {
      AssumeOfPools(word, "-wsl is left out, so the cards are not offered as gpu.intel.com/dxg", "remove it");
    } else if (name == "xpumd-endpoint" || (name == "health-management" && ParseGoBool(value) == true)) {
      word.Warn(fmt::format("-{} is left out: a card fails only when the Scenario says so", name));
    }
    return !PositionAmong(kIntelSwitches, name) || ParseGoBool(value).has_value();
  }

  bool SetShares(const Field& word, const std::string& value) {
    char* end = nullptr;
    const std::int64_t shares = std::strtoll(value.c_str(), &end, 0);  // In Go too, 010 is 8.
    if (value.empty() || value.front() == ' ' || *end != '\0') return false;
    if (shares > kMostIntelShares) {
      AssumeOfPools(word, fmt::format("-shared-dev-num is taken as {}, the most that is modelled", kMostIntelShares),
                    "lower it");
    }
    flags_.shared_dev_num = static_cast<std::int32_t>(std::clamp<std::int64_t>(shares, 0, kMostIntelShares));
    return true;
  }

  void Exit(const Field& word, std::string_view message, std::string fix) {
    const std::string path = word.Path();
    flags_.fault = {fmt::format("it exits at its {}: {}", path.substr(path.rfind('.') + 1), message), std::move(fix)};
  }

  Field container_;
  IntelRelease release_;
  IntelPluginFlags flags_;
  std::vector<Field> words_;
  std::size_t next_ = 0;
};

}  // namespace

std::optional<std::vector<std::string>> SplitDeviceIds(std::string_view list) {
  std::vector<std::string> ids;
  for (std::size_t start = 0; !list.empty() && start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    std::string& id = ids.emplace_back(list.substr(start, end - start));
    std::erase(id, ' ');
    if (!IsPciDeviceId(id)) return std::nullopt;
    start = end + 1;
  }
  return ids;
}

IntelPluginFlags ReadIntelArgs(const Field& container, IntelRelease release) {
  return IntelArgsReader(container, release).Read();
}

}  // namespace fakefleet
