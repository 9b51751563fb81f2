#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/kube/pod.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// What a pod says about its priority. The PriorityClasses decide what comes of it.
struct PriorityClaim {
  std::string class_name;
  std::optional<std::int32_t> value;
  std::optional<bool> may_preempt;
  bool trusted = false;  // An API server or the Scenario set the value, so it needs no class behind it.
  bool is_dumped = false;
  std::shared_ptr<const Location> place;  // May be null.
};

struct RuntimeClaim {
  std::string class_name;
  bool admitted = false;  // The pod already carries what the class adds.
  Location place;
};

// What a pod says that bears on RDMA, beyond its requests.
struct NetworkUse {
  std::vector<NetworkAttachment> networks;      // As Multus's annotation names them, so all are undefined.
  bool is_unreadable = false;                   // That annotation is.
  bool may_have_unseen_devices = false;         // It is part of a dump, or has resourceClaims.
  std::vector<std::string> locking_containers;  // Those that may pin memory.
  Location annotation_place, containers_place;
};

// A pod template that still lacks what other objects decide: its priority, its RuntimeClass and its Services.
struct PodDraft {
  std::shared_ptr<PodTemplate> pod;  // Jobs share it, and see it completed.
  std::string namespace_name;
  PriorityClaim priority;
  bool finished = false;    // A dump shows it Succeeded or Failed, so its node and scheduler do not matter.
  bool has_status = false;  // It is a Pod object with a DumpedStatus.
  Location place;           // Of spec.nodeName if there is one, else of the spec.
  // Null for most pods, of which a dump has very many.
  std::shared_ptr<const Location> scheduler_place;  // Of a schedulerName other than the default.
  std::shared_ptr<const Location> volumes_place;    // Of the first volume that has a claim.
  std::shared_ptr<const RuntimeClaim> runtime;
  std::shared_ptr<const NetworkUse> network;
};

struct TemplateContext {
  std::string namespace_name = "default";
  Labels added_labels;  // What a controller adds to the template's own.
  bool live = false;    // The spec is that of a pod that an API server has admitted.
  bool keep_manifest = false;
};

// Reads the `metadata` and `spec` below `holder`, a Pod or the pod template of any other kind, as an API server would
// default and validate them. Names and the annotations that time a job are left to the caller.
PodDraft ReadPodTemplate(const Field& holder, const TemplateContext& context);

// Whether a preemptionPolicy allows preemption, if one is stated.
std::optional<bool> ReadPreemptionPolicy(const Field& field);

// `holder` has the pod's metadata and spec. Null for the many pods that name no network and ask for no device that
// could be a NIC.
std::shared_ptr<const NetworkUse> ReadNetworkUse(const Field& holder, std::string_view namespace_name,
                                                 const PodTemplate& pod);

// What may leave the program of a Pod or a pod template: {"metadata": ..., "spec": ...} in JSON. One that a person
// wrote is kept whole. Any other may hold other people's secrets, and keeps only listed fields, which bear on
// placement.
std::string KeptManifest(const Field& holder);
// The same for a claim, a volume, a StorageClass or an object of a CSI driver, as a whole object.
std::string KeptStorageObject(const Field& object, std::string_view kind);

}  // namespace fakefleet
