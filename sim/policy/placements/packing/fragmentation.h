#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "models/core/ids.h"
#include "sim/policy/placements/packing/node_cards.h"
#include "sim/scheduler/plugins/node_matching.h"

namespace fakefleet {

struct WeightedRequest {
  PackingRequest request;
  double weight = 0;
};

// The commonest kinds of pod in the input that together make up 95% of it. Memory does not tell kinds apart.
class TypicalPods {
 public:
  // The cluster must outlive it.
  TypicalPods(Cluster& cluster, const CardReader& reader);

  // The weights are numbers of pods.
  [[nodiscard]] const std::vector<WeightedRequest>& requests() const { return requests_; }
  // For each, whether its node selector and required affinity allow the node.
  [[nodiscard]] std::vector<bool> AllowedOn(NodeId node) const;

 private:
  std::vector<WeightedRequest> requests_;
  mutable std::vector<NodeMatcher> matchers_;
};

// The measure of fragmentation gradient descent: the free thousandths of a node's GPUs that a typical pod, drawn by
// weight, could not use. The weights are added up in advance, so a node costs a step for each card and none for each
// pod.
class Fragmentation {
 public:
  explicit Fragmentation(std::vector<WeightedRequest> typical);

  // `allowed` tells for each typical pod whether it may run on such nodes.
  EligibilityId Intern(const std::vector<bool>& allowed);

  double Of(const NodeCards& node);
  // From 0 to 100, and 50 if the pod leaves the node's fragmentation as it is. The node must hold the pod.
  std::int32_t Score(const NodeCards& node, const PackingRequest& request);
  // The first card on which a fraction gets that score.
  std::optional<FreeCard> CardFor(const NodeCards& node, const PackingRequest& request);

 private:
  // The typical GPU pods that a node allows and has the CPU for. All amounts that it gives are multiplied by weights.
  struct FittingPods {
    std::array<double, kIdleCard + 1> of_one_card{};  // By the card's free share.
    std::map<std::int64_t, double> of_several_cards;  // By how many they need.

    [[nodiscard]] double OnCard(std::int64_t free) const;
    [[nodiscard]] double OnIdle(std::int64_t idle) const;
    [[nodiscard]] double On(const NodeCards& node) const;
    // What they can use no longer once the pod has its cards. `free` is that of the card that a fraction takes.
    [[nodiscard]] double LostTo(const PackingRequest& request, std::int64_t idle, std::int64_t free) const;
  };
  struct Eligibility {
    std::vector<bool> allowed;
    std::vector<std::unique_ptr<FittingPods>> by_cpu_step;
  };

  const FittingPods& FittingOn(EligibilityId id, std::int64_t cpu);
  [[nodiscard]] std::unique_ptr<FittingPods> CountFitting(const Eligibility& eligibility, std::int64_t cpu) const;
  // The fall in fragmentation before LostTo is counted, and the fitting pods that the pod's CPU leaves.
  std::pair<double, const FittingPods&> FallByCpu(const NodeCards& node, const PackingRequest& request);
  [[nodiscard]] std::int32_t ScoreOfFall(double weighted_fall) const;

  std::vector<WeightedRequest> typical_;
  double total_weight_ = 0;
  std::vector<std::int64_t> cpu_steps_;  // The distinct requests, in order.
  std::map<std::vector<bool>, EligibilityId> eligibility_ids_;
  IdVector<EligibilityId, Eligibility> eligibilities_;
};

}  // namespace fakefleet
