#pragma once

#include <optional>
#include <utility>

#include "models/core/check.h"
#include "sim/policy/policy.h"
#include "sim/scheduler/index/node_index.h"
#include "sim/scheduler/plain_scan.h"

namespace fakefleet {

// kube-scheduler's index, for a placement whose scores can be written as a scheduler profile.
class RescoredIndex {
 public:
  RescoredIndex(const PolicyContext& context, Framework::Rescoring rescoring)
      : context_(context),
        framework_(context.cluster, context.framework.registry(), std::move(rescoring)),
        index_(context.cluster, context.sampling, RandomStream(context.cluster.scenario().seed, "tie-break")) {}

  // With those scores.
  const ShapePlugins& PluginsOf(PodId pod) { return framework_.For(context_.cluster.pods()[pod].shape); }

  // One of the feasible nodes with the highest score, at random.
  std::optional<Spot> Best(PodId pod) {
    const std::optional<NodeId> chosen = index_.Best(PluginsOf(pod), pod);
    if (context_.verify) Verify(pod, chosen);
    return chosen ? std::optional(Spot{.node = *chosen}) : std::nullopt;
  }

 private:
  void Verify(PodId pod, std::optional<NodeId> chosen) const {
    Framework fresh = framework_.Fresh();
    const PlainScan scan(fresh.For(context_.cluster.pods()[pod].shape), context_.cluster, context_.sampling, pod);
    Check(chosen ? scan.IsAmongBest(*chosen) : scan.sample.empty(),
          "the placement chooses one of the plain scan's best");
  }

  PolicyContext context_;
  Framework framework_;
  NodeIndex index_;
};

}  // namespace fakefleet
