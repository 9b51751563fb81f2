#include "sim/policy/volcano/queues.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "models/scenario/queue_quotas.h"

namespace fakefleet {
namespace {

constexpr std::string_view kDefaultQueue = "default";
constexpr double kUnlimited = std::numeric_limits<double>::infinity();
// Of a queue without quota: it gets what the others leave.
constexpr double kLeastWeight = 1e-6;

bool HasQueueObjects(const Scenario& scenario) { return scenario.volcano && !scenario.volcano->queues.empty(); }
bool HasQuotas(const Scenario& scenario) { return scenario.queues && !scenario.queues->queues.empty(); }

}  // namespace

VolcanoQueues::VolcanoQueues(const PolicyContext& context, const VolcanoScheduler& scheduler)
    : cluster_(context.cluster),
      scheduler_(scheduler),
      meter_(context, HasQuotas(context.cluster.scenario()) && !HasQueueObjects(context.cluster.scenario())) {
  const Scenario& scenario = context.cluster.scenario();
  if (HasQueueObjects(scenario)) {
    for (const VolcanoQueue& queue : scenario.volcano->queues) AddObject(queue);
  }
  if (HasQuotas(scenario)) AddQuotas(*scenario.queues);
  are_stated_ = !accounts_.empty();
  limits_ = are_stated_ && scheduler.proportion;
  AddObject({.name = std::string(kDefaultQueue)});
  for (const NodeId node : cluster_.nodes().ids()) kinds_.Add(cluster_.nodes().KindIdOf(node));
  CountNodes();
}

// The first of a name counts.
void VolcanoQueues::AddQueue(QueueAccount account) {
  if (!by_name_.try_emplace(account.name, IdAt<VolcanoQueueId>(accounts_.size())).second) return;
  account.cap = account.allocated = account.pending = account.committed = account.deserved = meter_.Zero();
  account.preempts |= scheduler_.preempt;
  account.reclaims = (account.reclaims || scheduler_.reclaim) && scheduler_.proportion;
  accounts_.Add(std::move(account));
}

void VolcanoQueues::AddObject(const VolcanoQueue& queue) {
  AddQueue({.name = queue.name,
            .weight = static_cast<double>(queue.weight),
            .priority = queue.priority,
            .capability = meter_.Of(queue.capability, kUnlimited),
            .guarantee = meter_.Of(queue.guarantee, 0),
            .reclaimable = queue.reclaimable,
            .is_closed = queue.is_closed});
}

void VolcanoQueues::AddQuotas(const QueueQuotas& quotas) {
  std::map<std::string_view, GpuShare> cohorts;
  double mean_cards = 0;
  for (const QueueQuota& queue : quotas.queues) {
    cohorts[queue.cohort] += queue.quota;
    mean_cards += Cards(queue.quota) / static_cast<double>(quotas.queues.size());
  }
  for (const QueueQuota& queue : quotas.queues) {
    const bool is_alone = queue.cohort.empty();
    const GpuShare of_others = is_alone ? GpuShare{} : cohorts[queue.cohort] - queue.quota;
    const GpuShare borrowed = std::min(of_others, queue.borrowing_limit.value_or(of_others));
    const GpuShare lent = is_alone ? GpuShare{} : std::min(queue.quota, queue.lending_limit.value_or(queue.quota));
    const double by_quota = mean_cards > 0 ? Cards(queue.quota) / mean_cards : 1;
    AddQueue({.name = queue.name,
              .weight = std::max(kLeastWeight, queue.weight ? static_cast<double>(*queue.weight) : by_quota),
              .capability = meter_.OfGpus(queue.quota + borrowed, kUnlimited),
              .guarantee = meter_.OfGpus(queue.quota - lent, 0),
              .preempts = queue.preemption.within_queue != PreemptionRule::kNever,
              .reclaims = queue.preemption.reclaim_within_cohort != PreemptionRule::kNever});
  }
}

VolcanoQueueId VolcanoQueues::Find(std::string_view name) const {
  const auto found = by_name_.find(name.empty() || !are_stated_ ? kDefaultQueue : name);
  return found == by_name_.end() ? kNo<VolcanoQueueId> : found->second;
}

bool VolcanoQueues::FollowNodes() {
  bool changed = false;
  cluster_.changes().CatchUp(seen_, kinds_.size(), [&](NodeId node) {
    const NodeKindId kind = cluster_.nodes().KindIdOf(node);
    changed |= std::exchange(kinds_[node], kind) != kind;
  });
  if (changed) CountNodes();
  return changed;
}

void VolcanoQueues::CountNodes() {
  total_ = meter_.OfNodes();
  Usage guaranteed = meter_.Zero();
  for (const QueueAccount& queue : accounts_) Add(guaranteed, queue.guarantee);
  for (QueueAccount& queue : accounts_) {
    for (std::size_t r = 0; r < meter_.size(); ++r) {
      const double left = std::max(0.0, total_[r] - guaranteed[r]) + queue.guarantee[r];
      queue.cap[r] = std::min(queue.capability[r], guaranteed[r] > queue.guarantee[r] ? left : kUnlimited);
    }
    // A Scenario's queue that asks for preemption could never preempt from behind a gate.
    queue.has_gate = limits_ && scheduler_.enqueue && queue.preempts == scheduler_.preempt &&
                     std::ranges::min(queue.cap) < kUnlimited;
  }
}

void VolcanoQueues::Divide() {
  if (!limits_) return;
  for (std::size_t r = 0; r < meter_.size(); ++r) {
    claims_.clear();
    for (QueueAccount& queue : accounts_) {
      if (queue.gangs == 0) continue;
      const double request = queue.allocated[r] + queue.pending[r];
      queue.deserved[r] = 0;
      if (request == 0 && queue.guarantee[r] == 0) continue;
      claims_.push_back({queue.weight, queue.cap[r], queue.guarantee[r], request, &queue.deserved[r]});
    }
    DivideByWeight(total_[r], claims_);
  }
}

std::optional<std::size_t> VolcanoQueues::Shortage(const Usage& held, const Usage& more, const Usage& limit) {
  for (std::size_t r = 0; r < more.size(); ++r) {
    if (more[r] > 0 && Exceeds(held[r] + more[r], limit[r])) return r;
  }
  return std::nullopt;
}

double VolcanoQueues::ShareOf(const QueueAccount& queue) {
  double share = 0;
  for (std::size_t r = 0; r < queue.allocated.size(); ++r) {
    if (queue.allocated[r] <= 0) continue;
    share = std::max(share, queue.deserved[r] > 0 ? queue.allocated[r] / queue.deserved[r] : 1);
  }
  return share;
}

double VolcanoQueues::DominantShare(const Usage& usage) const {
  double share = 0;
  for (std::size_t r = 0; r < usage.size(); ++r) {
    if (total_[r] > 0) share = std::max(share, usage[r] / total_[r]);
  }
  return share;
}

}  // namespace fakefleet
