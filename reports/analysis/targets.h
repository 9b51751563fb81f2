#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/analysis/job_groups.h"

namespace fakefleet {

enum class Relation : std::uint8_t { kAtMost, kAtLeast, kEqual, kBelow, kAbove };

// `wait_p95_s{gpus>=64}<=3600`
struct Target {
  struct Filter {
    std::string field;  // gpus, queue, namespace or workload
    Relation relation = Relation::kEqual;
    double gpus = 0;
    std::string name;
  };
  std::string text;
  Metric metric{};
  std::vector<Filter> filters;
  Relation relation = Relation::kAtMost;
  double bound = 0;
};

struct TargetOutcome {
  std::optional<double> value;  // Absent if the run does not tell; `why` then says why not.
  std::string why;
  bool met = false, matches_jobs = true;
  double gap = 0;  // How far it is from the bound, as a part of the bound. 0 if it is met.
};

// For a run that has none of the jobs that a target is about.
TargetOutcome NoJobMatches();

// `is_cut_short`: the run ended while jobs were arriving, so some have had no time to start. The jobs of
// `finite_workloads` are meant to end.
TargetOutcome OutcomeOf(const Target& target, const Metrics& metrics, const JobOutcomes& jobs, bool is_cut_short,
                        const std::set<std::string>& finite_workloads);

}  // namespace fakefleet
