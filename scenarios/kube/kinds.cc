#include "scenarios/kube/kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "models/core/nearest.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/disruption_budget.h"
#include "scenarios/kube/node_object.h"
#include "scenarios/kube/rate_limits.h"
#include "scenarios/kube/scheduler/configuration.h"
#include "scenarios/kube/volcano/volcano.h"
#include "scenarios/kube/workloads/readers.h"

namespace fakefleet {
namespace {

// The name of an object that belongs to no namespace.
std::string ClaimClusterName(const Field& object, std::string_view kind, Inventory& inventory) {
  CheckMetadataKeys(object["metadata"]);
  std::string name = ReadName(object);
  if (!name.empty()) ClaimName(object, kind, name, inventory);
  return name;
}

void AddNode(const Field& object, std::string_view kind, Inventory& inventory) {
  inventory.nodes.push_back({.group = {.name = ClaimClusterName(object, kind, inventory), .node = ReadNode(object)},
                             .place = object["metadata"]["name"].Locate()});
  inventory.clock.NoteConditions(object["status"]["conditions"]);
}

// Bundles of manifests each bring their Namespace along, so a repeated one only adds its labels.
void AddNamespace(const Field& object, std::string_view /*kind*/, Inventory& inventory) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  const Field metadata = object.Required("metadata", "{name: example}");
  if (!metadata) return;
  CheckMetadataKeys(metadata);
  const std::string name(RequiredName(metadata, "name", NameForm::kDnsLabel, "example"));
  Labels& labels = inventory.namespace_labels[name];
  for (const auto& [key, value] : ReadLabels(metadata["labels"])) labels.insert_or_assign(key, value);
  labels.insert_or_assign(std::string(kNamespaceNameLabel), name);
}

void AddPriorityClass(const Field& object, std::string_view kind, Inventory& inventory) {
  inventory.priority_classes.Read(object, ClaimClusterName(object, kind, inventory));
}

void AddRuntimeClass(const Field& object, std::string_view kind, Inventory& inventory) {
  inventory.runtime_classes.Read(object, ClaimClusterName(object, kind, inventory));
}

template <auto kRead>
void AddToAdmission(const Field& object, std::string_view kind, Inventory& inventory) {
  ClaimName(object, kind, (inventory.admission.*kRead)(object), inventory);
}

void AddNetwork(const Field& object, std::string_view kind, Inventory& inventory) {
  inventory.networks.Read(object, kind);
}

void AddService(const Field& object, std::string_view /*kind*/, Inventory& inventory) {
  inventory.services.Read(object);
}

void AddBudget(const Field& object, std::string_view kind, Inventory& inventory) {
  const DisruptionBudget& budget =
      inventory.budgets.emplace_back(ReadDisruptionBudget(object, inventory.keep_manifests));
  if (!budget.name.empty()) ClaimName(object, kind, budget.namespace_name + "/" + budget.name, inventory);
}

void AddCoschedulingGroup(const Field& object, std::string_view kind, Inventory& inventory) {
  ClaimName(object, kind, inventory.pod_groups.ReadCoscheduling(object), inventory);
}

void AddVolcanoGroup(const Field& object, std::string_view /*kind*/, Inventory& inventory) {
  ClaimName(object, "Volcano PodGroup", inventory.pod_groups.ReadVolcano(object), inventory);
}

void AddVolcanoQueue(const Field& object, std::string_view kind, Inventory& inventory) {
  if (!inventory.volcano) inventory.volcano = std::make_shared<VolcanoConfig>();
  inventory.volcano->queues.push_back(ReadVolcanoQueue(object, ClaimClusterName(object, kind, inventory)));
}

template <auto kRead>
void AddToKueue(const Field& object, std::string_view kind, Inventory& inventory) {
  (inventory.kueue.*kRead)(object, ClaimClusterName(object, kind, inventory));
}

void AddLocalQueue(const Field& object, std::string_view kind, Inventory& inventory) {
  ClaimName(object, kind, inventory.kueue.ReadLocalQueue(object), inventory);
}

template <auto kRead, bool kHasNamespace = false>
void AddStorage(const Field& object, std::string_view kind, Inventory& inventory) {
  CheckMetadataKeys(object["metadata"]);
  const std::string name = ReadName(object);
  if (name.empty()) return;
  ClaimName(object, kind, kHasNamespace ? ClaimKey(ReadNamespace(object["metadata"]), name) : name, inventory);
  (inventory.storage.*kRead)(object, name);
  if (inventory.keep_manifests) inventory.storage.Keep(object, kind);
}

void AddSchedulerConfig(const Field& object, std::string_view /*kind*/, Inventory& inventory) {
  if (inventory.scheduler) {
    object["kind"].Error(fmt::format("there is already a KubeSchedulerConfiguration at {}", inventory.scheduler_place),
                         "keep one, with a profile for each scheduler");
  }
  inventory.scheduler = ReadSchedulerConfig(object);
  inventory.extenders = ReadExtenders(object["extenders"], *inventory.scheduler);
  inventory.scheduler_place = object.Place();
  ReadClientConnection(object["clientConnection"], inventory.limits[Program::kScheduler]);
}

void AddKueueConfig(const Field& object, std::string_view /*kind*/, Inventory& inventory) {
  ReadClientConnection(object["clientConnection"], inventory.limits[Program::kKueue]);
}

constexpr std::string_view kKueueBeta1 = "kueue.x-k8s.io/v1beta1", kKueueBeta2 = "kueue.x-k8s.io/v1beta2";

constexpr std::string_view kStorageV1 = "storage.k8s.io/v1";

constexpr auto kKinds = std::to_array<Kind>({
    {.name = "Pod", .api_version = "v1", .read_workload = ReadPod},
    {.name = "MPIJob", .api_version = "kubeflow.org/v2beta1", .read_workload = ReadMpiJob},
    {.name = "MPIJob", .api_version = "kubeflow.org/v1", .read_workload = ReadMpiJob},
    {.name = "MPIJob", .api_version = "kubeflow.org/v1alpha2", .read_workload = ReadMpiJob},
    {.name = "MPIJob", .api_version = "kubeflow.org/v1alpha1", .read_workload = ReadMpiJob},
    {.name = "Job", .api_version = "batch/v1", .read_workload = ReadJob},
    {.name = "Deployment", .api_version = "apps/v1", .read_workload = ReadDeployment},
    {.name = "ReplicaSet", .api_version = "apps/v1", .read_workload = ReadReplicaSet},
    {.name = "ReplicationController", .api_version = "v1", .read_workload = ReadReplicationController},
    {.name = "StatefulSet", .api_version = "apps/v1", .read_workload = ReadStatefulSet},
    {.name = "DaemonSet", .api_version = "apps/v1", .read_workload = ReadDaemonSet},
    {.name = "PyTorchJob", .api_version = "kubeflow.org/v1", .read_workload = ReadPyTorchJob},
    {.name = "Job", .api_version = "batch.volcano.sh/v1alpha1", .read_workload = ReadVolcanoJob},
    {.name = "JobSet", .api_version = "jobset.x-k8s.io/v1alpha2", .read_workload = ReadJobSet},
    {.name = "PodGroup", .api_version = "scheduling.x-k8s.io/v1alpha1", .read = AddCoschedulingGroup},
    {.name = "PodGroup", .api_version = "scheduling.sigs.k8s.io/v1alpha1", .read = AddCoschedulingGroup},
    {.name = "PodGroup", .api_version = "scheduling.volcano.sh/v1beta1", .read = AddVolcanoGroup},
    {.name = "PodGroup", .api_version = "scheduling.incubator.k8s.io/v1alpha1", .read = AddVolcanoGroup},
    {.name = "Queue", .api_version = "scheduling.volcano.sh/v1beta1", .read = AddVolcanoQueue},
    {.name = "ClusterQueue", .api_version = kKueueBeta2, .read = AddToKueue<&KueueObjects::ReadClusterQueue>},
    {.name = "ClusterQueue", .api_version = kKueueBeta1, .read = AddToKueue<&KueueObjects::ReadClusterQueue>},
    {.name = "ResourceFlavor", .api_version = kKueueBeta2, .read = AddToKueue<&KueueObjects::ReadFlavor>},
    {.name = "ResourceFlavor", .api_version = kKueueBeta1, .read = AddToKueue<&KueueObjects::ReadFlavor>},
    {.name = "Topology", .api_version = kKueueBeta2, .read = AddToKueue<&KueueObjects::ReadTopology>},
    {.name = "Topology", .api_version = kKueueBeta1, .read = AddToKueue<&KueueObjects::ReadTopology>},
    {.name = "Topology", .api_version = "kueue.x-k8s.io/v1alpha1", .read = AddToKueue<&KueueObjects::ReadTopology>},
    {.name = "WorkloadPriorityClass", .api_version = kKueueBeta2, .read = AddToKueue<&KueueObjects::ReadPriorityClass>},
    {.name = "WorkloadPriorityClass", .api_version = kKueueBeta1, .read = AddToKueue<&KueueObjects::ReadPriorityClass>},
    {.name = "LocalQueue", .api_version = kKueueBeta2, .read = AddLocalQueue},
    {.name = "LocalQueue", .api_version = kKueueBeta1, .read = AddLocalQueue},
    {.name = "Configuration", .api_version = "config.kueue.x-k8s.io/v1beta2", .read = AddKueueConfig},
    {.name = "Configuration", .api_version = "config.kueue.x-k8s.io/v1beta1", .read = AddKueueConfig},
    {.name = "Node", .api_version = "v1", .read = AddNode},
    {.name = "Namespace", .api_version = "v1", .read = AddNamespace},
    {.name = "Service", .api_version = "v1", .read = AddService},
    {.name = "PodDisruptionBudget", .api_version = "policy/v1", .read = AddBudget},
    {.name = "LimitRange", .api_version = "v1", .read = AddToAdmission<&AdmissionObjects::ReadLimitRange>},
    {.name = "ResourceQuota", .api_version = "v1", .read = AddToAdmission<&AdmissionObjects::ReadQuota>},
    {.name = "PriorityClass", .api_version = "scheduling.k8s.io/v1", .read = AddPriorityClass},
    {.name = "RuntimeClass", .api_version = "node.k8s.io/v1", .read = AddRuntimeClass},
    {.name = "PersistentVolumeClaim", .api_version = "v1", .read = AddStorage<&StorageObjects::ReadClaim, true>},
    {.name = "PersistentVolume", .api_version = "v1", .read = AddStorage<&StorageObjects::ReadVolume>},
    {.name = "StorageClass", .api_version = kStorageV1, .read = AddStorage<&StorageObjects::ReadClass>},
    {.name = "CSINode", .api_version = kStorageV1, .read = AddStorage<&StorageObjects::ReadCsiNode>},
    {.name = "CSIDriver", .api_version = kStorageV1, .read = AddStorage<&StorageObjects::ReadCsiDriver>},
    {.name = "CSIStorageCapacity", .api_version = kStorageV1, .read = AddStorage<&StorageObjects::ReadCapacity, true>},
    {.name = "NetworkAttachmentDefinition", .api_version = "k8s.cni.cncf.io/v1", .read = AddNetwork},
    {.name = "IPoIBNetwork", .api_version = "mellanox.com/v1alpha1", .read = AddNetwork},
    {.name = "MacvlanNetwork", .api_version = "mellanox.com/v1alpha1", .read = AddNetwork},
    {.name = "HostDeviceNetwork", .api_version = "mellanox.com/v1alpha1", .read = AddNetwork},
    {.name = "SriovNetwork", .api_version = "sriovnetwork.openshift.io/v1", .read = AddNetwork},
    {.name = "SriovIBNetwork", .api_version = "sriovnetwork.openshift.io/v1", .read = AddNetwork},
    {.name = "OVSNetwork", .api_version = "sriovnetwork.openshift.io/v1", .read = AddNetwork},
    {.name = "SriovOperatorConfig", .api_version = "sriovnetwork.openshift.io/v1", .read = AddNetwork},
    {.name = "KubeSchedulerConfiguration", .api_version = "kubescheduler.config.k8s.io/v1", .read = AddSchedulerConfig},
});

std::string_view GroupOf(std::string_view api_version) {
  const auto slash = api_version.find('/');
  return slash == std::string_view::npos ? std::string_view{} : api_version.substr(0, slash);
}

}  // namespace

