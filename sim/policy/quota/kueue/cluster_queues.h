#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/scenario/kueue_config.h"
#include "models/scenario/scenario.h"
#include "sim/policy/quota/queue_tree.h"

namespace fakefleet::kueue {

// The resource of a Scenario's queues: cards of any kind, in the units of GpuShare.
inline constexpr std::string_view kAnyGpu = "GPUs";

using Quota = TreeQuota<std::int64_t>;

struct Charge {
  Quota* quota = nullptr;
  std::int64_t amount = 0;
  bool operator==(const Charge&) const = default;
};
using Charges = std::vector<Charge>;

inline bool Fit(std::span<const Charge> charges) {
  return std::ranges::all_of(charges, [](const Charge& each) { return each.amount <= each.quota->Available(); });
}
inline bool WouldBorrow(std::span<const Charge> charges) {
  return std::ranges::any_of(charges,
                             [](const Charge& each) { return each.quota->usage + each.amount > each.quota->nominal; });
}
// With its unit: "8 GPUs", "64Gi memory".
std::string Describe(const Quota& quota, std::int64_t amount);

// A ResourceFlavor as one queue offers it.
struct Flavor {
  const ResourceFlavor* spec = nullptr;
  std::vector<Quota*> quotas;
};

// A ClusterQueue, or one of the Scenario's queues.
struct Queue {
  const ClusterQueue* spec = nullptr;
  QueueId cohort{};  // A queue that names none has one to itself.
  std::vector<std::vector<Flavor>> groups;
  bool counts_only_gpus = false;  // It is the Scenario's, and lets other resources pass.

  [[nodiscard]] std::string Kind() const { return counts_only_gpus ? "queue" : "ClusterQueue"; }
  [[nodiscard]] std::string Name() const { return Kind() + " " + spec->name; }
};

// Puts the ClusterQueues and the Scenario's queues on a tree, and finds each job's queue.
class ClusterQueues {
 public:
  struct Route {
    std::optional<QueueId> queue;
    std::string problem;  // Why the job cannot be admitted, whatever it asks for.
    // Those that it might be given, and that add tolerations. If its queue is not known, that is any.
    std::vector<const ResourceFlavor*> tolerant_flavors;
  };

  // It must outlive this.
  explicit ClusterQueues(const Scenario& scenario);
  ClusterQueues(const ClusterQueues&) = delete;
  ClusterQueues& operator=(const ClusterQueues&) = delete;

  [[nodiscard]] QueueTree<std::int64_t>& tree() { return tree_; }
  [[nodiscard]] bool empty() const { return queues_.empty(); }
  // Not for a cohort.
  [[nodiscard]] Queue& operator[](QueueId queue) { return queues_[queue]; }
  [[nodiscard]] Route RouteOf(const JobTemplate& job) const;

 private:
  void Add(const ClusterQueue& spec, bool is_own);
  [[nodiscard]] Route FindQueue(const JobTemplate& job) const;

  const Scenario& scenario_;
  ResourceFlavor any_node_;
  std::deque<ClusterQueue> own_specs_;
  QueueTree<std::int64_t> tree_;
  IdVector<QueueId, Queue> queues_;
  std::map<std::string, QueueId> cohorts_, own_queues_, cluster_queues_;
};

}  // namespace fakefleet::kueue
