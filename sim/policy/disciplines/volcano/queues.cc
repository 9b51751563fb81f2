#include "sim/policy/disciplines/volcano/queues.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "models/core/check.h"
#include "models/scenario/kueue_config.h"

namespace fakefleet {
namespace {

constexpr std::string_view kDefaultQueue = "default";
// Of a queue without quota: it gets what the others leave.
constexpr double kLeastWeight = 1e-6;

double Share(double held, double deserved) {
  if (held <= 0) return 0;
  return deserved > 0 ? held / deserved : 1;
}

bool HasQueueObjects(const Scenario& scenario) { return scenario.volcano && !scenario.volcano->queues.empty(); }
bool HasQuotas(const Scenario& scenario) { return scenario.queues && !scenario.queues->queues.empty(); }

}  // namespace

void DivideByWeight(double total, std::span<QueueClaim> claims) {
  const double negligible = total * 1e-12;
  double weights = 0;
  for (const QueueClaim& claim : claims) {
    *claim.deserved = 0;
    weights += claim.weight;
  }
  for (double remaining = total; !claims.empty();) {
    const double per_weight = remaining / weights;
    double handed_out = 0;
    std::size_t open = 0;
    weights = 0;
    for (const QueueClaim& claim : claims) {
      const double before = *claim.deserved;
      const double most = std::min(claim.cap, claim.request);
      *claim.deserved = std::max(claim.guarantee, std::min(most, before + per_weight * claim.weight));
      handed_out += *claim.deserved - before;
      if (*claim.deserved >= most) continue;
      weights += claim.weight;
      claims[open++] = claim;
    }
    claims = claims.first(open);
    remaining -= handed_out;
    if (remaining <= negligible || handed_out <= negligible) return;
  }
}

VolcanoQueues::VolcanoQueues(const PolicyContext& context, const VolcanoScheduler& scheduler)
    : scheduler_(scheduler),
      resources_(context, HasQuotas(context.cluster.scenario()) && !HasQueueObjects(context.cluster.scenario())),
      verify_(context.verify),
      watch_(context.cluster.nodes(), [this](const NodeChange&) { nodes_changed_ = true; }) {
  const Scenario& scenario = context.cluster.scenario();
  if (HasQueueObjects(scenario)) {
    for (const VolcanoQueue& queue : scenario.volcano->queues) AddObject(queue);
  }
  if (HasQuotas(scenario)) AddQuotas(*scenario.queues);
  are_stated_ = !by_name_.empty();
  limits_ = are_stated_ && scheduler.proportion;
  AddObject({.name = std::string(kDefaultQueue)});
  shares_.assign(resources_.size(),
                 {IdVector<QueueId, QueueClaim>(size(), {.weight = 0}), IdVector<QueueId, double>(size())});
  CountNodes();
}

// The first of a name counts.
void VolcanoQueues::AddQueue(QueueState queue, const Usage& capability, const Usage& guarantee) {
  if (by_name_.contains(queue.name)) return;
  const QueueId id = by_name_[queue.name] = tree_.Add(root_);
  for (std::size_t r = 0; r < resources_.size(); ++r) {
    TreeQuota<double>& quota = *queue.quotas.emplace_back(&tree_.QuotaOf(id, "", resources_.NameOf(r)));
    quota.nominal = guarantee[r];
    quota.lending_limit = 0;
    quota.borrowing_limit = capability[r] - guarantee[r];
  }
  queue.cap = queue.pending = queue.committed = resources_.Zero();
  queue.preempts |= scheduler_.preempt;
  queue.reclaims = (queue.reclaims || scheduler_.reclaim) && scheduler_.proportion;
  queues_.Reach(id) = std::move(queue);
}

void VolcanoQueues::AddObject(const VolcanoQueue& queue) {
  AddQueue({.name = queue.name,
            .weight = static_cast<double>(queue.weight),
            .priority = queue.priority,
            .reclaimable = queue.reclaimable,
            .is_closed = queue.is_closed},
           resources_.Of(queue.capability, kUnlimited), resources_.Of(queue.guarantee, 0));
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
              .preempts = queue.preemption.within_queue != PreemptionRule::kNever,
              .reclaims = queue.preemption.reclaim_within_cohort != PreemptionRule::kNever},
             resources_.OfGpus(queue.quota + borrowed, kUnlimited), resources_.OfGpus(queue.quota - lent, 0));
  }
}

QueueId VolcanoQueues::Find(std::string_view name) const {
  const auto found = by_name_.find(name.empty() || !are_stated_ ? kDefaultQueue : name);
  return found == by_name_.end() ? kNo<QueueId> : found->second;
}

bool VolcanoQueues::FollowNodes() {
  const bool changed = std::exchange(nodes_changed_, false);
  if (changed) CountNodes();
  return changed;
}

