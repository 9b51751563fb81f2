#include "sim/control/arrivals/saturation.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace fakefleet {

std::vector<std::uint32_t> DrawSaturation(std::span<const GpuShare> demands, GpuShare target, RandomStream random) {
  std::vector<std::uint32_t> order(demands.size());
  std::iota(order.begin(), order.end(), 0U);
  for (std::size_t left = order.size(); left > 1; --left) std::swap(order[left - 1], order[random.Below(left)]);

  GpuShare total = std::accumulate(demands.begin(), demands.end(), GpuShare{});
  if (total > target) {
    // The last of a shuffled list is a uniform choice, and the rest stay shuffled.
    for (; total > target; order.pop_back()) total -= demands[order.back()];
    return order;
  }
  while (true) {
    const auto drawn = static_cast<std::uint32_t>(random.Below(demands.size()));
    // As in the original, only the share of one card is tested, so a job of several may pass the target.
    if (total + std::min(demands[drawn], kWholeCard) > target) return order;
    total += demands[drawn];
    order.push_back(drawn);
  }
}

}  // namespace fakefleet
