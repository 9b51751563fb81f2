#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace fakefleet {

// The score of a row that the pod does not fit.
inline constexpr std::int32_t kUnfit = -1;
// Columns and output must be this many entries longer than the rows that they hold.
inline constexpr std::size_t kScanPadding = 32;

// One pod's requests, set against flat columns.
struct ScanPlan {
  struct Need {
    const std::int32_t* free;
    std::int32_t amount;
  };
  struct Term {
    const float* percent_used;
    const float* percent_per_unit;
    float request, weight;
  };
  std::vector<Need> needs;
  std::vector<Term> fit;
  std::vector<Term> balance;  // Two, or none.
  bool most_allocated = false;
  std::int32_t fit_weight = 0, balance_weight = 0, constant = 0;
};

struct ScanResult {
  std::size_t fitting = 0;
  std::int32_t top = kUnfit;
};

// Writes kUnfit for each of `count` rows from `first` that lacks room, and for the others an upper bound on the score.
// The bound is worked out in floats and is nearly always the score itself.
// Every machine gives the same results, whatever its vector width.
ScanResult ScanRows(const ScanPlan& plan, std::size_t first, std::size_t count, std::int32_t* bounds);

// The highest of the scores, and the positions that have it. It writes into the padding after `scores`.
std::int32_t FindTop(std::span<std::int32_t> scores, std::vector<std::uint32_t>& positions);

}  // namespace fakefleet
