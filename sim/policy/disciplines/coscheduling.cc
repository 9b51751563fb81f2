#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/gangs/gang_discipline.h"
#include "sim/policy/gangs/gang_lines.h"

namespace fakefleet {
namespace {

constexpr std::uint64_t kRejectPercent = 10;
// After so many time-outs with nothing else happening, a group is taken to go on like that for ever.
constexpr std::uint32_t kMostFruitlessTimeOuts = 3;

bool IsTooFarShort(std::uint32_t missing, std::uint32_t minimum) {
  return std::uint64_t{100} * missing > kRejectPercent * minimum;
}

class Coscheduling : public GangDiscipline {
 public:
  Coscheduling(const PolicyContext& context, Placement& placement)
      : GangDiscipline(context, placement, {.starts_jobs_whole = false}), cluster_(context.cluster), lines_(gangs()) {}

  void Schedule() override {
    if (gangs().has_changes() || !alarms_.contains(now())) ++progress_;
    GangDiscipline::Schedule();
    alarms_.erase(alarms_.begin(), alarms_.upper_bound(now()));
    if (due_.empty()) return;
    const SimTime next = due_.begin()->first;
    if (alarms_.empty() && OnlyRetriesAreLeft()) return;
    if (!alarms_.empty() && *alarms_.begin() <= next) return;  // An alarm will ring in time.
    alarms_.insert(next);
    WakeAt(next);
  }

  std::optional<std::pair<std::string, std::string>> WhyWaiting(PodId pod) override {
    const GangId id = gangs().GangOf(pod);
    if (id == kNo<GangId> || groups_[id].held.empty() || cluster_.pods()[pod].node == kNo<NodeId>) {
      return GangDiscipline::WhyWaiting(pod);
    }
    return std::pair("WaitingOnPermit", fmt::format("it holds its node while its PodGroup has {} of {} pods placed",
                                                    gangs()[id].placed.size(), gangs()[id].minimum));
  }

  std::vector<std::string> Warnings() override {
    std::vector<std::string> warnings = GangDiscipline::Warnings();
    if (!due_.empty() && OnlyRetriesAreLeft()) {
      warnings.push_back(
          fmt::format("PodGroup {} would hold nodes, time out and try again for ever, so the run ends here",
                      gangs().NameOf(due_.begin()->second)));
    }
    return warnings;
  }

 private:
  using Key = std::tuple<std::int64_t, SimTime, std::string>;

  struct Group {
    SimTime time{};
    std::vector<PodHandle> held;
    SimTime due = kNever;  // When it times out if it holds pods, and otherwise when its backoff ends.
    Duration backoff{};
    std::uint32_t fruitless_time_outs = 0;
    std::uint64_t progress_seen = 0;  // At its last time-out.

    [[nodiscard]] bool is_backing_off() const { return due != kNever && held.empty(); }
  };

  void OnOpened(GangId id) override { groups_.Reach(id) = {.time = gangs()[id].submitted}; }
  void OnClosed(GangId id) override { Release(id); }

  void Enqueue(GangId id) override {
    const Gang& gang = gangs()[id];
    if (groups_[id].is_backing_off()) return;
    const bool is_lone_pod = gang.minimum == 1 && gangs().TemplateOf(id).gang.group.empty();
    lines_.Insert(id, {-std::int64_t{gang.priority}, groups_[id].time, is_lone_pod ? "" : gangs().NameOf(id)});
  }
  void Dequeue(GangId id) override { lines_.Erase(id); }

  void Decide() override {
    while (!due_.empty() && due_.begin()->first <= now()) {
      const GangId id = due_.begin()->second;
      if (groups_[id].is_backing_off()) {
        EndBackoff(id);
      } else {
        TimeOut(id);
      }
    }
    lines_.Walk([this](GangShapeId shape) { return !room().IsBlocked(shape); }, [this](GangId id) { return Try(id); });
  }

  std::optional<std::pair<std::string, std::string>> WhyHeldBack(GangId id) override {
    if (groups_[id].is_backing_off()) return std::pair("PodGroupBackoff", "its PodGroup timed out, and is backing off");
    const std::optional<std::string> lacking = LackingResource(id);
    if (!lacking) return std::nullopt;
    return std::pair("PodGroupMinResources",
                     fmt::format("its PodGroup's minResources ask for more {} than is free", *lacking));
  }

  Then Try(GangId id) {
    const Gang& gang = gangs()[id];
    const GangShapeId shape = gang.shape;
    if (!IsHopeless(gang)) {
      if (LackingResource(id)) return Then::kNext;
      // Pod by pod, the first could pick a domain that is too small for those that must join it.
      if (gang.placed.empty() && gang.minimum > 1 && HasPodAffinity(gang) && TryStart(id)) {
        ++progress_;
        return Then::kNext;
      }
      const bool has_placed_any = PlacePodByPod(id);
      Settle();
      if (has_placed_any) {
        room().NoteSuccess(shape);
        return Then::kNext;
      }
    }
    room().NoteFailure(shape);
    if (!gang.waiting.empty()) NoteFailedAttempt(gang.waiting.front());
    return Then::kSkipLine;
  }

  [[nodiscard]] bool HasPodAffinity(const Gang& gang) const {
    return std::ranges::any_of(gangs()[gang.shape].parts, [this](const GangShape::Part& part) {
      return !cluster_.shapes()[part.shape].pod->affinity.required.empty();
    });
  }

