#include "sim/scheduler/index/neighbour_room.h"

#include <algorithm>
#include <bit>

#include "sim/scheduler/index/bitmap_index.h"

namespace fakefleet {

struct NeighbourRoom::Memory {
  explicit Memory(const Cluster& cluster) : list(cluster.nodes(), {}, ControlPlane::kIdeal), indexes(cluster, list) {}

  Sampling list;
  BitmapIndexes indexes;
  IdVector<ShapeId, std::size_t> last_examined;
  std::vector<const Word*> refused;
};

NeighbourRoom::NeighbourRoom(Framework& framework, Slots& slots) : framework_(framework), slots_(slots) {}
NeighbourRoom::~NeighbourRoom() = default;

bool NeighbourRoom::Holds(ShapeId shape, std::int64_t pods) {
  if (!memory_) memory_ = std::make_unique<Memory>(framework_.cluster());
  const ShapePlugins& plugins = framework_.For(shape);
  const std::span<const std::uint16_t> slots = slots_.ByNode(slots_.SizeOf(shape));
  const std::vector<NodeId>& order = memory_->list.order();
  const std::int64_t most_per_node = plugins.keeps_apart() ? 1 : pods;
  const auto slots_at = [&](std::size_t position) {
    return std::min<std::int64_t>(slots[Index(order[position])], most_per_node);
  };
  std::size_t& examined = memory_->last_examined.Reach(shape);
  const BitmapIndex* const bitmaps = memory_->indexes.For(plugins, examined);
  std::int64_t found = 0;
  if (bitmaps == nullptr) {
    for (examined = 0; examined < order.size() && found < pods; ++examined) {
      if (slots_at(examined) > 0 && plugins.NeighboursAllow(order[examined])) found += slots_at(examined);
    }
    return found >= pods;
  }
  bitmaps->ListRefused(memory_->refused);
  for (examined = 0; examined < order.size() && found < pods; examined += kWordBits) {
    for (Word bits = bitmaps->Allowed(examined / kWordBits, memory_->refused); bits != 0 && found < pods;
         bits &= bits - 1) {
      found += slots_at(examined + static_cast<std::size_t>(std::countr_zero(bits)));
    }
  }
  return found >= pods;
}

}  // namespace fakefleet
