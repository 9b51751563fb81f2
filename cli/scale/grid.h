#pragma once

#include <string>
#include <vector>

#include "cli/scale/flags.h"
#include "cli/sweep/cases.h"
#include "reports/analysis/scaling.h"

namespace fakefleet {

// The cases of `scale`: those that its flags list, and any other on the same curves.
class ScaleGrid {
 public:
  // Throws UsageError.
  explicit ScaleGrid(const Arguments& arguments);

  [[nodiscard]] const ScalingQuestion& question() const { return question_; }
  // Every arm at every combination of the values, numbered.
  [[nodiscard]] std::vector<SweepCase> Cases() const;
  // Requires the name of one of its arms.
  [[nodiscard]] SweepCase CaseAt(const std::string& arm, const GridPoint& point) const;

 private:
  std::vector<Varied> varied_;
  std::vector<SweepCase> arms_;
  ScalingQuestion question_;
  double first_size_ = 1;  // With which the workloads go as they are written.
};

// Counting those that an event adds later.
double NodesOf(const Scenario& scenario);

}  // namespace fakefleet
