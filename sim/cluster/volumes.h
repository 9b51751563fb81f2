#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sim/cluster/volume_binder.h"

namespace fakefleet {

// The claims of a run, and the pods that use them. A booking binds the pod's waiting claims in a way that its release
// undoes, and the pod's bind makes that last.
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

  [[nodiscard]] std::optional<VolumeShortfall> ShortfallOn(NodeAs node, std::span<const ClaimId> claims) const {
    return binder_.ShortfallOn(node, claims_, claims);
  }
  [[nodiscard]] bool Competes(const VolumeClaim& claim) const { return binder_.Competes(claim); }

 private:
  struct Use {
    std::vector<ClaimId> claims;
    std::vector<ClaimId> ephemeral;  // Those of them that go with the pod.
    bool binds_claims = false, is_booked = false;
  };

  ClaimId Make(const PodVolume& source, const std::string& namespace_name, std::string name);
  [[nodiscard]] bool Restricts(const VolumeClaim& claim) const;

  VolumeBinder binder_;
  VolumeClaims claims_;
  std::vector<ClaimId> spare_;  // Of ephemeral claims that are gone, and that no shape has held.
  std::unordered_map<std::string, ClaimId> by_key_;
  std::map<std::pair<std::string, ClaimSpec>, ClaimId> stand_ins_;
  std::unordered_map<PodId, Use> uses_;
};

}  // namespace fakefleet
