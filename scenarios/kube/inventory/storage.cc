#include "scenarios/kube/inventory/storage.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/kube/pods/pod_volumes.h"

namespace fakefleet {
namespace {

using ClaimPhase = PersistentVolumeClaim::Phase;

// Kubernetes hands the volumes and classes of these in-tree plugins to a CSI driver.
struct MigratedPlugin {
  std::string_view source, provisioner, driver;
  bool is_zonal = false;
};
constexpr auto kMigratedPlugins = std::to_array<MigratedPlugin>({
    {"awsElasticBlockStore", "kubernetes.io/aws-ebs", "ebs.csi.aws.com", true},
    {"gcePersistentDisk", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io", true},
    {"azureDisk", "kubernetes.io/azure-disk", "disk.csi.azure.com", true},
    {"cinder", "kubernetes.io/cinder", "cinder.csi.openstack.org", true},
    {"vsphereVolume", "kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com"},
    {"portworxVolume", "kubernetes.io/portworx-volume", "pxd.portworx.com"},
});

std::string_view ReadDriver(const Field& volume_spec) {
  if (volume_spec["csi"]) return RequiredText(volume_spec["csi"], "driver", "disk.example.com");
  for (const MigratedPlugin& plugin : kMigratedPlugins) {
    if (volume_spec[plugin.source]) return plugin.driver;
  }
  return {};
}

// Whether a class's parameters ask for a disk that is copied to other zones.
bool ReplicatesDisks(const Field& parameters) {
  return std::ranges::any_of(parameters.Entries(), [](const Field& entry) {
    const std::string_view value = entry.Scalar().value_or("");
    return value == "regional-pd" || value.ends_with("-high-availability") || value.ends_with("_ZRS");
  });
}

// A volume is matched against a node's labels alone.
NodeReach ReadVolumeAffinity(const Field& affinity) {
  if (!affinity) return {};
  affinity.DoubtKeysBut({"required"});
  const Field required = affinity.Required("required", "{nodeSelectorTerms: [...]}");
  if (!required) return {};
  NodeReach reach;
  for (NodeSelectorTerm& term : ReadNodeSelector(required)) {
    if (!term.expressions.empty() || !term.fields.empty()) reach.push_back({std::move(term.expressions)});
  }
  // Empty terms match no node.
  if (reach.empty()) reach.push_back({{Requirement{.key = std::string(kHostnameLabel)}}});
  return reach;
}

NodeReach ReadAllowedTopologies(const Field& terms) {
  NodeReach reach;
  for (const Field& term : terms.Items()) {
    term.DoubtKeysBut({"matchLabelExpressions"});
    LabelSelector& selector = reach.emplace_back();
    for (const Field& item : term.Required("matchLabelExpressions", "[{key: zone, values: [a]}]").Items()) {
      item.DoubtKeysBut({"key", "values"});
      selector.requirements.push_back({.key = std::string(RequiredName(item, "key", NameForm::kQualified, kZoneLabel)),
                                       .values = item.Required("values", "[zone-a]").Texts()});
      if (item["values"].IsList() && item["values"].Items().empty()) {
        item["values"].Error("at least one value is required", "list the zones that are allowed");
      }
    }
  }
  return reach;
}

std::vector<std::string> KeysOf(const NodeReach& reach) {
  std::vector<std::string> keys;
  for (const LabelSelector& term : reach) {
    for (const Requirement& each : term.requirements) AddIfAbsent(each.key, keys);
  }
  return keys;
}

std::string TopologyWarning(const Field& field, std::string_view class_name, bool waits_for_consumer) {
  if (waits_for_consumer) {
    return RunWarning(field,
                      fmt::format("a second pod uses a new volume of the StorageClass {}, and nothing says which nodes "
                                  "reach it, so all in the zone of its first pod are taken to",
                                  class_name),
                      "give the class allowedTopologies, or add a CSINode with the driver's topologyKeys");
  }
  return RunWarning(field,
                    fmt::format("the StorageClass {} makes a volume before any pod is placed, and nothing says where, "
                                "so all nodes that it allows are taken to reach it",
                                class_name),
                    "add the PersistentVolume, allow the class one zone, or make it WaitForFirstConsumer");
}

std::string Ignored(std::string_view lack, std::string_view kinds) {
  return fmt::format(
      "the input {}, so those volumes are ignored: pods are placed as if every node could mount them; add the output "
      "of kubectl get {} -o json",
      lack, kinds);
}

}  // namespace

void StorageObjects::ReadClaim(const Field& object, const std::string& name) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  const Field metadata = object["metadata"];
  PersistentVolumeClaim claim{
      .namespace_name = ReadNamespace(metadata),
      .name = name,
      .spec = ReadClaimSpec(object),
      .is_deleting = ReadTimestamp(metadata["deletionTimestamp"]).has_value(),
      .selected_node = std::string(TextOrEmpty(metadata["annotations"]["volume.kubernetes.io/selected-node"]))};
  if (const auto phase = StatedChoice(object["status"]["phase"], {"Pending", "Bound", "Lost"})) {
    claim.phase = static_cast<ClaimPhase>(*phase);
    // The cluster has given it the default class, if there is one.
    if (!claim.spec.class_name) claim.spec.class_name = "";
  }
  storage_.claims.push_back(std::move(claim));
  claim_places_.push_back(object["spec"].Locate());
}

void StorageObjects::ReadVolume(const Field& object, const std::string& name) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  const Field metadata = object["metadata"];
  const Field spec = object.Required("spec", "{capacity: {storage: 100Gi}, accessModes: [ReadWriteOnce], csi: ...}");
  // clang-format off
  spec.DoubtKeysBut({"capacity", "accessModes", "claimRef", "persistentVolumeReclaimPolicy", "storageClassName",
                     "mountOptions", "volumeMode", "nodeAffinity", "volumeAttributesClassName", "csi", "local", "nfs",
                     "hostPath", "awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "fc",
                     "flexVolume", "flocker", "gcePersistentDisk", "glusterfs", "iscsi", "photonPersistentDisk",
                     "portworxVolume", "quobyte", "rbd", "scaleIO", "storageos", "vsphereVolume"});
  // clang-format on
  const auto phase = StatedChoice(object["status"]["phase"], {"Pending", "Available", "Bound", "Released", "Failed"});
  constexpr std::size_t kBound = 2;
  PersistentVolume volume{
      .name = name,
      .class_name = std::string(OptionalName(spec["storageClassName"], NameForm::kDnsSubdomain)),
      .labels = ReadLabels(metadata["labels"]),
      .modes = ReadAccessModes(spec),
      .size = ReadStorage(spec, "capacity"),
      .is_block = ReadIsBlock(spec),
      .reach = ReadVolumeAffinity(spec["nodeAffinity"]),
      .driver = std::string(ReadDriver(spec)),
      .is_available = phase.value_or(0) <= kBound && !ReadTimestamp(metadata["deletionTimestamp"]),
      .is_attached_in_tree = spec["iscsi"] || spec["fc"],
      .is_retained =
          StatedChoice(spec["persistentVolumeReclaimPolicy"], {"Retain", "Delete", "Recycle"}).value_or(0) == 0};
  if (spec["local"] && !spec["nodeAffinity"]) {
    spec["nodeAffinity"].Error("a local volume requires node affinity", "select its node by kubernetes.io/hostname");
  }
  for (const std::string_view key : kZoneLabels) {
    if (const auto value = FindLabel(volume.labels, key)) volume.zones.emplace(key, *value);
  }
  if (const Field reference = spec["claimRef"]; IsStated(reference["name"])) {
    PersistentVolumeClaim claim{.namespace_name = ReadNamespace(reference),
                                .name = std::string(TextOrEmpty(reference["name"])),
                                .spec = {.class_name = volume.class_name, .volume_name = name},
                                .phase = ClaimPhase::kBound};
    volume.claim = ClaimKey(claim.namespace_name, claim.name);
    if (phase == kBound) implied_claims_.push_back(std::move(claim));
  }
  if (!volume.driver.empty()) storage_.drivers.try_emplace(volume.driver);
  volume_names_.insert(name);
  volume_classes_.insert(volume.class_name);
  storage_.volumes.push_back(std::move(volume));
}

