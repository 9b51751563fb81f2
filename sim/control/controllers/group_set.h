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
    ++never_ran_;
  }
  void Remove(std::uint32_t index) { live_.erase(index); }
  // A group runs for the first time. Returns whether all have now run.
  bool CountFirstStart() { return --never_ran_ == 0; }
  void CountSuccess(std::uint32_t index) {
    ++succeeded_;
    const auto holds_it = [index](IndexRange range) { return range.first <= index && index <= range.last; };
    for (std::size_t rule = 0; rule < successes_by_rule_.size(); ++rule) {
      if (std::ranges::any_of(rules_.success_rules[rule].indexes, holds_it)) ++successes_by_rule_[rule];
    }
  }
  void CountFailure() { ++failed_; }

  // The index of a group that is to be created now, if there is one. Not for a job with a group on each node.
  std::optional<std::uint32_t> TakeNextIndex() {
    const bool is_wanted = live_.size() < rules_.at_once &&
                           live_.size() + succeeded_ + failed_ < rules_.completions.value_or(rules_.at_once);
    if (!is_wanted || (rules_.in_order && never_ran_ > 0)) return std::nullopt;
    while (live_.contains(next_index_)) ++next_index_;
    return next_index_++;
  }

  [[nodiscard]] const std::map<std::uint32_t, JobId>& live() const { return live_; }  // By index.
  [[nodiscard]] std::int64_t live_or_succeeded() const { return std::ssize(live_) + succeeded_; }
  [[nodiscard]] std::uint32_t failed() const { return failed_; }
  [[nodiscard]] bool has_all_completions() const {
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
  std::uint32_t next_index_ = 0, succeeded_ = 0, failed_ = 0, never_ran_ = 0;
  std::vector<std::uint32_t> successes_by_rule_;
};

}  // namespace fakefleet
