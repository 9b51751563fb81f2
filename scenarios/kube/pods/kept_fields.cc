#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "scenarios/document/near_miss.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {
namespace {

// A member to keep: whole, or else with only the parts that are listed. A list's rule holds for each of its items.
struct KeptField {
  std::string_view key;
  std::span<const KeptField> parts;
};

constexpr auto kKeptOfPort = std::to_array<KeptField>({{"containerPort"}, {"hostPort"}, {"hostIP"}, {"protocol"}});
// They say whether RDMA can lock memory.
constexpr auto kKeptOfSecurity = std::to_array<KeptField>({{"privileged"}, {"capabilities"}});
constexpr auto kKeptOfClaimTemplate = std::to_array<KeptField>({{"spec"}});
constexpr auto kKeptOfEphemeral = std::to_array<KeptField>({{"volumeClaimTemplate", kKeptOfClaimTemplate}});
// An API server takes a volume that is left with only its name for an emptyDir.
constexpr auto kKeptOfVolume =
    std::to_array<KeptField>({{"name"}, {"persistentVolumeClaim"}, {"ephemeral", kKeptOfEphemeral}});
// clang-format off
constexpr auto kKeptOfContainer = std::to_array<KeptField>({
    {"name"}, {"image"}, {"resources"}, {"restartPolicy"}, {"ports", kKeptOfPort}, {"securityContext", kKeptOfSecurity}});
constexpr auto kKeptOfSpec = std::to_array<KeptField>({
    {"containers", kKeptOfContainer}, {"initContainers", kKeptOfContainer}, {"volumes", kKeptOfVolume}, {"nodeName"},
    {"nodeSelector"}, {"affinity"}, {"tolerations"}, {"topologySpreadConstraints"}, {"schedulerName"},
    {"schedulingGates"}, {"priorityClassName"}, {"runtimeClassName"}, {"overhead"}, {"resources"}, {"resourceClaims"},
    {"hostNetwork"}, {"restartPolicy"}, {"terminationGracePeriodSeconds"}, {"activeDeadlineSeconds"},
    {"preemptionPolicy"}});
// A driver's attributes and a class's parameters may hold credentials. Other sources are kept whole, as a volume must
// have one, and they only refer to Secrets.
constexpr auto kKeptOfCsi = std::to_array<KeptField>({{"driver"}, {"volumeHandle"}});
constexpr auto kKeptOfFlex = std::to_array<KeptField>({{"driver"}});
constexpr auto kKeptOfReference = std::to_array<KeptField>({{"namespace"}, {"name"}});
constexpr auto kKeptOfStorageSpec = std::to_array<KeptField>({
    {"accessModes"}, {"selector"}, {"resources"}, {"volumeName"}, {"storageClassName"}, {"volumeMode"}, {"capacity"},
    {"claimRef", kKeptOfReference}, {"persistentVolumeReclaimPolicy"}, {"nodeAffinity"}, {"csi", kKeptOfCsi},
    {"flexVolume", kKeptOfFlex}, {"local"}, {"nfs"}, {"hostPath"}, {"awsElasticBlockStore"}, {"azureDisk"},
    {"azureFile"}, {"cephfs"}, {"cinder"}, {"fc"}, {"gcePersistentDisk"}, {"glusterfs"}, {"iscsi"}, {"portworxVolume"},
    {"rbd"}, {"vsphereVolume"}, {"drivers"}, {"attachRequired"}, {"storageCapacity"}});
constexpr auto kKeptOfStorageAnnotations = std::to_array<KeptField>({
    {"storageclass.kubernetes.io/is-default-class"}, {"storageclass.beta.kubernetes.io/is-default-class"},
    {"volume.beta.kubernetes.io/storage-class"}, {"volume.kubernetes.io/selected-node"}});
constexpr auto kKeptOfStorageMetadata =
    std::to_array<KeptField>({{"name"}, {"namespace"}, {"labels"}, {"annotations", kKeptOfStorageAnnotations}});
constexpr auto kKeptOfStorageStatus = std::to_array<KeptField>({{"phase"}});
constexpr auto kKeptOfStorageObject = std::to_array<KeptField>({
    {"metadata", kKeptOfStorageMetadata}, {"spec", kKeptOfStorageSpec}, {"status", kKeptOfStorageStatus},
    {"provisioner"}, {"reclaimPolicy"}, {"volumeBindingMode"}, {"allowedTopologies"}, {"storageClassName"},
    {"nodeTopology"}, {"capacity"}, {"maximumVolumeSize"}});
// clang-format on

std::string KeptJson(const Field& field, std::span<const KeptField> kept) {
  std::vector<std::string> members;
  if (field.IsList()) {
    for (const Field& item : field.Items()) members.push_back(KeptJson(item, kept));
    return fmt::format("[{}]", fmt::join(members, ","));
  }
  if (!field.IsMap()) return "{}";
  for (const auto& [key, parts] : kept) {
    const Field member = field[key];
    if (!member) continue;
    const std::string json = parts.empty() ? member.ToJson() : KeptJson(member, parts);
    if (parts.empty() || json != "{}") members.push_back(fmt::format(R"("{}":{})", key, json));
  }
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

std::string KeptMetadata(const Field& metadata) {
  std::vector<KeptField> annotations;
  for (const Field& entry : metadata["annotations"].Entries()) {
    const std::string_view key = entry.Key();
    if (IsPlacementAnnotation(key) && HasForm(key, NameForm::kQualified)) annotations.push_back({.key = key});
  }
  return fmt::format(R"({{"annotations":{}}})", KeptJson(metadata["annotations"], annotations));
}

}  // namespace

std::string KeptStorageObject(const Field& object, std::string_view kind) {
  const std::string json =
      object.origin() == Origin::kWritten ? object.ToJson() : KeptJson(object, kKeptOfStorageObject);
  return fmt::format(R"({{"apiVersion":"{}","kind":"{}",{})",
                     kind.starts_with("Persistent") ? "v1" : "storage.k8s.io/v1", kind, json.substr(1));
}

std::string KeptManifest(const Field& holder) {
  const Field metadata = holder["metadata"];
  const Field spec = holder["spec"];
  constexpr std::string_view kForm = R"({{"metadata":{},"spec":{}}})";
  if (holder.origin() != Origin::kWritten)
    return fmt::format(kForm, KeptMetadata(metadata), KeptJson(spec, kKeptOfSpec));
  return fmt::format(kForm, metadata ? metadata.ToJson() : "{}", spec.ToJson());
}

}  // namespace fakefleet
