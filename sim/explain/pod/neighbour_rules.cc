#include <fmt/format.h>

#include "sim/explain/pod/edit.h"

namespace fakefleet {

void DropNeighbourRules(const PendingPod& pod, Plan& plan) {
  const Obstacles& obstacles = pod.obstacles();
  for (const HostPort& port : obstacles.Ports(plan.node)) {
    plan.Add({"drop-host-port", "drop the host port " + Spell(port), [port](PodTemplate& spec) {
                for (Container& container : spec.containers) std::erase(container.host_ports, port);
              }});
  }
  for (const SpreadConstraint& constraint : obstacles.Spread(plan.node)) {
    plan.Add({"drop-spread", "drop the spread constraint on " + constraint.topology_key,
              [constraint](PodTemplate& spec) { std::erase(spec.spread, constraint); }});
  }
  for (const PodAffinityTerm& term : obstacles.AntiAffinity(plan.node)) {
    plan.Add({"drop-anti-affinity", "drop the anti-affinity to " + Spell(term),
              [term](PodTemplate& spec) { std::erase(spec.anti_affinity.required, term); }});
  }
  if (!obstacles.LacksCompany(plan.node)) return;
  // These terms are checked together, so only trying tells which of them may stay.
  for (const PodAffinityTerm& term : pod.spec().affinity.required) {
    plan.Add({"drop-pod-affinity", "drop the affinity to " + Spell(term),
              [term](PodTemplate& spec) { std::erase(spec.affinity.required, term); }});
  }
}

}  // namespace fakefleet
