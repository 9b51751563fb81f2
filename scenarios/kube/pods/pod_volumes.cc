#include "scenarios/kube/pods/pod_volumes.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "models/core/nearest.h"
#include "models/kube/storage.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// The other sources that kube-scheduler's volume plugins look at, each with the field that tells its disks apart.
struct InlineDisk {
  std::string_view source, id;
};
constexpr auto kInlineDisks = std::to_array<InlineDisk>({
    {"awsElasticBlockStore", "volumeID"},
    {"gcePersistentDisk", "pdName"},
    {"azureDisk", "diskURI"},
    {"cinder", "volumeID"},
    {"iscsi", "iqn"},
    {"rbd", "image"},
    {"portworxVolume", "volumeID"},
    {"vsphereVolume", "volumePath"},
});

// Such a disk may keep its pod in a zone or away from its other users, and counts against a node's limit.
bool InlineDisksMatter(const Scenario& scenario) {
  std::set<std::optional<std::string_view>> zones;
  for (const NodeGroup& group : scenario.node_groups) zones.insert(FindLabel(group.node.labels, kZoneLabel));
  std::set<std::string_view> disks;
  for (const Workload& workload : scenario.workloads) {
    const JobTemplate& job = *workload.job;
    for (const Role& role : job.roles) {
      const bool is_one_pod = workload.count == 1U && role.replicas * job.groups_at_once() <= 1 && !job.is_per_node();
      for (const std::string& disk : role.pod->inline_disks) {
        if (!is_one_pod || !disks.insert(disk).second) return RunsJobs(scenario);
      }
    }
  }
  const auto has_limits = [](const auto& driver) { return !driver.second.most_volumes.empty(); };
  return RunsJobs(scenario) &&
         (zones.size() > 1 || (scenario.storage && std::ranges::any_of(scenario.storage->drivers, has_limits)));
}

void ReadInlineDisk(const Field& source, PodDraft& draft) {
  const auto* const kind = std::ranges::find(kInlineDisks, source.Key(), &InlineDisk::source);
  if (kind == kInlineDisks.end()) return;
  if (source.origin() != Origin::kDump) draft.pod->inline_disks.emplace_back(TextOrEmpty(source[kind->id]));
  Assume(source, InlineDisksMatter,
         "disks without a claim are not modelled: pods are placed as if every node could mount them",
         "state the disk as a PersistentVolume, with its nodeAffinity, and mount a claim to it");
}

// Most sources do not bear on placement, so only the slips that would lose a claim are looked for.
void GuessAtLostClaim(const Field& entry) {
  constexpr std::size_t kMostSlips = 2;
  for (const auto& [source, member] :
       {std::pair("persistentVolumeClaim", "claimName"), {"ephemeral", "volumeClaimTemplate"}}) {
    if (entry.Key() != member && !IsWithinSlips(entry.Key(), source, kMostSlips)) continue;
    entry.Guess(
        "unknown field " + Quote(entry.Key()) + ", which is left out",
        entry.Key() == member ? "indent it under " + std::string(source) : "did you mean " + Quote(source) + "?");
  }
}

constexpr std::string_view kExampleClaim = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 100Gi}}}";

PodVolume MadeFrom(const Field& holder, PodVolume::Source source, bool keep_manifest) {
  return {.source = source,
          .spec = ReadClaimSpec(holder),
          .manifest = keep_manifest && holder["spec"] ? holder["spec"].ToJson() : ""};
}

}  // namespace

AccessModes ReadAccessModes(const Field& spec) {
  const Field field = spec["accessModes"];
  AccessModes modes;
  for (const Field& item : field.Items()) {
    const auto mode = item.Choice({"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"});
    if (mode) modes.insert(static_cast<AccessMode>(*mode));
  }
  if (spec.IsMap() && (!field || (field.IsList() && field.Items().empty()))) {
    field.Error("at least one access mode is required", "add accessModes: [ReadWriteOnce]");
  }
  if (modes.size() > 1 && modes.contains(AccessMode::kReadWriteOncePod)) {
    field.Error("may not use ReadWriteOncePod with other access modes", "keep it alone, or remove it");
  }
  return modes;
}

