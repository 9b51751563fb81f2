#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/explain/node_side/trouble.h"

namespace fakefleet {

// One change to a pool. It is a guess until it has been tried.
struct PoolEdit {
  std::string kind, words;  // As in Suggestion. Edits of one kind are alternatives, the likeliest first.
  // FIELD=VALUE under the pool. Empty if the field may as well come from a ConfigMap, which --set cannot reach.
  std::vector<std::string> settings;
  std::function<void(Hardware&)> apply;
};

// The edits that bear on what the machine denies the pod.
std::vector<PoolEdit> PoolEditsFor(const Trouble& trouble, const Machine& machine);

}  // namespace fakefleet
