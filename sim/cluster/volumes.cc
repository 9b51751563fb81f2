#include "sim/cluster/volumes.h"

#include <fmt/format.h>

#include <algorithm>

namespace fakefleet {
namespace {

using ClaimState = VolumeClaim::State;

template <typename Map>
const typename Map::value_type* EntryIn(const Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &*found;
}

bool IsLargeEnough(const PersistentVolume& volume, const ClaimSpec& spec) {
  return volume.size >= spec.size && volume.is_block == spec.is_block &&
         std::ranges::includes(volume.modes, spec.modes);
}

bool Satisfies(const PersistentVolume& volume, const ClaimSpec& spec) {
  return IsLargeEnough(volume, spec) && volume.class_name == spec.class_name &&
         (!spec.selector || spec.selector->Matches(volume.labels));
}

bool TracksCapacity(const VolumeClaim& claim) {
  return claim.driver != nullptr && claim.driver->second.tracks_capacity;
}

// Where the input does not tell, a disk stays in its zone, and a shared file system reaches every node.
std::vector<std::string> TopologyKeysOf(const VolumeClaim& claim) {
  if (claim.storage_class->topology_keys) return *claim.storage_class->topology_keys;
  return AllowsManyNodes(claim.spec.modes) ? std::vector<std::string>{} : std::vector{std::string(kZoneLabel)};
}

bool AttachesToOneNode(const VolumeClaim& claim) {
  if (claim.driver != nullptr && claim.driver->second.attaches == false) return false;
  if (claim.volume == nullptr) return !claim.spec.is_unknown && !AllowsManyNodes(claim.spec.modes);
  return !claim.volume->driver.empty() && !AllowsManyNodes(claim.volume->modes);
}

}  // namespace

Volumes::Volumes(const Storage& storage, const Nodes& nodes)
    : storage_(storage), nodes_(nodes), is_taken_(storage.volumes.size()), used_(storage.capacities.size()) {
  for (const PersistentVolume& volume : storage.volumes) {
    volumes_by_name_.emplace(volume.name, &volume);
    if (!volume.is_available) continue;
    if (volume.claim.empty()) {
      stocks_[volume.class_name].volumes.Add(volume);
    } else {
      volumes_by_claim_.emplace(volume.claim, &volume);
    }
  }
  for (const StorageCapacity& capacity : storage.capacities) stocks_[capacity.class_name].capacities.Add(capacity);
  // Those that name their volume go first, so that no other takes it.
  for (const bool names_volume : {true, false}) {
    for (const PersistentVolumeClaim& stated : storage.claims) {
      if (stated.spec.volume_name.empty() != names_volume) AddStated(stated);
    }
  }
}

VolumeClaim Volumes::NewClaim(std::string name, const ClaimSpec& spec) const {
  VolumeClaim claim{.name = std::move(name), .spec = spec, .state = ClaimState::kUnbound};
  if (const auto* known = EntryIn(storage_.classes, spec.class_name.value_or(""))) {
    claim.storage_class = &known->second;
    claim.driver = EntryIn(storage_.drivers, known->second.provisioner);
    if (known->second.waits_for_consumer && spec.volume_name.empty()) claim.state = ClaimState::kWaiting;
  }
  if (spec.is_unknown) claim.state = ClaimState::kBound;
  return claim;
}

void Volumes::AddStated(const PersistentVolumeClaim& stated) {
  using Phase = PersistentVolumeClaim::Phase;
  const std::string key = ClaimKey(stated.namespace_name, stated.name);
  VolumeClaim claim = NewClaim(stated.name, stated.spec);
  claim.selected_node = stated.selected_node;
  const auto* named = EntryIn(volumes_by_name_, stated.spec.volume_name);
  if (stated.phase == Phase::kBound && named != nullptr) {
    Take(claim, *named->second);
  } else if (stated.phase == Phase::kWritten) {
    BindAtOnce(claim, key);
    Provision(claim);
  }
  if (stated.is_deleting) claim.state = ClaimState::kDeleting;
  if (stated.phase == Phase::kLost) claim.state = ClaimState::kLost;
  by_key_[key] = claims_.Add(std::move(claim));
}

// To the volume that it names or that is kept for it. Otherwise, unless it waits, to the free one that wastes least.
void Volumes::BindAtOnce(VolumeClaim& claim, const std::string& key) {
  const ClaimSpec& spec = claim.spec;
  const PersistentVolume* chosen = nullptr;
  if (!spec.volume_name.empty()) {
    const auto* named = EntryIn(volumes_by_name_, spec.volume_name);
    if (named == nullptr || !IsFree(*named->second)) return;
    const PersistentVolume& volume = *named->second;
    if (volume.claim.empty() ? Satisfies(volume, spec) : volume.claim == key) chosen = &volume;
  } else if (const auto* kept = EntryIn(volumes_by_claim_, key);
             kept != nullptr && IsFree(*kept->second) && IsLargeEnough(*kept->second, spec)) {
    chosen = kept->second;
  } else if (claim.state == ClaimState::kUnbound) {
    const auto waste = [](const PersistentVolume* volume) { return std::pair(volume->modes.size(), volume->size); };
    for (const PersistentVolume* volume : StockOf(claim).volumes.items()) {
      if (IsFree(*volume) && Satisfies(*volume, spec) && (chosen == nullptr || waste(volume) < waste(chosen))) {
        chosen = volume;
      }
    }
  }
  if (chosen != nullptr) Take(claim, *chosen);
}

// For a claim that does not wait. Nothing says which of the allowed zones it would get, so it has them all.
void Volumes::Provision(VolumeClaim& claim) const {
  if (claim.state != ClaimState::kUnbound || !claim.spec.volume_name.empty()) return;
  if (claim.storage_class == nullptr || claim.storage_class->provisioner.empty()) return;
  claim.state = ClaimState::kBound;
  claim.reach = claim.storage_class->allowed_topologies;
}

void Volumes::Take(VolumeClaim& claim, const PersistentVolume& volume) {
  is_taken_[PositionOf(volume)] = true;
  claim.volume = &volume;
  claim.reach = volume.reach;
  if (claim.state == ClaimState::kAssumed) return;  // It keeps the driver by which the scheduler has counted it.
  claim.state = ClaimState::kBound;
  claim.driver = EntryIn(storage_.drivers, volume.driver);
}

void Volumes::GiveBack(const VolumeClaim& claim) {
  if (claim.volume != nullptr) is_taken_[PositionOf(*claim.volume)] = false;
  if (claim.capacity != nullptr) used_[PositionOf(*claim.capacity)] -= claim.spec.size;
}

ClaimId Volumes::Make(const PodVolume& source, const std::string& key, std::string name) {
  if (source.source == PodVolume::Source::kClaim) return claims_.Add({.name = std::move(name)});
  VolumeClaim claim = NewClaim(std::move(name), source.spec);
  BindAtOnce(claim, key);
  Provision(claim);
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
  Use& use = uses_[pod] = {.skips_scheduler = !spec.node_name.empty()};
  for (const PodVolume& volume : spec.volumes) {
    use.is_dumped |= volume.is_mounted;
    const std::string claim_name = volume.ClaimNameFor(name);
    const std::string key = ClaimKey(namespace_name, claim_name);
    const bool is_ephemeral = volume.source == PodVolume::Source::kEphemeral;
    const auto known = by_key_.find(key);
    const bool exists = known != by_key_.end() && claims_[known->second].state != ClaimState::kMissing;
    const bool is_named = volume.source == PodVolume::Source::kClaim;
    if (!exists && is_named && volume.spec.is_unknown) continue;
    const bool is_new = known == by_key_.end() || (!exists && !is_named);
    const ClaimId id = is_new ? Make(volume, key, claim_name) : known->second;
    // Pods of one name may overlap, and each has its own ephemeral claim.
    if (is_ephemeral) {
      by_key_.erase(key);
      use.ephemeral.push_back(id);
    } else {
      by_key_[key] = id;
      if (is_named) claims_[id].stand_in = kNo<ClaimId>;  // It is not just one pod's.
    }
    if (std::ranges::find(use.claims, id) == use.claims.end()) use.claims.push_back(id);
  }
}

void Volumes::Remove(PodId pod) {
  const auto found = uses_.find(pod);
  if (found == uses_.end()) return;
  Unreserve(pod);
  const Use& use = found->second;
  for (const ClaimId id : use.claims) claims_[id].mounts -= use.is_mounted ? 1 : 0;
  for (const ClaimId id : use.ephemeral) {
    const VolumeClaim& claim = claims_[id];
    if (claim.volume == nullptr || !claim.volume->is_retained) GiveBack(claim);
    if (claim.stand_in != kNo<ClaimId>) spare_.push_back(id);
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
         (claim.is_open() && (!claim.selected_node.empty() || !TopologyKeysOf(claim).empty()));
}

bool Volumes::Competes(const VolumeClaim& claim) const {
  return TracksCapacity(claim) || !StockOf(claim).volumes.items().empty();
}

void Volumes::Reserve(PodId pod, NodeId node) {
  const auto found = uses_.find(pod);
  if (found == uses_.end()) return;
  Use& use = found->second;
  use.is_booked = true;
  for (const ClaimId id : use.claims) ++claims_[id].booked_pods;
  // Only the scheduler binds a waiting claim, which for a pod of a dump it has done.
  if (use.skips_scheduler && !use.is_dumped) return;
  std::vector<Offer> offers;
  if (Supply({node, nodes_.KindIdOf(node)}, use.claims, offers)) return;
  for (const Offer& offer : offers) {
    VolumeClaim& claim = claims_[offer.claim];
    claim.state = ClaimState::kAssumed;
    if (offer.volume != nullptr) {
      Take(claim, *offer.volume);
      continue;
    }
    claim.capacity = offer.capacity;
    if (claim.capacity != nullptr) used_[PositionOf(*claim.capacity)] += claim.spec.size;
    LabelSelector topology;
    for (std::string& key : TopologyKeysOf(claim)) {
      auto value = nodes_.Label(node, key);
      if (value) topology.requirements.push_back({.key = std::move(key), .values = {std::move(*value)}});
    }
    if (!topology.requirements.empty()) claim.reach = {std::move(topology)};
  }
}

void Volumes::Unreserve(PodId pod) {
  const auto found = uses_.find(pod);
  if (found == uses_.end() || !std::exchange(found->second.is_booked, false)) return;
  for (const ClaimId id : found->second.claims) {
    VolumeClaim& claim = claims_[id];
    if (--claim.booked_pods > 0 || claim.state != ClaimState::kAssumed) continue;
    GiveBack(claim);
    claim.state = ClaimState::kWaiting;
    claim.volume = nullptr;
    claim.capacity = nullptr;
    claim.reach.clear();
  }
}

void Volumes::Commit(PodId pod) {
  for (const ClaimId id : ClaimsOf(pod)) {
    if (claims_[id].state == ClaimState::kAssumed) claims_[id].state = ClaimState::kBound;
  }
}

std::optional<Volumes::MountFailure> Volumes::Mount(PodId pod, NodeId node) {
  const auto found = uses_.find(pod);
  if (found == uses_.end()) return std::nullopt;
  Use& use = found->second;
  std::optional<MountFailure> failure;
  for (const ClaimId id : use.is_dumped ? std::span<const ClaimId>{} : use.claims) {
    const VolumeClaim& claim = claims_[id];
    const auto failed = [&](const char* reason, std::string_view why, bool is_certain = true) {
      return MountFailure{reason, fmt::format("the claim {} {}", claim.name, why), is_certain};
    };
    if (claim.state == ClaimState::kMissing) return failed("FailedMount", "does not exist");
    if (claim.state == ClaimState::kWaiting && use.skips_scheduler) {
      return failed("FailedMount",
                    "waits for the scheduler to bind it, which nodeName skips; select the node by its hostname label");
    }
    if (claim.state != ClaimState::kBound) return failed("FailedMount", "is not bound");
    if (!Reaches(claim.reach, nodes_, {node, nodes_.KindIdOf(node)})) {
      return failed("FailedMount", "has a volume that this node cannot reach");
    }
    if (claim.mounts > 0 && claim.attached_to != node && AttachesToOneNode(claim)) {
      failure = failed("FailedAttachVolume",
                       fmt::format("has a ReadWriteOnce volume that is attached to {}; pods on several nodes need "
                                   "ReadWriteMany or ReadOnlyMany",
                                   nodes_.Name(claim.attached_to)),
                       claim.driver != nullptr && claim.driver->second.attaches.has_value());
      if (failure->is_certain) return failure;
    }
  }
  use.is_mounted = true;
  for (const ClaimId id : use.claims) {
    if (claims_[id].mounts++ == 0) claims_[id].attached_to = node;
  }
  return failure;
}

// The smallest claim chooses first. A free volume is preferred to a new one.
std::optional<Volumes::Shortfall> Volumes::Supply(NodeAs node, std::span<const ClaimId> claims,
                                                  std::vector<Offer>& offers) const {
  for (const ClaimId id : claims) {
    if (claims_[id].state == ClaimState::kWaiting) offers.push_back({id});
  }
  std::ranges::stable_sort(offers, {}, [this](const Offer& offer) { return claims_[offer.claim].spec.size; });
  for (Offer& offer : offers) {
    using enum Shortfall::Cause;
    const VolumeClaim& claim = claims_[offer.claim];
    if (claim.selected_node.empty()) {
      offer.volume = SmallestFree(claim, node, offers);
      if (offer.volume != nullptr) continue;
    } else if (claim.selected_node != nodes_.Name(node.node)) {
      return Shortfall{offer.claim, kOtherNodeSelected};
    }
    if (claim.storage_class->provisioner.empty()) return Shortfall{offer.claim, kNoFreeVolume};
    if (!Reaches(claim.storage_class->allowed_topologies, nodes_, node)) {
      return Shortfall{offer.claim, kOutsideTopologies};
    }
    if (!TracksCapacity(claim)) continue;
    offer.capacity = CapacityFor(claim, node, offers);
    if (offer.capacity == nullptr) return Shortfall{offer.claim, kNoCapacity};
  }
  return std::nullopt;
}

const PersistentVolume* Volumes::SmallestFree(const VolumeClaim& claim, NodeAs node,
                                              std::span<const Offer> promised) const {
  const PersistentVolume* smallest = nullptr;
  StockOf(claim).volumes.ForEachAt(nodes_, node, [&](const PersistentVolume& volume) {
    if (!IsFree(volume) || !Satisfies(volume, claim.spec)) return;
    if (std::ranges::find(promised, &volume, &Offer::volume) != promised.end()) return;
    if (smallest == nullptr || volume.size < smallest->size) smallest = &volume;
  });
  return smallest;
}

// A driver publishes less capacity for every volume that it makes.
const StorageCapacity* Volumes::CapacityFor(const VolumeClaim& claim, NodeAs node,
                                            std::span<const Offer> promised) const {
  const StorageCapacity* found = nullptr;
  StockOf(claim).capacities.ForEachAt(nodes_, node, [&](const StorageCapacity& capacity) {
    Amount needed = used_[PositionOf(capacity)] + claim.spec.size;
    for (const Offer& offer : promised) {
      if (offer.capacity == &capacity) needed += claims_[offer.claim].spec.size;
    }
    const bool holds = (!capacity.total || needed <= *capacity.total) &&
                       (!capacity.largest_volume || claim.spec.size <= *capacity.largest_volume);
    if (found == nullptr && holds) found = &capacity;
  });
  return found;
}

bool Volumes::IsFree(const PersistentVolume& volume) const {
  return volume.is_available && !is_taken_[PositionOf(volume)];
}

const Volumes::Stock& Volumes::StockOf(const VolumeClaim& claim) const {
  const auto* stock = EntryIn(stocks_, claim.spec.class_name.value_or(""));
  return stock == nullptr ? no_stock_ : stock->second;
}

std::size_t Volumes::PositionOf(const PersistentVolume& volume) const {
  return static_cast<std::size_t>(&volume - storage_.volumes.data());
}

std::size_t Volumes::PositionOf(const StorageCapacity& capacity) const {
  return static_cast<std::size_t>(&capacity - storage_.capacities.data());
}

}  // namespace fakefleet
