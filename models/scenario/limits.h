#pragma once

#include <cstdint>

// Far above real use, and low enough that ids and sums cannot overflow. docs/limits.md lists them.
namespace fakefleet {

inline constexpr std::int64_t kMostNodes = 1'000'000;
inline constexpr std::int64_t kMostPods = 100'000'000;
inline constexpr std::int64_t kMostGpusPerNode = 64;
inline constexpr std::int64_t kMostGpuReplicas = 10'000;    // Of one card, under time-slicing or MPS.
inline constexpr std::int64_t kMostGpuIdsPerNode = 65'536;  // Of one resource, replicas included.
// Pods with a nodeName count against it whether they fit or not, so only this bounds a node's requests.
inline constexpr double kLargestBoundSum = 0x1p62;

}  // namespace fakefleet
