#pragma once

#include <compare>
#include <cstdint>

namespace fakefleet {

// A whole number of some unit. Counts of different units do not mix.
template <typename Unit>
struct Count {
  std::int64_t value = 0;

  friend constexpr auto operator<=>(Count, Count) = default;
  friend constexpr Count operator+(Count a, Count b) { return {a.value + b.value}; }
  friend constexpr Count operator-(Count a, Count b) { return {a.value - b.value}; }
  friend constexpr Count operator*(Count a, std::int64_t times) { return {a.value * times}; }
  friend constexpr Count operator/(Count a, std::int64_t parts) { return {a.value / parts}; }
  constexpr Count& operator+=(Count more) { return *this = *this + more; }
  constexpr Count& operator-=(Count less) { return *this = *this - less; }
};

// So much of a resource, as the scheduler counts it: millicores of cpu, whole units of anything else.
using Amount = Count<struct ResourceUnit>;

// The most that input may state (8 PiB), which leaves room to multiply by 100 and to add up a node's pods.
inline constexpr Amount kLargestAmount{std::int64_t{1} << 53};

// Physical GPU cards, in parts fine enough that thousandths, MIG sevenths and usual replica counts are exact.
using GpuShare = Count<struct CardPart>;
inline constexpr GpuShare kWholeCard{5'040'000};

constexpr double Cards(GpuShare share) {
  return static_cast<double>(share.value) / static_cast<double>(kWholeCard.value);
}

}  // namespace fakefleet
