#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "models/scenario/job_template.h"
#include "sim/cluster/pod.h"
#include "sim/cluster/racks.h"

namespace fakefleet {

// The groups of one job: which exist, how the others ended, and what its rules make of that.
class GroupSet {
 public:
  // The rules must outlive it.
  explicit GroupSet(const Groups& rules) : rules_(rules), successes_by_rule_(rules.success_rules.size()) {}

  void Add(std::uint32_t index, JobId group) {
    live_[index] = group;
    SetReady(index, false);
  }
  void Remove(std::uint32_t index) {
    live_.erase(index);
    unready_.erase(index);
  }
  // Whether it has run for as long as the groups after it must wait.
  void SetReady(std::uint32_t index, bool is_ready) {
    if (is_ready) {
      unready_.erase(index);
    } else if (rules_.in_order) {
      unready_.insert(index);
    }
  }
  void CountSuccess(std::uint32_t index) {
    ++succeeded_;
    const auto holds_it = [index](IndexRange range) { return range.first <= index && index <= range.last; };
    for (std::size_t rule = 0; rule < successes_by_rule_.size(); ++rule) {
      if (std::ranges::any_of(rules_.success_rules[rule].indexes, holds_it)) ++successes_by_rule_[rule];
    }
  }
  void CountFailure() { ++failed_; }

  // How many more groups it should have now. Negative if it has too many.
  [[nodiscard]] std::int64_t shortfall() const {
    const std::int64_t left = std::int64_t{rules_.completions.value_or(rules_.at_once)} - succeeded_ - failed_;
    return std::min<std::int64_t>(rules_.at_once, left) - std::ssize(live_);
  }
  // The index of a group that is to be created now, if there is one. Not for a job with a group on each node.
  std::optional<std::uint32_t> TakeNextIndex() {
    if (shortfall() <= 0 || is_drained()) return std::nullopt;
    while (live_.contains(next_index_)) ++next_index_;
    return IsInTurn(next_index_) ? std::optional(next_index_++) : std::nullopt;
  }
  // Whether the order of the groups lets this one have its pods.
  [[nodiscard]] bool IsInTurn(std::uint32_t index) const { return unready_.empty() || index <= *unready_.begin(); }
  // The group that holds up those after it, or kNo.
  [[nodiscard]] JobId first_unready() const { return unready_.empty() ? kNo<JobId> : live_.at(*unready_.begin()); }
  [[nodiscard]] bool is_drained() const {
    return rules_.work_queue == WorkQueue::kDrained || (rules_.work_queue == WorkQueue::kOpen && succeeded_ > 0);
  }

  [[nodiscard]] const std::map<std::uint32_t, JobId>& live() const { return live_; }  // By index.
  [[nodiscard]] std::int64_t live_or_succeeded() const { return std::ssize(live_) + succeeded_; }
  [[nodiscard]] std::uint32_t failed() const { return failed_; }
  [[nodiscard]] bool has_all_completions() const {
    if (is_drained()) return live_.empty();
    return rules_.completions && succeeded_ + failed_ >= *rules_.completions;
  }
  [[nodiscard]] bool meets_a_success_rule() const {
    return !std::ranges::equal(successes_by_rule_, rules_.success_rules, std::less{}, {}, &SuccessRule::count);
  }

  // Where any of its groups has run.
  std::set<NodeId> nodes;
  std::set<RackId> racks;

 private:
  const Groups& rules_;
  std::map<std::uint32_t, JobId> live_;
  std::uint32_t next_index_ = 0, succeeded_ = 0, failed_ = 0;
  std::set<std::uint32_t> unready_;  // Empty unless the groups go in order.
  std::vector<std::uint32_t> successes_by_rule_;
};

}  // namespace fakefleet
