// binpack and spread: kube-scheduler's index, given other scores and every node.
#include "models/core/check.h"
#include "sim/index/node_index.h"
#include "sim/kube/plain_scan.h"
#include "sim/policy/placements/binpack.h"
#include "sim/policy/placements/spread.h"

namespace fakefleet {
namespace {

// Against 1 each for cpu and memory, so that one GPU of eight outweighs all of both.
constexpr std::int64_t kGpuWeight = 20;

Judge::Rescoring ByAllocation(const PolicyContext& context, ScoringStrategy strategy) {
  return [&cluster = context.cluster, &catalog = context.catalog, strategy](const Shape& shape,
                                                                            SchedulerProfile& profile) {
    profile.percentage_of_nodes_to_score = 100;
    profile.weights = {};
    profile.weights[Plugin::kNodeResourcesFit] = 1;
    profile.strategy = strategy;
    profile.scored_resources = {{std::string(kCpu), 1}, {std::string(kMemory), 1}};
    for (const ResourceAmount& need : shape.required) {
      if (catalog.IsGpu(need.resource)) {
        profile.scored_resources.push_back({cluster.resources().Name(need.resource), kGpuWeight});
      }
    }
  };
}

class AllocationPlacement : public Placement {
 public:
  AllocationPlacement(const PolicyContext& context, ScoringStrategy strategy)
      : context_(context),
        strategy_(strategy),
        judge_(context.cluster, ByAllocation(context, strategy)),
        index_(context.cluster, context.sampling, RandomStream(context.cluster.scenario().seed, "tie-break")) {}

  std::optional<Spot> Choose(PodId pod) override {
    const std::optional<NodeId> chosen = index_.Best(judge_.For(context_.cluster.pods()[pod].shape), pod);
    if (context_.verify) Verify(pod, chosen);
    return chosen ? std::optional(Spot{.node = *chosen, .cards = kNo<CardChoiceId>}) : std::nullopt;
  }

 private:
  void Verify(PodId pod, std::optional<NodeId> chosen) const {
    Judge fresh(context_.cluster, ByAllocation(context_, strategy_));
    const PlainScan scan(fresh.For(context_.cluster.pods()[pod].shape), context_.cluster, context_.sampling, pod);
    Check(chosen ? scan.IsAmongBest(*chosen) : scan.sample.empty(),
          "the placement chooses one of the plain scan's best");
  }

  PolicyContext context_;
  ScoringStrategy strategy_;
  Judge judge_;
  NodeIndex index_;
};

}  // namespace

std::unique_ptr<Placement> MakeBinpackPlacement(const PolicyContext& context) {
  return std::make_unique<AllocationPlacement>(context, ScoringStrategy::kMostAllocated);
}

std::unique_ptr<Placement> MakeSpreadPlacement(const PolicyContext& context) {
  return std::make_unique<AllocationPlacement>(context, ScoringStrategy::kLeastAllocated);
}

}  // namespace fakefleet
