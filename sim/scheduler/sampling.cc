#include "sim/scheduler/sampling.h"

#include <algorithm>

namespace fakefleet {

Sampling::Sampling(const Nodes& nodes, const SchedulerConfig& config, ControlPlane plane)
    : order_(nodes.InScanOrder()),
      position_(nodes.size()),
      default_percentage_(config.percentage_of_nodes_to_score),
      is_on_(plane == ControlPlane::kReal) {
  for (std::uint32_t position = 0; position < order_.size(); ++position) position_[order_[position]] = position;
}

std::size_t Sampling::Enough(const SchedulerProfile& profile, std::size_t among) const {
  constexpr std::size_t kFewest = 100;
  if (!is_on_ || among < kFewest) return among;
  std::int64_t percentage = profile.percentage_of_nodes_to_score.value_or(default_percentage_);
  if (percentage == 0) percentage = std::max<std::int64_t>(5, 50 - static_cast<std::int64_t>(among / 125));
  return std::clamp(among * static_cast<std::size_t>(percentage) / 100, kFewest, among);
}

}  // namespace fakefleet
