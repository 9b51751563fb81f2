#include "models/core/check.h"
#include "sim/policy/placements/placements.h"
#include "sim/scheduler/index/node_index.h"
#include "sim/scheduler/plain_scan.h"

namespace fakefleet {
namespace {

class KubePlacement : public Placement {
 public:
  explicit KubePlacement(const PolicyContext& context)
      : context_(context),
        index_(context.cluster, context.sampling, RandomStream(context.cluster.scenario().seed, "tie-break")) {}

  std::optional<Spot> Choose(PodId pod) override {
    const ShapeId shape = context_.cluster.pods()[pod].shape;
    const std::optional<NodeId> node =
        context_.verify ? ChooseAndVerify(pod, shape) : index_.Best(context_.framework.For(shape), pod);
    return node ? std::optional(Spot{*node}) : std::nullopt;
  }

  [[nodiscard]] bool UsesKubeScores() const override { return true; }

 private:
  std::optional<NodeId> ChooseAndVerify(PodId pod, ShapeId shape) {
    const Sampling& sampling = context_.sampling;
    Framework fresh = context_.framework.Fresh();
    const PlainScan scan(fresh.For(shape), context_.cluster, sampling, pod);
    const std::size_t next_start =
        scan.examined == 0 ? sampling.start() : (sampling.start() + scan.examined) % sampling.order().size();

    const std::optional<NodeId> chosen = index_.Best(context_.framework.For(shape), pod);
    Check(chosen ? scan.IsAmongBest(*chosen) : scan.sample.empty(), "the index chooses one of the plain scan's best");
    Check(sampling.start() == next_start, "the index samples the nodes that the plain scan does");
    return chosen;
  }

  PolicyContext context_;
  NodeIndex index_;
};

}  // namespace

std::unique_ptr<Placement> MakeKubePlacement(const PolicyContext& context) {
  return std::make_unique<KubePlacement>(context);
}

}  // namespace fakefleet
