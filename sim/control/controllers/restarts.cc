#include <fmt/format.h>

#include <algorithm>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {
namespace {

// Real controllers never give up, but a run must end.
constexpr std::uint16_t kMostFailuresInARow = 20;
constexpr std::uint16_t kMostFruitlessRestarts = 1000;

Duration DelayAfter(std::uint32_t retries, Backoff backoff) {
  constexpr std::uint32_t kMostDoublings = 20;
  return std::min(backoff.first * (1 << std::min(std::max(retries, 1U) - 1, kMostDoublings)), backoff.longest);
}

// Whether the manifest asks for more than that a lost pod be replaced, within its retries.
bool HasOwnRule(const JobTemplate& job, LossAction action) {
  return action != LossAction::kCount || job.retries.limit_per_group;
}

LossAction ActionFor(const Role& role, PodEnd end) {
  return end == PodEnd::kDeleted ? role.on_disruption : role.on_failure;
}

// The role whose rule for a deletion is the gravest, or null if the job just queues again.
const Role* RoleThatActsOnDeletion(const JobSeries& series) {
  const Role& role = *std::ranges::max_element(series.job->roles, {}, &Role::on_deletion);
  const bool is_counted = series.job->retries.counts_every_pod && !series.workload->copies;
  return is_counted || HasOwnRule(*series.job, role.on_deletion) ? &role : nullptr;
}

// Whether the group of a lost pod queues again whole and uses no retry, as a copy of a Scenario's workload does.
bool RequeuesWhole(const JobSeries& job, const PodSeries& pod, PodEnd end) {
  // A pod that names its node would come straight back to it, and be deleted for ever.
  return end != PodEnd::kFailed && job.workload->copies && pod.named_node == kNo<NodeId> &&
         !HasOwnRule(*job.job, ActionFor(*pod.role, end));
}

}  // namespace

void JobController::OnPodStopping(PodId pod, bool was_running) {
  const Pod& lost = context_.cluster.pods()[pod];
  Job& job = context_.jobs[lost.job];
  if (was_running) --job.running;
  if (job.stage != JobStage::kActive) return;
  job.was_interrupted |= job.is_working();
  work_.Lose(lost.job);
  if (RequeuesWhole(SeriesOf(lost.job), context_.catalog[lost.series], lost.end)) DeleteRest(job);
}

void JobController::OnPodCrashing(PodId pod, bool was_running) {
  const JobId id = context_.cluster.pods()[pod].job;
  Job& job = context_.jobs[id];
  if (was_running) --job.running;
  if (job.stage != JobStage::kActive) return;
  work_.Lose(id);
  const Retries& retries = TemplateOf(id).retries;
  if (!retries.limit || !retries.counts_container_restarts) return;
  Post(lifecycle_.TimeOfRestart(pod, *retries.limit) - now(), restarts_run_out_, id);
}

void JobController::OnPodHalted(PodId pod) {
  const JobId id = context_.cluster.pods()[pod].job;
  Job& job = context_.jobs[id];
  --job.running;
  job.was_interrupted |= job.is_working();
  work_.Lose(id);
}

// The pod that set the timer may have recovered or gone since.
void JobController::CountContainerRestarts(JobId id) {
  const auto is_over_limit = [&](PodId pod) {
    return pod != kNo<PodId> && lifecycle_.TimeOfRestart(pod, *TemplateOf(id).retries.limit) <= now();
  };
  if (std::ranges::none_of(context_.jobs[id].pods, is_over_limit)) return;
  Fail(id, "BackoffLimitExceeded", "Job has reached the specified backoff limit");
}

void JobController::OnPodStopped(PodId pod) {
  const Pod& lost = context_.cluster.pods()[pod];
  const JobId id = lost.job;
  const Job& job = context_.jobs[id];
  if (job.stage == JobStage::kActive && !TemplateOf(id).has_controller) {
    End(id, PodPhase::kFailed);
    return;
  }
  const Role& role = *context_.catalog[lost.series].role;
  const PodEnd end = lost.end;
  EndPod(pod, PodPhase::kFailed);
  if (job.stage == JobStage::kActive) {
    Replace(id, role, end == PodEnd::kFailed, ActionFor(role, end));
  } else if (job.existing == 0 && job.stage == JobStage::kRequeuing) {
    Restart(id);
  } else if (job.existing == 0 && job.stage == JobStage::kEnded) {
    Remove(id);
  }
}

