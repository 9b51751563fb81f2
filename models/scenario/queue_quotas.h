#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/core/amount.h"

namespace fakefleet {

// Whose work a queue may evict to make room, in Kueue's words.
enum class PreemptionRule {
  kNever,
  kLowerPriority,
  kLowerOrNewerEqualPriority,
  kAny,
};

struct QueuePreemption {
  PreemptionRule within_queue = PreemptionRule::kNever;
  // Against the cohort's queues that are borrowing.
  PreemptionRule reclaim_within_cohort = PreemptionRule::kNever;
  // The same, for a job that would itself have to borrow.
  PreemptionRule borrow_within_cohort = PreemptionRule::kNever;
  std::optional<int> max_priority_threshold;
};

// One entry of a Scenario's `queues`.
struct QueueQuota {
  std::string name;
  std::string cohort;  // Empty: the queue neither borrows nor lends.
  GpuShare quota;
  std::optional<GpuShare> borrowing_limit;
  std::optional<GpuShare> lending_limit;
  std::optional<int> weight;
  QueuePreemption preemption;
  bool strict_fifo = false;
};

struct QueueQuotas {
  std::vector<QueueQuota> queues;
};

}  // namespace fakefleet
