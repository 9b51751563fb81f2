#pragma once

#include <array>
#include <cstdint>

#include "models/core/amount.h"
#include "models/results/metrics.h"
#include "models/results/records.h"
#include "sim/run/time_series.h"

namespace fakefleet {

// Parts of a card times ticks. A large cluster overflows 64 bits within seconds.
__extension__ using GpuTime = __int128;

inline GpuTime operator*(GpuShare gpus, Duration time) { return GpuTime{gpus.value} * time.count(); }
inline double GpuHours(GpuTime time) {
  return static_cast<double>(time) / static_cast<double>(kWholeCard.value) / 3.6e9;
}

// How things stand at one instant.
struct Levels {
  GpuShare gpus, gpus_allocated;
  std::int64_t pods_pending = 0, pods_running = 0;
};

// Keeps GPU time, in integers, and the time series.
class Ledger {
 public:
  explicit Ledger(SimTime warm);

  // Change them only when the ledger has been advanced to the present.
  [[nodiscard]] Levels& levels() { return levels_; }
  [[nodiscard]] const Levels& levels() const { return levels_; }
  // Accounts for the time up to `now` at the present levels.
  void AdvanceTo(SimTime now) {
    if (now != accounted_) Account(now);
  }

  [[nodiscard]] SimTime accounted() const { return accounted_; }
  void Report(Metrics& metrics, Recorder& recorder) const;

 private:
  void Account(SimTime now);
  [[nodiscard]] std::array<double, 4> Sampled() const;

  SimTime warm_;
  SimTime accounted_{};
  Levels levels_;
  GpuTime total_ = 0, allocated_ = 0;
  TimeSeries series_;
};

}  // namespace fakefleet
