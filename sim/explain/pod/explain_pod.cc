#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>

#include "sim/explain.h"
#include "sim/explain/dump/as_dumped.h"
#include "sim/explain/job/blocked_job.h"
#include "sim/explain/node_side/causes.h"
#include "sim/explain/off_limits.h"
#include "sim/explain/pending_pod.h"
#include "sim/explain/pod/moves.h"
#include "sim/explain/unknown_name.h"
#include "sim/policy/ignored_queues.h"

namespace fakefleet {
namespace {

// The pod of that name, if it has no node and none is being cleared for it.
std::optional<PodId> FindLeftWaiting(const RunContext& context, std::string_view name) {
  const Pods& pods = context.cluster.pods();
  for (const PodId pod : pods.ids()) {
    const bool waits = pods[pod].state == PodState::kWaiting && pods[pod].nominated == kNo<NodeId>;
    if ((waits || pods[pod].state == PodState::kHeld) && context.journal.NameOf(pod) == name) return pod;
  }
  return std::nullopt;
}

class PodExplainer {
 public:
  PodExplainer(const Scenario& scenario, const RunOptions& options, std::string_view pod, WhichAttempt which)
      : which_(which), explanation_{.pod = std::string(pod)}, what_if_{scenario, options, {.pod = explanation_.pod}} {}

  // Most pods that start are tried once, so the first attempt is described even where the last is asked for.
  PodExplanation Run() {
    auto run = std::make_unique<WatchedRun>(what_if_.scenario, what_if_.options, what_if_.subject,
                                            PauseAt(1, /*proposes=*/which_ == WhichAttempt::kFirst));
    RefuseGuesses(what_if_.scenario, run->result());
    if (ExamineRefusal(*run)) return explanation_;
    if (run->pods().empty()) throw ScenarioError("--pod: " + DescribeUnknownPod(what_if_.scenario, explanation_.pod));
    return Conclude(std::move(run));
  }

  PodExplanation Conclude(std::unique_ptr<WatchedRun> run) {
    explanation_.warnings = run->result().warnings;
    for (const WatchedRun::PodRow& row : run->pods()) Read(row, run->context());
    const std::optional<PodId> left = FindLeftWaiting(run->context(), explanation_.pod);
    const bool is_at_end = left && (which_ == WhichAttempt::kLast || attempts_ == 0);
    const bool is_queued = is_at_end && ExamineQueue(*run, *left);
    if (is_at_end && !is_queued) ExamineAtEnd(run->engine(), *left);
    what_if_.unchanged = run->outcomes();
    const std::vector<std::string> hold_ups = run->HoldUps();
    run.reset();  // One engine at a time is enough.
    if (!is_queued && !explanation_.attempt && attempts_ > 0) {
      if (which_ == WhichAttempt::kLast && (attempts_ > 1 || has_failed_)) ReplayLastAttempt();
      explanation_.attempt = std::move(attempt_);
    }
    if (!is_queued) TryChanges();
    AddWhatTheDumpShows(what_if_, explanation_);
    if (!explanation_.is_as_dumped)
      explanation_.causes.insert(explanation_.causes.end(), hold_ups.begin(), hold_ups.end());
    return explanation_;
  }

 private:
  // Attempts count from 1.
  AttemptPause PauseAt(std::size_t wanted, bool proposes) {
    attempts_ = 0;
    const auto before = [this, wanted](Engine& engine, PodId pod) {
      if (++attempts_ == wanted) attempt_ = DescribeAttempt(engine, pod);
    };
    const auto after = [=, this](Engine& engine, PodId pod, auto chosen, const auto& preemption) {
      if (attempts_ != wanted) return;
      const RunContext& context = engine.context();
      if (chosen) attempt_.chosen = context.cluster.nodes().Name(*chosen);
      if (preemption) {
        attempt_.nominated = context.cluster.nodes().Name(preemption->node);
        for (const PodId victim : preemption->victims) attempt_.victims.push_back(context.journal.NameOf(victim));
        std::ranges::sort(attempt_.victims);
      }
      has_failed_ = !chosen && !preemption;
      if (has_failed_ && proposes && !NoteRefusalByExtenders(engine, pod)) Propose(engine, pod);
    };
    return {explanation_.pod, before, after};
  }

  // Only a whole run tells which attempt is the last, and describing every one would cost more than a second run.
  void ReplayLastAttempt() {
    const std::size_t last = attempts_;
    NullRecorder nowhere;
    Engine engine(what_if_.scenario, what_if_.options, nowhere, PauseAt(last, /*proposes=*/true));
    engine.RunUntil([&] { return attempts_ >= last; });
  }

