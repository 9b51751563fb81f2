#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "models/kube/pod.h"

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

struct ResourceFlavor {
  std::string name;
  Labels node_labels;
  std::vector<Taint> taints;
  std::vector<Toleration> tolerations;
  std::vector<std::string> topology;  // Node labels, the widest first. Empty: it is not topology-aware.
};

struct ResourceQuota {
  std::string resource;
  Amount nominal;
  std::optional<Amount> borrowing_limit, lending_limit;
};

struct FlavorQuotas {
  std::string flavor;
  std::vector<ResourceQuota> quotas;
};

// The flavors of some resources, in the order in which they are tried. Each lists the same resources.
using ResourceGroup = std::vector<FlavorQuotas>;

struct ClusterQueue {
  std::string name, cohort;
  std::vector<ResourceGroup> groups;
  std::optional<LabelSelector> namespaces;  // Absent: it admits from none.
  QueuePreemption preemption;
  bool strict_fifo = false;
  bool tries_next_flavor_before_borrowing = false, preempts_before_next_flavor = false;
  std::string inactive;  // Why it admits nothing, if that is so.
};

struct LocalQueue {
  std::string cluster_queue;
  bool is_stopped = false;
};

struct KueueConfig {
  std::map<std::string, ResourceFlavor> flavors;
  std::vector<ClusterQueue> cluster_queues;
  std::map<std::pair<std::string, std::string>, LocalQueue> local_queues;  // By namespace and name.
};

struct TopologyRequest {
  std::string level;  // A node label. Empty: unconstrained.
  bool is_required = false;
  auto operator<=>(const TopologyRequest&) const = default;
};

struct KueueRequest {
  std::optional<std::int32_t> priority;                  // Of its WorkloadPriorityClass.
  std::vector<std::optional<TopologyRequest>> topology;  // By role.
};

}  // namespace fakefleet
