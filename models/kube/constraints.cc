#include "models/kube/constraints.h"

#include <algorithm>
#include <array>

namespace fakefleet {

std::string_view Name(TaintEffect effect) {
  constexpr std::array<std::string_view, 3> kNames{"NoSchedule", "PreferNoSchedule", "NoExecute"};
  return kNames[static_cast<std::size_t>(effect)];
}

bool Toleration::Tolerates(const Taint& taint) const {
  return (!effect || *effect == taint.effect) && (key.empty() || key == taint.key) &&
         (any_value || value == taint.value);
}

bool AnyTolerates(std::span<const Toleration> tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& t) { return t.Tolerates(taint); });
}

void AddDefaultTolerations(std::vector<Toleration>& tolerations) {
  for (const std::string_view key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    const bool is_stated = std::ranges::any_of(tolerations, [&](const Toleration& t) {
      return (t.key.empty() || t.key == key) && t.effect.value_or(TaintEffect::kNoExecute) == TaintEffect::kNoExecute;
    });
    if (is_stated) continue;
    tolerations.push_back({.key = std::string(key),
                           .any_value = true,
                           .effect = TaintEffect::kNoExecute,
                           .length = std::chrono::minutes{5}});
  }
}

std::vector<Toleration> DaemonTolerations(bool host_network) {
  std::vector<Toleration> tolerations;
  const auto tolerate = [&tolerations](const std::string& condition, TaintEffect effect) {
    tolerations.push_back({.key = "node.kubernetes.io/" + condition, .any_value = true, .effect = effect});
  };
  for (const char* condition : {"not-ready", "unreachable"}) tolerate(condition, TaintEffect::kNoExecute);
  for (const char* condition : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    tolerate(condition, TaintEffect::kNoSchedule);
  }
  if (host_network) tolerate("network-unavailable", TaintEffect::kNoSchedule);
  return tolerations;
}

bool KeepsDaemonOff(const Taint& taint, std::span<const Toleration> tolerations) {
  return taint.effect != TaintEffect::kPreferNoSchedule && !AnyTolerates(tolerations, taint) &&
         !AnyTolerates(DaemonTolerations(/*host_network=*/false), taint);
}

}  // namespace fakefleet
