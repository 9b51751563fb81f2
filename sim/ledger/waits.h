#pragma once

#include <cstdint>
#include <optional>

#include "sim/cluster/job.h"
#include "sim/core/event_loop.h"
#include "sim/core/prefetch.h"

namespace fakefleet {

// Adds up the time that each job is queued. A job with groups is queued while any of them is.
class Waits {
 public:
  // Both must outlive it.
  Waits(const JobTable& jobs, const EventLoop& loop) : jobs_(jobs), loop_(loop) {}

  // For each new job or group, since ids are given out again.
  void Open(JobId id) { clocks_.Reach(id) = {}; }
  // It lacks a pod that a scheduler must place. Calling this, or End, twice in a row does no harm.
  void Begin(JobId id);
  // All its pods run, or it has ended.
  void End(JobId id);

  void PrefetchClock(JobId id) const { Prefetch(clocks_[id]); }

  [[nodiscard]] bool IsQueued(JobId id) const { return clocks_[id].queued > 0; }
  // Up to now. Absent if it has never been queued, as is so for one whose pods were placed before the start.
  [[nodiscard]] std::optional<Duration> Of(JobId id) const;

 private:
  struct Clock {
    Duration waited{};         // While it runs, less the time at which it was set going.
    std::uint32_t queued = 0;  // The job itself, or its groups.
    bool is_queued = false, was_queued = false;
  };

  Clock& ClockOfWhole(JobId id) { return clocks_[jobs_[id].parent == kNo<JobId> ? id : jobs_[id].parent]; }

  const JobTable& jobs_;
  const EventLoop& loop_;
  IdVector<JobId, Clock> clocks_;
};

}  // namespace fakefleet
