#include "sim/cluster/volumes.h"

#include <algorithm>

namespace fakefleet {
namespace {

using ClaimState = VolumeClaim::State;

}  // namespace

Volumes::Volumes(const Storage& storage, const Nodes& nodes) : binder_(storage, nodes) {
  // Those that name their volume go first, so that no other takes it.
  for (const bool names_volume : {true, false}) {
    for (const PersistentVolumeClaim& stated : storage.claims) {
      if (stated.spec.volume_name.empty() == names_volume) continue;
      by_key_[ClaimKey(stated.namespace_name, stated.name)] = claims_.Add(binder_.Admit(stated));
    }
  }
}

ClaimId Volumes::Make(const PodVolume& source, const std::string& namespace_name, std::string name) {
  if (source.source == PodVolume::Source::kClaim) return claims_.Add({.name = std::move(name)});
  VolumeClaim claim = binder_.Admit({.namespace_name = namespace_name, .name = std::move(name), .spec = source.spec});
  if (claim.volume == nullptr) {
    const auto [entry, is_new] = stand_ins_.try_emplace({source.name, source.spec});
    if (is_new) {
      VolumeClaim stand_in = claim;
      stand_in.name = source.name;
      stand_in.is_stand_in = true;
      entry->second = claims_.Add(std::move(stand_in));
    }
    claim.stand_in = entry->second;
  }
  if (spare_.empty()) return claims_.Add(std::move(claim));
  const ClaimId id = spare_.back();
  spare_.pop_back();
  claims_[id] = std::move(claim);
  return id;
}

void Volumes::Add(PodId pod, const PodTemplate& spec, const std::string& namespace_name, const std::string& name) {
  // Only the scheduler binds a waiting claim, which for a pod that is dumped on its node it has done.
  Use& use = uses_[pod] = {.binds_claims = spec.node_name.empty() || HasMountedVolumes(spec)};
  for (const PodVolume& volume : spec.volumes) {
    const std::string claim_name = volume.ClaimNameFor(name);
    const std::string key = ClaimKey(namespace_name, claim_name);
    const bool is_ephemeral = volume.source == PodVolume::Source::kEphemeral;
    const auto known = by_key_.find(key);
    const bool exists = known != by_key_.end() && claims_[known->second].state != ClaimState::kMissing;
    const bool is_named = volume.source == PodVolume::Source::kClaim;
    if (!exists && is_named && volume.spec.is_unknown) continue;
    const bool is_new = known == by_key_.end() || (!exists && !is_named);
    const ClaimId id = is_new ? Make(volume, namespace_name, claim_name) : known->second;
    // Pods of one name may overlap, and each has its own ephemeral claim.
    if (is_ephemeral) {
      by_key_.erase(key);
      use.ephemeral.push_back(id);
    } else {
      by_key_[key] = id;
      if (is_named) claims_[id].stand_in = kNo<ClaimId>;  // It is not just one pod's.
    }
    if (std::ranges::find(use.claims, id) != use.claims.end()) continue;
    use.claims.push_back(id);
    ++claims_[id].pods_so_far;
  }
}

void Volumes::Remove(PodId pod) {
  const auto found = uses_.find(pod);
  if (found == uses_.end()) return;
  Unreserve(pod);
  for (const ClaimId id : found->second.ephemeral) {
    binder_.Reclaim(claims_[id]);
    if (claims_[id].stand_in != kNo<ClaimId>) spare_.push_back(id);
  }
  uses_.erase(found);
}

std::span<const ClaimId> Volumes::ClaimsOf(PodId pod) const {
  const auto found = uses_.find(pod);
  return found == uses_.end() ? std::span<const ClaimId>{} : found->second.claims;
}

std::vector<ClaimId> Volumes::RestrictingClaimsOf(PodId pod) const {
  std::vector<ClaimId> restricting;
  for (const ClaimId id : ClaimsOf(pod)) {
    const VolumeClaim& claim = claims_[id];
    // An ephemeral claim does not follow a pod that is made again elsewhere.
    const bool is_fresh = claim.stand_in != kNo<ClaimId> &&
                          (claim.state != ClaimState::kBound || claims_[claim.stand_in].state == ClaimState::kBound ||
                           std::ranges::count(uses_.at(pod).ephemeral, id) > 0);
    const ClaimId shown = is_fresh ? claim.stand_in : id;
    if (Restricts(claims_[shown])) restricting.push_back(shown);
  }
  return restricting;
}

bool Volumes::Restricts(const VolumeClaim& claim) const {
  if (claim.state < ClaimState::kWaiting || claim.is_for_one_pod() || claim.counts_against_limit()) return true;
  if (claim.state == ClaimState::kBound) {
    return !claim.reach.empty() || (claim.volume != nullptr && !claim.volume->zones.empty());
  }
  const StorageClass& storage_class = *claim.storage_class;
  return storage_class.provisioner.empty() || !storage_class.allowed_topologies.empty() || Competes(claim) ||
         (claim.is_open() && (!claim.selected_node.empty() || !claim.TopologyKeys().empty()));
}

void Volumes::Reserve(PodId pod, NodeId node) {
  const auto found = uses_.find(pod);
  if (found == uses_.end()) return;
  Use& use = found->second;
  use.is_booked = true;
  for (const ClaimId id : use.claims) ++claims_[id].booked_pods;
  if (use.binds_claims) binder_.Assume(node, claims_, use.claims);
}

void Volumes::Unreserve(PodId pod) {
  const auto found = uses_.find(pod);
  if (found == uses_.end() || !std::exchange(found->second.is_booked, false)) return;
  for (const ClaimId id : found->second.claims) {
    VolumeClaim& claim = claims_[id];
    if (--claim.booked_pods == 0 && claim.state == ClaimState::kAssumed) binder_.Revert(claim);
  }
}

void Volumes::Commit(PodId pod) {
  for (const ClaimId id : ClaimsOf(pod)) {
    if (claims_[id].state == ClaimState::kAssumed) claims_[id].state = ClaimState::kBound;
  }
}

}  // namespace fakefleet
