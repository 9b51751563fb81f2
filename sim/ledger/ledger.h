#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/results/metrics.h"
#include "models/results/records.h"
#include "sim/cluster/gpu_time.h"
#include "sim/ledger/time_series.h"

namespace fakefleet {

// What waiting jobs ask for, by why they wait.
struct Wanted {
  GpuShare would_fit, would_fit_by_gpus, all;
  bool operator==(const Wanted&) const = default;
};

// The GPUs that do not work, by account.
struct UnworkedGpus {
  GpuShare held, down, policy, stranded, fragmented, no_demand;
};

// How things stand at one instant.
struct Levels {
  GpuShare gpus;
  GpuShare gpus_allocated;  // Held by pods that are bound.
  GpuShare gpus_working;    // The part of that whose jobs work.
  GpuShare gpus_assumed;    // Booked for pods that are not yet bound.
  GpuShare gpus_down;       // Failed or drained, and held by nobody.
  Wanted wanted;
  std::int64_t pods_pending = 0, pods_running = 0;

  [[nodiscard]] GpuShare Idle() const { return std::max(GpuShare{}, gpus - gpus_allocated - gpus_assumed - gpus_down); }
  [[nodiscard]] UnworkedGpus Unworked() const {
    GpuShare left = gpus - gpus_working;
    const auto take = [&left](GpuShare most) {
      const GpuShare share = std::min(left, most);
      left -= share;
      return share;
    };
    return {.held = take(gpus_allocated - gpus_working + gpus_assumed),
            .down = take(gpus_down),
            .policy = take(wanted.would_fit),
            .stranded = take(wanted.would_fit_by_gpus),
            .fragmented = take(wanted.all - wanted.would_fit - wanted.would_fit_by_gpus),
            .no_demand = left};
  }
};

// Keeps GPU time, in integers, so that every tick of every card is in exactly one account; and the time series.
class Ledger {
 public:
  explicit Ledger(SimTime warm);

  [[nodiscard]] const Levels& levels() const { return levels_; }
  // Accounts for the time up to `now`, so that the levels can be changed.
  Levels& LevelsAt(SimTime now) {
    if (now != accounted_) Account(now);
    return levels_;
  }
  [[nodiscard]] SimTime accounted() const { return accounted_; }

  // The part of a span that lies after the warmup.
  [[nodiscard]] Duration Counted(SimTime from, SimTime to) const { return std::max(to, warm_) - std::max(from, warm_); }
  // What time spent working came to is known only later, and is booked through these.
  void Keep(GpuTime useful, GpuTime slowdown) {
    useful_ += useful;
    slowdown_ += slowdown;
  }
  void Lose(GpuTime time) { lost_ += time; }

  // Checks that no account is negative and no share is above 1. For `--verify`.
  void Audit() const;
  // Requires that all time spent working has been kept or lost.
  void Report(Metrics& metrics, Recorder& recorder) const;

 private:
  void Account(SimTime now);
  [[nodiscard]] std::array<double, 6> Sampled() const;

  SimTime warm_;
  SimTime accounted_{};
  Levels levels_;
  GpuTime total_ = 0, allocated_ = 0, worked_ = 0;
  GpuTime useful_ = 0, slowdown_ = 0, lost_ = 0, held_ = 0, down_ = 0;
  GpuTime policy_ = 0, stranded_ = 0, fragmented_ = 0, no_demand_ = 0;
  TimeSeries series_;
};

}  // namespace fakefleet
