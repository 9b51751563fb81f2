#pragma once

#include <cstddef>

#include "sim/cluster/pod.h"

// What an attempt costs kube-scheduler. docs/validation.md has the measurements behind the figures.
namespace fakefleet {

// Those of a pod's rules that make the scheduler look at other pods.
struct CostlyRules {
  bool affinity = false;  // Or anti-affinity, required or preferred.
  bool hard_spreading = false, soft_spreading = false;
};
CostlyRules CostlyRulesOf(const Shape& shape);

struct AttemptSize {
  double nodes = 0, pods = 0, pods_with_affinity = 0;  // In the cluster.
  CostlyRules rules;
  SearchEffort search;
  // Of a search for victims: the nodes that it tries in vain, and those on which it finds some.
  double nodes_without_victims = 0, candidates = 0;
};
double MicrosecondsFor(const AttemptSize& attempt);

}  // namespace fakefleet
