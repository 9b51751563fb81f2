#include "sim/run/jobs.h"

namespace fakefleet {

Jobs::Jobs(const RunContext& context, PodLifecycle& lifecycle)
    : context_(context),
      lifecycle_(lifecycle),
      arrivals_(context.cluster.scenario(), context.catalog),
      statistics_(SimTime{context.cluster.scenario().warmup}) {
  jobs_arrive_ = context.loop.Register(Stage::kArrival, [this](TimerSubject) {
    while (arrivals_.next() == context_.loop.now()) Submit(arrivals_.Pop());
    if (arrivals_.next() != kNever) context_.loop.Post(arrivals_.next(), jobs_arrive_);
    return true;
  });
  work_is_done_ = context.loop.Register(Stage::kFinish, [this](TimerSubject subject) {
    if (context_.jobs[JobId{subject.id}].attempt != subject.serial) return false;
    End(JobId{subject.id}, PodPhase::kSucceeded);
    return true;
  });
  if (arrivals_.next() != kNever) context.loop.Post(arrivals_.next(), jobs_arrive_);
}

void Jobs::Submit(const JobArrival& arrival) {
  const Job job{.series = arrival.series,
                .copy = arrival.copy,
                .is_live = true,
                .submitted = arrival.time,
                .duration = arrival.duration};
  const JobSeries& series = context_.catalog[job.series];
  statistics_.Submitted(job, series);
  if (series.workload->history.finished) {
    RecordFinishedBefore(job);
    return;
  }
  const JobId id = context_.jobs.Add();
  context_.jobs[id] = job;
  CreatePod(id, series.workload->history);
}

void Jobs::RecordFinishedBefore(const Job& job) {
  const JobSeries& series = context_.catalog[job.series];
  const PodHistory& history = series.workload->history;
  const NodeId node = context_.catalog[series.first_role].named_node;
  ++(history.finished == PodPhase::kSucceeded ? succeeded_before_ : failed_before_);
  statistics_.Closed(job, series, *history.finished, job.submitted);
  context_.journal.Write({.series = series.first_role,
                          .copy = job.copy,
                          .node = node,
                          .phase = *history.finished,
                          .is_whole_job = true,
                          .message = context_.journal.Intern(history.reason, history.message),
                          .submitted = job.submitted,
                          .bound = node == kNo<NodeId> ? kNever : job.submitted,
                          .finished = job.submitted});
}

void Jobs::CreatePod(JobId id, const PodHistory& history) {
  Job& job = context_.jobs[id];
  job.pod = lifecycle_.Create(id, context_.catalog[job.series].first_role, 0);
  lifecycle_.Submit(job.pod, history);
}

void Jobs::OnPodRunning(PodId pod) {
  const JobId id = context_.cluster.pods()[pod].job;
  Job& job = context_.jobs[id];
  job.started = std::min(job.started, context_.loop.now());
  job.attempt = ++attempts_;
  if (job.duration == kForever) return;
  context_.loop.Post(context_.loop.now() + job.duration, work_is_done_, {static_cast<std::uint32_t>(id), job.attempt});
}

void Jobs::OnPodStopping(PodId pod) { context_.jobs[context_.cluster.pods()[pod].job].attempt = 0; }

void Jobs::OnPodStopped(PodId pod) {
  const JobId id = context_.cluster.pods()[pod].job;
  Job& job = context_.jobs[id];
  const JobSeries& series = context_.catalog[job.series];
  // A pod that names its node would come straight back to it, and be preempted for ever.
  if (!series.workload->copies || context_.cluster.pods()[pod].end == PodEnd::kFailed ||
      context_.catalog[series.first_role].named_node != kNo<NodeId>) {
    End(id, PodPhase::kFailed);
    return;
  }
  lifecycle_.End(pod, PodPhase::kFailed, /*is_whole_job=*/false);
  ++job.restarts;
  CreatePod(id, {});
}

void Jobs::End(JobId id, PodPhase state) {
  const Job& job = context_.jobs[id];
  Record(job, state);
  lifecycle_.End(job.pod, state, job.restarts == 0);
  context_.jobs.Remove(id);
}

void Jobs::Record(const Job& job, PodPhase state) {
  statistics_.Closed(job, context_.catalog[job.series], state, context_.loop.now());
  if (job.restarts == 0) return;
  const std::uint32_t nodes = job.started == kNever ? 0 : 1;
  const bool has_ended = state == PodPhase::kSucceeded || state == PodPhase::kFailed;
  context_.journal.recorder().Record(JobRecord{.series = job.series,
                                               .copy = job.copy,
                                               .state = state,
                                               .nodes = nodes,
                                               .racks = nodes,
                                               .restarts = job.restarts,
                                               .submitted = job.submitted,
                                               .started = job.started,
                                               .finished = has_ended ? context_.loop.now() : kNever});
}

void Jobs::Close(Metrics& metrics) {
  for (const JobId id : context_.jobs.ids()) {
    const Job& job = context_.jobs[id];
    if (!job.is_live) continue;
    const PodPhase state = context_.cluster.pods()[job.pod].phase;
    Record(job, state);
    context_.journal.Write(job.pod, state, job.restarts == 0);
  }
  metrics["pods_succeeded"] += static_cast<double>(succeeded_before_);
  metrics["pods_failed"] += static_cast<double>(failed_before_);
  statistics_.Report(metrics, context_.loop.now(), context_.ledger.levels().gpus);
}

}  // namespace fakefleet
