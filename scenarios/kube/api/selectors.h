#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/kube/constraints.h"
#include "models/kube/labels.h"
#include "scenarios/document/field.h"

namespace fakefleet {

inline constexpr std::string_view kRequiredTerms = "requiredDuringSchedulingIgnoredDuringExecution";
inline constexpr std::string_view kPreferredTerms = "preferredDuringSchedulingIgnoredDuringExecution";

// matchLabels and matchExpressions. An absent selector differs from an empty one, which matches everything.
std::optional<LabelSelector> ReadLabelSelector(const Field& field);

// Selects whatever has all of `labels`.
LabelSelector SelectorOf(const Labels& labels);

// A map with nodeSelectorTerms.
std::vector<NodeSelectorTerm> ReadNodeSelector(const Field& field);

NodeAffinity ReadNodeAffinity(const Field& field);

// Of an entry under kPreferredTerms.
std::int32_t ReadTermWeight(const Field& term);

}  // namespace fakefleet
