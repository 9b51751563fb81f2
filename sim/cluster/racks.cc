#include "sim/cluster/racks.h"

#include <map>
#include <string>
#include <utility>

namespace fakefleet {

Racks::Racks(const Nodes& nodes, const TopologyLabels& labels) {
  std::map<std::string, BlockId> blocks;
  std::map<std::pair<BlockId, std::string>, RackId> racks;
  for (const NodeId node : nodes.ids()) {
    const BlockId block =
        blocks.try_emplace(nodes.Label(node, labels.block).value_or(""), IdAt<BlockId>(blocks.size())).first->second;
    const auto [rack, is_new] = racks.try_emplace({block, nodes.Label(node, labels.rack).value_or("")});
    if (is_new) rack->second = block_of_.Add(block);
    rack_of_.Add(rack->second);
  }
}

}  // namespace fakefleet