const Kind* FindKind(std::string_view api_version, std::string_view name) {
  const Kind* nearest = nullptr;
  if (api_version == "extensions/v1beta1") api_version = "apps/v1beta1";  // Where its controllers moved to.
  for (const Kind& kind : kKinds) {
    if (kind.name != name) continue;
    if (kind.api_version == api_version) return &kind;
    // Other groups reuse names: Knative has a Service, and Longhorn a Node.
    const std::string_view group = GroupOf(api_version);
    if (nearest == nullptr && (group.empty() || group == GroupOf(kind.api_version))) nearest = &kind;
  }
  return nearest;
}

std::optional<NearestKind> FindNearestKind(std::string_view api_version, std::string_view name) {
  constexpr std::size_t kMostSlips = 2;
  std::array<std::string_view, kKinds.size()> names;
  std::ranges::transform(kKinds, names.begin(), &Kind::name);
  const auto nearest = Nearest(name, names);
  if (!nearest) return std::nullopt;
  const Kind* const in_group = FindKind(api_version, *nearest);
  // A custom resource's group has a dot, so any other is a slip for a built-in one.
  const bool fits_group = in_group != nullptr || GroupOf(api_version).find('.') == std::string_view::npos;
  return NearestKind{.kind = in_group != nullptr ? in_group : FindKind({}, *nearest),
                     .is_slip = fits_group && IsWithinSlips(name, *nearest, kMostSlips)};
}

void ClaimName(const Field& object, std::string_view kind, std::string_view name, Inventory& inventory) {
  const Field field = object["metadata"]["name"];
  if (const auto first = inventory.names->Claim(kind, name, field.Locate())) {
    field.Error(fmt::format("there is already a {} {} at {}", kind, name, first->Place()),
                "rename or remove one of them");
  }
}

}  // namespace fakefleet
