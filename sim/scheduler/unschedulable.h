#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scheduler/framework.h"

namespace fakefleet {

// The scheduler's words for a verdict; `shortages` are the resources that the node is short of.
std::vector<std::string> Reasons(Verdict verdict, std::span<const ResourceId> shortages,
                                 const ResourceTable& resources);

// Counts nodes by what is wrong with them, and words the result as kube-scheduler does.
class ReasonCounts {
 public:
  // The text must outlive this.
  void Add(std::string_view reason, std::size_t nodes = 1);
  void Add(Verdict verdict, std::span<const ResourceId> shortages);

  // "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) were unschedulable."
  [[nodiscard]] std::string Describe(std::size_t nodes, const ResourceTable& resources) const;

 private:
  std::vector<std::pair<std::string_view, std::size_t>> by_reason_;
  IdVector<ResourceId, std::size_t> by_shortage_;
};

// Calls `visit` for each node that exists and that the scheduler looks at for this pod. Returns how many others exist.
template <typename Visit>
std::size_t ForEachNamedNode(const ShapePlugins& plugins, const Nodes& nodes, PodId pod, Visit visit) {
  std::size_t others = nodes.present();
  const auto listed = plugins.ListedNodes(pod);
  for (const NodeId node : listed && listed->by_name() ? listed->nodes : plugins.AllNodes()) {
    if (!nodes.IsPresent(node)) continue;
    --others;
    visit(node);
  }
  return others;
}

// What the filters have against each node, for this pod.
ReasonCounts CountReasons(const ShapePlugins& plugins, const Cluster& cluster, PodId pod);

}  // namespace fakefleet
