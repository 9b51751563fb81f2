#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "models/scenario/scenario.h"
#include "sim/cluster/budgets.h"
#include "sim/cluster/copy_names.h"
#include "sim/cluster/nodes.h"
#include "sim/cluster/pod.h"
#include "sim/cluster/racks.h"
#include "sim/cluster/resource_table.h"
#include "sim/cluster/shapes.h"
#include "sim/core/change_log.h"

namespace fakefleet {

class Volumes;

// Hears of every booking at once, trial ones too. For counts that depend on which pods are where.
class BookingListener {
 public:
  virtual ~BookingListener() = default;
  // `change` is +1 after the pod is booked on `pod.node`, and -1 before it is released.
  virtual void OnBooking(const Pod& pod, int change) = 0;
};

// The scheduler's view of the cluster: the nodes, and what is booked on each. Nothing else changes bookings.
// The kubelet's devices are a separate matter.
class Cluster {
 public:
  // Both must outlive it.
  Cluster(const Scenario& scenario, const SchedulerConfig& config, ShapeKeys keys);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const ResourceTable& resources() const { return resources_; }
  [[nodiscard]] const Nodes& nodes() const { return nodes_; }
  [[nodiscard]] const Shapes& shapes() const { return shapes_; }
  [[nodiscard]] const Pods& pods() const { return pods_; }
  [[nodiscard]] Pods& pods() { return pods_; }
  [[nodiscard]] CopyNames& copy_names() { return copy_names_; }
  [[nodiscard]] const CopyNames& copy_names() const { return copy_names_; }
  [[nodiscard]] Budgets& budgets() { return budgets_; }
  [[nodiscard]] const Budgets& budgets() const { return budgets_; }
  // Worked out when first asked for.
  [[nodiscard]] const Racks& racks() const {
    if (!racks_) racks_.emplace(nodes_, scenario_.topology);
    return *racks_;
  }
  [[nodiscard]] const DeviceBookings& devices() const { return devices_; }
  // Null if the scenario has no storage.
  [[nodiscard]] const Volumes* volumes() const { return volumes_.get(); }
  [[nodiscard]] Volumes* volumes() { return volumes_.get(); }
  [[nodiscard]] const ChangeLog& changes() const { return changes_; }
  [[nodiscard]] const Shape& ShapeOf(PodId pod) const { return shapes_[pods_[pod].shape]; }
  // Requires a resource that a node, a shape or the configuration names.
  [[nodiscard]] ResourceId ResourceNamed(std::string_view name) { return resources_.Intern(name); }

  ShapeId InternShape(const std::shared_ptr<const PodTemplate>& pod, const std::string& namespace_name,
                      AliasId alias = kNo<AliasId>);
  // A shape that was made from the pod's template, with the pod's own claims. OwnShape also gives it the pod's name.
  ShapeId WithClaimsOf(PodId pod, ShapeId shape);
  ShapeId OwnShape(PodId pod, ShapeId shape) { return WithClaimsOf(pod, copy_names_.OwnShape(pod, shape)); }
  // The first devices that hold the pod, counting from the node's device at `start`. It books nothing.
  AllocationId Allocate(const Shape& shape, NodeId node, std::size_t start = 0) {
    return devices_.Intern(devices_.Allocate(shape, node, start));
  }

  // By ResourceId.
  [[nodiscard]] std::span<const Amount> Requested(NodeId node) const {
    return {requested_.data() + Index(node) * stride_, stride_};
  }
  [[nodiscard]] Amount Requested(NodeId node, ResourceId resource) const { return Requested(node)[Index(resource)]; }
  [[nodiscard]] Amount Free(NodeId node, ResourceId resource) const {
    return nodes_.KindOf(node).Allocatable(resource) - Requested(node, resource);
  }
  // Starts to fetch all that releasing this booked pod will touch.
  void PrefetchRelease(const Pod& pod) const;
  // Whether NodeResourcesFit passes.
  [[nodiscard]] bool HasRoom(const Shape& shape, NodeId node) const {
    const NodeKind& kind = nodes_.KindOf(node);
    const std::span<const Amount> requested = Requested(node);
    bool room = true;
    for (const auto [resource, amount] : shape.required) {
      room &= requested[Index(resource)].value + amount.value <= kind.Allocatable(resource).value;
    }
    return room;
  }

  // In no particular order. `visit` must not change the node's bookings.
  template <typename Visit>
  void ForEachPodOn(NodeId node, Visit visit) const {
    for (PodId pod = first_pod_[node]; pod != kNo<PodId>; pod = pods_[pod].next_on_node) visit(pod);
  }
  [[nodiscard]] std::vector<PodId> PodsOn(NodeId node) const;
  [[nodiscard]] std::uint32_t BookedPods(ShapeId shape) const { return booked_of_shape_[shape]; }
  [[nodiscard]] std::uint32_t booked_pods() const { return booked_pods_; }
  [[nodiscard]] std::uint32_t booked_with_affinity() const { return booked_with_affinity_; }
  [[nodiscard]] bool HasPodBelow(std::int32_t priority) const;

  // Where devices are booked one by one, it takes those of `allocation`, or else the first that hold it.
  void Book(PodId id, NodeId node, AllocationId allocation = kNo<AllocationId>);
  void Release(PodId id);
  // A terminating pod keeps its booking, but spreading no longer counts it.
  void MarkTerminating(PodId id);

  // A pod on the node has started, which alters its rank as a victim.
  void NoteStart(NodeId node) {
    if (shapes_.differ_in_priority()) changes_.Add(node);
  }
  void ChangeNode(NodeId node, MachineState state);

  // A nominee waits for its victims to go. kNo<NodeId> withdraws the nomination.
  void Nominate(PodId id, NodeId node);
  [[nodiscard]] bool has_nominees() const { return !nominees_.empty(); }
  // In no particular order.
  template <typename Visit>
  void ForEachNodeWithNominees(Visit visit) const {
    for (const auto& entry : nominees_) visit(entry.first);
  }
  [[nodiscard]] std::span<const PodId> NomineesOf(NodeId node) const;

  void Listen(BookingListener& listener) { listeners_.push_back(&listener); }
  void StopListening(BookingListener& listener) { std::erase(listeners_, &listener); }

 private:
  friend class Probe;

  void Account(const Pod& pod, int change);
  void Widen();

  const Scenario& scenario_;
  ResourceTable resources_;
  Nodes nodes_;
  Shapes shapes_;
  Pods pods_;
  Budgets budgets_{scenario_, pods_};
  CopyNames copy_names_;
  DeviceBookings devices_;
  std::unique_ptr<Volumes> volumes_;
  mutable std::optional<Racks> racks_;
  ChangeLog changes_;
  int open_probes_ = 0;
  std::uint32_t booked_pods_ = 0, booked_with_affinity_ = 0;

  std::size_t stride_ = 0;
  std::vector<Amount> requested_;  // A row of `stride_` for each node.
  IdVector<NodeId, PodId> first_pod_;
  IdVector<ShapeId, std::uint32_t> booked_of_shape_;
  std::map<std::int32_t, std::int64_t> booked_shapes_by_priority_;
  std::unordered_map<NodeId, std::vector<PodId>> nominees_;
  std::vector<BookingListener*> listeners_;
};

}  // namespace fakefleet
