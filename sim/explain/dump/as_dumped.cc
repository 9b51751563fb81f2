#include "sim/explain/dump/as_dumped.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "sim/explain/dump/dump_causes.h"
#include "sim/explain/off_limits.h"
#include "sim/explain/pending_pod.h"

namespace fakefleet {
namespace {

bool HasName(const Workload& workload, std::string_view name) {
  const std::string& space = workload.job->namespace_name;
  return name.ends_with(workload.name) && name == space + "/" + workload.name;
}

bool HasStatus(const Workload& workload) { return workload.history.status != nullptr; }

bool ShowsRunning(const Workload& pod) { return !HasStatus(pod) && pod.history.started_unix_s; }

bool ComesLater(const Workload& workload) {
  return workload.start != SimTime{} || workload.trace || !std::holds_alternative<AllAtOnce>(workload.arrival);
}

// The pods of the subject that have a status, by name.
std::map<std::string, const Workload*> DumpedPodsOf(const Subject& subject, const Scenario& scenario) {
  const JobTemplate* owner = nullptr;
  for (const Workload& workload : scenario.workloads) {
    if (workload.job->has_controller && HasName(workload, subject.job)) owner = workload.job.get();
  }
  const std::string& name = subject.pod.empty() ? subject.job : subject.pod;
  std::map<std::string, const Workload*> pods;
  for (const Workload& pod : scenario.workloads) {
    if (!HasStatus(pod) || ComesLater(pod)) continue;
    if (name.empty() || HasName(pod, name) || (pod.adoption && pod.adoption->owner.get() == owner))
      pods.emplace(pod.job->namespace_name + "/" + pod.name, &pod);
  }
  return pods;
}

PodStatus StatusInDump(const Workload& pod) {
  const DumpedStatus& status = *pod.history.status;
  const std::string& node = pod.named_node();
  if (status.deletion) return {status.phase, node, "Terminating"};
  if (status.wait) return {status.phase, node, status.wait->reason, status.wait->Describe()};
  return {status.phase, node, status.reason, status.message};
}

// For a pod that a run leaves Pending, since the input lacks the node on which the dump shows it running.
void ShowAsRunning(const Scenario& scenario, PodExplanation& explanation) {
  const auto pod = std::ranges::find_if(scenario.workloads, [&](const Workload& each) {
    return !each.job->has_controller && HasName(each, explanation.pod);
  });
  if (pod == scenario.workloads.end() || !ShowsRunning(*pod)) return;
  explanation.dumped = PodStatus{PodPhase::kRunning, pod->named_node()};
  explanation.phase = PodPhase::kRunning;
  explanation.node = pod->named_node();
  explanation.reason = explanation.message = "";
  explanation.causes = {fmt::format("the input lacks its node, {}, so the model leaves it out", explanation.node)};
  explanation.suggestions.clear();
}

void DropThoseThatRun(const WatchedRun& run, std::vector<PendingReason>& reasons) {
  const RunContext& context = run.context();
  for (const bool runs : {true, false}) {
    for (const PodRecord& row : run.pods()) {
      if (row.phase != PodPhase::kPending || !context.catalog[row.series].is_held) continue;
      if (RunsElsewhere(context, row.series) != runs) continue;
      const auto reason = std::ranges::find(reasons, context.journal.StatusOf(row).message, &PendingReason::message);
      if (reason == reasons.end()) continue;
      if (runs) {
        --reason->pods;
        reason->example.clear();
      } else if (reason->example.empty()) {
        reason->example = context.journal.NameOf(row);
      }
    }
  }
  std::erase_if(reasons, [](const PendingReason& reason) { return reason.pods == 0; });
}

// Gathers the causes of some pods of a dump, one of each kind, at the instant of the dump.
class DumpExaminer {
 public:
  explicit DumpExaminer(const WhatIf& what_if)
      : what_if_(what_if), dumped_(DumpedPodsOf(what_if.subject, what_if.scenario)) {}

  // `pod` is as the run left it, and becomes as the dump shows it if that is held still. Returns what it shows.
  std::optional<PodStatus> Examine(const std::string& name, PodStatus& pod) {
    const auto found = dumped_.find(name);
    if (found == dumped_.end()) {
      if (pod.node.empty() && pod.phase == PodPhase::kPending) NoteHolders(name);
      return std::nullopt;
    }
    const Workload& workload = *found->second;
    const DumpedStatus& status = *workload.history.status;
    const bool is_still = what_if_.options.holds_still;
    const bool has_ended = pod.phase == PodPhase::kSucceeded || pod.phase == PodPhase::kFailed;
    if (std::optional<DumpCause> own = OwnCause(workload)) {
      if (is_still || (!has_ended && (status.is_stuck() || status.lacks_scheduler))) Note(name, *std::move(own), {});
    } else if (is_still || (pod.node.empty() && !has_ended)) {
      const bool is_blind = status.blames_volumes() && pod.message.find("olume") == std::string::npos;
      const bool has_holder = !is_blind && NoteHolders(name);
      if (!has_holder && (is_blind || !pod.node.empty())) Note(name, Disagreement(workload, pod.node), {});
      lacks_objects_ |= is_blind;
    }
    PodStatus shown = StatusInDump(workload);
    if (!is_still) return shown;
    // Where the cluster says nothing, the model's reason is the best there is.
    if (shown.reason.empty() && pod.node.empty()) return shown;
    return pod = std::move(shown);
  }