  // Whether placing its pods would end as it began.
  bool IsHopeless(const Gang& gang) {
    if (gang.waiting.size() == 1 && !room().FailedLastTime(gang.shape)) return false;
    const std::uint32_t most = room().MostPlaceable(gang.shape);
    return most == 0 || IsTooFarShort(gang.missing() - std::min(most, gang.missing()), gang.minimum);
  }

  // The first of minResources that all the nodes together lack. What the group itself holds counts as free.
  std::optional<std::string> LackingResource(GangId id) {
    if (gangs()[id].missing() == 0) return std::nullopt;
    for (const auto& [name, wanted] : gangs().TemplateOf(id).gang.min_resources) {
      Amount free;
      if (const std::optional<ResourceId> resource = cluster_.resources().Find(name)) {
        for (const PodId pod : gangs()[id].placed) free += cluster_.ShapeOf(pod).Booked(*resource);
        for (const NodeId node : cluster_.nodes().ids()) {
          if (free >= wanted) break;
          free += cluster_.Free(node, *resource);
        }
      }
      if (free < wanted) return name;
    }
    return std::nullopt;
  }

  // Returns whether any more pods are placed than before.
  bool PlacePodByPod(GangId id) {
    const Gang& gang = gangs()[id];
    Group& group = groups_[id];
    turn_ = gang.waiting;
    std::ranges::sort(turn_, {}, [this](PodId pod) { return cluster_.pods()[pod].serial; });
    Trial trial(cluster_);
    std::uint32_t missing = gang.missing();
    ShapeId failed = kNo<ShapeId>;
    for (const PodId pod : turn_) {
      if (cluster_.pods()[pod].shape == failed) continue;
      if (const std::optional<Spot> spot = Choose(pod)) {
        trial.Place(pod, spot->node, spot->allocation);
        missing -= std::min(missing, 1U);
        continue;
      }
      failed = cluster_.pods()[pod].shape;
      if (!IsTooFarShort(missing, gang.minimum)) continue;
      trial.UndoTo(0);
      Release(id);
      return false;
    }
    if (trial.mark() == 0) return false;
    trial.Commit();
    for (const PodId pod : turn_) {
      if (cluster_.pods()[pod].node == kNo<NodeId>) continue;
      NoteMoved(pod);
      if (missing > 0) context().calls.Reserve(pod);
      group.held.push_back(cluster_.pods().HandleOf(pod));
    }
    if (missing == 0) {
      BindHeld(id);
    } else if (group.due == kNever) {
      const Duration stated = gangs().TemplateOf(id).gang.permit_timeout.value_or(Duration{});
      SetDue(id, now() + (stated > Duration{} ? stated : cluster_.ShapeOf(turn_.front()).profile->permit_wait));
    }
    return true;
  }

  void BindHeld(GangId id) {
    SetDue(id, kNever);
    ++progress_;
    for (const PodHandle pod : groups_[id].held) {
      if (cluster_.pods().Is(pod, PodState::kWaiting) || cluster_.pods().Is(pod, PodState::kAssumed)) {
        context().calls.Bind(pod.id);
      }
    }
    groups_[id].held.clear();
  }

  void Release(GangId id) {
    SetDue(id, kNever);
    for (const PodHandle pod : groups_[id].held) {
      if (!cluster_.pods().Is(pod, PodState::kAssumed)) continue;
      const NodeId node = cluster_.pods()[pod.id].node;
      context().calls.Unreserve(pod.id);
      NoteMoved(pod.id);
      OnNodeFreed(node);
    }
    groups_[id].held.clear();
  }

  // The group goes behind those that waited meanwhile, and its pods back off as any that fail do.
  void TimeOut(GangId id) {
    Group& group = groups_[id];
    Release(id);
    group.time = now();
    group.fruitless_time_outs =
        std::exchange(group.progress_seen, progress_) == progress_ ? group.fruitless_time_outs + 1 : 1;
    if (cluster_.scenario().control_plane == ControlPlane::kReal) {
      group.backoff =
          std::min(std::max(2 * group.backoff, context().config.initial_backoff), context().config.max_backoff);
      SetDue(id, now() + group.backoff);
    }
    Settle();
  }

  void EndBackoff(GangId id) {
    SetDue(id, kNever);
    lines_.Erase(id);
    if (gangs()[id].shape != kNo<GangShapeId>) Enqueue(id);
  }

  void SetDue(GangId id, SimTime due) {
    if (groups_[id].due != kNever) due_.erase({groups_[id].due, id});
    groups_[id].due = due;
    if (due != kNever) due_.emplace(due, id);
  }

  [[nodiscard]] bool OnlyRetriesAreLeft() const {
    return !cluster_.scenario().until && !context().loop.has_foreground_timers() &&
           std::ranges::all_of(due_, [this](const auto& entry) {
             const Group& group = groups_[entry.second];
             return group.progress_seen == progress_ && group.fruitless_time_outs >= kMostFruitlessTimeOuts;
           });
  }

  Cluster& cluster_;
  GangLines<Key> lines_;
  IdVector<GangId, Group> groups_;
  // Time-outs are kept here, with a timer only for the next, so that an empty event loop means that nothing else is
  // left.
  std::set<std::pair<SimTime, GangId>> due_;
  std::set<SimTime> alarms_;
  std::uint64_t progress_ = 0;  // Counts what happens other than time-outs and failed retries.
  std::vector<PodId> turn_;
};

}  // namespace

std::unique_ptr<Discipline> MakeCoscheduling(const PolicyContext& context, Placement& placement) {
  return std::make_unique<Coscheduling>(context, placement);
}

}  // namespace fakefleet
