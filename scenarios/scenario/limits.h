#pragma once

#include <cstdint>

// Far above real use, and low enough that ids and sums cannot overflow. docs/scenarios.md lists them.
namespace fakefleet {

inline constexpr std::int64_t kMostNodes = 1'000'000;
inline constexpr std::int64_t kMostPods = 100'000'000;
inline constexpr std::int64_t kMostGpusPerNode = 64;

}  // namespace fakefleet
