#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/scenario/scenario.h"
#include "sim/cluster/job.h"

namespace fakefleet {

struct PodSeries;

// The PodDisruptionBudgets of a run: how many pods each can spare, kept up as pods come, become Ready and go.
class Budgets {
 public:
  // Both must outlive it.
  Budgets(const Scenario& scenario, const Pods& pods);

  // If so, none of the next three need be called.
  [[nodiscard]] bool empty() const { return budgets_.empty(); }
  // For every new pod. `rules` are those of its job.
  void Add(PodId id, const PodSeries& series, const Job& job, const JobTemplate& rules);
  void SetReady(PodId id, bool is_ready, SimTime now);
  void Remove(PodId id);
  // Calls the handler whenever a budget may allow more than before. It should leave any action for later.
  void OnRelief(std::function<void()> handler) { on_relief_.push_back(std::move(handler)); }

  // For preemption: whether any budget has selected a pod of lower priority.
  [[nodiscard]] bool GuardPodBelow(std::int32_t priority) const { return lowest_priority_ < priority; }
  // Each pod in turn spends one from its budgets. Those that overspend move to the front; returns their number.
  std::size_t PutViolatingFirst(std::vector<PodId>& pods) const;

  // Whether the eviction API would let all these pods go at once.
  [[nodiscard]] bool AllowEviction(std::span<const PodId> pods) const;
  // NAMESPACE/NAME of the pod's first budget. Requires that it has one.
  [[nodiscard]] std::string NameFor(PodId id) const;
  // For a pod that it would not let go: which budget refuses, why, and what to do.
  [[nodiscard]] std::string WhyRefused(PodId id) const;
  // Whether it would refuse even with every pod Ready.
  [[nodiscard]] bool AlwaysRefuse(PodId id) const;

  // Call it before a scheduler preempts these pods, which no budget can forbid.
  void NotePreemption(std::span<const PodId> pods);
  // Whether that has ever broken the budget of a pod of this job.
  [[nodiscard]] bool WereBrokenFor(JobSeriesId series, std::uint32_t copy) const {
    return broken_for_.contains({series, copy});
  }

 private:
  using Owner = std::pair<JobSeriesId, std::uint32_t>;  // A job's series and copy.

  struct Budget {
    const DisruptionBudget* spec = nullptr;
    std::map<Owner, std::int64_t> pods_by_owner;
    std::int64_t pods = 0, ready = 0;
    std::int64_t replicas = 0;         // That those owners are to have.
    std::int64_t unscaled_owners = 0;  // With one, the disruption controller cannot work out `replicas`.
    bool has_dumped_pods = false;
    std::int64_t ready_in_dump = 0;  // The part of `ready` that the status already counts.

    [[nodiscard]] bool follows_status() const { return has_dumped_pods && spec->spare_in_dump; }
    [[nodiscard]] std::int64_t Expected() const;
    // The Ready pods beyond those that it needs. Negative if it lacks some.
    [[nodiscard]] std::int64_t Spare() const;
  };
  struct Member {
    std::span<Budget* const> budgets;
    Owner owner;
    std::optional<std::int64_t> replicas;  // Absent if its controller has no `scale` subresource.
    bool is_ready = false, has_labels = false;
    bool is_dumped = false, is_ready_in_dump = false;
  };

  std::span<Budget* const> Selecting(const PodTemplate& pod, std::string_view namespace_name);
  static void Count(const Member& member, int change);
  void NoteRelief(const Member& member) const;

  const Pods& pods_;
  std::multimap<std::string_view, Budget> budgets_;  // By namespace.
  std::map<std::pair<const PodTemplate*, std::string_view>, std::vector<Budget*>> selecting_;
  IdVector<PodId, Member> members_;
  std::int32_t lowest_priority_ = std::numeric_limits<std::int32_t>::max();
  std::vector<std::function<void()>> on_relief_;
  std::set<Owner> broken_for_;
};

}  // namespace fakefleet
