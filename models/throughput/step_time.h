#pragma once

#include <cstdint>
#include <optional>
#include <span>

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

// The rest give a job's speed on less than a card of its own, against its speed on one. `gpu_use` is the part of a
// whole card that it keeps busy. A job that states none is taken to fill one.

// Alone on this part of the card's multiprocessors.
double SpeedOnPart(double multiprocessors, std::optional<double> gpu_use);

// The part of the time for which it then keeps them busy.
double TimeWanted(double multiprocessors, std::optional<double> gpu_use);

// When it takes turns. All get equal time, and what one leaves goes to the others. `all_wanted` includes its own, and
// is reordered.
double SpeedInTurns(double wanted, std::span<double> all_wanted);

}  // namespace fakefleet
