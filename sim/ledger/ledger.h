#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/results/records.h"
#include "models/results/run_result.h"
#include "sim/cluster/gpu_resources.h"
#include "sim/cluster/gpu_time.h"
#include "sim/ledger/time_series.h"

namespace fakefleet {

// What waiting jobs ask for, by why they wait.
struct Wanted {
  GpuShares would_fit, would_fit_by_gpus, all;
  bool operator==(const Wanted&) const = default;
};

// The GPUs that do not work, by account.
struct UnworkedGpus {
  GpuShare held, down, policy, stranded, fragmented, no_demand;
};

// How things stand at one instant.
struct Levels {
  GpuShares gpus;
  GpuShares gpus_allocated;  // Held by pods that are bound.
  GpuShares gpus_working;    // The part of that whose jobs work.
  GpuShares gpus_assumed;    // Booked for pods that are not yet bound.
  GpuShares gpus_down;       // Failed or drained, and held by nobody.
  Wanted wanted;
  std::int64_t pods_pending = 0, pods_running = 0;

  [[nodiscard]] GpuShare Idle(GpuResourceId of) const {
    return std::max(GpuShare{}, gpus[of] - gpus_allocated[of] - gpus_assumed[of] - gpus_down[of]);
  }
  [[nodiscard]] UnworkedGpus Unworked(GpuResourceId of) const {
    GpuShare left = gpus[of] - gpus_working[of];
    const auto take = [&left](GpuShare most) {
      const GpuShare share = std::min(left, most);
      left -= share;
      return share;
    };
    return {.held = take(gpus_allocated[of] - gpus_working[of] + gpus_assumed[of]),
            .down = take(gpus_down[of]),
            .policy = take(wanted.would_fit[of]),
            .stranded = take(wanted.would_fit_by_gpus[of]),
            .fragmented = take(wanted.all[of] - wanted.would_fit[of] - wanted.would_fit_by_gpus[of]),
            .no_demand = left};
  }
};

// Keeps GPU time, in integers, so that every tick of every card is in exactly one account of one resource; and the time
// series.
class Ledger {
 public:
  // The resources must outlive it.
  Ledger(const GpuResources& resources, SimTime warm);

  [[nodiscard]] const Levels& levels() const { return levels_; }
  // Accounts for the time up to `now`, so that the levels can be changed.
  Levels& LevelsAt(SimTime now) {
    if (now != accounted_) Account(now);
    return levels_;
  }
  [[nodiscard]] SimTime accounted() const { return accounted_; }
  // What the load on each resource is a share of: what jobs can use of it now, or if it has none any more, the most
  // that it had.
  [[nodiscard]] GpuShares GpusForLoad() const;

  // The part of a span that lies after the warmup.
  [[nodiscard]] Duration Counted(SimTime from, SimTime to) const { return std::max(to, warm_) - std::max(from, warm_); }
  // What time spent working came to is known only later, and is booked through these.
  void Keep(const GpuShares& gpus, Duration useful, Duration slowdown) {
    gpus.ForEach([&](GpuResourceId resource, GpuShare share) {
      Book& book = books_.Reach(resource);
      book.useful += share * useful;
      book.slowdown += share * slowdown;
    });
  }
  void Lose(const GpuShares& gpus, Duration time) {
    gpus.ForEach([&](GpuResourceId resource, GpuShare share) { books_.Reach(resource).lost += share * time; });
  }

  // Checks that no account is negative, no share is above 1, and each resource's accounts add up. For `--verify`.
  void Audit() const;
  // `result.resources` must be in the order of their ids. Requires that all time spent working has been kept or lost.
  void Report(RunResult& result, Recorder& recorder);

 private:
  struct Book {
    GpuTime total = 0, allocated = 0, worked = 0;
    GpuTime useful = 0, slowdown = 0, lost = 0, held = 0, down = 0;
    GpuTime policy = 0, stranded = 0, fragmented = 0, no_demand = 0;
  };
  using Sample = std::array<double, 6>;

  void Account(SimTime now);
  void OpenBooks();
  // Of all resources if there is none.
  [[nodiscard]] Sample Sampled(std::optional<GpuResourceId> resource) const;
  void Report(const Book& book, GpuShare gpus, GpuShare allocated, Metrics& metrics) const;

  const GpuResources& resources_;
  SimTime warm_;
  SimTime accounted_{};
  Levels levels_;
  IdVector<GpuResourceId, Book> books_;
  std::size_t books_opened_ = 0;
  GpuShares most_gpus_;  // Kept only once there are several resources.
  TimeSeries series_;
  IdVector<GpuResourceId, TimeSeries> series_by_resource_;  // Likewise.
};

}  // namespace fakefleet
