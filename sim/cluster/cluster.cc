#include "sim/cluster/cluster.h"

#include <algorithm>

#include "models/core/check.h"
#include "sim/cluster/volumes.h"
#include "sim/core/prefetch.h"

namespace fakefleet {

Cluster::Cluster(const Scenario& scenario, const SchedulerConfig& config, ShapeKeys keys)
    : scenario_(scenario),
      nodes_(scenario, resources_),
      shapes_(config, resources_, nodes_, std::move(keys)),
      copy_names_(*this, scenario),
      devices_(nodes_),
      volumes_(scenario.storage ? std::make_unique<Volumes>(*scenario.storage, nodes_) : nullptr),
      changes_(nodes_.size()),
      first_pod_(nodes_.size(), kNo<PodId>) {
  for (const Workload& workload : scenario.workloads) {
    for (const Role& role : workload.job->roles) shapes_.NoteTemplate(*role.pod);
    for (const JobVariant& variant : workload.mix) {
      for (const Role& role : variant.job->roles) shapes_.NoteTemplate(*role.pod);
    }
  }
  Widen();
}

Cluster::~Cluster() = default;

ShapeId Cluster::InternShape(const std::shared_ptr<const PodTemplate>& pod, const std::string& namespace_name,
                             AliasId alias) {
  const ShapeId shape = shapes_.Intern(pod, namespace_name, alias);
  booked_of_shape_.Reach(shape);
  Widen();
  return shape;
}

ShapeId Cluster::WithClaimsOf(PodId pod, ShapeId shape) {
  if (!volumes_) return shape;
  shape = shapes_.WithClaims(shape, volumes_->RestrictingClaimsOf(pod));
  booked_of_shape_.Reach(shape);
  return shape;
}

void Cluster::Widen() {
  if (stride_ == resources_.size()) return;
  std::vector<Amount> wider(nodes_.size() * resources_.size());
  for (const NodeId node : nodes_.ids()) std::ranges::copy(Requested(node), &wider[Index(node) * resources_.size()]);
  requested_ = std::move(wider);
  stride_ = resources_.size();
}

std::vector<PodId> Cluster::PodsOn(NodeId node) const {
  std::vector<PodId> found;
  ForEachPodOn(node, [&](PodId pod) { found.push_back(pod); });
  std::ranges::sort(found, {}, [&](PodId pod) { return pods_[pod].serial; });
  return found;
}

bool Cluster::HasPodBelow(std::int32_t priority) const {
  for (const auto& [lower, shapes] : booked_shapes_by_priority_) {
    if (lower >= priority) break;
    if (shapes > 0) return true;
  }
  return false;
}

void Cluster::PrefetchRelease(const Pod& pod) const {
  Prefetch(Requested(pod.node));
  Prefetch(first_pod_[pod.node]);
  nodes_.PrefetchKindId(pod.node);
  if (pod.previous_on_node != kNo<PodId>) Prefetch(pods_[pod.previous_on_node].next_on_node);
  if (pod.next_on_node != kNo<PodId>) Prefetch(pods_[pod.next_on_node].previous_on_node);
}

void Cluster::Account(const Pod& pod, int change) {
  const Shape& shape = shapes_[pod.shape];
  Amount* const row = &requested_[Index(pod.node) * stride_];
  for (const auto [resource, amount] : shape.booked) row[Index(resource)] += amount * change;

  if (pod.allocation != kNo<AllocationId>) devices_.Account(shape, pod.node, pod.allocation, change);

  booked_pods_ += static_cast<std::uint32_t>(change);
  if (shape.has_pod_affinity) booked_with_affinity_ += static_cast<std::uint32_t>(change);
  std::uint32_t& booked = booked_of_shape_[pod.shape];
  const bool shape_was_booked = booked > 0;
  booked += static_cast<std::uint32_t>(change);
  if (shape_was_booked != (booked > 0)) booked_shapes_by_priority_[shape.priority] += change;
  if (open_probes_ == 0) changes_.Add(pod.node);
  for (BookingListener* listener : listeners_) listener->OnBooking(pod, change);
}

void Cluster::Book(PodId id, NodeId node, AllocationId allocation) {
  Pod& pod = pods_[id];
  Check(pod.node == kNo<NodeId>, "a pod is booked on one node at most");
  if (pod.is_nameless) copy_names_.Name(id);
  pod.node = node;
  const Shape& shape = shapes_[pod.shape];
  pod.allocation = allocation == kNo<AllocationId> && !shape.devices.empty() ? Allocate(shape, node) : allocation;
  pod.previous_on_node = kNo<PodId>;
  pod.next_on_node = std::exchange(first_pod_[node], id);
  if (pod.next_on_node != kNo<PodId>) pods_[pod.next_on_node].previous_on_node = id;
  if (volumes_) volumes_->Reserve(id, node);
  Account(pod, +1);
}

void Cluster::Release(PodId id) {
  Pod& pod = pods_[id];
  Check(pod.node != kNo<NodeId>, "only a booked pod is released");
  Account(pod, -1);
  if (volumes_) volumes_->Unreserve(id);
  if (pod.previous_on_node == kNo<PodId>) {
    first_pod_[pod.node] = pod.next_on_node;
  } else {
    pods_[pod.previous_on_node].next_on_node = pod.next_on_node;
  }
  if (pod.next_on_node != kNo<PodId>) pods_[pod.next_on_node].previous_on_node = pod.previous_on_node;
  pod.node = kNo<NodeId>;
}

void Cluster::MarkTerminating(PodId id) {
  Pod& pod = pods_[id];
  for (BookingListener* listener : listeners_) listener->OnBooking(pod, -1);
  pod.state = PodState::kTerminating;
  changes_.Add(pod.node);
  for (BookingListener* listener : listeners_) listener->OnBooking(pod, +1);
}

void Cluster::ChangeNode(NodeId node, MachineState state) {
  nodes_.Change(node, std::move(state));
  Widen();
  changes_.Add(node);
}

void Cluster::Nominate(PodId id, NodeId node) {
  if (const NodeId before = std::exchange(pods_[id].nominated, node); before != kNo<NodeId>) {
    std::erase(nominees_[before], id);
    changes_.Add(before);
    if (nominees_[before].empty()) nominees_.erase(before);
  }
  if (node == kNo<NodeId>) return;
  if (pods_[id].is_nameless) copy_names_.Name(id);
  nominees_[node].push_back(id);
  changes_.Add(node);
}

std::span<const PodId> Cluster::NomineesOf(NodeId node) const {
  const auto found = nominees_.find(node);
  return found == nominees_.end() ? std::span<const PodId>{} : found->second;
}

}  // namespace fakefleet
