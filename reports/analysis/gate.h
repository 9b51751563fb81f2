#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/scenario/target.h"
#include "reports/analysis/demand.h"
#include "reports/analysis/statistics.h"

// Whether the arms of a comparison are no worse than its baseline. docs/compare.md gives the rules.
namespace fakefleet {

// Those up to kNoise pass.
enum class GateVerdict : std::uint8_t {
  kNoWorse,
  kWithinMargin,
  kNoise,  // It is worse by more than the margin, but its interval holds zero.
  kWorse,
  kUndone,  // It leaves more work undone than the baseline, which the metric does not show in full.
  kUnmeasured,
  kNoSuchJobs,  // The filter matches none of the baseline's.
};

// For --json.
std::string_view Name(GateVerdict verdict);

// One tolerance under one arm.
struct GateCheck {
  std::size_t tolerance = 0, arm = 0;
  GateVerdict verdict{};
  std::optional<double> mean, baseline_mean;  // Over the seeds that measured it.
  std::optional<MeanEstimate> worse_by;       // Paired by seed. Below 0, the arm is better.
  double margin = 0;                          // In the metric's unit.
  double undone = 0, baseline_undone = 0;     // Mean numbers of jobs.
  bool is_open = false;                       // More seeds may change the verdict.

  [[nodiscard]] bool passes() const { return verdict <= GateVerdict::kNoise; }
};

// What one run says of one tolerance.
struct GateReading {
  struct Work {
    double undone = 0, all = 0;
  };
  std::optional<double> value;
  Work jobs,
      gpus;  // Of the jobs that match. For a wait, those still queued are undone; else all that did not complete.
  bool is_cut_short = false;
};

// The readings are in the order of their seeds, of which there is at least one.
GateCheck CheckTolerance(const Tolerance& tolerance, std::span<const GateReading> arm,
                         std::span<const GateReading> baseline, std::size_t looks);

// Gathers the readings of a comparison's runs.
class Gate {
 public:
  // The tolerances must outlive it.
  Gate(std::span<const Tolerance> tolerances, std::size_t arms)
      : tolerances_(tolerances), readings_(tolerances.size(), std::vector<std::vector<GateReading>>(arms)) {}

  // For each arm, in the order of the seeds. Arm 0 is the baseline.
  void Add(std::size_t arm, const StoredRun& run, const JobOutcomes& outcomes, const RunDemand& demand);
  [[nodiscard]] std::vector<GateCheck> Check(std::size_t looks) const;

 private:
  std::span<const Tolerance> tolerances_;
  std::vector<std::vector<std::vector<GateReading>>> readings_;  // By tolerance, arm and seed.
};

}  // namespace fakefleet
