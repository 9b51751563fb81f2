#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/kube/pod.h"

namespace fakefleet {

// One entry of a LimitRange: a rule for one resource, in each container or in the pod as a whole.
struct ResourceBound {
  enum class Kind : std::uint8_t { kMin, kMax, kRatio };
  Kind kind = Kind::kMin;
  bool is_per_pod = false;
  std::string resource;
  Amount amount;  // A ratio of limit to request is in thousandths.
  bool operator==(const ResourceBound&) const = default;
};

// A LimitRange as an API server stores it, with its own defaults filled in.
struct LimitRange {
  std::string name;
  Resources default_limits, default_requests;
  std::vector<ResourceBound> bounds;
};

// Gives each container the limits and requests that it lacks.
void ApplyDefaults(const LimitRange& range, PodTemplate& pod);

// What makes the pod invalid once it has its defaults, as "FIELD: PROBLEM" in the API server's words.
std::vector<std::string> ValidateResources(const PodTemplate& pod);

// How the pod breaks the bound, in the API server's words.
std::vector<std::string> Violations(const ResourceBound& bound, const PodTemplate& pod);

// As the API server lists errors: one as it is, several as "[A, B]", and none twice.
std::string JoinErrors(std::span<const std::string> errors);

}  // namespace fakefleet
