#include <fmt/format.h>

#include <algorithm>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {
namespace {

// Real controllers never give up, but a run must end.
constexpr std::uint16_t kMostFailuresInARow = 20;
constexpr std::uint16_t kMostFruitlessRestarts = 1000;

constexpr std::string_view kEndedByPolicy = "a pod was lost, and the job's policy ends it for that";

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

// Such a group has no other pod to wait for.
bool RequeuesAlone(const Job& group) {
  return group.stage == JobStage::kRequeuing && group.parent != kNo<JobId> && group.pods.size() == 1;
}

}  // namespace

void JobController::OnPodStopping(PodId pod, bool was_running) {
  const Pod& lost = context_.cluster.pods()[pod];
  Job& job = context_.jobs[lost.job];
  if (was_running) --job.running;
  if (job.stage != JobStage::kActive) return;
  job.was_interrupted |= job.is_working();
  LoseWork(lost.job);
  const PodSeries& series = context_.catalog[lost.series];
  if (RequeuesWhole(SeriesOf(lost.job), series, lost.end)) DeleteRest(job);
  // Not at once: whoever deletes the pod may be about to delete others of its job.
  if (series.role->replaced_while_terminating && lost.end == PodEnd::kDeleted) {
    context_.loop.Post(now(), deletion_begins_, SubjectOf(context_.cluster.pods().HandleOf(pod)));
  }
}

void JobController::OnPodHalted(PodId pod) {
  const JobId id = context_.cluster.pods()[pod].job;
  Job& job = context_.jobs[id];
  --job.running;
  job.was_interrupted |= job.is_working();
  LoseWork(id);
}

void JobController::LoseWork(JobId id) {
  work_.Lose(id);
  const Job& job = context_.jobs[id];
  if (job.parent != kNo<JobId> && job.stage != JobStage::kEnded) groups_.at(job.parent).SetReady(job.index, false);
}

// The pod holds its node to the end of its grace period, but its place in the group is free from now.
void JobController::Disown(PodId pod) {
  const Pod& lost = context_.cluster.pods()[pod];
  const JobId id = lost.job;
  Job& job = context_.jobs[id];
  if (job.stage != JobStage::kActive && !RequeuesAlone(job)) return;
  lifecycle_.Disown(pod);
  job.pods.Set(lost.position, kNo<PodId>);
  disowned_.insert(pod);
  names_in_use_.emplace(lost.series, job.copy, lost.replica);
  AnswerLoss(id, *context_.catalog[lost.series].role, lost.end);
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
  const bool was_answered = disowned_.erase(pod) > 0;
  if (was_answered) names_in_use_.erase({lost.series, job.copy, lost.replica});
  EndPod(pod, PodPhase::kFailed);
  if (!was_answered || (job.stage != JobStage::kActive && job.existing == 0)) AnswerLoss(id, role, end);
}

void JobController::AnswerLoss(JobId id, const Role& role, PodEnd end) {
  const Job& job = context_.jobs[id];
  if (job.stage != JobStage::kEnded && IsRepelledByItsNode(id)) {
    End(id, PodPhase::kFailed);
  } else if (job.stage == JobStage::kActive) {
    Replace(id, role, end == PodEnd::kFailed, ActionFor(role, end));
  } else if (RequeuesAlone(job) || (job.stage == JobStage::kRequeuing && job.existing == 0)) {
    Restart(id);
  } else if (job.stage == JobStage::kEnded && job.existing == 0) {
    Remove(id);
  }
}

