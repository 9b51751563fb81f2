#include "sim/policy/quota/kueue/pending_workloads.h"

#include <algorithm>

namespace fakefleet::kueue {

Line& PendingWorkloads::LineFor(WorkloadInfo info, std::span<const PodId> pods) {
  sought_.first = info.priority;
  auto& parts = sought_.second;
  parts.clear();
  for (const PodId pod : pods) {
    const ShapeId shape = context_.catalog[context_.cluster.pods()[pod].series].shape;
    const TopologyRequest* const request = TopologyRequestOf(context_, pod);
    if (parts.empty() || std::get<0>(parts.back()) != shape || std::get<1>(parts.back()) != request) {
      parts.emplace_back(shape, request, 0);
    }
    ++std::get<2>(parts.back());
  }
  const auto [entry, is_new] = queues_[info.queue].lines.try_emplace(sought_);
  if (is_new) {
    entry->second = {.assignments = assigner_.AssignmentsFor(cluster_queues_[info.queue], pods),
                     .priority = info.priority};
  }
  return entry->second;
}

void PendingWorkloads::Reorder(Line& line, QueueId queue) {
  const auto rank = [](const Line* each) {
    return std::pair(-std::int64_t{each->priority}, each->gangs.begin()->first);
  };
  std::vector<Line*>& occupied = queues_[queue].occupied;
  std::erase(occupied, &line);
  if (!line.gangs.empty()) occupied.insert(std::ranges::lower_bound(occupied, rank(&line), {}, rank), &line);
}

void PendingWorkloads::Insert(Line& line, WorkloadInfo info, GangId id) {
  const auto entry = line.gangs.emplace_hint(line.gangs.end(), info.arrival, id);
  if (entry == line.gangs.begin()) Reorder(line, info.queue);
}

void PendingWorkloads::Erase(Line& line, WorkloadInfo info) {
  const bool was_first = line.gangs.begin()->first == info.arrival;
  line.gangs.erase(info.arrival);
  if (was_first) Reorder(line, info.queue);
}

// By the queue's flavorFungibility.
Assignment* PendingWorkloads::Pick(WorkloadInfo info, std::vector<Assignment>& assignments) {
  const ClusterQueue& spec = *cluster_queues_[info.queue].spec;
  const bool preempts = spec.preemption.within_queue != PreemptionRule::kNever ||
                        spec.preemption.reclaim_within_cohort != PreemptionRule::kNever;
  Assignment* by_borrowing = nullptr;
  Assignment* by_preemption = nullptr;
  for (Assignment& assignment : assignments) {
    if (assignment.is_passed_over) continue;
    if (Fit(assignment.charges)) {
      if (!spec.tries_next_flavor_before_borrowing || !WouldBorrow(assignment.charges)) return &assignment;
      if (by_borrowing == nullptr) by_borrowing = &assignment;
    } else if (preempts && by_preemption == nullptr && !admitted_.VictimsFor(info, assignment.charges).empty()) {
      if (spec.preempts_before_next_flavor) return &assignment;
      by_preemption = &assignment;
    }
  }
  return by_borrowing != nullptr ? by_borrowing : by_preemption;
}

std::optional<Nomination> PendingWorkloads::Assess(QueueId queue, Line& line) {
  if (!line.assignments.problem.empty()) return std::nullopt;
  const WorkloadInfo info = line.First(queue);
  std::vector<Assignment*> picked;
  charges_.clear();
  for (std::vector<Assignment>& group : line.assignments.groups) {
    Assignment* const assignment = Pick(info, group);
    if (assignment == nullptr) return std::nullopt;
    picked.push_back(assignment);
    charges_.insert(charges_.end(), assignment->charges.begin(), assignment->charges.end());
  }
  Nomination nomination{&line, line.gangs.begin()->second, info, WouldBorrow(charges_), std::move(picked)};
  if (Fit(charges_)) return nomination;
  nomination.victims = admitted_.VictimsFor(info, charges_);
  return nomination.victims.empty() ? std::nullopt : std::optional(std::move(nomination));
}

std::optional<Nomination> PendingWorkloads::Nominate(QueueId queue) {
  for (Line* const line : LinesOf(queue)) {
    if (auto nomination = Assess(queue, *line)) return nomination;
  }
  return std::nullopt;
}

}  // namespace fakefleet::kueue
