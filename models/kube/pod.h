#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/core/time.h"
#include "models/kube/constraints.h"
#include "models/kube/labels.h"
#include "models/kube/pod_volume.h"
#include "models/kube/resources.h"

namespace fakefleet {

inline constexpr std::string_view kDefaultScheduler = "default-scheduler";

enum class PodPhase : std::uint8_t { kPending, kRunning, kSucceeded, kFailed };
enum class RestartPolicy : std::uint8_t { kAlways, kOnFailure, kNever };
enum class ContainerKind : std::uint8_t { kInit, kSidecar, kApp };

// As Kubernetes spells it.
std::string_view Name(PodPhase phase);

struct HostPort {
  std::int32_t port = 0;
  std::string protocol = "TCP";
  std::string ip = "0.0.0.0";
  auto operator<=>(const HostPort&) const = default;
};

struct RequestsAndLimits {
  Resources requests, limits;
  bool operator==(const RequestsAndLimits&) const = default;
};

struct Container {
  ContainerKind kind = ContainerKind::kApp;
  std::string name, image;
  Resources requests;  // A limit with no request is here too. An omitted request differs from a zero.
  Resources limits;    // Without those that must equal their requests, as a device's does.
  std::vector<HostPort> host_ports;
  bool operator==(const Container&) const = default;
};

inline constexpr std::string_view kNetworkResourceAnnotation = "k8s.v1.cni.cncf.io/resourceName";

// An interface that Multus is to add to a pod.
struct NetworkAttachment {
  enum class Kind : std::uint8_t {
    kUndefined,   // There is no such network.
    kUnreadable,  // The pod's annotation makes no sense.
    kPlain,       // Its CNI plugin needs none of the pod's devices, unlike those below.
    kSriov,
    kIbSriov,
    kHostDevice,
  };
  Kind kind = Kind::kUndefined;
  std::string namespace_name, name;
  std::string resource;  // That it takes a device of; may be empty.
  bool operator==(const NetworkAttachment&) const = default;
};

// The counts of an Open MPI launcher that may not oversubscribe. All are 0 for any other pod.
struct MpiLaunch {
  std::int64_t ranks = 0;
  std::int32_t hosts = 0, slots_per_host = 0;
  bool operator==(const MpiLaunch&) const = default;
};

// A pod without its name, after the API server has filled in defaults.
struct PodTemplate {
  Labels labels;
  std::vector<Container> containers;  // Init containers and sidecars in their order, then the rest.
  Resources overhead;
  RequestsAndLimits resources;  // Of the pod as a whole. Each amount replaces its containers' total.

  Labels node_selector;
  NodeAffinity node_affinity;
  std::vector<Toleration> tolerations;
  PodAffinity affinity, anti_affinity;
  std::vector<SpreadConstraint> spread;
  // What its Services and its ReplicaSet, StatefulSet or ReplicationController select, for the default spreading.
  std::optional<LabelSelector> siblings;
  std::vector<PodVolume> volumes;
  std::vector<std::string> inline_disks;  // The IDs of the disks that it names without a claim.

  std::string scheduler_name{kDefaultScheduler};
  std::string node_name;  // If set, the pod skips the scheduler. Workload::node_name may name another node.
  std::vector<std::string> scheduling_gates;
  std::int32_t priority = 0;
  std::string priority_class;
  bool may_preempt = true;
  Duration grace_period = std::chrono::seconds{30};
  std::optional<Duration> deadline;  // Its kubelet fails it so long after it was bound.
  RestartPolicy restart_policy = RestartPolicy::kAlways;

  std::string gpu_resource{kDefaultGpuResource};  // The one that `gpu_milli` and `needs_whole_cards` speak of.
  std::int32_t gpu_milli = 0;   // From 1 to 999: it shares its one GPU, and takes so many thousandths of it.
  std::string runtime_handler;  // Of its RuntimeClass; empty for the node's default.
  std::string cuda;             // The toolkit version of its image, such as 12.4, if that is stated.
  std::vector<NetworkAttachment> attachments;
  MpiLaunch mpi_launch;

  bool is_admitted = false;  // It exists in a cluster, so admission neither changes nor refuses it.

  // For a job without a manifest, which stands for one that was set up properly.
  bool needs_whole_cards = false;  // It keeps off nodes whose GPU resource is a MIG instance or a replica.
  bool names_its_part = false;     // Its input chose such a resource, so its duration is taken as that on a part.
  bool uses_node_nics = false;     // It has RDMA wherever the node has, without asking.

  // The pod as it was written, {"metadata": ..., "spec": ...} in JSON. Kept only when the input is to be rendered.
  std::string manifest;

  [[nodiscard]] bool has_manifest() const { return !uses_node_nics; }
  bool operator==(const PodTemplate&) const = default;
};

// What the scheduler reserves for the pod: the larger of its running containers and its init steps, plus overhead.
Resources TotalRequests(const PodTemplate& pod);

// The same, with StandInRequests for each container that omits cpu or memory. Only one score uses it.
Resources NonZeroRequests(const PodTemplate& pod);
// And that score takes the pod that is being placed as if it had no pod-level resources.
Resources ScoredRequests(const PodTemplate& pod);
// 100m and 200Mi.
Resources StandInRequests();

// What its containers ask for together, without overhead.
Resources ContainerRequests(const PodTemplate& pod);

// What an API server sees: every limit, and no request for a fraction of a GPU, which only an annotation states.
RequestsAndLimits StatedBy(const Container& container, const PodTemplate& pod);
// The same for the whole pod, without overhead.
RequestsAndLimits StatedTotals(const PodTemplate& pod);

// What the admission plugin ExtendedResourceToleration adds.
std::vector<Toleration> ExtendedResourceTolerations(const PodTemplate& pod);

}  // namespace fakefleet
