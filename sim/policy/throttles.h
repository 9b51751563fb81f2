#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "models/results/run_result.h"
#include "sim/cluster/cluster.h"
#include "sim/core/rate_limit.h"
#include "sim/scheduler/attempt_cost.h"
#include "sim/scheduler/framework.h"
#include "sim/scheduler/sampling.h"

namespace fakefleet {

// The limits of a real control plane, which a pod passes in this order: Kueue's rate, its controller's, the scheduler's
// own speed and the scheduler's rate. It says when each request goes through, and keeps count of the time that is lost.
class Throttles {
 public:
  // Hears of the time that a pod has lost to a limit, when its bind is sent or the run ends.
  using Listener = std::function<void(PodId, const ComponentUse&, Duration)>;

  // All must outlive it.
  Throttles(Framework& framework, const Sampling& sampling, const EventLoop& loop);
  Throttles(const Throttles&) = delete;
  Throttles& operator=(const Throttles&) = delete;

  // Kueue lets in the job that has these pods.
  void AdmitWorkload(std::span<const PodId> pods);
  // Such a job has ended, or is evicted.
  void ReleaseWorkload();
  // When the pod's controller hears that it may be created. Never before now.
  [[nodiscard]] SimTime Admitted(PodId pod) const;

  // From when the controller's next request would go out at once.
  [[nodiscard]] SimTime NextFree(ApiClient controller) const { return Of(controller).limit.next_free(); }
  // When the request to create the pod goes out, or went. The controller has meant to send it since `wanted`.
  SimTime Create(PodId pod, ApiClient controller, SimTime wanted);

  // The scheduler has found the pod a node. Returns when its bind goes through.
  SimTime Bind(PodId pod);
  // The scheduler has found the pod a node, and given it up again.
  void Unreserve(PodId pod) { Spend(SizeOfSuccess(pod)); }
  // The scheduler has found the pod no node.
  enum class Victims : std::uint8_t { kNone, kFound, kAwaited };
  void Fail(PodId id, Victims victims = Victims::kNone);
  // So many waiting pods like this one are tried again in vain, as far as the scheduler has time to spare.
  void RetryInVain(std::size_t pods, ShapeId shape);
  // When the scheduler's deletion of a victim goes through.
  SimTime Delete() { return Request(scheduler_, speed_.limit.Cleared(now())).through; }
  // The same for a pod's status. The scheduler waits for that.
  SimTime UpdateStatus();
  // For a discipline that goes pod by pod, after each attempt: when it may make the next.
  SimTime NextAttempt();

  // Whose limit a pod waits for, if it has a node and is not yet bound.
  [[nodiscard]] const ComponentUse& Holding(PodId pod) const;
  // The run has ended before the pod was bound, though a node has room for it.
  void CutShort(PodId pod);
  void Listen(Listener listener) { listener_ = std::move(listener); }
  // Call it once, at the end of the run.
  void Report(RunResult& result);

 private:
  struct Throttle {
    RateLimit limit;
    ComponentUse use;
  };
  // A pod's way through one throttle.
  struct Passage {
    Throttle* throttle = nullptr;  // Null if it has not come that way.
    SimTime asked{}, through{};
    SimTime in_use_since{};  // Before this, the throttle had room to spare.
  };
  struct Creation {
    std::uint32_t serial = 0;  // The pod's.
    Passage admission, request;
  };
  // While a discipline that goes pod by pod makes no attempts.
  struct Pause {
    Throttle* cause = nullptr;
    SimTime since{}, until{};
  };
  struct ShapeCosts {
    std::optional<CostlyRules> rules;
    std::optional<double> suitable_nodes;  // Those that would take the pod if they were empty.
    std::uint64_t node_changes = 0;        // When those were counted.
  };
  struct Retries {
    double pods = 0, cost = 0;
    SimTime since{};
    Duration busy_before{};
  };

  [[nodiscard]] SimTime now() const { return loop_.now(); }
  Throttle& Of(ApiClient client) { return clients_.at(static_cast<std::size_t>(client)); }
  [[nodiscard]] const Throttle& Of(ApiClient client) const { return clients_.at(static_cast<std::size_t>(client)); }
  [[nodiscard]] const Creation* CreationOf(PodId pod) const;
  Creation& ReachCreation(PodId pod);
  static Passage Request(Throttle& client, SimTime asked, int requests = 1);

  AttemptSize SizeOf(ShapeId shape, SearchEffort search);
  AttemptSize SizeOfSuccess(PodId id);
  AttemptSize SizeOfFailure(ShapeId id, Victims victims, bool is_pinned);
  double SuitableNodes(ShapeId id);
  // Returns when the attempt is over.
  SimTime Spend(const AttemptSize& attempt);
  // From when the pod really exists.
  [[nodiscard]] SimTime Existing(PodId pod) const;
  Passage AttemptAt(PodId pod, SimTime decided);
  [[nodiscard]] bool was_paused() const { return pause_.cause != nullptr && pause_.until >= now(); }
  SimTime PauseUntil(SimTime until, Throttle& cause);
  void CountRetries();
  void CountLostTime(PodId pod, const Passage& attempt, const Passage& bind);

  Framework& framework_;
  const Cluster& cluster_;
  const Sampling& sampling_;
  const EventLoop& loop_;
  std::array<Throttle, kApiClients.size()> clients_;
  Throttle speed_;
  bool is_kube_scheduler_;  // No speed is known for Volcano's.
  Throttle& scheduler_;
  double slowness_;
  IdVector<ShapeId, ShapeCosts> shapes_;
  std::uint64_t node_changes_ = 0;
  NodeWatch watch_{cluster_.nodes(), [this](const NodeChange&) { ++node_changes_; }};
  IdVector<PodId, Creation> creations_;
  Pause pause_;
  Retries retries_;
  double attempts_ = 0;
  Duration busy_{};
  Listener listener_;
};

}  // namespace fakefleet
