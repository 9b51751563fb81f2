#include "sim/policy/volcano/discipline.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "models/core/check.h"
#include "sim/policy/volcano/volcano.h"

namespace fakefleet {
namespace {

constexpr Duration kCycle = std::chrono::seconds{1};

// Places up to `most` pods, one by one, while their queue allows.
class WithinQuota : public Placement {
 public:
  WithinQuota(Placement& inner, VolcanoQueues& queues, VolcanoQueueId queue, Usage held, std::size_t most)
      : inner_(inner), queues_(queues), queue_(queue), held_(std::move(held)), most_(most) {}

  std::optional<Spot> Choose(PodId pod) override {
    if (most_ == 0) return std::nullopt;
    const Usage& usage = queues_.meter().Of(pod);
    if (!queues_.Allows(queue_, held_, usage)) {
      was_refused_ = true;
      return std::nullopt;
    }
    const std::optional<Spot> spot = inner_.Choose(pod);
    if (spot) {
      Add(held_, usage);
      --most_;
    }
    return spot;
  }
  [[nodiscard]] bool was_refused() const { return was_refused_; }

 private:
  Placement& inner_;
  VolcanoQueues& queues_;
  VolcanoQueueId queue_;
  Usage held_;
  std::size_t most_;
  bool was_refused_ = false;
};

}  // namespace

VolcanoDiscipline::VolcanoDiscipline(const PolicyContext& context, Placement& placement)
    : GangDiscipline(context, placement, {.starts_jobs_whole = false}),
      scheduler_(VolcanoSchedulerOf(context.cluster.scenario())),
      placement_(placement),
      queues_(context, scheduler_),
      within_share_(queues_),
      preemptors_(queues_) {
  const GangLines<Key> at_gate(gangs());
  const GangLines<Key> enqueued(gangs());
  for (const VolcanoQueueId id : queues_.ids()) {
    lines_.Add(std::make_unique<Lines>(Lines{.at_gate = at_gate.Sibling(), .enqueued = enqueued.Sibling()}));
    evicts_ |= queues_[id].preempts || queues_[id].reclaims;
  }
}

void VolcanoDiscipline::Touch(VolcanoQueueId id) {
  queues_.Touch(id);
  within_share_.Touch(id);
  Reconsider(id);
  if (queues_[id].has_gate) gates_.Add(id);
}

// It may now have something to preempt.
void VolcanoDiscipline::Reconsider(VolcanoQueueId id) {
  if (!queues_[id].preempts) return;
  futile_.Forget(id);
  preemptors_.Touch(id);
}

void VolcanoDiscipline::OnNodeFreed(NodeId node) {
  GangDiscipline::OnNodeFreed(node);
  futile_.OnNodeFreed(node);
}

void VolcanoDiscipline::OnOpened(GangId id) {
  std::optional<VolcanoQueueId>& queue = queue_of_series_.Reach(gangs()[id].series);
  if (!queue) queue = queues_.Find(gangs().TemplateOf(id).queue);
  Entry& entry = entries_.Reach(id);
  entry.queue = *queue;
  entry.is_enqueued = false;
  entry.evicted_others_at = kNever;
  entry.allocated.assign(queues_.meter().size(), 0);
  if (entry.queue != kNo<VolcanoQueueId> && queues_[entry.queue].gangs++ == 0) Touch(entry.queue);
}

void VolcanoDiscipline::OnClosed(GangId id) {
  const VolcanoQueueId queue = entries_[id].queue;
  if (queue != kNo<VolcanoQueueId> && --queues_[queue].gangs == 0) Touch(queue);
}

void VolcanoDiscipline::OnRunning(GangId id) {
  Entry& entry = entries_[id];
  if (entry.queue == kNo<VolcanoQueueId>) return;
  const Gang& gang = gangs()[id];
  QueueAccount& queue = queues_[entry.queue];
  entry.is_enqueued = true;
  Touch(entry.queue);
  queues_.meter().Measure(gang.placed, entry.allocated);
  Add(queue.allocated, entry.allocated);
  if (queues_.limits()) {
    const std::size_t within_minimum = std::min<std::size_t>(gang.placed.size(), gang.minimum);
    queues_.meter().Measure(std::span(gang.placed).first(within_minimum), entry.committed_running);
    Add(queue.committed, entry.committed_running);
  }
  if (evicts_) lines_[entry.queue]->running.emplace(gang.priority, -std::int64_t{gang.arrival}, id);
}

void VolcanoDiscipline::OnStopped(GangId id) {
  Entry& entry = entries_[id];
  if (entry.queue == kNo<VolcanoQueueId>) return;
  QueueAccount& queue = queues_[entry.queue];
  Add(queue.allocated, entry.allocated, -1);
  std::ranges::fill(entry.allocated, 0);
  if (queues_.limits()) Add(queue.committed, entry.committed_running, -1);
  Touch(entry.queue);
  if (evicts_) lines_[entry.queue]->running.erase({gangs()[id].priority, -std::int64_t{gangs()[id].arrival}, id});
  // An evicted job goes through the gate again.
  entry.is_enqueued = false;
}

void VolcanoDiscipline::Enqueue(GangId id) {
  Entry& entry = entries_[id];
  if (entry.queue == kNo<VolcanoQueueId> || queues_[entry.queue].is_closed) return;
  QueueAccount& queue = queues_[entry.queue];
  const Gang& gang = gangs()[id];
  Lines& lines = *lines_[entry.queue];
  entry.is_waiting = true;
  ++waiting_;
  Touch(entry.queue);
  if (!queues_.limits()) {
    lines.enqueued.Insert(id, KeyOf(id));
    return;
  }
  entry.pending.assign(queues_.meter().size(), 0);
  entry.committed_waiting = entry.pending;
  // A job that can never start must not win its queue a share that nobody can use.
  if (room().NeverFits(gang.shape) || VolcanoQueues::Shortage(entry.pending, LeastOf(gang.shape), queue.cap)) return;
  queues_.meter().Measure(gang.waiting, entry.pending);
  Add(queue.pending, entry.pending);
  if (queue.has_gate && !entry.is_enqueued) {
    lines.at_gate.Insert(id, KeyOf(id));
  } else {
    LetIn(id);
  }
}

void VolcanoDiscipline::Dequeue(GangId id) {
  Entry& entry = entries_[id];
  if (!std::exchange(entry.is_waiting, false)) return;
  --waiting_;
  Touch(entry.queue);
  Lines& lines = *lines_[entry.queue];
  lines.enqueued.Erase(id);
  if (!queues_.limits()) return;
  lines.at_gate.Erase(id);
  Add(queues_[entry.queue].pending, entry.pending, -1);
  Add(queues_[entry.queue].committed, entry.committed_waiting, -1);
}

VolcanoDiscipline::Key VolcanoDiscipline::KeyOf(GangId id) {
  Key key{};
  for (std::size_t i = 0; i < scheduler_.job_order.size(); ++i) {
    switch (scheduler_.job_order[i]) {
      case JobOrder::kPriority:
        key.at(i) = -static_cast<double>(gangs()[id].priority);
        break;
      case JobOrder::kGang:
        key.at(i) = gangs()[id].missing() == 0 ? 1 : 0;
        break;
      case JobOrder::kDrf:
        key.at(i) = queues_.DominantShare(entries_[id].allocated);
        break;
    }
  }
  return key;
}

const Usage& VolcanoDiscipline::LeastOf(GangShapeId shape) {
  Usage& least = least_.Reach(shape);
  if (least.empty()) least = queues_.meter().LeastOf(gangs()[shape]);
  return least;
}

Usage VolcanoDiscipline::MinimumOf(GangId id) {
  const Resources& stated = gangs().TemplateOf(id).gang.min_resources;
  return stated.empty() ? LeastOf(gangs()[id].shape) : queues_.meter().Of(stated, 0);
}

void VolcanoDiscipline::LetIn(GangId id) {
  Entry& entry = entries_[id];
  entry.is_enqueued = true;
  lines_[entry.queue]->enqueued.Insert(id, KeyOf(id));
  within_share_.Touch(entry.queue);
  Reconsider(entry.queue);
  if (!queues_[entry.queue].has_gate || !gangs()[id].placed.empty()) return;
  entry.committed_waiting = MinimumOf(id);
  Add(queues_[entry.queue].committed, entry.committed_waiting);
}

void VolcanoDiscipline::OpenGate(VolcanoQueueId id) {
  const QueueAccount& queue = queues_[id];
  GangLines<Key>& gate = lines_[id]->at_gate;
  const auto fits = [&](const Usage& minimum) { return !VolcanoQueues::Shortage(queue.committed, minimum, queue.cap); };
  gate.Walk([](GangShapeId) { return true; },
            [&](GangId gang) {
              if (!fits(MinimumOf(gang))) return fits(LeastOf(gangs()[gang].shape)) ? Then::kNext : Then::kSkipLine;
              gate.Erase(gang);
              LetIn(gang);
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
  for (const VolcanoQueueId id : queues_.ids()) Touch(id);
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
  within_share_.Refresh([this](VolcanoQueueId id) {
    for (const GangShapeId shape : lines_[id]->enqueued.shapes()) {
      within_share_.Offer(id, shape, queues_[id].allocated, LeastOf(shape));
    }
  });
}

bool VolcanoDiscipline::MayFit(GangShapeId shape) {
  if (room().IsBlocked(shape)) return false;
  if (!queues_.limits() || !room().CannotFit(shape)) return true;
  room().NoteFailure(shape);
  return false;
}

bool VolcanoDiscipline::MayFitAny(VolcanoQueueId id) {
  return std::ranges::any_of(lines_[id]->enqueued.shapes(), [this](GangShapeId shape) { return MayFit(shape); });
}

// A queue gets a turn if some gang of it may fit the nodes, and some gang its share.
void VolcanoDiscipline::CallTurns() {
  // A shape's first failure is noted as if every queue were asked. It decides whether the placement is later asked in
  // vain, and that has a part in its tie-breaks.
  for (const auto& [shape, ids] : within_share_.offered()) {
    if (!queues_.limits() || room().FailedLastTime(shape) || !room().CannotFit(shape)) continue;
    for (auto id = ids.begin(); id != ids.end() && !room().FailedLastTime(shape); ++id) MayFitAny(*id);
  }
  for (const auto& [shape, ids] : within_share_.allowed()) {
    // An earlier turn may book the pod that it waits for.
    if (room().FailedLastTime(shape) && !MayFit(shape) && !room().WaitsForPods(shape)) continue;
    for (const VolcanoQueueId id : ids) {
      if (!queues_.Allows(id, queues_[id].allocated, LeastOf(shape))) {
        within_share_.Touch(id);
      } else if (MayFitAny(id)) {
        called_.Add(id);
      }
    }
  }
  called_.Take([this](VolcanoQueueId id) { turns_.push_back(queues_.RankOf(id)); });
}

void VolcanoDiscipline::VerifyTurns() {
  for (const VolcanoQueueId id : queues_.ids()) {
    if (std::ranges::find(turns_, id, &QueueRank::id) != turns_.end()) continue;
    for (const GangShapeId shape : lines_[id]->enqueued.shapes()) {
      Check(!queues_.Allows(id, queues_[id].allocated, LeastOf(shape)) || room().IsBlocked(shape),
            "a queue that gets no turn could start nothing");
    }
  }
}

void VolcanoDiscipline::Allocate() {
  gates_.Take([this](VolcanoQueueId id) {
    if (!lines_[id]->at_gate.empty()) OpenGate(id);
  });
  Divide();
  CallTurns();
  if (context().verify) VerifyTurns();
  const auto later = [this](const QueueRank& a, const QueueRank& b) { return queues_.GoesBefore(b, a); };
  std::ranges::make_heap(turns_, later);
  while (!turns_.empty()) {
    std::ranges::pop_heap(turns_, later);
    if (const VolcanoQueueId id = turns_.back().id; StartNext(id)) {
      turns_.back() = queues_.RankOf(id);
      std::ranges::push_heap(turns_, later);
    } else {
      turns_.pop_back();
    }
  }
}

bool VolcanoDiscipline::StartNext(VolcanoQueueId id) {
  const QueueAccount& queue = queues_[id];
  bool started = false;
  lines_[id]->enqueued.Walk(
      [&](GangShapeId shape) {
        return !room().IsBlocked(shape) && queues_.Allows(id, queue.allocated, LeastOf(shape));
      },
      [&](GangId gang) {
        started = TryTurn(gang);
        return started ? Then::kStop : Then::kSkipLine;
      });
  return started;
}

// A gang gives way once it has its minimum, and again after each further pod.
bool VolcanoDiscipline::PlaceTurn(GangId id, const Usage& held, Trial& trial, bool& was_refused) {
  const Gang& gang = gangs()[id];
  const VolcanoQueueId queue = entries_[id].queue;
  if (!queues_.Allows(queue, held, LeastOf(gang.shape))) {
    was_refused = true;
    return false;
  }
  const std::size_t needed = gangs()[gang.shape].needed;
  if (needed == gang.waiting.size()) return TryPlace(id, trial);
  const bool is_alone = waiting_ == 1 && trial.mark() == 0;
  if (is_alone && queues_.Allows(queue, held, entries_[id].pending)) return TryPlace(id, trial);
  WithinQuota placement(placement_, queues_, queue, held, is_alone ? gang.waiting.size() : needed);
  const bool placed = TryPlace(id, trial, placement);
  was_refused = placement.was_refused();
  return placed;
}

bool VolcanoDiscipline::TryTurn(GangId id) {
  const GangShapeId shape = gangs()[id].shape;
  Trial trial(context().cluster);
  if (bool was_refused = false; !PlaceTurn(id, queues_[entries_[id].queue].allocated, trial, was_refused)) {
    if (!was_refused) room().NoteFailure(shape);
    return false;
  }
  trial.Commit();
  room().NoteSuccess(shape);
  Start(id);
  return true;
}

std::optional<std::pair<std::string, std::string>> VolcanoDiscipline::WhyHeldBack(GangId id) {
  const Entry& entry = entries_[id];
  if (entry.queue == kNo<VolcanoQueueId>) {
    return std::pair("QueueNotFound", fmt::format("there is no queue \"{}\"", gangs().TemplateOf(id).queue));
  }
  const QueueAccount& queue = queues_[entry.queue];
  if (queue.is_closed) return std::pair("QueueClosed", fmt::format("the queue \"{}\" is closed", queue.name));
  if (!queues_.limits()) return std::nullopt;
  const Meter& meter = queues_.meter();
  const auto explain = [&](std::string_view verb, const Usage& held, const Usage& more, std::string_view bound,
                           const Usage& limit) -> std::optional<std::string> {
    const std::optional<std::size_t> r = VolcanoQueues::Shortage(held, more, limit);
    if (!r) return std::nullopt;
    return fmt::format("the job needs {} {}; the queue \"{}\" {} {} and {} {}", meter.Format(*r, more[*r]),
                       meter.NameOf(*r), queue.name, verb, meter.Format(*r, held[*r]), bound,
                       meter.Format(*r, limit[*r]));
  };
  const Usage least = LeastOf(gangs()[id].shape);
  auto why = queue.has_gate && !entry.is_enqueued
                 ? explain("has running or enqueued", queue.committed, MinimumOf(id), "is capped at", queue.cap)
                 : std::nullopt;
  if (!why) why = explain("holds", queue.allocated, least, "is capped at", queue.cap);
  if (why) return std::pair("QueueCapability", *why);
  if (std::exchange(explained_at_, now()) != now()) queues_.Divide();
  why = explain("holds", queue.allocated, least, "deserves", queues_.DeservedByRounds(entry.queue));
  if (why) return std::pair("QueueOverShare", *why);
  return std::nullopt;
}

std::vector<std::string> VolcanoDiscipline::Warnings() {
  std::map<std::string, std::size_t> stuck;
  for (const GangId id : gangs().ids()) {
    if (gangs()[id].shape == kNo<GangShapeId> || room().NeverFits(gangs()[id].shape)) continue;
    if (entries_[id].queue == kNo<VolcanoQueueId>) {
      ++stuck[fmt::format("\"{}\", which does not exist", gangs().TemplateOf(id).queue)];
    } else if (const QueueAccount& queue = queues_[entries_[id].queue]; queue.is_closed) {
      ++stuck[fmt::format("\"{}\", which is closed", queue.name)];
    } else if (queues_.limits() &&
               VolcanoQueues::Shortage(queues_.meter().Zero(), LeastOf(gangs()[id].shape), queue.cap)) {
      ++stuck[fmt::format("\"{}\", whose whole capability is too small", queue.name)];
    } else if (queues_.limits() && std::ranges::max(queue.allocated) <= 0) {
      const auto why = WhyHeldBack(id);
      if (why && why->first == "QueueOverShare") {
        ++stuck[fmt::format("\"{}\", whose whole share is too small while other queues ask for theirs", queue.name)];
      }
    }
  }
  std::vector<std::string> warnings = GangDiscipline::Warnings();
  for (const auto& [queue, jobs] : stuck) {
    warnings.push_back(fmt::format("{} {} in the queue {}", jobs, jobs == 1 ? "job waits" : "jobs wait", queue));
  }
  return warnings;
}

VolcanoScheduler VolcanoSchedulerOf(const Scenario& scenario) {
  if (scenario.volcano && scenario.volcano->scheduler) return *scenario.volcano->scheduler;
  // Only a Scenario's `queues` can ask for reclaim then, and they mean whole jobs.
  return {.gang_limits_reclaim = false};
}

std::unique_ptr<Discipline> MakeVolcano(const PolicyContext& context, Placement& placement) {
  return std::make_unique<VolcanoDiscipline>(context, placement);
}

}  // namespace fakefleet
