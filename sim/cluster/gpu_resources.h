#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/cluster/gpu_shares.h"
#include "sim/cluster/nodes.h"

namespace fakefleet {

// Numbers the resources that GPUs are offered as or asked for by, and says under which of them each node's cards count.
// A resource gets its number when it is first met, so a new layout of cards may add some during a run.
class GpuResources {
 public:
  struct OfKind {
    GpuShares gpus, down;  // They add up to the machine's gpus() and gpus_down().
    GpuShares uncovered;   // The part of `gpus` that lies between the instances of a resource that is named for them.
  };

  // The nodes must outlive it, and be as at the start.
  explicit GpuResources(const Nodes& nodes);

  GpuResourceId Intern(std::string_view name) const;
  [[nodiscard]] const std::string& Name(GpuResourceId id) const { return names_[id]; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] IdsBelow<GpuResourceId> ids() const { return IdsBelow<GpuResourceId>(size()); }

  // Of the whole cluster.
  [[nodiscard]] const GpuShares& at_start() const { return at_start_; }
  [[nodiscard]] const GpuShares& uncovered_at_start() const { return uncovered_at_start_; }
  [[nodiscard]] GpuShares Uncovered() const;
  // A card that several resources offer is divided as their devices divide it. The reference lasts until the next call.
  [[nodiscard]] const OfKind& On(NodeId node) const;

 private:
  [[nodiscard]] OfKind Survey(NodeId node) const;
  [[nodiscard]] GpuResourceId ResourceOfUnoffered(NodeId node, const GpuShares& offered) const;

  const Nodes& nodes_;
  GpuShares at_start_, uncovered_at_start_;
  IdVector<NodeId, GpuResourceId> largest_at_start_;
  mutable IdVector<GpuResourceId, std::string> names_;
  mutable IdVector<NodeKindId, std::optional<OfKind>> kinds_;
};

}  // namespace fakefleet
