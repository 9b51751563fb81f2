#include "sim/policy/placements/scored_placement.h"

#include "models/core/check.h"
#include "sim/policy/placements/placements.h"
#include "sim/scheduler/plain_scan.h"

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

}  // namespace

ScoredPlacement::ScoredPlacement(const PolicyContext& context, Framework::Rescoring rescoring)
    : context_(context),
      index_(context.cluster, context.sampling, RandomStream(context.cluster.scenario().seed, "tie-break"),
             /*counts_effort=*/context.throttles != nullptr && !rescoring) {
  if (rescoring) rescored_.emplace(context.cluster, context.framework.registry(), std::move(rescoring));
}

std::optional<Spot> ScoredPlacement::Choose(PodId pod) {
  const std::optional<NodeId> node = context_.verify ? ChooseAndVerify(pod) : index_.Best(PluginsOf(pod), pod);
  if (CountsEffort()) context_.cluster.pods()[pod].search = index_.effort();
  return node ? std::optional(Spot{*node}) : std::nullopt;
}

std::optional<NodeId> ScoredPlacement::ChooseAndVerify(PodId pod) {
  const Sampling& sampling = context_.sampling;
  Framework fresh = framework().Fresh();
  const PlainScan scan(fresh.For(context_.cluster.pods()[pod].shape), context_.cluster, sampling, pod);
  const std::size_t next_start =
      scan.examined == 0 ? sampling.start() : (sampling.start() + scan.examined) % sampling.order().size();

  const std::optional<NodeId> chosen = index_.Best(PluginsOf(pod), pod);
  Check(chosen ? scan.IsAmongBest(*chosen) : scan.sample.empty(), "the index chooses one of the plain scan's best");
  Check(sampling.start() == next_start, "the index samples the nodes that the plain scan does");
  Check(!CountsEffort() || index_.effort() == scan.Effort(), "the index counts the nodes that the plain scan does");
  return chosen;
}

std::unique_ptr<Placement> MakeKubePlacement(const PolicyContext& context) {
  return std::make_unique<ScoredPlacement>(context);
}

std::unique_ptr<Placement> MakeBinpackPlacement(const PolicyContext& context) {
  return std::make_unique<ScoredPlacement>(context, ByAllocation(context, ScoringStrategy::kMostAllocated));
}

std::unique_ptr<Placement> MakeSpreadPlacement(const PolicyContext& context) {
  return std::make_unique<ScoredPlacement>(context, ByAllocation(context, ScoringStrategy::kLeastAllocated));
}

}  // namespace fakefleet
