#include <algorithm>
#include <map>
#include <utility>

#include "models/core/random.h"
#include "sim/policy/placements/placements.h"
#include "sim/scheduler/extenders.h"

namespace fakefleet {
namespace {

class ExtenderPlacement : public Placement {
 public:
  ExtenderPlacement(const PolicyContext& context, std::unique_ptr<Placement> plain)
      : context_(context), plain_(std::move(plain)) {}

  std::optional<Spot> Choose(PodId pod) override {
    if (!extenders_.AreInterestedIn(pod)) return plain_->Choose(pod);
    Consultation consultation = extenders_.Consult(pod);
    context_.sampling.Advance(consultation.scan.examined);
    context_.cluster.pods()[pod].search = consultation.scan.Effort();
    warnings_.merge(consultation.warnings);
    const std::uint32_t serial = context_.cluster.pods()[pod].serial;
    refusals_.erase(serial);
    if (consultation.is_refused()) {
      refusals_[serial] = {.is_error = consultation.error.has_value(),
                           .message = extenders_.RefusalMessage(consultation, pod)};
    }
    const PlainScan& scan = consultation.scan;
    if (scan.sample.empty()) return std::nullopt;
    const std::int64_t top = std::ranges::max(scan.totals);
    std::vector<NodeId> best;
    for (std::size_t i = 0; i < scan.sample.size(); ++i) {
      if (scan.totals[i] == top) best.push_back(scan.sample[i]);
    }
    return Spot{best[tie_break_.Below(best.size())]};
  }

  [[nodiscard]] bool UsesKubeScores() const override { return true; }

  [[nodiscard]] const PlacementRefusal* RefusalOf(PodId pod) const override {
    const auto found = refusals_.find(context_.cluster.pods()[pod].serial);
    return found == refusals_.end() ? nullptr : &found->second;
  }

  // It asks the extenders now.
  void Amend(Attempt& attempt, PodId pod) const override {
    if (!extenders_.AreInterestedIn(pod)) return;
    Consultation consultation = extenders_.Consult(pod);
    for (NodeVerdict& verdict : attempt.nodes) {
      verdict.scores.clear();
      verdict.total = 0;
    }
    for (const auto& [node, reason] : consultation.refusals) {
      NodeVerdict& verdict = attempt.nodes[Index(node)];
      verdict.reasons = {reason};
      verdict.sampled = true;
    }
    consultation.scan.ShowIn(attempt);
    if (consultation.is_refused()) attempt.message = extenders_.RefusalMessage(consultation, pod);
  }

  [[nodiscard]] std::vector<std::string> Warnings() const override {
    std::vector<std::string> texts;
    texts.reserve(warnings_.size());
    for (const auto& warning : warnings_) texts.push_back(warning.second);
    return texts;
  }

 private:
  PolicyContext context_;
  Extenders extenders_{context_.framework, context_.sampling, context_.catalog, context_.jobs,
                       *context_.extender_client};
  std::unique_ptr<Placement> plain_;
  RandomStream tie_break_{context_.cluster.scenario().seed, "extender tie-break"};
  std::map<std::uint32_t, PlacementRefusal> refusals_;  // By the pod's serial number.
  std::map<std::string, std::string> warnings_;
};

}  // namespace

std::unique_ptr<Placement> MakeExtenderPlacement(const PolicyContext& context, std::unique_ptr<Placement> plain) {
  return std::make_unique<ExtenderPlacement>(context, std::move(plain));
}

}  // namespace fakefleet
