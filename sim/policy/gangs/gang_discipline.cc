#include "sim/policy/gangs/gang_discipline.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "sim/policy/gangs/oversized_jobs.h"
#include "sim/policy/ignored_queues.h"
#include "sim/policy/throttles.h"

namespace fakefleet {

GangDiscipline::GangDiscipline(const PolicyContext& context, Placement& placement, GangRules rules)
    : context_(context),
      placement_(placement),
      gangs_(context, rules),
      room_(context, gangs_),
      wake_up_(context.loop.Register(Stage::kController, [this](TimerSubject) {
        must_decide_ = true;
        return false;
      })) {}

void GangDiscipline::OnPodWaiting(PodId pod) {
  // A dump's nomination was made by another scheduler, and would keep room that nobody here will claim.
  if (context_.cluster.pods()[pod].nominated != kNo<NodeId>) context_.cluster.Nominate(pod, kNo<NodeId>);
  gangs_.Add(pod);
}

void GangDiscipline::OnPodPlacedByName(PodId pod) {
  gangs_.Add(pod);
  RefileRenamed(pod);
  room_.OnPodsBooked();
}

// Booking a pod may give its copy of a workload a name, and so new shapes to the copy's waiting pods; see CopyNames.
void GangDiscipline::RefileRenamed(PodId booked) {
  for (const PodId pod : context_.cluster.copy_names().TakeRenamed(booked)) {
    if (context_.cluster.pods()[pod].node != kNo<NodeId>) continue;
    gangs_.Move(pod);
    must_decide_ = true;
  }
}

void GangDiscipline::OnNodeFreed(NodeId /*node*/) {
  room_.OnNodeFreed();
  must_decide_ = true;
}

void GangDiscipline::Schedule() {
  must_decide_ |= gangs_.has_changes();
  Settle();
  while (std::exchange(must_decide_, false)) Decide();
}

void GangDiscipline::Settle() {
  gangs_.TakeChanges([this](GangId id) {
    const Told before = std::exchange(told_.Reach(id), {});
    if (before.enqueued) Dequeue(id);
    if (before.running) OnStopped(id);
    const Gang& gang = gangs_[id];
    if (gang.empty()) {
      if (before.opened) OnClosed(id);
      gangs_.Close(id);
      return;
    }
    gangs_.Refresh(id);
    told_[id] = {.opened = true, .enqueued = gang.shape != kNo<GangShapeId>, .running = !gang.placed.empty()};
    if (!before.opened) OnOpened(id);
    if (told_[id].running) OnRunning(id);
    if (told_[id].enqueued) Enqueue(id);
  });
}

bool GangDiscipline::TryStart(GangId id) {
  const GangShapeId shape = gangs_[id].shape;
  if (room_.IsBlocked(shape)) return false;
  Trial trial(context_.cluster);
  if (!TryPlace(id, trial)) {
    room_.NoteFailure(shape);
    NoteFailedAttempt(gangs_[id].waiting.front());
    return false;
  }
  trial.Commit();
  room_.NoteSuccess(shape);
  Start(id);
  return true;
}

void GangDiscipline::NoteFailedAttempt(PodId pod) const {
  if (context_.throttles != nullptr) context_.throttles->Fail(pod);
}

// While lone pods find room, counting their slots would cost more than it saves.
bool GangDiscipline::LacksSlots(GangId id) {
  const Gang& gang = gangs_[id];
  return (gang.waiting.size() > 1 || room_.FailedLastTime(gang.shape)) && room_.CannotFit(gang.shape);
}

// Each pod is shown with the cluster as it stood at its turn. A probe leaves no trace, so the run stays the same.
void GangDiscipline::ShowObserver(std::span<const PodId> booked) const {
  Probe probe(context_.cluster);
  for (std::size_t left = booked.size(); left > 0; --left) probe.Evict(booked[left - 1]);
  for (const PodId pod : booked) {
    context_.observer->BeforeAttempt(pod);
    probe.UndoLast();
    const NodeId node = context_.cluster.pods()[pod].node;
    probe.Evict(pod);
    context_.observer->AfterAttempt(pod, node, std::nullopt);
    probe.UndoLast();
  }
}

void GangDiscipline::Start(GangId id) {
  scratch_.clear();
  std::ranges::copy_if(gangs_[id].waiting, std::back_inserter(scratch_),
                       [this](PodId pod) { return context_.cluster.pods()[pod].node != kNo<NodeId>; });
  if (context_.observer != nullptr) ShowObserver(scratch_);
  for (const PodId pod : scratch_) {
    NoteMoved(pod);
    context_.calls.Bind(pod);
  }
  Settle();
}

void GangDiscipline::Evict(GangId id, Trial& trial) const {
  for (const PodId pod : gangs_[id].placed) trial.Evict(pod);
}

void GangDiscipline::NoteBookings(std::span<const PodId> pods, std::vector<Booking>& bookings) const {
  for (const PodId id : pods) {
    const Pod& pod = context_.cluster.pods()[id];
    if (pod.node != kNo<NodeId>) bookings.push_back({id, {pod.node, pod.allocation}});
  }
}

// Only the pods booked since can be in the way: a cordon, say, is not.
bool GangDiscipline::TryPutBack(std::span<const Booking> bookings, Trial& trial) const {
  const Cluster& cluster = context_.cluster;
  const std::size_t mark = trial.mark();
  const bool fit = std::ranges::all_of(bookings, [&](const Booking& booking) {
    const auto [node, allocation] = booking.spot;
    if (!cluster.HasRoom(cluster.ShapeOf(booking.pod), node)) return false;
    if (context_.framework.For(cluster.pods()[booking.pod].shape).Filter(node, booking.pod).is_conflict()) return false;
    trial.Place(booking.pod, node, allocation);
    return allocation == kNo<AllocationId> || !cluster.devices().IsOverbooked(node);
  });
  if (!fit) trial.UndoTo(mark);
  return fit;
}

void GangDiscipline::ResumeJobsOf(GangId id) const {
  // A job without a manifest has no controller to resume, but it too meets the ResourceQuotas now.
  if (!gangs_.TemplateOf(id).client && !context_.cluster.scenario().admission) return;
  std::vector<JobId> jobs = gangs_[id].jobs;
  std::ranges::sort(jobs, {}, [this](JobId job) { return context_.jobs[job].serial; });
  for (const JobId job : jobs) context_.calls.Resume(job);
}

void GangDiscipline::Requeue(GangId id, std::string_view message) {
  std::vector<JobId> jobs;
  for (const PodId pod : gangs_[id].placed) jobs.push_back(context_.cluster.pods()[pod].job);
  std::ranges::sort(jobs, {}, [this](JobId job) { return context_.jobs[job].serial; });
  jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
  for (const JobId job : jobs) context_.calls.Requeue(job, message);
  Settle();
}

std::optional<Spot> GangDiscipline::Choose(PodId pod) {
  if (context_.observer == nullptr) return placement_.Choose(pod);
  context_.observer->BeforeAttempt(pod);
  const std::optional<Spot> spot = placement_.Choose(pod);
  context_.observer->AfterAttempt(pod, spot ? std::optional(spot->node) : std::nullopt, std::nullopt);
  return spot;
}

void GangDiscipline::NoteMoved(PodId pod) {
  gangs_.Move(pod);
  if (context_.cluster.pods()[pod].node == kNo<NodeId>) return;
  RefileRenamed(pod);
  must_decide_ |= room_.OnPodsBooked();
}

bool GangDiscipline::FitsSomewhere(PodId pod) const {
  const ShapeId shape = context_.cluster.pods()[pod].shape;
  if (context_.slots.Total(context_.slots.SizeOf(shape)) == 0) return false;
  return context_.framework.For(shape).AnyNodePasses(pod);
}

std::optional<std::pair<std::string, std::string>> GangDiscipline::WhyWaiting(PodId pod) {
  const GangId id = gangs_.GangOf(pod);
  const Pod& waiting = context_.cluster.pods()[pod];
  if (id == kNo<GangId> || waiting.node != kNo<NodeId> || room_.NeverFits(waiting.shape)) return std::nullopt;
  const Gang& gang = gangs_[id];
  if (gang.shape == kNo<GangShapeId>) {
    return std::pair("GangIncomplete", fmt::format("its gang needs {} pods, and only {} can be scheduled", gang.minimum,
                                                   gang.waiting.size() + gang.placed.size()));
  }
  const std::uint32_t needed = gangs_[gang.shape].needed;
  if (room_.NeverFits(gang.shape)) {
    return std::pair("GangTooLarge",
                     fmt::format("its gang of {} pods would not fit even if the cluster were empty", needed));
  }
  if (auto why = WhyHeldBack(id)) return why;
  if (needed == 1 || !FitsSomewhere(pod)) return std::nullopt;
  const std::uint32_t most = room_.MostPlaceable(gang.shape);
  return std::pair(
      "GangUnschedulable",
      fmt::format("the pod fits, but its gang needs {} pods placed at once, and {}", needed,
                  most < needed ? fmt::format("there is room for at most {}", most) : "they do not fit together"));
}

bool GangDiscipline::HasRoomFor(PodId pod) {
  const GangId id = gangs_.GangOf(pod);
  if (id == kNo<GangId> || gangs_[id].shape == kNo<GangShapeId>) return false;
  Trial trial(context_.cluster);
  return TryPlace(id, trial);
}

bool GangDiscipline::IsOver() const {
  const Scenario& scenario = context_.cluster.scenario();
  return !context_.loop.has_foreground_timers() && !(scenario.until && scenario.faults);
}

// Takes the blockers out of `too_large`, which are those that held up no other.
std::vector<std::string> GangDiscipline::DescribeStalls(std::span<const GangId> waiting,
                                                        std::vector<GangId>& too_large) {
  struct Stall {
    Blocker blocker;
    GangId first{};
    std::size_t more = 0;
  };
  std::map<std::uint32_t, Stall> stalls;  // By the blocker's arrival.
  for (const GangId id : waiting) {
    const std::optional<Blocker> blocker = BlockerOf(id);
    if (!blocker) continue;
    const auto [entry, is_new] = stalls.try_emplace(gangs_[blocker->gang].arrival, Stall{*blocker, id});
    if (!is_new) ++entry->second.more;
  }
  std::erase_if(too_large, [&](GangId id) { return stalls.contains(gangs_[id].arrival); });
  std::vector<std::string> warnings;
  for (const auto& [arrival, stall] : stalls) {
    if (warnings.size() == kMostJobsNamed) break;
    warnings.push_back(fmt::format("job {} blocks {}{} for good: {}", gangs_.NameOf(stall.blocker.gang),
                                   gangs_.NameOf(stall.first),
                                   stall.more == 0 ? "" : fmt::format(" and {} more", stall.more), stall.blocker.how));
  }
  return warnings;
}

std::vector<std::string> GangDiscipline::Warnings() {
  std::vector<GangId> waiting, too_large;
  for (const GangId id : gangs_.ids()) {
    if (gangs_[id].shape != kNo<GangShapeId> && WarnsOf(id)) waiting.push_back(id);
  }
  std::ranges::sort(waiting, {}, [this](GangId id) { return gangs_[id].arrival; });
  std::ranges::copy_if(waiting, std::back_inserter(too_large),
                       [this](GangId id) { return room_.NeverFits(gangs_[id].shape); });
  std::vector<std::string> warnings = DescribeStalls(waiting, too_large);
  if (too_large.empty()) return warnings;
  std::vector<std::string> names(too_large.size());
  std::ranges::transform(too_large, names.begin(), [this](GangId id) { return gangs_.NameOf(id); });
  warnings.push_back(DescribeOversizedJobs(std::move(names)));
  const Scenario& scenario = context_.cluster.scenario();
  const auto queued = std::ranges::find_if(too_large, [&](GangId id) {
    const JobId job = context_.cluster.pods()[gangs_[id].waiting.front()].job;
    return LacksItsQueue(scenario, *context_.catalog[context_.jobs[job].series].job);
  });
  const auto is_tainted = [](const NodeGroup& group) { return !group.node.taints.empty(); };
  if (queued != too_large.end() && std::ranges::any_of(scenario.node_groups, is_tainted)) {
    warnings.back() += fmt::format(". Some nodes are tainted, and {} {}", gangs_.NameOf(*queued), kUnknownQueueCause);
  }
  return warnings;
}

}  // namespace fakefleet
