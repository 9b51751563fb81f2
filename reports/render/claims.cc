#include "reports/render/claims.h"

#include <algorithm>
#include <set>
#include <string>

#include "models/kube/storage.h"
#include "reports/render/objects.h"

namespace fakefleet {

void AddStorageObjects(const Scenario& scenario, const Snapshot& snapshot, ListWriter& list) {
  std::set<std::string> claims;
  if (scenario.storage) {
    for (const std::string& manifest : scenario.storage->manifests) list.Add(nlohmann::json::parse(manifest));
    for (const auto& claim : scenario.storage->claims) claims.insert(ClaimKey(claim.namespace_name, claim.name));
  }
  for (const PodSnapshot& pod : snapshot.pods) {
    for (const PodVolume& volume : pod.pod->volumes) {
      if (volume.source != PodVolume::Source::kClaimTemplate) continue;
      const std::string name = volume.ClaimNameFor(pod.name);
      if (!claims.insert(ClaimKey(pod.namespace_name, name)).second) continue;
      nlohmann::json object = Object("PersistentVolumeClaim", name);
      object["metadata"]["namespace"] = pod.namespace_name;
      object["spec"] = nlohmann::json::parse(volume.manifest);
      list.Add(object);
    }
  }
}

void AddControllersVolumes(const PodSnapshot& pod, nlohmann::json& spec) {
  for (const PodVolume& volume : pod.pod->volumes) {
    if (volume.source == PodVolume::Source::kEphemeral) continue;
    nlohmann::json& volumes = spec["volumes"];
    const auto own = std::find_if(volumes.begin(), volumes.end(), [&](const nlohmann::json& each) {
      return each.contains("name") && each.at("name") == volume.name;
    });
    if (own != volumes.end() && volume.source == PodVolume::Source::kClaim) continue;
    (own != volumes.end() ? *own : volumes.emplace_back()) = {
        {"name", volume.name}, {"persistentVolumeClaim", {{"claimName", volume.ClaimNameFor(pod.name)}}}};
  }
}

}  // namespace fakefleet
