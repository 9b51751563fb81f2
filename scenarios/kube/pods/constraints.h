#pragma once

#include <vector>

#include "models/kube/constraints.h"
#include "models/kube/labels.h"
#include "scenarios/document/field.h"

namespace fakefleet {

std::vector<Toleration> ReadTolerations(const Field& field);

// The pod's own labels, which matchLabelKeys and mismatchLabelKeys refer to.
struct OwnLabels {
  const Labels* labels = nullptr;
  bool live = false;  // An API server has merged them into the selectors, and they may have changed since.
};

// podAffinity or podAntiAffinity.
PodAffinity ReadPodAffinity(const Field& field, OwnLabels own);

std::vector<SpreadConstraint> ReadSpreadConstraints(const Field& field);

}  // namespace fakefleet
