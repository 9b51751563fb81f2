#include "sim/policy/disciplines/volcano/discipline.h"

#include <algorithm>

#include "sim/policy/disciplines/disciplines.h"

namespace fakefleet {

VolcanoDiscipline::VolcanoDiscipline(const PolicyContext& context, Placement& placement)
    : GangDiscipline(context, placement, {.starts_jobs_whole = false}),
      scheduler_(VolcanoSchedulerOf(context.cluster.scenario())),
      queues_(context, scheduler_),
      within_share_(queues_),
      preemptors_(queues_) {
  const GangLines<Key> at_gate(gangs());
  const GangLines<Key> enqueued(gangs());
  for (const QueueId id : queues_.ids()) {
    lines_.Reach(id) = std::make_unique<Lines>(Lines{.at_gate = at_gate.Sibling(), .enqueued = enqueued.Sibling()});
    evicts_ |= queues_[id].preempts || queues_[id].reclaims;
  }
  context.cluster.budgets().OnRelief([this] {
    if (std::exchange(waits_for_budget_, false)) WakeAt(now());
  });
}

QueueId VolcanoDiscipline::QueueOf(JobSeriesId series) {
  std::optional<QueueId>& queue = queue_of_series_.Reach(series);
  if (!queue) queue = queues_.Find(context().catalog[series].job->queue);
  return *queue;
}

bool VolcanoDiscipline::KeepsSuspended(JobId job) {
  const JobSeriesId series = context().jobs[job].series;
  const JobTemplate& rules = *context().catalog[series].job;
  if (!rules.waits_until_enqueued && rules.roles.front().pod->has_manifest()) return false;
  const QueueId queue = QueueOf(series);
  if (queue == kNo<QueueId> || queues_[queue].is_closed) return true;
  if (!queues_[queue].has_gate) return false;
  const GangId id = gangs().FindGang(job);
  return id == kNo<GangId> || (!entries_.Reach(id).is_enqueued && gangs()[id].placed.empty());
}

// A PodGroup stays enqueued, whether or not its pods exist.
void VolcanoDiscipline::OnPodRefused(JobId job) {
  const GangId id = gangs().FindGang(job);
  if (id != kNo<GangId> && entries_.Reach(id).is_enqueued) Await(job);
}

void VolcanoDiscipline::Touch(QueueId id) {
  queues_.Touch(id);
  within_share_.Touch(id);
  Reconsider(id);
  if (queues_[id].has_gate) gates_.Add(id);
}

// It may now have something to preempt.
void VolcanoDiscipline::Reconsider(QueueId id) {
  if (!queues_[id].preempts) return;
  futile_.Forget(id);
  preemptors_.Touch(id);
}

void VolcanoDiscipline::OnNodeFreed(NodeId node) {
  GangDiscipline::OnNodeFreed(node);
  futile_.OnNodeFreed(node);
}

void VolcanoDiscipline::OnOpened(GangId id) {
  Entry& entry = entries_.Reach(id);
  entry.queue = QueueOf(gangs()[id].series);
  entry.evicted_others_at = kNever;
  entry.allocated.assign(queues_.resources().size(), 0);
  if (entry.queue != kNo<QueueId> && queues_[entry.queue].gangs++ == 0) Touch(entry.queue);
}

void VolcanoDiscipline::OnClosed(GangId id) {
  Entry& entry = entries_[id];
  Uncommit(entry);
  entry.is_enqueued = false;
  if (entry.queue != kNo<QueueId> && --queues_[entry.queue].gangs == 0) Touch(entry.queue);
}

void VolcanoDiscipline::OnRunning(GangId id) {
  Entry& entry = entries_[id];
  if (entry.queue == kNo<QueueId>) return;
  const Gang& gang = gangs()[id];
  QueueState& queue = queues_[entry.queue];
  entry.is_enqueued = true;
  Uncommit(entry);
  Touch(entry.queue);
  queues_.resources().Measure(gang.placed, entry.allocated);
  queues_.Allocate(entry.queue, entry.allocated, 1);
  if (queues_.limits()) {
    const std::size_t within_minimum = std::min<std::size_t>(gang.placed.size(), gang.minimum);
    queues_.resources().Measure(std::span(gang.placed).first(within_minimum), entry.committed_running);
    Add(queue.committed, entry.committed_running);
  }
  if (evicts_) lines_[entry.queue]->running.emplace(gang.priority, -std::int64_t{gang.arrival}, id);
}

void VolcanoDiscipline::OnStopped(GangId id) {
  Entry& entry = entries_[id];
  if (entry.queue == kNo<QueueId>) return;
  QueueState& queue = queues_[entry.queue];
  queues_.Allocate(entry.queue, entry.allocated, -1);
  std::ranges::fill(entry.allocated, 0);
  if (queues_.limits()) Add(queue.committed, entry.committed_running, -1);
  Touch(entry.queue);
  if (evicts_) lines_[entry.queue]->running.erase({gangs()[id].priority, -std::int64_t{gangs()[id].arrival}, id});
  // An evicted job goes through the gate again.
  entry.is_enqueued = false;
}

void VolcanoDiscipline::Enqueue(GangId id) {
  Entry& entry = entries_[id];
  if (entry.queue == kNo<QueueId> || queues_[entry.queue].is_closed) return;
  QueueState& queue = queues_[entry.queue];
  const Gang& gang = gangs()[id];
  Lines& lines = *lines_[entry.queue];
  entry.is_waiting = true;
  ++waiting_;
  Touch(entry.queue);
  if (!queues_.limits()) {
    lines.enqueued.Insert(id, KeyOf(id));
    return;
  }
  entry.pending.assign(queues_.resources().size(), 0);
  Uncommit(entry);
  // A job that can never start must not win its queue a share that nobody can use.
  if (room().NeverFits(gang.shape) || VolcanoQueues::Shortage(entry.pending, LeastOf(gang.shape), queue.cap)) return;
  queues_.resources().Measure(gang.waiting, entry.pending);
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
  if (gangs()[id].awaited.empty()) Uncommit(entry);
}

void VolcanoDiscipline::Uncommit(Entry& entry) {
  if (entry.committed_waiting.empty()) return;
  Add(queues_[entry.queue].committed, entry.committed_waiting, -1);
  entry.committed_waiting.clear();
  Touch(entry.queue);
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

Usage VolcanoDiscipline::MinimumOf(GangId id) {
  const Resources& stated = gangs().TemplateOf(id).gang.min_resources;
  return stated.empty() ? LeastOf(gangs()[id].shape) : queues_.resources().Of(stated, 0);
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

VolcanoScheduler VolcanoSchedulerOf(const Scenario& scenario) {
  if (scenario.volcano && scenario.volcano->scheduler) return *scenario.volcano->scheduler;
  // Only a Scenario's `queues` can ask for reclaim then, and they mean whole jobs.
  return {.gang_limits_reclaim = false};
}

std::unique_ptr<Discipline> MakeVolcano(const PolicyContext& context, Placement& placement) {
  return std::make_unique<VolcanoDiscipline>(context, placement);
}

}  // namespace fakefleet
