#pragma once

#include <cstdint>
#include <optional>

#include "models/core/time.h"
#include "models/scenario/workload.h"

namespace fakefleet {

// The demand of jobs that keep arriving. Only that can overload a cluster: a batch or a burst is worked off, however
// large it is.
class SustainedLoad {
 public:
  // Once for each job, in the order of time.
  void Arrived(const Workload& workload, SimTime now);
  // Once for each job that asks for GPU time, in any order.
  void Asked(const Workload& workload, SimTime submitted, double gpus, double seconds);

  // When the last job that is not part of a batch arrived, or else time 0.
  [[nodiscard]] SimTime last_arrival() const { return last_; }
  // The GPUs that the stream would keep busy. Null unless it lasts for ten times its mean job, or until a run that
  // `leaves_jobs` ends.
  [[nodiscard]] std::optional<double> Gpus(SimTime end, bool leaves_jobs) const;

 private:
  SimTime first_{}, last_{};
  std::uint64_t instants_ = 0;
  double jobs_ = 0, seconds_ = 0, gpu_seconds_ = 0;
};

}  // namespace fakefleet
