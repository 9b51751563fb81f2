#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "models/kube/storage.h"
#include "sim/cluster/pod.h"

namespace fakefleet {

// A PersistentVolumeClaim, as it stands in a run.
struct VolumeClaim {
  enum class State : std::uint8_t {
    kMissing,
    kLost,
    kDeleting,
    kUnbound,  // It should have been bound at once, and nothing will bind it.
    kWaiting,  // For its first consumer.
    kAssumed,  // It has a volume for as long as a pod that uses it is booked.
    kBound,
  };

  std::string name;
  ClaimSpec spec;
  State state = State::kMissing;
  const StorageClass* storage_class = nullptr;
  std::string selected_node;

  const PersistentVolume* volume = nullptr;   // Null if it has none, or one that was provisioned in the run.
  const StorageCapacity* capacity = nullptr;  // That the latter was taken from.
  NodeId provisioned_for = kNo<NodeId>;       // The node of its first pod, if it waited for that.
  NodeReach reach;
  const std::pair<const std::string, CsiDriver>* driver = nullptr;  // Null unless it has or gets a CSI volume.

  // Claims that one template makes for different pods are alike until they are bound, so shapes hold one in their
  // stead.
  ClaimId stand_in = kNo<ClaimId>;
  bool is_stand_in = false;
  std::uint32_t pods_so_far = 0, booked_pods = 0;

  // Whether booking some other pod can change what it allows.
  [[nodiscard]] bool is_open() const { return !is_stand_in && (state == State::kWaiting || state == State::kAssumed); }
  [[nodiscard]] bool is_for_one_pod() const {
    return !is_stand_in && spec.modes.contains(AccessMode::kReadWriteOncePod);
  }
  [[nodiscard]] bool counts_against_limit() const { return driver != nullptr && !driver->second.most_volumes.empty(); }

  // The labels in which a node must agree with the one that its volume is provisioned for. Where the input does not
  // tell, a disk stays in its zone, and a shared file system reaches every node. Requires a class.
  [[nodiscard]] std::vector<std::string> TopologyKeys() const {
    if (storage_class->topology_keys) return *storage_class->topology_keys;
    return AllowsManyNodes(spec.modes) ? std::vector<std::string>{} : std::vector{std::string(kZoneLabel)};
  }
};

// Whether a dump shows the pod on its node, where it is taken as it stands.
inline bool HasMountedVolumes(const PodTemplate& pod) { return !pod.volumes.empty() && pod.volumes.front().is_mounted; }

using VolumeClaims = IdVector<ClaimId, VolumeClaim>;

}  // namespace fakefleet
