#include "models/kube/constraints.h"
#include "models/kube/taint_meaning.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

constexpr FilterReason kCordoned{"node(s) were unschedulable", FilterReason::Cause::kUnresolvable};

class NodeUnschedulable : public ShapePlugin {
 public:
  NodeUnschedulable(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    traits_.filters = !AnyTolerates(shape.pod->tolerations, {.key = std::string(kCordonTaint)});
  }

  Verdict Filter(NodeAs node) const override { return ObjectOf(node).unschedulable ? kCordoned : Verdict::kFeasible; }
  std::vector<std::string> Explain(const Rejection& /*rejection*/) const override { return {"cordoned"}; }
};

}  // namespace

const PluginSpec kNodeUnschedulable{.name = Name(Plugin::kNodeUnschedulable),
                                    .id = Plugin::kNodeUnschedulable,
                                    .reads = Reads::kNodeKind,
                                    .compare = CompareBy<&PodTemplate::tolerations>,
                                    .prepare = Prepare<NodeUnschedulable>};

}  // namespace fakefleet
