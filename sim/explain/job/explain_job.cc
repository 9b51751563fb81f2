#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "models/scenario/policy_parts.h"
#include "sim/explain.h"
#include "sim/explain/dump/as_dumped.h"
#include "sim/explain/job/blocked_job.h"
#include "sim/explain/node_side/causes.h"
#include "sim/explain/off_limits.h"
#include "sim/explain/unknown_name.h"

namespace fakefleet {
namespace {

std::vector<RoleStanding> ListRoles(const WatchedRun& run, const JobTemplate& job) {
  const Journal& journal = run.context().journal;
  std::vector<RoleStanding> roles;
  for (const Role& role : job.roles) {
    roles.push_back({.name = role.suffix.substr(role.suffix.starts_with('-') ? 1 : 0),
                     .replicas = role.replicas * job.groups_at_once(),
                     .is_created_last = role.is_created_last});
    for (const auto& [replica, pod] : run.replicas()) {
      if (replica.first != &role) continue;
      const PodStatus status = journal.StatusOf(pod);
      roles.back().pods.push_back({journal.NameOf(pod), status.node, status.phase, status.reason, status.message});
    }
  }
  return roles;
}

std::string DescribeKueueGate(const JobTemplate& job) {
  return fmt::format(
      "the gate is Kueue's, and opens when {} has quota and a place for the job; kubectl describe workloads -n {} has "
      "Kueue's own reason",
      job.queue.empty() ? "its queue" : fmt::format("LocalQueue {}/{}", job.namespace_name, job.queue),
      job.namespace_name);
}

// The scenario with its own queues in place of Kueue's gates. Absent if it has none, or its policy ignores them.
std::optional<Scenario> WithQueuesForGates(const Scenario& scenario) {
  if (!(scenario.kueue || scenario.queues) || !PolicyIsAnyOf(scenario.policy, {"kueue"})) return std::nullopt;
  Scenario changed = scenario;
  for (Workload& workload : changed.workloads) {
    const JobTemplate& job = *workload.job;
    if (job.has_controller || std::ranges::none_of(job.roles.front().pod->scheduling_gates, IsKueueGate)) continue;
    EditTemplate(std::span(&workload, 1), &job, [](JobTemplate& edited) {
      EditPod(edited.roles.front(), [](PodTemplate& pod) { std::erase_if(pod.scheduling_gates, IsKueueGate); });
    });
  }
  return changed;
}

}  // namespace

void AdviseOnJob(WatchedRun& run, JobKey job, const RunOptions& options, JobExplanation& explanation) {
  const std::optional<BlockedJob> blocked = ExamineJob(run.engine(), job);
  if (!blocked) return;
  const RunContext& context = run.context();
  const Subject subject{.job = NameOf(job, context.catalog)};
  const auto suggest = [&](WatchedRun& in, const BlockedJob& there) {
    const WhatIf what_if{in.context().cluster.scenario(), options, subject, in.outcomes()};
    explanation.suggestions = SuggestJobChanges(in.engine(), there, what_if);
  };
  explanation.shortfall = blocked->shortfall;
  if (!blocked->refused.empty()) {
    explanation.causes = DescribeRefusal(run.engine(), *blocked, {context.cluster.scenario(), options, subject});
    for (const RefusedPods& pods : blocked->refused) {
      const auto role = static_cast<std::size_t>(pods.role - blocked->series->job->roles.data());
      if (role >= explanation.roles.size()) continue;
      explanation.roles[role].refused = static_cast<std::uint32_t>(pods.replicas.size());
      explanation.roles[role].refusal = pods.message;
    }
    suggest(run, *blocked);
    if (blocked->hold && std::ranges::count(explanation.suggestions, "more-quota", &Suggestion::kind) == 0) {
      explanation.causes.emplace_back(
          "more quota alone was tried, and did not start it: something else then holds it back");
    }
  } else if (blocked->gated == kNo<PodId>) {
    if (!blocked->hold) {
      const auto& pod = blocked->role->pod;
      explanation.causes = FindCauses({.pod = pod, .machines = MachinesMeantFor(*pod, context.cluster.nodes())});
      explanation.causes_are_of_nodes = true;
    }
    suggest(run, *blocked);
  } else if (AwaitsKueue(context, blocked->gated)) {
    explanation.causes = {DescribeKueueGate(*blocked->series->job)};
    const std::optional<Scenario> queued = WithQueuesForGates(context.cluster.scenario());
    if (!queued) return;
    WatchedRun in_queue(*queued, options, subject);
    const std::optional<BlockedJob> cause = ExamineJob(in_queue.engine(), job);
    if (!cause || !cause->hold) return;
    explanation.causes.push_back(cause->message);
    explanation.shortfall = cause->shortfall;
    suggest(in_queue, *cause);
  } else {
    explanation.causes = {
        "the scheduler does not look at its pods, so no change to the nodes or the policy would help"};
  }
}

JobExplanation ExplainJob(const Scenario& scenario, std::string_view job, const RunOptions& options) {
  const Subject subject{.job = std::string(job)};
  const RunOptions effective = OptionsFor(scenario, subject, options);
  WatchedRun run(scenario, effective, subject);
  RefuseGuesses(scenario, run.result());
  const std::optional<JobRecord>& row = run.job();
  if (!row) throw ScenarioError("--job: " + DescribeUnknownJob(scenario, job));
  const JobTemplate& spec = *run.context().catalog[row->series].job;
  JobExplanation explanation{.job = std::string(job),
                             .kind = spec.kind,
                             .policy = run.result().policy,
                             .state = row->state,
                             .suspended = spec.suspended,
                             .submitted = row->submitted,
                             .started = row->started,
                             .finished = row->finished,
                             .wait = row->wait,
                             .nodes = row->nodes,
                             .racks = row->racks,
                             .restarts = row->restarts,
                             .roles = ListRoles(run, spec),
                             .warnings = run.result().warnings};
  AdviseOnJob(run, {row->series, row->copy}, effective, explanation);
  AddWhatTheDumpShows({scenario, effective, subject, run.outcomes()}, spec.pods_work_together(), explanation);
  if (!explanation.shortfall && !explanation.is_as_dumped)
    std::ranges::move(run.HoldUps(), std::back_inserter(explanation.causes));
  return explanation;
}

}  // namespace fakefleet
