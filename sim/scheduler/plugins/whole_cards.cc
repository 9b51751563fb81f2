#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

constexpr FilterReason kCardsAreDivided{"node(s) offered only parts of cards", FilterReason::Cause::kUnresolvable};

// The resource whose devices must be whole cards for this pod, if any.
std::string_view NeededWhole(const PodTemplate& pod) {
  const bool needs = pod.needs_whole_cards && AmountOf(TotalRequests(pod), pod.gpu_resource) > Amount{};
  return needs ? pod.gpu_resource : std::string_view();
}

// kube-scheduler has no such plugin: see PodTemplate::needs_whole_cards.
class WholeCards : public ShapePlugin {
 public:
  WholeCards(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    traits_.filters = !NeededWhole(*shape.pod).empty();
  }

  Verdict Filter(NodeAs node) const override {
    const bool is_divided = cluster_.nodes().Kind(node.kind).machine->OffersPartsOfCards(shape_.pod->gpu_resource);
    return is_divided ? kCardsAreDivided : Verdict::kFeasible;
  }
  std::vector<std::string> Explain(const Rejection& /*rejection*/) const override {
    return {"its job takes whole cards, and these are MIG instances or replicas"};
  }

  static std::weak_ordering Compare(const Shape& a, const Shape& b, const Nodes& /*nodes*/) {
    return NeededWhole(*a.pod) <=> NeededWhole(*b.pod);
  }
};

}  // namespace

const PluginSpec kWholeCards{
    .name = "WholeCards", .reads = Reads::kNodeKind, .compare = WholeCards::Compare, .prepare = Prepare<WholeCards>};

}  // namespace fakefleet
