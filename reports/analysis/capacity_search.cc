#include <iterator>

#include "reports/analysis/capacity.h"

namespace fakefleet {
namespace {

// Bisects once for each round, starting from the values that the round before left on either side of the answer. So
// only values near it get many seeds, and one that was lucky or unlucky early is tried again.
class CapacitySearch {
 public:
  CapacitySearch(const CapacityQuestion& question, const CapacityPoints& points, const CapacityProbe& probe)
      : question_(question), points_(points), probe_(probe) {}

  void Run() {
    Open({question_.low, question_.high});
    for (round_ = 0; round_ < question_.rounds.size(); ++round_) {
      Narrow();
      const std::optional<std::int64_t> nearest = NearestMiss(question_, points_);
      if (nearest && Try(*nearest)) Narrow();
    }
    round_ = question_.rounds.size() - 1;
    const std::optional<std::int64_t> answer = SmallestPassing(points_);
    if (!answer) return;
    FindSureValue(*answer);
    if (*answer < question_.high) Open({*answer + 1});
  }

 private:
  // Gives values their first round. This and Try say whether anything was run.
  bool Open(std::vector<std::int64_t> values) {
    std::erase_if(values, [this](std::int64_t value) { return !rounds_done_.try_emplace(value, 1).second; });
    if (!values.empty()) probe_(values, question_.rounds.front());
    return !values.empty();
  }

  // Adds rounds, up to the present one, until the value's verdict is sure.
  bool Try(std::int64_t value) {
    bool has_run = Open({value});
    for (std::size_t& done = rounds_done_[value]; done <= round_; ++done) {
      const auto point = points_.find(value);
      const bool has_failed = point == points_.end() || point->second.seeds < question_.rounds[done - 1];
      if (has_failed || point->second.is_sure) break;
      probe_({value}, question_.rounds[done]);
      has_run = true;
    }
    return has_run;
  }

  void Narrow() {
    while (Step()) {
    }
  }

  bool Step() {
    const std::optional<std::int64_t> good = SmallestPassing(points_);
    if (!good) return Try(question_.high) || LookInside();
    if (Try(*good)) return true;
    if (*good > question_.low) {
      const std::int64_t bad = std::prev(rounds_done_.find(*good))->first;
      if (Try(bad)) return true;
      if (*good - bad > 1) return Try(bad + ((*good - bad) / 2));
    }
    const CapacityPoint& point = points_.at(*good);
    return point.misses > 0 && !point.is_sure && *good < question_.high && Try(*good + 1);
  }

  // Targets may pull both ways, as a wait and an allocation do. Those that the top of the range meets say where the
  // passing values start; failing that, the range is sampled.
  bool LookInside() {
    constexpr std::int64_t kSteps = 16;
    if (!points_.contains(question_.high)) return false;
    bool has_run = false;
    for (std::int64_t bad = question_.low, good = question_.high; good - bad > 1;) {
      const std::int64_t middle = bad + ((good - bad) / 2);
      has_run = Open({middle}) || has_run;
      (IsAsGoodAsTheTop(middle) ? good : bad) = middle;
    }
    if (SmallestPassing(points_)) return has_run;
    std::vector<std::int64_t> values;
    for (std::int64_t step = 1; step < kSteps; ++step) {
      values.push_back(question_.low + ((question_.high - question_.low) * step / kSteps));
    }
    return Open(values) || has_run;
  }

  [[nodiscard]] bool IsAsGoodAsTheTop(std::int64_t value) const {
    if (!points_.contains(value)) return false;
    const CapacityPoint &point = points_.at(value), &top = points_.at(question_.high);
    for (std::size_t i = 0; i < question_.targets.size(); ++i) {
      if (OutcomeAtRisk(question_, top, i).met && !OutcomeAtRisk(question_, point, i).met) return false;
    }
    return !point.is_overloaded || top.is_overloaded;
  }

  // An answer that is too close to call comes with a value that is not. Those that bisection left above it lie at
  // doubling distances, and only the promising ones are worth more seeds.
  void FindSureValue(std::int64_t answer) {
    for (auto entry = points_.find(answer); entry != points_.end(); ++entry) {
      const auto& [value, point] = *entry;
      if (2 * point.misses <= question_.Allowance(point.trials)) Try(value);
      if (point.passes && point.is_sure) return;
    }
  }

  const CapacityQuestion& question_;
  const CapacityPoints& points_;
  const CapacityProbe& probe_;
  std::size_t round_ = 0;
  std::map<std::int64_t, std::size_t> rounds_done_;
};

}  // namespace

void SearchCapacity(const CapacityQuestion& question, const CapacityPoints& points, const CapacityProbe& probe) {
  CapacitySearch(question, points, probe).Run();
}

}  // namespace fakefleet
