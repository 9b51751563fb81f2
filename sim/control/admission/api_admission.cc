#include "sim/control/admission/api_admission.h"

#include <algorithm>

namespace fakefleet {

ApiAdmission::ApiAdmission(const RunContext& context, PodObservers& observers) : context_(context) {
  const AdmissionConfig* const config = context.cluster.scenario().admission.get();
  if (config == nullptr) return;
  observers.Add(*this);
  book_.emplace(*config, context.catalog);
  counts_ended_pods_ = std::ranges::count(book_->counters(), kPodObjects, &QuotaBook::Counter::key) > 0;
  for (const JobSeriesId id : context.catalog.job_series()) {
    const JobSeries& series = context.catalog[id];
    if (series.job->has_controller || !context.catalog[series.first_role].pod->is_admitted) continue;
    const ChargeId charge = book_->TermsOf(series.first_role).charge;
    if (IsOnlyAnObject(series.workload->history)) {
      book_->Take(charge, QuotaBook::Keys::kPodObjects);
      KeepEnded(series.first_role, 0);
    } else if (series.workload->start == SimTime{}) {
      book_->Take(charge);
      is_prepaid_.Reach(series.first_role) = 1;
    }
  }
  const auto delete_due = [this](TimerSubject) { return DeleteWhatIsDue(); };
  ttl_passes_ = context.loop.RegisterBackground(Stage::kController, delete_due);
  awaited_ttl_passes_ = context.loop.Register(Stage::kController, delete_due);
  retry_is_due_ = context.loop.Register(Stage::kController, [this](TimerSubject) { return RetryWhatIsDue(); });
  // A controller hears at once of its own lost pod, so the timers that it has set since come first.
  room_is_freed_ = context.loop.Register(Stage::kController, [this](TimerSubject) {
    is_waking_ = false;
    next_retry_ = context_.loop.now();
    context_.loop.Post(next_retry_, retry_is_due_);
    return false;
  });
}

bool ApiAdmission::IsRetried(PodSeriesId series) const {
  const PodSeries& pods = context_.catalog[series];
  return context_.catalog[pods.job_series].job->has_controller || !pods.pod->has_manifest();
}

// Kueue suspends a job that ends, but lets the pods of any other exist behind a gate.
bool ApiAdmission::IsSuspended(JobId group, PodSeriesId series) const {
  const PodSeries& pods = context_.catalog[series];
  if (pods.pod->is_admitted || pods.is_held || pods.named_node != kNo<NodeId> || !IsRetried(series)) return false;
  return context_.catalog[pods.job_series].job->runs_to_completion() && discipline_->KeepsSuspended(group);
}

bool ApiAdmission::IsActive(JobId id, std::uint32_t serial) const {
  return context_.jobs[id].serial == serial && context_.jobs[id].stage == JobStage::kActive;
}

JobId ApiAdmission::WholeOf(JobId group) const {
  return context_.jobs[group].parent == kNo<JobId> ? group : context_.jobs[group].parent;
}

bool ApiAdmission::Decide(JobId group, PodSeriesId series, std::uint32_t replica, bool meets_quota) {
  if (context_.catalog[series].pod->is_admitted) return true;
  const QuotaBook::Terms& terms = book_->TermsOf(series);
  const Key key{context_.jobs[WholeOf(group)].serial, series};
  // Kueue checks a job against the LimitRanges before it admits it, but not against the quotas.
  if (!meets_quota && terms.step == QuotaBook::Step::kQuota) {
    Withdraw(key, context_.jobs[group].serial);
    return true;
  }
  if (terms.flaw.empty() && book_->HasRoom(terms.charge)) {
    // A controller creates its pods in order, so a new group does not pass one that waits.
    const auto spell = spells_.find(key);
    if (spell == spells_.end() || spell->second.groups.empty() ||
        spell->second.groups.begin()->first >= context_.jobs[group].serial) {
      return true;
    }
    WakeSoon();
  }
  Refuse(group, series, replica);
  return false;
}

void ApiAdmission::Refuse(JobId group, PodSeriesId series, std::uint32_t replica) {
  const JobId whole = WholeOf(group);
  const Job& job = context_.jobs[whole];
  const JobTemplate& rules = *context_.catalog[job.series].job;
  const PodTemplate& pod = *context_.catalog[series].pod;
  const Key key{job.serial, series};
  const auto [entry, is_new] = spells_.try_emplace(key);
  Spell& spell = entry->second;
  if (is_new) {
    const bool has_flaw = !book_->TermsOf(series).flaw.empty();
    spell = {.job = whole,
             .message = book_->Refusal(series, context_.catalog.PodName(series, job.copy, replica)),
             .waits_for_room = IsRetried(series) && !has_flaw};
    if (context_.cluster.scenario().control_plane == ControlPlane::kReal && pod.has_manifest()) {
      spell.backoff = rules.refusal_backoff;
    }
    if (Need need; !IsRetried(series) && !has_flaw) {
      AddNeed(series, 1, need);
      spell.lacks = Lacks(need);
    }
    context_.journal.Event((rules.has_controller ? "job/" : "pod/") + context_.journal.NameOf(whole), "FailedCreate",
                           spell.message);
  }
  const bool is_in_line = !spell.groups.empty();
  spell.groups.emplace(context_.jobs[group].serial, group);
  if (spell.waits_for_room && !is_in_line) {
    auto& [delay, longest] = spell.backoff;
    Enqueue(key, context_.loop.now() + std::exchange(delay, std::min(2 * delay, longest)));
  }
  if (pod.node_name.empty() && !rules.is_per_node()) context_.waits.Begin(group);
  context_.demand.SetRefused(group, true);
  if (IsRetried(series)) discipline_->OnPodRefused(group);
  WaitForDeletion();
}

void ApiAdmission::Withdraw(Key key, std::uint32_t group_serial) {
  const auto entry = spells_.find(key);
  if (entry == spells_.end()) return;
  Spell& spell = entry->second;
  if (spell.groups.erase(group_serial) > 0 && spell.groups.empty() && spell.waits_for_room) Dequeue(key);
}

void ApiAdmission::OnPodCreated(PodId id) {
  const Pod& pod = context_.cluster.pods()[id];
  const bool is_overdue =
      context_.catalog[pod.series].pod->is_admitted && IsPastItsDeletion(context_.catalog[pod.series].dumped);
  Charge(id, !is_overdue && !IsSuspended(pod.job, pod.series));
}

void ApiAdmission::Charge(PodId id, bool meets_quota) {
  is_charged_.Reach(id) = meets_quota ? 1 : 0;
  const Pod& pod = context_.cluster.pods()[id];
  if (!meets_quota || std::exchange(is_prepaid_.Reach(pod.series), 0) != 0) return;
  book_->Take(book_->TermsOf(pod.series).charge);
  if (spells_.empty()) return;
  const auto [first, last] = SpellsOf(WholeOf(pod.job));
  const std::uint32_t serial = context_.jobs[pod.job].serial;
  if (std::none_of(first, last, [&](const auto& entry) { return entry.second.groups.contains(serial); })) {
    context_.demand.SetRefused(pod.job, false);
  }
}

bool ApiAdmission::AdmitsOnResume(PodId id) {
  const Pod& pod = context_.cluster.pods()[id];
  if (!book_ || is_charged_[id] != 0 || pod.state != PodState::kWaiting) return true;
  if (IsSuspended(pod.job, pod.series)) return true;  // By a second queue, behind the first.
  if (!Decide(pod.job, pod.series, pod.replica, /*meets_quota=*/true)) return false;
  Charge(id, /*meets_quota=*/true);
  return true;
}

void ApiAdmission::OnPodGone(PodId id, PodPhase phase) {
  if (std::exchange(is_charged_[id], 0) == 0) return;
  const Pod& pod = context_.cluster.pods()[id];
  const PodSeries& series = context_.catalog[pod.series];
  const bool has_ended_by_itself = phase == PodPhase::kSucceeded || pod.end != PodEnd::kDeleted;
  // Workers run until their launcher ends, and are then deleted.
  const bool outlives_launcher =
      context_.catalog[series.job_series].job->roles.back().is_launcher && !series.role->is_launcher;
  const bool is_kept = has_ended_by_itself && series.pod->has_manifest() && !outlives_launcher;
  book_->GiveBack(book_->TermsOf(pod.series).charge, is_kept ? QuotaBook::Keys::kOthers : QuotaBook::Keys::kAll);
  if (is_kept) KeepEnded(pod.series, context_.jobs[pod.job].copy);
  if (spells_.empty()) return;
  // A controller looks at its job whenever one of its pods ends, whatever its backoff.
  for (auto [entry, last] = SpellsOf(WholeOf(pod.job)); entry != last;) {
    const auto& [key, spell] = *entry;
    if (spell.waits_for_room && !spell.groups.empty()) {
      Dequeue(key);
      Enqueue(key, context_.loop.now());
    }
    const bool is_over = spell.groups.empty() && pod.bound != kNever;
    entry = is_over ? spells_.erase(entry) : std::next(entry);
  }
  if (!lines_.empty()) WakeSoon();
}

}  // namespace fakefleet
