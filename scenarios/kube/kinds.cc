#include "scenarios/kube/kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "models/core/nearest.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/node_object.h"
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

void AddNode(const Field& object, Inventory& inventory) {
  inventory.nodes.push_back({.group = {.name = ClaimClusterName(object, "Node", inventory), .node = ReadNode(object)},
                             .place = object["metadata"]["name"].Locate()});
}

// Bundles of manifests each bring their Namespace along, so a repeated one only adds its labels.
void AddNamespace(const Field& object, Inventory& inventory) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  const Field metadata = object.Required("metadata", "{name: example}");
  if (!metadata) return;
  CheckMetadataKeys(metadata);
  const std::string name(RequiredName(metadata, "name", NameForm::kDnsLabel, "example"));
  Labels& labels = inventory.namespace_labels[name];
  for (const auto& [key, value] : ReadLabels(metadata["labels"])) labels.insert_or_assign(key, value);
  labels.insert_or_assign(std::string(kNamespaceNameLabel), name);
}

void AddPriorityClass(const Field& object, Inventory& inventory) {
  inventory.priority_classes.Read(object, ClaimClusterName(object, "PriorityClass", inventory));
}

void AddRuntimeClass(const Field& object, Inventory& inventory) {
  inventory.runtime_classes.Read(object, ClaimClusterName(object, "RuntimeClass", inventory));
}

void AddNetworkDefinition(const Field& object, Inventory& inventory) { inventory.networks.ReadDefinition(object); }
void AddSriovOperatorConfig(const Field& object, Inventory& inventory) {
  inventory.networks.ReadSriovOperatorConfig(object);
}

template <NetworkAttachment::Kind kPlugin>
void AddOperatorNetwork(const Field& object, Inventory& inventory) {
  inventory.networks.ReadOperatorNetwork(object, kPlugin);
}

template <NetworkAttachment::Kind kPlugin>
void AddSriovNetwork(const Field& object, Inventory& inventory) {
  inventory.networks.ReadSriovNetwork(object, kPlugin);
}

void AddService(const Field& object, Inventory& inventory) { inventory.services.Read(object); }

void AddCoschedulingGroup(const Field& object, Inventory& inventory) {
  ClaimName(object, "PodGroup", inventory.pod_groups.ReadCoscheduling(object), inventory);
}

void AddVolcanoGroup(const Field& object, Inventory& inventory) {
  ClaimName(object, "Volcano PodGroup", inventory.pod_groups.ReadVolcano(object), inventory);
}

void AddVolcanoQueue(const Field& object, Inventory& inventory) {
  if (!inventory.volcano) inventory.volcano = std::make_shared<VolcanoConfig>();
  inventory.volcano->queues.push_back(ReadVolcanoQueue(object, ClaimClusterName(object, "Queue", inventory)));
}

void AddClusterQueue(const Field& object, Inventory& inventory) {
  inventory.kueue.ReadClusterQueue(object, ClaimClusterName(object, "ClusterQueue", inventory));
}

void AddResourceFlavor(const Field& object, Inventory& inventory) {
  inventory.kueue.ReadFlavor(object, ClaimClusterName(object, "ResourceFlavor", inventory));
}

void AddTopology(const Field& object, Inventory& inventory) {
  inventory.kueue.ReadTopology(object, ClaimClusterName(object, "Topology", inventory));
}

void AddWorkloadPriorityClass(const Field& object, Inventory& inventory) {
  inventory.kueue.ReadPriorityClass(object, ClaimClusterName(object, "WorkloadPriorityClass", inventory));
}

void AddLocalQueue(const Field& object, Inventory& inventory) {
  ClaimName(object, "LocalQueue", inventory.kueue.ReadLocalQueue(object), inventory);
}

void AddSchedulerConfig(const Field& object, Inventory& inventory) {
  if (inventory.scheduler) {
    object["kind"].Error(fmt::format("there is already a KubeSchedulerConfiguration at {}", inventory.scheduler_place),
                         "keep one, with a profile for each scheduler");
  }
  inventory.scheduler = ReadSchedulerConfig(object);
  inventory.extenders = ReadExtenders(object["extenders"], *inventory.scheduler);
  inventory.scheduler_place = object.Place();
}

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
    {.name = "ClusterQueue", .api_version = "kueue.x-k8s.io/v1beta2", .read = AddClusterQueue},
    {.name = "ClusterQueue", .api_version = "kueue.x-k8s.io/v1beta1", .read = AddClusterQueue},
    {.name = "ResourceFlavor", .api_version = "kueue.x-k8s.io/v1beta2", .read = AddResourceFlavor},
    {.name = "ResourceFlavor", .api_version = "kueue.x-k8s.io/v1beta1", .read = AddResourceFlavor},
    {.name = "Topology", .api_version = "kueue.x-k8s.io/v1beta2", .read = AddTopology},
    {.name = "Topology", .api_version = "kueue.x-k8s.io/v1beta1", .read = AddTopology},
    {.name = "Topology", .api_version = "kueue.x-k8s.io/v1alpha1", .read = AddTopology},
    {.name = "WorkloadPriorityClass", .api_version = "kueue.x-k8s.io/v1beta2", .read = AddWorkloadPriorityClass},
    {.name = "WorkloadPriorityClass", .api_version = "kueue.x-k8s.io/v1beta1", .read = AddWorkloadPriorityClass},
    {.name = "LocalQueue", .api_version = "kueue.x-k8s.io/v1beta2", .read = AddLocalQueue},
    {.name = "LocalQueue", .api_version = "kueue.x-k8s.io/v1beta1", .read = AddLocalQueue},
    {.name = "Node", .api_version = "v1", .read = AddNode},
    {.name = "Namespace", .api_version = "v1", .read = AddNamespace},
    {.name = "Service", .api_version = "v1", .read = AddService},
    {.name = "PriorityClass", .api_version = "scheduling.k8s.io/v1", .read = AddPriorityClass},
    {.name = "RuntimeClass", .api_version = "node.k8s.io/v1", .read = AddRuntimeClass},
    {.name = "NetworkAttachmentDefinition", .api_version = "k8s.cni.cncf.io/v1", .read = AddNetworkDefinition},
    {.name = "IPoIBNetwork",
     .api_version = "mellanox.com/v1alpha1",
     .read = AddOperatorNetwork<NetworkAttachment::Kind::kPlain>},
    {.name = "MacvlanNetwork",
     .api_version = "mellanox.com/v1alpha1",
     .read = AddOperatorNetwork<NetworkAttachment::Kind::kPlain>},
    {.name = "HostDeviceNetwork",
     .api_version = "mellanox.com/v1alpha1",
     .read = AddOperatorNetwork<NetworkAttachment::Kind::kHostDevice>},
    {.name = "SriovNetwork",
     .api_version = "sriovnetwork.openshift.io/v1",
     .read = AddSriovNetwork<NetworkAttachment::Kind::kSriov>},
    {.name = "SriovIBNetwork",
     .api_version = "sriovnetwork.openshift.io/v1",
     .read = AddSriovNetwork<NetworkAttachment::Kind::kIbSriov>},
    {.name = "OVSNetwork",
     .api_version = "sriovnetwork.openshift.io/v1",
     .read = AddSriovNetwork<NetworkAttachment::Kind::kPlain>},
    {.name = "SriovOperatorConfig", .api_version = "sriovnetwork.openshift.io/v1", .read = AddSriovOperatorConfig},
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
