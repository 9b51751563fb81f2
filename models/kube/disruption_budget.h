#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "models/kube/labels.h"

namespace fakefleet {

// A number of pods, or a percentage of them.
struct PodCount {
  std::int64_t value = 0;
  bool is_percentage = false;

  // A percentage rounds up.
  [[nodiscard]] std::int64_t Of(std::int64_t pods) const { return is_percentage ? ((value * pods) + 99) / 100 : value; }
};

// A PodDisruptionBudget.
struct DisruptionBudget {
  std::string namespace_name, name;
  std::optional<LabelSelector> selector;                   // Absent: it selects no pod.
  std::optional<PodCount> min_available, max_unavailable;  // Never both.
  bool always_evicts_unready = false;                      // unhealthyPodEvictionPolicy: AlwaysAllow
  // By a dump's status: the Ready pods beyond those that it needs. Negative if it lacks some.
  std::optional<std::int64_t> spare_in_dump;
  std::string spec_json;  // Kept only when the input is to be rendered.

  // Whether it is measured against the replicas of its pods' controllers.
  [[nodiscard]] bool counts_replicas() const {
    return max_unavailable || (min_available && min_available->is_percentage);
  }
  // How many pods must stay Ready.
  [[nodiscard]] std::int64_t Desired(std::int64_t expected) const {
    if (max_unavailable) return std::max<std::int64_t>(expected - max_unavailable->Of(expected), 0);
    return min_available.value_or(PodCount{}).Of(expected);
  }
};

}  // namespace fakefleet