void JobController::Replace(JobId id, const Role& role, bool has_failed, LossAction action) {
  Job& job = context_.jobs[id];
  Job& whole = context_.jobs[WholeOf(id)];
  const JobTemplate& rules = TemplateOf(id);
  const Retries& retries = rules.retries;
  if (job.is_surplus) {
    End(id, PodPhase::kFailed);
    return;
  }
  if (action == LossAction::kUnknown) context_.journal.Warn(rules.unknown_loss_warning);
  // However many pods a group loses at once, its work starts again once.
  const bool was_interrupted = std::exchange(job.was_interrupted, false);
  const bool restarts =
      has_failed || was_interrupted || retries.counts_every_pod || action == LossAction::kRestartGroup;
  const auto runs_out = [&](std::uint32_t& used, std::optional<std::uint32_t> limit) {
    return restarts && action != LossAction::kIgnore && limit && ++used > *limit;
  };
  const bool is_final = has_failed && !role.replaced_if_failed;
  if (action == LossAction::kFailJob) {
    Fail(id, "PodFailurePolicy", "a pod was lost, and the job's policy ends it for that");
  } else if (is_final && role.is_launcher) {
    Fail(id, rules.kind + "Failed", "its launcher has failed");
  } else if (is_final) {
    job.stage = JobStage::kAbandoned;
    context_.journal.WarnOfPod(
        "unreplaced", fmt::format("{} {} has a failed pod that its controller does not replace, so it never starts",
                                  rules.kind, context_.journal.NameOf(WholeOf(id))));
  } else if (runs_out(whole.retries_used, retries.limit)) {
    Fail(id, "BackoffLimitExceeded", "Job has reached the specified backoff limit");
  } else if (action == LossAction::kFailGroup || runs_out(job.retries_used, retries.limit_per_group)) {
    FailGroup(id);
  } else if (action == LossAction::kRestartGroup && job.existing > 0) {
    DeleteRest(job);
  } else {
    if (restarts) ++whole.restarts;
    const bool is_endless = has_failed ? ++job.failures_in_a_row >= kMostFailuresInARow * job.pods.size()
                                       : restarts && ++job.fruitless_restarts >= kMostFruitlessRestarts;
    WatchPartialStart(id);
    is_endless ? GiveUp(id) : ReplaceAfterBackoff(id, role);
  }
}

void JobController::ReplaceAfterBackoff(JobId id, const Role& role) {
  BeginWait(id, *role.pod);
  const bool is_real = context_.cluster.scenario().control_plane == ControlPlane::kReal;
  const Duration delay = DelayAfter(context_.jobs[WholeOf(id)].retries_used, TemplateOf(id).retries.backoff);
  Post(is_real ? delay : Duration{}, pods_are_due_, id);
}

void JobController::GiveUp(JobId id) {
  context_.jobs[id].stage = JobStage::kAbandoned;
  context_.journal.WarnOfPod("endless", fmt::format("the pods of {} {} are lost as often as they are replaced; a real "
                                                    "controller would go on for ever, and the run gives up",
                                                    TemplateOf(id).kind, context_.journal.NameOf(WholeOf(id))));
}

// The group restarts once the last of them has gone.
void JobController::DeleteRest(Job& job) {
  job.stage = JobStage::kRequeuing;
  if (job.pods.size() == 1) return;
  const MessageId why =
      context_.journal.Intern("Requeued", "another pod of its job was lost, so the job starts again whole");
  for (const PodId other : job.pods) {
    if (other != kNo<PodId>) lifecycle_.Kill(other, why);
  }
}

void JobController::Restart(JobId id) {
  Job& job = context_.jobs[id];
  ++context_.jobs[WholeOf(id)].restarts;
  job.was_interrupted = false;
  job.stage = JobStage::kActive;
  // With an `until` the run ends anyway.
  if (context_.cluster.scenario().until || ++job.fruitless_restarts < kMostFruitlessRestarts) {
    CreateMissingPods(id);
    return;
  }
  const std::string why =
      fmt::format("it was restarted {} times without reaching a checkpoint", kMostFruitlessRestarts);
  context_.journal.WarnOfPod("fruitless",
                             fmt::format("the run gives up on job {}: {}", context_.journal.NameOf(WholeOf(id)), why));
  Fail(id, "NoProgress", why);
}

void JobController::EndPods(JobId id, MessageId why) {
  Job& job = context_.jobs[id];
  work_.Lose(id);
  for (const PodId pod : job.pods) {
    if (pod == kNo<PodId>) continue;
    context_.cluster.pods()[pod].message = why;
    EndPod(pod, PodPhase::kFailed);
  }
  job.fruitless_restarts = 0;  // A discipline decides when this stops.
}

void JobController::Requeue(JobId id, MessageId why) {
  const bool has_ended = context_.jobs[id].stage == JobStage::kEnded;
  EndPods(id, why);
  has_ended ? Remove(id) : Restart(id);
}

void JobController::DeletePods(JobId id, MessageId why) {
  Job& job = context_.jobs[id];
  if (job.stage != JobStage::kActive || RoleThatActsOnDeletion(SeriesOf(id)) == nullptr) {
    Requeue(id, why);
    return;
  }
  job.was_interrupted |= job.is_working();
  EndPods(id, why);
  // Not at once: the job may fail, and take with it other groups that the discipline is about to evict.
  Post({}, deletion_is_seen_, id);
}

void JobController::ReplaceDeleted(JobId id) {
  if (context_.jobs[id].stage != JobStage::kActive) return;
  const Role& role = *RoleThatActsOnDeletion(SeriesOf(id));
  Replace(id, role, /*has_failed=*/false, role.on_deletion);
}

}  // namespace fakefleet
