#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/results/metrics.h"

namespace fakefleet {

// Pods that are Pending at the end of a run for one reason.
struct PendingReason {
  std::string message;  // The scheduler's, whole.
  std::uint64_t pods = 0;
  std::string example;  // NAMESPACE/NAME of one of them.
  std::string job;      // NAMESPACE/NAME of that one's job, if it starts whole or not at all.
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
