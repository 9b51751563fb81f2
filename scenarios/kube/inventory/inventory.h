#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "models/scenario/scenario.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/kube/inventory/admission.h"
#include "scenarios/kube/inventory/kueue.h"
#include "scenarios/kube/inventory/networks.h"
#include "scenarios/kube/inventory/pod_groups.h"
#include "scenarios/kube/inventory/policy_choice.h"
#include "scenarios/kube/inventory/priority_classes.h"
#include "scenarios/kube/inventory/runtime_classes.h"
#include "scenarios/kube/inventory/services.h"
#include "scenarios/kube/inventory/storage.h"
#include "scenarios/kube/pods/pod_status.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

struct ManifestNode {
  NodeGroup group;
  Location place;  // Of its name.
};

// The annotation fakefleet/profile, which may name a profile of a Scenario that is still to come.
struct ProfileClaim {
  std::string name;
  Location place;
};

// An object of the same namespace, as an ownerReference names it.
struct ObjectReference {
  std::string kind;  // With its API group, as in "batch/Job".
  std::string name;
  std::string uid;  // May be empty.
  bool operator==(const ObjectReference&) const = default;
};

// What ties an object of a dump to its controller and to its pods.
struct Ownership {
  ObjectReference self;
  std::optional<ObjectReference> controller;
  std::uint32_t succeeded = 0;  // A Job's status.succeeded.
  std::uint32_t revision = 0;   // A ReplicaSet's, in its Deployment.
  bool operator==(const Ownership&) const = default;
};

struct ManifestWorkload {
  Workload workload;
  std::optional<std::int64_t> pending_since_unix_s;  // The creationTimestamp of a pod that waits for a node.
  // Null for most pods, of which a dump has very many.
  std::shared_ptr<const ProfileClaim> profile;
  std::shared_ptr<const Ownership> ownership;
};

// A Pod object that is like an earlier one in all that is not listed here, as most of a dump's are. It has no
// ManifestWorkload and no PodDraft of its own.
struct LikePod {
  std::string name, node_name;
  std::optional<std::int64_t> started_unix_s, pending_since_unix_s;
  std::shared_ptr<const DumpedStatus> status;
  int line = 0, object_line = 0;  // Of its PodDraft::place, and of its Workload::source.
  // Of itself and of the earlier one, among all workloads.
  std::uint32_t position = 0, model_position = 0;
  std::uint32_t model_draft = 0, drafts_before = 0;
};

// A Pod object that later ones may be like: where it is in `workloads`, in `drafts` and among all workloads.
struct ModelPod {
  std::uint32_t workload = 0, draft = 0, position = 0;
};

// The flags of mpi-operator that shape a job, with their defaults. A job's own spec wins over them.
struct MpiOperator {
  std::int64_t gpus_per_node = 1;
  std::int64_t processing_units_per_node = 1;
  std::string processing_resource{kNvidiaGpu};
  std::string cluster_domain;
};

// An MPIJob that waits to be read.
struct EarlyMpiJob {
  Document document;
  Origin origin = Origin::kDump;
  std::size_t place = 0;  // That is kept for it in `workloads`.
};

// What the reader of a workload kind is told.
struct WorkloadContext {
  std::string name;  // Of the object; for a template, of the Scenario's workload.
  std::string namespace_name;
  std::string queue;         // That a Scenario's workload states.
  bool is_template = false;  // It is the manifest of a Scenario's workload.
};

// The names of an input's objects, to find those that are taken twice. A dump has very many, so they are packed.
class ClaimedNames {
 public:
  // If the name is taken, gives the file and line of its first claim.
  std::optional<Location> Claim(std::string_view kind, std::string_view name, const Location& place);

 private:
  struct Place {
    std::uint32_t file;
    int line;
  };

  std::vector<std::string> files_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, Place> places_{&memory_};  // By "KIND NAME".
};

// Everything that the readers of the kinds have found so far.
struct Inventory {
  bool keep_manifests = false;

  std::vector<ManifestNode> nodes;
  std::vector<ManifestWorkload> workloads;
  std::deque<LikePod> like_pods;
  std::unordered_map<std::size_t, ModelPod> model_pods;  // The latest of each hash.
  std::vector<PodDraft> drafts;  // Every pod template, of a manifest or of a Scenario's workload.
  std::map<std::string, Labels, std::less<>> namespace_labels;
  DumpClock clock;
  AdmissionObjects admission;
  PriorityClasses priority_classes;
  RuntimeClasses runtime_classes;
  Networks networks;
  Services services;
  StorageObjects storage;
  PodGroups pod_groups;
  std::vector<DisruptionBudget> budgets;
  KueueObjects kueue;
  PolicyChoice policy_choice;
  std::shared_ptr<VolcanoConfig> volcano;  // Null until one of its objects is read.
  std::optional<SchedulerConfig> scheduler;
  std::string scheduler_place;
  ControlPlaneLimits limits;
  std::shared_ptr<const ExtenderConfig> extenders;
  std::optional<MpiOperator> mpi_operator;  // Absent until the Scenario has been read.
  std::vector<EarlyMpiJob> early_mpi_jobs;  // Those that came before that.

  std::unique_ptr<ClaimedNames> names = std::make_unique<ClaimedNames>();  // Null once all are read.
  std::uint64_t generated_names = 0;

  [[nodiscard]] std::size_t workload_count() const { return workloads.size() + like_pods.size(); }
};

// Reports Nodes that have the name of a pool's node, and pods that name a missing node or scheduler.
// `scenario` has its pools and its scheduler, and none of the inventory's nodes yet.
void CheckReferences(const Inventory& inventory, const Scenario& scenario, Diagnostics& diagnostics);

}  // namespace fakefleet
