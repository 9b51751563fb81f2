// Volcano's cycle, and its enqueue and allocate actions.
#include <algorithm>
#include <chrono>
#include <functional>

#include "models/core/check.h"
#include "sim/policy/disciplines/volcano/discipline.h"

namespace fakefleet {
namespace {

constexpr Duration kCycle = std::chrono::seconds{1};

// Places up to `most` pods, one by one, while their queue allows.
class WithinQuota : public Placement {
 public:
  WithinQuota(Placement& inner, const Pods& pods, VolcanoQueues& queues, QueueId queue, Usage held, std::size_t most)
      : inner_(inner), pods_(pods), queues_(queues), queue_(queue), held_(std::move(held)), most_(most) {}

  std::optional<Spot> Choose(PodId pod) override {
    // An earlier try may have been undone.
    for (; !charged_.empty() && pods_[charged_.back()].node == kNo<NodeId>; charged_.pop_back()) {
      Add(held_, queues_.resources().Of(charged_.back()), -1);
    }
    if (charged_.size() == most_) return std::nullopt;
    const Usage& usage = queues_.resources().Of(pod);
    if (!queues_.Allows(queue_, held_, usage)) {
      was_refused_ = true;
      return std::nullopt;
    }
    const std::optional<Spot> spot = inner_.Choose(pod);
    if (spot) {
      Add(held_, usage);
      charged_.push_back(pod);
    }
    return spot;
  }
  [[nodiscard]] bool was_refused() const { return was_refused_; }

