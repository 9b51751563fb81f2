#include "models/throughput/fabric.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>

namespace fakefleet {

// Every vertex but the core has one edge, which leads up. The vertices are the nodes, racks, blocks and core in turn.
struct Fabric::Tree {
  struct Uplink {
    double share = 1;
  };
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Uplink> graph;

  // Moves `vertex` one level up, and returns the share on that link.
  double Climb(std::size_t& vertex) const {
    const auto link = *boost::out_edges(vertex, graph).first;
    vertex = boost::target(link, graph);
    return graph[link].share;
  }
};

Fabric::Fabric(const NetworkSpec& spec, std::span<const std::size_t> rack_of_node,
               std::span<const std::size_t> block_of_rack)
    : tree_(std::make_unique<Tree>()) {
  const std::size_t first_rack = rack_of_node.size();
  const std::size_t first_block = first_rack + block_of_rack.size();
  const std::size_t core = first_block + (block_of_rack.empty() ? 0 : std::ranges::max(block_of_rack) + 1);
  const auto join = [this](std::size_t below, std::size_t above, double share) {
    boost::add_edge(below, above, Tree::Uplink{share}, tree_->graph);
  };
  for (std::size_t node = 0; node < first_rack; ++node) join(node, first_rack + rack_of_node[node], 1);
  for (std::size_t rack = 0; rack < block_of_rack.size(); ++rack) {
    join(first_rack + rack, first_block + block_of_rack[rack], 1 / spec.oversubscription);
  }
  for (std::size_t block = first_block; block < core; ++block) {
    join(block, core, 1 / (spec.oversubscription * spec.block_oversubscription));
  }
}

Fabric::~Fabric() = default;

double Fabric::ShareBetween(NodeId a, NodeId b) const {
  double share = 1;
  for (std::size_t from = Index(a), to = Index(b); from != to;) {
    share = std::min({share, tree_->Climb(from), tree_->Climb(to)});
  }
  return share;
}

}  // namespace fakefleet
