#include "reports/analysis/targets.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/scenario/trace.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

bool Holds(double value, Relation relation, double bound) {
  // Sums of floating-point numbers must not miss a bound that they meet exactly.
  const bool equal = std::abs(value - bound) <= 1e-9 * std::max(1.0, std::abs(bound));
  if (equal) return relation != Relation::kBelow && relation != Relation::kAbove;
  if (relation == Relation::kEqual) return false;
  return (value < bound) == (relation == Relation::kAtMost || relation == Relation::kBelow);
}

JobOutcomes WithEndlessWaits(JobOutcomes outcomes) {
  for (JobOutcomes::Job& job : outcomes.jobs) {
    if (!job.started || job.is_left_waiting) job.wait_s = kEndless;
  }
  return outcomes;
}

// What became of the jobs that a target is about.
struct Leftovers {
  std::uint64_t shut_out = 0;        // Of a kind that never starts, and they had time to.
  std::vector<double> unfinished_s;  // The age at the end of each that is meant to finish, and has not.
};

Leftovers FindLeftovers(const Target& target, const JobOutcomes& outcomes, double end_s, bool is_cut_short) {
  // A kind that never completes may be a service, which is not waited for.
  std::vector<bool> starts(outcomes.kinds.size()), ends(starts.size());
  for (const JobOutcomes::Job& job : outcomes.jobs) {
    if (job.started) starts[job.kind] = true;
    if (job.completed) ends[job.kind] = true;
  }
  Leftovers leftovers;
  for (const JobOutcomes::Job& job : outcomes.jobs) {
    const JobKind& kind = outcomes.kinds[job.kind];
    if (job.completed || job.failed || !Matches(target.filters, kind)) continue;
    const double age_s = end_s - job.submitted_s;
    if (job.has_wait && !starts[job.kind] && (!is_cut_short || age_s >= end_s / 4)) ++leftovers.shut_out;
    if (ends[job.kind] || job.is_meant_to_end) leftovers.unfinished_s.push_back(age_s);
  }
  return leftovers;
}

// A metric that leaves out the worst jobs is too low, and may not pass. `own` are those of the target's jobs.
std::string WhyUnknown(const Target& target, const Metrics& own, const Leftovers& leftovers, bool is_cut_short) {
  constexpr double kFewUnfinished = 0.01;
  const Metric name = target.metric;
  const bool is_wait = IsWait(name);
  if (!is_wait && name != Metric::kMakespan && name != Metric::kJctMean && name != Metric::kLastBind) return "";
  const double jobs = own.Total(Metric::kJobs), unstarted = own.Total(Metric::kJobsNeverStarted);
  if (is_wait && jobs == 0) return "no job was measured";
  if (name == Metric::kJctMean && own.Total(Metric::kJobsCompleted) == 0) return "no job completed";
  // A percentile may pass over a few of a kind, but a kind that never starts leaves its room to the others.
  const bool all_count = !is_cut_short && (!is_wait || !std::isfinite(own[name].value_or(kEndless)));
  if (unstarted > 0 && (all_count || unstarted == jobs || leftovers.shut_out > 0)) {
    return Counted(static_cast<std::uint64_t>(unstarted), "job") + " never started";
  }
  if (is_wait && !std::isfinite(own[name].value_or(0))) return "the run ended while jobs that had started were queued";
  const auto unfinished = static_cast<double>(leftovers.unfinished_s.size());
  if ((name == Metric::kMakespan && unfinished > 0) ||
      (name == Metric::kJctMean && !is_cut_short && unfinished > kFewUnfinished * jobs)) {
    return "the run ended before its jobs did";
  }
  return "";
}

// An unfinished job that is already older than the mean can only raise it.
double WithOverdueJobs(double mean_s, double completed, std::span<const double> unfinished_s) {
  double sum_s = mean_s * completed;
  for (const double age_s : unfinished_s) {
    if (age_s <= mean_s) continue;
    sum_s += age_s;
    ++completed;
  }
  return sum_s / completed;
}

}  // namespace

bool Matches(std::span<const Target::Filter> filters, const JobKind& kind) {
  return std::ranges::all_of(filters, [&](const Target::Filter& filter) {
    if (filter.field == "gpus") return Holds(kind.gpus, filter.relation, filter.gpus);
    if (filter.field == "queue") return kind.queue == filter.name;
    return (filter.field == "namespace" ? kind.namespace_name : kind.workload) == filter.name;
  });
}

bool IsFinite(const Workload& workload) {
  if (!workload.trace) return workload.duration != DurationModel{FixedDuration{}};
  return !workload.trace->saturate && std::ranges::count(workload.trace->rows, kForever, &TraceRow::duration) == 0;
}

TargetOutcome NoJobMatches() { return {.why = "no job matches", .matches_jobs = false, .gap = kEndless}; }

TargetOutcome OutcomeOf(const Target& target, const Metrics& metrics, const JobOutcomes& jobs, bool is_cut_short) {
  const auto wanted = [&](const JobKind& kind) { return Matches(target.filters, kind); };
  const Metrics own = is_cut_short ? MetricsOf(jobs, wanted) : MetricsOf(WithEndlessWaits(jobs), wanted);
  if (!target.filters.empty() && own.Total(Metric::kJobs) == 0) return NoJobMatches();
  const Leftovers leftovers = FindLeftovers(target, jobs, metrics.Total(Metric::kSimulated), is_cut_short);
  if (std::string why = WhyUnknown(target, own, leftovers, is_cut_short); !why.empty()) {
    return {.why = std::move(why), .gap = kEndless};
  }
  const bool is_own = !target.filters.empty() || (IsWait(target.metric) && !is_cut_short && own[target.metric]);
  const std::optional<double> found = (is_own ? own : metrics)[target.metric];
  if (!found) return {.why = std::string(kNotMeasured), .gap = kEndless};
  const double value = target.metric == Metric::kJctMean
                           ? WithOverdueJobs(*found, own.Total(Metric::kJobsCompleted), leftovers.unfinished_s)
                           : *found;
  if (Holds(value, target.relation, target.bound)) return {.value = value, .met = true};
  return {.value = value, .gap = std::abs(value - target.bound) / (target.bound == 0 ? 1 : std::abs(target.bound))};
}

}  // namespace fakefleet
