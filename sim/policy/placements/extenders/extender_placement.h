#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/core/random.h"
#include "models/results/explanation.h"
#include "sim/policy/policy.h"

namespace fakefleet {

// kube-scheduler's placement with its extenders. Pods that concern no extender are left to the plain one.
class ExtenderPlacement : public Placement {
 public:
  // Requires extenders and a client.
  ExtenderPlacement(const PolicyContext& context, std::unique_ptr<Placement> plain);

  std::optional<Spot> Choose(PodId pod) override;
  [[nodiscard]] bool UsesKubeScores() const override { return true; }

  [[nodiscard]] const PlacementRefusal* RefusalOf(PodId pod) const override;

  // It asks the extenders now.
  void Amend(Attempt& attempt, PodId pod) const override;

  void Forget(PodId pod) { refusals_.erase(pod); }
  [[nodiscard]] std::vector<std::string> Warnings() const;

 private:
  PolicyContext context_;
  std::unique_ptr<Placement> plain_;
  RandomStream tie_break_;
  std::map<PodId, PlacementRefusal> refusals_;
  std::map<std::string, std::string> warnings_;
};

// Whether the scenario has extenders that may be contacted, and the placement is kube-scheduler's.
bool AsksExtenders(const PolicyContext& context, const Placement& placement);

}  // namespace fakefleet
