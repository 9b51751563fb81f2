#include <algorithm>
#include <utility>

#include "models/core/check.h"
#include "models/core/random.h"
#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/disciplines/kube_queue.h"
#include "sim/policy/gangs/oversized_jobs.h"
#include "sim/policy/throttles.h"
#include "sim/scheduler/index/room_watch.h"
#include "sim/scheduler/index/victim_index.h"

namespace fakefleet {
namespace {

class KubeDiscipline : public Discipline {
 public:
  KubeDiscipline(const PolicyContext& context, Placement& placement)
      : context_(context),
        cluster_(context.cluster),
        placement_(placement),
        queue_(context.cluster, context.config),
        watched_(context.cluster),
        victims_(context.cluster, context.sampling),
        oversized_(context),
        random_(context.cluster.scenario().seed, "preemption"),
        wake_up_(context.loop.Register(Stage::kController, [](TimerSubject) { return false; })) {}

  void OnPodWaiting(PodId pod) override {
    if (!oversized_.Hold(pod)) queue_.Add(pod, now());
  }
  void OnPodGone(PodId pod) override {
    oversized_.Forget(pod);
    StopShielding(pod);
  }
  void OnPodPlacedByName(PodId pod) override { OfferPod(pod); }
  void OnNodeFreed(NodeId node) override {
    freed_.push_back(node);
    for (const PodId pod : oversized_.TakeIfNodesChanged()) OnPodWaiting(pod);
  }
  std::optional<std::pair<std::string, std::string>> WhyWaiting(PodId pod) override {
    if (!oversized_.Holds(pod)) return std::nullopt;
    return std::pair("GangTooLarge", "its job would not fit even if the cluster were empty");
  }
  bool HasRoomFor(PodId pod) override {
    const ShapePlugins& plugins = context_.framework.For(cluster_.pods()[pod].shape);
    if (plugins.AnyNodePasses(pod)) return true;
    return MayPreempt(plugins.shape(), cluster_) && FindPreemption(plugins, cluster_, context_.sampling, pod, 0);
  }
  std::vector<std::string> Warnings() override { return oversized_.Warnings(); }

  void Schedule() override {
    while (true) {
      if (!freed_.empty()) OfferFreedNodes();
      if (now() < busy_until_) return;
      const std::optional<KubeQueue::Turn> turn = queue_.Next(now());
      if (!turn) break;
      Try(Current(*turn));
      if (context_.throttles != nullptr) PauseUntil(context_.throttles->NextAttempt());
    }
    if (const std::size_t pods = queue_.TakeUntried(); pods > 0 && context_.throttles != nullptr)
      context_.throttles->RetryInVain(pods, queue_.last_capped());
    if (context_.verify) VerifyNobodyIsOverlooked();
  }

 private:
  [[nodiscard]] SimTime now() const { return context_.loop.now(); }

  // A pod's shape changes when its copy of a workload gets a name (see CopyNames). It then leaves its line, and keeps
  // its turn.
  KubeQueue::Turn Current(KubeQueue::Turn turn) {
    const ShapeId shape = cluster_.pods()[turn.pod.id].shape;
    if (shape == turn.shape) return turn;
    queue_.Placed(turn);
    turn.shape = shape;
    turn.is_capped = false;
    return turn;
  }