void JobController::Replace(JobId id, const Role& role, bool has_failed, LossAction action) {
  Job& job = context_.jobs[id];
  Job& whole = context_.jobs[WholeOf(id)];
  const JobTemplate& rules = TemplateOf(id);
  const Retries& retries = rules.retries;
  // A dump may hold a terminating pod beside its replacement.
  const bool has_enough = role.replaced_while_terminating && rules.groups && groups_.at(job.parent).shortfall() < 0;
  if (job.is_surplus || has_enough) {
    End(id, PodPhase::kFailed);
    return;
  }
  if (action == LossAction::kUnknown) context_.journal.Warn(rules.unknown_loss_warning);
  BackOff(id, role);
  if (role.child) {
    const ChildJob& child = *role.child;
    if (action == LossAction::kFailJob) {
      FailChild(id, child.by_policy, "PodFailurePolicy", kEndedByPolicy);
      return;
    }
    if (action != LossAction::kIgnore && child.retries && ++losses_[KeyOfLosses(id, role)].counted > *child.retries) {
      FailChild(id, child.past_retries, "BackoffLimitExceeded", kOutOfRetries);
      return;
    }
    action = LossAction::kIgnore;  // To the job as a whole.
  }
  // However many pods a group loses at once, its work starts again once.
  const bool was_interrupted = std::exchange(job.was_interrupted, false);
  const bool restarts =
      has_failed || was_interrupted || retries.counts_every_pod || action == LossAction::kRestartGroup;
  const auto runs_out = [&](std::uint32_t& used, std::optional<std::uint32_t> limit) {
    return restarts && action != LossAction::kIgnore && limit && ++used > *limit;
  };
  const bool is_final = has_failed && !role.replaced_if_failed;
  if (action == LossAction::kFailJob) {
    Fail(id, "PodFailurePolicy", kEndedByPolicy);
  } else if (is_final && (role.is_launcher || role.fails_job_if_unreplaced)) {
    Fail(id, rules.kind + "Failed", role.is_launcher ? "its launcher has failed" : "one of its workers has failed");
  } else if (is_final) {
    job.stage = JobStage::kAbandoned;
    context_.journal.WarnOfPod(
        "unreplaced", fmt::format("{} {} has a failed pod that its controller does not replace, so it never starts",
                                  rules.kind, context_.journal.NameOf(WholeOf(id))));
  } else if (runs_out(whole.retries_used, retries.limit)) {
    Fail(id, "BackoffLimitExceeded", kOutOfRetries);
  } else if (action == LossAction::kFailGroup || runs_out(job.retries_used, retries.limit_per_group)) {
    FailGroup(id);
  } else if (rules.groups && groups_.at(job.parent).is_drained()) {
    const JobId parent = job.parent;
    End(id, PodPhase::kFailed);
    SyncGroups(parent);
  } else if (action == LossAction::kRestartGroup && job.existing > 0) {
    DeleteRest(job);
  } else {
    if (restarts) ++whole.restarts;
    const bool is_fruitless = has_failed ? was_interrupted : restarts;
    const bool is_endless = (has_failed && ++job.failures_in_a_row >= kMostFailuresInARow * job.pods.size()) ||
                            (is_fruitless && ++job.fruitless_restarts >= kMostFruitlessRestarts);
    WatchPartialStart(id);
    if (is_endless) {
      GiveUp(id);
    } else {
      BeginWait(id, *role.pod);
      Post({}, pods_are_due_, id);
    }
  }
}

void JobController::FailChild(JobId id, ChildFailure action, std::string_view reason, std::string_view message) {
  Job& job = context_.jobs[id];
  const JobTemplate& rules = TemplateOf(id);
  if (action == ChildFailure::kUnknown) context_.journal.Warn(rules.unknown_loss_warning);
  const bool is_counted = action != ChildFailure::kRestartUncounted && rules.retries.limit;
  if (action == ChildFailure::kFailJob || (is_counted && ++job.retries_used > *rules.retries.limit)) {
    Fail(id, reason, message);
    return;
  }
  if (++job.failures_in_a_row >= kMostFruitlessRestarts) {
    GiveUp(id);
    return;
  }
  const std::string text = fmt::format("one of its Jobs failed ({}), so the job starts again whole", reason);
  context_.journal.Event("job/" + context_.journal.NameOf(id), "Restarted", text);
  LoseWork(id);
  job.stage = JobStage::kRequeuing;
  for (const PodId pod : job.pods) {
    if (pod != kNo<PodId>) lifecycle_.Evict(pod, context_.journal.Intern("Restarted", text));
  }
  if (job.existing == 0) Restart(id);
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

void JobController::Restart(JobId id, Waiting waiting) {
  Job& job = context_.jobs[id];
  ++context_.jobs[WholeOf(id)].restarts;
  job.was_interrupted = false;
  job.stage = JobStage::kActive;
  if (const JobTemplate& rules = TemplateOf(id); rules.roles.front().child) {
    ForgetLosses(id);
    deadlines_.erase(id);
    if (rules.deadline && !IsSuspendedByKueue(id)) StartDeadline(id, *rules.deadline);
  }
  // With an `until` the run ends anyway.
  if (context_.cluster.scenario().until || ++job.fruitless_restarts < kMostFruitlessRestarts) {
    if (waiting == Waiting::kNone) {
      CreatePods(id, waiting);
    } else {
      CreateMissingPods(id);
    }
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
  LoseWork(id);
  for (const PodId pod : job.pods) {
    if (pod == kNo<PodId>) continue;
    context_.cluster.pods()[pod].message = why;
    EndPod(pod, PodPhase::kFailed);
  }
  job.fruitless_restarts = 0;  // A discipline decides when this stops.
}

void JobController::Requeue(JobId id, MessageId why) {
  const bool has_ended = context_.jobs[id].stage == JobStage::kEnded;
  if (TemplateOf(id).deadline && IsSuspendedByKueue(id)) deadlines_.erase(WholeOf(id));
  EndPods(id, why);
  // The discipline expects the new pods before this returns.
  has_ended ? Remove(id) : Restart(id, Waiting::kNone);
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
