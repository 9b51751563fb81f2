#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reports/analysis/targets.h"
#include "reports/page/page.h"

namespace fakefleet {

struct CapacityQuestion {
  std::string path;
  std::int64_t low = 0, high = 0;
  std::vector<Target> targets;
  std::vector<std::string> warnings;
};

// One value, over its seeds.
struct CapacityPoint {
  std::size_t seeds = 0;
  double gpus = 0, offered_load = 0;    // The highest of any seed.
  std::string overload;                 // Of any seed.
  std::vector<TargetOutcome> outcomes;  // For each target, the worst seed's.
  bool passes = false;
};
using CapacityPoints = std::map<std::int64_t, CapacityPoint>;

// Adds the values of `runs` that `points` lacks.
void JudgeCapacity(const CapacityQuestion& question, const StoreReader& store, std::span<const StoredRun> runs,
                   CapacityPoints& points);

// Runs these values, and returns all that is known so far. A value whose runs failed is absent.
using CapacityProbe = std::function<const CapacityPoints&(const std::vector<std::int64_t>&)>;
// Probes until the smallest passing value and its neighbours are known, or there seems to be none.
void SearchCapacity(const CapacityQuestion& question, const CapacityProbe& probe);

std::optional<std::int64_t> SmallestPassing(const CapacityPoints& points);
// Absent if a value passes.
std::optional<std::int64_t> NearestMiss(const CapacityPoints& points);

page::Page CapacityPage(const CapacityQuestion& question, const CapacityPoints& points);

}  // namespace fakefleet
