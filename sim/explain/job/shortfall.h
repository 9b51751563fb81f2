#pragma once

#include <set>

#include "sim/explain/job/job_run.h"

namespace fakefleet {

// What stands between a job and its start, and where a remedy might lie.
struct JobTrouble {
  Shortfall shortfall;
  const Role* role = nullptr;            // Of the first pod that does not fit, or else of the first that waits.
  std::set<std::string> pools;           // Whose nodes would take such a pod if they were empty.
  std::set<const JobTemplate*> keepers;  // Of the holders that have ended.
};

// Absent unless some of the job's pods end the run without a node.
std::optional<JobTrouble> ExamineJob(JobRun& run);

}  // namespace fakefleet
