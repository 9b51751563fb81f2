#include <algorithm>

#include "models/core/check.h"
#include "sim/engine/engine.h"

namespace fakefleet {

void Engine::Audit() const {
  const Kubelets& kubelets = lifecycle_.kubelets();
  // Within an instant, a node may be gone before its pods are.
  const bool is_settled = loop_.next() != loop_.now();
  std::size_t listed = 0;
  std::vector<Amount> sums;
  Levels counted;
  for (const NodeId node : cluster_.nodes().ids()) {
    sums.assign(cluster_.Requested(node).size(), {});
    cluster_.ForEachPodOn(node, [&](PodId pod) {
      Check(cluster_.pods()[pod].node == node, "a node lists only its own pods");
      ++listed;
      for (const auto [resource, amount] : cluster_.ShapeOf(pod).booked) sums[Index(resource)] += amount;
    });
    Check(std::ranges::equal(sums, cluster_.Requested(node)), "a node's bookings are the sum of its pods'");
    const GpuShares gpus = kubelets.GpusOn(node);
    Check(gpus.total() == cluster_.nodes().KindOf(node).machine->gpus(), "a node's resources add up to its GPUs");
    kubelets.HeldOn(node).ForEach([&](GpuResourceId resource, GpuShare held) {
      Check(!is_settled || held <= gpus[resource], "a node's pods hold no more GPUs than it has");
    });
    counted.gpus += gpus;
    counted.gpus_down += kubelets.DownOn(node);
  }

  for (const PodId id : cluster_.pods().ids()) {
    const Pod& pod = cluster_.pods()[id];
    if (pod.state == PodState::kGone) continue;
    if (pod.node != kNo<NodeId>) --listed;
    ++(pod.phase == PodPhase::kPending ? counted.pods_pending : counted.pods_running);
    counted.gpus_allocated += kubelets.SharesIn(pod.devices);
  }
  const Levels& kept = ledger_.levels();
  Check(listed == 0, "every booked pod is on its node's list");
  Check(counted.pods_pending == kept.pods_pending && counted.pods_running == kept.pods_running,
        "the ledger counts every pod once");
  Check(counted.gpus_allocated == kept.gpus_allocated, "the ledger's GPUs are those that pods hold");
  Check(counted.gpus == kept.gpus && counted.gpus_down == kept.gpus_down, "the ledger has each node's GPUs once");
  admission().Audit();
  if (is_settled) ledger_.Audit();
}

}  // namespace fakefleet
