#include <limits>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {

// An owner exists before its pods arrive, and creates the missing ones only after them.
void JobController::OpenOwners() {
  for (const JobSeriesId id : context_.catalog.job_series()) {
    const JobSeries& series = context_.catalog[id];
    if (!series.adopts) continue;
    const auto* fixed = std::get_if<FixedDuration>(&series.workload->duration);
    const Duration duration = fixed == nullptr ? kForever : fixed->length;
    owners_[id] = Open({.series = id, .duration = duration, .estimate = EstimateOf(series, duration)});
    Post({}, adoption_ends_, owners_[id]);
  }
}

void JobController::Adopt(JobSeriesId id) {
  const JobSeries& pod = context_.catalog[id];
  const Adoption& adoption = *pod.workload->adoption;
  const JobId owner = owners_.at(pod.owner);
  const JobTemplate& rules = TemplateOf(owner);
  std::uint32_t position = adoption.replica % rules.roles[adoption.role].replicas;
  for (std::uint32_t role = 0; role < adoption.role; ++role) position += rules.roles[role].replicas;
  if (const std::optional<PodPhase> end = pod.workload->history.finished) {
    if (end == PodPhase::kSucceeded && rules.completions() && position == 0) groups_.at(owner).CountSuccess(pod.group);
    return;
  }
  // A job has been active for as long as any of its pods, even if the dump has no startTime of its own.
  const bool is_timed = rules.roles[adoption.role].is_created_last || SeriesOf(owner).pods_created_last == 0;
  const PodHistory& history = pod.workload->history;
  if (rules.deadline && is_timed && !rules.suspended && !history.terminating) {
    StartDeadline(owner, context_.catalog.TimeLeft(*rules.deadline, *pod.workload));
  }
  const JobId group = rules.groups ? GroupWithRoomFor(id, position) : owner;
  CreatePod(group, position, pod.first_role, adoption.replica, history);
}

JobId JobController::GroupWithRoomFor(JobSeriesId pod, std::uint32_t position) {
  const JobId owner = owners_.at(context_.catalog[pod].owner);
  const std::uint32_t index = context_.catalog[pod].group;
  const std::map<std::uint32_t, JobId>& live = groups_.at(owner).live();
  const auto known = live.find(index);
  if (known != live.end() && context_.jobs[known->second].pods[position] == kNo<PodId>) return known->second;
  // Two pods may claim one place, as during a rolling update; then one gets an index that no other can have.
  const std::uint32_t unique = std::numeric_limits<std::uint32_t>::max() - static_cast<std::uint32_t>(pod) - 1;
  const JobId group = AddGroup(owner, known == live.end() ? index : unique);
  Job& job = context_.jobs[group];
  job.is_surplus = known != live.end() || NodeId{index} == kNo<NodeId>;
  if (job.pods.size() > 1 && !job.is_surplus) Post({}, pods_are_due_, group);
  return group;
}

}  // namespace fakefleet
