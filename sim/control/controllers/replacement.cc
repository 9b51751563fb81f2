#include <fmt/format.h>

#include <algorithm>

#include "sim/control/controllers/jobs.h"

namespace fakefleet {
namespace {

// Real controllers never give up, but a run must end.
constexpr std::uint16_t kMostFailuresInARow = 20;
constexpr std::uint16_t kMostFruitlessRestarts = 1000;

Duration JobBackoff(std::uint32_t failures) {
  return std::min<Duration>(std::chrono::seconds{10} * (1 << std::min(failures - 1, 6U)), std::chrono::minutes{6});
}

// Whether the manifest asks for more than that a lost pod be replaced, within its retries.
bool IsRuled(const JobTemplate& job, LossAction action) {
  return action != LossAction::kCount || job.backoff_limit_per_index;
}

// The kubelet restarts a container at once, and then after 10 s, doubling up to 5 minutes.
Duration TimeForRestarts(std::uint32_t restarts) {
  constexpr std::uint32_t kDoublings = 5;
  const std::uint32_t waits = std::max(restarts, 1U) - 1;
  const std::uint32_t doubled = std::min(waits, kDoublings);
  return std::min<Duration>(
      std::chrono::seconds{10} * ((1 << doubled) - 1) + std::chrono::minutes{5} * (waits - doubled), kLongestTime);
}

}  // namespace

bool Jobs::RequeuesWhole(const Job& job, const Pod& lost) const {
  // A pod that names its node would come straight back to it, and be deleted for ever.
  return lost.end == PodEnd::kDeleted && context_.catalog[job.series].workload->copies &&
         context_.catalog[lost.series].named_node == kNo<NodeId> && !IsRuled(TemplateOf(job), ActionFor(lost));
}

void Jobs::OnPodStopping(PodId pod, bool was_running) {
  const Pod& lost = context_.cluster.pods()[pod];
  Job& job = context_.jobs[lost.job];
  if (was_running) --job.running;
  if (job.stage != JobStage::kActive) return;
  job.was_interrupted |= job.is_working();
  work_.Lose(lost.job);
  if (RequeuesWhole(job, lost)) DeleteRest(job);
}

void Jobs::OnPodCrashing(PodId pod, bool was_running) {
  const JobId id = context_.cluster.pods()[pod].job;
  Job& job = context_.jobs[id];
  if (was_running) --job.running;
  if (job.stage != JobStage::kActive) return;
  work_.Lose(id);
  // Volcano counts only the restarts of its own making.
  const JobTemplate& rules = TemplateOf(job);
  if (rules.backoff_limit && rules.kind != "VolcanoJob") {
    Post(TimeForRestarts(*rules.backoff_limit), restarts_run_out_, id);
  }
}

void Jobs::CountRestartsInPlace(JobId id) {
  const Job& job = context_.jobs[id];
  const auto crashes = [this](PodId pod) {
    return pod != kNo<PodId> && context_.cluster.pods()[pod].state == PodState::kStuck;
  };
  if (std::ranges::none_of(job.seats.all(), crashes)) return;
  Fail(job.parent == kNo<JobId> ? id : job.parent, "BackoffLimitExceeded",
       "Job has reached the specified backoff limit");
}

void Jobs::DeleteRest(Job& job) {
  job.stage = JobStage::kRequeuing;
  if (job.seats.all().size() == 1) return;
  const MessageId why =
      context_.journal.Intern("Requeued", "another pod of its job was lost, so the job starts again whole");
  for (const PodId other : job.seats.all()) {
    if (other != kNo<PodId>) lifecycle_.Kill(other, why);
  }
}

LossAction Jobs::ActionFor(const Pod& lost) const {
  const Role& role = *context_.catalog[lost.series].role;
  if (role.on_failure == role.on_disruption || lost.end == PodEnd::kFailed) return role.on_failure;
  const bool lost_its_gpu = context_.journal.StatusOf({.message = lost.message}).reason == "GpuFailed";
  return lost_its_gpu ? role.on_failure : role.on_disruption;
}

void Jobs::OnPodStopped(PodId pod) {
  const Pod& lost = context_.cluster.pods()[pod];
  const JobId id = lost.job;
  const Job& job = context_.jobs[id];
  if (job.stage == JobStage::kActive && TemplateOf(job).style == JobStyle::kPod) {
    End(id, PodPhase::kFailed, kNo<MessageId>);
    return;
  }
  const Role& role = *context_.catalog[lost.series].role;
  const PodEnd end = lost.end;
  const LossAction action = ActionFor(lost);
  Unseat(pod, PodPhase::kFailed, /*is_whole_job=*/false);
  if (job.stage == JobStage::kActive) {
    Replace(id, role, end, action);
  } else if (job.pods == 0 && job.stage == JobStage::kRequeuing) {
    Restart(id);
  } else if (job.pods == 0 && job.stage == JobStage::kEnded) {
    Remove(id);
  }
}

void Jobs::Replace(JobId id, const Role& role, PodEnd end, LossAction action) {
  Job& job = context_.jobs[id];
  const JobTemplate& rules = TemplateOf(job);
  const JobId owner_id = job.parent == kNo<JobId> ? id : job.parent;
  Job& owner = context_.jobs[owner_id];
  if (job.is_surplus) {
    End(id, PodPhase::kFailed, kNo<MessageId>);
    return;
  }
  if (action == LossAction::kUnknown) context_.journal.Warn(rules.unknown_loss_warning);
  if (action == LossAction::kFailJob) {
    Fail(owner_id, "PodFailurePolicy", "a pod was lost, and the job's policy ends it for that");
    return;
  }
  const bool has_failed = end == PodEnd::kFailed;
  if (has_failed && !role.replaced_if_failed && role.is_launcher) {
    Fail(owner_id, "MPIJobFailed", "its launcher has failed");
    return;
  }
  if (has_failed && !role.replaced_if_failed) {
    job.stage = JobStage::kAbandoned;
    context_.journal.WarnOfPod(
        "unreplaced", fmt::format("{} {} has a failed pod that its controller does not replace, so it never starts",
                                  rules.kind, context_.journal.NameOf(owner_id)));
    return;
  }
  // However many pods a training job loses at once, its ranks start again once.
  const bool was_interrupted = std::exchange(job.was_interrupted, false);
  const bool restarts =
      has_failed || was_interrupted || rules.style == JobStyle::kBatch || action == LossAction::kRestartJob;
  const bool uses_retry = restarts && action != LossAction::kIgnore;
  if (uses_retry && rules.backoff_limit && ++owner.retries_used > *rules.backoff_limit) {
    Fail(owner_id, "BackoffLimitExceeded", "Job has reached the specified backoff limit");
    return;
  }
  if (action == LossAction::kFailIndex ||
      (uses_retry && rules.backoff_limit_per_index && ++job.retries_used > *rules.backoff_limit_per_index)) {
    FailIndex(id);
    return;
  }
  if (action == LossAction::kRestartJob && job.pods > 0) {
    DeleteRest(job);
    return;
  }
  if (restarts) ++owner.restarts;
  WatchPartialStart(id);
  if (has_failed ? ++job.failures_in_a_row >= kMostFailuresInARow * job.seats.all().size()
                 : restarts && ++job.fruitless_restarts >= kMostFruitlessRestarts) {
    job.stage = JobStage::kAbandoned;
    context_.journal.WarnOfPod("endless", fmt::format("the pods of {} {} are lost as often as they are replaced; a "
                                                      "real controller would go on for ever, and the run gives up",
                                                      rules.kind, context_.journal.NameOf(owner_id)));
    return;
  }
  Queue(id, *role.pod);
  const bool backs_off =
      rules.style == JobStyle::kBatch && context_.cluster.scenario().control_plane == ControlPlane::kReal;
  Post(backs_off ? JobBackoff(std::max(1U, owner.retries_used)) : Duration{}, backoff_ends_, id);
}

void Jobs::Restart(JobId id) {
  Job& job = context_.jobs[id];
  const JobId owner = job.parent == kNo<JobId> ? id : job.parent;
  ++context_.jobs[owner].restarts;
  job.was_interrupted = false;
  job.stage = JobStage::kActive;
  // With an `until` the run ends anyway.
  if (context_.cluster.scenario().until || ++job.fruitless_restarts < kMostFruitlessRestarts) {
    FillSeats(id);
    return;
  }
  const std::string why =
      fmt::format("it was restarted {} times without reaching a checkpoint", kMostFruitlessRestarts);
  context_.journal.WarnOfPod("fruitless",
                             fmt::format("the run gives up on job {}: {}", context_.journal.NameOf(owner), why));
  Fail(owner, "NoProgress", why);
}

void Jobs::Vacate(JobId id, MessageId why) {
  Job& job = context_.jobs[id];
  work_.Lose(id);
  for (const PodId pod : job.seats.all()) {
    if (pod == kNo<PodId>) continue;
    context_.cluster.pods()[pod].message = why;
    Unseat(pod, PodPhase::kFailed, /*is_whole_job=*/false);
  }
  job.fruitless_restarts = 0;  // A discipline decides when this stops.
}

void Jobs::Requeue(JobId id, MessageId why) {
  const bool has_ended = context_.jobs[id].stage == JobStage::kEnded;
  Vacate(id, why);
  has_ended ? Remove(id) : Restart(id);
}

// The role whose rule is the gravest, or null if the job just queues again.
const Role* Jobs::RoleThatMindsDeletion(const Job& job) const {
  const JobTemplate& rules = TemplateOf(job);
  const Role& role = *std::ranges::max_element(rules.roles, {}, &Role::on_deletion);
  const bool counts_pods = rules.style == JobStyle::kBatch && !context_.catalog[job.series].workload->copies;
  return counts_pods || IsRuled(rules, role.on_deletion) ? &role : nullptr;
}

void Jobs::DeletePods(JobId id, MessageId why) {
  Job& job = context_.jobs[id];
  if (job.stage != JobStage::kActive || RoleThatMindsDeletion(job) == nullptr) {
    Requeue(id, why);
    return;
  }
  job.was_interrupted |= job.is_working();
  Vacate(id, why);
  // Not at once: the job may fail, and take with it other members that the discipline is about to evict.
  Post({}, deletion_is_seen_, id);
}

void Jobs::ReplaceDeleted(JobId id) {
  const Job& job = context_.jobs[id];
  if (job.stage != JobStage::kActive) return;
  const Role& role = *RoleThatMindsDeletion(job);
  Replace(id, role, PodEnd::kDeleted, role.on_deletion);
}

}  // namespace fakefleet
