#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/scenario/kueue_config.h"
#include "models/scenario/scenario.h"

namespace fakefleet::kueue {

// The resource of a Scenario's queues: cards of any kind, in the units of GpuShare.
inline constexpr std::string_view kAnyGpu = "GPUs";

// One queue's quota of one resource in one flavor.
struct Quota {
  const ResourceQuota* spec = nullptr;
  std::int64_t* pool = nullptr;  // What the cohort has left to lend of it. It also tells like quotas from others.
  std::int64_t nominal = 0, kept = 0, ceiling = 0;  // `ceiling` is the most that it could use in an idle cohort.
  std::int64_t usage = 0;

  [[nodiscard]] std::int64_t Available() const {
    return std::min(ceiling - usage, std::max<std::int64_t>(0, kept - usage) + *pool);
  }
};

struct Charge {
  Quota* quota = nullptr;
  std::int64_t amount = 0;
  bool operator==(const Charge&) const = default;
};
using Charges = std::vector<Charge>;

inline bool Fit(std::span<const Charge> charges) {
  return std::ranges::all_of(charges, [](const Charge& each) { return each.amount <= each.quota->Available(); });
}
inline constexpr std::int64_t kAnyLevel = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t kNoLevel = std::numeric_limits<std::int64_t>::max();
// The least level of its pool at which the charge fits, if its queue first gives back `freed`.
inline std::int64_t LevelToFit(const Charge& charge, std::int64_t freed = 0) {
  const Quota& quota = *charge.quota;
  if (charge.amount - freed > quota.ceiling - quota.usage) return kNoLevel;
  return charge.amount - freed - std::max<std::int64_t>(0, quota.kept - quota.usage);
}
bool WouldBorrow(std::span<const Charge> charges);
void Take(std::span<const Charge> charges);
void GiveBack(std::span<const Charge> charges);
// With its unit: "8 GPUs", "64Gi memory".
std::string Describe(const Quota& quota, std::int64_t amount);

struct FlavorBooks {
  const ResourceFlavor* flavor = nullptr;
  std::vector<Quota> quotas;
};

struct QueueBooks {
  const ClusterQueue* spec = nullptr;
  std::size_t cohort = 0;
  std::vector<std::vector<FlavorBooks>> groups;
  bool counts_only_gpus = false;  // It is the Scenario's, and lets other resources pass.
};

// The quotas of the ClusterQueues and of the Scenario's queues, and who uses which queue.
class QuotaBooks {
 public:
  // A job with neither a queue nor a problem is not gated.
  struct Route {
    std::optional<std::size_t> queue;
    std::string problem;
    // Those that it might be given, and that add tolerations. If its queue is not known, that is any.
    std::vector<const ResourceFlavor*> tolerant_flavors;
  };

  // It must outlive this.
  explicit QuotaBooks(const Scenario& scenario);
  QuotaBooks(const QuotaBooks&) = delete;
  QuotaBooks& operator=(const QuotaBooks&) = delete;

  [[nodiscard]] std::size_t size() const { return queues_.size(); }
  [[nodiscard]] QueueBooks& operator[](std::size_t queue) { return queues_[queue]; }
  [[nodiscard]] std::size_t cohorts() const { return cohorts_.size(); }
  [[nodiscard]] std::span<const std::size_t> MembersOf(std::size_t cohort) const { return cohorts_[cohort]; }
  [[nodiscard]] std::vector<std::int64_t*> PoolsOf(std::size_t cohort);
  [[nodiscard]] Route RouteOf(const JobTemplate& job) const;

 private:
  void Add(const ClusterQueue& spec, bool is_own);
  [[nodiscard]] Route FindQueue(const JobTemplate& job) const;
  [[nodiscard]] bool Selects(const ClusterQueue& queue, const std::string& namespace_name) const;

  const Scenario& scenario_;
  ResourceFlavor any_node_;
  std::deque<ClusterQueue> own_specs_;
  std::deque<QueueBooks> queues_;
  std::vector<std::vector<std::size_t>> cohorts_;
  std::map<std::string, std::size_t> cohort_ids_, own_queues_, cluster_queues_;
  std::map<std::tuple<std::size_t, std::string, std::string>, std::int64_t> pools_;  // By cohort, flavor and resource.
};

}  // namespace fakefleet::kueue
