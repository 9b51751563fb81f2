#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "sim/control/pod_lifecycle.h"

namespace fakefleet {

// Takes whole nodes out of service and brings them back: failures, cordons, rolling drains and scaling.
class Outages {
 public:
  Outages(const RunContext& context, PodLifecycle& lifecycle);
  Outages(const Outages&) = delete;
  Outages& operator=(const Outages&) = delete;

  void Apply(std::span<const NodeId> nodes, const FailEvent& failure);
  void Apply(std::span<const NodeId> nodes, const CordonEvent& cordon);
  void Apply(std::span<const NodeId> nodes, const DrainEvent& drain);
  // `nodes` are all that the pool ever has.
  void Apply(std::span<const NodeId> nodes, const ScaleEvent& scale);

 private:
  struct RollingDrain {
    std::vector<NodeId> nodes;
    std::size_t next = 0;
    Duration each{};
  };

  template <typename Edit>
  void Change(NodeId node, std::string_view reason, std::string_view message, Edit edit);
  [[nodiscard]] bool IsAbsent(NodeId node) const { return !context_.cluster.nodes().IsPresent(node); }
  void Uncordon(NodeId node);
  void DrainNext(std::uint32_t drain);
  void KillAll(NodeId node, std::string_view reason, std::string_view message);
  void PostIn(Duration later, TimerKind kind, NodeId node, std::uint32_t drain = 0);

  RunContext context_;
  PodLifecycle& lifecycle_;
  std::vector<RollingDrain> drains_;
  TimerKind recovers_, cordon_ends_, drain_ends_;
};

}  // namespace fakefleet
