#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/kube/storage.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

// Claims, volumes, StorageClasses and the objects of CSI drivers.
class StorageObjects {
 public:
  // Each is given the object's checked name.
  void ReadClaim(const Field& object, const std::string& name);
  void ReadVolume(const Field& object, const std::string& name);
  void ReadClass(const Field& object, const std::string& name);
  void ReadCsiNode(const Field& object, const std::string& name);
  void ReadCsiDriver(const Field& object, const std::string& name);
  void ReadCapacity(const Field& object, const std::string& name);
  // For rendering.
  void Keep(const Field& object, std::string_view kind);

  // Fills in the default class, and decides which claims the input cannot tell anything of. Null if it has none of
  // these objects.
  std::shared_ptr<const Storage> Resolve(std::span<PodDraft> drafts, Diagnostics& diagnostics);

 private:
  void FindTopologyKeys();
  // `place` is null if nothing is to be said about the claim.
  void Complete(ClaimSpec& spec, const Location* place, Diagnostics& diagnostics) const;

  Storage storage_;
  std::vector<Location> claim_places_;
  std::vector<PersistentVolumeClaim> implied_claims_;  // By the volumes that a dump shows bound.
  std::set<std::string, std::less<>> volume_names_, volume_classes_, zonal_classes_;
  std::map<std::string, std::vector<std::string>> topology_keys_;      // By driver.
  std::optional<std::pair<std::int64_t, std::string>> default_class_;  // After its negated creation time.
};

}  // namespace fakefleet
