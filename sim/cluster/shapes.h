#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "models/core/ids.h"
#include "models/kube/pod.h"
#include "models/kube/scheduler_config.h"
#include "sim/cluster/nodes.h"
#include "sim/cluster/resource_table.h"

namespace fakefleet {

enum class ShapeId : std::uint32_t {};
// What a pod demands of a node however full the node is. Many shapes share one.
enum class NodeRulesId : std::uint32_t {};
// A name that one copy of a workload bears at a time; see CopyNames.
enum class AliasId : std::uint32_t {};
// A PersistentVolumeClaim; see Volumes.
enum class ClaimId : std::uint32_t {};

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
  bool has_pod_affinity = false;         // Or anti-affinity.
  std::vector<ResourceAmount> booked;    // What it takes from its node, non-zero requests included.
  std::vector<ResourceAmount> required;  // What NodeResourcesFit checks.
  std::vector<HostPort> ports;
  std::vector<DeviceNeed> devices;  // Only of the drivers that some node has.
  std::vector<ClaimId> claims;      // Only those that may keep it off a node.

  [[nodiscard]] Amount Booked(ResourceId resource) const { return AmountIn(booked, resource); }
};

// What the scheduler's plugins read of a pod, as orderings. Pods that tie in all of them are alike.
struct ShapeKeys {
  using Compare = std::weak_ordering (*)(const Shape&, const Shape&, const Nodes&);
  std::vector<Compare> of_node_rules, others;
};

// Gives like pods one shape, so that whatever is worked out for one serves them all.
class Shapes {
 public:
  // All must outlive it.
  Shapes(const SchedulerConfig& config, ResourceTable& resources, const Nodes& nodes, ShapeKeys keys);
  Shapes(const Shapes&) = delete;
  Shapes& operator=(const Shapes&) = delete;

  // Call it for every template before interning any. Only labels that these select by tell shapes apart, and only their
  // priorities count below, so that a shape made for a question does not change the run.
  void NoteTemplate(const PodTemplate& pod);
  ShapeId Intern(const std::shared_ptr<const PodTemplate>& pod, const std::string& namespace_name, AliasId alias);
  // The same shape with other claims. Templates have none, since each of their pods may have its own.
  ShapeId WithClaims(ShapeId id, std::vector<ClaimId> claims);

  [[nodiscard]] const Shape& operator[](ShapeId id) const { return *shapes_[id]; }
  // A shape that has those rules. Nothing else of it may be read.
  [[nodiscard]] const Shape& operator[](NodeRulesId id) const { return *rules_[id]; }
  // A pod with the shape's node selector, node affinity and tolerations.
  [[nodiscard]] const PodTemplate& RulesOf(ShapeId id) const { return *rules_[shapes_[id]->rules]->pod; }
  [[nodiscard]] std::int32_t lowest_priority() const { return lowest_priority_; }
  [[nodiscard]] bool differ_in_priority() const { return lowest_priority_ < highest_priority_; }
  [[nodiscard]] std::size_t size() const { return shapes_.size(); }

 private:
  struct Key {
    Shape shape;
    Labels labels;  // Those that some pod selects by.
  };
  struct Less {
    const Shapes* shapes;
    bool operator()(const Key& a, const Key& b) const;
    bool operator()(const Shape& a, const Shape& b) const;  // By node rules.
    [[nodiscard]] bool ByKeys(const std::vector<ShapeKeys::Compare>& keys, const Shape& a, const Shape& b) const;
  };

  [[nodiscard]] const SchedulerProfile& ProfileFor(const PodTemplate& pod) const;
  ShapeId Intern(Key key);
  NodeRulesId InternRules(Shape shape);
  ResourceAmount MilliOfEach(const PodTemplate& pod, const std::string& resource);
  std::vector<DeviceNeed> DeviceNeeds(const PodTemplate& pod);
  std::vector<ResourceAmount> Booking(const PodTemplate& pod);
  [[nodiscard]] std::vector<ResourceAmount> Required(const Shape& shape) const;

  const SchedulerConfig& config_;
  ResourceTable& resources_;
  const Nodes& nodes_;
  ShapeKeys keys_;
  std::shared_ptr<const PodTemplate> unconstrained_ = std::make_shared<const PodTemplate>();
  bool any_selector_ = false;
  std::int32_t lowest_priority_ = std::numeric_limits<std::int32_t>::max(),
               highest_priority_ = std::numeric_limits<std::int32_t>::min();
  std::set<std::string, std::less<>> selected_labels_;
  std::map<Key, ShapeId, Less> shape_ids_{Less{this}};
  std::map<std::pair<ShapeId, std::vector<ClaimId>>, ShapeId> with_claims_;
  std::map<Shape, NodeRulesId, Less> rules_ids_{Less{this}};
  IdVector<ShapeId, const Shape*> shapes_;
  IdVector<NodeRulesId, const Shape*> rules_;
};

}  // namespace fakefleet