 private:
  Placement& inner_;
  const Pods& pods_;
  VolcanoQueues& queues_;
  QueueId queue_;
  Usage held_;
  std::size_t most_;
  std::vector<PodId> charged_;
  bool was_refused_ = false;
};

}  // namespace

void VolcanoDiscipline::OpenGate(QueueId id, std::vector<GangId>& let_in) {
  const QueueState& queue = queues_[id];
  GangLines<Key>& gate = lines_[id]->at_gate;
  const auto fits = [&](const Usage& minimum) { return !VolcanoQueues::Shortage(queue.committed, minimum, queue.cap); };
  gate.Walk([](GangShapeId) { return true; },
            [&](GangId gang) {
              if (!fits(MinimumOf(gang))) return fits(LeastOf(gangs()[gang].shape)) ? Then::kNext : Then::kSkipLine;
              gate.Erase(gang);
              LetIn(gang);
              let_in.push_back(gang);
              return Then::kNext;
            });
}

// Cycles in which nothing has changed decide nothing, so only the first after a change is run.
bool VolcanoDiscipline::IsCycleDue() {
  const Duration into_cycle = now().since_start % kCycle;
  if (context().cluster.scenario().control_plane == ControlPlane::kIdeal || into_cycle == Duration{}) return true;
  const SimTime due = now() + (kCycle - into_cycle);
  if (std::exchange(next_cycle_, due) != due) WakeAt(due);
  return false;
}

// With other nodes there are other caps, and other jobs that can never start.
void VolcanoDiscipline::Recount() {
  for (const QueueId id : queues_.ids()) Touch(id);
  if (!queues_.limits()) return;
  for (const GangId id : gangs().ids()) {
    if (Index(id) >= entries_.size() || !entries_[id].is_waiting) continue;
    Dequeue(id);
    Enqueue(id);
  }
}

void VolcanoDiscipline::Decide() {
  if (waiting_ == 0 || !IsCycleDue()) return;
  if (queues_.FollowNodes()) Recount();
  Allocate();
  if (evicts_ && !EvictForOne(Action::kReclaim)) EvictForOne(Action::kPreempt);
}

void VolcanoDiscipline::Divide() {
  queues_.Divide();
  within_share_.Refresh([this](QueueId id) {
    if (lines_[id]->enqueued.empty()) return;
    const Usage held = queues_.Allocated(id);
    for (const GangShapeId shape : lines_[id]->enqueued.shapes()) within_share_.Offer(id, shape, held, LeastOf(shape));
  });
}

bool VolcanoDiscipline::MayFit(GangShapeId shape) {
  if (room().IsBlocked(shape)) return false;
  if (!queues_.limits() || !room().CannotFit(shape)) return true;
  room().NoteFailure(shape);
  return false;
}

bool VolcanoDiscipline::MayFitAny(QueueId id) {
  return std::ranges::any_of(lines_[id]->enqueued.shapes(), [this](GangShapeId shape) { return MayFit(shape); });
}

// A queue gets a turn if some gang of it may fit the nodes, and some gang its share.
void VolcanoDiscipline::CallTurns() {
  // A shape's first failure is noted as if every queue were asked. It decides whether the placement is later asked in
  // vain, and that has a part in its tie-breaks.
  for (const auto& [shape, ids] : within_share_.offered()) {
    if (!queues_.limits() || room().FailedLastTime(shape) || !room().CannotFit(shape)) continue;
    for (const QueueId id : ids) {
      MayFitAny(id);  // Only for the failures that it notes.
      if (room().FailedLastTime(shape)) break;
    }
  }
  for (const auto& [shape, ids] : within_share_.allowed()) {
    // An earlier turn may book the pod that it waits for.
    if (room().FailedLastTime(shape) && !MayFit(shape) && !room().WaitsForPods(shape)) continue;
    for (const QueueId id : ids) {
      if (!queues_.Allows(id, LeastOf(shape))) {
        within_share_.Touch(id);
      } else if (MayFitAny(id)) {
        called_.Add(id);
      }
    }
  }
  called_.Take([this](QueueId id) { turns_.push_back(queues_.RankOf(id)); });
}

void VolcanoDiscipline::VerifyTurns() {
  for (const QueueId id : queues_.ids()) {
    if (std::ranges::find(turns_, id, &QueueRank::id) != turns_.end()) continue;
    for (const GangShapeId shape : lines_[id]->enqueued.shapes()) {
      Check(!queues_.Allows(id, LeastOf(shape)) || room().IsBlocked(shape),
            "a queue that gets no turn could start nothing");
    }
  }
}

void VolcanoDiscipline::Allocate() {
  std::vector<GangId> let_in;
  gates_.Take([&](QueueId id) {
    if (!lines_[id]->at_gate.empty()) OpenGate(id, let_in);
  });
  for (const GangId id : let_in) ResumeJobsOf(id);
  Settle();
  Divide();
  CallTurns();
  if (context().verify) VerifyTurns();
  std::ranges::make_heap(turns_, std::greater{});
  while (!turns_.empty()) {
    std::ranges::pop_heap(turns_, std::greater{});
    if (const QueueId id = turns_.back().id; StartNext(id)) {
      turns_.back() = queues_.RankOf(id);
      std::ranges::push_heap(turns_, std::greater{});
    } else {
      turns_.pop_back();
    }
  }
}

bool VolcanoDiscipline::StartNext(QueueId id) {
  bool started = false;
  lines_[id]->enqueued.Walk(
      [&](GangShapeId shape) { return !room().IsBlocked(shape) && queues_.Allows(id, LeastOf(shape)); },
      [&](GangId gang) {
        started = TryTurn(gang);
        return started ? Then::kStop : Then::kSkipLine;
      });
  return started;
}

// A gang gives way once it has its minimum, and again after each further pod.
VolcanoDiscipline::Turn VolcanoDiscipline::PlaceTurn(GangId id, const Usage& held, Trial& trial) {
  const Gang& gang = gangs()[id];
  const QueueId queue = entries_[id].queue;
  if (!queues_.Allows(queue, held, LeastOf(gang.shape))) return Turn::kOverShare;
  const std::size_t needed = gangs()[gang.shape].needed;
  const bool is_alone = waiting_ == 1 && trial.mark() == 0;
  if (needed == gang.waiting.size() || (is_alone && queues_.Allows(queue, held, entries_[id].pending))) {
    return TryPlace(id, trial) ? Turn::kPlaced : Turn::kNoRoom;
  }
  WithinQuota placement(PlacementOf(id), context().cluster.pods(), queues_, queue, held,
                        is_alone ? gang.waiting.size() : needed);
  if (TryPlace(id, trial, placement)) return Turn::kPlaced;
  return placement.was_refused() ? Turn::kOverShare : Turn::kNoRoom;
}

bool VolcanoDiscipline::TryTurn(GangId id) {
  const GangShapeId shape = gangs()[id].shape;
  Trial trial(context().cluster);
  const Turn turn = PlaceTurn(id, queues_.Allocated(entries_[id].queue), trial);
  if (turn == Turn::kNoRoom) room().NoteFailure(shape);
  if (turn != Turn::kPlaced) return false;
  trial.Commit();
  room().NoteSuccess(shape);
  Start(id);
  return true;
}

}  // namespace fakefleet