  // What the scheduler would make of a pod that waits for holders, before any of them has gone.
  [[nodiscard]] std::optional<Attempt> AttemptAt(const std::string& name) {
    const std::optional<PodId> pod = FindWaiting(name);
    return pod ? std::optional(DescribeAttempt(*engine_, *pod)) : std::nullopt;
  }

  // Puts its own before those that are there.
  void AddTo(std::vector<std::string>& causes, std::vector<Suggestion>& suggestions) {
    holders_.reset();
    engine_.reset();                          // One engine at a time is enough.
    if (lacks_objects_) suggestions.clear();  // No run could show that they work.
    for (const auto& each : std::views::reverse(found_)) {
      const DumpCause& cause = each.cause;
      const std::string more = each.pods > 1 ? fmt::format(" and {} more", each.pods - 1) : "";
      causes.insert(causes.begin(), what_if_.subject.pod.empty()
                                        ? fmt::format("{}{}: {}", each.example, more, cause.cause)
                                        : cause.cause);
      if (!cause.fix.empty()) suggestions.insert(suggestions.begin(), Prove(each));
    }
  }

 private:
  struct Found {
    DumpCause cause;
    std::string example;
    std::size_t pods = 0;
    std::vector<std::size_t> gone;  // Positions among the workloads.
  };

  void Note(const std::string& pod, DumpCause cause, const std::vector<std::size_t>& gone) {
    const auto same = std::ranges::find(found_, cause.kind, [](const Found& each) { return each.cause.kind; });
    Found& found = same != found_.end() ? *same : found_.emplace_back(Found{std::move(cause), pod});
    ++found.pods;
    found.gone.insert(found.gone.end(), gone.begin(), gone.end());
  }

  bool NoteHolders(const std::string& name) {
    const std::optional<PodId> pod = may_have_holders_ ? FindWaiting(name) : std::nullopt;
    if (!pod) return false;
    std::optional<DumpCause> cause;
    if (std::optional<QueueHold> hold = engine_->policy().discipline->QueueHolding(*pod)) {
      cause = holders_->OfQuota(std::move(hold->holders));
    } else if (!engine_->framework().For(engine_->context().cluster.pods()[*pod].shape).AnyNodePasses(*pod)) {
      cause = holders_->OfRoom(*pod);
    }
    if (!cause) return false;
    std::vector<std::size_t> gone;
    gone.reserve(cause->gone.size());
    for (const PodId holder : cause->gone)
      gone.push_back(PositionOf(*SourceOf(engine_->context(), holder).workload, what_if_.scenario));
    Note(name, *std::move(cause), gone);
    return true;
  }

  std::optional<PodId> FindWaiting(const std::string& name) {
    if (!engine_) Start();
    const auto pod = waiting_.find(name);
    return pod == waiting_.end() ? std::nullopt : std::optional(pod->second);
  }

  void Start() {
    engine_ = std::make_unique<Engine>(what_if_.scenario, what_if_.options, nowhere_);
    engine_->RunUntil(SimTime{});
    holders_ = std::make_unique<DumpHolders>(*engine_);
    const RunContext& context = engine_->context();
    for (const PodId pod : context.cluster.pods().ids()) {
      if (context.cluster.pods()[pod].state == PodState::kWaiting) waiting_.emplace(context.journal.NameOf(pod), pod);
    }
  }

  // A fix that no run bears out is kept, since its cause is there for all to see.
  [[nodiscard]] Suggestion Prove(const Found& found) const {
    Suggestion fix{.kind = found.cause.kind, .change = found.cause.fix, .hurts = found.cause.hurts, .is_proved = false};
    if (found.gone.empty() && fix.kind != "no-scheduler") return fix;
    const auto edit = [&](Scenario& scenario) {
      for (const std::size_t holder : found.gone) scenario.workloads[holder].history.finished = PodPhase::kSucceeded;
      if (!found.gone.empty()) return;
      for (const auto& [name, pod] : dumped_) {
        if (pod->history.status->lacks_scheduler)
          scenario.workloads[PositionOf(*pod, what_if_.scenario)].history.status = nullptr;
      }
    };
    return what_if_.Try({fix, edit}).value_or(fix);
  }

