#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sim/policy/disciplines/orders/order_discipline.h"
#include "sim/policy/disciplines/orders/running_order.h"
#include "sim/policy/disciplines/orders/shortfalls.h"
#include "sim/policy/gangs/gang_lines.h"

namespace fakefleet {

// Walks the waiting gangs in a subclass's order. One that does not fit displaces running gangs from the back of that
// order, only as far as it needs. On one pool of GPUs this equals handing them all out afresh, at the cost of only what
// changes. The whole hand-out is planned in one trial, so that no gang is preempted whose room is not used in the end.
class DisplacingDiscipline : public OrderDiscipline {
 public:
  void OnNodeFreed(NodeId node) override;

 protected:
  DisplacingDiscipline(const PolicyContext& context, Placement& placement);

  // It must not change while the gang waits, unless Rerank follows.
  [[nodiscard]] virtual Rank WaitingRank(GangId id) const = 0;
  // The key may come to fall faster without notice.
  [[nodiscard]] virtual Trend RunningTrend(GangId id) const { return {.rank = WaitingRank(id)}; }
  // Whether a waiting gang comes before a running one of that rank.
  [[nodiscard]] virtual bool Outranks(GangId waiting, const Rank& running) const {
    return WaitingRank(waiting) < running;
  }
  // Hears of each hand-out before it is carried out. Both lists are in order, and may be empty.
  virtual void Rearrange(std::span<const GangId> /*starting*/, std::span<const GangId> /*displaced*/) {}
  // A running gang's rank has changed.
  void Rerank(GangId id);

  void OnRunning(GangId id) override;
  void OnStopped(GangId id) override { running_.Erase(id); }
  void Decide() override;

 private:
  // A running gang at the back of the order, which the hand-out has had to look at.
  struct Candidate {
    GangId id{};
    Rank rank;
    std::size_t first_booking = 0, bookings = 0;  // In `bookings_`.
    bool is_out = false;
  };

  void Enqueue(GangId id) final { lines_.Insert(id, WaitingRank(id)); }
  void Dequeue(GangId id) final;

  Then Plan(GangId id, Trial& trial);
  bool TryDisplace(GangId id, Trial& trial);
  bool HasCandidate(std::size_t index, GangId waiting);
  void Reprieve(std::size_t candidates, Trial& trial);
  [[nodiscard]] bool GivesWay(PodId pod, GangId waiting) const;
  void CarryOut(Trial& trial);

  GangLines<Rank> lines_;
  RunningOrder running_;  // Without pinned gangs, nor the candidates while a hand-out is planned.
  Shortfalls shortfalls_;

  // The hand-out that is being planned.
  std::vector<Candidate> candidates_;  // The last in the order comes first.
  std::vector<GangId> starting_, displaced_;
  std::vector<Booking> bookings_, new_bookings_;
  std::vector<std::size_t> taken_out_;  // Candidates, for the gang whose turn it is.
};

}  // namespace fakefleet
