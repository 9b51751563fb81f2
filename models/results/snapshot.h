#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/core/time.h"
#include "models/kube/node.h"
#include "models/kube/pod.h"

namespace fakefleet {

struct NodeSnapshot {
  std::string name;
  NodeTemplate node;    // With all its labels, and what its plugins offer.
  Resources requested;  // By the pods on it; `pods` is their number.
};

struct PodStatus {
  PodPhase phase = PodPhase::kPending;
  std::string node, reason, message;
};

struct PodSnapshot {
  std::string namespace_name, name;
  std::shared_ptr<const PodTemplate> pod;
  SimTime submitted{};
  Duration duration = kForever;     // Its job's.
  std::optional<PodStatus> status;  // Absent if nothing was simulated, unless a dump shows that it has ended.
};

// Nodes and pods one by one, as an API server would list them.
struct Snapshot {
  std::vector<NodeSnapshot> nodes;
  std::vector<PodSnapshot> pods;
  std::vector<std::string> warnings;
};

}  // namespace fakefleet
