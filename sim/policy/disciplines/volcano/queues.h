#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/scenario/volcano_config.h"
#include "sim/policy/disciplines/volcano/division.h"
#include "sim/policy/disciplines/volcano/queue_resources.h"

namespace fakefleet {

enum class VolcanoQueueId : std::uint32_t {};

// Queues that are due some work, each once.
class QueueList {
 public:
  void Add(VolcanoQueueId id) {
    if (std::exchange(is_listed_.Reach(id), 1) == 0) ids_.push_back(id);
  }
  // Empties the list. `visit` must not add to it.
  template <typename Visit>
  void Take(Visit visit) {
    for (const VolcanoQueueId id : ids_) {
      is_listed_[id] = 0;
      visit(id);
    }
    ids_.clear();
  }

 private:
  std::vector<VolcanoQueueId> ids_;
  IdVector<VolcanoQueueId, std::uint8_t> is_listed_;
};

// A queue's place in the order: by priority, and then by the largest part of what it deserves that it holds.
struct QueueRank {
  VolcanoQueueId id{};
  std::int32_t priority = 0;
  double share = 0;
  bool is_exact = true;                 // Rounding has had no part in what it deserves.
  std::optional<std::size_t> resource;  // Otherwise, the one that clearly decides its share, if any does.
};

// A queue's rules, from a Queue object or the Scenario's `queues`, and its books.
struct QueueAccount {
  std::string name;
  double weight = 1;
  std::int32_t priority = 0;
  Usage capability, guarantee;
  bool reclaimable = true, is_closed = false;
  bool preempts = false, reclaims = false;

  Usage cap;              // Its capability, less what is guaranteed to others. Infinite where nothing narrows it.
  bool has_gate = false;  // Whether its jobs must be enqueued under the cap.
  Usage allocated, pending;
  Usage committed;  // The minimums of its running and enqueued jobs.
  std::uint32_t gangs = 0;
};

// The proportion plugin: what each queue holds, asks for and deserves.
class VolcanoQueues {
 public:
  VolcanoQueues(const PolicyContext& context, const VolcanoScheduler& scheduler);

  [[nodiscard]] Meter& meter() { return meter_; }
  [[nodiscard]] IdsBelow<VolcanoQueueId> ids() const { return IdsBelow<VolcanoQueueId>(accounts_.size()); }
  [[nodiscard]] std::size_t size() const { return accounts_.size(); }
  QueueAccount& operator[](VolcanoQueueId id) { return accounts_[id]; }
  // kNo if there is none of that name. If no queues are stated, every name is the default queue's.
  [[nodiscard]] VolcanoQueueId Find(std::string_view name) const;
  // False if no queue can ever hold a job back, so that no books need be kept.
  [[nodiscard]] bool limits() const { return limits_; }

  // Returns whether any node has changed since the last call.
  bool FollowNodes();
  // Its gangs, or what it holds or asks for, have changed.
  void Touch(VolcanoQueueId id) {
    if (limits_) touched_.Add(id);
  }
  // Brings what the queues deserve up to date.
  void Divide();
  [[nodiscard]] const Division& division(std::size_t r) const { return divisions_[r]; }
  [[nodiscard]] double Deserved(VolcanoQueueId id, std::size_t r) const {
    return limits_ ? divisions_[r].Of(Index(id)) : 0;
  }
  // The same, rounded as the plugin's rounds leave it. It may take a step for every queue.
  Usage DeservedByRounds(VolcanoQueueId id);
  // The first resource that `more` asks for and of which `held` and `more` together pass `limit`.
  static std::optional<std::size_t> Shortage(const Usage& held, const Usage& more, const Usage& limit);
  // The same, against what the queue deserves.
  [[nodiscard]] std::optional<std::size_t> BeyondShare(VolcanoQueueId id, const Usage& held, const Usage& more) const {
    for (std::size_t r = 0; limits_ && r < more.size(); ++r) {
      if (more[r] > 0 && Exceeds(held[r] + more[r], divisions_[r].Of(Index(id)))) return r;
    }
    return std::nullopt;
  }
  [[nodiscard]] bool Allows(VolcanoQueueId id, const Usage& held, const Usage& more) const {
    return !BeyondShare(id, held, more);
  }
  [[nodiscard]] QueueRank RankOf(VolcanoQueueId id) const;
  // Requires that neither queue's holdings have changed since it was ranked.
  bool GoesBefore(const QueueRank& a, const QueueRank& b);
  // The reclaimable queues that held more than they deserve at the last division, the last in the order first.
  std::vector<VolcanoQueueId> Lenders();
  // The largest part of the cluster that this is.
  [[nodiscard]] double DominantShare(const Usage& usage) const;

 private:
  // The greatest levels at which some queue may hold more than it deserves.
  struct Excess {
    double later = -kUnlimited, all = -kUnlimited;
    bool operator==(const Excess&) const = default;
    friend Excess operator+(Excess a, Excess b) { return {std::max(a.later, b.later), std::max(a.all, b.all)}; }
  };

  [[nodiscard]] QueueClaim ClaimOf(VolcanoQueueId id, std::size_t r) const;
  double ShareByRounds(VolcanoQueueId id);
  void VerifyDivision() const;
  void CountNodes();
  void AddQueue(QueueAccount account);
  void AddObject(const VolcanoQueue& queue);
  void AddQuotas(const QueueQuotas& quotas);

  const VolcanoScheduler& scheduler_;
  Meter meter_;
  IdVector<VolcanoQueueId, QueueAccount> accounts_;
  std::map<std::string, VolcanoQueueId, std::less<>> by_name_;
  bool are_stated_ = false, limits_ = false, verify_;
  bool nodes_changed_ = false;
  NodeWatch watch_;
  Usage total_;
  QueueList touched_;
  std::vector<Division> divisions_;            // By resource.
  std::vector<SummaryTree<Excess>> excesses_;  // Likewise, if some queue reclaims.
};

}  // namespace fakefleet
