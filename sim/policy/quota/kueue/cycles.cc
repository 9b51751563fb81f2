#include "sim/policy/quota/kueue/cycles.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "models/core/check.h"

namespace fakefleet::kueue {

Cycles::Cycles(ClusterQueues& queues, PendingWorkloads& pending, const AdmittedWorkloads& admitted, bool verify)
    : queues_(queues),
      pending_(pending),
      admitted_(admitted),
      verify_(verify),
      cohorts_(queues.tree().size()),
      states_(queues.tree().size()) {}

void Cycles::Retry(QueueId queue) {
  NoteChange(queue);
  states_[queue].inadmissible_at.reset();
  due_.Add(queues_[queue].cohort);
}

void Cycles::RetryCohort(QueueId queue) {
  Retry(queue);
  ++CohortOf(queue).releases;
}

// Returns false if nothing that the cohort could have would do.
bool Cycles::FindNeed(QueueId queue, const Line& line, Need& need) const {
  need.clear();
  for (const std::vector<Assignment>& group : line.assignments.groups) {
    const std::size_t before = need.size();
    for (const auto& [flavor, charges, is_passed_over] : group) {
      if (is_passed_over) continue;
      const std::span<const std::int64_t> levels = admitted_.LevelsToAdmit(line.First(queue), charges);
      if (std::ranges::find(levels, kNoLevel) != levels.end()) continue;
      for (std::size_t i = 0; i < charges.size(); ++i) need.push_back({charges[i].quota->parent, levels[i]});
      need.back().ends_assignment = true;
    }
    if (need.size() == before) return false;
    need.back().ends_group = true;
  }
  return true;
}

bool Cycles::IsMet(const Need& need) {
  bool assignment_is_met = true, group_is_met = false;
  for (const Term& term : need) {
    assignment_is_met &= term.of_cohort->Available() >= term.level;
    if (term.ends_assignment) group_is_met |= std::exchange(assignment_is_met, true);
    if (term.ends_group && !std::exchange(group_is_met, false)) return false;
  }
  return true;
}

void Cycles::Regroup(QueueId queue) {
  if (queues_.tree().ChildrenOf(queues_[queue].cohort).size() == 1) return;  // It is always asked.
  Needs& all = CohortOf(queue).needs;
  std::vector<Needs::iterator>& own = states_[queue].needs;
  needs_before_.swap(own);
  own.clear();
  for (const Line* const line : pending_.LinesOf(queue)) {
    const auto is_same = [this](Needs::iterator each) { return each->first == need_; };
    if (!FindNeed(queue, *line, need_) || std::ranges::any_of(own, is_same)) continue;
    const auto before = std::ranges::find_if(needs_before_, is_same);
    own.push_back(before != needs_before_.end() ? *before : all.try_emplace(need_).first);
    if (before == needs_before_.end()) own.back()->second.insert(queue);
  }
  for (const Needs::iterator need : needs_before_) {
    if (std::ranges::find(own, need) != own.end()) continue;
    need->second.erase(queue);
    if (need->second.empty()) all.erase(need);
  }
}

void Cycles::Ask(QueueId queue) {
  QueueState& state = states_[queue];
  if (std::exchange(state.asked_in, cycle_) == cycle_ || state.inadmissible_at == CohortOf(queue).releases) return;
  if (std::optional<Nomination> head = pending_.Nominate(queue)) {
    heads_.push_back(std::move(*head));
  } else {
    state.inadmissible_at = CohortOf(queue).releases;
  }
}

void Cycles::AskCohort(QueueId id) {
  const std::span<const QueueId> members = queues_.tree().ChildrenOf(id);
  if (members.size() == 1) Ask(members.front());
  for (const auto& [need, queues] : cohorts_[id].needs) {
    if (IsMet(need)) std::ranges::for_each(queues, [this](QueueId queue) { Ask(queue); });
  }
  for (const QueueId queue : verify_ ? members : members.first(0)) {
    Check(states_[queue].asked_in == cycle_ || !pending_.Nominate(queue), "a queue that is not asked has no head");
  }
}

void Cycles::Run(const std::function<void(const Nomination&)>& admit) {
  ++cycle_;
  heads_.clear();
  changed_.Take([this](QueueId queue) { Regroup(queue); });
  due_.Take([this](QueueId cohort) { AskCohort(cohort); });
  std::ranges::sort(heads_, {}, [](const Nomination& head) {
    return std::tuple(head.borrows, -std::int64_t{head.info.priority}, head.info.arrival);
  });
  for (const Nomination& head : heads_) {
    due_.Add(queues_[head.info.queue].cohort);
    // An earlier head may have taken its quota, or evicted a job that now stands before it.
    const std::optional<Nomination> still = pending_.Assess(head.info.queue, *head.line);
    if (still && still->gang == head.gang) admit(*still);
  }
}

}  // namespace fakefleet::kueue
