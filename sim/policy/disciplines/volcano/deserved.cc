#include "sim/policy/disciplines/volcano/deserved.h"

#include <algorithm>

namespace fakefleet {

void DivideByWeight(double total, std::span<QueueClaim> claims) {
  const double negligible = total * 1e-12;
  double weights = 0;
  for (const QueueClaim& claim : claims) {
    *claim.deserved = 0;
    weights += claim.weight;
  }
  for (double remaining = total; !claims.empty();) {
    const double per_weight = remaining / weights;
    double handed_out = 0;
    std::size_t open = 0;
    weights = 0;
    for (const QueueClaim& claim : claims) {
      const double before = *claim.deserved;
      const double most = std::min(claim.cap, claim.request);
      *claim.deserved = std::max(claim.guarantee, std::min(most, before + per_weight * claim.weight));
      handed_out += *claim.deserved - before;
      if (*claim.deserved >= most) continue;
      weights += claim.weight;
      claims[open++] = claim;
    }
    claims = claims.first(open);
    remaining -= handed_out;
    if (remaining <= negligible || handed_out <= negligible) return;
  }
}

}  // namespace fakefleet
