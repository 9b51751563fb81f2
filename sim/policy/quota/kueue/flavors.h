#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "sim/policy/policy.h"
#include "sim/policy/quota/kueue/cluster_queues.h"

namespace fakefleet::kueue {

// One way for a job to get the resources of one group.
struct Option {
  FlavorBooks* books = nullptr;
  Charges charges;
  std::uint64_t passed_over_in = 0;  // The last round in which the job was nominated with it, but not admitted.
};

struct Options {
  std::vector<std::vector<Option>> groups;  // For each group that the job draws on, in the order to try them.
  std::string problem;                      // Why it could not be admitted even to an idle cohort.
};

// Holds pods against flavors, and gives admitted pods the node labels and tolerations of theirs.
class Flavors {
 public:
  explicit Flavors(const PolicyContext& context) : context_(context) {}

  Options OptionsFor(QueueBooks& queue, std::span<const PodId> pods);
  // For pods that already run: in each group, the flavor of their nodes.
  std::vector<FlavorBooks*> InUseBy(QueueBooks& queue, std::span<const PodId> placed);
  void AddCharges(FlavorBooks& books, std::span<const PodId> pods, Charges& charges);
  // The pod's own shape, with each of the flavors from which it takes something.
  ShapeId ShapeIn(PodId pod, std::span<FlavorBooks* const> flavors);
  // The pod's own shape, with the tolerations of all those flavors that its selectors allow.
  ShapeId ShapeWhileGated(PodId pod, std::span<const ResourceFlavor* const> flavors);
  // In each group, the first flavor that would take the pods if it had the quota; none if some flavor has.
  std::vector<Option> ShortOfQuota(QueueBooks& queue, std::span<const PodId> pods);

 private:
  ShapeId Amended(ShapeId shape, const ResourceFlavor& flavor, bool with_labels);
  const Resources& RequestsOf(PodId pod);
  bool DrawsOn(PodId pod, const FlavorBooks& books);
  std::string Objection(const FlavorBooks& books, std::span<const PodId> pods);
  std::string Uncovered(const QueueBooks& queue, std::span<const PodId> pods);
  [[nodiscard]] const PodSeries& SeriesOf(PodId pod) const {
    return context_.catalog[context_.cluster.pods()[pod].series];
  }

  PolicyContext context_;
  IdVector<ShapeId, Resources> requests_;
  std::map<std::tuple<ShapeId, const ResourceFlavor*, bool>, ShapeId> shapes_;
};

// Null if the pod's template has no topology annotation.
const TopologyRequest* TopologyRequestOf(const PolicyContext& context, PodId pod);

}  // namespace fakefleet::kueue
