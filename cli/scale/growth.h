#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/sweep/cases.h"

namespace fakefleet {

struct Growth {
  std::vector<std::string> settings;
  std::set<std::string> fixed;  // Workloads that no setting can grow.
  bool grows_anything = false;
};

// What makes `factor` times the work of `scenario`, which is the input with `settings`.
Growth GrowWorkloads(const SweepInput& input, const std::vector<std::string>& settings, const Scenario& scenario,
                     double factor);

// Whether the workload is stated as a share of the cluster's GPUs.
bool GrowsWithCluster(const Workload& workload);

}  // namespace fakefleet
