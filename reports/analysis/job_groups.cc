#include "reports/analysis/job_groups.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "models/core/check.h"
#include "reports/analysis/statistics.h"
#include "reports/store/ended_jobs.h"

namespace fakefleet {
namespace {

// Follows the rules of the engine's own metrics, so that all jobs together give those.
class OutcomeRecorder final : public OutcomeSink {
 public:
  OutcomeRecorder(SimTime warm, FiniteJobs finite) : warm_(warm), finite_(std::move(finite)) {}

  using NullRecorder::Record;

  void Record(const JobSeriesRecord& jobs) override {
    const auto [kind, is_new] =
        kind_numbers_.try_emplace({jobs.gpus, jobs.namespace_name, jobs.queue, jobs.workload, jobs.resource},
                                  static_cast<std::uint32_t>(outcomes_.kinds.size()));
    if (is_new) {
      outcomes_.kinds.push_back({.gpus = Cards(jobs.gpus),
                                 .namespace_name = jobs.namespace_name,
                                 .queue = jobs.queue,
                                 .workload = jobs.workload,
                                 .resource = jobs.resource});
    }
    kinds_.Reach(jobs.id) = kind->second;
    if (!finite_.empty() &&
        finite_.contains(jobs.workload.empty() ? jobs.namespace_name + "/" + jobs.name : jobs.workload))
      finite_series_.insert(jobs.id);
    ended_.Note(jobs);
  }

  void Record(const PodSeriesRecord& pods) override { ended_.Note(pods); }

  void Record(const PodRecord& pod) override {
    if (!pod.is_whole_job) {
      if (pod.phase == PodPhase::kPending) with_pending_pods_.emplace(ended_.SeriesOf(pod), pod.copy);
      return;
    }
    if (ended_.Has(pod)) return;
    Count({.series = ended_.SeriesOf(pod),
           .state = pod.phase,
           .submitted = pod.submitted,
           .started = pod.bound,
           .finished = pod.finished,
           .wait = pod.wait});
  }

  void Record(const JobRecord& job) override {
    if (!ended_.Has(job)) Count(job);
  }

  JobOutcomes Take() override {
    for (const auto& [key, position] : running_) {
      outcomes_.jobs[position].is_left_waiting = with_pending_pods_.contains(key);
    }
    return std::move(outcomes_);
  }

 private:
  using JobKey = std::pair<JobSeriesId, std::uint32_t>;

  void Count(const JobRecord& job) {
    if (job.submitted < warm_) return;
    if (job.wait && job.state == PodPhase::kRunning)
      running_.emplace_back(JobKey{job.series, job.copy}, outcomes_.jobs.size());
    const bool completed = job.state == PodPhase::kSucceeded;
    outcomes_.jobs.push_back({.kind = kinds_[job.series],
                              .started = job.started != kNever,
                              .completed = completed,
                              .failed = job.state == PodPhase::kFailed,
                              .has_wait = job.wait.has_value(),
                              .is_left_waiting = job.wait && job.state == PodPhase::kPending,
                              .is_meant_to_end = finite_series_.contains(job.series),
                              .submitted_s = Seconds(job.submitted),
                              .wait_s = Seconds(job.wait.value_or(Duration{})),
                              .completion_s = completed ? Seconds(job.finished - job.submitted) : 0});
  }

  SimTime warm_;
  FiniteJobs finite_;
  std::set<JobSeriesId> finite_series_;
  // A job whose pods work alone is Running even while some of them wait.
  std::vector<std::pair<JobKey, std::size_t>> running_;
  std::set<JobKey> with_pending_pods_;
  std::map<std::tuple<GpuShare, std::string, std::string, std::string, std::string>, std::uint32_t> kind_numbers_;
  IdVector<JobSeriesId, std::uint32_t> kinds_;
  EndedJobs ended_;
  JobOutcomes outcomes_;
};

class Tally {
 public:
  void Add(const JobOutcomes::Job& job, double gpus) {
    ++jobs_;
    if (job.has_wait) {
      waits_.push_back(job.wait_s);
      waited_s_ += job.wait_s;
      if (gpus > 0) gpu_seconds_waited_ += gpus * job.wait_s;  // A wait may be endless.
      gpus_with_waits_ += gpus;
      has_timed_start_ = has_timed_start_ || job.started;
    }
    if (!job.started) ++never_started_;
    if (!job.completed) return;
    ++completed_;
    completion_s_ += job.completion_s;
  }

