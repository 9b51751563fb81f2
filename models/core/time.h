#pragma once

#include <chrono>
#include <compare>
#include <string>

namespace fakefleet {

using Duration = std::chrono::microseconds;

// An instant of virtual time.
struct SimTime {
  Duration since_start{};
  friend constexpr auto operator<=>(SimTime, SimTime) = default;
  friend constexpr SimTime operator+(SimTime time, Duration later) { return {time.since_start + later}; }
  friend constexpr Duration operator-(SimTime later, SimTime earlier) {
    return later.since_start - earlier.since_start;
  }
};

// No input may state a longer time, and no run goes past it, so sums of a few times never overflow.
inline constexpr Duration kLongestTime = std::chrono::days{365 * 1000};
// The length of work that never ends, and the instant of what has not happened. Neither may be added to.
inline constexpr Duration kForever = Duration::max();
inline constexpr SimTime kNever{Duration::max()};

constexpr double Seconds(Duration span) { return static_cast<double>(span.count()) / 1e6; }
constexpr double Seconds(SimTime time) { return Seconds(time.since_start); }

// Rounds to the nearest tick, within 0 and kLongestTime.
Duration FromSeconds(double seconds);

// The two largest units, for people: "0s", "20ms", "1.5s", "2m30s", "7d".
std::string FormatDuration(Duration span);

}  // namespace fakefleet
