// What the user is told of the jobs that Kueue does not admit.
#include <fmt/format.h>

#include <algorithm>

#include "sim/policy/quota/kueue/kueue.h"

namespace fakefleet::kueue {
namespace {

std::string Figures(const Queue& queue, const Assignment& assignment, const Charge& charge) {
  const Quota& quota = *charge.quota;
  std::string text = fmt::format("it needs {}, and {} has {} available", Describe(quota, charge.amount), queue.Name(),
                                 Describe(quota, quota.Available()));
  if (!queue.counts_only_gpus) text += " in flavor " + assignment.flavor->spec->name;
  text += fmt::format(" (quota {}, in use {}", Describe(quota, quota.nominal), Describe(quota, quota.usage));
  if (quota.borrowing_limit) text += ", borrowing limit " + Describe(quota, *quota.borrowing_limit);
  if (!queue.spec->cohort.empty()) {
    text += fmt::format(", unused in cohort {} {}", queue.spec->cohort, Describe(quota, quota.parent->Available()));
  }
  return text + ")";
}

}  // namespace

std::string Kueue::WhyInadmissible(GangId id) {
  const Workload& workload = workloads_[id];
  if (!workload.route->problem.empty()) return workload.route->problem;
  const std::string& problem = pending_.LineFor(workload.info, jobs_[id].waiting).assignments.problem;
  return problem.empty() ? "" : fmt::format("{} cannot take it: {}", queues_[workload.info.queue].Name(), problem);
}

std::optional<std::pair<std::string, std::string>> Kueue::WhyPending(GangId id) {
  if (std::string why = WhyInadmissible(id); !why.empty()) return std::pair("Inadmissible", std::move(why));
  const Workload& workload = workloads_[id];
  if (workload.line == nullptr) return std::nullopt;
  const Queue& queue = queues_[workload.info.queue];
  for (const std::vector<Assignment>& group : workload.line->assignments.groups) {
    std::vector<std::string> shortages;
    for (const Assignment& each : group) {
      const auto lacking = std::ranges::find_if(each.charges, [](const auto& charge) { return !Fit({&charge, 1}); });
      if (lacking != each.charges.end()) shortages.push_back(Figures(queue, each, *lacking));
    }
    if (shortages.size() == group.size())
      return std::pair("WaitingForQuota", fmt::to_string(fmt::join(shortages, "; ")));
  }
  if (const GangId head = pending_.HeadOf(workload.info.queue); queue.spec->strict_fifo && head != id) {
    return std::pair("BehindInQueue",
                     fmt::format("{} is StrictFIFO, and {} is at its head", queue.Name(), jobs_.NameOf(head)));
  }
  return std::pair("WaitingForTopology",
                   fmt::format("{} has quota for it, but no domain of the Topology has room for its {} pods",
                               queue.Name(), jobs_[id].waiting.size()));
}

bool Kueue::IsHeldBy(std::span<const Assignment> lacking, QueueId queue, GangId holder) const {
  return std::ranges::any_of(lacking,
                             [&](const Assignment& each) { return admitted_.Holds(holder, each.charges, queue); });
}

std::optional<QueueHold> Kueue::QueueHolding(GangId id, std::string_view reason) {
  if (reason == "WaitingForTopology") return std::nullopt;
  if (!workloads_[id].route->problem.empty()) return QueueHold{.kind = "queue", .name = jobs_.TemplateOf(id).queue};
  const QueueId own = workloads_[id].info.queue;
  Queue& queue = queues_[own];
  QueueHold hold{.kind = queue.Kind(), .name = queue.spec->name};
  const bool is_behind = reason == "BehindInQueue";
  const auto lacking = assigner_.ShortOfQuota(queue, jobs_[is_behind ? pending_.HeadOf(own) : id].waiting);
  const std::int64_t unit = queue.counts_only_gpus ? kWholeCard.value : 1;
  const auto whole = [unit](std::int64_t amount) { return Amount{(amount + unit - 1) / unit}; };
  for (const Assignment& assignment : lacking) {
    for (const auto& [quota, amount] : assignment.charges) {
      if (amount <= quota->Available()) continue;
      hold.limit = QueueHold::Limit::kQuota;
      hold.lacks.push_back({.flavor = assignment.flavor->spec->name,
                            .resource = std::string(quota->resource),
                            .needed = whole(amount),
                            .missing = whole(amount - quota->Available())});
    }
  }
  if (is_behind) hold.limit = QueueHold::Limit::kOrder;
  for (const GangId other : jobs_.ids()) {
    if (!IsHeldBy(lacking, own, other)) continue;
    hold.holders.insert(hold.holders.end(), jobs_[other].placed.begin(), jobs_[other].placed.end());
    hold.holders.insert(hold.holders.end(), jobs_[other].waiting.begin(), jobs_[other].waiting.end());
  }
  return hold;
}

std::vector<QueueUse> Kueue::Queues() {
  std::vector<QueueUse> uses;
  for (const QueueId id : IdsBelow<QueueId>(queues_.tree().size())) {
    if (queues_.tree().ParentOf(id) == kNo<QueueId>) continue;  // A cohort.
    const Queue& queue = queues_[id];
    const double unit = queue.counts_only_gpus ? static_cast<double>(kWholeCard.value) : 1;
    for (const auto& [key, quota] : queues_.tree().QuotasOf(id)) {
      uses.push_back({.kind = queue.Kind(),
                      .name = queue.spec->name,
                      .flavor = key.first,
                      .resource = key.second,
                      .used = static_cast<double>(quota.usage) / unit,
                      .quota = static_cast<double>(quota.nominal) / unit});
    }
  }
  return uses;
}

std::optional<Kueue::Blocker> Kueue::BlockerOf(GangId id, std::span<const GangId> unplaced) {
  const Workload& workload = workloads_[id];
  if (workload.line == nullptr || !workload.line->assignments.problem.empty()) return std::nullopt;
  Queue& queue = queues_[workload.info.queue];
  if (const GangId head = pending_.HeadOf(workload.info.queue); queue.spec->strict_fifo && head != id) {
    if (!gate_.IsRunOver() && WhyInadmissible(head).empty()) return std::nullopt;
    return Blocker{head,
                   fmt::format("it is never admitted, and stays at the head of {}, which is StrictFIFO", queue.Name())};
  }
  if (!gate_.IsRunOver()) return std::nullopt;
  const std::vector<Assignment> lacking = assigner_.ShortOfQuota(queue, jobs_[id].waiting);
  for (const GangId other : unplaced) {
    if (!IsHeldBy(lacking, workload.info.queue, other)) continue;
    return Blocker{
        other,
        fmt::format("it keeps the quota that {} admitted it with, but {}", queues_[workloads_[other].info.queue].Name(),
                    jobs_[other].absent.empty() ? "the nodes cannot take it" : "its pods cannot be created")};
  }
  return std::nullopt;
}

std::vector<std::string> Kueue::Warnings() {
  std::vector<GangId> refused;
  for (const GangId id : jobs_.ids()) {
    if (jobs_[id].shape != kNo<GangShapeId> && !gate_.IsAdmitted(id) && !WhyInadmissible(id).empty())
      refused.push_back(id);
  }
  std::vector<std::string> warnings;
  if (!refused.empty()) {
    const GangId first = std::ranges::min(refused, {}, [this](GangId id) { return jobs_[id].arrival; });
    warnings.push_back(fmt::format("{} {} never be admitted; {}: {}", refused.size(),
                                   refused.size() == 1 ? "job can" : "jobs can", jobs_.NameOf(first),
                                   WhyInadmissible(first)));
  }
  const auto& own = context_.cluster.scenario().queues;
  if (own && std::ranges::any_of(own->queues, [](const QueueQuota& queue) { return queue.weight.has_value(); })) {
    warnings.emplace_back("kueue ignores the weight of a queue, since fair sharing is not modelled");
  }
  return warnings;
}

}  // namespace fakefleet::kueue
