#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fakefleet {

struct NodeRefusal {
  std::uint64_t nodes = 0;
  std::string reason;
  bool operator==(const NodeRefusal&) const = default;
};

// What "0/5 nodes are available: 2 Insufficient cpu, 3 node(s) were unschedulable. preemption: ..." says about the
// filters, commonest first and without "node(s)". Empty for a message of any other form.
std::vector<NodeRefusal> RefusalsIn(std::string_view message);

}  // namespace fakefleet
