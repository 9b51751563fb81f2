#include "sim/explain/stuck_pod.h"

#include <algorithm>
#include <memory>

#include "sim/explain/node_side/trouble.h"
#include "sim/kube/plain_scan.h"

namespace fakefleet {

StuckPod::StuckPod(Engine& engine, PodId id)
    : engine_(engine), id_(id), obstacles_(cluster(), engine.judge().For(ShapeFor(id, spec())), spec()) {}

const PodTemplate& StuckPod::SpecOf(PodId pod) const {
  return *engine_.context().catalog[cluster().pods()[pod].series].pod;
}

ShapeId StuckPod::ShapeFor(PodId pod, PodTemplate spec) const {
  spec.node_name.clear();
  return cluster().InternShape(std::make_shared<const PodTemplate>(std::move(spec)),
                               engine_.context().catalog.NamespaceOf(cluster().pods()[pod].series));
}

bool StuckPod::Fits(const PodTemplate& changed, NodeId node) const {
  if (is_held() && !(changed.scheduling_gates.empty() && changed.node_name.empty())) return false;
  return engine_.judge().For(ShapeFor(id_, changed)).Filter(node, id_) == Verdict::kFeasible && WouldRun(changed, node);
}

bool StuckPod::WouldRun(const PodTemplate& changed, NodeId node) const {
  return AdmitAlone(changed, *cluster().nodes().KindOf(node).machine).fate == Admission::Fate::kRuns;
}

NodeId StuckPod::BestNode(const PodTemplate& changed) const {
  const PlainScan scan(engine_.judge().For(ShapeFor(id_, changed)), cluster(), engine_.sampling(), id_);
  return scan.sample.at(static_cast<std::size_t>(std::ranges::max_element(scan.totals) - scan.totals.begin()));
}

}  // namespace fakefleet
