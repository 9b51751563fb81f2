#include <algorithm>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {

JobId JobController::AddGroup(JobId parent, std::uint32_t index) {
  const Job& whole = context_.jobs[parent];
  const JobId id = Open({whole.submitted, whole.series, whole.copy, whole.duration, whole.estimate}, parent);
  context_.jobs[id].index = index;
  groups_.at(parent).Add(index, id);
  return id;
}

// Ends the job if its rules say so, and else creates the groups that it lacks.
void JobController::SyncGroups(JobId parent) {
  GroupSet& groups = groups_.at(parent);
  if (TemplateOf(parent).is_per_node()) {
    const ShapeId shape = context_.catalog[SeriesOf(parent).first_role].shape;
    daemons_.try_emplace(parent, context_.cluster.shapes().RulesOf(shape), context_.cluster.nodes());
    for (const NodeId node : context_.cluster.nodes().ids()) AddGroupIfWanted(parent, node);
  } else if (groups.has_all_completions()) {
    groups.failed() == 0 ? Succeed(parent) : Fail(parent, "FailedIndexes", "Job has failed indexes");
  } else if (groups.meets_a_success_rule()) {
    const MessageId why = context_.journal.Intern("Deleted", "its Job met its successPolicy");
    for (const auto& [index, group] : std::map(groups.live())) {
      if (!context_.jobs[group].is_working()) End(group, PodPhase::kFailed, why);
    }
    Succeed(parent);
  } else {
    if (const JobId first = groups.first_unready(); first != kNo<JobId>) CreateMissingPods(first);
    while (const auto index = groups.TakeNextIndex()) CreateMissingPods(AddGroup(parent, *index));
  }
}

void JobController::AddGroupIfWanted(JobId parent, NodeId node) {
  const auto index = static_cast<std::uint32_t>(node);
  if (daemons_.at(parent).Allows(node) && !groups_.at(parent).live().contains(index)) {
    CreateMissingPods(AddGroup(parent, index));
  }
}

bool JobController::IsRepelledByItsNode(JobId id) const {
  const Job& group = context_.jobs[id];
  if (!TemplateOf(id).is_per_node() || group.is_surplus) return false;
  const auto& node = context_.cluster.nodes().KindOf(NodeId{group.index}).node();
  return std::ranges::count(UntoleratedTaints(*TemplateOf(id).roles.front().pod, node), TaintEffect::kNoExecute,
                            &Taint::effect) > 0;
}

void JobController::OnNodeChanged(NodeId node) {
  const auto has_bound_pod = [this](JobId group) {
    const PodId pod = context_.jobs[group].pods[0];
    return pod != kNo<PodId> && context_.cluster.pods()[pod].bound != kNever;
  };
  for (auto& [parent, matcher] : daemons_) {
    const std::map<std::uint32_t, JobId>& live = groups_.at(parent).live();
    if (const auto group = live.find(static_cast<std::uint32_t>(node)); group == live.end()) {
      AddGroupIfWanted(parent, node);
    } else if (!matcher.Of(node).selected || !context_.cluster.nodes().IsPresent(node) ||
               (!has_bound_pod(group->second) && IsRepelledByItsNode(group->second))) {
      // A new NoSchedule taint does not take a pod away, and a NoExecute taint evicts a bound one.
      End(group->second, PodPhase::kSucceeded,
          context_.journal.Intern("Deleted", "its node no longer matches the DaemonSet"));
    }
  }
}

void JobController::OnGroupStarted(JobId id) {
  const Job& group = context_.jobs[id];
  Job& parent = context_.jobs[group.parent];
  GroupSet& groups = groups_.at(group.parent);
  parent.started = std::min(parent.started, now());
  for (const PodId pod : group.pods) {
    const NodeId node = context_.cluster.pods()[pod].node;
    groups.nodes.insert(node);
    groups.racks.insert(context_.cluster.racks().RackOf(node));
  }
  parent.nodes = static_cast<std::uint32_t>(groups.nodes.size());
  parent.racks = static_cast<std::uint32_t>(groups.racks.size());
  const std::optional<Duration> in_order = TemplateOf(group.parent).groups->in_order;
  if (in_order) Post(*in_order, group_is_ready_, id);
}

// It may have lost a pod since the timer was set.
void JobController::OnGroupReady(JobId id) {
  const Job& group = context_.jobs[id];
  const auto is_new = [&](PodId pod) {
    return context_.cluster.pods()[pod].bound + *TemplateOf(id).groups->in_order > now();
  };
  if (group.running < group.pods.size() || std::ranges::any_of(group.pods, is_new)) return;
  groups_.at(group.parent).SetReady(group.index, true);
  SyncGroups(group.parent);
}

void JobController::OnGroupSucceeded(JobId parent, std::uint32_t index) {
  GroupSet& groups = groups_.at(parent);
  const bool was_drained = groups.is_drained();
  groups.CountSuccess(index);
  EndBackoff(parent);
  if (groups.is_drained() && !was_drained) {
    for (const auto& [other, group] : std::map(groups.live())) {
      if (context_.jobs[group].pods[0] == kNo<PodId>) End(group, PodPhase::kFailed);  // It will never have its pod.
    }
  }
  if (!TemplateOf(parent).is_per_node()) SyncGroups(parent);
  if (const auto left = groups_.find(parent); left != groups_.end() && left->second.live().empty()) Succeed(parent);
}

void JobController::FailGroup(JobId group) {
  const JobId parent = context_.jobs[group].parent;
  const std::optional<std::uint32_t> most = TemplateOf(parent).groups->max_failed;
  End(group, PodPhase::kFailed);
  groups_.at(parent).CountFailure();
  if (most && groups_.at(parent).failed() > *most) {
    Fail(parent, "MaxFailedIndexesExceeded", "Job has exceeded the specified maximal number of failed indexes");
  } else {
    SyncGroups(parent);
  }
}

}  // namespace fakefleet
