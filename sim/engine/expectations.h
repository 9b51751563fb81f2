#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/results/run_result.h"
#include "sim/ledger/job_statistics.h"
#include "sim/ledger/journal.h"

namespace fakefleet {

// Holds a run to its scenario's `expect`. Targets and jobs are left as missed, for whoever reads the records to judge.
class Expectations {
 public:
  // Both must outlive it, and it must outlive the run.
  Expectations(const std::vector<Expectation>& expected, Journal& journal);
  Expectations(const Expectations&) = delete;
  Expectations& operator=(const Expectations&) = delete;

  // Unless the run had a set length, it ended because nothing more could happen.
  [[nodiscard]] std::vector<ExpectationResult> Check(const Metrics& metrics, OpenJobs open, bool had_set_length) const;

 private:
  const std::vector<Expectation>& expected_;
  struct LastPod {
    SimTime submitted{};
    std::optional<PodStatus> status;
  };
  std::map<std::string, LastPod> watched_;
};

}  // namespace fakefleet
