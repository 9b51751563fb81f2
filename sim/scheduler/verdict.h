#pragma once

#include <cstdint>
#include <string_view>

namespace fakefleet {

// What the filters make of a node: the first objection, in the order in which they run.
enum class Verdict : std::uint8_t {
  kFeasible,
  kNotNamed,
  kUnschedulable,
  kTainted,
  kEnforcedAffinity,
  kNodeAffinity,
  kCardsAreDivided,  // No plugin of kube-scheduler says so: see PodTemplate::needs_whole_cards.
  kPortInUse,
  kShortOfResources,
  kTooSmall,  // Short of a resource even when empty.
  kSpreadLabelMissing,
  kSpreadSkew,
  kPodAffinity,
  kPodAntiAffinity,
  kExistingAntiAffinity,
  kCardsDoNotFit,  // The node's totals suffice, but not those of any one card.
};

// kube-scheduler's words. Empty for the two that are worded resource by resource.
std::string_view ReasonFor(Verdict verdict);

// False for what kube-scheduler calls unresolvable.
constexpr bool EvictionCouldHelp(Verdict verdict) {
  return verdict == Verdict::kPortInUse || verdict == Verdict::kShortOfResources || verdict == Verdict::kSpreadSkew ||
         verdict == Verdict::kPodAntiAffinity || verdict == Verdict::kExistingAntiAffinity ||
         verdict == Verdict::kCardsDoNotFit;
}

}  // namespace fakefleet
