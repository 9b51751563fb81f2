#include <fmt/format.h>

#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/disciplines/orders/order_discipline.h"
#include "sim/policy/gangs/gang_lines.h"

namespace fakefleet {
namespace {

class FirstFit : public OrderDiscipline {
 public:
  FirstFit(const PolicyContext& context, Placement& placement) : OrderDiscipline(context, placement), lines_(gangs()) {}

 protected:
  // A running gang's later members, and a DaemonSet's pods, do not queue.
  [[nodiscard]] bool Queues(GangId id) const { return gangs()[id].placed.empty() && !IsPinned(id); }

  GangLines<bool>& lines() { return lines_; }

 private:
  void Enqueue(GangId id) override { lines_.Insert(id, Queues(id)); }
  void Dequeue(GangId id) override { lines_.Erase(id); }
  void Decide() override {
    lines_.Walk([this](GangShapeId shape) { return !room().IsBlocked(shape); },
                [this](GangId id) { return TryStart(id) ? Then::kNext : Then::kSkipLine; });
  }

  GangLines<bool> lines_;
};

class Fifo : public FirstFit {
 public:
  using FirstFit::FirstFit;

 private:
  void OnRunning(GangId id) override {
    may_leave_.Reach(id) = {JobOf(id).duration != kForever || !IsPinned(id)};
    if (may_leave_[id].value) ++leaving_;
  }
  void OnStopped(GangId id) override {
    if (may_leave_[id].value) --leaving_;
  }

  void Decide() override {
    head_ = kNo<GangId>;
    lines().Walk([](GangShapeId) { return true; },
                 [this](GangId id) {
                   if (TryStart(id)) return Then::kNext;
                   if (!Blocks(id)) return Queues(id) ? Then::kSkipLine : Then::kNext;
                   head_ = id;
                   return Then::kStop;
                 });
  }

  // Holding the others back must be able to help it.
  bool Blocks(GangId id) {
    const GangShapeId shape = gangs()[id].shape;
    const bool lacks_a_neighbour = room().WaitsForPods(shape) && !room().CannotFit(shape);
    return leaving_ > 0 && Queues(id) && !lacks_a_neighbour && !room().NeverFits(shape);
  }

  std::optional<std::pair<std::string, std::string>> WhyHeldBack(GangId id) override {
    if (head_ == kNo<GangId> || !Queues(id) || gangs()[id].arrival <= gangs()[head_].arrival) return std::nullopt;
    return std::pair("BehindInQueue",
                     fmt::format("fifo holds it behind {}, which came first and does not fit", gangs().NameOf(head_)));
  }

  std::optional<Blocker> BlockerOf(GangId id) override {
    if (!IsOver() || !WhyHeldBack(id) || room().CannotFit(gangs()[id].shape)) return std::nullopt;
    return Blocker{.gang = head_, .how = "it came first, and the jobs that have its room never end"};
  }

  struct MayLeave {
    bool value = false;
  };

  GangId head_ = kNo<GangId>;  // The gang that holds up the rest.
  IdVector<GangId, MayLeave> may_leave_;
  std::size_t leaving_ = 0;  // Running gangs, but for those that stay on their nodes for good.
};

}  // namespace

std::unique_ptr<Discipline> MakeFifo(const PolicyContext& context, Placement& placement) {
  return std::make_unique<Fifo>(context, placement);
}

std::unique_ptr<Discipline> MakeFirstFit(const PolicyContext& context, Placement& placement) {
  return std::make_unique<FirstFit>(context, placement);
}

}  // namespace fakefleet