bool ReadIsBlock(const Field& spec) { return StatedChoice(spec["volumeMode"], {"Filesystem", "Block"}) == 1U; }

Amount ReadStorage(const Field& parent, std::string_view key) {
  const Field field = parent.Required(key, "{storage: 100Gi}").Required("storage", "100Gi");
  const std::optional<Amount> size = field.Quantity("storage");
  if (size == Amount{}) field.Error("must be greater than zero", "write a size, such as 100Gi");
  return size.value_or(Amount{});
}

ClaimSpec ReadClaimSpec(const Field& holder) {
  const Field spec = holder.Required("spec", kExampleClaim);
  spec.DoubtKeysBut({"accessModes", "selector", "resources", "volumeName", "storageClassName", "volumeMode",
                     "dataSource", "dataSourceRef", "volumeAttributesClassName"});
  ClaimSpec claim{.modes = ReadAccessModes(spec),
                  .size = ReadStorage(spec.Required("resources", "{requests: {storage: 100Gi}}"), "requests"),
                  .is_block = ReadIsBlock(spec),
                  .selector = ReadLabelSelector(spec["selector"]),
                  .volume_name = std::string(TextOrEmpty(spec["volumeName"]))};
  for (const Field& name :
       {spec["storageClassName"], holder["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"]}) {
    if (name) claim.class_name = OptionalName(name, NameForm::kDnsSubdomain);
  }
  return claim;
}

void AddPodVolume(PodVolume volume, const Field& source, PodDraft& draft) {
  std::erase_if(draft.pod->volumes, [&](const PodVolume& other) { return other.name == volume.name; });
  draft.pod->volumes.push_back(std::move(volume));
  if (!draft.volumes_place) draft.volumes_place = std::make_shared<const Location>(source.Locate());
}

void ReadPodVolumes(const Field& volumes, bool keep_manifests, PodDraft& draft) {
  for (const Field& item : volumes.Items()) {
    for (const Field& source : item.Entries()) {
      if (!source) continue;
      PodVolume volume;
      if (source.Key() == "persistentVolumeClaim") {
        source.DoubtKeysBut({"claimName", "readOnly"});
        volume.claim_name = RequiredText(source, "claimName", "data");
      } else if (source.Key() == "ephemeral") {
        // A dump may have been trimmed by hand.
        if (source.origin() == Origin::kDump && !source["volumeClaimTemplate"]["spec"]) continue;
        volume = MadeFrom(source.Required("volumeClaimTemplate", "{spec: ...}"), PodVolume::Source::kEphemeral,
                          keep_manifests);
      } else {
        ReadInlineDisk(source, draft);
        if (source.origin() != Origin::kDump) GuessAtLostClaim(source);
        continue;
      }
      volume.name = RequiredName(item, "name", NameForm::kDnsLabel, "data");
      if (std::ranges::count_if(item.Entries(), &Field::IsMap) > 1) {
        source.Error("may not specify more than 1 volume type", "give each source a volume of its own");
      } else if (std::ranges::count(draft.pod->volumes, volume.name, &PodVolume::name) > 0) {
        item["name"].Error("another volume has this name", "rename one of them");
      }
      AddPodVolume(std::move(volume), source, draft);
    }
  }
}

void ReadClaimTemplates(const Field& templates, bool keep_manifests, PodDraft& draft) {
  for (const Field& item : templates.Items()) {
    PodVolume volume = MadeFrom(item, PodVolume::Source::kClaimTemplate, keep_manifests);
    volume.name = RequiredName(item.Required("metadata", "{name: data}"), "name", NameForm::kDnsSubdomain, "data");
    AddPodVolume(std::move(volume), item, draft);
  }
}

}  // namespace fakefleet
