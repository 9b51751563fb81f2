#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "models/scenario/policy_parts.h"
#include "reports/analysis/run_charts.h"
#include "reports/text/resource_words.h"

namespace fakefleet {
namespace {

class EvidenceReader final : public NullRecorder {
 public:
  EvidenceReader(const Metrics& metrics, std::string_view resource, SimTime end)
      : resource_(resource),
        end_(end),
        part_down_(Ratio(metrics.Total(Metric::kGpuHoursDown), metrics.Total(Metric::kGpuHoursTotal)).value_or(0)) {}

  using NullRecorder::Record;
  void Record(const NodeSeriesRecord& nodes) override { largest_node_ = std::max(largest_node_, nodes.gpus_each); }
  void Record(const JobSeriesRecord& jobs) override {
    if (!resource_.empty() && jobs.resource != resource_) return;
    gpus_.Reach(jobs.id) = jobs.gpus;
    evidence_.has_queues |= !jobs.queue.empty();
    evidence_.shares_cards |= jobs.gpus.value % kWholeCard.value != 0;
  }
  void Record(const PodSeriesRecord& pods) override { job_of_.Reach(pods.id) = pods.job_series; }
  void Record(const MessageRecord& message) override {
    evidence_.has_broken_pods |= message.reason == "CrashLoopBackOff" || message.reason == "ContainerCreating";
  }
  void Record(const SampleRecord& sample) override {
    if (sample.name == NameOf("gpus")) free_[sample.time] += sample.value * (1 - part_down_);
    if (sample.name == NameOf("gpus_allocated")) free_[sample.time] -= sample.value;
  }
  void Record(const PodRecord& pod) override {
    const JobSeriesId series = job_of_.Reach(pod.series);
    if (pod.is_whole_job) {
      NoteJob({.series = series, .nodes = 1, .submitted = pod.submitted, .started = pod.bound});
    } else if (pod.bound != kNever && pod.devices != kNo<DeviceSetId>) {
      Span& job = spans_[{series, pod.copy}];
      job.first_bound = std::min(job.first_bound, pod.bound);
      job.last_gone = std::max(job.last_gone, std::min(pod.finished, end_));
    }
  }
  void Record(const JobRecord& job) override {
    if (!resource_.empty() && gpus_.Reach(job.series) == GpuShare{}) return;
    NoteJob(job);
    Span& span = spans_[{job.series, job.copy}];
    span.started = std::min(job.started, std::min(job.finished, end_));
    span.finished = std::min(job.finished, end_);
  }

  WasteEvidence Finish() {
    constexpr Duration kNotable = std::chrono::minutes{1};
    for (const auto& [job, span] : spans_) {
      if (span.first_bound == kNever || span.finished == kNever) continue;
      evidence_.half_starts |= span.started - span.first_bound > kNotable;
      evidence_.keeps_workers |= span.last_gone - span.finished > kNotable;
    }
    double all = 0, scattered = 0;
    for (const auto& [middle, gpus, seconds] : waits_) {
      const auto after = free_.upper_bound(middle);
      all += gpus * seconds;
      if (after != free_.begin() && std::prev(after)->second >= gpus - 1e-6) scattered += gpus * seconds;
    }
    constexpr double kOften = 0.1;
    evidence_.is_scattered = uses_part_of_a_node_ && scattered > kOften * all;
    return evidence_;
  }

 private:
  struct Span {
    SimTime first_bound = kNever, last_gone{}, started = kNever, finished = kNever;
  };
  struct Wait {
    SimTime middle;
    double gpus, seconds;
  };

  [[nodiscard]] std::string NameOf(std::string_view sample) const {
    return resource_.empty() ? std::string(sample) : SampleNameFor(sample, resource_);
  }

  void NoteJob(const JobRecord& job) {
    const GpuShare gpus = gpus_.Reach(job.series);
    if (gpus == GpuShare{}) return;
    evidence_.restarts |= job.restarts > 0;
    evidence_.spans_nodes |= job.nodes > 1;
    uses_part_of_a_node_ |= job.started != kNever && gpus < largest_node_ * job.nodes;
    const Duration wait = std::min(job.started, std::min(job.finished, end_)) - job.submitted;
    if (wait > Duration{}) waits_.push_back({job.submitted + wait / 2, Cards(gpus), Seconds(wait)});
  }

