#include "models/throughput/step_time.h"

#include <algorithm>
#include <cmath>

namespace fakefleet {
namespace {

double CommunicationSeconds(RankSpread spread, const Exchange& exchange, const ScalingTerms& terms) {
  const double passes = exchange.sharded ? 3 : 2;
  const double gigabytes = passes * (spread.ranks - 1) / spread.ranks * exchange.gradient_bytes / 1e9;
  double inside = 0;
  if (spread.most_on_a_node > 1) {
    inside = gigabytes / exchange.node_gb_per_s * std::pow(spread.most_on_a_node / 2.0, terms.contention);
  }
  if (spread.nodes == 1) return inside;
  const double across = gigabytes / exchange.network_gb_per_s * (spread.nodes == 2 ? terms.two_nodes : 1);
  return std::max(inside, across) + 2 * (spread.nodes - 1) * exchange.hop_seconds;
}

}  // namespace

double StepSeconds(double compute_seconds, RankSpread spread, const Exchange& exchange, const ScalingTerms& terms) {
  if (spread.ranks == 1) return compute_seconds;
  const double compute = compute_seconds * (1 + terms.straggling * std::sqrt(std::log(spread.ranks)));
  if (exchange.gradient_bytes == 0) return compute;
  const double ratio = CommunicationSeconds(spread, exchange, terms) / compute;
  return compute * std::pow(1 + std::pow(ratio, terms.overlap), 1 / terms.overlap);
}

double SpeedOnPart(double multiprocessors, std::optional<double> gpu_use) {
  constexpr double kUseOfLargeMatrixProduct = 0.95;
  return std::min(1.0, multiprocessors / gpu_use.value_or(kUseOfLargeMatrixProduct));
}

double TimeWanted(double multiprocessors, std::optional<double> gpu_use) {
  return std::min(1.0, gpu_use.value_or(1) / multiprocessors);
}

double SpeedInTurns(double wanted, std::span<double> all_wanted) {
  constexpr double kRounding = 1e-9;  // Ten tenths fit.
  std::ranges::sort(all_wanted);
  double left = 1;
  for (std::size_t i = 0; i < all_wanted.size(); ++i) {
    const double equal_turn = left / static_cast<double>(all_wanted.size() - i);
    if (all_wanted[i] > equal_turn + kRounding) return std::min(1.0, equal_turn / wanted);
    left -= all_wanted[i];
  }
  return 1;
}

}  // namespace fakefleet
