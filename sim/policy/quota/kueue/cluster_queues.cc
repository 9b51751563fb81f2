#include "sim/policy/quota/kueue/cluster_queues.h"

#include <fmt/format.h>

#include "models/scenario/scenario.h"

namespace fakefleet::kueue {
namespace {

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

}  // namespace

std::string Describe(const Quota& quota, std::int64_t amount) {
  const std::string_view resource = quota.resource;
  amount = std::max<std::int64_t>(0, amount);
  if (resource == kAnyGpu) return fmt::format("{:g} {}", Cards({amount}), amount == kWholeCard.value ? "GPU" : "GPUs");
  return fmt::format("{} {}", FormatQuantity(resource, {amount}), resource);
}

ClusterQueues::ClusterQueues(const Scenario& scenario) : scenario_(scenario) {
  if (scenario.queues) {
    for (const QueueQuota& queue : scenario.queues->queues) Add(own_specs_.emplace_back(AsClusterQueue(queue)), true);
  }
  if (scenario.kueue) {
    for (const ClusterQueue& queue : scenario.kueue->cluster_queues) Add(queue, false);
  }
  tree_.SumUp();
}

void ClusterQueues::Add(const ClusterQueue& spec, bool is_own) {
  if (spec.cohort.empty() || !cohorts_.contains(spec.cohort)) cohorts_[spec.cohort] = tree_.Add();
  const QueueId id = tree_.Add(cohorts_[spec.cohort]);
  (is_own ? own_queues_ : cluster_queues_).emplace(spec.name, id);
  Queue& queue = queues_.Reach(id) = {.spec = &spec, .cohort = tree_.ParentOf(id), .counts_only_gpus = is_own};
  for (const ResourceGroup& group : spec.groups) {
    std::vector<Flavor>& flavors = queue.groups.emplace_back();
    for (const auto& [name, quotas] : group) {
      flavors.push_back({.spec = is_own ? &any_node_ : &scenario_.kueue->flavors.at(name)});
      for (const ResourceQuota& stated : quotas) {
        Quota& quota = *flavors.back().quotas.emplace_back(&tree_.QuotaOf(id, name, stated.resource));
        quota.nominal = stated.nominal.value;
        if (stated.borrowing_limit) quota.borrowing_limit = stated.borrowing_limit->value;
        if (stated.lending_limit) quota.lending_limit = stated.lending_limit->value;
      }
    }
  }
}

ClusterQueues::Route ClusterQueues::RouteOf(const JobTemplate& job) const {
  Route route = FindQueue(job);
  for (const Queue& queue :
       route.queue ? std::span(&queues_[*route.queue], 1) : std::span(queues_.begin(), queues_.end())) {
    for (const std::vector<Flavor>& group : queue.groups) {
      for (const Flavor& flavor : group) {
        if (!flavor.spec->tolerations.empty()) route.tolerant_flavors.push_back(flavor.spec);
      }
    }
  }
  return route;
}

ClusterQueues::Route ClusterQueues::FindQueue(const JobTemplate& job) const {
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
  } else if (!spec.namespaces || !spec.namespaces->Matches(LabelsOfNamespace(scenario_, job.namespace_name))) {
    route.problem =
        fmt::format("the namespaceSelector of ClusterQueue {} does not match the namespace {}; {{}} matches all",
                    spec.name, job.namespace_name);
  }
  return route;
}

}  // namespace fakefleet::kueue