  void Try(const KubeQueue::Turn& turn) {
    const PodId pod = turn.pod.id;
    const NodeId nominated = cluster_.pods()[pod].nominated;
    const bool is_pinned = cluster_.pods()[pod].only_node != kNo<NodeId>;
    const bool is_blocked = nominated == kNo<NodeId> && !is_pinned && queue_.IsBlocked(turn.shape);
    if (context_.observer != nullptr) context_.observer->BeforeAttempt(pod);
    const std::optional<Spot> spot = is_blocked ? std::nullopt : placement_.Choose(pod);
    if (spot && ThwartsShieldedPod(pod, spot->node)) {
      if (context_.observer != nullptr) context_.observer->AfterAttempt(pod, std::nullopt, std::nullopt);
      queue_.ParkAlone(turn, now());
      return;
    }
    const std::optional<NodeId> node = spot ? std::optional(spot->node) : std::nullopt;
    const bool awaits_victims = !node && AwaitsVictims(context_.framework.For(turn.shape), cluster_, pod);
    // An extender's error ends the attempt.
    const PlacementRefusal* refusal = node || is_blocked ? nullptr : placement_.RefusalOf(pod);
    const bool has_error = refusal != nullptr && refusal->is_error;
    std::optional<Preemption> preemption;
    if (!node && !is_blocked && !awaits_victims && !has_error && MayPreempt(cluster_.ShapeOf(pod), cluster_)) {
      preemption = FindVictims(pod);
    }
    const bool gives_up = preemption && loops_.IsGoingInCircles(pod, now());
    if (gives_up) {
      preemption.reset();
      WithdrawNomination(pod);
    }
    if (context_.observer != nullptr) context_.observer->AfterAttempt(pod, node, preemption);

    if (spot) {
      queue_.Placed(turn);
      Bind(pod, *spot);
      return;
    }
    if (context_.throttles != nullptr) {
      using enum Throttles::Victims;
      const Throttles::Victims victims = awaits_victims ? kAwaited : kNone;
      context_.throttles->Fail(pod, preemption ? kFound : victims);
    }
    if (preemption) Preempt(pod, *preemption);
    if (preemption && nominated != kNo<NodeId>) Shield(pod);
    if (!preemption && !awaits_victims) WithdrawNomination(pod);
    if (preemption || awaits_victims || gives_up || is_pinned || refusal != nullptr) {
      const bool needs_its_node =
          !preemption && !awaits_victims && !gives_up && !context_.framework.For(turn.shape).filters_by_other_nodes();
      queue_.ParkAlone(turn, now(), needs_its_node ? cluster_.pods()[pod].only_node : kNo<NodeId>);
    } else {
      if (!queue_.IsBlocked(turn.shape)) Watch(turn.shape);
      queue_.Park(turn, now(), context_.framework.For(turn.shape).waits_for_pods());
    }
    if (turn.failures == 0 || nominated != cluster_.pods()[pod].nominated) PauseUntil(context_.calls.UpdateStatus());
  }

  std::optional<Preemption> FindVictims(PodId pod) {
    const ShapePlugins& plugins = context_.framework.For(cluster_.pods()[pod].shape);
    const std::uint64_t draw = random_.Next();
    std::optional<Preemption> found = victims_.Find(plugins, pod, draw);
    Check(!context_.verify || found == FindPreemption(plugins, cluster_, context_.sampling, pod, draw),
          "the index finds the victims that the plain search does");
    return found;
  }

  // A nomination keeps only its own node. If the pod's filters read others, a victim's replacement can go there and
  // undo the preemption, as often as it is repeated. On a cluster the preemptor wins that race sooner or later. Here
  // it wins the second time: no pod of lower priority may then get in its way.
  void Shield(PodId pod) {
    const bool is_exposed = context_.framework.For(cluster_.pods()[pod].shape).filters_by_other_nodes();
    if (is_exposed && std::ranges::find(shielded_, pod) == shielded_.end()) shielded_.push_back(pod);
  }
  void StopShielding(PodId pod) {
    // The sweep releases the pods that gave way.
    if (!shielded_.empty() && std::erase(shielded_, pod) > 0) freed_.push_back(cluster_.pods()[pod].nominated);
  }
  bool ThwartsShieldedPod(PodId pod, NodeId node) {
    return std::ranges::any_of(shielded_, [&](PodId nominee) {
      return cluster_.ShapeOf(pod).priority < cluster_.ShapeOf(nominee).priority &&
             WouldThwart(nominee, context_.framework, pod, node);
    });
  }

  void Watch(ShapeId id) {
    const ShapePlugins& plugins = context_.framework.For(id);
    const Shape& shape = plugins.shape();
    const bool may_preempt = shape.pod->may_preempt && shape.priority > cluster_.shapes().lowest_priority();
    if (!may_preempt && !plugins.filters_by_other_nodes()) {
      watched_.Add(id, shape.required);
    } else if (std::ranges::find(asked_, id) == asked_.end()) {
      asked_.push_back(id);
    }
  }

  void Bind(PodId pod, Spot spot) {
    StopShielding(pod);
    if (cluster_.pods()[pod].nominated == spot.node) cluster_.Nominate(pod, kNo<NodeId>);
    WithdrawNomination(pod);
    cluster_.Book(pod, spot.node, spot.allocation);
    OfferPod(pod);
    context_.calls.Bind(pod);
  }

