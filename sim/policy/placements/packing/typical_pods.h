#pragma once

#include <vector>

#include "sim/cluster/cluster.h"
#include "sim/policy/placements/packing/card_reader.h"
#include "sim/policy/placements/packing/fragmentation.h"
#include "sim/scheduler/framework.h"

namespace fakefleet {

// The commonest kinds of pod in the input that together make up 95% of it. Memory does not tell kinds apart.
class TypicalPods {
 public:
  // The framework must outlive it.
  TypicalPods(Framework& framework, const CardReader& reader);

  // The weights are numbers of pods.
  [[nodiscard]] const std::vector<WeightedRequest>& requests() const { return requests_; }
  // For each, whether its node selector and required affinity allow the node.
  [[nodiscard]] std::vector<bool> AllowedOn(NodeId node) const;

 private:
  std::vector<WeightedRequest> requests_;
  mutable std::vector<NodeMatcher> matchers_;
};

}  // namespace fakefleet
