#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sim/cluster/cluster.h"
#include "sim/core/event_loop.h"
#include "sim/kube/judge.h"
#include "sim/kube/preemption.h"
#include "sim/kube/sampling.h"

namespace fakefleet {

// What a policy may ask of the control plane. Its delays are behind this interface, outside policies.
class ControlPlaneCalls {
 public:
  virtual ~ControlPlaneCalls() = default;
  // The pod must be booked on its node. It starts when the call goes through.
  virtual void Bind(PodId pod) = 0;
  // Deletes a booked pod. It holds its resources for its grace period.
  virtual void Preempt(PodId victim, PodId preemptor) = 0;
  // Writes a waiting pod's status. Returns when the call goes through; the scheduler waits for it.
  virtual SimTime UpdateStatus() = 0;
};

// Hears of each try at placing a pod, before anything is booked or evicted. It must leave the run as it found it.
class AttemptObserver {
 public:
  virtual ~AttemptObserver() = default;
  virtual void BeforeAttempt(PodId pod) = 0;
  virtual void AfterAttempt(PodId pod, std::optional<NodeId> chosen, const std::optional<Preemption>& preemption) = 0;
};

// What a policy works with. All of it outlives the policy.
struct PolicyContext {
  Cluster& cluster;
  Judge& judge;
  Sampling& sampling;
  EventLoop& loop;
  ControlPlaneCalls& calls;
  const SchedulerConfig& config;
  AttemptObserver* observer;  // May be null.
  bool verify;
};

// Maps pods to nodes, and owns its tie-break. kube-scheduler's filters apply under every placement.
class Placement {
 public:
  virtual ~Placement() = default;
  // A feasible node, if there is one. It books nothing.
  virtual std::optional<NodeId> Choose(PodId pod) = 0;
};

// Decides who goes next and who is evicted. It is told what happens, and acts only in Schedule.
class Discipline {
 public:
  virtual ~Discipline() = default;
  // The pod stays the discipline's until it is bound, unless it is deleted first: keep a PodHandle.
  virtual void OnPodWaiting(PodId pod) = 0;
  // A pod that named its node has been booked there.
  virtual void OnPodPlacedByName(PodId /*pod*/) {}
  // The node may have room for more than before.
  virtual void OnNodeFreed(NodeId node) = 0;
  // Called at the end of every instant. To be called at some other time, post a timer.
  virtual void Schedule() = 0;
};

}  // namespace fakefleet
