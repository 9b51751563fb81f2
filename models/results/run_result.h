#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/results/metrics.h"

namespace fakefleet {

// How a controller reports that the API server has refused a pod.
inline constexpr std::string_view kRefusalMark = "Error creating: ";

// Pods that are Pending at the end of a run for one reason, or that were never created.
struct PendingReason {
  std::string message;  // The scheduler's, whole; or kRefusalMark and the API server's.
  std::uint64_t pods = 0;
  std::string example;  // NAMESPACE/NAME of one of them.
  std::string job;      // NAMESPACE/NAME of that one's job, if it starts whole or not at all.

  [[nodiscard]] bool is_refusal() const { return message.starts_with(kRefusalMark); }
};

struct ExpectationResult {
  std::string place;        // FILE:LINE
  std::string description;  // What was expected and, if it was missed, what happened.
  bool met = false;
};

struct RunResult {
  std::string policy;
  Metrics metrics;
  std::vector<PendingReason> pending;  // Commonest first.
  std::vector<ExpectationResult> expectations;
  std::vector<std::string> warnings;
};

}  // namespace fakefleet
