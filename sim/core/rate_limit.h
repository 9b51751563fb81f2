#pragma once

#include <algorithm>
#include <cstdint>

#include "models/core/time.h"

namespace fakefleet {

// A token bucket whose callers queue in order.
class RateLimit {
 public:
  // Each request takes `interval`, and as many as take `allowance` may go at once. The default is no limit.
  explicit RateLimit(Duration interval = {}, Duration allowance = {}) : interval_(interval), allowance_(allowance) {}
  RateLimit(double per_second, std::int32_t burst)
      : interval_(per_second > 0 ? FromSeconds(1 / per_second) : Duration{}),
        allowance_(FromSeconds(Seconds(interval_) * burst)) {}

  // When a request made now goes out.
  SimTime Take(SimTime now) { return Take(now, interval_); }
  SimTime Take(SimTime now, Duration cost) {
    if (refilled_ < now) in_use_since_ = refilled_ = now;
    refilled_ = std::min(refilled_ + cost, SimTime{2 * kLongestTime});
    return Cleared(now);
  }
  // When all the requests so far will have gone out.
  [[nodiscard]] SimTime Cleared(SimTime now) const { return std::max(now, refilled_ + -allowance_); }
  // From when a request would go out at once.
  [[nodiscard]] SimTime next_free() const { return refilled_ + (interval_ - allowance_); }
  // When the bucket was last full.
  [[nodiscard]] SimTime in_use_since() const { return in_use_since_; }

 private:
  Duration interval_, allowance_;
  SimTime refilled_{};  // When the bucket will be full again.
  SimTime in_use_since_{};
};

}  // namespace fakefleet
