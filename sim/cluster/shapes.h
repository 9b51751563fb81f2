#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "models/core/ids.h"
#include "models/kube/pod.h"
#include "models/kube/scheduler_config.h"
#include "sim/cluster/nodes.h"
#include "sim/cluster/resource_table.h"

namespace fakefleet {

enum class ShapeId : std::uint32_t {};
enum class NodeRulesId : std::uint32_t {};
// A name that one copy of a workload bears at a time; see CopyNames.
enum class AliasId : std::uint32_t {};

// What a pod demands of a node however full the node is. Many shapes share one.
struct NodeRules {
  const SchedulerProfile* profile = nullptr;
  Labels selector;
  NodeAffinity affinity;
  std::vector<Toleration> tolerations;
  std::vector<std::string> images;  // Empty when no node lists any.
  std::string whole_cards_of;       // The resource whose devices must be whole cards, if any.
};

// A DeviceRequest, with its names numbered.
struct DeviceNeed {
  DriverId driver{};
  std::int64_t count = 0;
  std::vector<ResourceAmount> each;
  auto operator<=>(const DeviceNeed&) const = default;
};

// Pods that the scheduler cannot tell apart.
struct Shape {
  std::shared_ptr<const PodTemplate> pod;  // One of them.
  std::string namespace_name;
  const SchedulerProfile* profile = nullptr;
  NodeRulesId rules{};
  AliasId alias = kNo<AliasId>;  // If its labels or selectors hold one.
  std::int32_t priority = 0;
  std::vector<ResourceAmount> booked;    // What it takes from its node, non-zero requests included.
  std::vector<ResourceAmount> required;  // What NodeResourcesFit checks.
  std::vector<HostPort> ports;
  std::vector<DeviceNeed> devices;  // Only of the drivers that some node has.

  [[nodiscard]] Amount Booked(ResourceId resource) const { return AmountIn(booked, resource); }
};

// Gives like pods one shape, so that whatever is worked out for one serves them all.
class Shapes {
 public:
  // All must outlive it.
  Shapes(const SchedulerConfig& config, ResourceTable& resources, const Nodes& nodes);

  // Call it for every template before interning any. Only labels that these select by tell shapes apart, and only their
  // priorities count below, so that a shape made for a question does not change the run.
  void NoteTemplate(const PodTemplate& pod);
  ShapeId Intern(const std::shared_ptr<const PodTemplate>& pod, const std::string& namespace_name, AliasId alias);

  [[nodiscard]] const Shape& operator[](ShapeId id) const { return *shapes_[id]; }
  [[nodiscard]] const NodeRules& operator[](NodeRulesId id) const { return *rules_[id]; }
  [[nodiscard]] std::int32_t lowest_priority() const { return lowest_priority_; }
  [[nodiscard]] bool differ_in_priority() const { return lowest_priority_ < highest_priority_; }
  [[nodiscard]] std::size_t size() const { return shapes_.size(); }

 private:
  struct Key {
    NodeRulesId rules;
    std::vector<ResourceAmount> booked;
    std::int32_t priority;
    bool may_preempt;
    std::string namespace_name;
    Labels labels;
    std::vector<HostPort> ports;
    std::vector<DeviceNeed> devices;
    PodAffinity affinity, anti_affinity;
    std::vector<SpreadConstraint> spread;
    std::optional<LabelSelector> siblings;
    auto operator<=>(const Key&) const = default;
  };
  using RulesKey = std::tuple<std::string_view, Labels, NodeAffinity, std::vector<Toleration>, std::vector<std::string>,
                              std::string>;

  [[nodiscard]] const SchedulerProfile& ProfileFor(const PodTemplate& pod) const;
  NodeRulesId InternRules(const PodTemplate& pod, const SchedulerProfile& profile);
  ResourceAmount MilliOfEach(const PodTemplate& pod, const std::string& resource);
  std::vector<DeviceNeed> DeviceNeeds(const PodTemplate& pod);
  std::vector<ResourceAmount> Booking(const PodTemplate& pod);
  [[nodiscard]] std::vector<ResourceAmount> Required(const Shape& shape) const;

  const SchedulerConfig& config_;
  ResourceTable& resources_;
  const Nodes& nodes_;
  bool any_selector_ = false;
  std::int32_t lowest_priority_ = std::numeric_limits<std::int32_t>::max(),
               highest_priority_ = std::numeric_limits<std::int32_t>::min();
  std::set<std::string, std::less<>> selected_labels_;
  std::map<Key, ShapeId> shape_ids_;
  std::map<RulesKey, NodeRulesId> rules_ids_;
  // Behind pointers, so that references survive later additions.
  IdVector<ShapeId, std::unique_ptr<const Shape>> shapes_;
  IdVector<NodeRulesId, std::unique_ptr<const NodeRules>> rules_;
};

}  // namespace fakefleet
