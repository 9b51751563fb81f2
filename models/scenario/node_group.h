#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/kube/node.h"

namespace fakefleet {

struct NvidiaGpus {
  std::string product;  // With dashes, as in the label.
  std::int32_t count = 0;
};

// A pool of like nodes, or one Node object.
struct NodeGroup {
  std::string name;
  // A pool's nodes are NAME-0, NAME-1, ... Each has its own hostname label and, if racks are stated, the rack
  // NAME-rack-R and the block NAME-block-B. They offer what their device plugins find on top of `node`.
  bool is_pool = false;
  std::uint32_t count = 1;
  std::uint32_t nodes_per_rack = 0, racks_per_block = 0;  // 0: not stated.
  NodeTemplate node;
  std::optional<NvidiaGpus> nvidia;
};

}  // namespace fakefleet
