#include <cmath>

#include "sim/scheduler/plugins/node_resources.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {

NodeResourcesBalancedAllocation::NodeResourcesBalancedAllocation(const Shape& shape, PluginHandle& handle)
    : ShapePlugin(shape, handle) {
  for (const std::string& name : shape.profile->balanced_resources) {
    const ResourceId resource = handle.cluster().ResourceNamed(name);
    if (const ScoredResource term{resource, shape.Booked(resource), 1}; term.Counts(name)) terms_.push_back(term);
  }
  const bool asks = std::ranges::any_of(terms_, [](const ScoredResource& term) { return term.request > Amount{}; });
  if (!asks || shape.profile->weights[Plugin::kBalancedAllocation] == 0) terms_.clear();
  traits_ = {.filters = false, .scoring = terms_.empty() ? Scoring::kNone : Scoring::kByNode};
}

std::int32_t NodeResourcesBalancedAllocation::Score(NodeAs node) const {
  const NodeKind& kind = cluster_.nodes().Kind(node.kind);
  const std::span<const Amount> requested = cluster_.Requested(node.node);
  const auto for_each_fraction = [&](auto visit) {
    for (const ScoredResource& term : terms_) {
      const Amount all = kind.Allocatable(term.resource);
      if (all == Amount{}) continue;
      const Amount used = requested[Index(term.resource)] + term.request;
      visit(std::min(1.0, static_cast<double>(used.value) / static_cast<double>(all.value)));
    }
  };
  int count = 0;
  double sum = 0;
  double difference = 0;
  for_each_fraction([&](double fraction) {
    ++count;
    sum += fraction;
    difference = fraction - difference;
  });
  double deviation = count == 2 ? std::abs(difference / 2) : 0;
  if (count > 2) {
    const double mean = sum / count;
    double squares = 0;
    for_each_fraction([&](double fraction) { squares += (fraction - mean) * (fraction - mean); });
    deviation = std::sqrt(squares / count);
  }
  return static_cast<std::int32_t>((1 - deviation) * 100);
}

const PluginSpec kNodeResourcesBalancedAllocation{.name = Name(Plugin::kBalancedAllocation),
                                                  .id = Plugin::kBalancedAllocation,
                                                  .reads = Reads::kNodePods,
                                                  .compare = CompareBy<>};

}  // namespace fakefleet
