#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/core/time.h"
#include "models/kube/node.h"
#include "models/kube/pod.h"
#include "models/results/records.h"
#include "models/scenario/job_template.h"

namespace fakefleet {

struct NodeSnapshot {
  std::string name;
  NodeTemplate node;    // With all its labels, and what its plugins offer.
  Resources requested;  // By the pods on it; `pods` is their number.
};

struct PodSnapshot {
  std::string namespace_name, name;
  std::shared_ptr<const PodTemplate> pod;
  std::string job;  // Its name; empty for a bare pod.
  std::uint32_t replica = 0;
  std::string only_node;  // Of a DaemonSet's pod.
  SimTime submitted{};
  Duration duration = kForever;     // Its job's.
  std::optional<PodStatus> status;  // Absent if nothing was simulated, unless a dump shows that it has ended.
};

struct JobSnapshot {
  std::string name;
  std::shared_ptr<const JobTemplate> job;
};

// Nodes and pods one by one, as an API server would list them.
struct Snapshot {
  std::vector<NodeSnapshot> nodes;
  std::vector<PodSnapshot> pods;
  std::vector<JobSnapshot> jobs;  // Those that are not bare pods. Empty if the run was simulated.
  std::vector<std::string> warnings;
};

}  // namespace fakefleet