  void Preempt(PodId pod, const Preemption& preemption) {
    const std::span<const PodId> nominees = cluster_.NomineesOf(preemption.node);
    for (const PodId rival : std::vector(nominees.begin(), nominees.end())) {
      if (cluster_.ShapeOf(rival).priority < cluster_.ShapeOf(pod).priority) WithdrawNomination(rival);
    }
    if (cluster_.pods()[pod].nominated != preemption.node) WithdrawNomination(pod);
    cluster_.Nominate(pod, preemption.node);
    for (const PodId victim : preemption.victims) context_.calls.Preempt(victim, pod);
  }

  // The room that was kept for the pod is then free for others.
  void WithdrawNomination(PodId pod) {
    if (cluster_.pods()[pod].nominated == kNo<NodeId>) return;
    StopShielding(pod);
    freed_.push_back(cluster_.pods()[pod].nominated);
    cluster_.Nominate(pod, kNo<NodeId>);
  }

  void PauseUntil(SimTime time) {
    if (time <= std::max(now(), busy_until_)) return;
    busy_until_ = time;
    context_.loop.Post(time, wake_up_);
  }

  void OfferPod(PodId pod) {
    if (!queue_.has_pods_waiting_for_pods()) return;
    const Shape& booked = cluster_.ShapeOf(pod);
    queue_.ReleaseWaitersForPods(now(), [&](ShapeId shape) { return context_.framework.For(shape).WaitsFor(booked); });
  }

  void OfferFreedNodes() {
    helped_.clear();
    std::erase_if(asked_, [this](ShapeId shape) {
      if (!queue_.IsBlocked(shape)) return true;
      const ShapePlugins& plugins = context_.framework.For(shape);
      const auto has_room = [&](NodeId node) { return plugins.Fits(node) || FitsByPreempting(plugins, node); };
      if (!plugins.filters_by_other_nodes() && std::ranges::none_of(freed_, has_room)) return false;
      helped_.push_back(shape);
      return true;
    });
    for (const NodeId node : freed_) {
      if (watched_.empty()) break;
      for (const ShapeId shape : watched_.WithRoomOn(node)) {
        if (!context_.framework.For(shape).Fits(node)) continue;
        watched_.Remove(shape);
        helped_.push_back(shape);
      }
    }
    queue_.Sweep(now(), freed_, helped_);
    freed_.clear();
  }

  [[nodiscard]] bool FitsByPreempting(const ShapePlugins& plugins, NodeId node) const {
    if (!MayPreempt(plugins.shape(), cluster_) || plugins.facts().Of(node).verdict != Verdict::kFeasible) return false;
    const auto is_lower = [&](PodId other) { return cluster_.ShapeOf(other).priority < plugins.shape().priority; };
    return context_.slots.Without(plugins.id(), node, is_lower, 1) > 0;
  }

  void VerifyNobodyIsOverlooked() const {
    for (const ShapeId shape : IdsBelow<ShapeId>(cluster_.shapes().size())) {
      if (!queue_.IsBlocked(shape)) continue;
      const ShapePlugins& plugins = context_.framework.For(shape);
      if (plugins.waits_for_pods()) continue;  // A victim that begins to terminate may help it, but wakes nobody.
      for (const NodeId node : cluster_.nodes().ids()) {
        Check(plugins.Filter(node, kNo<PodId>) != Verdict::kFeasible, "no parked pod fits a node");
      }
    }
  }

  PolicyContext context_;
  Cluster& cluster_;
  Placement& placement_;
  KubeQueue queue_;
  // A blocked shape is watched if only room on a freed node can help it, and else is asked at every sweep.
  RoomWatch<ShapeId> watched_;
  std::vector<ShapeId> asked_, helped_;
  VictimIndex victims_;
  OversizedJobs oversized_;
  RandomStream random_;
  TimerKind wake_up_;
  SimTime busy_until_{};
  std::vector<NodeId> freed_;
  std::vector<PodId> shielded_;  // Nominees that have had to preempt twice.
  PreemptionLoops<PodId> loops_;
};

}  // namespace

std::unique_ptr<Discipline> MakeKubeDiscipline(const PolicyContext& context, Placement& placement) {
  return std::make_unique<KubeDiscipline>(context, placement);
}

}  // namespace fakefleet
