#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/results/queue_use.h"
#include "sim/cluster/catalog.h"
#include "sim/cluster/cluster.h"
#include "sim/cluster/job.h"
#include "sim/cluster/trial.h"
#include "sim/core/event_loop.h"
#include "sim/scheduler/framework.h"
#include "sim/scheduler/index/slots.h"
#include "sim/scheduler/preemption.h"
#include "sim/scheduler/sampling.h"

namespace fakefleet {

// What a policy may ask of the control plane. Its delays are behind this interface, outside policies.
class ControlPlaneCalls {
 public:
  virtual ~ControlPlaneCalls() = default;
  // The pod must be booked on its node. It starts when the call goes through.
  virtual void Bind(PodId pod) = 0;
  // A booked pod holds its node while it waits for its gang, until Bind or Unreserve. Its GPUs count as held.
  virtual void Reserve(PodId pod) = 0;
  // Releases the pod's booking, and it waits again. The discipline is not called.
  virtual void Unreserve(PodId pod) = 0;
  // Preempts a whole job at once, with no grace period: it falls back to its checkpoint and queues again, keeping its
  // JobId. The discipline hears of its pods going and of the new ones before this returns. No trial may be open.
  virtual void Requeue(JobId job, std::string_view message) = 0;
  // Requeue suspends a job, which is no loss to its controller. This deletes its pods behind the controller's back, so
  // the job's rules on lost pods apply: its new pods may come later, or never.
  virtual void DeletePods(JobId job, std::string_view message) = 0;
  // A queue has let in a job that it kept suspended. The pods that the API server then refuses go before this returns.
  virtual void Resume(JobId /*job*/) {}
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

class ExtenderClient;
class Throttles;

// What a policy works with. All of it outlives the policy.
struct PolicyContext {
  Cluster& cluster;
  Framework& framework;
  Sampling& sampling;
  EventLoop& loop;
  ControlPlaneCalls& calls;
  Slots& slots;
  const Catalog& catalog;
  const JobTable& jobs;
  const SchedulerConfig& config;
  AttemptObserver* observer;  // May be null.
  bool verify;
  ExtenderClient* extender_client = nullptr;
  Throttles* throttles = nullptr;  // Null under an ideal control plane.
};

// Where a pod goes. Without an allocation, it takes the first devices that hold it.
struct Spot {
  NodeId node;
  AllocationId allocation = kNo<AllocationId>;
};

// Why something outside the scheduler's plugins, such as an extender, left a pod without a node.
struct PlacementRefusal {
  bool is_error = false;
  std::string message;
};

struct Attempt;

// Maps pods to nodes, and owns its tie-break. kube-scheduler's filters apply under every placement.
class Placement {
 public:
  virtual ~Placement() = default;
  // A feasible node, if there is one. It books nothing.
  virtual std::optional<Spot> Choose(PodId pod) = 0;
  // Books as many of one gang's pods as it can, and returns how many. By default it goes pod by pod, and skips the rest
  // of a shape once one has failed.
  virtual std::size_t PlaceAll(std::span<const PodId> pods, Trial& trial);
  // Whether kube-scheduler's sampling and scores are what decides, so that `explain` may show them.
  [[nodiscard]] virtual bool UsesKubeScores() const { return false; }
  // Null unless the pod was refused when it was last tried. That holds for this pod alone, not for its shape.
  [[nodiscard]] virtual const PlacementRefusal* RefusalOf(PodId /*pod*/) const { return nullptr; }
  // For `explain`: adds its own reasons and scores to what the plugins made of the pod.
  virtual void Amend(Attempt& /*attempt*/, PodId /*pod*/) const {}
  // What the user should be told at the end of the run.
  [[nodiscard]] virtual std::vector<std::string> Warnings() const { return {}; }
};

// How a queue keeps a job from the nodes.
struct QueueHold {
  struct Lack {
    std::string flavor, resource;  // Of a ResourceQuota: its name and its key.
    Amount needed, missing;        // GPUs are rounded up to whole cards.

    // What would be missing for so many such jobs.
    [[nodiscard]] Amount MissingFor(std::int64_t jobs) const {
      return missing + needed * std::min(jobs - 1, kLargestAmount.value / needed.value);
    }
  };
  enum class Limit : std::uint8_t {
    kQuota,  // Or a capability.
    kShare,  // What its weight deserves.
    kOrder,  // It is behind a job that cannot be admitted, and the lacks are that job's.
    kShut,   // The queue is missing or stopped, or takes no such job.
  };

  Limit limit = Limit::kShut;
  std::string kind, name;  // "ClusterQueue", "vision"
  std::vector<Lack> lacks;
  std::vector<PodId> holders;  // Of what it lacks.
};

// Decides who goes next and who is evicted. It is told what happens, and acts only in Schedule.
class Discipline {
 public:
  virtual ~Discipline() = default;
  // The pod stays the discipline's until it is bound, unless it is deleted first: keep a PodHandle.
  virtual void OnPodWaiting(PodId pod) = 0;
  // Whether a pod made for this job now would only stand for one that is created when a queue lets the job in.
  virtual bool KeepsSuspended(JobId /*job*/) { return false; }
  // The API server has refused a pod of the job. Its controller will try again.
  virtual void OnPodRefused(JobId /*job*/) {}
  // A job, or one group of a job, is about to lose its last pods for good. It may have none.
  virtual void OnJobEnded(JobId /*job*/) {}
  // A pod that named its node has been booked there.
  virtual void OnPodPlacedByName(PodId /*pod*/) {}
  // Any pod, just before it is released and removed.
  virtual void OnPodGone(PodId /*pod*/) {}
  // The node may have room for more than before.
  virtual void OnNodeFreed(NodeId node) = 0;
  // Called at the end of every instant. To be called at some other time, post a timer.
  virtual void Schedule() = 0;
  // In place of Schedule, so that the questions below can be asked of a cluster as it stands: brings its books up to
  // date, but places and evicts nothing. The run does not go on afterwards.
  virtual void TakeStock() {}
  // Why a pod waits at the end of the run, if that is the discipline's doing: a reason and a message.
  virtual std::optional<std::pair<std::string, std::string>> WhyWaiting(PodId /*pod*/) { return std::nullopt; }
  // For `explain`: the queue behind that reason, if there is one.
  virtual std::optional<QueueHold> QueueHolding(PodId /*pod*/) { return std::nullopt; }
  // For `diagnose`: what each of its queues holds.
  virtual std::vector<QueueUse> Queues() { return {}; }
  // Whether the nodes could now take this waiting pod, with those that must start with it. Its turn and its quota do
  // not count, and nothing is booked.
  virtual bool HasRoomFor(PodId /*pod*/) { return true; }
  // What the user should be told at the end of the run.
  virtual std::vector<std::string> Warnings() { return {}; }
};

struct Policy {
  std::string name;
  std::unique_ptr<Placement> placement;
  std::unique_ptr<Discipline> discipline;
  std::string warning;  // If the scenario has extenders that it does not ask.
};

// An empty name gives the default. Throws ScenarioError for one that policy_table.cc does not list.
Policy MakePolicy(std::string_view name, const PolicyContext& context);

}  // namespace fakefleet
