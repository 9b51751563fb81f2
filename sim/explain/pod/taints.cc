#include <fmt/format.h>

#include <set>

#include "models/kube/taint_meaning.h"
#include "models/kube/tolerations.h"
#include "sim/explain/pod/edit.h"

namespace fakefleet {
namespace {

// To the filters, tolerating a taint is the same as its being gone.
Edit Lift(std::string kind, std::string words, const std::set<std::string>& keys) {
  return {.kind = std::move(kind),
          .words = std::move(words),
          .apply =
              [keys](PodTemplate& spec) {
                for (const std::string& key : keys) spec.tolerations.push_back({.key = key, .any_value = true});
              },
          .subject = fmt::to_string(fmt::join(keys, " ")),
          .mend =
              [keys](NodeTemplate& node) {
                std::erase_if(node.taints, [&](const Taint& taint) { return keys.contains(taint.key); });
                if (keys.contains(std::string(kCordonTaint))) node.unschedulable = false;
              }};
}

}  // namespace

void PassTaints(const PendingPod& pod, Plan& plan) {
  const Nodes& nodes = pod.cluster().nodes();
  const Taint cordon{.key = std::string(kCordonTaint)};
  std::set<std::string> faults;
  if (nodes.KindOf(plan.node).node().unschedulable && !AnyTolerates(plan.edited.tolerations, cordon))
    faults.insert(cordon.key);
  for (const Taint& taint : UntoleratedTaints(pod.spec(), nodes.KindOf(plan.node).node())) {
    const TaintMeaning meaning = MeaningOf(taint);
    if (meaning == TaintMeaning::kUnwell) faults.insert(taint.key);
    if (meaning != TaintMeaning::kDedicated) continue;
    plan.Add({"toleration", "tolerate the taint " + Spell(taint), [taint](PodTemplate& spec) {
                spec.tolerations.push_back({.key = taint.key, .value = taint.value, .effect = taint.effect});
              }});
  }
  if (faults.empty()) return;
  std::set<std::string> marks = faults;
  const bool is_cordoned = marks.erase(cordon.key) > 0;
  const std::string name = nodes.Name(plan.node);
  plan.Add(marks.empty() ? Lift("uncordon", "uncordon " + name, faults)
                         : Lift("mend-node",
                                fmt::format("mend {}, which is marked {}{}", name, fmt::join(marks, " and "),
                                            is_cordoned ? ", and only then lift its cordon" : ""),
                                faults));
}

}  // namespace fakefleet
