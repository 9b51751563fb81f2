// Pods that have ended, which count/pods counts until ttlSecondsAfterFinished deletes them.
#include "sim/control/admission/api_admission.h"

namespace fakefleet {

void ApiAdmission::KeepEnded(PodSeriesId series, std::uint32_t copy) {
  const JobSeriesId job = context_.catalog[series].job_series;
  if (!counts_ended_pods_ || !context_.catalog[job].job->ttl) return;
  ended_pods_[{job, copy}].push_back(book_->TermsOf(series).charge);
}

void ApiAdmission::ScheduleDeletion(JobId id) {
  const Job& job = context_.jobs[id];
  const std::optional<Duration> ttl = context_.catalog[job.series].job->ttl;
  if (!ttl || job.parent != kNo<JobId> || *ttl >= kLongestTime) return;
  const SimTime due = context_.loop.now() + *ttl;
  deletions_.emplace(due, JobCopy{job.series, job.copy});
  context_.loop.Post(due, ttl_passes_);
  WaitForDeletion();
}

// A deletion is a reason for the run to go on only while a controller waits for quota.
void ApiAdmission::WaitForDeletion() {
  if (lines_.empty() || deletions_.empty()) return;
  const SimTime next = deletions_.begin()->first;
  if (std::exchange(awaited_deletion_, next) != next) context_.loop.Post(next, awaited_ttl_passes_);
}

bool ApiAdmission::DeleteWhatIsDue() {
  for (; !deletions_.empty() && deletions_.begin()->first <= context_.loop.now();
       deletions_.erase(deletions_.begin())) {
    const auto pods = ended_pods_.extract(deletions_.begin()->second);
    if (pods.empty()) continue;
    for (const ChargeId charge : pods.mapped()) book_->GiveBack(charge, QuotaBook::Keys::kPodObjects);
  }
  if (!lines_.empty()) WakeSoon();
  WaitForDeletion();
  return false;
}

}  // namespace fakefleet
