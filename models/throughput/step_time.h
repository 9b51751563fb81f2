#pragma once

#include <cstdint>

#include "models/throughput/profile.h"

namespace fakefleet {

// Where a job's ranks are.
struct RankSpread {
  std::uint32_t ranks = 1, nodes = 1, most_on_a_node = 1;
};

// What the ranks send each other in a step, and the rates, one way, that they reach.
struct Exchange {
  double gradient_bytes = 0;
  bool sharded = false;
  double node_gb_per_s = 1, network_gb_per_s = 1;
  double hop_seconds = 0;
};

// One step of data-parallel training, whose ranks each compute for `compute_seconds` and then reduce over a ring.
double StepSeconds(double compute_seconds, RankSpread spread, const Exchange& exchange, const ScalingTerms& terms);

}  // namespace fakefleet
