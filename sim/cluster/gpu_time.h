#pragma once

#include "models/core/amount.h"
#include "models/core/time.h"

namespace fakefleet {

// Parts of a card times ticks. A large cluster overflows 64 bits within seconds.
__extension__ using GpuTime = __int128;

inline GpuTime operator*(GpuShare gpus, Duration time) { return GpuTime{gpus.value} * time.count(); }

inline double GpuHours(GpuTime time) {
  return static_cast<double>(time) / static_cast<double>(kWholeCard.value) / 3.6e9;
}

}  // namespace fakefleet
