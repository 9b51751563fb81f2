#include "sim/policy/disciplines/volcano/queues.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/core/check.h"
#include "models/scenario/queue_quotas.h"

namespace fakefleet {
namespace {

constexpr std::string_view kDefaultQueue = "default";
// Of a queue without quota: it gets what the others leave.
constexpr double kLeastWeight = 1e-6;

// Whether rounding might decide which of two shares is the greater.
bool AreClose(double a, double b) { return std::abs(a - b) <= 1e-7 * std::max(a, b); }

double Share(double held, double deserved) {
  if (held <= 0) return 0;
  return deserved > 0 ? held / deserved : 1;
}

bool HasQueueObjects(const Scenario& scenario) { return scenario.volcano && !scenario.volcano->queues.empty(); }
bool HasQuotas(const Scenario& scenario) { return scenario.queues && !scenario.queues->queues.empty(); }

}  // namespace

VolcanoQueues::VolcanoQueues(const PolicyContext& context, const VolcanoScheduler& scheduler)
    : scheduler_(scheduler),
      meter_(context, HasQuotas(context.cluster.scenario()) && !HasQueueObjects(context.cluster.scenario())),
      verify_(context.verify),
      watch_(context.cluster.nodes(), [this](const NodeChange&) { nodes_changed_ = true; }) {
  const Scenario& scenario = context.cluster.scenario();
  if (HasQueueObjects(scenario)) {
    for (const VolcanoQueue& queue : scenario.volcano->queues) AddObject(queue);
  }
  if (HasQuotas(scenario)) AddQuotas(*scenario.queues);
  are_stated_ = !accounts_.empty();
  limits_ = are_stated_ && scheduler.proportion;
  AddObject({.name = std::string(kDefaultQueue)});
  if (limits_) divisions_.assign(meter_.size(), Division(size()));
  if (limits_ && std::ranges::any_of(accounts_, &QueueAccount::reclaims)) {
    excesses_.assign(meter_.size(), SummaryTree<Excess>(size()));
  }
  CountNodes();
}

// The first of a name counts.
void VolcanoQueues::AddQueue(QueueAccount account) {
  if (!by_name_.try_emplace(account.name, IdAt<VolcanoQueueId>(accounts_.size())).second) return;
  account.cap = account.allocated = account.pending = account.committed = meter_.Zero();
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
  const bool changed = std::exchange(nodes_changed_, false);
  if (changed) CountNodes();
  return changed;
}

void VolcanoQueues::CountNodes() {
  total_ = meter_.OfNodes();
  for (std::size_t r = 0; r < divisions_.size(); ++r) divisions_[r].SetTotal(total_[r]);
  for (const VolcanoQueueId id : ids()) Touch(id);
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

QueueClaim VolcanoQueues::ClaimOf(VolcanoQueueId id, std::size_t r) const {
  const QueueAccount& queue = accounts_[id];
  if (queue.gangs == 0) return {};
  return {queue.weight, queue.cap[r], queue.guarantee[r], queue.allocated[r] + queue.pending[r]};
}

void VolcanoQueues::Divide() {
  touched_.Take([this](VolcanoQueueId id) {
    for (std::size_t r = 0; r < divisions_.size(); ++r) divisions_[r].Set(Index(id), ClaimOf(id, r));
    for (std::size_t r = 0; r < excesses_.size() && accounts_[id].reclaimable; ++r) {
      const double held = accounts_[id].allocated[r];
      const Division::Levels levels = divisions_[r].LevelsFor(Index(id), held);
      excesses_[r].Set(Index(id), levels.all > 0 ? Excess{levels.later, levels.all} : Excess{});
    }
  });
  for (Division& division : divisions_) division.Settle();
  if (verify_) VerifyDivision();
}

void VolcanoQueues::VerifyDivision() const {
  for (std::size_t r = 0; r < divisions_.size(); ++r) {
    std::vector<double> deserved(size());
    std::vector<QueueClaim> claims;
    for (const VolcanoQueueId id : ids()) {
      QueueClaim claim = ClaimOf(id, r);
      claim.deserved = &deserved[Index(id)];
      if (claim.request != 0 || claim.guarantee != 0) claims.push_back(claim);
    }
    DivideByWeight(total_[r], claims);
    for (const VolcanoQueueId id : ids()) {
      Check(std::abs(Deserved(id, r) - deserved[Index(id)]) <= 1e-9 * total_[r],
            "a queue deserves what a division from nothing gives it");
    }
  }
}

Usage VolcanoQueues::DeservedByRounds(VolcanoQueueId id) {
  Usage deserved;
  for (Division& division : divisions_) deserved.push_back(division.ByRounds(Index(id)));
  return deserved;
}

std::optional<std::size_t> VolcanoQueues::Shortage(const Usage& held, const Usage& more, const Usage& limit) {
  for (std::size_t r = 0; r < more.size(); ++r) {
    if (more[r] > 0 && Exceeds(held[r] + more[r], limit[r])) return r;
  }
  return std::nullopt;
}

QueueRank VolcanoQueues::RankOf(VolcanoQueueId id) const {
  if (!limits_) return {.id = id};
  QueueRank rank{.id = id, .priority = accounts_[id].priority};
  double exact = 0;
  double inexact = 0;
  for (std::size_t r = 0; r < divisions_.size(); ++r) {
    const double share = Share(accounts_[id].allocated[r], Deserved(id, r));
    if (share == 0 || divisions_[r].IsExact(Index(id))) {
      exact = std::max(exact, share);
      continue;
    }
    if (AreClose(share, inexact)) {
      rank.resource.reset();
    } else if (share > inexact) {
      rank.resource = r;
    }
    inexact = std::max(inexact, share);
  }
  rank.share = std::max(exact, inexact);
  rank.is_exact = inexact == 0 || (exact > inexact && !AreClose(exact, inexact));
  if (exact > inexact || AreClose(exact, inexact)) rank.resource.reset();
  return rank;
}

double VolcanoQueues::ShareByRounds(VolcanoQueueId id) {
  double share = 0;
  for (std::size_t r = 0; r < divisions_.size(); ++r) {
    share = std::max(share, Share(accounts_[id].allocated[r], divisions_[r].ByRounds(Index(id))));
  }
  return share;
}

// Between shares that are equal on paper, the rounding of the plugin's rounds decides.
bool VolcanoQueues::GoesBefore(const QueueRank& a, const QueueRank& b) {
  if (a.priority != b.priority) return a.priority > b.priority;
  const auto by_rounds = [&] { return std::pair(ShareByRounds(a.id), a.id) < std::pair(ShareByRounds(b.id), b.id); };
  const bool is_clear =
      !AreClose(a.share, b.share) || (a.is_exact && b.is_exact) ||
      (a.resource && a.resource == b.resource && divisions_[*a.resource].AreAlike(Index(a.id), Index(b.id)));
  if (!is_clear) return by_rounds();
  const bool goes_before = std::pair(a.share, a.id) < std::pair(b.share, b.id);
  if (verify_) Check(goes_before == by_rounds(), "queues are in the order that the plugin's rounds give them");
  return goes_before;
}

std::vector<VolcanoQueueId> VolcanoQueues::Lenders() {
  if (excesses_.empty()) return {};  // Nobody reclaims.
  std::vector<VolcanoQueueId> ids;
  for (std::size_t r = 0; r < excesses_.size(); ++r) {
    const Division::Levels now = divisions_[r].levels();
    const auto exceeds = [now](Excess excess) { return excess.later >= now.later && excess.all >= now.all; };
    for (auto next = excesses_[r].Find(exceeds); next; next = excesses_[r].Find(exceeds, *next + 1)) {
      ids.push_back(IdAt<VolcanoQueueId>(*next));
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  const auto lends = [this](const QueueRank& rank) { return accounts_[rank.id].reclaimable && Exceeds(rank.share, 1); };
  for (std::size_t i = 0; verify_ && i < size(); ++i) {
    const auto id = IdAt<VolcanoQueueId>(i);
    Check(!lends(RankOf(id)) || std::ranges::binary_search(ids, id), "every queue above its share is a lender");
  }
  std::vector<QueueRank> ranks;
  for (const VolcanoQueueId id : ids) {
    if (const QueueRank rank = RankOf(id); lends(rank)) ranks.push_back(rank);
  }
  std::ranges::sort(ranks, [this](const QueueRank& a, const QueueRank& b) { return GoesBefore(b, a); });
  ids.clear();
  for (const QueueRank& rank : ranks) ids.push_back(rank.id);
  return ids;
}

double VolcanoQueues::DominantShare(const Usage& usage) const {
  double share = 0;
  for (std::size_t r = 0; r < usage.size(); ++r) {
    if (total_[r] > 0) share = std::max(share, usage[r] / total_[r]);
  }
  return share;
}

}  // namespace fakefleet
