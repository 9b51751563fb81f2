#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/cluster/cluster.h"

namespace fakefleet {

// The scores of NodeResourcesFit and NodeResourcesBalancedAllocation for one shape. They read only their own node.
class ResourceScore {
 public:
  struct Term {
    ResourceId resource;
    Amount request;
    std::int64_t weight;
  };

  ResourceScore(const Shape& shape, Cluster& cluster);

  // Each 0 to 100, for a node of that kind with so much requested.
  [[nodiscard]] std::int64_t Fit(const NodeKind& kind, std::span<const Amount> requested) const;
  [[nodiscard]] std::int64_t Balance(const NodeKind& kind, std::span<const Amount> requested) const;

  // Empty if the plugin is off or skipped.
  [[nodiscard]] const std::vector<Term>& fit_terms() const { return fit_; }
  [[nodiscard]] const std::vector<Term>& balance_terms() const { return balance_; }

 private:
  [[nodiscard]] std::int64_t OnShape(std::int64_t percent_used) const;

  const SchedulerProfile* profile_;
  std::vector<Term> fit_, balance_;
};

}  // namespace fakefleet
