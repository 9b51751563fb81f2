#include "sim/scheduler/verdict.h"

namespace fakefleet {

std::string_view ReasonFor(Verdict verdict) {
  switch (verdict) {
    case Verdict::kNotNamed:
      return "node(s) didn't satisfy plugin(s) [NodeAffinity]";
    case Verdict::kUnschedulable:
      return "node(s) were unschedulable";
    case Verdict::kTainted:
      return "node(s) had untolerated taint(s)";
    case Verdict::kEnforcedAffinity:
      return "node(s) didn't match scheduler-enforced node affinity";
    case Verdict::kNodeAffinity:
      return "node(s) didn't match Pod's node affinity/selector";
    case Verdict::kCardsAreDivided:
      return "node(s) offered only parts of cards";
    case Verdict::kPortInUse:
      return "node(s) didn't have free ports for the requested pod ports";
    case Verdict::kSpreadLabelMissing:
      return "node(s) didn't match pod topology spread constraints (missing required label)";
    case Verdict::kSpreadSkew:
      return "node(s) didn't match pod topology spread constraints";
    case Verdict::kPodAffinity:
      return "node(s) didn't match pod affinity rules";
    case Verdict::kPodAntiAffinity:
      return "node(s) didn't match pod anti-affinity rules";
    case Verdict::kExistingAntiAffinity:
      return "node(s) didn't satisfy existing pods anti-affinity rules";
    case Verdict::kCardsDoNotFit:
      return "Not enough GPU-resources for deployment";
    case Verdict::kFeasible:
    case Verdict::kShortOfResources:
    case Verdict::kTooSmall:
      break;
  }
  return {};
}

}  // namespace fakefleet
