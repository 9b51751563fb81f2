#include "sim/policy/placements/packing/card_reader.h"

#include <algorithm>

namespace fakefleet {
namespace {

// Far beyond any machine, and small enough that no score overflows.
constexpr std::int64_t kMostCards = std::int64_t{1} << 20;

std::int64_t AsCards(Amount units) { return std::clamp<std::int64_t>(units.value, 0, kMostCards); }

}  // namespace

CardReader::CardReader(const Cluster& cluster, const Catalog& catalog) : cluster_(cluster) {
  for (const ResourceId resource : IdsBelow<ResourceId>(cluster.resources().size())) {
    if (cluster.resources().Name(resource) == kNvidiaGpu) nvidia_ = resource;
    if (resource == nvidia_ || catalog.GpusPerUnit(resource) > GpuShare{}) gpu_resources_.push_back(resource);
  }
  std::erase_if(gpu_resources_, [&](ResourceId resource) { return cluster.resources().Name(resource) == kGpuMilli; });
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
  if (!kind.shared_gpus.empty()) ReadSharedCards(node, into);
  for (const ResourceId resource : gpu_resources_) {
    if (resource == nvidia_ && !kind.shared_gpus.empty()) continue;
    const std::int64_t idle = AsCards(cluster_.Free(node, resource));
    into.cards += AsCards(kind.Allocatable(resource));
    into.idle += idle;
    into.gpu += idle * kIdleCard;
  }
  cluster_.ForEachPodOn(node, [&](PodId pod) {
    const PackingRequest request = RequestOf(cluster_.ShapeOf(pod));
    if (request.cards > 0 && std::ranges::count(into.classes, request.gpu_class()) == 0) {
      into.classes.push_back(request.gpu_class());
    }
  });
}

void CardReader::ReadSharedCards(NodeId node, NodeCards& into) const {
  const NodeKind& kind = cluster_.nodes().KindOf(node);
  into.cards = AsCards(kind.Allocatable(nvidia_));
  for (std::size_t card = 0; card < kind.shared_gpus.size(); ++card) {
    const std::int64_t free = cluster_.cards().FreeMilli(node, card).value;
    if (free <= 0) continue;
    into.gpu += free;
    if (free < kIdleCard || into.idle++ == 0) {
      into.choices.push_back({static_cast<std::uint16_t>(card), static_cast<std::int16_t>(free)});
    }
  }
}

}  // namespace fakefleet