  void Read(const WatchedRun::PodRow& row, const RunContext& context) {
    if (context.journal.NameOf(row) != explanation_.pod) return;
    const PodStatus status = context.journal.StatusOf(row);
    explanation_.names_node = !context.catalog[row.series].pod->node_name.empty();
    explanation_.phase = status.phase;
    explanation_.node = status.node;
    explanation_.reason = status.reason;
    explanation_.message = status.message;
    explanation_.submitted = row.submitted;
    explanation_.bound = row.bound;
    explanation_.finished = row.finished;
    if (row.node == kNo<NodeId>) return;
    problem_.reset();
    if (!IsNodeFailure(status.reason)) return;
    problem_ = NodeProblem{.pod = context.catalog[row.series].pod,
                           .machines = {context.cluster.nodes().Kind(row.node_kind).machine},
                           .reason = status.reason,
                           .advice = std::string(context.journal.AdviceFor(row.message))};
  }

  // Returns whether the pod's queue holds it back. The scheduler then does not see the pod, so what it would make of
  // the nodes is beside the point: what starts the pod is what starts its job.
  bool ExamineQueue(WatchedRun& run, PodId id) {
    const RunContext& context = run.context();
    const Pod& pod = context.cluster.pods()[id];
    const bool waits = pod.state == PodState::kWaiting;
    if (!(waits ? run.engine().policy().discipline->QueueHolding(id).has_value() : AwaitsKueue(context, id)))
      return false;
    explanation_.held_with = context.journal.NameOf(pod.job);
    TakeAdviceOnJob(run, pod.job);
    return true;
  }

  // Returns whether the pod does not exist because the API server refuses it.
  bool ExamineRefusal(WatchedRun& run) {
    const RunContext& context = run.context();
    for (const RefusedPods& refused : run.engine().Refused()) {
      const Job& job = context.jobs[refused.job];
      const auto replica = std::ranges::find(refused.replicas, explanation_.pod, [&](std::uint32_t each) {
        return context.journal.NameOf(PodRecord{.series = refused.series, .copy = job.copy, .replica = each});
      });
      if (replica == refused.replicas.end()) continue;
      explanation_.is_refused = true;
      explanation_.reason = "FailedCreate";
      explanation_.message = refused.message;
      const std::size_t name = refused.message.find('"') + 1;  // It is that of the first such pod.
      explanation_.message.replace(name, refused.message.find('"', name) - name,
                                   context.catalog.PodName(refused.series, job.copy, *replica));
      explanation_.submitted = job.submitted;
      explanation_.warnings = run.result().warnings;
      TakeAdviceOnJob(run, refused.job);
      return true;
    }
    return false;
  }

  void TakeAdviceOnJob(WatchedRun& run, JobId id) {
    JobExplanation job;
    AdviseOnJob(run, KeyOf(run.context().jobs[id]), what_if_.options, job);
    explanation_.causes = job.causes;
    explanation_.suggestions = job.suggestions;
    if (!job.shortfall || job.shortfall->queue.empty() || job.shortfall->holders.empty()) return;
    constexpr std::size_t kMostHolders = 4;
    const std::span holders(job.shortfall->holders);
    std::vector<std::string> names;
    for (const Holder& holder : holders.first(std::min(holders.size(), kMostHolders))) names.push_back(holder.job);
    explanation_.causes.push_back(fmt::format("the quota of {} that it lacks in {} is held by {}",
                                              fmt::join(job.shortfall->lacks, ", "), job.shortfall->queue,
                                              FirstOf(names, holders.size())));
  }

  void ExamineAtEnd(Engine& engine, PodId id) {
    const Pod& pod = engine.context().cluster.pods()[id];
    const bool waits = pod.state == PodState::kWaiting;
    if (waits) explanation_.attempt = DescribeAttempt(engine, id);
    if (NoteRefusalByExtenders(engine, id)) return;
    if (waits && engine.policy().discipline->WhyWaiting(id)) {
      explanation_.held_with = engine.context().journal.NameOf(pod.job);
    }
    if (explanation_.attempt && explanation_.attempt->message.empty()) return;
    NodeProblem problem = Propose(engine, id);
    if (waits) problem_ = std::move(problem);
  }

  // Changes are tried against the plugins alone, so none could be shown to help such a pod.
  bool NoteRefusalByExtenders(const Engine& engine, PodId pod) {
    if (engine.policy().placement->RefusalOf(pod) == nullptr) return false;
    explanation_.causes = {"an extender stopped the pod, and no changes are tried against extenders"};
    return true;
  }

