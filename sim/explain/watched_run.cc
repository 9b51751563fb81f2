#include "sim/explain/watched_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "sim/explain/unknown_name.h"

namespace fakefleet {

std::string NameOf(JobKey job, const Catalog& catalog) {
  return catalog[job.first].job->namespace_name + "/" + catalog.JobName(job.first, job.second);
}

WatchedRun::WatchedRun(const Scenario& scenario, const RunOptions& options, Subject subject, AttemptPause pause)
    : subject_(std::move(subject)),
      copy_(NumberIn(subject_.job)),
      engine_(scenario, options, *this, std::move(pause)),
      result_(Run()) {
  for (const RefusedPods& refused : engine_.Refused()) {
    const JobKey job = KeyOf(context().jobs[refused.job]);
    outcomes_.push_back({.job = job, .pending = static_cast<std::uint32_t>(refused.replicas.size())});
    is_refused_ |= IsSubject(job);
  }
  std::ranges::sort(outcomes_, {}, &JobOutcome::job);
  for (const JobOutcome& pod : std::exchange(outcomes_, {})) {
    if (outcomes_.empty() || outcomes_.back().job != pod.job) outcomes_.push_back({.job = pod.job});
    outcomes_.back().failed += pod.failed;
    outcomes_.back().pending += pod.pending;
    outcomes_.back().wait = std::max(outcomes_.back().wait, pod.wait);
  }
}

RunResult WatchedRun::Run() {
  if (Throttles* const throttles = engine_.throttles())
    throttles->Listen(std::bind_front(&WatchedRun::NoteHoldUp, this));
  return engine_.Finish();
}

void WatchedRun::NoteHoldUp(PodId id, const ComponentUse& limit, Duration lost) {
  if (Seconds(lost) < kNoticeableHoldSeconds) return;
  const bool is_subject = subject_.pod.empty() ? IsSubject(KeyOf(context().jobs[context().cluster.pods()[id].job]))
                                               : context().journal.NameOf(id) == subject_.pod;
  if (is_subject) hold_ups_[limit.component] = std::max(hold_ups_[limit.component], lost);
}

std::vector<std::string> WatchedRun::HoldUps() const {
  std::vector<std::string> causes;
  for (const ComponentUse& limit : result_.components) {
    const auto lost = hold_ups_.find(limit.component);
    if (lost == hold_ups_.end()) continue;
    causes.push_back(fmt::format("{} held {} {}; {} sets that limit", LimitInWords(limit),
                                 subject_.pod.empty() ? "its pods up by as much as" : "it up by",
                                 FormatDuration(lost->second), limit.setting));
  }
  return causes;
}

bool WatchedRun::IsSubject(JobKey job) const {
  // Most jobs are numbered copies, which need no name to be told apart.
  const Workload& workload = *context().catalog[job.first].workload;
  if (subject_.job.empty() || (workload.copies && !workload.trace && job.second != copy_)) return false;
  return NameOf(job, context().catalog) == subject_.job;
}

void WatchedRun::Record(const JobRecord& job) {
  if (IsSubject({job.series, job.copy})) job_ = job;
}

void WatchedRun::Record(const PodRecord& pod) {
  const JobKey job = KeyOf(pod, context().catalog);
  const bool has_node = pod.node != kNo<NodeId>;
  outcomes_.push_back({.job = job,
                       .failed = pod.phase == PodPhase::kFailed ? 1U : 0U,
                       .pending = pod.phase == PodPhase::kPending ? 1U : 0U,
                       .wait = pod.bound != kNever ? pod.bound - pod.submitted : Duration{}});
  if (subject_.job.empty() && (subject_.pod.empty() || context().journal.NameOf(pod) == subject_.pod)) {
    pods_.push_back({pod, has_node ? context().cluster.nodes().KindIdOf(pod.node) : NodeKindId{}});
  }
  if (!IsSubject(job)) return;
  replicas_[{context().catalog[pod.series].role, context().catalog.FirstInPlaceOf(pod)}] = pod;
  if (!pod.is_whole_job) return;
  job_ = {.series = job.first,
          .copy = pod.copy,
          .state = pod.phase,
          .nodes = has_node ? 1U : 0U,
          .racks = has_node ? 1U : 0U,
          .submitted = pod.submitted,
          .started = pod.bound,
          .finished = pod.finished,
          .wait = pod.wait};
}

bool WatchedRun::JobStartsWhole() const {
  return job_ && !is_refused_ && (job_->state == PodPhase::kRunning || job_->state == PodPhase::kSucceeded) &&
         std::ranges::none_of(replicas_, [](const auto& entry) { return entry.second.phase == PodPhase::kPending; });
}

}  // namespace fakefleet
