#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "models/core/amount.h"
#include "models/core/ids.h"
#include "models/core/time.h"
#include "sim/cluster/gpu_shares.h"
#include "sim/cluster/pod.h"

namespace fakefleet {

// What a job still waits for; see Demand.
enum class DemandId : std::uint32_t {};

enum class JobStage : std::uint8_t {
  kVacant,
  kActive,
  kRequeuing,  // Its pods are going, and then it starts afresh.
  kAbandoned,  // Its controller replaces no more pods.
  kEnded,      // Only workers that were left running remain.
};

// The pods of a group, role after role, with kNo for each that does not exist. One pod needs no memory of its own.
class GroupPods {
 public:
  void Resize(std::uint32_t size) {
    size_ = size;
    if (size <= 1) return;
    many_ = std::make_unique_for_overwrite<PodId[]>(size);
    std::fill_n(many_.get(), size, kNo<PodId>);
  }
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] const PodId* begin() const { return size_ <= 1 ? &one_ : many_.get(); }
  [[nodiscard]] const PodId* end() const { return begin() + size_; }
  [[nodiscard]] PodId operator[](std::uint32_t position) const { return begin()[position]; }
  void Set(std::uint32_t position, PodId pod) { (size_ <= 1 ? one_ : many_[position]) = pod; }

 private:
  std::unique_ptr<PodId[]> many_;
  PodId one_ = kNo<PodId>;
  std::uint32_t size_ = 0;
};

// How far a job's work has come. Only Work changes it. Work is measured in time at full speed.
struct JobProgress {
  Duration unsaved_useful{}, unsaved_slowdown{};  // Spent on `gpus` since the last checkpoint.
  SimTime since = kNever;  // When `done` and `ran` were brought up to date; kNever if it is not working.
  Duration done{}, ran{};  // `ran` is time spent working, whether or not the work was kept.
  double speed = 1;
  GpuShares gpus;
  std::uint32_t attempt = 0;  // Changes whenever the finish moves, so that a stale timer does nothing.
};

// A group of pods and its progress; the pods are attempts. Most jobs are one group. Where a template has `groups`, the
// job that the user submitted has no pods, and is the parent of a Job for each group. This fills three cache lines, all
// of which a finish reads.
struct alignas(PageArena::kAlignment) Job {
  JobSeriesId series{};
  std::uint32_t copy = 0;
  std::uint32_t serial = 0;  // Counts up from 1 in the order of submission.
  JobStage stage = JobStage::kVacant;
  bool demand_is_stale = false;
  bool is_surplus = false;       // A group for an adopted pod that is not to be replaced.
  bool was_interrupted = false;  // It was working when it lost a pod that has not yet been replaced.
  DemandId demand = kNo<DemandId>;
  JobId parent = kNo<JobId>;
  std::uint32_t index = 0;  // Among its parent's groups. With one for each node, it is the node.

  std::uint32_t existing = 0, running = 0;  // Of its pods.
  std::uint32_t restarts = 0, retries_used = 0;
  std::uint16_t failures_in_a_row = 0, fruitless_restarts = 0;
  std::uint32_t nodes = 0, racks = 0;  // When it last started.
  GroupPods pods;
  SimTime submitted{}, started = kNever;
  Duration duration{};
  Duration estimate = kForever;  // How long a scheduler is told that it will run.
  double throughput = 0;         // At full speed; 0 without a profile.
  JobProgress progress;

  [[nodiscard]] bool is_working() const { return progress.since != kNever; }
  [[nodiscard]] Duration Done(SimTime now) const {
    if (!is_working()) return progress.done;
    const Duration elapsed = now - progress.since;
    return std::min(duration,
                    progress.done + (progress.speed == 1 ? elapsed : FromSeconds(Seconds(elapsed) * progress.speed)));
  }
  [[nodiscard]] Duration Remaining(SimTime now) const { return duration == kForever ? kForever : duration - Done(now); }
};

using JobTable = SlotTable<JobId, Job>;

}  // namespace fakefleet
