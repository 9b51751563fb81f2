#include "sim/cluster/budgets.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/cluster/catalog.h"

namespace fakefleet {
namespace {

// What a pod's controller adds to the pods that a budget expects.
std::optional<std::int64_t> ReplicasOf(const JobTemplate& job) {
  if (job.has_controller) {
    return job.runs_to_completion() || job.is_per_node() ? std::nullopt
                                                         : std::optional<std::int64_t>(job.pods_at_once());
  }
  const std::string_view kind = std::string_view(job.owner_reference).substr(0, job.owner_reference.find('/'));
  if (kind.empty()) return 0;
  // A controller that the input lacks is taken to want just the pods that it has.
  if (kind == "ReplicaSet" || kind == "StatefulSet" || kind == "ReplicationController") return 1;
  return std::nullopt;
}

}  // namespace

std::int64_t Budgets::Budget::Expected() const {
  if (!spec->counts_replicas()) return spec->min_available ? pods : 0;
  return unscaled_owners > 0 ? 0 : replicas;
}

std::int64_t Budgets::Budget::Spare() const {
  if (follows_status()) return spec->spare_in_dump.value_or(0) + ready - ready_in_dump;
  return Expected() == 0 ? -1 : ready - spec->Desired(Expected());
}

Budgets::Budgets(const Scenario& scenario, const Pods& pods) : pods_(pods) {
  for (const DisruptionBudget& spec : scenario.budgets) budgets_.emplace(spec.namespace_name, Budget{.spec = &spec});
}

std::span<Budgets::Budget* const> Budgets::Selecting(const PodTemplate& pod, std::string_view namespace_name) {
  const auto [entry, is_new] = selecting_.try_emplace({&pod, namespace_name});
  if (!is_new) return entry->second;
  for (auto [each, end] = budgets_.equal_range(namespace_name); each != end; ++each) {
    const std::optional<LabelSelector>& selector = each->second.spec->selector;
    if (!selector || !selector->Matches(pod.labels)) continue;
    entry->second.push_back(&each->second);
    lowest_priority_ = std::min(lowest_priority_, pod.priority);
  }
  return entry->second;
}

void Budgets::Count(const Member& member, int change) {
  for (Budget* const budget : member.budgets) {
    budget->pods += change;
    budget->has_dumped_pods |= member.is_dumped;
    const std::int64_t owned = budget->pods_by_owner[member.owner] += change;
    if (owned == 0) budget->pods_by_owner.erase(member.owner);
    if (owned != (change > 0 ? 1 : 0)) continue;
    budget->replicas += change * member.replicas.value_or(0);
    if (!member.replicas) budget->unscaled_owners += change;
  }
}

void Budgets::Add(PodId id, const PodSeries& series, const Job& job, const JobTemplate& rules) {
  const PodTemplate& pod = *series.pod;
  const bool is_dumped = !pod.node_name.empty() && pods_[id].submitted == SimTime{};
  members_.Reach(id) = {.budgets = Selecting(pod, rules.namespace_name),
                        .owner = {job.series, job.copy},
                        .replicas = ReplicasOf(rules),
                        .has_labels = !pod.labels.empty(),
                        .is_dumped = is_dumped,
                        .is_ready_in_dump = is_dumped && series.dumped == nullptr};
  Count(members_[id], +1);
}

void Budgets::SetReady(PodId id, bool is_ready, SimTime now) {
  Member& member = members_[id];
  if (std::exchange(member.is_ready, is_ready) == is_ready) return;
  for (Budget* const budget : member.budgets) {
    budget->ready += is_ready ? 1 : -1;
    if (is_ready && member.is_ready_in_dump && now == SimTime{}) ++budget->ready_in_dump;
  }
  // A pod that is not Ready may itself be free to go.
  NoteRelief(member);
}

void Budgets::Remove(PodId id) {
  Count(members_[id], -1);
  NoteRelief(members_[id]);
}

void Budgets::NoteRelief(const Member& member) const {
  if (member.budgets.empty()) return;
  for (const auto& handler : on_relief_) handler();
}

std::size_t Budgets::PutViolatingFirst(std::vector<PodId>& pods) const {
  std::map<const Budget*, std::int64_t> spent;
  auto next = pods.begin();
  for (auto pod = pods.begin(); pod != pods.end(); ++pod) {
    bool violates = false;
    for (const Budget* const budget : members_[*pod].budgets) {
      // Unlike the eviction API, the scheduler takes an empty selector, or a pod without labels, to match nothing.
      if (!members_[*pod].has_labels || budget->spec->selector == LabelSelector{}) continue;
      violates |= ++spent[budget] > budget->Spare();
    }
    if (violates) next = std::rotate(next, pod, pod + 1);
  }
  return static_cast<std::size_t>(next - pods.begin());
}

bool Budgets::AllowEviction(std::span<const PodId> pods) const {
  std::map<const Budget*, std::int64_t> spent;
  return empty() || std::ranges::all_of(pods, [&](PodId id) {
           if (id == kNo<PodId>) return true;
           const Member& member = members_[id];
           const bool is_exempt = pods_[id].phase == PodPhase::kPending || pods_[id].state == PodState::kTerminating;
           if (is_exempt || member.budgets.empty()) return true;
           if (member.budgets.size() > 1) return false;
           const Budget& budget = *member.budgets.front();
           if (member.is_ready) return ++spent[&budget] <= budget.Spare();
           const bool needs_none = !budget.follows_status() && budget.spec->Desired(budget.Expected()) == 0;
           return budget.spec->always_evicts_unready || budget.Spare() >= (needs_none ? 1 : 0);
         });
}

bool Budgets::AlwaysRefuse(PodId id) const {
  const Member& member = members_[id];
  const Budget& budget = *member.budgets.front();
  return member.budgets.size() > 1 ||
         (!budget.follows_status() && budget.spec->Desired(budget.Expected()) >= budget.Expected());
}

std::string Budgets::NameFor(PodId id) const {
  const DisruptionBudget& spec = *members_[id].budgets.front()->spec;
  return spec.namespace_name + "/" + spec.name;
}

std::string Budgets::WhyRefused(PodId id) const {
  const std::span<Budget* const> budgets = members_[id].budgets;
  const Budget& budget = *budgets.front();
  const std::string name = NameFor(id);
  if (budgets.size() > 1) {
    return fmt::format("the budgets {} and {} both select it, which the eviction API refuses; keep one", name,
                       budgets[1]->spec->name);
  }
  if (budget.follows_status()) {
    return fmt::format("by its status in the dump, the budget {} has no Ready pod to spare; loosen it, or add replicas",
                       name);
  }
  if (budget.Expected() == 0) {
    return fmt::format("the budget {} allows nothing, since {}; give it a whole number as minAvailable", name,
                       budget.spec->counts_replicas() ? "its pods have no controller that states their replicas"
                                                      : "it states no number");
  }
  return fmt::format("the budget {} needs {} of its pods Ready and has {}; loosen it, or {}", name,
                     budget.spec->Desired(budget.Expected()), budget.ready,
                     AlwaysRefuse(id) ? "run more pods than it needs" : "make room for those that do not run");
}

void Budgets::NotePreemption(std::span<const PodId> pods) {
  if (AllowEviction(pods)) return;
  for (const PodId id : pods) {
    if (id != kNo<PodId>) broken_for_.insert(members_[id].owner);
  }
}

}  // namespace fakefleet
