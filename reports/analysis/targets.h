#pragma once

#include <optional>
#include <span>
#include <string>

#include "models/scenario/workload.h"
#include "reports/analysis/job_groups.h"

namespace fakefleet {

struct TargetOutcome {
  std::optional<double> value;  // Absent if the run does not tell; `why` then says why not.
  std::string why;
  bool met = false, matches_jobs = true;
  double gap = 0;  // How far it is from the bound, as a part of the bound. 0 if it is met.
};

// For a run that has none of the jobs that a target is about.
TargetOutcome NoJobMatches();

bool Matches(std::span<const Target::Filter> filters, const JobKind& kind);

// Whether its jobs have a duration or fixed work.
bool IsFinite(const Workload& workload);

// `is_cut_short`: the run ended while jobs were arriving, so some have had no time to start.
TargetOutcome OutcomeOf(const Target& target, const Metrics& metrics, const JobOutcomes& jobs, bool is_cut_short);

}  // namespace fakefleet