  [[nodiscard]] bool empty() const { return jobs_ == 0; }

  Metrics Finish() {
    Metrics metrics{
        {Metric::kJobs, jobs_}, {Metric::kJobsCompleted, completed_}, {Metric::kJobsNeverStarted, never_started_}};
    metrics[Metric::kJctMean] = Ratio(completion_s_, completed_);
    if (!has_timed_start_) return metrics;
    metrics[Metric::kWaitMean] = waited_s_ / static_cast<double>(waits_.size());
    metrics[Metric::kWaitGpuWeighted] = Ratio(gpu_seconds_waited_, gpus_with_waits_);
    metrics[Metric::kWaitP50] = Percentile(waits_, 50);
    metrics[Metric::kWaitP95] = Percentile(waits_, 95);
    metrics[Metric::kWaitP99] = Percentile(waits_, 99);
    return metrics;
  }

 private:
  std::vector<double> waits_;
  double waited_s_ = 0, gpu_seconds_waited_ = 0, gpus_with_waits_ = 0;
  bool has_timed_start_ = false;
  double jobs_ = 0, completion_s_ = 0, completed_ = 0, never_started_ = 0;
};

// The size that a group is sorted by, then its name.
using GroupKey = std::pair<double, std::string>;

GroupKey GroupOf(const JobKind& kind, std::string_view by) {
  if (by == "gpus") return {kind.gpus, fmt::format("{:g} GPU{}", kind.gpus, kind.gpus == 1 ? "" : "s")};
  if (by == "namespace") return {0, kind.namespace_name};
  Check(by == "queue" || by == "workload" || by == "resource", "jobs are grouped by something that they have");
  const std::string& name = by == "queue" ? kind.queue : by == "workload" ? kind.workload : kind.resource;
  return {0, name.empty() ? fmt::format("(no {})", by) : name};
}

}  // namespace

std::unique_ptr<OutcomeSink> MakeOutcomeSink(Duration warmup, FiniteJobs finite) {
  return std::make_unique<OutcomeRecorder>(SimTime{warmup}, std::move(finite));
}

JobOutcomes ReadJobOutcomes(const StoreReader& store, const StoredRun& run, FiniteJobs finite) {
  OutcomeRecorder recorder(SimTime{run.info.warmup}, std::move(finite));
  store.Replay(run.id, recorder);
  JobOutcomes outcomes = recorder.Take();
  for (JobKind& kind : outcomes.kinds) {
    if (kind.gpus > 0 && run.result.resources.size() == 1) kind.resource = run.result.resources.front().name;
  }
  return outcomes;
}

Metrics MetricsOf(const JobOutcomes& outcomes, const std::function<bool(const JobKind&)>& wanted) {
  std::vector<bool> is_wanted;
  is_wanted.reserve(outcomes.kinds.size());
  for (const JobKind& kind : outcomes.kinds) is_wanted.push_back(wanted(kind));
  Tally tally;
  for (const JobOutcomes::Job& job : outcomes.jobs)
    if (is_wanted[job.kind]) tally.Add(job, outcomes.kinds[job.kind].gpus);
  return tally.Finish();
}

std::vector<JobGroup> GroupJobs(const JobOutcomes& outcomes, std::string_view by) {
  std::map<GroupKey, Tally> tallies;
  std::vector<Tally*> tally_of_kind;
  tally_of_kind.reserve(outcomes.kinds.size());
  for (const JobKind& kind : outcomes.kinds) tally_of_kind.push_back(&tallies[GroupOf(kind, by)]);
  for (const JobOutcomes::Job& job : outcomes.jobs) tally_of_kind[job.kind]->Add(job, outcomes.kinds[job.kind].gpus);
  std::vector<JobGroup> groups;
  for (auto& [key, tally] : tallies)
    if (!tally.empty()) groups.push_back({.name = key.second, .metrics = tally.Finish()});
  return groups;
}

}  // namespace fakefleet
