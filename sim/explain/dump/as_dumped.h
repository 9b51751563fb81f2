#pragma once

#include <vector>

#include "models/results/job_explanation.h"
#include "sim/explain/what_if.h"

// What the cluster shows outranks the model, so an explanation of a dump starts from the cluster's own word.
namespace fakefleet {

// Whether it has arrivals after time 0, events or faults.
bool HasMoreToCome(const Scenario& scenario);

// The options under which to explain the subject. They hold a dump still, unless the scenario states an `until`, or has
// more to come and the subject is nothing that the dump shows waiting.
RunOptions OptionsFor(const Scenario& scenario, const Subject& subject, RunOptions options);

// Puts what the dump shows before what the model made of it: the pods' status, and its causes and their fixes.
void AddWhatTheDumpShows(const WhatIf& what_if, PodExplanation& explanation);
void AddWhatTheDumpShows(const WhatIf& what_if, bool is_gang, JobExplanation& explanation);

// Whether the dump shows the pod running on a node that the input lacks. A run can only leave it Pending.
bool RunsElsewhere(const RunContext& context, PodSeriesId series);

// Makes the pods those that the dump shows Pending, whatever the run does, and keeps the commonest reason first.
void AddPendingInDump(const WatchedRun& run, std::vector<PendingReason>& reasons);

}  // namespace fakefleet
