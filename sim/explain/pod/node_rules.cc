#include <fmt/format.h>

#include "sim/explain/off_limits.h"
#include "sim/explain/pod/edit.h"

namespace fakefleet {
namespace {

void DropRequirement(std::vector<NodeSelectorTerm>& terms, std::size_t index, const Requirement& requirement) {
  if (index >= terms.size()) return;
  std::erase(terms[index].expressions, requirement);
  std::erase(terms[index].fields, requirement);
  // An empty term would match no node, where the point is to match them all.
  if (terms[index].expressions.empty() && terms[index].fields.empty()) terms.clear();
}

}  // namespace

void DropNodeRules(const PendingPod& pod, Plan& plan) {
  if (ServesItsNode(pod.engine().context(), pod.id())) return;
  for (const auto& entry : UnmatchedEntries(pod.spec().node_selector, pod.cluster().nodes(), plan.node)) {
    if (!pod.own_spec().node_selector.contains(entry.first)) continue;  // Its flavor adds that one.
    plan.Add({"drop-selector", fmt::format("drop {}={} from the nodeSelector", entry.first, entry.second),
              [key = entry.first](PodTemplate& spec) { spec.node_selector.erase(key); }});
  }
  const NearMiss miss = NearestTerm(pod.spec().node_affinity.required, pod.cluster().nodes(), plan.node);
  for (const auto* failed : {&miss.failed.expressions, &miss.failed.fields}) {
    for (const Requirement& each : *failed) {
      plan.Add(
          {"drop-node-affinity", fmt::format("drop {} from the node affinity", Spell(each)),
           [each, term = miss.term](PodTemplate& spec) { DropRequirement(spec.node_affinity.required, term, each); }});
    }
  }
}

void DropNeighbourRules(const PendingPod& pod, Plan& plan) {
  for (auto& [kind, words, apply] : pod.plugins().Relax(pod.spec(), plan.node)) {
    plan.Add({std::move(kind), std::move(words), std::move(apply)});
  }
}

}  // namespace fakefleet
