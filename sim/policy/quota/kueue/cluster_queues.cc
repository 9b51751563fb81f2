#include "sim/policy/quota/kueue/cluster_queues.h"

#include <fmt/format.h>

#include "models/scenario/namespaces.h"

namespace fakefleet::kueue {
namespace {

constexpr std::int64_t kLargestPool = std::int64_t{1} << 61;

void Use(Quota& quota, std::int64_t amount) {
  *quota.pool += std::max<std::int64_t>(0, quota.usage - quota.kept);
  quota.usage += amount;
  *quota.pool -= std::max<std::int64_t>(0, quota.usage - quota.kept);
}

ClusterQueue AsClusterQueue(const QueueQuota& queue) {
  ResourceQuota quota{.resource = std::string(kAnyGpu), .nominal = {queue.quota.value}};
  if (queue.borrowing_limit) quota.borrowing_limit = Amount{queue.borrowing_limit->value};
  if (queue.lending_limit) quota.lending_limit = Amount{queue.lending_limit->value};
  return {.name = queue.name,
          .cohort = queue.cohort,
          .groups = {ResourceGroup{FlavorQuotas{.quotas = {quota}}}},
          .preemption = queue.preemption,
          .strict_fifo = queue.strict_fifo};
}

void SetCeiling(Quota& quota) {
  quota.ceiling = quota.kept + *quota.pool;
  if (const auto limit = quota.spec->borrowing_limit) {
    quota.ceiling = std::min(quota.ceiling, quota.nominal + limit->value);
  }
}

}  // namespace

bool WouldBorrow(std::span<const Charge> charges) {
  return std::ranges::any_of(charges,
                             [](const Charge& each) { return each.quota->usage + each.amount > each.quota->nominal; });
}

void Take(std::span<const Charge> charges) {
  for (const Charge& charge : charges) Use(*charge.quota, charge.amount);
}

void GiveBack(std::span<const Charge> charges) {
  for (const Charge& charge : charges) Use(*charge.quota, -charge.amount);
}

std::string Describe(const Quota& quota, std::int64_t amount) {
  const std::string& resource = quota.spec->resource;
  amount = std::max<std::int64_t>(0, amount);
  if (resource == kAnyGpu) return fmt::format("{:g} {}", Cards({amount}), amount == kWholeCard.value ? "GPU" : "GPUs");
  return fmt::format("{} {}", FormatQuantity(resource, {amount}), resource);
}

QuotaBooks::QuotaBooks(const Scenario& scenario) : scenario_(scenario) {
  if (scenario.queues) {
    for (const QueueQuota& queue : scenario.queues->queues) Add(own_specs_.emplace_back(AsClusterQueue(queue)), true);
  }
  if (scenario.kueue) {
    for (const ClusterQueue& queue : scenario.kueue->cluster_queues) Add(queue, false);
  }
  for (QueueBooks& queue : queues_) {
    for (std::vector<FlavorBooks>& group : queue.groups) {
      for (FlavorBooks& flavor : group) std::ranges::for_each(flavor.quotas, SetCeiling);
    }
  }
}

void QuotaBooks::Add(const ClusterQueue& spec, bool is_own) {
  const std::size_t cohort =
      spec.cohort.empty() ? cohorts_.size() : cohort_ids_.try_emplace(spec.cohort, cohorts_.size()).first->second;
  if (cohort == cohorts_.size()) cohorts_.emplace_back();
  cohorts_[cohort].push_back(queues_.size());
  (is_own ? own_queues_ : cluster_queues_).emplace(spec.name, queues_.size());
  QueueBooks& queue = queues_.emplace_back(QueueBooks{.spec = &spec, .cohort = cohort, .counts_only_gpus = is_own});
  for (const ResourceGroup& group : spec.groups) {
    std::vector<FlavorBooks>& flavors = queue.groups.emplace_back();
    for (const auto& [name, quotas] : group) {
      FlavorBooks& books = flavors.emplace_back();
      books.flavor = is_own ? &any_node_ : &scenario_.kueue->flavors.at(name);
      for (const ResourceQuota& quota : quotas) {
        const std::int64_t lent = quota.lending_limit.value_or(quota.nominal).value;
        std::int64_t& pool = pools_[{cohort, name, quota.resource}];
        pool = std::min(kLargestPool, pool + lent);
        books.quotas.push_back(
            {.spec = &quota, .pool = &pool, .nominal = quota.nominal.value, .kept = quota.nominal.value - lent});
      }
    }
  }
}

std::vector<std::int64_t*> QuotaBooks::PoolsOf(std::size_t cohort) {
  std::vector<std::int64_t*> pools;
  const auto end = pools_.lower_bound({cohort + 1, "", ""});
  for (auto pool = pools_.lower_bound({cohort, "", ""}); pool != end; ++pool) pools.push_back(&pool->second);
  return pools;
}

bool QuotaBooks::Selects(const ClusterQueue& queue, const std::string& namespace_name) const {
  return queue.namespaces && queue.namespaces->Matches(LabelsOfNamespace(scenario_, namespace_name));
}

QuotaBooks::Route QuotaBooks::RouteOf(const JobTemplate& job) const {
  Route route = FindQueue(job);
  for (std::size_t queue = 0; queue < size(); ++queue) {
    if (route.queue ? queue != *route.queue : route.problem.empty()) continue;
    for (const std::vector<FlavorBooks>& group : queues_[queue].groups) {
      for (const FlavorBooks& books : group) {
        if (!books.flavor->tolerations.empty()) route.tolerant_flavors.push_back(books.flavor);
      }
    }
  }
  return route;
}

QuotaBooks::Route QuotaBooks::FindQueue(const JobTemplate& job) const {
  if (queues_.empty() || job.queue.empty()) return {};
  if (const auto own = own_queues_.find(job.queue); own != own_queues_.end()) return {.queue = own->second};
  if (!scenario_.kueue) return {.problem = fmt::format("the Scenario has no queue named {}", job.queue)};
  const std::string name = fmt::format("LocalQueue {}/{}", job.namespace_name, job.queue);
  const auto local = scenario_.kueue->local_queues.find({job.namespace_name, job.queue});
  if (local == scenario_.kueue->local_queues.end()) return {.problem = name + " does not exist"};
  const auto found = cluster_queues_.find(local->second.cluster_queue);
  if (found == cluster_queues_.end()) {
    return {.problem = fmt::format("ClusterQueue {} of {} does not exist", local->second.cluster_queue, name)};
  }
  const ClusterQueue& spec = *queues_[found->second].spec;
  Route route{.queue = found->second};
  if (local->second.is_stopped) {
    route.problem = name + " is inactive: its stopPolicy holds it";
  } else if (!spec.inactive.empty()) {
    route.problem = fmt::format("ClusterQueue {} is inactive: {}", spec.name, spec.inactive);
  } else if (!Selects(spec, job.namespace_name)) {
    route.problem =
        fmt::format("the namespaceSelector of ClusterQueue {} does not match the namespace {}; {{}} matches all",
                    spec.name, job.namespace_name);
  }
  return route;
}

}  // namespace fakefleet::kueue
