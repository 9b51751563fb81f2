#include "sim/policy/quota/kueue/pending_workloads.h"

#include <algorithm>

namespace fakefleet::kueue {

Line& WaitingJobs::LineFor(Standing standing, std::span<const PodId> pods) {
  sought_.first = standing.priority;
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
  const auto [entry, is_new] = queues_[standing.queue].lines.try_emplace(sought_);
  if (is_new) {
    entry->second = {.options = flavors_.OptionsFor(books_[standing.queue], pods), .priority = standing.priority};
  }
  return entry->second;
}

void WaitingJobs::Reorder(Line& line, std::size_t queue) {
  const auto rank = [](const Line* each) {
    return std::pair(-std::int64_t{each->priority}, each->gangs.begin()->first);
  };
  std::vector<Line*>& occupied = queues_[queue].occupied;
  std::erase(occupied, &line);
  if (!line.gangs.empty()) occupied.insert(std::ranges::lower_bound(occupied, rank(&line), {}, rank), &line);
}

void WaitingJobs::Insert(Line& line, Standing standing, GangId id) {
  const auto entry = line.gangs.emplace_hint(line.gangs.end(), standing.arrival, id);
  if (entry == line.gangs.begin()) Reorder(line, standing.queue);
}

void WaitingJobs::Erase(Line& line, Standing standing) {
  const bool was_first = line.gangs.begin()->first == standing.arrival;
  line.gangs.erase(standing.arrival);
  if (was_first) Reorder(line, standing.queue);
}

Option* WaitingJobs::Pick(Standing standing, std::vector<Option>& options, std::uint64_t round, bool may_preempt) {
  const ClusterQueue& spec = *books_[standing.queue].spec;
  const bool preempts = may_preempt && Preempts(spec);
  Option* by_borrowing = nullptr;
  Option* by_preemption = nullptr;
  for (Option& option : options) {
    if (option.passed_over_in == round) continue;
    if (Fit(option.charges)) {
      if (!spec.tries_next_flavor_before_borrowing || !WouldBorrow(option.charges)) return &option;
      if (by_borrowing == nullptr) by_borrowing = &option;
    } else if (preempts && by_preemption == nullptr && !admissions_.VictimsFor(standing, option.charges).empty()) {
      if (spec.preempts_before_next_flavor) return &option;
      by_preemption = &option;
    }
  }
  return by_borrowing != nullptr ? by_borrowing : by_preemption;
}

std::optional<Nomination> WaitingJobs::Assess(std::size_t queue, Line& line, std::uint64_t round, bool may_preempt) {
  if (!line.options.problem.empty()) return std::nullopt;
  const auto [arrival, gang] = *line.gangs.begin();
  const Standing standing{.queue = queue, .priority = line.priority, .arrival = arrival};
  std::vector<Option*> picked;
  for (std::vector<Option>& group : line.options.groups) {
    Option* const option = Pick(standing, group, round, may_preempt);
    if (option == nullptr) return std::nullopt;
    picked.push_back(option);
  }
  Charges charges;
  for (const Option* option : picked) charges.insert(charges.end(), option->charges.begin(), option->charges.end());
  Nomination nomination{
      .line = &line, .gang = gang, .standing = standing, .borrows = WouldBorrow(charges), .options = std::move(picked)};
  if (Fit(charges)) return nomination;
  nomination.victims = admissions_.VictimsFor(standing, charges);
  return nomination.victims.empty() ? std::nullopt : std::optional(std::move(nomination));
}

std::optional<Nomination> WaitingJobs::Nominate(std::size_t queue, std::uint64_t round, bool may_preempt) {
  for (Line* const line : queues_[queue].occupied) {
    if (auto nomination = Assess(queue, *line, round, may_preempt)) return nomination;
    if (books_[queue].spec->strict_fifo) break;
  }
  return std::nullopt;
}

}  // namespace fakefleet::kueue