void StorageObjects::ReadClass(const Field& object, const std::string& name) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "provisioner", "parameters", "reclaimPolicy", "mountOptions",
                       "allowVolumeExpansion", "volumeBindingMode", "allowedTopologies"});
  std::string_view provisioner = RequiredText(object, "provisioner", "disk.example.com");
  if (provisioner == "kubernetes.io/no-provisioner") provisioner = "";
  for (const MigratedPlugin& plugin : kMigratedPlugins) {
    if (provisioner != plugin.provisioner && provisioner != plugin.driver) continue;
    provisioner = plugin.driver;
    if (plugin.is_zonal && !ReplicatesDisks(object["parameters"])) zonal_classes_.insert(name);
  }
  // No CSI driver has a slash in its name.
  if (!provisioner.empty() && provisioner.find('/') == std::string_view::npos) {
    storage_.drivers.try_emplace(std::string(provisioner));
  }
  const bool waits = StatedChoice(object["volumeBindingMode"], {"Immediate", "WaitForFirstConsumer"}) == 1U;
  storage_.classes[name] = {.provisioner = std::string(provisioner),
                            .waits_for_consumer = waits,
                            .retains_volumes = StatedChoice(object["reclaimPolicy"], {"Delete", "Retain"}) == 1U,
                            .allowed_topologies = ReadAllowedTopologies(object["allowedTopologies"]),
                            .topology_warning = TopologyWarning(object["provisioner"], name, waits)};
  const Field metadata = object["metadata"];
  for (const char* key :
       {"storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"}) {
    if (metadata["annotations"][key].Scalar() != "true") continue;
    // Of several, the newest counts.
    const std::pair rank(-ReadTimestamp(metadata["creationTimestamp"]).value_or(kMaxInt64), name);
    if (!default_class_ || rank < *default_class_) default_class_ = rank;
  }
}

