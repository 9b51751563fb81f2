#pragma once

#include <vector>

#include "models/kube/constraints.h"
#include "models/kube/labels.h"
#include "scenarios/document/field.h"

namespace fakefleet {

struct Tolerations {
  std::vector<Toleration> all;
  std::vector<Toleration> timed;  // Those of `all` that have tolerationSeconds.
};

// With the two that an API server adds, for nodes that are not ready or unreachable.
Tolerations ReadTolerations(const Field& field);

// podAffinity or podAntiAffinity. `labels` are the pod's own, which matchLabelKeys refers to.
PodAffinity ReadPodAffinity(const Field& field, const Labels& labels);

std::vector<SpreadConstraint> ReadSpreadConstraints(const Field& field);

}  // namespace fakefleet
