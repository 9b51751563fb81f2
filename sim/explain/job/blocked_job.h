#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/results/job_explanation.h"
#include "sim/explain/what_if.h"

namespace fakefleet {

// What stands between a job and its start, and where a change might help.
struct BlockedJob {
  const JobSeries* series = nullptr;
  Shortfall shortfall;
  const Role* role = nullptr;          // Of the first pod that does not fit, or else of the first that waits.
  std::string reason, message;         // Of that pod.
  PodId gated = kNo<PodId>;            // That pod, if the scheduler never looks at it.
  std::set<std::string> pools;         // Whose nodes would take such a pod if they were empty.
  std::set<const JobTemplate*> ended;  // Of the holders that have ended and keep their pods.
  std::map<std::string, const Workload*> stoppable;  // By name, the holders that a scenario can do without.
  std::optional<QueueHold> hold;
  std::vector<RefusedPods> refused;  // If there are such, they are what binds, and the rest is about them.
};

// Absent unless some of the job's pods are without a node, or are refused. Ask between instants.
std::optional<BlockedJob> ExamineJob(Engine& engine, JobKey job);

// Moves the limit that holds a job back, just far enough for `jobs` such jobs: those before it may take the first gain.
// The queue stays in force. Absent if no setting of the queue is in the way.
std::optional<Proposal> LoosenQueue(const Scenario& scenario, const QueueHold& hold, std::int64_t jobs);

// How ResourceQuotas keep these pods of one job from existing. Absent if more quota would not help.
std::optional<QueueHold> HoldOfQuota(const ApiAdmission& admission, std::span<const RefusedPods> refused);
// LoosenQueue for such a hold. Absent for any other.
std::optional<Proposal> RaiseResourceQuota(const Scenario& scenario, const QueueHold& hold, std::int64_t jobs);
// For a job with refused pods: the causes, and the changes to try besides more quota.
std::vector<std::string> DescribeRefusal(const Engine& engine, const BlockedJob& job, const WhatIf& what_if);
std::vector<Proposal> WaysPastAdmission(const Scenario& scenario, const BlockedJob& job);

// The smallest changes to the engine's scenario that start the whole job, each tried in a run of its own.
std::vector<Suggestion> SuggestJobChanges(const Engine& engine, const BlockedJob& job, const WhatIf& what_if);

// Fills in the shortfall, the causes and the suggestions, if the run leaves pods of the job waiting.
void AdviseOnJob(WatchedRun& run, JobKey job, const RunOptions& options, JobExplanation& explanation);

}  // namespace fakefleet
