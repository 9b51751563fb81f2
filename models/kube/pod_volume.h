#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "models/core/amount.h"
#include "models/kube/labels.h"

namespace fakefleet {

enum class AccessMode : std::uint8_t { kReadWriteOnce, kReadOnlyMany, kReadWriteMany, kReadWriteOncePod };
using AccessModes = std::set<AccessMode>;

inline bool AllowsManyNodes(const AccessModes& modes) {
  return modes.contains(AccessMode::kReadOnlyMany) || modes.contains(AccessMode::kReadWriteMany);
}

// What a PersistentVolumeClaim asks for.
struct ClaimSpec {
  std::optional<std::string> class_name;  // Absent only until the default class has been filled in.
  AccessModes modes;
  Amount size;
  bool is_block = false;
  std::optional<LabelSelector> selector;
  std::string volume_name;
  bool is_unknown = false;  // The input lacks the objects that would say what it gets, so every node can mount it.
  auto operator<=>(const ClaimSpec&) const = default;
};

// A volume of a pod that has a claim behind it.
struct PodVolume {
  enum class Source : std::uint8_t {
    kClaim,          // One that exists by itself.
    kEphemeral,      // One that is made for the pod, and goes with it.
    kClaimTemplate,  // A StatefulSet's: it is made for the first pod of that name, and outlives it.
  };
  Source source = Source::kClaim;
  std::string name;
  std::string claim_name;   // With kClaim.
  ClaimSpec spec;           // Of a claim that has to be made. With kClaim, `is_unknown` says that it may be absent.
  bool is_mounted = false;  // A dump shows the pod on its node.
  std::string manifest;     // Of `spec`, in JSON. Kept only when the input is to be rendered.

  [[nodiscard]] std::string ClaimNameFor(const std::string& pod) const {
    if (source == Source::kClaim) return claim_name;
    return source == Source::kEphemeral ? pod + '-' + name : name + '-' + pod;
  }
  bool operator==(const PodVolume&) const = default;
};

}  // namespace fakefleet
