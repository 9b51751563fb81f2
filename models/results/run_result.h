#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/results/component_use.h"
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

// A run's figures for one GPU resource: its GPUs, allocation, loads and ledger.
struct ResourceResult {
  std::string name;
  Metrics metrics;
  bool operator==(const ResourceResult&) const = default;
};

struct RunResult {
  std::string policy;
  Metrics metrics;
  std::vector<PendingReason> pending;  // Commonest first.
  std::vector<ExpectationResult> expectations;
  std::vector<std::string> warnings;
  std::vector<ComponentUse> components;  // Those that did anything. Empty under an ideal control plane.
  // Those that are offered or asked for, by name. An only one has the run's own metrics. A run of format 1 has none.
  std::vector<ResourceResult> resources;

  [[nodiscard]] bool is_mixed() const { return resources.size() > 1; }
};

}  // namespace fakefleet
