#include <fmt/format.h>

#include "models/kube/constraints.h"
#include "sim/scheduler/plugins/node_matching.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

constexpr FilterReason kTainted{"node(s) had untolerated taint(s)", FilterReason::Cause::kUnresolvable};

class TaintToleration : public ShapePlugin {
 public:
  TaintToleration(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    traits_.scoring = Scoring::kNormalised;
  }

  Verdict Filter(NodeAs node) const override {
    return UntoleratedTaints(*shape_.pod, ObjectOf(node)).empty() ? Verdict::kFeasible : kTainted;
  }

  std::int32_t Score(NodeAs node) const override {
    return static_cast<std::int32_t>(std::ranges::count_if(ObjectOf(node).taints, [&](const Taint& taint) {
      return taint.effect == TaintEffect::kPreferNoSchedule && !AnyTolerates(shape_.pod->tolerations, taint);
    }));
  }
  void Normalise(std::span<std::int32_t> scores) const override {
    ScaleToPercent(scores);
    for (std::int32_t& score : scores) score = 100 - score;
  }

  std::vector<std::string> Explain(const Rejection& rejection) const override {
    std::vector<std::string> parts;
    for (const Taint& taint : UntoleratedTaints(rejection.pod, cluster_.nodes().KindOf(rejection.node).node())) {
      parts.push_back("taint " + Spell(taint));
    }
    return parts;
  }

  // The kubelet minds only NoExecute.
  static std::optional<KubeletRefusal> Admit(const Cluster& cluster, PodId pod, const PodTemplate& written) {
    const auto taints = UntoleratedTaints(written, cluster.nodes().KindOf(cluster.pods()[pod].node).node());
    if (std::ranges::count(taints, TaintEffect::kNoExecute, &Taint::effect) == 0) return std::nullopt;
    return FailedPredicate("TaintToleration", "node(s) had taints that the pod didn't tolerate");
  }
};

}  // namespace

std::vector<Taint> UntoleratedTaints(const PodTemplate& pod, const NodeTemplate& node) {
  std::vector<Taint> taints;
  for (const Taint& taint : node.taints) {
    if (taint.effect != TaintEffect::kPreferNoSchedule && !AnyTolerates(pod.tolerations, taint))
      taints.push_back(taint);
  }
  return taints;
}

std::string Spell(const Taint& taint) {
  return fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value, Name(taint.effect));
}

const PluginSpec kTaintToleration{.name = Name(Plugin::kTaintToleration),
                                  .id = Plugin::kTaintToleration,
                                  .reads = Reads::kNodeKind,
                                  .compare = CompareBy<&PodTemplate::tolerations>,
                                  .prepare = Prepare<TaintToleration>,
                                  .admit = TaintToleration::Admit,
                                  .admit_order = 4};

}  // namespace fakefleet
