#pragma once

#include <optional>

#include "sim/policy/policy.h"
#include "sim/scheduler/index/node_index.h"

namespace fakefleet {

// Takes one of the feasible nodes with the highest score, at random, by way of kube-scheduler's index.
class ScoredPlacement : public Placement {
 public:
  // `rescoring` is for a placement whose scores can be written as a scheduler profile. Without it, they are those of
  // each pod's own profile.
  explicit ScoredPlacement(const PolicyContext& context, Framework::Rescoring rescoring = {});

  std::optional<Spot> Choose(PodId pod) override;
  [[nodiscard]] bool UsesKubeScores() const override { return !rescored_; }
  // With those scores.
  const ShapePlugins& PluginsOf(PodId pod) { return framework().For(context_.cluster.pods()[pod].shape); }

 private:
  Framework& framework() { return rescored_ ? *rescored_ : context_.framework; }
  [[nodiscard]] bool CountsEffort() const { return context_.throttles != nullptr && !rescored_; }
  std::optional<NodeId> ChooseAndVerify(PodId pod);

  PolicyContext context_;
  std::optional<Framework> rescored_;
  NodeIndex index_;
};

}  // namespace fakefleet
