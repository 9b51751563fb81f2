#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "models/core/ids.h"
#include "models/throughput/network_spec.h"

namespace fakefleet {

// The cluster's network: a tree of nodes, rack switches, block switches and one core. Each link knows the part of a
// node's own rate that is left to it there when every node sends at once.
class Fabric {
 public:
  // Racks and blocks are numbered from zero.
  Fabric(const NetworkSpec& spec, std::span<const std::size_t> rack_of_node,
         std::span<const std::size_t> block_of_rack);
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;
  ~Fabric();

  // That part on the narrowest link between two nodes: 1 within a rack.
  [[nodiscard]] double ShareBetween(NodeId a, NodeId b) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace fakefleet
