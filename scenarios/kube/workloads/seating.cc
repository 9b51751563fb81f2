#include "scenarios/kube/workloads/seating.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fakefleet {
namespace {

constexpr auto kIndexLabels =
    std::to_array<std::string_view>({"apps.kubernetes.io/pod-index", "batch.kubernetes.io/job-completion-index",
                                     "training.kubeflow.org/replica-index", "volcano.sh/task-index"});

const PodTemplate& PodOf(const Workload& pod) { return *pod.job->roles.front().pod; }

// The number with which `text` starts, if a dash or nothing follows it.
std::optional<std::uint32_t> LeadingNumber(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find('-'));
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return error == std::errc{} && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

// What follows the role's part of a pod's name, if the name has that part.
std::optional<std::string_view> AfterRole(std::string_view name, std::string_view job, const Role& role) {
  if (!name.starts_with(job) || !name.substr(job.size()).starts_with(role.suffix)) return std::nullopt;
  name.remove_prefix(job.size() + role.suffix.size());
  if (name.empty()) return name;
  return name.starts_with('-') ? std::optional(name.substr(1)) : std::nullopt;
}

// The DaemonSet controller pins each pod to its node by affinity.
std::string PinnedNode(const PodTemplate& pod) {
  for (const NodeSelectorTerm& term : pod.node_affinity.required) {
    for (const Requirement& field : term.fields) {
      if (field.op == SelectorOperator::kIn && field.values.size() == 1) return field.values.front();
    }
  }
  return {};
}

class Seats {
 public:
  explicit Seats(const Workload& owner) : owner_(owner), job_(*owner.job), lowest_free_(job_.roles.size()) {}

  // Returns false if the pod states no seat, or one that is taken.
  bool TakeStated(Workload& pod) {
    const std::vector<std::uint32_t> roles = RolesOf(pod);
    if (roles.size() != 1) return false;
    const std::uint32_t role = roles.front();
    const std::optional<std::uint32_t> replica = StatedReplica(pod, job_.roles[role]);
    const std::uint32_t limit = job_.completions().value_or(job_.groups_at_once()) * job_.roles[role].replicas;
    return replica && *replica < limit && Take(pod, role, *replica);
  }

  void TakeLowestFree(Workload& pod) {
    for (const std::uint32_t role : RolesOf(pod)) {
      std::uint32_t& replica = lowest_free_[role];
      while (taken_.contains({role, replica})) ++replica;
      const bool has_room = job_.groups || replica < job_.roles[role].replicas;
      if (has_room && Take(pod, role, replica)) return;
    }
  }

 private:
  // Those that it may have: by its name, else by its labels, else any.
  [[nodiscard]] std::vector<std::uint32_t> RolesOf(const Workload& pod) const {
    std::optional<std::uint32_t> named;
    std::vector<std::uint32_t> labelled, all;
    for (std::uint32_t index = 0; index < job_.roles.size(); ++index) {
      const Role& role = job_.roles[index];
      if (AfterRole(pod.name, owner_.name, role) && (!named || role.suffix.size() > job_.roles[*named].suffix.size())) {
        named = index;
      }
    }
    if (named) return {*named};
    for (std::uint32_t index = 0; index < job_.roles.size(); ++index) {
      all.push_back(index);
      if (std::ranges::includes(PodOf(pod).labels, job_.roles[index].pod->labels)) labelled.push_back(index);
    }
    return labelled.empty() ? all : labelled;
  }

  [[nodiscard]] std::optional<std::uint32_t> StatedReplica(const Workload& pod, const Role& role) const {
    if (!role.indexed) return 0;
    if (const auto number = LeadingNumber(AfterRole(pod.name, owner_.name, role).value_or(""))) return number;
    for (const std::string_view key : kIndexLabels) {
      if (const auto value = FindLabel(PodOf(pod).labels, key)) return LeadingNumber(*value);
    }
    return std::nullopt;
  }

  bool Take(Workload& pod, std::uint32_t role, std::uint32_t replica) {
    // Outside a training job, a finished pod leaves its place to its successor.
    const bool holds_seat = !pod.history.finished || !job_.groups;
    if (holds_seat && !taken_.emplace(role, replica).second) return false;
    pod.adoption = {.owner = owner_.job, .role = role, .replica = replica};
    if (job_.is_per_node() && PodOf(pod).node_name.empty()) pod.adoption->node = PinnedNode(PodOf(pod));
    return true;
  }

  const Workload& owner_;
  const JobTemplate& job_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> taken_;
  std::vector<std::uint32_t> lowest_free_;  // By role; no lower replica is free.
};

}  // namespace

void SeatPods(Workload& owner, std::span<Workload* const> pods) {
  Seats seats(owner);
  // The pods that still hold something choose first.
  for (const bool finished : {false, true}) {
    std::vector<Workload*> unseated;
    for (Workload* const pod : pods) {
      if (pod->history.finished.has_value() == finished && !seats.TakeStated(*pod)) unseated.push_back(pod);
    }
    for (Workload* const pod : unseated) seats.TakeLowestFree(*pod);
  }
  // A job that has pods has been submitted, whatever its annotation says.
  for (Workload* const pod : pods) {
    if (pod->adoption) pod->start = owner.start = SimTime{};
  }
}

}  // namespace fakefleet
