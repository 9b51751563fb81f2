#pragma once

#include <cstdint>
#include <memory>

#include "models/hardware/hardware.h"

namespace fakefleet {

// The lowest part of the tree that two devices have in common, from far to near.
enum class PcieCloseness : std::uint8_t { kOtherNumaNode, kSameNumaNode, kSameSwitch };

// A node's NUMA nodes, the PCIe switches below them, and its GPUs and NICs. It is immutable, so a pool shares one.
class PcieTree {
 public:
  // Indices in `layout` beyond the counts are ignored. A GPU stays on its stated NUMA node, even if its switch is not.
  PcieTree(const PcieLayout& layout, std::size_t gpus, std::size_t nics);

  // All of these require indices below the counts.
  [[nodiscard]] std::int32_t NumaNodeOfGpu(std::size_t gpu) const;
  [[nodiscard]] std::int32_t NumaNodeOfNic(std::size_t nic) const;
  [[nodiscard]] PcieCloseness BetweenGpus(std::size_t one, std::size_t other) const;

 private:
  class Graph;

  std::shared_ptr<const Graph> graph_;
};

}  // namespace fakefleet