void VolcanoQueues::CountNodes() {
  total_ = resources_.OfNodes();
  Usage guaranteed = resources_.Zero();
  for (std::size_t r = 0; r < resources_.size(); ++r) {
    for (const QueueId id : ids()) guaranteed[r] += queues_[id].quotas[r]->nominal;
    tree_.QuotaOf(root_, "", resources_.NameOf(r)).nominal = std::max(0.0, total_[r] - guaranteed[r]);
    shares_[r].is_stale = true;
  }
  tree_.SumUp();
  for (const QueueId id : ids()) {
    QueueState& queue = queues_[id];
    Touch(id);
    for (std::size_t r = 0; r < resources_.size(); ++r) {
      // The size of the cluster is no cap by itself.
      const TreeQuota<double>& quota = *queue.quotas[r];
      queue.cap[r] = guaranteed[r] > quota.nominal ? quota.ceiling : quota.nominal + *quota.borrowing_limit;
    }
    // A Scenario's queue that asks for preemption could never preempt from behind a gate.
    queue.has_gate = limits_ && scheduler_.enqueue && queue.preempts == scheduler_.preempt &&
                     std::ranges::min(queue.cap) < kUnlimited;
  }
}

Usage VolcanoQueues::Allocated(QueueId id) const {
  Usage usage(resources_.size());
  std::ranges::transform(queues_[id].quotas, usage.begin(), &TreeQuota<double>::usage);
  return usage;
}

void VolcanoQueues::Allocate(QueueId id, const Usage& usage, double times) {
  for (std::size_t r = 0; r < usage.size(); ++r) queues_[id].quotas[r]->Use(usage[r] * times);
}

void VolcanoQueues::Claim(QueueId id, std::size_t r) {
  const QueueState& queue = queues_[id];
  const double guarantee = queue.quotas[r]->guaranteed;
  const double request = queue.quotas[r]->usage + queue.pending[r];
  const bool asks = queue.gangs > 0 && (request != 0 || guarantee != 0);
  const double most = asks ? std::max(guarantee, std::min(queue.cap[r], request)) : 0;
  double& deserved = shares_[r].deserved[id];
  const QueueClaim claim{asks ? queue.weight : 0, most, guarantee, most, &deserved};
  const QueueClaim before = std::exchange(shares_[r].claims[id], claim);
  // While a queue asks for more than it gets, it makes no difference how much more.
  const bool is_same = before.request == most || deserved < std::min(before.request, most);
  shares_[r].is_stale |= before.weight != claim.weight || !is_same;
  if (!asks) deserved = 0;
}

void VolcanoQueues::Divide() {
  touched_.Take([this](QueueId id) {
    for (std::size_t r = 0; r < shares_.size(); ++r) Claim(id, r);
  });
  for (std::size_t r = 0; limits_ && r < shares_.size(); ++r) {
    auto& [claims, deserved, is_stale] = shares_[r];
    if (!is_stale && !verify_) continue;
    const auto before = is_stale ? IdVector<QueueId, double>() : deserved;
    asking_.clear();
    std::ranges::copy_if(claims, std::back_inserter(asking_), [](const QueueClaim& claim) { return claim.weight > 0; });
    DivideByWeight(total_[r], asking_);
    Check(is_stale || std::ranges::equal(before, deserved), "a division that is left out would change nothing");
    if (std::exchange(is_stale, false)) ++divisions_;
  }
}

Usage VolcanoQueues::Deserved(QueueId id) const {
  Usage deserved;
  for (const Shares& shares : shares_) deserved.push_back(shares.deserved[id]);
  return deserved;
}

std::optional<std::size_t> VolcanoQueues::Shortage(const Usage& held, const Usage& more, const Usage& limit) {
  for (std::size_t r = 0; r < more.size(); ++r) {
    if (more[r] > 0 && Exceeds(held[r] + more[r], limit[r])) return r;
  }
  return std::nullopt;
}

QueueRank VolcanoQueues::RankOf(QueueId id) const {
  if (!limits_) return {.id = id};
  double share = 0;
  for (std::size_t r = 0; r < shares_.size(); ++r) {
    share = std::max(share, Share(queues_[id].quotas[r]->usage, Deserved(id, r)));
  }
  return {-std::int64_t{queues_[id].priority}, share, id};
}

std::vector<QueueId> VolcanoQueues::Overused() const {
  std::vector<QueueRank> ranks;
  for (const QueueId id : ids()) {
    if (const QueueRank rank = RankOf(id); queues_[id].reclaimable && Exceeds(rank.share, 1)) ranks.push_back(rank);
  }
  std::ranges::sort(ranks, std::greater{});
  std::vector<QueueId> overused(ranks.size());
  std::ranges::transform(ranks, overused.begin(), &QueueRank::id);
  return overused;
}

double VolcanoQueues::DominantShare(const Usage& usage) const {
  double share = 0;
  for (std::size_t r = 0; r < usage.size(); ++r) {
    if (total_[r] > 0) share = std::max(share, usage[r] / total_[r]);
  }
  return share;
}

}  // namespace fakefleet
