#include <fmt/format.h>

#include "sim/explain/changes/edit.h"

namespace fakefleet {

void PassTaints(const StuckPod& pod, Plan& plan) {
  const Nodes& nodes = pod.cluster().nodes();
  const Taint cordon{.key = "node.kubernetes.io/unschedulable"};
  if (nodes.KindOf(plan.node).node().unschedulable && !Tolerates(plan.edited.tolerations, cordon)) {
    // To the filters, tolerating the cordon is the same as lifting it.
    plan.Add(
        {.kind = "uncordon",
         .words = "uncordon " + nodes.Name(plan.node),
         .apply = [cordon](PodTemplate& spec) { spec.tolerations.push_back({.key = cordon.key, .any_value = true}); },
         .subject = "node",
         .is_about_node = true});
  }
  for (const Taint& taint : pod.obstacles().Taints(plan.node)) {
    if (Tolerates(plan.edited.tolerations, taint)) continue;
    plan.Add({"toleration", "tolerate the taint " + Spell(taint), [taint](PodTemplate& spec) {
                spec.tolerations.push_back({.key = taint.key, .value = taint.value, .effect = taint.effect});
              }});
  }
}

}  // namespace fakefleet
