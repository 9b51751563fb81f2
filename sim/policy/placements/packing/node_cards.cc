#include "sim/policy/placements/packing/node_cards.h"

#include <algorithm>
#include <utility>

namespace fakefleet {
namespace {

std::int64_t AsCards(Amount units) { return std::clamp<std::int64_t>(units.value, 0, kMoreThanAnyNodeHas); }

}  // namespace

CardReader::CardReader(const Cluster& cluster, const Catalog& catalog) : cluster_(cluster) {
  for (const ResourceId resource : IdsBelow<ResourceId>(cluster.resources().size())) {
    if (catalog.IsGpu(resource) && cluster.resources().IsResource(resource)) gpu_resources_.push_back(resource);
  }
}

PackingRequest CardReader::RequestOf(const Shape& shape) const {
  const std::int64_t cpu = shape.Booked(ResourceId::kCpuId).value;
  if (shape.pod->gpu_milli > 0) return {.cpu = cpu, .milli = shape.pod->gpu_milli, .cards = 1};
  std::int64_t cards = 0;
  for (const ResourceId resource : gpu_resources_) cards += AsCards(shape.Booked(resource));
  return {.cpu = cpu, .milli = cards > 0 ? kIdleCard : 0, .cards = cards};
}

void CardReader::Read(NodeId node, NodeCards& into) const {
  const NodeKind& kind = cluster_.nodes().KindOf(node);
  into.cpu = cluster_.Free(node, ResourceId::kCpuId).value;
  into.gpu = into.cards = into.idle = 0;
  into.choices.clear();
  into.classes.clear();
  for (const ResourceId resource : gpu_resources_) {
    into.cards += AsCards(kind.Allocatable(resource));
    const ResourceId milli = cluster_.resources().WithFractions(resource);
    if (std::ranges::find(kind.devices, milli, &NodeDevice::milli) != kind.devices.end()) continue;
    const std::int64_t idle = AsCards(cluster_.Free(node, resource));
    into.idle += idle;
    into.gpu += idle * kIdleCard;
  }
  bool has_idle_choice = false;
  for (std::size_t card = 0; card < kind.devices.size(); ++card) {
    const std::int64_t free = FreeMilli(node, card);
    if (free <= 0) continue;
    into.gpu += free;
    if (free == kIdleCard) ++into.idle;
    if (free < kIdleCard || !std::exchange(has_idle_choice, true)) {
      into.choices.push_back({static_cast<std::uint16_t>(card), static_cast<std::int16_t>(free)});
    }
  }
  cluster_.ForEachPodOn(node, [&](PodId pod) {
    const PackingRequest request = RequestOf(cluster_.ShapeOf(pod));
    if (request.cards > 0 && std::ranges::count(into.classes, request.gpu_class()) == 0) {
      into.classes.push_back(request.gpu_class());
    }
  });
}

std::int64_t CardReader::FreeMilli(NodeId node, std::size_t device) const {
  const NodeDevice& card = cluster_.nodes().KindOf(node).devices[device];
  return card.healthy && card.milli != kNo<ResourceId> ? cluster_.devices().Free(node, device, card.milli).value : 0;
}

}  // namespace fakefleet
