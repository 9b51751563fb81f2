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
  struct Refusal {
    bool is_error = false;
    std::string message;
  };

  // Requires extenders and a client.
  ExtenderPlacement(const PolicyContext& context, std::unique_ptr<Placement> plain);

  std::optional<Spot> Choose(PodId pod) override;
  [[nodiscard]] bool UsesKubeScores() const override { return true; }

  // Null unless it was the extenders that left the pod without a node, when it was last tried.
  [[nodiscard]] const Refusal* RefusalOf(PodId pod) const;
  void Forget(PodId pod) { refusals_.erase(pod); }
  // Asks the extenders now, and adds their reasons and scores to what the plugins made of the pod.
  void Amend(Attempt& attempt, PodId pod) const;
  [[nodiscard]] std::vector<std::string> Warnings() const;

 private:
  PolicyContext context_;
  std::unique_ptr<Placement> plain_;
  RandomStream tie_break_;
  std::map<PodId, Refusal> refusals_;
  std::map<std::string, std::string> warnings_;
};

// The placement with the scenario's extenders, if it has some that may be contacted and the placement is
// kube-scheduler's. Otherwise the placement as it is.
std::unique_ptr<Placement> WithExtenders(const PolicyContext& context, std::unique_ptr<Placement> placement);

}  // namespace fakefleet