void StorageObjects::ReadCsiNode(const Field& object, const std::string& name) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec"});
  object["spec"].DoubtKeysBut({"drivers"});
  for (const Field& item : object["spec"]["drivers"].Items()) {
    item.DoubtKeysBut({"name", "nodeID", "topologyKeys", "allocatable"});
    item["allocatable"].DoubtKeysBut({"count"});
    const std::string driver(RequiredText(item, "name", "disk.example.com"));
    for (const std::string& key : item["topologyKeys"].Texts()) AddIfAbsent(key, topology_keys_[driver]);
    topology_keys_.try_emplace(driver);
    if (const auto count = ReadInt32(item["allocatable"]["count"], 0)) {
      storage_.drivers[driver].most_volumes[name] = *count;
    }
  }
}

void StorageObjects::ReadCsiDriver(const Field& object, const std::string& name) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec"});
  object["spec"].DoubtKeysBut({"attachRequired", "storageCapacity", "podInfoOnMount", "volumeLifecycleModes",
                               "fsGroupPolicy", "tokenRequests", "requiresRepublish", "seLinuxMount",
                               "nodeAllocatableUpdatePeriodSeconds"});
  CsiDriver& driver = storage_.drivers[name];
  driver.has_object = true;
  driver.attaches = object["spec"]["attachRequired"].Boolean().value_or(true);
  driver.tracks_capacity = object["spec"]["storageCapacity"].Boolean().value_or(false);
}

void StorageObjects::ReadCapacity(const Field& object, const std::string& /*name*/) {
  object.DoubtKeysBut(
      {"apiVersion", "kind", "metadata", "storageClassName", "nodeTopology", "capacity", "maximumVolumeSize"});
  StorageCapacity capacity{
      .class_name = std::string(RequiredName(object, "storageClassName", NameForm::kDnsSubdomain, "fast")),
      .total = object["capacity"].Quantity("storage"),
      .largest_volume = object["maximumVolumeSize"].Quantity("storage")};
  const std::optional<LabelSelector> topology = ReadLabelSelector(object["nodeTopology"]);
  if (!topology || !(capacity.total || capacity.largest_volume)) return;  // It offers nothing.
  capacity.reach = {*topology};
  storage_.capacities.push_back(std::move(capacity));
}

void StorageObjects::Keep(const Field& object, std::string_view kind) {
  // A cluster makes the claim of an ephemeral volume itself, and refuses one that is there already.
  const auto is_pod = [](const Field& owner) { return TextOrEmpty(owner["kind"]) == "Pod"; };
  if (kind == "PersistentVolumeClaim" && std::ranges::any_of(object["metadata"]["ownerReferences"].Items(), is_pod)) {
    return;
  }
  storage_.namespaces.insert(ReadNamespace(object["metadata"]));
  storage_.manifests.push_back(KeptStorageObject(object, kind));
}