  const WhatIf& what_if_;
  std::map<std::string, const Workload*> dumped_;
  bool may_have_holders_ = MayHaveHolders(what_if_.scenario);
  bool lacks_objects_ = false;  // The cluster refuses a pod for something that the model does not see.
  std::vector<Found> found_;
  NullRecorder nowhere_;
  std::unique_ptr<Engine> engine_;  // Made when it is first needed, with the two below.
  std::unique_ptr<DumpHolders> holders_;
  std::map<std::string, PodId> waiting_;
};

}  // namespace

bool HasMoreToCome(const Scenario& scenario) {
  return scenario.faults || !scenario.events.empty() || std::ranges::any_of(scenario.workloads, ComesLater);
}

RunOptions OptionsFor(const Scenario& scenario, const Subject& subject, RunOptions options) {
  const auto is_dumped = [](const Workload& each) { return HasStatus(each) || each.history.started_unix_s; };
  if (scenario.until || std::ranges::none_of(scenario.workloads, is_dumped)) return options;
  options.holds_still = !HasMoreToCome(scenario) || !DumpedPodsOf(subject, scenario).empty();
  return options;
}

void AddWhatTheDumpShows(const WhatIf& what_if, PodExplanation& explanation) {
  DumpExaminer examiner(what_if);
  PodStatus pod{explanation.phase, explanation.node, explanation.reason, explanation.message};
  explanation.is_as_dumped = what_if.options.holds_still;
  explanation.dumped = examiner.Examine(explanation.pod, pod);
  if (explanation.is_as_dumped && explanation.dumped) {
    if (pod.node.empty() && !explanation.node.empty()) {
      if (explanation.bound != SimTime{} && (!explanation.attempt || explanation.attempt->time != SimTime{})) {
        if (auto attempt = examiner.AttemptAt(explanation.pod)) explanation.attempt = std::move(attempt);
      }
      explanation.bound = kNever;
    }
    if (!explanation.held_with.empty() && explanation.message != pod.message)
      explanation.causes.push_back("in the model: " + explanation.message);
    explanation.finished = kNever;
    explanation.phase = pod.phase;
    explanation.node = pod.node;
    explanation.reason = pod.reason;
    explanation.message = pod.message;
  }
  examiner.AddTo(explanation.causes, explanation.suggestions);
  if (explanation.is_as_dumped && explanation.reason == "NodeNotFound") ShowAsRunning(what_if.scenario, explanation);
}

void AddWhatTheDumpShows(const WhatIf& what_if, bool is_gang, JobExplanation& explanation) {
  DumpExaminer examiner(what_if);
  explanation.is_as_dumped = what_if.options.holds_still;
  bool has_pending_pod = false, has_running_pod = false;
  for (RoleStanding& role : explanation.roles) {
    for (JobPod& pod : role.pods) {
      PodStatus status{pod.phase, pod.node, pod.reason, pod.message};
      const bool is_dumped = examiner.Examine(pod.name, status).has_value();
      pod = {pod.name, status.node, status.phase, status.reason, status.message};
      has_pending_pod |= is_dumped && pod.phase == PodPhase::kPending;
      has_running_pod |= pod.phase == PodPhase::kRunning;
    }
  }
  // The model may have started pods that the cluster has not.
  if (explanation.is_as_dumped && has_pending_pod && (is_gang || !has_running_pod)) {
    explanation.state = PodPhase::kPending;
    explanation.started = explanation.finished = kNever;
    explanation.nodes = explanation.racks = 0;
  }
  explanation.causes_are_of_nodes |= explanation.causes.empty();
  examiner.AddTo(explanation.causes, explanation.suggestions);
}

bool RunsElsewhere(const RunContext& context, PodSeriesId series) {
  return context.catalog[series].is_held && ShowsRunning(*SourceOf(context, series).workload);
}

void AddPendingInDump(const WatchedRun& run, std::vector<PendingReason>& reasons) {
  DropThoseThatRun(run, reasons);
  std::map<std::string, PendingReason> added;
  for (const PodRecord& row : run.pods()) {
    const DumpedStatus* const status = run.context().catalog[row.series].dumped;
    if (status == nullptr || status->phase != PodPhase::kPending || status->deletion || row.phase == PodPhase::kPending)
      continue;
    const std::string& message = status->wait ? status->wait->reason : status->message;
    PendingReason& reason = added[message];
    if (reason.pods++ == 0) reason = {.message = message, .pods = 1, .example = run.context().journal.NameOf(row)};
  }
  for (auto& [message, reason] : added) reasons.push_back(std::move(reason));
  std::ranges::stable_sort(reasons, std::greater{}, &PendingReason::pods);
}

}  // namespace fakefleet
