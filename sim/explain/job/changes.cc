#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "models/scenario/policy_parts.h"
#include "sim/explain/job/blocked_job.h"
#include "sim/policies.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostPools = 3;
constexpr std::int64_t kMostNewNodes = 4096;

// A limit that equals its request follows it down.
void AskForLess(PodTemplate& pod, const std::string& resource, Amount less) {
  const auto cap = [&](Resources& requests, Resources& limits) {
    const auto request = requests.find(resource);
    if (request == requests.end() || request->second <= less) return;
    if (AmountOf(limits, resource) == request->second) limits[resource] = less;
    request->second = less;
  };
  cap(pod.resources.requests, pod.resources.limits);
  for (Container& container : pod.containers) cap(container.requests, container.limits);
}

class JobChanges {
 public:
  JobChanges(const Engine& engine, const BlockedJob& blocked, const WhatIf& what_if)
      : engine_(engine), blocked_(blocked), what_if_(what_if) {}

  std::vector<Suggestion> Run() {
    RunLonger();
    const bool queue_is_enough = blocked_.hold && ChangeQueue(*blocked_.hold);
    if (blocked_.hold) StopHolders();
    if (!blocked_.refused.empty()) {
      for (const Proposal& way : WaysPastAdmission(scenario_, blocked_)) Keep(Try(way));
    } else if (!blocked_.hold) {
      ChangePolicy();
    }
    CleanUpEndedJobs();
    // A dumped job's pods exist already, and would not follow a change to their template.
    if (!blocked_.series->adopts) {
      UseFewerPods();
      UseSmallerPods();
    }
    std::size_t pools = 0;
    for (const std::string& pool : blocked_.pools) {
      if (!queue_is_enough && pools++ < kMostPools) AddNodes(pool);
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::optional<Proposal> Try(const Proposal& proposal) const {
    const std::optional<Suggestion> suggestion = what_if_.Try(proposal);
    return suggestion ? std::optional(Proposal{*suggestion, proposal.edit}) : std::nullopt;
  }

  // The change of the least size from 1 to `most` that works, if `most` does. It is exact where more never harms, and
  // always one that works.
  [[nodiscard]] std::optional<Proposal> Least(std::int64_t most,
                                              const std::function<Proposal(std::int64_t)>& of_size) const {
    std::optional<Proposal> least = most < 1 ? std::nullopt : Try(of_size(most));
    for (std::int64_t fails = 0; least && most - fails > 1;) {
      const std::int64_t middle = fails + (most - fails) / 2;
      const std::optional<Proposal> smaller = Try(of_size(middle));
      (smaller ? most : fails) = middle;
      if (smaller) least = smaller;
    }
    return least;
  }

  bool Keep(const std::optional<Proposal>& change) {
    if (change) found_.push_back(change->suggestion);
    return change.has_value();
  }

  // At worst every waiting pod is served before this job's last one is.
  [[nodiscard]] std::int64_t Waiting() const {
    std::int64_t pods = engine_.context().ledger.levels().pods_pending;
    for (const RefusedPods& refused : engine_.Refused()) pods += std::ssize(refused.replicas);
    return pods;
  }

  // Other Pods of a dump may share the template, and must stay as they are.
  [[nodiscard]] ScenarioEdit InItsRole(const std::function<void(JobTemplate&, Role&)>& edit) const {
    return [this, edit](Scenario& scenario) {
      EditTemplate(std::span(scenario.workloads).subspan(PositionOf(workload_, scenario_), 1), &job_,
                   [&](JobTemplate& job) {
                     job.gang.min_resources.clear();
                     edit(job, job.roles.at(static_cast<std::size_t>(blocked_.role - job_.roles.data())));
                   });
    };
  }

  [[nodiscard]] std::string RoleWord() const {
    const std::string& suffix = blocked_.role->suffix;
    return suffix.size() > 1 ? suffix.substr(1) + " pod" : "pod";
  }
  [[nodiscard]] std::string Scope() const {
    return workload_.copies ? fmt::format(", in every such job of workload {}", workload_.name) : "";
  }

  void RunLonger() {
    if (!scenario_.until || *scenario_.until > kLongestTime / 4) return;
    Scenario changed = scenario_;
    changed.until = std::max<Duration>(*scenario_.until * 4, std::chrono::hours{1});
    const WatchedRun longer(changed, what_if_.options, what_if_.subject);
    if (!longer.JobStartsWhole()) return;
    const SimTime started = longer.job().value().started;
    const bool is_first_start = started != kNever && started.since_start > *scenario_.until;
    found_.push_back({.kind = "wait",
                      .change = is_first_start
                                    ? "wait: in a longer run it starts at " + FormatDuration(started.since_start)
                                    : "wait: in a longer run all its pods get nodes",
                      .settings = {fmt::format("until={}", Seconds(*changed.until))}});
  }

  // The least loosening of its queue with which the job starts, once `also` is done.
  [[nodiscard]] std::optional<Proposal> LeastLoosening(const QueueHold& hold, const ScenarioEdit& also) const {
    constexpr std::int64_t kMostWeights = 64;
    if (!LoosenQueue(scenario_, hold, 1)) return std::nullopt;
    const auto for_jobs = [&](std::int64_t jobs) {
      const Proposal loosening = LoosenQueue(scenario_, hold, jobs).value();
      return Proposal{loosening.suggestion, [edit = loosening.edit, also](Scenario& scenario) {
                        edit(scenario);
                        if (also) also(scenario);
                      }};
    };
    if (auto once = Try(for_jobs(1)); once || hold.limit == QueueHold::Limit::kOrder) return once;
    return Least(hold.limit == QueueHold::Limit::kShare ? std::max(Waiting(), kMostWeights) : Waiting(), for_jobs);
  }

  bool ChangeQueue(QueueHold hold) {
    const bool works = Keep(LeastLoosening(hold, nullptr));
    if (hold.limit != QueueHold::Limit::kOrder) return works;
    hold.limit = QueueHold::Limit::kQuota;  // For the job at the head.
    return Keep(LeastLoosening(hold, nullptr)) || works;
  }

  void StopHolders() {
    constexpr std::size_t kMostStopped = 4;
    std::vector<std::string> names;
    for (const Holder& holder : blocked_.shortfall.holders) {
      if (names.size() < kMostStopped && blocked_.stoppable.contains(holder.job)) names.push_back(holder.job);
    }
    Keep(Least(std::ssize(names), [&](std::int64_t count) -> Proposal {
      const auto stopped = std::span(names).first(static_cast<std::size_t>(count));
      return {{.kind = "free-quota",
               .change = fmt::format("have the quota that is held by {} given back", fmt::join(stopped, " and ")),
               .hurts = fmt::format("{}, if stopped before the work is done", fmt::join(stopped, " and "))},
              [this, stopped](Scenario& scenario) {
                for (const std::string& name : stopped) {
                  scenario.workloads[PositionOf(*blocked_.stoppable.at(name), scenario_)].history.finished =
                      PodPhase::kSucceeded;
                }
              }};
    }));
  }

  // Only what bears on the cause, and never a discipline that would drop the quotas or the gangs.
  [[nodiscard]] std::vector<std::string> PoliciesWorthTrying() const {
    const std::string gate = QuotaPrefix(engine_.policy().name);
    const std::string now = PolicyIdentity(engine_.policy().name).substr(gate.size());
    const std::size_t plus = std::min(now.find('+'), now.size());
    std::vector<std::string> disciplines{now.substr(0, plus)};
    const bool is_gang = blocked_.series->group_size > 1 || job_.gang.min_members > 1U;
    const bool is_half_started =
        std::ranges::count(blocked_.shortfall.holders, Holder::Standing::kHalfStarted, &Holder::standing) > 0;
    if (PolicyGoesPodByPod(now) && (is_gang || is_half_started)) {
      const bool needs_gate = gate.empty() && (scenario_.kueue || scenario_.queues);
      disciplines.emplace_back(needs_gate ? "kueue" : scenario_.volcano ? "volcano" : "gang");
    }
    if (blocked_.reason == "BehindInQueue") disciplines.emplace_back("backfill");
    if (blocked_.reason == "BehindInQueue" || blocked_.reason == "WouldDelayHead")
      disciplines.emplace_back("first-fit");

    std::vector<std::string> policies;
    for (const std::string& other : std::span(disciplines).subspan(1))
      policies.push_back(gate + other + now.substr(plus));
    if (PolicyPacks(now)) return policies;
    for (const std::string& each : disciplines)
      policies.push_back(gate + each == "kube-default" ? "binpack" : gate + each + "+binpack");
    return policies;
  }

  void ChangePolicy() {
    for (const std::string& policy : PoliciesWorthTrying()) {
      const Suggestion suggestion{
          .kind = "policy", .change = "schedule with the policy " + policy, .settings = {"policy=" + policy}};
      if (Keep(Try({suggestion, [&](Scenario& scenario) { scenario.policy = policy; }}))) return;
    }
  }

  void CleanUpEndedJobs() {
    if (blocked_.ended.empty()) return;
    Keep(Try({{.kind = "clean-pod-policy",
               .change = "set cleanPodPolicy to Running on the jobs that have ended and keep their workers",
               .hurts = "anyone who still reads those workers' logs"},
              [&](Scenario& scenario) {
                for (const JobTemplate* ended : blocked_.ended) {
                  EditTemplate(scenario.workloads, ended, [](JobTemplate& job) { job.keeps_workers = false; });
                }
              }}));
  }

  void UseFewerPods() {
    if (job_.is_per_node()) return;
    const bool cuts_groups = job_.groups && job_.group_size() == 1;
    const std::int64_t replicas = cuts_groups ? job_.groups->at_once : blocked_.role->replicas;
    Keep(Least(replicas - 1, [&](std::int64_t fewer) -> Proposal {
      const std::int64_t left = replicas - fewer;
      return {{.kind = "fewer-pods",
               .change = fmt::format("run {} {}{} instead of {}{}", left, RoleWord(), Plural(left), replicas, Scope()),
               .hurts = "the job itself, which has fewer pods for its work"},
              InItsRole([=](JobTemplate& job, Role& role) {
                (cuts_groups ? job.groups->at_once : role.replicas) -= static_cast<std::uint32_t>(fewer);
                if (auto& minimum = job.gang.min_members) {
                  minimum = static_cast<std::uint32_t>(std::max<std::int64_t>(1, *minimum - fewer));
                }
              })};
    }));
  }

  void UseSmallerPods() {
    const std::vector<Container>& containers = blocked_.role->pod->containers;
    for (const auto& [resource, amount] : TotalRequests(*blocked_.role->pod)) {
      const auto asks = [&resource](const Container& each) { return each.requests.contains(resource); };
      if (!IsShort(resource)) continue;
      if (const Resources& own = blocked_.role->pod->resources.requests; own.contains(resource)) {
        Shrink(resource, own.at(resource));
      } else if (std::ranges::count_if(containers, asks) == 1) {
        Shrink(resource, std::ranges::find_if(containers, asks)->requests.at(resource));
      }
    }
  }

  // With no node large enough, any request may be the one to blame.
  [[nodiscard]] bool IsShort(const std::string& resource) const {
    const std::vector<std::string>& lacks = blocked_.shortfall.lacks;
    const auto covers = [&](const std::string& lack) {
      return ResourceOfQuotaKey(lack).value_or(lack) == resource || (lack == "GPUs" && IsExtendedResource(resource));
    };
    return lacks.empty() || std::ranges::any_of(lacks, covers);
  }

  void Shrink(const std::string& resource, Amount amount) {
    constexpr std::int64_t kSteps = 16;
    const Amount step = amount.value <= 4 * kSteps ? Amount{1} : amount / kSteps;
    Keep(Least(amount.value / step.value - 1, [&](std::int64_t steps) -> Proposal {
      const Amount less = amount - step * steps;
      return {{.kind = "smaller-request",
               .change = fmt::format("ask for {} {} instead of {} in each {}{}", FormatQuantity(resource, less),
                                     resource, FormatQuantity(resource, amount), RoleWord(), Scope()),
               .hurts = "the job itself, if it needs all that it asked for"},
              InItsRole([&, less](JobTemplate& /*job*/, Role& role) {
                EditPod(role, [&](PodTemplate& pod) { AskForLess(pod, resource, less); });
              })};
    }));
  }

  void AddNodes(const std::string& pool) {
    const auto is_it = [&](const NodeGroup& group) { return group.is_pool && group.name == pool; };
    const std::int64_t count = std::ranges::find_if(scenario_.node_groups, is_it)->count;
    // It sets the count, so that it can follow an edit that has grown the pool already.
    const auto grow = [&](std::int64_t more, const ScenarioEdit& first) {
      return [=](Scenario& scenario) {
        if (first) first(scenario);
        std::ranges::find_if(scenario.node_groups, is_it)->count = static_cast<std::uint32_t>(count + more);
      };
    };
    const std::int64_t most = std::min(Waiting(), kMostNewNodes);
    // New nodes are of no use to a job that has no quota for them.
    const bool is_capped = blocked_.hold && blocked_.hold->limit != QueueHold::Limit::kShare;
    const auto queue = is_capped ? LeastLoosening(*blocked_.hold, grow(most, nullptr)) : std::nullopt;
    Keep(Least(most, [&](std::int64_t more) -> Proposal {
      Suggestion suggestion{.kind = queue ? "combination" : "more-nodes",
                            .change = fmt::format("add {} node{} to pool {}", more, Plural(more), pool),
                            .settings = {fmt::format("{}.count={}", SettingPath("pools", pool), count + more)}};
      if (!queue) return {suggestion, grow(more, nullptr)};
      suggestion.change += ", and " + queue->suggestion.change;
      const std::vector<std::string>& settings = queue->suggestion.settings;
      settings.empty() ? suggestion.settings.clear() : suggestion.settings.push_back(settings.front());
      return {suggestion, grow(more, queue->edit)};
    }));
  }

  const Engine& engine_;
  const BlockedJob& blocked_;
  const WhatIf& what_if_;
  const Scenario& scenario_ = what_if_.scenario;
  const Workload& workload_ = *blocked_.series->workload;
  const JobTemplate& job_ = *blocked_.series->job;
  std::vector<Suggestion> found_;
};

}  // namespace

std::vector<Suggestion> SuggestJobChanges(const Engine& engine, const BlockedJob& job, const WhatIf& what_if) {
  return JobChanges(engine, job, what_if).Run();
}

}  // namespace fakefleet
