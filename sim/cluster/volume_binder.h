#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/cluster/reach.h"
#include "sim/cluster/volume_claim.h"

namespace fakefleet {

// The first of a pod's waiting claims that would get no volume on a node.
struct VolumeShortfall {
  enum class Cause : std::uint8_t { kOtherNodeSelected, kNoFreeVolume, kOutsideTopologies, kNoCapacity };
  ClaimId claim;
  Cause cause;
};

// Gives claims their volumes, as the PersistentVolume controller and the provisioners do, but in no time. It knows
// which volumes are free, and how much capacity is left.
class VolumeBinder {
 public:
  // Both must outlive it.
  VolumeBinder(const Storage& storage, const Nodes& nodes);

  // Binds it if it need not wait for a pod, and has not been dumped unbound.
  VolumeClaim Admit(const PersistentVolumeClaim& stated);

  [[nodiscard]] std::optional<VolumeShortfall> ShortfallOn(NodeAs node, const VolumeClaims& claims,
                                                           std::span<const ClaimId> ids) const {
    std::vector<Offer> offers;
    return FindOffers(node, claims, ids, offers);
  }
  // Gives each of those that wait a volume on the node, or else none of them.
  void Assume(NodeId node, VolumeClaims& claims, std::span<const ClaimId> ids);
  // Makes an assumed claim wait again.
  void Revert(VolumeClaim& claim);
  // For a claim that is deleted. Its volume is freed unless it is to be retained.
  void Reclaim(const VolumeClaim& claim);

  // Whether what a waiting claim gets depends on what others have taken.
  [[nodiscard]] bool Competes(const VolumeClaim& claim) const;

 private:
  struct Offer {
    ClaimId claim;
    Amount size;
    const PersistentVolume* volume = nullptr;
    const StorageCapacity* capacity = nullptr;
  };
  struct Stock {
    ReachIndex<PersistentVolume> volumes;
    ReachIndex<StorageCapacity> capacities;
  };

  void BindAtOnce(VolumeClaim& claim, const std::string& key);
  void Take(VolumeClaim& claim, const PersistentVolume& volume);
  void GiveBack(const VolumeClaim& claim);

  [[nodiscard]] std::optional<VolumeShortfall> FindOffers(NodeAs node, const VolumeClaims& claims,
                                                          std::span<const ClaimId> ids,
                                                          std::vector<Offer>& offers) const;
  [[nodiscard]] const PersistentVolume* SmallestFree(const VolumeClaim& claim, NodeAs node,
                                                     std::span<const Offer> promised) const;
  [[nodiscard]] const StorageCapacity* CapacityFor(const VolumeClaim& claim, NodeAs node,
                                                   std::span<const Offer> promised) const;
  [[nodiscard]] bool IsFree(const PersistentVolume& volume) const;
  [[nodiscard]] const Stock& StockOf(const VolumeClaim& claim) const;
  [[nodiscard]] std::size_t PositionOf(const PersistentVolume& volume) const;
  [[nodiscard]] std::size_t PositionOf(const StorageCapacity& capacity) const;

  const Storage& storage_;
  const Nodes& nodes_;
  std::unordered_map<std::string_view, const PersistentVolume*> volumes_by_name_, volumes_by_claim_;
  std::map<std::string, Stock, std::less<>> stocks_;  // By class.
  Stock no_stock_;
  std::vector<bool> is_taken_;  // Parallel to the volumes.
  std::vector<Amount> used_;    // Parallel to the capacities.
};

}  // namespace fakefleet
