#pragma once

#include "sim/scheduler/plugins/plugin.h"

// The two plugins that read only the amounts requested of a node. Every index is built around them, so ShapePlugins
// holds them by value and their specs have no `prepare`.
namespace fakefleet {

// These are worded resource by resource.
inline constexpr FilterReason kShortOfResources{"", FilterReason::Cause::kCrowding};
inline constexpr FilterReason kTooSmall{"", FilterReason::Cause::kUnresolvable};  // Short even when empty.

// One resource that counts in a score.
struct ScoredResource {
  ResourceId resource;
  Amount request;
  std::int64_t weight;

  // A score leaves out a device that the pod does not ask for.
  [[nodiscard]] bool Counts(std::string_view name) const {
    return name != kPods && (request > Amount{} || name == kCpu || name == kMemory || name == kEphemeralStorage);
  }
};

class NodeResourcesFit final : public ShapePlugin {
 public:
  NodeResourcesFit(const Shape& shape, PluginHandle& handle);

  [[nodiscard]] Verdict Filter(NodeAs node) const override;
  [[nodiscard]] std::int32_t Score(NodeAs node) const override;
  [[nodiscard]] std::vector<std::string> Explain(const Rejection& rejection) const override;

  // Appends the resources that the node is short of.
  void ListShortages(NodeId node, std::vector<ResourceId>& shortages) const;
  // Empty if it does not score.
  [[nodiscard]] const std::vector<ScoredResource>& terms() const { return terms_; }

 private:
  [[nodiscard]] std::int64_t OnShape(std::int64_t percent_used) const;

  std::vector<ScoredResource> terms_;
};

class NodeResourcesBalancedAllocation final : public ShapePlugin {
 public:
  NodeResourcesBalancedAllocation(const Shape& shape, PluginHandle& handle);

  [[nodiscard]] std::int32_t Score(NodeAs node) const override;

  // Empty if it is off or skipped.
  [[nodiscard]] const std::vector<ScoredResource>& terms() const { return terms_; }

 private:
  std::vector<ScoredResource> terms_;
};

}  // namespace fakefleet
