#include <fmt/format.h>

#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

constexpr FilterReason kPortInUse{"node(s) didn't have free ports for the requested pod ports",
                                  FilterReason::Cause::kConflict};

bool Clash(const HostPort& a, const HostPort& b) {
  return a.port == b.port && a.protocol == b.protocol && (a.ip == b.ip || a.ip == "0.0.0.0" || b.ip == "0.0.0.0");
}

bool IsAnyTaken(std::span<const HostPort> ports, const Cluster& cluster, NodeId node, PodId self = kNo<PodId>) {
  bool is_taken = false;
  cluster.ForEachPodOn(node, [&](PodId other) {
    is_taken |= other != self && std::ranges::find_first_of(ports, cluster.ShapeOf(other).ports, Clash) != ports.end();
  });
  return is_taken;
}

class NodePorts : public ShapePlugin {
 public:
  NodePorts(const Shape& shape, PluginHandle& handle) : ShapePlugin(shape, handle) {
    traits_ = {.filters = !shape.ports.empty(), .waits_for_pods = false, .keeps_apart = true};
  }

  Verdict Filter(NodeAs node) const override {
    return IsAnyTaken(shape_.ports, cluster_, node.node) ? kPortInUse : Verdict::kFeasible;
  }

  std::vector<std::string> Explain(const Rejection& rejection) const override {
    std::vector<std::string> parts;
    for (const HostPort& port : shape_.ports) {
      if (!IsAnyTaken({&port, 1}, cluster_, rejection.node)) continue;
      parts.push_back(fmt::format("host port {}/{} is taken", port.port, port.protocol));
    }
    return parts;
  }

  std::vector<Relaxation> Relax(const PodTemplate& /*pod*/, NodeId node) const override {
    std::vector<Relaxation> changes;
    for (const HostPort& port : shape_.ports) {
      if (!IsAnyTaken({&port, 1}, cluster_, node)) continue;
      changes.push_back({"drop-host-port", fmt::format("drop the host port {}/{}", port.port, port.protocol),
                         [port](PodTemplate& spec) {
                           for (Container& container : spec.containers) std::erase(container.host_ports, port);
                         }});
    }
    return changes;
  }

  static std::optional<KubeletRefusal> Admit(const Cluster& cluster, PodId pod, const PodTemplate& /*written*/) {
    if (!IsAnyTaken(cluster.ShapeOf(pod).ports, cluster, cluster.pods()[pod].node, pod)) return std::nullopt;
    return FailedPredicate("NodePorts", kPortInUse.text);
  }
};

}  // namespace

const PluginSpec kNodePorts{.name = Name(Plugin::kNodePorts),
                            .id = Plugin::kNodePorts,
                            .reads = Reads::kNodePods,
                            .compare = CompareBy<>,
                            .prepare = Prepare<NodePorts>,
                            .admit = NodePorts::Admit,
                            .admit_order = 3};

}  // namespace fakefleet
