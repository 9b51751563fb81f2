#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/kube/storage.h"
#include "sim/cluster/pod.h"
#include "sim/cluster/reach.h"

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
  std::string_view selected_node;

  const PersistentVolume* volume = nullptr;   // Null if it has none, or one that was provisioned in the run.
  const StorageCapacity* capacity = nullptr;  // That the latter was taken from.
  NodeReach reach;
  const std::pair<const std::string, CsiDriver>* driver = nullptr;  // Null if the input says nothing of it.

  // Claims that one template makes for different pods are alike until they are bound, so shapes hold one in their
  // stead.
  ClaimId stand_in = kNo<ClaimId>;
  bool is_stand_in = false;
  std::uint32_t booked_pods = 0;
  // Of a volume that one node can attach at a time.
  NodeId attached_to = kNo<NodeId>;
  std::uint32_t mounts = 0;

  // Whether booking some other pod can change what it allows.
  [[nodiscard]] bool is_open() const { return !is_stand_in && (state == State::kWaiting || state == State::kAssumed); }
  [[nodiscard]] bool is_for_one_pod() const {
    return !is_stand_in && spec.modes.contains(AccessMode::kReadWriteOncePod);
  }
  [[nodiscard]] bool counts_against_limit() const { return driver != nullptr && !driver->second.most_volumes.empty(); }
};

// The claims of a run and the volumes that they are bound to. It does the work of the PersistentVolume controller and
// of the provisioners, at once. A booking binds the pod's waiting claims in a way that its release undoes, and the
// pod's bind makes that last.
class Volumes {
 public:
  // Both must outlive it.
  Volumes(const Storage& storage, const Nodes& nodes);

  [[nodiscard]] const VolumeClaim& operator[](ClaimId id) const { return claims_[id]; }

  // For a new pod that has volumes, and for every pod that goes, before its release.
  void Add(PodId pod, const PodTemplate& spec, const std::string& namespace_name, const std::string& name);
  void Remove(PodId pod);
  [[nodiscard]] std::span<const ClaimId> ClaimsOf(PodId pod) const;
  // For its shape: those of its claims that may keep it off some node.
  [[nodiscard]] std::vector<ClaimId> RestrictingClaimsOf(PodId pod) const;

  // Only Cluster calls these.
  void Reserve(PodId pod, NodeId node);
  void Unreserve(PodId pod);

  // The pod is bound to its node, so its claims keep their volumes.
  void Commit(PodId pod);

  // Why a bound pod's containers cannot be created yet.
  struct MountFailure {
    std::string reason, message;
    bool is_certain = true;  // Otherwise the input does not tell, and the volumes have been mounted.
  };
  std::optional<MountFailure> Mount(PodId pod, NodeId node);

  // The first of the waiting claims that would get no volume on the node.
  struct Shortfall {
    enum class Cause : std::uint8_t { kOtherNodeSelected, kNoFreeVolume, kOutsideTopologies, kNoCapacity };
    ClaimId claim;
    Cause cause;
  };
  [[nodiscard]] std::optional<Shortfall> ShortfallOn(NodeAs node, std::span<const ClaimId> claims) const {
    std::vector<Offer> offers;
    return Supply(node, claims, offers);
  }
  // Whether what a waiting claim gets depends on what others have taken.
  [[nodiscard]] bool Competes(const VolumeClaim& claim) const;

 private:
  struct Offer {
    ClaimId claim;
    const PersistentVolume* volume = nullptr;
    const StorageCapacity* capacity = nullptr;
  };
  struct Stock {
    ReachIndex<PersistentVolume> volumes;
    ReachIndex<StorageCapacity> capacities;
  };
  struct Use {
    std::vector<ClaimId> claims;
    std::vector<ClaimId> ephemeral;  // Those of them that go with the pod.
    bool is_dumped = false, skips_scheduler = false, is_booked = false, is_mounted = false;
  };

  [[nodiscard]] VolumeClaim NewClaim(std::string name, const ClaimSpec& spec) const;
  void AddStated(const PersistentVolumeClaim& stated);
  ClaimId Make(const PodVolume& source, const std::string& key, std::string name);
  void BindAtOnce(VolumeClaim& claim, const std::string& key);
  void Provision(VolumeClaim& claim) const;
  void Take(VolumeClaim& claim, const PersistentVolume& volume);
  void GiveBack(const VolumeClaim& claim);

  [[nodiscard]] bool IsFree(const PersistentVolume& volume) const;
  [[nodiscard]] const Stock& StockOf(const VolumeClaim& claim) const;
  [[nodiscard]] bool Restricts(const VolumeClaim& claim) const;
  [[nodiscard]] std::optional<Shortfall> Supply(NodeAs node, std::span<const ClaimId> claims,
                                                std::vector<Offer>& offers) const;
  [[nodiscard]] const PersistentVolume* SmallestFree(const VolumeClaim& claim, NodeAs node,
                                                     std::span<const Offer> promised) const;
  [[nodiscard]] const StorageCapacity* CapacityFor(const VolumeClaim& claim, NodeAs node,
                                                   std::span<const Offer> promised) const;
  [[nodiscard]] std::size_t PositionOf(const PersistentVolume& volume) const;
  [[nodiscard]] std::size_t PositionOf(const StorageCapacity& capacity) const;

  const Storage& storage_;
  const Nodes& nodes_;
  IdVector<ClaimId, VolumeClaim> claims_;
  std::vector<ClaimId> spare_;  // Of ephemeral claims that are gone, and that no shape has held.
  std::unordered_map<std::string, ClaimId> by_key_;
  std::map<std::pair<std::string, ClaimSpec>, ClaimId> stand_ins_;
  std::unordered_map<std::string_view, const PersistentVolume*> volumes_by_name_, volumes_by_claim_;
  std::map<std::string, Stock, std::less<>> stocks_;  // By class.
  Stock no_stock_;
  std::vector<bool> is_taken_;  // Parallel to the volumes.
  std::vector<Amount> used_;    // Parallel to the capacities.
  std::unordered_map<PodId, Use> uses_;
};

}  // namespace fakefleet
