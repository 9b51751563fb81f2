#include "sim/scheduler/attempt_cost.h"

#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {

CostlyRules CostlyRulesOf(const Shape& shape) {
  CostlyRules rules{.affinity = shape.has_pod_affinity};
  for (const SpreadConstraint& constraint : SpreadConstraintsOf(shape))
    (constraint.required ? rules.hard_spreading : rules.soft_spreading) = true;
  return rules;
}

double MicrosecondsFor(const AttemptSize& attempt) {
  const auto& [nodes, pods, pods_with_affinity, rules, search, nodes_without_victims, candidates] = attempt;
  double cost = 600 + (5.7 * search.feasible) + (2.3 * (search.filtered - search.feasible));
  if (rules.affinity) cost += (0.5 * nodes) + (0.65 * pods) + (2.2 * pods_with_affinity);
  if (rules.hard_spreading) cost += (1.3 * nodes) + (0.6 * pods);
  if (rules.soft_spreading) cost += (0.45 * nodes) + (0.2 * pods);
  if (candidates > 0) cost += 5000 + (60 * candidates);
  return cost + (9 * nodes_without_victims);
}

}  // namespace fakefleet
