#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models/kube/constraints.h"
#include "models/kube/labels.h"
#include "models/kube/resources.h"

namespace fakefleet {

// What the scheduler can see of a node, without its name.
struct NodeTemplate {
  Labels labels;
  std::vector<Taint> taints;
  bool unschedulable = false;
  bool is_ready = true;  // By its conditions. The scheduler goes by the taints alone.
  Resources capacity, allocatable;
  std::map<std::string, std::int64_t, std::less<>> image_bytes;  // By each of an image's names.

  bool operator==(const NodeTemplate&) const = default;
};

}  // namespace fakefleet
