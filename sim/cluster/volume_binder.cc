#include "sim/cluster/volume_binder.h"

#include <algorithm>
#include <utility>

namespace fakefleet {
namespace {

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

// For a claim that does not wait. Nothing says which of the allowed zones it would get, so it has them all.
void ProvisionAtOnce(VolumeClaim& claim) {
  if (claim.state != VolumeClaim::State::kUnbound || !claim.spec.volume_name.empty()) return;
  if (claim.storage_class == nullptr || claim.storage_class->provisioner.empty()) return;
  claim.state = VolumeClaim::State::kBound;
  claim.reach = claim.storage_class->allowed_topologies;
}

}  // namespace

VolumeBinder::VolumeBinder(const Storage& storage, const Nodes& nodes)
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
}

VolumeClaim VolumeBinder::Admit(const PersistentVolumeClaim& stated) {
  using Phase = PersistentVolumeClaim::Phase;
  const ClaimSpec& spec = stated.spec;
  VolumeClaim claim{
      .name = stated.name, .spec = spec, .state = VolumeClaim::State::kUnbound, .selected_node = stated.selected_node};
  if (const auto* known = EntryIn(storage_.classes, spec.class_name.value_or(""))) {
    claim.storage_class = &known->second;
    claim.driver = EntryIn(storage_.drivers, known->second.provisioner);
    if (known->second.waits_for_consumer && spec.volume_name.empty()) claim.state = VolumeClaim::State::kWaiting;
  }
  if (spec.is_unknown) claim.state = VolumeClaim::State::kBound;
  const auto* named = EntryIn(volumes_by_name_, spec.volume_name);
  if (stated.phase == Phase::kBound && named != nullptr) {
    Take(claim, *named->second);
  } else if (stated.phase == Phase::kWritten) {
    BindAtOnce(claim, ClaimKey(stated.namespace_name, stated.name));
    ProvisionAtOnce(claim);
  }
  if (stated.is_deleting) claim.state = VolumeClaim::State::kDeleting;
  if (stated.phase == Phase::kLost) claim.state = VolumeClaim::State::kLost;
  return claim;
}

// To the volume that it names or that is kept for it. Otherwise, unless it waits, to the free one that wastes least.
void VolumeBinder::BindAtOnce(VolumeClaim& claim, const std::string& key) {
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
  } else if (claim.state == VolumeClaim::State::kUnbound) {
    const auto waste = [](const PersistentVolume* volume) { return std::pair(volume->modes.size(), volume->size); };
    for (const PersistentVolume* volume : StockOf(claim).volumes.items()) {
      if (IsFree(*volume) && Satisfies(*volume, spec) && (chosen == nullptr || waste(volume) < waste(chosen))) {
        chosen = volume;
      }
    }
  }
  if (chosen != nullptr) Take(claim, *chosen);
}

void VolumeBinder::Take(VolumeClaim& claim, const PersistentVolume& volume) {
  is_taken_[PositionOf(volume)] = true;
  claim.volume = &volume;
  claim.reach = volume.reach;
  // An assumed claim keeps the driver by which the scheduler has counted it.
  if (claim.state == VolumeClaim::State::kAssumed) return;
  claim.state = VolumeClaim::State::kBound;
  claim.driver = EntryIn(storage_.drivers, volume.driver);
}

void VolumeBinder::GiveBack(const VolumeClaim& claim) {
  if (claim.volume != nullptr) is_taken_[PositionOf(*claim.volume)] = false;
  if (claim.capacity != nullptr) used_[PositionOf(*claim.capacity)] -= claim.spec.size;
}

void VolumeBinder::Assume(NodeId node, VolumeClaims& claims, std::span<const ClaimId> ids) {
  std::vector<Offer> offers;
  if (FindOffers({node, nodes_.KindIdOf(node)}, claims, ids, offers)) return;
  for (const Offer& offer : offers) {
    VolumeClaim& claim = claims[offer.claim];
    claim.state = VolumeClaim::State::kAssumed;
    if (offer.volume != nullptr) {
      Take(claim, *offer.volume);
      continue;
    }
    claim.provisioned_for = node;
    claim.capacity = offer.capacity;
    if (claim.capacity != nullptr) used_[PositionOf(*claim.capacity)] += claim.spec.size;
    LabelSelector topology;
    for (std::string& key : claim.TopologyKeys()) {
      auto value = nodes_.Label(node, key);
      if (value) topology.requirements.push_back({.key = std::move(key), .values = {std::move(*value)}});
    }
    if (!topology.requirements.empty()) claim.reach = {std::move(topology)};
  }
}

