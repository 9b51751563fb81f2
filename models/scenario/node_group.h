#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "models/hardware/hardware.h"
#include "models/kube/node.h"

namespace fakefleet {

// A pool of like nodes, or one Node object.
struct NodeGroup {
  std::string name;
  // A pool's nodes are NAME-0, NAME-1, ... Each has its own hostname label and, if racks are stated, the rack
  // NAME-rack-R and the block NAME-block-B.
  bool is_pool = false;
  std::uint32_t count = 1;
  std::uint32_t added_later = 0;  // The last so many of them exist only once an event scales the pool up.
  std::uint32_t nodes_per_rack = 0, racks_per_block = 0;  // 0: not stated.
  NodeTemplate node;
  // A pool's nodes offer what the plugins find here, on top of `node`. A Node object has none: it offers what its
  // status says, and its cards are inferred from its labels.
  std::shared_ptr<const Hardware> hardware;
};

}  // namespace fakefleet
