#pragma once

#include <algorithm>
#include <cstdint>

#include "models/core/time.h"

namespace fakefleet {

// An API client's limit: a token bucket whose callers queue in order.
class RateLimit {
 public:
  // No limit.
  RateLimit() = default;
  RateLimit(double per_second, std::int32_t burst)
      : interval_(per_second > 0 ? FromSeconds(1 / per_second) : Duration{}),
        allowance_(FromSeconds(Seconds(interval_) * burst)) {}

  // When a request made now goes out.
  SimTime Take(SimTime now) {
    refilled_ = std::min(std::max(refilled_, now) + interval_, SimTime{2 * kLongestTime});
    return std::max(now, refilled_ + -allowance_);
  }
  // From when a request would go out at once.
  [[nodiscard]] SimTime next_free() const { return refilled_ + (interval_ - allowance_); }

 private:
  Duration interval_{}, allowance_{};
  SimTime refilled_{};  // When the bucket will be full again.
};

}  // namespace fakefleet
