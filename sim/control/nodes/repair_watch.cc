#include "sim/control/nodes/repair_watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace fakefleet {

bool RepairWatch::IsWorthWaiting(Discipline& discipline, std::uint64_t pods_bound) {
  // A job may need so many cards that some of them are always broken.
  constexpr std::uint64_t kMostFruitlessWaits = 1'000;
  const std::optional<GpuFaultModel>& faults = context_.cluster.scenario().faults;
  if (!faults || context_.ledger.levels().pods_pending == 0) return false;
  if (std::exchange(pods_bound_, pods_bound) != pods_bound) fruitless_waits_ = 0;
  if (fruitless_waits_ > 0 && context_.loop.next() <= answered_until_) return true;
  const PodId pod = PodThatLacksBrokenCards(discipline);
  if (pod == kNo<PodId>) return false;
  answered_until_ = context_.loop.next() + faults->repair;
  if (++fruitless_waits_ <= kMostFruitlessWaits) return true;
  context_.journal.Warn(fmt::format(
      "GPU faults block job {} for good: in the time of {} repairs, the cards that it needs were never all sound at "
      "once; add spare nodes",
      context_.journal.NameOf(context_.cluster.pods()[pod].job), kMostFruitlessWaits));
  return false;
}

// One of each sort. A job that has run and never ends is left out, or every fault would give the run a reason to go on.
std::vector<PodId> RepairWatch::WaitingPods() const {
  std::set<std::tuple<JobSeriesId, ShapeId, NodeId, std::uint32_t>> sorts;
  std::vector<PodId> waiting;
  for (const PodId id : context_.cluster.pods().ids()) {
    const Pod& pod = context_.cluster.pods()[id];
    if (pod.state != PodState::kWaiting) continue;
    const Job& job = context_.jobs[pod.job];
    if (job.duration == kForever && job.started != kNever) continue;
    if (sorts.emplace(job.series, pod.shape, pod.only_node, job.running).second) waiting.push_back(id);
  }
  return waiting;
}

PodId RepairWatch::PodThatLacksBrokenCards(Discipline& discipline) const {
  Cluster& cluster = context_.cluster;
  std::vector<std::pair<NodeId, MachineState>> broken;
  for (const NodeId node : cluster.nodes().ids()) {
    const MachineState& state = cluster.nodes().KindOf(node).machine->state();
    if (!state.broken_cards.empty()) broken.emplace_back(node, state);
  }
  if (broken.empty()) return kNo<PodId>;
  const auto has_room = [&](PodId pod) { return discipline.HasRoomFor(pod); };
  std::vector<PodId> waiting = WaitingPods();
  std::erase_if(waiting, has_room);
  if (waiting.empty()) return kNo<PodId>;

  // Only the scheduler's view changes, and it is put back.
  for (auto [node, repaired] : broken) {
    repaired.broken_cards.clear();
    cluster.ChangeNode(node, std::move(repaired));
  }
  const auto helped = std::ranges::find_if(waiting, has_room);
  for (auto& [node, state] : broken) cluster.ChangeNode(node, std::move(state));
  return helped == waiting.end() ? kNo<PodId> : *helped;
}

}  // namespace fakefleet
