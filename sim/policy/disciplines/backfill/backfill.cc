#include <fmt/format.h>

#include <algorithm>

#include "sim/policy/disciplines/backfill/reservation.h"
#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/gangs/gang_discipline.h"
#include "sim/policy/gangs/gang_lines.h"

namespace fakefleet {
namespace {

// The tightest node that has room now, and whose room the head's plan does not need at the shadow time.
class AroundPlan : public Placement {
 public:
  AroundPlan(const PolicyContext& context, Forecast& forecast) : context_(context), forecast_(forecast) {}

  std::optional<Spot> Choose(PodId pod) override {
    const ShapeId shape = context_.cluster.pods()[pod].shape;
    const std::span<const std::uint16_t> slots = context_.slots.ByNode(context_.slots.SizeOf(shape));
    const ShapePlugins& plugins = context_.framework.For(shape);
    std::optional<Spot> best;
    for (const NodeId node : plugins.NodesFor(pod)) {
      if (slots[Index(node)] == 0 || (best && slots[Index(node)] >= slots[Index(best->node)])) continue;
      if (forecast_.HoldsPlan(node, &plugins.shape()) && plugins.Filter(node, pod) == Verdict::kFeasible)
        best = Spot{.node = node};
    }
    return best;
  }

  std::size_t PlaceAll(std::span<const PodId> pods, Trial& trial) override {
    const Pods& table = context_.cluster.pods();
    std::vector<PodId> placed;
    std::optional<ShapeId> failed;
    for (const PodId pod : pods) {
      if (table[pod].shape == failed) continue;
      if (const std::optional<Spot> spot = Choose(pod)) {
        trial.Place(pod, spot->node);
        forecast_.Book(table[pod].shape, spot->node);
        placed.push_back(pod);
      } else {
        failed = table[pod].shape;
      }
    }
    for (const PodId pod : placed) forecast_.Release(table[pod].shape, table[pod].node);
    return placed.size();
  }

 private:
  const PolicyContext& context_;
  Forecast& forecast_;
};

class Backfill : public GangDiscipline {
 public:
  Backfill(const PolicyContext& context, Placement& placement)
      : GangDiscipline(context, placement),
        lines_(gangs()),
        reservation_(context, gangs(), [this](GangId id, Trial& trial) { return TryPlace(id, trial); }) {}

 private:
  [[nodiscard]] Duration EstimateOf(GangId id) const {
    Duration longest{};
    for (const JobId job : gangs()[id].jobs) longest = std::max(longest, context().jobs[job].estimate);
    return longest;
  }

  void Enqueue(GangId id) override { lines_.Insert(id, -std::int64_t{gangs()[id].priority}, EstimateOf(id)); }
  void Dequeue(GangId id) override {
    lines_.Erase(id);
    reservation_.OnDequeued(id);
  }
  void OnRunning(GangId id) override {
    SimTime start{};
    for (const PodId pod : gangs()[id].placed)
      start = std::max(start, std::min(now(), context().cluster.pods()[pod].bound));
    const Duration estimate = EstimateOf(id);
    reservation_.OnRunning(id, estimate == kForever ? kNever : start + estimate);
  }
  void OnStopped(GangId id) override { reservation_.OnStopped(id); }

  void Decide() override {
    stalled_.clear();
    has_head_ = false;
    lines_.Walk([](GangShapeId) { return true; }, [this](GangId id) { return Try(id); });
  }

  Then Try(GangId id) {
    if (id == reservation_.head() && stalled_.empty() && !has_head_ && now() >= reservation_.shadow()) {
      if (TryStart(id) || TryStartAsPlanned(id)) return Then::kNext;
    }
    if (const GangShapeId shape = gangs()[id].shape; !room().IsBlocked(shape) && !room().CannotFit(shape)) {
      if (HasHead() && EstimateOf(id) > reservation_.shadow() - now()) {
        // Once a long gang has been refused, so would the others of its shape be.
        if (!TryStartBesideHead(id)) lines_.SkipLongerThan(reservation_.shadow() - now());
        return Then::kNext;
      }
      if (TryStart(id)) return Then::kNext;
    }
    if (!has_head_) stalled_.push_back(id);
    return Then::kSkipLine;
  }

  // The head is the first gang that did not fit and has a shadow time. That is sought only once another might pass it.
  bool HasHead() {
    has_head_ = has_head_ || std::ranges::any_of(stalled_, [this](GangId id) {
                  return !room().NeverFits(gangs()[id].shape) && reservation_.MakeFor(id);
                });
    stalled_.clear();
    return has_head_;
  }

  // For a gang that will outlast the shadow time. The placement knows nothing of the head, so its choice may be in the
  // way where another is not.
  bool TryStartBesideHead(GangId id) {
    if (reservation_.head() == kNo<GangId>) return false;  // A start upset it. The next decision makes a new one.
    Trial trial(context().cluster);
    if (!TryPlace(id, trial)) return false;
    if (!reservation_.Admit(id)) {
      trial.UndoTo(0);
      AroundPlan around(context(), reservation_.forecast());
      if (!TryPlace(id, trial, around) || !reservation_.Admit(id)) return false;
    }
    trial.Commit();
    Start(id);
    return true;
  }

  // A placement is greedy, and may miss the one arrangement of unlike pods that was kept for them.
  bool TryStartAsPlanned(GangId id) {
    const std::span<const NodeId> plan = reservation_.forecast().plan();
    Trial trial(context().cluster);
    for (std::size_t i = 0; i < plan.size(); ++i) {
      if (plan[i] == kNo<NodeId>) continue;
      const PodId pod = gangs()[id].waiting[i];
      if (context().framework.For(context().cluster.pods()[pod].shape).Filter(plan[i], pod) != Verdict::kFeasible)
        return false;
      trial.Place(pod, plan[i]);
    }
    trial.Commit();
    Start(id);
    return true;
  }

  std::optional<std::pair<std::string, std::string>> WhyHeldBack(GangId id) override {
    const GangId head = reservation_.head();
    if (head == kNo<GangId> || head == id || room().CannotFit(gangs()[id].shape) ||
        room().IsBlocked(gangs()[id].shape)) {
      return std::nullopt;
    }
    return std::pair("WouldDelayHead",
                     fmt::format("the free room is reserved for {}, which is due to start at {}", gangs().NameOf(head),
                                 FormatDuration(reservation_.shadow().since_start)));
  }

  GangLines<std::int64_t> lines_;
  Reservation reservation_;
  // Of the walk in progress.
  std::vector<GangId> stalled_;  // Those that did not fit. No gang starts until HasHead has looked at them.
  bool has_head_ = false;
};

}  // namespace

std::unique_ptr<Discipline> MakeBackfillDiscipline(const PolicyContext& context, Placement& placement) {
  return std::make_unique<Backfill>(context, placement);
}

}  // namespace fakefleet
