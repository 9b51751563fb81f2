#include "models/hardware/daemon.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/kube/constraints.h"

namespace fakefleet {

std::optional<DaemonFault> WhyKeptOff(const DaemonReach& reach, const NodeTemplate& node) {
  for (const auto& [key, value] : reach.node_selector) {
    if (FindLabel(node.labels, key) == value) continue;
    return DaemonFault{fmt::format("the node lacks the label {}={}", key, value),
                       "give the pool that label, or change the node selector"};
  }
  const auto matches = [&node](const NodeSelectorTerm& term) {
    return LabelSelector{term.expressions}.Matches(node.labels);
  };
  if (!reach.affinity.empty() && std::ranges::none_of(reach.affinity, matches)) {
    return DaemonFault{"the node does not match its node affinity", "change that, or the pool's labels"};
  }
  for (const Taint& taint : node.taints) {
    if (!KeepsDaemonOff(taint, reach.tolerations)) continue;
    return DaemonFault{fmt::format("it does not tolerate the taint {}:{}", taint.key, Name(taint.effect)),
                       "add that to its tolerations"};
  }
  return std::nullopt;
}

}  // namespace fakefleet
