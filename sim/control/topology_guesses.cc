#include "sim/control/topology_guesses.h"

#include <optional>
#include <set>
#include <string>

namespace fakefleet {

void TopologyGuesses::Review(PodId pod, NodeId runs_on) {
  if (HasMountedVolumes(*context_.catalog[context_.cluster.pods()[pod].series].pod)) return;
  const Volumes& volumes = *context_.cluster.volumes();
  for (const ClaimId id : volumes.ClaimsOf(pod)) {
    if (RestsOnGuess(volumes[id], runs_on)) context_.journal.Warn(volumes[id].storage_class->topology_warning);
  }
}

bool TopologyGuesses::RestsOnGuess(const VolumeClaim& claim, NodeId runs_on) {
  if (claim.state != VolumeClaim::State::kBound || claim.volume != nullptr || claim.spec.is_unknown) return false;
  if (claim.TopologyKeys().empty()) return false;
  if (!claim.storage_class->waits_for_consumer) return HasSeveralPlaces(claim);
  if (claim.storage_class->topology_keys || claim.pods_so_far < 2) return false;
  // It might reach other zones too, or only its first node.
  return HasSeveralPlaces(claim) || (runs_on != kNo<NodeId> && runs_on != claim.provisioned_for);
}

bool TopologyGuesses::HasSeveralPlaces(const VolumeClaim& claim) {
  const auto [known, is_new] = has_several_places_.try_emplace(claim.storage_class);
  if (!is_new) return known->second;
  const Nodes& nodes = context_.cluster.nodes();
  for (const std::string& key : claim.TopologyKeys()) {
    std::set<std::string> values;
    for (const NodeId node : nodes.ids()) {
      if (!Reaches(claim.storage_class->allowed_topologies, nodes, {node, nodes.KindIdOf(node)})) continue;
      if (const std::optional<std::string> value = nodes.Label(node, key)) values.insert(*value);
    }
    known->second |= values.size() > 1;
  }
  return known->second;
}

}  // namespace fakefleet
