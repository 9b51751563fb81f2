#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "models/kube/pod_volume.h"

namespace fakefleet {

// The nodes whose labels match any of these. With none, it is every node.
using NodeReach = std::vector<LabelSelector>;

// The labels that VolumeZone compares: the two of today, and then their beta forms.
inline constexpr std::array<std::string_view, 4> kZoneLabels{kZoneLabel, "topology.kubernetes.io/region",
                                                             "failure-domain.beta.kubernetes.io/zone",
                                                             "failure-domain.beta.kubernetes.io/region"};

struct PersistentVolumeClaim {
  // As a dump shows it. Nothing has acted on a written claim yet.
  enum class Phase : std::uint8_t { kPending, kBound, kLost, kWritten };
  std::string namespace_name, name;
  ClaimSpec spec;
  Phase phase = Phase::kWritten;
  bool is_deleting = false;
  std::string selected_node;  // For which the scheduler has already asked for a volume.
};

struct PersistentVolume {
  std::string name, class_name;
  Labels labels;
  Labels zones;  // Those of them that are in kZoneLabels.
  AccessModes modes;
  Amount size;
  bool is_block = false;
  NodeReach reach;
  std::string driver;  // Its CSI driver, or the one that its in-tree plugin has been migrated to. May be empty.
  std::string claim;   // NAMESPACE/NAME of the claim that it is bound to or kept for.
  bool is_available = true;
  bool is_attached_in_tree = false;  // It is an iSCSI or Fibre Channel volume.
  bool is_retained = true;           // Once its claim is gone, no other gets it.
};

struct StorageClass {
  std::string provisioner;  // Empty if volumes are only made by hand.
  bool waits_for_consumer = false, retains_volumes = false;
  NodeReach allowed_topologies;
  // The labels in which a node must agree with the one that a volume was made for, if the input tells.
  std::optional<std::vector<std::string>> topology_keys;
  std::string topology_warning;  // For a run that comes to depend on which nodes reach a new volume.
};

struct CsiDriver {
  bool has_object = false;  // Without a CSIDriver object, Kubernetes goes by the defaults below.
  bool attaches = true;
  bool tracks_capacity = false;
  std::map<std::string, std::int32_t, std::less<>> most_volumes;  // By node, from the CSINodes.
};

struct StorageCapacity {
  std::string class_name;
  NodeReach reach;
  std::optional<Amount> total, largest_volume;
};

// The storage objects of an input.
struct Storage {
  std::vector<PersistentVolumeClaim> claims;
  std::vector<PersistentVolume> volumes;
  std::map<std::string, StorageClass, std::less<>> classes;
  std::map<std::string, CsiDriver, std::less<>> drivers;
  std::vector<StorageCapacity> capacities;
  // Kept only when the input is to be rendered: the objects in JSON, and the namespaces that they are in.
  std::vector<std::string> manifests;
  std::set<std::string> namespaces;
};

inline std::string ClaimKey(std::string_view namespace_name, std::string_view name) {
  return std::string(namespace_name).append("/").append(name);
}

}  // namespace fakefleet
