#include "sim/engine/engine.h"

#include <fmt/format.h>

#include "models/results/guesses.h"
#include "sim/policy/ignored_queues.h"

namespace fakefleet {

Engine::Engine(const Scenario& scenario, RunOptions options, Recorder& recorder, AttemptPause pause)
    : scenario_(scenario),
      options_(std::move(options)),
      pause_(std::move(pause)),
      cluster_(scenario, scenario.scheduler, registry_.Keys()),
      catalog_(cluster_),
      journal_(recorder, cluster_, catalog_, job_table_, waits_, loop_),
      ledger_(catalog_.gpu_resources(), SimTime{scenario.warmup}),
      framework_(cluster_, registry_),
      slots_(framework_),
      demand_(framework_, slots_, catalog_, job_table_),
      context_{cluster_, catalog_, job_table_, loop_, journal_, ledger_, demand_, waits_, framework_},
      sampling_(cluster_.nodes(), scenario.scheduler, scenario.control_plane),
      throttles_(scenario.control_plane == ControlPlane::kReal
                     ? std::make_unique<Throttles>(framework_, sampling_, loop_)
                     : nullptr),
      lifecycle_(context_, throttles_.get(), [this] { ReportProgress(); }),
      jobs_(context_, lifecycle_),
      node_events_(context_, lifecycle_),
      gpu_faults_(context_, lifecycle_),
      policy_(MakePolicy(scenario.policy,
                         {cluster_, framework_, sampling_, loop_, lifecycle_, slots_, catalog_, job_table_,
                          scenario.scheduler, pause_.pod.empty() ? nullptr : static_cast<AttemptObserver*>(this),
                          options_.verify, options_.extender_client, throttles_.get()})),
      expectations_(scenario.expectations, journal_) {
  lifecycle_.Connect(jobs_, *policy_.discipline);
}

void Engine::ReportProgress() {
  const std::uint32_t steps_per_report = options_.verify ? 16 : 2048;
  if ((++steps_ & (steps_per_report - 1)) != 0 || !options_.on_progress) return;
  Progress progress{.now = loop_.now(),
                    .jobs_submitted = jobs_.submitted(),
                    .pods_bound = lifecycle_.pods_bound(),
                    .pods_pending = static_cast<std::uint64_t>(ledger_.levels().pods_pending)};
  if (scenario_.until > Duration{}) {
    progress.part_done = Seconds(loop_.now()) / Seconds(*scenario_.until);
  } else if (jobs_.total() > 0U) {
    progress.part_done = static_cast<double>(jobs_.closed()) / static_cast<double>(*jobs_.total());
  }
  options_.on_progress(progress);
}

void Engine::AssessDemand() {
  for (const JobId job : cluster_.copy_names().TakeRenamedJobs()) demand_.Touch(job);
  const Wanted& wanted = demand_.Assess(ledger_.levels());
  if (wanted != ledger_.levels().wanted) context_.LevelsNow().wanted = wanted;
}

void Engine::BeforeAttempt(PodId pod) {
  if (pause_.before && journal_.NameOf(pod) == pause_.pod) pause_.before(*this, pod);
}

void Engine::AfterAttempt(PodId pod, std::optional<NodeId> chosen, const std::optional<Preemption>& preemption) {
  if (pause_.after && journal_.NameOf(pod) == pause_.pod) pause_.after(*this, pod, chosen, preemption);
}

bool Engine::Advance() {
  const auto goes_on = [this] {
    return scenario_.until || loop_.has_foreground_timers() ||
           repairs_.IsWorthWaiting(*policy_.discipline, lifecycle_.pods_bound());
  };
  is_over_ = is_over_ || loop_.next() > SimTime{scenario_.until.value_or(kLongestTime)} || !goes_on();
  if (is_over_) return false;
  loop_.Step();
  policy_.discipline->Schedule();
  if (loop_.next() != loop_.now()) AssessDemand();
  if (options_.verify) Audit();
  ReportProgress();
  return true;
}

bool Engine::RunUntil(const std::function<bool()>& is_reached) {
  while (loop_.next() == loop_.now() || !is_reached()) {
    if (!Advance()) return false;
  }
  return true;
}

void Engine::TakeStock() {
  if (loop_.next() == loop_.now()) loop_.Step();
  policy_.discipline->TakeStock();
  AssessDemand();
  if (options_.verify) Audit();
}

RunResult Engine::Finish() {
  while (Advance()) {
  }
  const std::optional<Duration> until = scenario_.until;
  if (!until && loop_.has_foreground_timers()) {
    journal_.Warn(fmt::format("the run was stopped at the limit of virtual time, {}", FormatDuration(kLongestTime)));
  }
  loop_.StopAt(until ? SimTime{*until} : std::max(loop_.last_activity(), ledger_.accounted()));
  ledger_.LevelsAt(loop_.now());
  if (options_.verify) ledger_.Audit();

  RunResult result{.policy = policy_.name, .pending = RecordPendingPods()};
  jobs_.WarnOfHalfStartedJobs();
  admission().WarnOfSplitJobs();
  node_events_.WarnOfStalls();
  for (const std::string& text : IgnoredQueues(scenario_, policy_.name)) journal_.Warn(text);
  for (const std::string& text : policy_.discipline->Warnings()) journal_.Warn(text);
  for (const std::string& text : policy_.placement->Warnings()) journal_.Warn(text);
  if (!policy_.warning.empty()) journal_.Warn(policy_.warning);
  Metrics& metrics = result.metrics;
  metrics[Metric::kNodes] = static_cast<double>(cluster_.nodes().present());
  metrics[Metric::kSimulated] = Seconds(loop_.now());
  const GpuResources& resources = catalog_.gpu_resources();
  for (const GpuResourceId id : resources.ids()) result.resources.push_back({.name = resources.Name(id)});
  jobs_.Close(result);
  lifecycle_.Report(metrics);
  if (throttles_) throttles_->Report(result);
  ledger_.Report(result, journal_.recorder());
  std::ranges::sort(result.resources, {}, &ResourceResult::name);
  if (result.resources.size() == 1) result.resources.front().metrics = metrics;
  if (scenario_.warmup > Duration{} && loop_.now().since_start <= scenario_.warmup) {
    journal_.Warn("the run ended within its warmup, so no wait or GPU time was measured");
  }
  result.expectations = expectations_.Check(metrics, jobs_.open(), until.has_value());
  result.warnings = journal_.warnings();
  return result;
}

void RefuseGuesses(const Scenario& scenario, const RunResult& result) {
  for (const std::string& warning : result.warnings) {
    if (scenario.allows_guesses || !warning.starts_with(kGuessMark)) continue;
    throw ScenarioError(warning.substr(kGuessMark.size()).append(kHowToAllowGuesses));
  }
}

}  // namespace fakefleet
