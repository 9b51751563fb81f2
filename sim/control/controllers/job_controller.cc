#include "sim/control/controllers/job_controller.h"

#include <fmt/format.h>

#include <algorithm>

namespace fakefleet {

JobController::JobController(const RunContext& context, PodLifecycle& lifecycle)
    : context_(context),
      lifecycle_(lifecycle),
      arrivals_(context.cluster.scenario(), context.catalog),
      results_(context),
      work_(context, lifecycle.kubelets(), [this](JobId id) { Succeed(id); }),
      deadline_passes_(RegisterForJobs(Stage::kFault, &JobController::MissDeadline)),
      pods_are_due_(RegisterForJobs(Stage::kController, &JobController::CreateMissingPods)),
      adoption_ends_(RegisterForJobs(Stage::kController, &JobController::Begin)),
      group_is_ready_(RegisterForJobs(Stage::kController, &JobController::OnGroupReady)),
      deletion_is_seen_(RegisterForJobs(Stage::kController, &JobController::ReplaceDeleted)) {
  jobs_arrive_ = context.loop.Register(Stage::kArrival, [this](TimerSubject) {
    while (arrivals_.next() == now()) Submit(arrivals_.Pop());
    if (arrivals_.next() != kNever) context_.loop.Post(arrivals_.next(), jobs_arrive_);
    return true;
  });
  partial_start_lasts_ = context.loop.Register(Stage::kController, [this](TimerSubject subject) {
    const Job& job = context_.jobs[JobId{subject.id}];
    if (job.serial != subject.serial || job.stage != JobStage::kActive) return false;
    const PartialStartWarning& warning = TemplateOf(JobId{subject.id}).partial_start;
    if (job.started != kNever && !warning.holds_after_start) return false;
    if (job.running >= warning.pods && job.running < job.pods.size()) context_.journal.Warn(warning.text);
    return false;
  });
  restarts_run_out_ = RegisterForJobs(Stage::kController, &JobController::CountContainerRestarts);
  client_is_free_ = context.loop.Register(Stage::kController, [this](TimerSubject client) {
    Serve(client.id);
    return true;
  });
  deletion_begins_ = context.loop.Register(Stage::kController, [this](TimerSubject subject) {
    if (!context_.cluster.pods().Is(PodOf(subject), PodState::kTerminating)) return false;
    Disown(PodOf(subject).id);
    return true;
  });
  if (arrivals_.next() != kNever) context.loop.Post(arrivals_.next(), jobs_arrive_);
  lifecycle.admission().RetryBy([this](JobId id) { CreateMissingPods(id); });
  OpenOwners();
}

TimerKind JobController::RegisterForJobs(Stage stage, void (JobController::*action)(JobId)) {
  return context_.loop.Register(stage, [this, action](TimerSubject subject) {
    if (!IsOpen(subject)) return false;
    (this->*action)(JobId{subject.id});
    return true;
  });
}

void JobController::Post(Duration later, TimerKind kind, JobId id) {
  context_.loop.Post(now() + later, kind, SubjectFor(id));
}

void JobController::Submit(const JobArrival& arrival) {
  const JobSeries& series = context_.catalog[arrival.series];
  if (series.adopts) return;  // It was opened before its pods came.
  const bool is_finished_pod = series.workload->history.finished && !series.job->has_controller;
  if (is_finished_pod) results_.RecordFinishedPod(arrival.series);
  if (series.owner != kNo<JobSeriesId>) {
    Adopt(arrival.series);
  } else if (!is_finished_pod) {
    Begin(Open(arrival));
  }
}

JobId JobController::Open(const JobArrival& arrival, JobId parent) {
  const JobSeries& series = context_.catalog[arrival.series];
  const JobId id = context_.jobs.Add();
  Job& job = context_.jobs[id];
  job.series = arrival.series;
  job.copy = arrival.copy;
  job.serial = ++opened_;
  job.stage = JobStage::kActive;
  job.parent = parent;
  job.submitted = arrival.time;
  job.duration = arrival.duration;
  job.estimate = arrival.estimate;
  context_.waits.Open(id);
  if (series.job->groups && parent == kNo<JobId>) {
    groups_.try_emplace(id, *series.job->groups);
  } else {
    job.pods.Resize(series.group_size);
  }
  if (parent == kNo<JobId>) results_.Submitted(job);
  return id;
}

void JobController::Begin(JobId id) {
  const JobSeries& series = SeriesOf(id);
  if (const std::optional<PodPhase> state = series.workload->history.finished) {
    End(id, *state);
    return;
  }
  if (series.job->suspended) {
    context_.journal.WarnOfPod("suspended",
                               fmt::format("{} {} is suspended, paused or managed elsewhere, so it creates no pods",
                                           series.job->kind, context_.journal.NameOf(id)));
    return;
  }
  if (series.job->deadline && series.pods_created_last == 0 &&
      (series.workload->history.started_unix_s || !IsSuspendedByKueue(id))) {
    StartDeadline(id, context_.catalog.TimeLeft(*series.job->deadline, *series.workload));
  }
  if (series.job->groups) {
    SyncGroups(id);
  } else if (series.group_size == 0) {
    Succeed(id);
  } else {
    CreateMissingPods(id);
  }
}

void JobController::Resume(JobId id) {
  const JobSeries& series = SeriesOf(id);
  if (context_.jobs[id].stage == JobStage::kEnded) return;
  if (series.job->deadline && series.pods_created_last == 0) StartDeadline(WholeOf(id), *series.job->deadline);
}

void JobController::Succeed(JobId id) {
  const JobId parent = context_.jobs[id].parent;
  const std::uint32_t index = context_.jobs[id].index;
  End(id, PodPhase::kSucceeded);
  if (parent != kNo<JobId>) OnGroupSucceeded(parent, index);
}

void JobController::FailAtLimit(JobId id, std::string_view reason, std::string_view message) {
  if (TemplateOf(id).limits_end_workers) EndPods(id, context_.journal.Intern(reason, message));
  Fail(id, reason, message);
}

// Of the whole job, if `id` is one of its groups.
void JobController::Fail(JobId id, std::string_view reason, std::string_view message) {
  context_.journal.Event("job/" + context_.journal.NameOf(WholeOf(id)), reason, std::string(message));
  End(WholeOf(id), PodPhase::kFailed, context_.journal.Intern(reason, message));
}

void JobController::End(JobId id, PodPhase state, MessageId why) {
  Job& job = context_.jobs[id];
  const JobTemplate& rules = TemplateOf(id);
  if (state == PodPhase::kSucceeded) {
    work_.Keep(id);
  } else {
    work_.Lose(id);
  }
  context_.waits.End(id);
  const bool is_one_row = Record(id, state);
  job.stage = JobStage::kEnded;
  lifecycle_.NoteEnd(id);
  if (!losses_.empty()) ForgetLosses(id);
  if (rules.deadline) deadlines_.erase(id);
  if (job.parent != kNo<JobId>) {
    groups_.at(job.parent).Remove(job.index);
  } else if (rules.groups) {
    for (const auto& live = groups_.at(id).live(); !live.empty();) End(live.begin()->second, state, why);
    groups_.erase(id);
    daemons_.erase(id);
  }

  GpuShare kept;
  for (const PodId pod_id : job.pods) {
    if (pod_id == kNo<PodId>) continue;
    Pod& pod = context_.cluster.pods()[pod_id];
    if (rules.keeps_workers && !context_.catalog[pod.series].role->is_launcher) {
      kept += context_.catalog[pod.series].gpus;
      continue;
    }
    if (pod.message == kNo<MessageId>) pod.message = why;
    EndPod(pod_id, state, is_one_row);
  }
  if (kept > GpuShare{}) {
    context_.journal.WarnOfPod(
        "kept", fmt::format("{} {} has ended, but its workers keep their {:g} GPUs; set cleanPodPolicy to Running",
                            rules.kind, context_.journal.NameOf(id), Cards(kept)));
  }
  if (job.existing == 0) Remove(id);
}

bool JobController::Record(JobId id, PodPhase state) {
  const bool spans_nodes = TemplateOf(id).is_per_node() && WholeOf(id) == id;
  return results_.Record(id, state, spans_nodes ? groups_.at(id).live_or_succeeded() : 1);
}

void JobController::Remove(JobId id) {
  context_.demand.Forget(id);
  context_.jobs.Remove(id);
}

void JobController::Close(RunResult& result) {
  for (const PodId pod : disowned_) context_.journal.Write(pod, context_.cluster.pods()[pod].phase, false);
  for (const JobId id : context_.jobs.ids()) {
    const Job& job = context_.jobs[id];
    if (job.stage == JobStage::kVacant) continue;
    const bool is_parent = job.parent == kNo<JobId> && TemplateOf(id).groups;
    const bool runs = is_parent ? job.started != kNever : job.running > 0 && job.running == job.pods.size();
    work_.Close(id);
    const bool is_one_row = job.stage != JobStage::kEnded && Record(id, runs ? PodPhase::kRunning : PodPhase::kPending);
    for (const PodId pod : job.pods) {
      if (pod != kNo<PodId>) context_.journal.Write(pod, context_.cluster.pods()[pod].phase, is_one_row);
    }
  }
  results_.Report(result);
}

}  // namespace fakefleet
