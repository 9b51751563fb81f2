#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/kube/resources.h"
#include "models/kube/scheduler_config.h"

namespace fakefleet {

// A Queue object.
struct VolcanoQueue {
  std::string name;
  std::int32_t weight = 1, priority = 0;
  Resources capability, guarantee;
  bool reclaimable = true, is_closed = false;
};

// The plugins that tell two jobs apart.
enum class JobOrder : std::uint8_t { kPriority, kGang, kDrf };

// The arguments of nodeorder and binpack. A plugin that is off has weights of 0.
struct VolcanoScores {
  std::int64_t least_requested = 1, most_requested = 0, balanced = 1;
  std::int64_t node_affinity = 2, pod_affinity = 2, taint_toleration = 3, image_locality = 1, topology_spread = 2;
  std::int64_t binpack = 1;
  std::vector<WeightedResource> binpack_resources{{"cpu", 1}, {"memory", 1}};
};

// What the pdb plugin does for a pod whose eviction would break its budget.
enum class BudgetSay : std::uint8_t {
  kNone,
  kFirstChoice,  // Other victims are tried first. If there are none, a later tier chooses without it.
  kVeto,
};

// volcano-scheduler.conf. The defaults are those of the file that Volcano installs.
struct VolcanoScheduler {
  bool enqueue = true, preempt = false, reclaim = false;
  std::vector<JobOrder> job_order{JobOrder::kPriority, JobOrder::kGang, JobOrder::kDrf};
  bool proportion = true, conformance = true;
  // Which plugins have a say in who is evicted.
  bool priority_limits_preempt = true, drf_limits_preempt = false;
  bool gang_limits_preempt = false, gang_limits_reclaim = true;
  BudgetSay budgets_in_preempt = BudgetSay::kNone, budgets_in_reclaim = BudgetSay::kNone;
  VolcanoScores scores;
};

struct VolcanoConfig {
  std::vector<VolcanoQueue> queues;
  std::optional<VolcanoScheduler> scheduler;  // Absent if the input has no ConfigMap.
};

}  // namespace fakefleet
