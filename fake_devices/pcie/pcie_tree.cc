#include "fake_devices/pcie/pcie_tree.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <vector>

namespace fakefleet {

// Each device and switch has one edge, to what it is plugged into. NUMA node N is vertex N, and has none.
class PcieTree::Graph {
 public:
  using Vertex = std::size_t;

  Graph(const PcieLayout& layout, std::size_t numa_nodes, std::size_t gpus, std::size_t nics)
      : uplinks_(numa_nodes + gpus + nics),
        first_gpu_(numa_nodes),
        first_nic_(numa_nodes + gpus),
        end_(first_nic_ + nics) {
    for (Vertex device = first_gpu_; device < end_; ++device) Plug(device, 0);
    for (Vertex numa_node = 0; numa_node < layout.gpus_by_numa_node.size(); ++numa_node) {
      for (const std::int32_t gpu : layout.gpus_by_numa_node[numa_node]) {
        if (HasGpu(gpu)) Plug(Gpu(gpu), numa_node);
      }
    }
    for (const PcieLayout::Switch& members : layout.switches) AddSwitch(members);
  }

  [[nodiscard]] Vertex Gpu(std::size_t index) const { return first_gpu_ + index; }
  [[nodiscard]] Vertex Nic(std::size_t index) const { return first_nic_ + index; }

  [[nodiscard]] Vertex NumaNodeOf(Vertex vertex) const {
    while (!IsNumaNode(vertex)) vertex = Parent(vertex);
    return vertex;
  }

  [[nodiscard]] PcieCloseness Between(Vertex one, Vertex other) const {
    if (NumaNodeOf(one) != NumaNodeOf(other)) return PcieCloseness::kOtherNumaNode;
    const bool share_a_switch = Parent(one) == Parent(other) && !IsNumaNode(Parent(one));
    return share_a_switch ? PcieCloseness::kSameSwitch : PcieCloseness::kSameNumaNode;
  }

 private:
  [[nodiscard]] bool HasGpu(std::int32_t index) const { return index >= 0 && Gpu(index) < first_nic_; }
  [[nodiscard]] bool HasNic(std::int32_t index) const { return index >= 0 && Nic(index) < end_; }
  [[nodiscard]] bool IsNumaNode(Vertex vertex) const { return vertex < first_gpu_; }
  [[nodiscard]] Vertex Parent(Vertex vertex) const { return *boost::adjacent_vertices(vertex, uplinks_).first; }

  void Plug(Vertex child, Vertex parent) {
    boost::clear_out_edges(child, uplinks_);
    boost::add_edge(child, parent, uplinks_);
  }

  void AddSwitch(const PcieLayout::Switch& members) {
    const bool has_gpu = !members.gpus.empty() && HasGpu(members.gpus.front());
    const Vertex numa_node = has_gpu ? NumaNodeOf(Gpu(members.gpus.front())) : 0;
    const Vertex added = boost::add_vertex(uplinks_);
    Plug(added, numa_node);
    for (const std::int32_t gpu : members.gpus) {
      if (HasGpu(gpu) && NumaNodeOf(Gpu(gpu)) == numa_node) Plug(Gpu(gpu), added);
    }
    for (const std::int32_t nic : members.nics) {
      if (HasNic(nic)) Plug(Nic(nic), added);
    }
  }

  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> uplinks_;
  Vertex first_gpu_, first_nic_, end_;  // Switches follow the devices.
};

PcieTree::PcieTree(const PcieLayout& layout, std::size_t gpus, std::size_t nics)
    : graph_(std::make_shared<const Graph>(layout, std::max<std::size_t>(1, layout.gpus_by_numa_node.size()), gpus,
                                           nics)) {}

std::int32_t PcieTree::NumaNodeOfGpu(std::size_t gpu) const {
  return static_cast<std::int32_t>(graph_->NumaNodeOf(graph_->Gpu(gpu)));
}

std::int32_t PcieTree::NumaNodeOfNic(std::size_t nic) const {
  return static_cast<std::int32_t>(graph_->NumaNodeOf(graph_->Nic(nic)));
}

PcieCloseness PcieTree::BetweenGpus(std::size_t one, std::size_t other) const {
  return graph_->Between(graph_->Gpu(one), graph_->Gpu(other));
}

}  // namespace fakefleet
