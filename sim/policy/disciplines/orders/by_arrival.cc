#include <fmt/format.h>

#include <set>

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
  [[nodiscard]] bool StandsInLine(GangId id) const { return gangs()[id].placed.empty() && !IsPinned(id); }

  GangLines<bool>& lines() { return lines_; }

 private:
  void Enqueue(GangId id) override { lines_.Insert(id, StandsInLine(id)); }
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
    ++running_;
    if (JobOf(id).duration == kForever && IsPinned(id)) staying_.insert(id);
  }
  void OnStopped(GangId id) override {
    --running_;
    staying_.erase(id);
  }

  void Decide() override {
    head_ = kNo<GangId>;
    lines().Walk([](GangShapeId) { return true; },
                 [this](GangId id) {
                   if (TryStart(id)) return Then::kNext;
                   if (!Blocks(id)) return StandsInLine(id) ? Then::kSkipLine : Then::kNext;
                   head_ = id;
                   return Then::kStop;
                 });
  }

  // Holding the others back must be able to help it.
  bool Blocks(GangId id) {
    const GangShapeId shape = gangs()[id].shape;
    const bool lacks_a_neighbour = room().WaitsForPods(shape) && !room().CannotFit(shape);
    return running_ > staying_.size() && StandsInLine(id) && !lacks_a_neighbour && !room().NeverFits(shape);
  }

  std::optional<std::pair<std::string, std::string>> WhyHeldBack(GangId id) override {
    if (head_ == kNo<GangId> || !StandsInLine(id) || gangs()[id].arrival <= gangs()[head_].arrival) return std::nullopt;
    return std::pair("BehindInQueue",
                     fmt::format("fifo holds it behind {}, which came first and does not fit", gangs().NameOf(head_)));
  }

  std::optional<Blocker> BlockerOf(GangId id) override {
    if (!IsOver() || !WhyHeldBack(id) || room().CannotFit(gangs()[id].shape)) return std::nullopt;
    return Blocker{.gang = head_, .how = "it came first, and the jobs that have its room never end"};
  }

  GangId head_ = kNo<GangId>;  // The gang that holds up the rest.
  std::size_t running_ = 0;
  std::set<GangId> staying_;  // Running gangs that never leave their nodes.
};

}  // namespace

std::unique_ptr<Discipline> MakeFifo(const PolicyContext& context, Placement& placement) {
  return std::make_unique<Fifo>(context, placement);
}

std::unique_ptr<Discipline> MakeFirstFit(const PolicyContext& context, Placement& placement) {
  return std::make_unique<FirstFit>(context, placement);
}

}  // namespace fakefleet
