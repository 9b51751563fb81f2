#pragma once

#include <cstdint>

#include "models/core/ids.h"
#include "models/core/time.h"
#include "sim/cluster/pod.h"

namespace fakefleet {

// A job owns the progress; its pods are attempts.
struct Job {
  JobSeriesId series{};
  std::uint32_t copy = 0;
  std::uint32_t attempt = 0;  // Unique in the run while the job works, else 0, so that a stale timer does nothing.
  std::uint32_t restarts = 0;
  PodId pod = kNo<PodId>;
  bool is_live = false;
  SimTime submitted{}, started = kNever;
  Duration duration{};
};

using JobTable = SlotTable<JobId, Job>;

}  // namespace fakefleet
