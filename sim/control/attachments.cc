#include "sim/control/attachments.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace fakefleet {
namespace {

// A provisioner would name its volume after the claim's UID.
std::string VolumeNameOf(const VolumeClaim& claim) {
  return claim.volume != nullptr ? claim.volume->name : "pvc-" + claim.name;
}

// A dump with none has left them out, so it does not tell which drivers attach.
bool ListsCsiDrivers(const Storage& storage) {
  return std::ranges::any_of(storage.drivers, [](const auto& driver) { return driver.second.has_object; });
}

}  // namespace

std::optional<MountFailure> Attachments::Mount(PodId pod) {
  const std::span<const ClaimId> claims = volumes_.ClaimsOf(pod);
  if (!HasMountedVolumes(*context_.catalog[context_.cluster.pods()[pod].series].pod)) {
    for (const ClaimId id : claims) {
      if (auto failure = Obstacle(pod, id)) return failure;
    }
  }
  for (const ClaimId id : claims) {
    if (volumes_[id].is_for_one_pod() || AttachesToOneNode(volumes_[id])) holders_[id].push_back(pod);
  }
  return std::nullopt;
}

void Attachments::Unmount(PodId pod) {
  for (const ClaimId id : volumes_.ClaimsOf(pod)) {
    const auto found = holders_.find(id);
    if (found != holders_.end() && std::erase(found->second, pod) > 0 && found->second.empty()) holders_.erase(found);
  }
}

std::optional<MountFailure> Attachments::Obstacle(PodId pod, ClaimId id) const {
  using enum VolumeClaim::State;
  const VolumeClaim& claim = volumes_[id];
  const Pod& bound = context_.cluster.pods()[pod];
  const auto unusable = [&](std::string_view why, std::string advice = {}) {
    const std::string key = ClaimKey(context_.catalog.NamespaceOf(bound.series), claim.name);
    return MountFailure{id, "FailedMount", fmt::format("error processing PVC {}: {}", key, why), std::move(advice)};
  };
  if (claim.state == kMissing) {
    return unusable(
        fmt::format("failed to fetch PVC from API server: persistentvolumeclaims \"{}\" not found", claim.name));
  }
  if (claim.state == kDeleting) return unusable("PVC is being deleted");
  if (claim.state != kBound) {
    const bool is_skipped = claim.state == kWaiting && !context_.catalog[bound.series].pod->node_name.empty();
    return unusable("PVC is not bound", is_skipped ? "the claim waits for the scheduler to bind it, which nodeName "
                                                     "skips; select the node by its hostname label"
                                                   : "");
  }
  const Nodes& nodes = context_.cluster.nodes();
  if (Reaches(claim.reach, nodes, {bound.node, nodes.KindIdOf(bound.node)})) return Conflict(pod, id);
  return MountFailure{
      id, "FailedMount",
      fmt::format("MountVolume.NodeAffinity check failed for volume \"{}\" : no matching NodeSelectorTerms",
                  VolumeNameOf(claim)),
      fmt::format("this node does not reach the volume of the claim {}", claim.name)};
}

std::optional<MountFailure> Attachments::Conflict(PodId pod, ClaimId id) const {
  const auto found = holders_.find(id);
  if (found == holders_.end()) return std::nullopt;
  const VolumeClaim& claim = volumes_[id];
  const Pods& pods = context_.cluster.pods();
  if (std::ranges::any_of(found->second, [&](PodId other) { return pods[other].node == pods[pod].node; })) {
    if (!claim.is_for_one_pod()) return std::nullopt;
    return MountFailure{id, "FailedMount",
                        fmt::format("MountVolume.SetUp failed for volume \"{}\" : volume uses the ReadWriteOncePod "
                                    "access mode and is already in use by another pod",
                                    VolumeNameOf(claim))};
  }
  if (!AttachesToOneNode(claim)) return std::nullopt;
  // The real message lists all the holders. With one, a run keeps few different messages.
  const Pod& holder = pods[found->second.front()];
  const CsiDriver* const driver = DriverOf(claim);
  const bool is_dumped = HasMountedVolumes(*context_.catalog[holder.series].pod);
  if (driver != nullptr && is_dumped && !ListsCsiDrivers(*context_.cluster.scenario().storage)) {
    context_.journal.WarnOfPod(
        "multi-attach",
        fmt::format("pod {} runs, but would not if its ReadWriteOnce claim {}, which is in use on {}, "
                    "needs attaching; add the output of kubectl get csidrivers -o json",
                    context_.journal.NameOf(pod), claim.name, context_.cluster.nodes().Name(holder.node)));
    return std::nullopt;
  }
  return MountFailure{
      id, "FailedAttachVolume",
      fmt::format("Multi-Attach error for volume \"{}\" Volume is already used by pod(s) {}", VolumeNameOf(claim),
                  context_.catalog.PodName(holder.series, context_.jobs[holder.job].copy, holder.replica)),
      fmt::format("the claim {} is attached to {}, and pods on several nodes need ReadWriteMany or ReadOnlyMany{}",
                  claim.name, context_.cluster.nodes().Name(holder.node),
                  driver != nullptr && !driver->has_object ? ", or a CSIDriver with attachRequired: false" : "")};
}

const CsiDriver* Attachments::DriverOf(const VolumeClaim& claim) const {
  if (claim.volume == nullptr) return claim.driver == nullptr ? nullptr : &claim.driver->second;
  const auto& drivers = context_.cluster.scenario().storage->drivers;
  const auto found = drivers.find(claim.volume->driver);
  return found == drivers.end() ? nullptr : &found->second;
}

bool Attachments::AttachesToOneNode(const VolumeClaim& claim) const {
  const PersistentVolume* const volume = claim.volume;
  if (claim.spec.is_unknown || AllowsManyNodes(volume != nullptr ? volume->modes : claim.spec.modes)) return false;
  const CsiDriver* const driver = DriverOf(claim);
  return driver != nullptr ? driver->attaches : volume != nullptr && volume->is_attached_in_tree;
}

}  // namespace fakefleet
