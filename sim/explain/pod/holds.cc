#include <fmt/format.h>

#include <algorithm>

#include "sim/explain/off_limits.h"
#include "sim/explain/pod/edit.h"

namespace fakefleet {

void DropGatesAndNodeName(const PendingPod& pod, Plan& plan) {
  if (!pod.is_held()) return;
  // Without Kueue's gate a pod would run outside its quota.
  if (const auto& gates = pod.spec().scheduling_gates; !gates.empty() && std::ranges::none_of(gates, IsKueueGate)) {
    plan.Add({"remove-gates",
              fmt::format("remove the scheduling gate{} {}", Plural(gates.size()), fmt::join(gates, ", ")),
              [](PodTemplate& spec) { spec.scheduling_gates.clear(); }});
  }
  if (!pod.spec().node_name.empty() && !ServesItsNode(pod.engine().context(), pod.id())) {
    plan.Add({"drop-node-name", fmt::format("drop nodeName: {}, which is no node of the cluster", pod.spec().node_name),
              [](PodTemplate& spec) { spec.node_name.clear(); }});
  }
}

}  // namespace fakefleet
