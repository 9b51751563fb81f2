#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/policy/disciplines/volcano/futile_searches.h"
#include "sim/policy/disciplines/volcano/queues_within_share.h"
#include "sim/policy/gangs/gang_discipline.h"
#include "sim/policy/gangs/gang_lines.h"

namespace fakefleet {

// The scenario's configuration of Volcano's scheduler, or else the stock one.
VolcanoScheduler VolcanoSchedulerOf(const Scenario& scenario);

// Its hooks count what each queue holds and asks for (discipline.cc). A cycle is enqueue and allocate (allocation.cc),
// and then reclaim and preempt (eviction.cc). messages.cc says why a job waits.
class VolcanoDiscipline : public GangDiscipline {
 public:
  VolcanoDiscipline(const PolicyContext& context, Placement& placement);

  bool KeepsSuspended(JobId job) override;
  void OnPodRefused(JobId job) override;
  void OnJobEnded(JobId job) override { Forget(job); }
  void OnNodeFreed(NodeId node) override;
  std::optional<QueueHold> QueueHolding(PodId pod) override;
  std::vector<QueueUse> Queues() override;
  std::vector<std::string> Warnings() override;

 private:
  using Key = std::array<double, 3>;                                  // By VolcanoScheduler::job_order.
  using VictimRank = std::tuple<std::int32_t, std::int64_t, GangId>;  // The lowest priority, then the newest.
  enum class Action : std::uint8_t { kReclaim, kPreempt };
  enum class Turn : std::uint8_t { kPlaced, kNoRoom, kOverShare };

  struct Lines {
    GangLines<Key> at_gate, enqueued;
    std::set<VictimRank> running;  // Kept only if some queue evicts.
  };
  // What a gang has added to its queue's sums, to be taken off again.
  struct Entry {
    QueueId queue = kNo<QueueId>;
    Usage allocated, pending, committed_running, committed_waiting;
    bool is_waiting = false, is_enqueued = false;
    SimTime evicted_others_at = kNever;
  };
  struct Eviction;
  struct Search;

  void OnOpened(GangId id) override;
  void OnClosed(GangId id) override;
  void Enqueue(GangId id) override;
  void Dequeue(GangId id) override;
  void OnRunning(GangId id) override;
  void OnStopped(GangId id) override;
  void Decide() override;
  std::optional<std::pair<std::string, std::string>> WhyHeldBack(GangId id) override;
  std::optional<Blocker> BlockerOf(GangId id) override;

  void Touch(QueueId id);
  void Reconsider(QueueId id);
  Key KeyOf(GangId id);
  const Usage& LeastOf(GangShapeId shape) {
    Usage& least = least_.Reach(shape);
    if (least.empty()) least = queues_.resources().LeastOf(gangs()[shape]);
    return least;
  }
  Usage MinimumOf(GangId id);
  QueueId QueueOf(JobSeriesId series);
  void LetIn(GangId id);
  void Uncommit(Entry& entry);

  bool IsCycleDue();
  void Recount();
  void OpenGate(QueueId id, std::vector<GangId>& let_in);
  void Divide();
  // Both note the failure of a shape that lacks the slots.
  bool MayFit(GangShapeId shape);
  bool MayFitAny(QueueId id);
  void CallTurns();
  void VerifyTurns();
  void Allocate();
  bool StartNext(QueueId id);
  bool TryTurn(GangId id);
  // Books what the gang takes in one turn, if its queue holds `held`.
  Turn PlaceTurn(GangId id, const Usage& held, Trial& trial);

  bool EvictForOne(Action action);
  void OfferToPreempt(QueueId id);
  std::vector<QueueRank> ClaimantsFor(Action action);
  bool IsWorthSearching(const Search& search, QueueId id, GangShapeId shape);
  void VerifyPassedOver(const Search& search, const std::vector<QueueRank>& claimants);
  void VerifyFutile(GangId claimant, Search search);
  bool TryEvictingFor(GangId id, Search& search, BudgetSay budgets);
  [[nodiscard]] BudgetSay BudgetSayIn(Action action) const;
  Eviction BeginEviction(GangId claimant, Action action, BudgetSay budgets);
  template <typename Suffices>
  bool TakeVictims(const Search& search, Eviction& eviction, Suffices suffices);
  template <typename Suffices>
  bool TakeFrom(QueueId id, Eviction& eviction, Suffices suffices);
  [[nodiscard]] bool BudgetsAllow(std::span<const Booking> victims, const Eviction& eviction) const;
  bool DrfAllows(const Usage& victim_keeps, const Eviction& eviction);
  bool IsAboveDeserved(QueueId lender, const Usage& usage, const Eviction& eviction);
  std::vector<JobId> ReprieveVictims(Eviction& eviction, Trial& trial);
  [[nodiscard]] bool IsProtected(GangId id) const;

  const VolcanoScheduler scheduler_;
  VolcanoQueues queues_;
  const Usage nothing_ = queues_.resources().Zero();
  QueuesWithinShare within_share_;
  QueuesWithinShare preemptors_;  // The same, if the victims in their own queue were gone.
  FutileSearches futile_{context(), gangs()};
  QueueList gates_, called_;
  IdVector<QueueId, std::unique_ptr<Lines>> lines_;
  IdVector<GangId, Entry> entries_;
  IdVector<GangShapeId, Usage> least_;
  IdVector<JobSeriesId, std::optional<QueueId>> queue_of_series_;
  std::vector<QueueRank> turns_;
  std::size_t waiting_ = 0;
  SimTime next_cycle_ = kNever;
  bool evicts_ = false;
  bool waits_for_budget_ = false;
};

}  // namespace fakefleet
