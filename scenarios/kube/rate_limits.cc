#include "scenarios/kube/rate_limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "models/core/ascii.h"
#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

constexpr double kHighestRate = 1e12;

void ReadRateSettings(const Field& settings, const ProgramInfo& program, RequestRate& rate) {
  const Field qps = settings[program.qps_key];
  rate.per_second = qps.Number(-kHighestRate, kHighestRate).value_or(rate.per_second);
  if (rate.per_second == 0) qps.Error("at 0 no request would ever go out", "give a rate above 0, or -1 for no limit");
  rate.burst = static_cast<std::int32_t>(
      settings[program.burst_key].Integer(1, std::numeric_limits<std::int32_t>::max()).value_or(rate.burst));
}

struct ProgramImage {
  std::string_view name;  // The start of the image's, after its registry and folders.
  Program program{};
};
constexpr auto kProgramImages = std::to_array<ProgramImage>({{"kube-controller-manager", Program::kControllerManager},
                                                             {"training-operator", Program::kTrainingOperator},
                                                             {"mpi-operator", Program::kMpiOperator},
                                                             {"vc-scheduler", Program::kVolcanoScheduler},
                                                             {"vc-controller-manager", Program::kVolcanoControllers}});

// Go's flags take one dash or two, and their value after `=` or as the next word. The last one counts.
std::optional<double> NumericFlag(const Field& container, std::string_view flag) {
  std::optional<double> value;
  bool is_next = false;
  const auto warn_unread = [flag](const Field& item) {
    item.Warn(
        fmt::format("--{} is not read, since its value is no plain number or it is inside a script; state the limit in "
                    "the Scenario's controlPlane",
                    flag));
  };
  for (const Field& list : {container["command"], container["args"]}) {
    for (const Field& item : list.IsList() ? list.Items() : std::vector<Field>{}) {
      const auto read = [&](std::string_view text) {
        value = ascii::ParseDouble(text);
        if (!value) warn_unread(item);
      };
      std::string_view word = item.IsNumber() ? item.Scalar().value_or("") : QuietText(item);
      if (std::exchange(is_next, false)) read(word);
      if (word.find(' ') != std::string_view::npos && word.find(flag) != std::string_view::npos) warn_unread(item);
      word.remove_prefix(std::min(word.find_first_not_of('-'), word.size()));
      if (word.substr(0, word.find('=')) != flag) continue;
      is_next = word == flag;
      if (!is_next) read(word.substr(flag.size() + 1));
    }
  }
  return value;
}

void ReadFlags(const Field& container, RequestRate& rate) {
  const double qps = NumericFlag(container, "kube-api-qps").value_or(0);
  if (qps != 0 && std::abs(qps) <= kHighestRate) rate.per_second = qps;
  const double burst = NumericFlag(container, "kube-api-burst").value_or(0);
  if (burst >= 1 && burst <= std::numeric_limits<std::int32_t>::max()) rate.burst = static_cast<std::int32_t>(burst);
}

}  // namespace

// Zero stands for the default, in both fields.
void ReadClientConnection(const Field& field, RequestRate& rate) {
  field.DoubtKeysBut({"kubeconfig", "acceptContentTypes", "contentType", "qps", "burst"});
  if (const double qps = field["qps"].Number(-kHighestRate, kHighestRate).value_or(0); qps != 0) rate.per_second = qps;
  if (const std::int32_t burst = ReadInt32(field["burst"], 0).value_or(0); burst != 0) rate.burst = burst;
}

bool ReadKueueConfigMap(const Field& config_map, ControlPlaneLimits& limits) {
  if (!config_map["data"].IsMap()) return false;
  // Other operators use the same key.
  const Field entry = config_map["data"]["controller_manager_config.yaml"];
  if (QuietText(entry).find("config.kueue.x-k8s.io/") == std::string_view::npos) return false;
  if (const std::optional<Document> configuration = entry.Embedded())
    ReadClientConnection(Field(*configuration, entry.diagnostics())["clientConnection"], limits[Program::kKueue]);
  return true;
}

void ReadProgramFlags(const Field& object, std::string_view name, ControlPlaneLimits& limits) {
  // The name spares a look at the containers of all the other pods in a dump.
  const auto is_in_name = [name](std::string_view word) { return name.find(word) != std::string_view::npos; };
  if (!is_in_name("controller") && !is_in_name("scheduler") && !is_in_name("operator")) return;
  const Field spec = object["spec"]["template"] ? object["spec"]["template"]["spec"] : object["spec"];
  for (const Field& container : spec["containers"].Items()) {
    std::string_view image = QuietText(container["image"]);
    image.remove_prefix(image.rfind('/') + 1);
    for (const ProgramImage& known : kProgramImages) {
      if (image.starts_with(known.name)) ReadFlags(container, limits[known.program]);
    }
  }
}

void ReadControlPlaneSettings(const Field& field, ControlPlaneLimits& limits) {
  constexpr double kSlowest = 1e-3, kFastest = 1e6;
  if (!field.IsMap()) return;
  std::vector<std::string_view> keys{kSchedulerSpeedKey};
  for (std::size_t i = 0; i < kPrograms.size(); ++i) {
    keys.insert(keys.end(), {kPrograms.at(i).qps_key, kPrograms.at(i).burst_key});
    ReadRateSettings(field, kPrograms.at(i), limits.rates.at(i));
  }
  limits.scheduler_speed = field[kSchedulerSpeedKey].Number(kSlowest, kFastest).value_or(1);
  field.RefuseKeysBut(keys);
}

}  // namespace fakefleet
