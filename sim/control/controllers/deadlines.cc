#include <algorithm>

#include "models/scenario/policy_parts.h"
#include "sim/control/controllers/job_controller.h"

namespace fakefleet {

// Volcano's queues hold back a job's pods too, but its clock runs.
bool JobController::IsSuspendedByKueue(JobId id) const {
  return PolicyIsAnyOf(context_.cluster.scenario().policy, {"kueue"}) && lifecycle_.KeepsSuspended(id);
}

void JobController::StartDeadline(JobId id, Duration left) {
  SimTime& due = deadlines_.try_emplace(id, kNever).first->second;
  if (now() + left >= due) return;
  due = now() + left;
  Post(left, deadline_passes_, id);
}

void JobController::MissDeadline(JobId id) {
  constexpr std::string_view kMessage = "Job was active longer than specified deadline";
  if (const auto due = deadlines_.find(id); due == deadlines_.end() || due->second != now()) return;
  const JobTemplate& rules = TemplateOf(id);
  const auto late = std::ranges::find_if(
      rules.roles, [&](const Role& role) { return role.child && role.child->deadline == rules.deadline; });
  if (late == rules.roles.end()) {
    FailAtLimit(id, "DeadlineExceeded", kMessage);
  } else if (context_.jobs[id].stage == JobStage::kActive) {
    FailChild(id, late->child->past_deadline, "DeadlineExceeded", kMessage);
  }
}

}  // namespace fakefleet
