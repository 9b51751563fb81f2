#pragma once

#include <cstdint>

#include "models/core/ids.h"
#include "models/core/time.h"
#include "sim/cluster/device_bookings.h"
#include "sim/cluster/shapes.h"
#include "sim/core/event_loop.h"
#include "sim/core/slot_table.h"

namespace fakefleet {

// Both are given out again once their owner has ended; a serial number tells the owners apart.
enum class PodId : std::uint32_t {};
enum class JobId : std::uint32_t {};

enum class PodState : std::uint8_t {
  kGone,
  kHeld,     // The scheduler will not look at it: it is gated, or names a node that does not exist.
  kWaiting,  // It is the policy's to place.
  kAssumed,  // Its node is chosen and booked; the bind call is on its way.
  kRunning,
  kStuck,        // It is bound and holds its devices, but its container does not start or keeps failing.
  kTerminating,  // It is deleted, and holds its resources to the end of its grace period.
};

// Why a pod is terminating.
enum class PodEnd : std::uint8_t {
  kDeleted,    // Through no fault of its own.
  kGpuFailed,  // A GPU that it held failed.
  kFailed,     // The kubelet refused it, or its container failed.
};

// How many nodes kube-scheduler looks at in one attempt.
struct SearchEffort {
  std::uint32_t filtered = 0, feasible = 0;
  bool operator==(const SearchEffort&) const = default;
};

// One attempt at a part of a job.
struct Pod {
  ShapeId shape{};
  JobId job{};
  PodSeriesId series{};
  std::uint32_t replica = 0;
  std::uint32_t position = 0;      // Among its job's `pods`.
  NodeId only_node = kNo<NodeId>;  // A DaemonSet's pod may go nowhere else.
  std::uint32_t serial = 0;        // Counts up from 1 in the order of creation.
  PodState state = PodState::kGone;
  PodPhase phase = PodPhase::kPending;
  PodEnd end = PodEnd::kDeleted;
  bool is_nameless = false;  // Its shape changes when its copy gets a name; see CopyNames.
  MessageId message = kNo<MessageId>;
  DeviceSetId devices = kNo<DeviceSetId>;
  SimTime submitted{}, bound = kNever;
  SimTime started = kNever;  // As `bound`, but before the run for a pod of a dump.
  SearchEffort search;       // The last for it. Empty unless kube-scheduler's own placement has made one.

  // Only Cluster writes these.
  NodeId node = kNo<NodeId>, nominated = kNo<NodeId>;
  AllocationId allocation = kNo<AllocationId>;  // The devices that are, or were last, booked for it.
  PodId previous_on_node = kNo<PodId>, next_on_node = kNo<PodId>;
};

// Names a pod for longer than it may live.
struct PodHandle {
  PodId id = kNo<PodId>;
  std::uint32_t serial = 0;
};

class Pods : public SlotTable<PodId, Pod> {
 public:
  [[nodiscard]] PodHandle HandleOf(PodId id) const { return {id, (*this)[id].serial}; }
  // Whether the pod still exists, and is in that state.
  [[nodiscard]] bool Is(PodHandle handle, PodState state) const {
    const Pod& pod = (*this)[handle.id];
    return pod.serial == handle.serial && pod.state == state;
  }
};

inline TimerSubject SubjectOf(PodHandle pod) { return {static_cast<std::uint32_t>(pod.id), pod.serial}; }
inline PodHandle PodOf(TimerSubject subject) { return {PodId{subject.id}, subject.serial}; }

}  // namespace fakefleet