  // Notes what might start a pod that has just found no node, and returns what stands against it.
  NodeProblem Propose(Engine& engine, PodId pod) {
    const RunContext& context = engine.context();
    NodeProblem problem{.pod = context.catalog[context.cluster.pods()[pod].series].pod};
    problem.machines = MachinesMeantFor(*problem.pod, context.cluster.nodes());
    explanation_.causes = FindCauses(problem);
    proposals_ = Suggest(PendingPod(engine, pod));
    if (std::ranges::none_of(proposals_, [](const Proposal& each) { return each.suggestion.kind == "move-pods"; })) {
      if (auto cause = BudgetAgainstMoves(PendingPod(engine, pod))) explanation_.causes.push_back(*std::move(cause));
    }
    // Kueue has yet to make such a job what it will be, by objects that the input lacks.
    const JobTemplate& job = *SourceOf(context, pod).job;
    if (job.has_controller && LacksItsQueue(what_if_.scenario, job)) {
      explanation_.causes.push_back(std::string("its job ").append(kUnknownQueueCause));
      std::erase_if(proposals_, [](const Proposal& each) { return each.suggestion.kind == "toleration"; });
    }
    return problem;
  }

  void TryChanges() {
    // An earlier attempt that found no node has its own causes and suggestions.
    const std::optional<Attempt>& attempt = explanation_.attempt;
    const bool shows_earlier_wait =
        !explanation_.node.empty() && attempt && !attempt->message.empty() && attempt->nominated.empty();
    if (problem_ && !shows_earlier_wait) {
      if (!problem_->reason.empty()) explanation_.causes = FindCauses(*problem_);
      explanation_.suggestions = SuggestPoolChanges(what_if_, *problem_);
    }
    if (shows_earlier_wait && explanation_.reason.empty()) what_if_.to_beat = explanation_.bound;
    for (Proposal& proposal : proposals_) {
      if (!proposal.edit && !explanation_.held_with.empty()) continue;  // Room for this one pod would show nothing.
      if (auto found = what_if_.Try(std::move(proposal))) explanation_.suggestions.push_back(*std::move(found));
    }
    std::ranges::stable_partition(explanation_.suggestions, &Suggestion::is_proved);
  }

  WhichAttempt which_;
  PodExplanation explanation_;
  WhatIf what_if_;
  std::size_t attempts_ = 0;
  Attempt attempt_;                     // The one at which a run was paused.
  bool has_failed_ = false;             // That one found neither a node nor victims.
  std::optional<NodeProblem> problem_;  // Absent unless the pod ends without a node, or fails on it.
  std::vector<Proposal> proposals_;
};

}  // namespace

PodExplanation ExplainPod(const Scenario& scenario, std::string_view pod, WhichAttempt which,
                          const RunOptions& options) {
  return PodExplainer(scenario, OptionsFor(scenario, {.pod = std::string(pod)}, options), pod, which).Run();
}

ChosenPod ExplainSomePod(const Scenario& scenario, WhichAttempt which, const RunOptions& options) {
  const RunOptions effective = OptionsFor(scenario, {}, options);
  auto run = std::make_unique<WatchedRun>(scenario, effective, Subject{});
  RefuseGuesses(scenario, run->result());
  ChosenPod chosen{.explanation = {.warnings = run->result().warnings}, .pending = run->result().pending};
  chosen.explanation.is_as_dumped = effective.holds_still;
  if (effective.holds_still) AddPendingInDump(*run, chosen.pending);
  const Journal& journal = run->context().journal;
  const auto failing = std::ranges::find_if(run->pods(), [&](const PodRecord& row) {
    const DumpedStatus* const dumped = run->context().catalog[row.series].dumped;
    if (dumped != nullptr && dumped->is_stuck()) return true;
    // Without advice it is a pod of a dump, which failed before the run.
    return !journal.AdviceFor(row.message).empty() && IsNodeFailure(journal.StatusOf(row).reason);
  });
  if (chosen.pending.empty() && failing == run->pods().end()) return chosen;
  const std::string pod = chosen.pending.empty() ? journal.NameOf(*failing) : chosen.pending.front().example;
  PodExplainer explainer(scenario, effective, pod, which);
  // This run knew no name to pause at, so it serves only if the attempt is the one at its end.
  if (which == WhichAttempt::kFirst || !FindLeftWaiting(run->context(), pod)) run.reset();
  chosen.explanation = run ? explainer.Conclude(std::move(run)) : explainer.Run();
  return chosen;
}

}  // namespace fakefleet
