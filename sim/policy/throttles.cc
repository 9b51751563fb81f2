#include "sim/policy/throttles.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/scenario/policy_parts.h"
#include "sim/scheduler/preemption.h"

namespace fakefleet {
namespace {

// So much of the scheduler's work takes no time, which leaves small runs with round times.
constexpr Duration kSpeedAllowance = std::chrono::seconds{1};
// Attempts are made up to this much early, so that they need no timer each. Their requests keep the exact times.
constexpr Duration kAttemptsAhead = std::chrono::milliseconds{100};
// A pod that waits longer than a cycle of Volcano's between two limits would have waited anyway.
constexpr Duration kLongestHandover = std::chrono::seconds{1};
// Kueue creates the Workload, writes its admission and unsuspends the job.
constexpr int kRequestsToAdmit = 3;
// It writes the Workload's status, and then removes its finalizer or suspends the job.
constexpr int kRequestsToRelease = 2;

std::string SettingPath(std::string_view key) { return fmt::format("controlPlane.{}", key); }

}  // namespace

Throttles::Throttles(Framework& framework, const Sampling& sampling, const EventLoop& loop)
    : framework_(framework),
      cluster_(framework.cluster()),
      sampling_(sampling),
      loop_(loop),
      speed_{RateLimit({}, kSpeedAllowance),
             {.component = "scheduler-speed",
              .name = "the scheduler's own speed",
              .setting = SettingPath(kSchedulerSpeedKey),
              .value = cluster_.scenario().limits.scheduler_speed}},
      is_kube_scheduler_(!PolicyIsAnyOf(cluster_.scenario().policy, {"volcano"})),
      scheduler_(Of(is_kube_scheduler_ ? ApiClient::kScheduler : ApiClient::kVolcanoScheduler)),
      slowness_(1 / cluster_.scenario().limits.scheduler_speed) {
  for (std::size_t i = 0; i < clients_.size(); ++i) {
    const ApiClientInfo& client = kApiClients.at(i);
    const ProgramInfo& program = kPrograms.at(static_cast<std::size_t>(client.program));
    const RequestRate rate = cluster_.scenario().limits[client.program];
    clients_.at(i) = {RateLimit(rate.per_second, rate.burst),
                      {.component = std::string(client.key),
                       .name = std::string(client.name),
                       .setting = SettingPath(program.qps_key),
                       .own_setting = std::string(program.own_setting),
                       .value = rate.per_second > 0 ? std::optional(rate.per_second) : std::nullopt,
                       .requests = 0}};
  }
}

Throttles::Passage Throttles::Request(Throttle& client, SimTime asked, int requests) {
  SimTime through = asked;
  for (int i = 0; i < requests; ++i) through = client.limit.Take(asked);
  client.use.requests = client.use.requests.value_or(0) + static_cast<std::uint64_t>(requests);
  return {&client, asked, through, client.limit.in_use_since()};
}

const Throttles::Creation* Throttles::CreationOf(PodId pod) const {
  const bool is_known = Index(pod) < creations_.size() && creations_[pod].serial == cluster_.pods()[pod].serial;
  return is_known ? &creations_[pod] : nullptr;
}

Throttles::Creation& Throttles::ReachCreation(PodId pod) {
  if (CreationOf(pod) == nullptr) creations_.Reach(pod) = {.serial = cluster_.pods()[pod].serial};
  return creations_[pod];
}

void Throttles::AdmitWorkload(std::span<const PodId> pods) {
  const Passage admission = Request(Of(ApiClient::kKueue), now(), kRequestsToAdmit);
  if (admission.through == now()) return;
  for (const PodId pod : pods) ReachCreation(pod).admission = admission;
}

void Throttles::ReleaseWorkload() { Request(Of(ApiClient::kKueue), now(), kRequestsToRelease); }

SimTime Throttles::Admitted(PodId pod) const {
  const Creation* const creation = CreationOf(pod);
  return creation == nullptr ? now() : std::max(now(), creation->admission.through);
}

SimTime Throttles::Create(PodId pod, ApiClient controller, SimTime wanted) {
  Passage& request = ReachCreation(pod).request;
  if (request.throttle == nullptr) {
    request = Request(Of(controller), now());
    request.asked = wanted;
  }
  return request.through;
}

AttemptSize Throttles::SizeOf(ShapeId shape, SearchEffort search) {
  std::optional<CostlyRules>& rules = shapes_.Reach(shape).rules;
  if (!rules) rules = CostlyRulesOf(cluster_.shapes()[shape]);
  // Nodes that have yet to join, or have left, are refused here and unknown there.
  const std::size_t nodes = cluster_.nodes().present();
  search.filtered = std::clamp(static_cast<std::uint32_t>(nodes), search.feasible, search.filtered);
  return {.nodes = static_cast<double>(nodes),
          .pods = static_cast<double>(cluster_.booked_pods()),
          .pods_with_affinity = static_cast<double>(cluster_.booked_with_affinity()),
          .rules = *rules,
          .search = search};
}

// Another placement is taken to cost what kube-scheduler's does where there is room.
AttemptSize Throttles::SizeOfSuccess(PodId id) {
  const Pod& pod = cluster_.pods()[id];
  if (pod.search.feasible > 0) return SizeOf(pod.shape, pod.search);
  const std::size_t among = pod.only_node == kNo<NodeId> ? cluster_.nodes().size() : 1;
  const auto sample = static_cast<std::uint32_t>(sampling_.Enough(*cluster_.ShapeOf(id).profile, among));
  return SizeOf(pod.shape, {.filtered = sample, .feasible = sample});
}

// The scheduler looks for victims even if no pod has a lower priority. One that finds some is taken to find them on
// every node that it tries.
AttemptSize Throttles::SizeOfFailure(ShapeId id, Victims victims, bool is_pinned) {
  const Shape& shape = cluster_.shapes()[id];
  AttemptSize attempt = SizeOf(id, {.filtered = is_pinned ? 1 : static_cast<std::uint32_t>(cluster_.nodes().size())});
  if (victims == Victims::kAwaited || !shape.profile->preemption || !shape.pod->may_preempt) return attempt;
  const double suitable = is_pinned ? 1 : SuitableNodes(id);
  if (victims == Victims::kNone) {
    attempt.nodes_without_victims = suitable;
  } else {
    const std::size_t wanted = CandidatesWanted(shape, cluster_, static_cast<std::size_t>(suitable));
    attempt.candidates = std::clamp(suitable, 1.0, static_cast<double>(wanted));
  }
  return attempt;
}

// From a sample, since there can be as many shapes as pods.
double Throttles::SuitableNodes(ShapeId id) {
  constexpr std::size_t kSample = 32;
  ShapeCosts& costs = shapes_[id];
  if (costs.suitable_nodes && costs.node_changes == node_changes_) return *costs.suitable_nodes;
  const ShapePlugins& plugins = framework_.For(id);
  const Nodes& nodes = cluster_.nodes();
  const std::size_t sample = std::min(kSample, nodes.size());
  std::size_t suitable = 0;
  for (std::size_t i = 0; i < sample; ++i) {
    const auto node = IdAt<NodeId>(((2 * i) + 1) * nodes.size() / (2 * sample));
    const auto fits = [&](const ResourceAmount& need) {
      return need.amount <= nodes.KindOf(node).Allocatable(need.resource);
    };
    if (std::ranges::all_of(plugins.shape().required, fits) && plugins.facts().Of(node).verdict == Verdict::kFeasible)
      ++suitable;
  }
  costs.node_changes = node_changes_;
  return costs.suitable_nodes.emplace(
      Ratio(static_cast<double>(suitable * nodes.size()), static_cast<double>(sample)).value_or(0));
}

SimTime Throttles::Spend(const AttemptSize& attempt) {
  if (!is_kube_scheduler_) return now();
  const Duration cost{static_cast<std::int64_t>(MicrosecondsFor(attempt) * slowness_)};
  ++attempts_;
  busy_ += cost;
  return speed_.limit.Take(now(), cost);
}

SimTime Throttles::Existing(PodId pod) const {
  const Creation* const creation = CreationOf(pod);
  const SimTime submitted = cluster_.pods()[pod].submitted;
  return creation == nullptr ? submitted
                             : std::max({submitted, creation->admission.through, creation->request.through});
}

Throttles::Passage Throttles::AttemptAt(PodId pod, SimTime decided) {
  if (!was_paused()) return {&speed_, now(), decided, speed_.limit.in_use_since()};
  return {pause_.cause, std::max(Existing(pod), pause_.since), decided, pause_.cause->limit.in_use_since()};
}

SimTime Throttles::Bind(PodId pod) {
  const SimTime decided = Spend(SizeOfSuccess(pod));
  const Passage bind = Request(scheduler_, decided);
  if (bind.through > now() || was_paused() || CreationOf(pod) != nullptr)
    CountLostTime(pod, AttemptAt(pod, decided), bind);
  return bind.through;
}

void Throttles::CutShort(PodId pod) {
  if (Existing(pod) > now()) {
    CountLostTime(pod, {}, {});
  } else if (cluster_.pods()[pod].state == PodState::kWaiting && was_paused()) {
    CountLostTime(pod, AttemptAt(pod, now()), {});
  }
}

void Throttles::Fail(PodId id, Victims victims) {
  const Pod& pod = cluster_.pods()[id];
  Spend(SizeOfFailure(pod.shape, victims, pod.only_node != kNo<NodeId>));
}

void Throttles::RetryInVain(std::size_t pods, ShapeId shape) {
  CountRetries();
  retries_ = {static_cast<double>(pods),
              MicrosecondsFor(SizeOfFailure(shape, Victims::kNone, /*is_pinned=*/false)) * slowness_, now(), busy_};
}

// The scheduler has come to so many of them before they were all due again.
void Throttles::CountRetries() {
  if (retries_.pods == 0) return;
  const Duration spare = std::max(Duration{}, (now() - retries_.since) - (busy_ - retries_.busy_before));
  const double made = std::min(retries_.pods, static_cast<double>(spare.count()) / retries_.cost);
  attempts_ += made;
  busy_ += Duration{static_cast<std::int64_t>(made * retries_.cost)};
}

SimTime Throttles::PauseUntil(SimTime until, Throttle& cause) {
  if (until > now()) pause_ = {&cause, was_paused() ? pause_.since : now(), until};
  return until;
}

SimTime Throttles::UpdateStatus() {
  const Passage update = Request(scheduler_, speed_.limit.Cleared(now()));
  return update.through > update.asked ? PauseUntil(update.through, scheduler_) : now();
}

SimTime Throttles::NextAttempt() {
  const SimTime cleared = speed_.limit.Cleared(now());
  return cleared > std::max(now() + kAttemptsAhead, pause_.until) ? PauseUntil(cleared, speed_) : now();
}

// It goes back from the bind. A throttle that held the pod up answers for as long as it had no room to spare, since the
// pod would have got no further by coming sooner.
void Throttles::CountLostTime(PodId pod, const Passage& attempt, const Passage& bind) {
  static constexpr Creation kAtOnce;
  const Creation& before = CreationOf(pod) != nullptr ? creations_[pod] : kAtOnce;
  const std::array passages{&bind, &attempt, &before.request, &before.admission};
  SimTime wanted = now();
  for (const Passage* const passage : passages) {
    if (passage->throttle != nullptr && passage->through + kLongestHandover >= wanted)
      wanted = std::min(wanted, passage->asked);
  }
  SimTime until{cluster_.scenario().until.value_or(kForever)};
  const Throttle* counted = nullptr;
  for (const Passage* const passage : passages) {
    if (until <= wanted) break;
    if (passage->through <= std::max(passage->asked, wanted)) continue;
    const SimTime from = std::min(passage->asked, std::max(passage->in_use_since, wanted));
    const Duration lost = std::min(until, passage->through) - from;
    if (lost <= Duration{}) continue;
    until = from;
    ComponentUse& use = passage->throttle->use;
    use.held_s += Seconds(lost);
    use.longest_held_s = std::max(use.longest_held_s, Seconds(lost));
    if (std::exchange(counted, passage->throttle) != passage->throttle) ++use.pods_held;
    if (listener_) listener_(pod, use, lost);
  }
}

const ComponentUse& Throttles::Holding(PodId pod) const {
  if (const Creation* const creation = CreationOf(pod)) {
    if (creation->admission.through > now()) return creation->admission.throttle->use;
    if (creation->request.through > now()) return creation->request.throttle->use;
  }
  return scheduler_.limit.next_free() > speed_.limit.Cleared(now()) ? scheduler_.use : speed_.use;
}

void Throttles::Report(RunResult& result) {
  double requests = 0;
  for (const Throttle& client : clients_) {
    if (client.use.requests > 0U) result.components.push_back(client.use);
    requests += static_cast<double>(client.use.requests.value_or(0));
  }
  result.metrics[Metric::kApiRequests] = requests;
  if (!is_kube_scheduler_) return;
  CountRetries();
  if (attempts_ > 0) result.components.push_back(speed_.use);
  result.metrics[Metric::kSchedulingAttempts] = std::round(attempts_);
  // Work within the allowance takes no time, so there can be more of it than the run is long.
  if (const auto busy = Ratio(Seconds(busy_), Seconds(now())))
    result.metrics[Metric::kSchedulerBusy] = std::min(*busy, 1.0);
}

}  // namespace fakefleet
