#include <algorithm>

#include "sim/control/controllers/jobs.h"

namespace fakefleet {

JobId Jobs::AddMember(JobId parent, std::uint32_t replica) {
  const Job& whole = context_.jobs[parent];
  const JobId id = context_.jobs.Add();
  Job& member = context_.jobs[id];
  member = {.series = whole.series,
            .copy = whole.copy,
            .serial = ++opened_,
            .stage = JobStage::kActive,
            .parent = parent,
            .replica = replica,
            .submitted = whole.submitted,
            .duration = whole.duration,
            .estimate = whole.estimate};
  member.seats.Resize(1);
  context_.waits.Open(id);
  Family& family = families_[parent];
  family.members[replica] = id;
  ++family.never_ran;
  return id;
}

void Jobs::AddMembers(JobId parent) {
  const JobSeries& series = context_.catalog[context_.jobs[parent].series];
  const JobTemplate& rules = *series.job;
  Family& family = families_[parent];
  if (rules.style == JobStyle::kPerNode) {
    const ShapeId shape = context_.catalog[series.first_role].shape;
    NodeEligibility& wants = daemons_.try_emplace(parent, context_.cluster, shape).first->second;
    for (const NodeId node : context_.cluster.nodes().ids()) {
      const auto replica = static_cast<std::uint32_t>(node);
      if (wants.GetsPod(node) && !family.members.contains(replica)) FillSeats(AddMember(parent, replica));
    }
    return;
  }
  const std::uint32_t at_once = rules.roles.front().replicas;
  const std::uint32_t in_all = rules.style == JobStyle::kBatch ? rules.completions : at_once;
  const std::uint32_t ended = family.succeeded + family.failed;
  if (rules.style == JobStyle::kBatch && ended >= in_all) {
    family.failed == 0 ? Succeed(parent) : Fail(parent, "FailedIndexes", "Job has failed indexes");
    return;
  }
  for (std::size_t rule = 0; rule < family.successes_by_rule.size(); ++rule) {
    if (family.successes_by_rule[rule] < rules.success_rules[rule].count) continue;
    const MessageId why = context_.journal.Intern("Deleted", "its Job met its successPolicy");
    for (const auto& [replica, member] : std::map(family.members)) {
      if (!context_.jobs[member].is_working()) End(member, PodPhase::kFailed, why);
    }
    Succeed(parent);
    return;
  }
  while (family.members.size() < at_once && family.members.size() + ended < in_all &&
         !(rules.starts_in_order && family.never_ran > 0)) {
    while (family.members.contains(family.next_replica)) ++family.next_replica;
    FillSeats(AddMember(parent, family.next_replica++));
  }
}

void Jobs::OnMemberStarted(const Job& member, bool is_first_time) {
  Job& parent = context_.jobs[member.parent];
  Family& family = families_[member.parent];
  parent.started = std::min(parent.started, now());
  const NodeId node = context_.cluster.pods()[member.seats.all().front()].node;
  family.nodes.insert(node);
  family.racks.insert(context_.cluster.racks().RackOf(node));
  parent.nodes = static_cast<std::uint32_t>(family.nodes.size());
  parent.racks = static_cast<std::uint32_t>(family.racks.size());
  if (is_first_time && --family.never_ran == 0 && TemplateOf(parent).starts_in_order)
    Post(TemplateOf(parent).min_ready, next_is_due_, member.parent);
}

void Jobs::CountSuccess(JobId parent, std::uint32_t replica) {
  Family& family = families_[parent];
  ++family.succeeded;
  const std::vector<SuccessRule>& rules = TemplateOf(context_.jobs[parent]).success_rules;
  family.successes_by_rule.resize(rules.size());
  const auto holds_it = [replica](IndexRange range) { return range.first <= replica && replica <= range.last; };
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    if (std::ranges::any_of(rules[rule].indexes, holds_it)) ++family.successes_by_rule[rule];
  }
}

void Jobs::FailIndex(JobId member) {
  const JobId parent = context_.jobs[member].parent;
  const std::optional<std::uint32_t> most = TemplateOf(context_.jobs[parent]).max_failed_indexes;
  End(member, PodPhase::kFailed, kNo<MessageId>);
  const std::uint32_t failed = ++families_[parent].failed;
  if (most && failed > *most) {
    Fail(parent, "MaxFailedIndexesExceeded", "Job has exceeded the specified maximal number of failed indexes");
  } else {
    AddMembers(parent);
  }
}

void Jobs::OnMemberSucceeded(JobId parent, std::uint32_t replica) {
  const Family& family = families_[parent];
  CountSuccess(parent, replica);
  if (TemplateOf(context_.jobs[parent]).style != JobStyle::kPerNode) AddMembers(parent);
  if (families_.contains(parent) && family.members.empty()) Succeed(parent);
}

void Jobs::OnNodeChanged(NodeId node) {
  const auto replica = static_cast<std::uint32_t>(node);
  for (auto& [parent, wants] : daemons_) {
    const std::map<std::uint32_t, JobId>& members = families_[parent].members;
    if (const auto member = members.find(replica); member == members.end()) {
      if (wants.GetsPod(node)) FillSeats(AddMember(parent, replica));
    } else if (!wants.KeepsPod(node) || !context_.cluster.nodes().IsPresent(node)) {
      End(member->second, PodPhase::kSucceeded,
          context_.journal.Intern("Deleted", "its node no longer matches the DaemonSet"));
    }
  }
}

}  // namespace fakefleet