void VolumeBinder::Revert(VolumeClaim& claim) {
  GiveBack(claim);
  claim.state = VolumeClaim::State::kWaiting;
  claim.volume = nullptr;
  claim.capacity = nullptr;
  claim.provisioned_for = kNo<NodeId>;
  claim.reach.clear();
}

void VolumeBinder::Reclaim(const VolumeClaim& claim) {
  const bool is_retained = claim.volume != nullptr ? claim.volume->is_retained
                                                   : claim.capacity != nullptr && claim.storage_class->retains_volumes;
  if (!is_retained) GiveBack(claim);
}

bool VolumeBinder::Competes(const VolumeClaim& claim) const {
  return TracksCapacity(claim) || !StockOf(claim).volumes.items().empty();
}

// The smallest claim chooses first. A free volume is preferred to a new one.
std::optional<VolumeShortfall> VolumeBinder::FindOffers(NodeAs node, const VolumeClaims& claims,
                                                        std::span<const ClaimId> ids,
                                                        std::vector<Offer>& offers) const {
  for (const ClaimId id : ids) {
    if (claims[id].state == VolumeClaim::State::kWaiting) offers.push_back({id, claims[id].spec.size});
  }
  std::ranges::stable_sort(offers, {}, &Offer::size);
  for (Offer& offer : offers) {
    using enum VolumeShortfall::Cause;
    const VolumeClaim& claim = claims[offer.claim];
    if (claim.selected_node.empty()) {
      offer.volume = SmallestFree(claim, node, offers);
      if (offer.volume != nullptr) continue;
    } else if (claim.selected_node != nodes_.Name(node.node)) {
      return VolumeShortfall{offer.claim, kOtherNodeSelected};
    }
    if (claim.storage_class->provisioner.empty()) return VolumeShortfall{offer.claim, kNoFreeVolume};
    if (!Reaches(claim.storage_class->allowed_topologies, nodes_, node)) {
      return VolumeShortfall{offer.claim, kOutsideTopologies};
    }
    if (!TracksCapacity(claim)) continue;
    offer.capacity = CapacityFor(claim, node, offers);
    if (offer.capacity == nullptr) return VolumeShortfall{offer.claim, kNoCapacity};
  }
  return std::nullopt;
}

const PersistentVolume* VolumeBinder::SmallestFree(const VolumeClaim& claim, NodeAs node,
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
const StorageCapacity* VolumeBinder::CapacityFor(const VolumeClaim& claim, NodeAs node,
                                                 std::span<const Offer> promised) const {
  const StorageCapacity* found = nullptr;
  StockOf(claim).capacities.ForEachAt(nodes_, node, [&](const StorageCapacity& capacity) {
    Amount needed = used_[PositionOf(capacity)] + claim.spec.size;
    for (const Offer& offer : promised) {
      if (offer.capacity == &capacity) needed += offer.size;
    }
    const bool holds = (!capacity.total || needed <= *capacity.total) &&
                       (!capacity.largest_volume || claim.spec.size <= *capacity.largest_volume);
    if (found == nullptr && holds) found = &capacity;
  });
  return found;
}

bool VolumeBinder::IsFree(const PersistentVolume& volume) const {
  return volume.is_available && !is_taken_[PositionOf(volume)];
}

const VolumeBinder::Stock& VolumeBinder::StockOf(const VolumeClaim& claim) const {
  const auto* stock = EntryIn(stocks_, claim.spec.class_name.value_or(""));
  return stock == nullptr ? no_stock_ : stock->second;
}

std::size_t VolumeBinder::PositionOf(const PersistentVolume& volume) const {
  return static_cast<std::size_t>(&volume - storage_.volumes.data());
}

std::size_t VolumeBinder::PositionOf(const StorageCapacity& capacity) const {
  return static_cast<std::size_t>(&capacity - storage_.capacities.data());
}

}  // namespace fakefleet
