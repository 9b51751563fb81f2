// binpack and spread: kube-scheduler's index, given other scores and every node.
#include "sim/policy/placements/placements.h"
#include "sim/policy/placements/rescored_index.h"

namespace fakefleet {
namespace {

// Against 1 each for cpu and memory, so that one GPU of eight outweighs all of both.
constexpr std::int64_t kGpuWeight = 20;

Framework::Rescoring ByAllocation(const PolicyContext& context, ScoringStrategy strategy) {
  return [&cluster = context.cluster, &catalog = context.catalog, strategy](const Shape& shape,
                                                                            SchedulerProfile& profile) {
    profile.percentage_of_nodes_to_score = 100;
    profile.weights = {};
    profile.weights[Plugin::kNodeResourcesFit] = 1;
    profile.strategy = strategy;
    profile.scored_resources = {{std::string(kCpu), 1}, {std::string(kMemory), 1}};
    for (const ResourceAmount& need : shape.required) {
      if (catalog.IsGpu(need.resource)) {
        profile.scored_resources.push_back(
            {cluster.resources().Name(need.resource), kGpuWeight, cluster.resources().IsMilli(need.resource)});
      }
    }
  };
}

class AllocationPlacement : public Placement {
 public:
  AllocationPlacement(const PolicyContext& context, ScoringStrategy strategy)
      : index_(context, ByAllocation(context, strategy)) {}

  std::optional<Spot> Choose(PodId pod) override { return index_.Best(pod); }

 private:
  RescoredIndex index_;
};

}  // namespace

std::unique_ptr<Placement> MakeBinpackPlacement(const PolicyContext& context) {
  return std::make_unique<AllocationPlacement>(context, ScoringStrategy::kMostAllocated);
}

std::unique_ptr<Placement> MakeSpreadPlacement(const PolicyContext& context) {
  return std::make_unique<AllocationPlacement>(context, ScoringStrategy::kLeastAllocated);
}

}  // namespace fakefleet
