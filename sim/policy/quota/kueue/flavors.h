#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "sim/policy/policy.h"
#include "sim/policy/quota/kueue/cluster_queues.h"

namespace fakefleet::kueue {

// A flavor from which a job could get the resources of one resource group.
struct Assignment {
  Flavor* flavor = nullptr;
  Charges charges;
  bool is_passed_over = false;  // The job was nominated with it but not admitted, and nothing has changed since.
};

struct Assignments {
  std::vector<std::vector<Assignment>> groups;  // For each group that the job draws on, in the order to try them.
  std::string problem;                          // Why it could not be admitted even to an idle cohort.
};

// Finds the flavors that suit pods, and gives admitted pods the node labels and tolerations of theirs.
class FlavorAssigner {
 public:
  explicit FlavorAssigner(const PolicyContext& context) : context_(context) {}

  Assignments AssignmentsFor(Queue& queue, std::span<const PodId> pods);
  // For pods that already run: in each group, the flavor of their nodes.
  std::vector<Flavor*> InUseBy(Queue& queue, std::span<const PodId> placed);
  void AddCharges(Flavor& flavor, std::span<const PodId> pods, Charges& charges,
                  std::span<const PodSeriesId> absent = {});
  // The pod's own shape, with each of the flavors from which it takes something.
  ShapeId ShapeIn(PodId pod, std::span<Flavor* const> flavors);
  // The pod's own shape, with the tolerations of all those flavors that its selectors allow.
  ShapeId ShapeWhileGated(PodId pod, std::span<const ResourceFlavor* const> flavors);
  // In each group, the first flavor that would take the pods if it had the quota; none if some flavor has.
  std::vector<Assignment> ShortOfQuota(Queue& queue, std::span<const PodId> pods);

 private:
  ShapeId Amended(ShapeId shape, const ResourceFlavor& flavor, bool with_labels);
  const Resources& RequestsOf(const PodSeries& series);
  const Resources& RequestsOf(PodId pod) { return RequestsOf(SeriesOf(pod)); }
  bool DrawsOn(PodId pod, const Flavor& flavor);
  std::string Mismatch(const Flavor& flavor, std::span<const PodId> pods);
  std::string Uncovered(const Queue& queue, std::span<const PodId> pods);
  [[nodiscard]] const PodSeries& SeriesOf(PodId pod) const {
    return context_.catalog[context_.cluster.pods()[pod].series];
  }

  PolicyContext context_;
  IdVector<ShapeId, Resources> requests_;
  std::map<std::tuple<ShapeId, const ResourceFlavor*, bool>, ShapeId> shapes_;
};

// Null if the pod's template has no topology annotation.
const TopologyRequest* TopologyRequestOf(const PolicyContext& context, PodId pod);
// Places pods within a flavor that has a Topology. The flavor must outlive it.
std::unique_ptr<Placement> MakeTopologyFit(const PolicyContext& context, const ResourceFlavor& flavor);

}  // namespace fakefleet::kueue
