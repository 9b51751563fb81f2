#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/policy/gangs/gang_table.h"
#include "sim/policy/policy.h"

namespace fakefleet {

// An amount of each of the QueueResources. In floating point, since a cluster's bytes may overflow an integer.
using Usage = std::vector<double>;

inline void Add(Usage& sum, const Usage& usage, double times = 1) {
  for (std::size_t r = 0; r < sum.size(); ++r) sum[r] += usage[r] * times;
}

// Forgives the rounding of a division by weights.
inline bool Exceeds(double amount, double limit) { return amount > limit + limit * 1e-9 + 1e-6; }

// Measures pods and nodes in the resources that queues share.
class QueueResources {
 public:
  // With `only_gpus` there is one resource, in which GPUs of every kind count as cards.
  QueueResources(const PolicyContext& context, bool only_gpus);

  [[nodiscard]] std::size_t size() const { return resources_.size(); }
  [[nodiscard]] Usage Zero() const { return Usage(size(), 0.0); }
  [[nodiscard]] Usage OfNodes() const;
  // `otherwise` stands for what is not listed.
  [[nodiscard]] Usage Of(const Resources& listed, double otherwise) const;
  [[nodiscard]] Usage OfGpus(GpuShare gpus, double otherwise) const;
  // The references last until the next call.
  const Usage& Of(ShapeId shape);
  const Usage& Of(PodId pod) { return Of(cluster_.pods()[pod].shape); }
  void Measure(std::span<const PodId> pods, Usage& sum);
  // The least that the pods which it needs can take.
  Usage LeastOf(const GangShape& shape);

  [[nodiscard]] const std::string& NameOf(std::size_t r) const { return resources_[r].name; }
  [[nodiscard]] double UnitOf(std::size_t r) const { return resources_[r].per_unit; }
  [[nodiscard]] std::string Format(std::size_t r, double amount) const;

 private:
  struct Resource {
    std::string name;
    double per_unit = 1;  // Keeps parts of a card whole numbers, so that sums are exact.
    std::vector<std::pair<ResourceId, double>> sources;
  };

  const Cluster& cluster_;
  const Catalog& catalog_;
  bool only_gpus_;
  std::vector<Resource> resources_;
  IdVector<ShapeId, Usage> of_shape_;
};

}  // namespace fakefleet
