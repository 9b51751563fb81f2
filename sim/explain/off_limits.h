#pragma once

#include <string_view>

#include "sim/control/run_context.h"

// What advice must leave alone, though the scheduler's filters would allow it.
namespace fakefleet {

// What the pod was read or made from. For a dumped pod that a controller adopts, that is not its job's series.
const JobSeries& SourceOf(const RunContext& context, PodSeriesId series);
inline const JobSeries& SourceOf(const RunContext& context, PodId pod) {
  return SourceOf(context, context.cluster.pods()[pod].series);
}

// A DaemonSet's pod or a static one, which is of use only on its own node.
bool ServesItsNode(const RunContext& context, PodId pod);

// Of one job, PodGroup or controller, even if the input has only the pods.
bool AreSiblings(const RunContext& context, PodId one, PodId other);

// Whether `pod` must be neither moved nor evicted for the sake of `other`.
inline bool MustStayFor(const RunContext& context, PodId pod, PodId other) {
  return ServesItsNode(context, pod) || AreSiblings(context, pod, other);
}

// Whether it is cordoned, or has a taint that tells of a fault.
bool IsUnwell(const NodeTemplate& node);

// A pod of a dump that is behind one of Kueue's gates stays there in a run, as it does in the cluster.
inline bool IsKueueGate(std::string_view gate) { return gate.starts_with("kueue.x-k8s.io/"); }
bool AwaitsKueue(const RunContext& context, PodId pod);

}  // namespace fakefleet