  std::string_view resource_;
  SimTime end_;
  double part_down_;
  WasteEvidence evidence_;
  GpuShare largest_node_;
  bool uses_part_of_a_node_ = false;
  IdVector<JobSeriesId, GpuShare> gpus_;
  IdVector<PodSeriesId, JobSeriesId> job_of_;
  std::map<std::pair<JobSeriesId, std::uint32_t>, Span> spans_;  // Of the jobs that are more than one pod's row.
  std::map<SimTime, double> free_;                               // GPUs, from that time on.
  std::vector<Wait> waits_;
};

struct WasteRemedy {
  Metric account;
  bool applies;
  std::string words;
};

// For each account, those that apply; and last, one for when none does.
std::vector<WasteRemedy> RemediesFor(const StoredRun& run, const WasteEvidence& seen) {
  using enum Metric;
  const std::string& policy = run.info.policy;
  const bool has_quotas = seen.has_queues && PolicyKeepsQuotas(policy);
  const bool by_pod = PolicyGoesPodByPod(policy);
  const bool preempts = run.result.metrics.Total(kPreemptions) > 0;
  // A pod that is held up leaves its GPUs idle, and few pods have more than ten.
  const ComponentUse* slowest = BindingComponent(run.result.components);
  if (slowest != nullptr && 10 * slowest->held_s / 3600 < run.result.metrics.Total(kGpuHoursPolicy)) slowest = nullptr;
  return {
      {kGpuHoursSlowdown, seen.spans_nodes && !PolicyIsAnyOf(policy, {"topology"}), "the topology placement"},
      {kGpuHoursSlowdown, seen.spans_nodes, "a faster network between the nodes"},
      {kGpuHoursSlowdown, seen.shares_cards,
       "fewer jobs on each card, or larger parts of it, for which others wait longer"},
      {kGpuHoursSlowdown, false, "faster links between the cards, or fewer jobs on each"},
      {kGpuHoursLost, true, "more frequent checkpoints"},
      {kGpuHoursLost, preempts, "less preemption, for which urgent jobs wait longer"},
      {kGpuHoursHeld, seen.half_starts && by_pod && !seen.has_queues,
       "the gang policy, which starts jobs whole, though small jobs may then pass large ones"},
      {kGpuHoursHeld, seen.half_starts && by_pod && seen.has_queues,
       "the kueue policy, which starts jobs whole and within their quotas"},
      {kGpuHoursHeld, seen.half_starts && PolicyIsAnyOf(policy, {"coscheduling", "volcano"}),
       "gangs that hold nothing until all their pods fit, for which large jobs may wait longer"},
      {kGpuHoursHeld, seen.keeps_workers,
       "cleanPodPolicy: Running, which removes the workers of ended jobs, and their logs"},
      {kGpuHoursHeld, seen.has_broken_pods, "mending the pods that hold GPUs and do not run, as `explain` shows"},
      {kGpuHoursHeld, seen.restarts, "quicker restarts"},
      {kGpuHoursHeld, false, "shorter grace periods, or a faster control plane"},
      {kGpuHoursDown, false, "quicker repairs, shorter maintenance, or mending a device plugin that offers no cards"},
      {kGpuHoursPolicy, has_quotas,
       "more quota for the queues whose jobs wait, or letting them borrow; other queues then find fewer GPUs free"},
      {kGpuHoursPolicy, PolicyIsAnyOf(policy, {"fifo"}),
       "the backfill policy, which lets jobs pass; one that overruns its estimate delays the first in line"},
      {kGpuHoursPolicy, PolicyIsAnyOf(policy, {"backfill"}),
       "closer estimates, so that more jobs may pass; one that overruns delays the first in line"},
      {kGpuHoursPolicy, slowest != nullptr,
       slowest == nullptr ? "" : fmt::format("a higher {}, since pods waited for {}", slowest->setting, slowest->name)},
      {kGpuHoursPolicy, by_pod && slowest == nullptr,
       "a higher API rate limit for the scheduler, which loads the API server more"},
      {kGpuHoursPolicy, false, "asking `explain --job` what holds a waiting job back"},
      {kGpuHoursStranded, false,
       "requests that suit the free GPUs' nodes; `explain` shows whether cpu, memory or a rule keeps a pod off them"},
      {kGpuHoursFragmented, seen.is_scattered && !PolicyPacks(policy),
       "a placement that packs, such as binpack, since the free GPUs are scattered; a node's failure then hits more "
       "jobs"},
      {kGpuHoursFragmented, false,
       "more nodes, or job sizes that divide the cluster evenly, since what is left over holds no waiting job"},
  };
}

}  // namespace

WasteEvidence ReadWasteEvidence(const StoreReader& store, const StoredRun& run, std::string_view resource) {
  EvidenceReader reader(resource.empty() ? run.result.metrics : MetricsOfResource(run.result, resource), resource,
                        SimTime{FromSeconds(run.result.metrics.Total(Metric::kSimulated))});
  store.Replay(run.id, reader);
  return reader.Finish();
}

std::string AdviceAgainst(Metric account, const StoredRun& run, const WasteEvidence& evidence) {
  std::vector<std::string> fitting;
  std::string last;
  for (const WasteRemedy& remedy : RemediesFor(run, evidence)) {
    if (remedy.account != account) continue;
    if (remedy.applies) fitting.push_back(remedy.words);
    last = remedy.words;
  }
  return fitting.empty() ? last : fmt::to_string(fmt::join(fitting, "; or "));
}

}  // namespace fakefleet
