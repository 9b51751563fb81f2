#include "sim/policy/placements/extenders/extender_placement.h"

#include <algorithm>
#include <utility>

#include "sim/policy/placements/extenders/consultation.h"

namespace fakefleet {

ExtenderPlacement::ExtenderPlacement(const PolicyContext& context, std::unique_ptr<Placement> plain)
    : context_(context), plain_(std::move(plain)), tie_break_(context.cluster.scenario().seed, "extender tie-break") {}

std::optional<Spot> ExtenderPlacement::Choose(PodId pod) {
  if (!ConcernsExtenders(context_, pod)) return plain_->Choose(pod);
  Consultation consultation = Consult(context_, pod);
  context_.sampling.Advance(consultation.examined);
  warnings_.merge(consultation.warnings);
  Forget(pod);
  if (consultation.is_refused()) {
    refusals_[pod] = {.is_error = consultation.error.has_value(),
                      .message = RefusalMessage(consultation, context_, pod)};
  }
  std::vector<Consultation::Candidate>& best = consultation.candidates;
  if (best.empty()) return std::nullopt;
  const std::int64_t top = std::ranges::max_element(best, {}, &Consultation::Candidate::total)->total;
  std::erase_if(best, [top](const Consultation::Candidate& candidate) { return candidate.total < top; });
  return Spot{best[tie_break_.Below(best.size())].node};
}

const PlacementRefusal* ExtenderPlacement::RefusalOf(PodId pod) const {
  const auto found = refusals_.find(pod);
  return found == refusals_.end() ? nullptr : &found->second;
}

void ExtenderPlacement::Amend(Attempt& attempt, PodId pod) const {
  if (!ConcernsExtenders(context_, pod)) return;
  Consultation consultation = Consult(context_, pod);
  for (NodeVerdict& verdict : attempt.nodes) {
    verdict.scores.clear();
    verdict.total = 0;
  }
  for (const auto& [node, reason] : consultation.refusals) {
    NodeVerdict& verdict = attempt.nodes[Index(node)];
    verdict.reasons = {reason};
    verdict.sampled = true;
  }
  for (Consultation::Candidate& candidate : consultation.candidates) {
    NodeVerdict& verdict = attempt.nodes[Index(candidate.node)];
    verdict.scores = std::move(candidate.scores);
    verdict.total = candidate.total;
    verdict.sampled = true;
  }
  if (consultation.is_refused()) attempt.message = RefusalMessage(consultation, context_, pod);
}

std::vector<std::string> ExtenderPlacement::Warnings() const {
  std::vector<std::string> texts;
  texts.reserve(warnings_.size());
  for (const auto& warning : warnings_) texts.push_back(warning.second);
  return texts;
}

bool AsksExtenders(const PolicyContext& context, const Placement& placement) {
  return context.cluster.scenario().extenders && context.extender_client != nullptr && placement.UsesKubeScores();
}

}  // namespace fakefleet
