#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/kube/pod.h"

namespace fakefleet {

// The only key that counts pods that have ended.
inline constexpr std::string_view kPodObjects = "count/pods";

struct QuotaScope {
  enum class Name : std::uint8_t {
    kTerminating,
    kNotTerminating,
    kBestEffort,
    kNotBestEffort,
    kPriorityClass,
    kCrossNamespacePodAffinity,
    kVolumeAttributesClass,  // It matches claims, and no pod.
  };
  Name name = Name::kTerminating;
  Requirement of_class{.op = SelectorOperator::kExists};  // For kPriorityClass.
};

// A ResourceQuota, with only the keys that limit pods.
struct NamespaceQuota {
  std::string name;
  Resources hard;       // By key, such as requests.cpu.
  Resources unseen;     // What a dump's status.used counts beyond the pods of the input.
  Resources uncounted;  // What those pods use beyond it.
  std::vector<QuotaScope> scopes;

  [[nodiscard]] bool Covers(const PodTemplate& pod) const;
  // What a pod that it covers, and that has not ended, uses of each of its keys. There are no zeros.
  [[nodiscard]] Resources UseOf(const PodTemplate& pod) const;
  // "limits.cpu for: a,b; memory for: a", if the pod's containers omit what it requires. Otherwise empty.
  [[nodiscard]] std::string Unstated(const PodTemplate& pod) const;
};

// The resource that a key counts: cpu for limits.cpu. Absent for a key that limits no pod.
std::optional<std::string_view> ResourceOfQuotaKey(std::string_view key);

// A dump's pods are counted whatever they ask for, and their sum must not overflow.
inline Amount DumpedUse(Amount amount) { return std::min(amount, kLargestAmount / 1024); }

// An amount of one of a quota's keys, as the API server prints it.
std::string QuotaQuantity(std::string_view key, Amount amount);

}  // namespace fakefleet
