#include "reports/analysis/record_expectations.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/analysis/demand.h"
#include "reports/analysis/targets.h"

namespace fakefleet {
namespace {

FiniteJobs FiniteJobsOf(const Scenario& scenario) {
  FiniteJobs finite;
  for (const Workload& workload : scenario.workloads) {
    if (!IsFinite(workload) || workload.job->suspended) continue;
    finite.insert(workload.copies ? workload.name : workload.job->namespace_name + "/" + workload.name);
  }
  return finite;
}

ExpectationResult CheckTarget(const Target& target, const Metrics& metrics, const JobOutcomes& jobs) {
  const TargetOutcome outcome = OutcomeOf(target, metrics, jobs, DemandOf(metrics, jobs).is_cut_short);
  if (!outcome.value) {
    return {.description = fmt::format("{} should hold, but {}{}", target.text,
                                       outcome.why == kNotMeasured ? "it was " : "", outcome.why)};
  }
  const page::Unit unit = InfoOf(target.metric).unit;
  std::string figure = page::Format(outcome.value, unit);
  // Rounding must not make a miss look like the bound.
  if (*outcome.value != target.bound && figure == page::Format(target.bound, unit)) {
    figure = fmt::format("{:.10g}{}", *outcome.value, unit == page::Unit::kSeconds ? "s" : "");
  }
  return {.description = fmt::format("{} should hold, and the value is {}", target.text, figure), .met = outcome.met};
}

}  // namespace

bool RecordExpectations::AreIn(const Scenario& scenario) {
  return std::ranges::any_of(scenario.expectations, [](const Expectation& each) {
    return std::holds_alternative<Target>(each.claim) || std::holds_alternative<JobExpectation>(each.claim);
  });
}

RecordExpectations::RecordExpectations(const Scenario& scenario, Recorder& next)
    : scenario_(&scenario), next_(&next), outcomes_(MakeOutcomeSink(scenario.warmup, FiniteJobsOf(scenario))) {
  for (const Expectation& each : scenario.expectations) {
    if (const auto* claim = std::get_if<JobExpectation>(&each.claim)) states_.try_emplace(claim->job);
  }
}

void RecordExpectations::Record(const JobSeriesRecord& jobs) {
  Pass(jobs);
  series_.Reach(jobs.id) = jobs;
}

void RecordExpectations::Record(const JobNameRecord& name) {
  Pass(name);
  if (!states_.empty()) own_names_.try_emplace({name.series, name.copy}, name.name);
}

void RecordExpectations::Record(const PodSeriesRecord& pods) {
  Pass(pods);
  series_of_pods_.Reach(pods.id) = pods.job_series;
}

void RecordExpectations::Record(const PodRecord& pod) {
  Pass(pod);
  if (pod.is_whole_job) NoteJob(series_of_pods_[pod.series], pod.copy, pod.phase);
}

void RecordExpectations::Record(const JobRecord& job) {
  Pass(job);
  NoteJob(job.series, job.copy, job.state);
}

void RecordExpectations::NoteJob(JobSeriesId series, std::uint32_t copy, PodPhase state) {
  if (states_.empty()) return;
  const JobSeriesRecord& jobs = series_[series];
  const auto own = own_names_.find({series, copy});
  const std::string name = own != own_names_.end() ? own->second
                           : jobs.numbered         ? fmt::format("{}-{}", jobs.name, copy)
                                                   : jobs.name;
  const auto watched = states_.find(jobs.namespace_name + "/" + name);
  if (watched != states_.end()) watched->second.push_back(state);
}

ExpectationResult RecordExpectations::CheckJob(const JobExpectation& claim) const {
  const std::string wish = fmt::format("job {} should be {}", claim.job, Name(claim.state));
  const std::vector<PodPhase>& states = states_.at(claim.job);
  if (states.empty()) {
    const std::string name = claim.job.substr(claim.job.find('/') + 1);
    const bool is_workload = std::ranges::any_of(
        scenario_->workloads, [&](const Workload& each) { return each.copies && !each.trace && each.name == name; });
    return {.description = fmt::format("{}, but no job of that name was submitted{}", wish,
                                       is_workload ? fmt::format("; the workload's first is {}-0", name) : "")};
  }
  const auto other = std::ranges::find_if(states, [&](PodPhase state) { return state != claim.state; });
  if (other == states.end()) return {.description = wish, .met = true};
  return {.description = fmt::format("{}, but it is {}", wish, Name(*other))};
}

void RecordExpectations::Judge(RunResult& result) {
  const JobOutcomes jobs = outcomes_->Take();
  for (std::size_t i = 0; i < result.expectations.size(); ++i) {
    const auto& [place, claim] = scenario_->expectations[i];
    ExpectationResult& verdict = result.expectations[i];
    if (const auto* target = std::get_if<Target>(&claim)) verdict = CheckTarget(*target, result.metrics, jobs);
    if (const auto* job = std::get_if<JobExpectation>(&claim)) verdict = CheckJob(*job);
    verdict.place = place;
  }
}

}  // namespace fakefleet
