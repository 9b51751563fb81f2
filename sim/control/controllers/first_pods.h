#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "sim/control/run_context.h"

namespace fakefleet {

// The pods that each job has at once if it is admitted and there is room, for `render`.
class FirstPods {
 public:
  using Replica = std::pair<PodSeriesId, std::uint32_t>;

  explicit FirstPods(const RunContext& context);
  // Without those for which the job adopts a dumped pod, since that is a job series of its own.
  [[nodiscard]] std::vector<Replica> Of(JobSeriesId id) const;

 private:
  RunContext context_;
  std::map<JobSeriesId, std::multiset<Replica>> adopted_;
};

}  // namespace fakefleet
