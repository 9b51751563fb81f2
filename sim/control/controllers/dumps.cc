#include <algorithm>

#include "sim/control/controllers/jobs.h"

namespace fakefleet {

// An owner exists before its pods arrive, and creates the missing ones only after them.
void Jobs::OpenOwners() {
  for (const JobSeriesId id : context_.catalog.job_series()) {
    const JobSeries& series = context_.catalog[id];
    if (!series.adopts) continue;
    const auto* fixed = std::get_if<FixedDuration>(&series.workload->duration);
    const Duration duration = fixed == nullptr ? kForever : fixed->length;
    owners_[id] = Open({.series = id, .duration = duration, .estimate = EstimateOf(series, duration)});
    Post({}, adoption_ends_, owners_[id]);
  }
}

void Jobs::Adopt(const JobArrival& arrival) {
  const JobSeries& pod = context_.catalog[arrival.series];
  const Adoption& adoption = *pod.workload->adoption;
  const JobId owner = owners_.at(pod.owner);
  const JobTemplate& rules = TemplateOf(context_.jobs[owner]);
  if (HasMembers(rules)) {
    const NodeId node = context_.catalog[pod.first_role].named_node;
    const std::optional<NodeId> meant_for = node != kNo<NodeId> ? node : context_.cluster.nodes().Find(adoption.node);
    std::uint32_t replica = rules.style == JobStyle::kPerNode
                                ? static_cast<std::uint32_t>(meant_for.value_or(kNo<NodeId>))
                                : adoption.replica;
    // Two pods may claim one place, as during a rolling update; then one takes a place that no other can have.
    if (families_[owner].members.contains(replica))
      replica = std::numeric_limits<std::uint32_t>::max() - static_cast<std::uint32_t>(arrival.series) - 1;
    const JobId member = AddMember(owner, replica);
    context_.jobs[member].is_surplus = replica != adoption.replica && (!meant_for || replica != Index(*meant_for));
    Seat(member, 0, pod.first_role, adoption.replica, pod.workload->history);
    return;
  }
  std::uint32_t seat = adoption.replica;
  for (std::uint32_t role = 0; role < adoption.role; ++role) seat += rules.roles[role].replicas;
  Seat(owner, seat, pod.first_role, adoption.replica, pod.workload->history);
}

void Jobs::RecordFinishedPod(const JobArrival& arrival) {
  const JobSeries& series = context_.catalog[arrival.series];
  const PodHistory& history = series.workload->history;
  const NodeId node = context_.catalog[series.first_role].named_node;
  const bool has_succeeded = history.finished == PodPhase::kSucceeded;
  const bool is_bare = series.owner == kNo<JobSeriesId>;
  ++(has_succeeded ? succeeded_before_ : failed_before_);
  if (is_bare) {
    const Job job{.series = arrival.series, .submitted = arrival.time};
    statistics_.Submitted(job, series);
    statistics_.Closed(job, series, *history.finished, arrival.time, /*wait=*/std::nullopt);
  } else if (has_succeeded && context_.catalog[series.owner].job->style == JobStyle::kBatch) {
    CountSuccess(owners_.at(series.owner), series.workload->adoption->replica);
  }
  context_.journal.Write({.series = series.first_role,
                          .node = node,
                          .phase = *history.finished,
                          .is_whole_job = is_bare,
                          .message = context_.journal.Intern(history.reason, history.message),
                          .submitted = arrival.time,
                          .bound = node == kNo<NodeId> ? kNever : arrival.time,
                          .finished = arrival.time});
}

}  // namespace fakefleet