// A class's volumes are confined as its driver says, or else as its capacities, its topologies or its volumes show.
void StorageObjects::FindTopologyKeys() {
  const auto learn = [this](const std::string& class_name, const NodeReach& reach) {
    const auto found = storage_.classes.find(class_name);
    if (found != storage_.classes.end() && !found->second.topology_keys) found->second.topology_keys = KeysOf(reach);
  };
  for (auto& [name, storage_class] : storage_.classes) {
    const auto stated = topology_keys_.find(storage_class.provisioner);
    if (stated != topology_keys_.end() && !stated->second.empty()) storage_class.topology_keys = stated->second;
  }
  for (const StorageCapacity& capacity : storage_.capacities) learn(capacity.class_name, capacity.reach);
  for (auto& [name, storage_class] : storage_.classes) {
    if (!storage_class.allowed_topologies.empty()) learn(name, storage_class.allowed_topologies);
  }
  for (const PersistentVolume& volume : storage_.volumes) learn(volume.class_name, volume.reach);
  for (auto& [name, storage_class] : storage_.classes) {
    if (topology_keys_.contains(storage_class.provisioner)) learn(name, {});
    if (zonal_classes_.contains(name) && !storage_class.topology_keys) {
      storage_class.topology_keys = std::vector{std::string(kZoneLabel)};
    }
  }
}

void StorageObjects::Complete(ClaimSpec& spec, const Location* place, Diagnostics& diagnostics) const {
  const auto warn = [&](std::string text) {
    if (place != nullptr) diagnostics.Warn(*place, std::move(text));
  };
  const bool wants_class = spec.class_name != "";
  if (!spec.class_name) spec.class_name = default_class_ ? default_class_->second : "";
  const std::string& name = *spec.class_name;
  if (!spec.volume_name.empty()) {
    spec.is_unknown |= volume_names_.empty();
    if (spec.is_unknown) warn(Ignored("lacks the PersistentVolumes of bound claims", "pv"));
    return;
  }
  spec.is_unknown = wants_class && storage_.classes.empty() && !volume_classes_.contains(name);
  if (spec.is_unknown) warn(Ignored("has no StorageClass for claims that need one", "storageclasses,pv"));
}

std::shared_ptr<const Storage> StorageObjects::Resolve(std::span<PodDraft> drafts, Diagnostics& diagnostics) {
  FindTopologyKeys();
  std::set<std::string> keys, used;
  for (const PersistentVolumeClaim& claim : storage_.claims) keys.insert(ClaimKey(claim.namespace_name, claim.name));
  const bool lists_claims = !keys.empty();
  for (PersistentVolumeClaim& claim : implied_claims_) {
    if (keys.insert(ClaimKey(claim.namespace_name, claim.name)).second) storage_.claims.push_back(std::move(claim));
  }

  // A claim cannot go while a pod runs with it, so a dump that shows such a pod has left that namespace's claims out.
  std::set<std::string> left_out;
  for (PodDraft& draft : drafts) {
    if (draft.finished) continue;
    for (PodVolume& volume : draft.pod->volumes) {
      volume.is_mounted = draft.priority.is_dumped && !draft.pod->node_name.empty();
      if (volume.source != PodVolume::Source::kClaim) continue;
      const std::string& key = *used.insert(ClaimKey(draft.namespace_name, volume.claim_name)).first;
      if (volume.is_mounted && !keys.contains(key)) left_out.insert(draft.namespace_name);
    }
  }
  for (PodDraft& draft : drafts) {
    if (draft.finished) continue;
    for (PodVolume& volume : draft.pod->volumes) {
      if (volume.source != PodVolume::Source::kClaim) {
        Complete(volume.spec, volume.is_mounted ? nullptr : draft.volumes_place.get(), diagnostics);
      } else if (!keys.contains(ClaimKey(draft.namespace_name, volume.claim_name))) {
        const bool is_listed = lists_claims || (!draft.priority.is_dumped && !storage_.volumes.empty());
        volume.spec.is_unknown = !is_listed || left_out.contains(draft.namespace_name);
        diagnostics.Warn(
            *draft.volumes_place,
            volume.spec.is_unknown
                ? Ignored("lacks the claims that pods name", "pvc,pv,storageclasses -A")
                : "the pod names a PersistentVolumeClaim that is not among the input's, so it stays Pending");
      }
    }
  }
  for (std::size_t i = 0; i < claim_places_.size(); ++i) {
    PersistentVolumeClaim& claim = storage_.claims[i];
    claim.spec.is_unknown = claim.phase == ClaimPhase::kBound && !volume_names_.contains(claim.spec.volume_name);
    const bool is_used = used.contains(ClaimKey(claim.namespace_name, claim.name));
    Complete(claim.spec, is_used && claim.phase != ClaimPhase::kLost ? &claim_places_[i] : nullptr, diagnostics);
  }
  const bool is_empty =
      storage_.claims.empty() && storage_.volumes.empty() && storage_.classes.empty() && storage_.manifests.empty();
  return is_empty ? nullptr : std::make_shared<const Storage>(std::move(storage_));
}

}  // namespace fakefleet
