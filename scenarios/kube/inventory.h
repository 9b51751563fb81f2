#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/scenario/scenario.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/kube/networks.h"
#include "scenarios/kube/pods/pod_template.h"
#include "scenarios/kube/priority_classes.h"
#include "scenarios/kube/runtime_classes.h"
#include "scenarios/kube/services.h"

namespace fakefleet {

struct ManifestNode {
  NodeGroup group;
  Location place;  // Of its name.
};

struct ManifestWorkload {
  Workload workload;
  std::optional<std::int64_t> pending_since_unix_s;  // The creationTimestamp of a pod that waits for a node.
};

// What the reader of a workload kind is told.
struct WorkloadContext {
  std::string namespace_name;
  bool is_template = false;  // It is the manifest of a Scenario's workload.
};

// Everything that the readers of the kinds have found so far.
struct Inventory {
  bool keep_manifests = false;

  std::vector<ManifestNode> nodes;
  std::vector<ManifestWorkload> workloads;
  std::vector<PodDraft> drafts;  // Every pod template, of a manifest or of a Scenario's workload.
  std::map<std::string, Labels, std::less<>> namespace_labels;
  PriorityClasses priority_classes;
  RuntimeClasses runtime_classes;
  Networks networks;
  Services services;
  std::optional<SchedulerConfig> scheduler;
  std::string scheduler_place;

  std::unordered_map<std::string, std::string> places;  // FILE:LINE by "KIND NAMESPACE/NAME", to find duplicates.
  std::uint64_t generated_names = 0;
};

}  // namespace fakefleet
