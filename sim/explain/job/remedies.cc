#include "sim/explain/job/remedies.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "models/scenario/policy_parts.h"
#include "sim/explain/job/queue_changes.h"
#include "sim/policies.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostPools = 3;
constexpr std::int64_t kMostNewNodes = 4096;

// The least of 1 to `most` that works, if `most` does. It is exact where more never harms, and always one that works.
std::optional<std::int64_t> LeastThatWorks(std::int64_t most, const std::function<bool(std::int64_t)>& works) {
  if (most < 1 || !works(most)) return std::nullopt;
  for (std::int64_t fails = 0; most - fails > 1;) {
    const std::int64_t middle = fails + (most - fails) / 2;
    (works(middle) ? most : fails) = middle;
  }
  return most;
}

class Remedies {
 public:
  Remedies(JobRun& run, const JobTrouble& trouble, const RunOptions& options)
      : run_(run),
        trouble_(trouble),
        options_(options),
        scenario_(run.engine().context().cluster.scenario()),
        job_(*run.series()->job) {}

  std::vector<Suggestion> Run() {
    RunLonger();
    const bool queue_is_enough = trouble_.hold && ChangeQueue(*trouble_.hold);
    if (trouble_.hold) {
      StopHolders();
    } else {
      ChangePolicy();
    }
    CleanUpEndedJobs();
    // A dumped job's pods exist already, and would not follow a change to their template.
    if (!run_.series()->adopts) {
      UseFewerPods();
      UseSmallerPods();
    }
    if (queue_is_enough) return std::move(proved_);
    std::size_t pools = 0;
    for (const std::string& pool : trouble_.pools) {
      if (pools++ < kMostPools) AddNodes(pool);
    }
    return std::move(proved_);
  }

 private:
  [[nodiscard]] bool Works(const ScenarioEdit& edit) {
    Scenario changed = scenario_;
    edit(changed);
    JobRun run(changed, options_, run_.story().job);
    if (!run.StartsWhole()) return false;
    hurt_ = run.Hurts(run_);
    return true;
  }

  // Of the last change that worked.
  void Add(Suggestion suggestion) {
    suggestion.hurts = JoinHurts(hurt_, suggestion.hurts);
    proved_.push_back(std::move(suggestion));
  }

  [[nodiscard]] std::size_t PositionOf(const Workload& workload) const {
    return static_cast<std::size_t>(&workload - scenario_.workloads.data());
  }

  // At worst every waiting pod is served before this job's last one is.
  [[nodiscard]] std::int64_t Waiting() const { return run_.engine().context().ledger.levels().pods_pending; }

  [[nodiscard]] bool WorksWithRole(const std::function<void(JobTemplate&, Role&)>& edit) {
    // Other Pods of a dump may share the template, and must stay as they are.
    const std::size_t own = PositionOf(*run_.series()->workload);
    return Works([&](Scenario& scenario) {
      EditTemplate(std::span(scenario.workloads).subspan(own, 1), &job_, [&](JobTemplate& job) {
        job.gang.min_resources.clear();
        edit(job, job.roles.at(static_cast<std::size_t>(trouble_.role - job_.roles.data())));
      });
    });
  }

  [[nodiscard]] std::string RoleWord() const {
    const std::string& suffix = trouble_.role->suffix;
    return suffix.size() > 1 ? suffix.substr(1) + " pod" : "pod";
  }
  [[nodiscard]] std::string Scope() const {
    const Workload& workload = *run_.series()->workload;
    return workload.copies ? fmt::format(", in every such job of workload {}", workload.name) : "";
  }

  void RunLonger() {
    if (!scenario_.until || *scenario_.until > kLongestTime / 4) return;
    Scenario changed = scenario_;
    changed.until = std::max<Duration>(*scenario_.until * 4, std::chrono::hours{1});
    const JobRun longer(changed, options_, run_.story().job);
    if (!longer.StartsWhole()) return;
    const SimTime started = longer.story().started;
    const bool is_first_start = started != kNever && started.since_start > *scenario_.until;
    proved_.push_back({.kind = "wait",
                       .change = is_first_start ? fmt::format("wait: in a longer run it starts at {}",
                                                              FormatDuration(started.since_start))
                                                : "wait: in a longer run all its pods get nodes",
                       .settings = {fmt::format("until={}", Seconds(*changed.until))}});
  }

  // The least loosening of its queue with which the job starts, once `also` is done.
  std::optional<Proposal> LeastLoosening(const QueueHold& hold, const ScenarioEdit& also) {
    constexpr std::int64_t kMostWeights = 64;
    if (!LoosenQueue(scenario_, hold, 1)) return std::nullopt;
    const auto works = [&](std::int64_t jobs) {
      return Works([&](Scenario& scenario) {
        LoosenQueue(scenario_, hold, jobs).value().edit(scenario);
        also(scenario);
      });
    };
    const std::int64_t most = hold.limit == QueueHold::Limit::kShare ? std::max(Waiting(), kMostWeights) : Waiting();
    if (works(1)) return LoosenQueue(scenario_, hold, 1);
    const auto jobs = hold.limit == QueueHold::Limit::kOrder ? std::nullopt : LeastThatWorks(most, works);
    return jobs ? LoosenQueue(scenario_, hold, *jobs) : std::nullopt;
  }

  bool ChangeQueue(QueueHold hold) {
    const std::optional<Proposal> change = LeastLoosening(hold, [](Scenario& /*scenario*/) {});
    if (change) Add(change->suggestion);
    if (hold.limit != QueueHold::Limit::kOrder) return change.has_value();
    hold.limit = QueueHold::Limit::kQuota;  // For the job at the head.
    return ChangeQueue(std::move(hold)) || change.has_value();
  }

  void StopHolders() {
    constexpr std::size_t kMostStopped = 4;
    std::vector<std::string> names;
    for (const Holder& holder : trouble_.shortfall.holders) {
      if (names.size() < kMostStopped && trouble_.stoppable.contains(holder.job)) names.push_back(holder.job);
    }
    const auto count = LeastThatWorks(std::ssize(names), [&](std::int64_t stopped) {
      return Works([&](Scenario& scenario) {
        for (const std::string& name : std::span(names).first(static_cast<std::size_t>(stopped))) {
          scenario.workloads[PositionOf(*trouble_.stoppable.at(name))].history.finished = PodPhase::kSucceeded;
        }
      });
    });
    if (!count) return;
    names.resize(static_cast<std::size_t>(*count));
    Add({.kind = "free-quota",
         .change = fmt::format("have the quota that is held by {} given back", fmt::join(names, " and ")),
         .hurts = fmt::format("{}, if stopped before the work is done", fmt::join(names, " and "))});
  }

  // Only what bears on the cause, and never a discipline that would drop the quotas or the gangs.
  [[nodiscard]] std::vector<std::string> PoliciesWorthTrying() const {
    const std::string gate = QuotaPrefix(run_.story().policy);
    const std::string now = PolicyIdentity(run_.story().policy).substr(gate.size());
    const std::size_t plus = std::min(now.find('+'), now.size());
    std::vector<std::string> disciplines{now.substr(0, plus)};
    const bool is_half_started =
        std::ranges::count(trouble_.shortfall.holders, Holder::Standing::kHalfStarted, &Holder::standing) > 0;
    if (PolicyGoesPodByPod(now) && (trouble_.is_gang || is_half_started)) {
      const bool needs_gate = gate.empty() && (scenario_.kueue || scenario_.queues);
      disciplines.emplace_back(needs_gate ? "kueue" : scenario_.volcano ? "volcano" : "gang");
    }
    if (trouble_.reason == "BehindInQueue") disciplines.emplace_back("backfill");
    if (trouble_.reason == "BehindInQueue" || trouble_.reason == "WouldDelayHead")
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
      if (!Works([&](Scenario& scenario) { scenario.policy = policy; })) continue;
      Add({.kind = "policy",
           .change = fmt::format("schedule with the policy {}", policy),
           .settings = {fmt::format("policy={}", policy)}});
      return;
    }
  }

  void CleanUpEndedJobs() {
    const auto clean_up = [&](Scenario& scenario) {
      for (const JobTemplate* keeper : trouble_.keepers) {
        EditTemplate(scenario.workloads, keeper, [](JobTemplate& job) { job.keeps_workers = false; });
      }
    };
    if (trouble_.keepers.empty() || !Works(clean_up)) return;
    Add({.kind = "clean-pod-policy",
         .change = "set cleanPodPolicy to Running on the jobs that have ended and keep their workers",
         .hurts = "anyone who still reads those workers' logs"});
  }

  void UseFewerPods() {
    if (job_.is_per_node()) return;
    const bool cuts_groups = job_.groups && job_.group_size() == 1;
    const std::int64_t replicas = cuts_groups ? job_.groups->at_once : trouble_.role->replicas;
    const auto cut = LeastThatWorks(replicas - 1, [&](std::int64_t fewer) {
      return WorksWithRole([&](JobTemplate& job, Role& role) {
        (cuts_groups ? job.groups->at_once : role.replicas) -= static_cast<std::uint32_t>(fewer);
        if (job.gang.min_members)
          job.gang.min_members = static_cast<std::uint32_t>(std::max<std::int64_t>(1, *job.gang.min_members - fewer));
      });
    });
    if (!cut) return;
    const std::int64_t left = replicas - *cut;
    Add({.kind = "fewer-pods",
         .change =
             fmt::format("run {} {}{} instead of {}{}", left, RoleWord(), left == 1 ? "" : "s", replicas, Scope()),
         .hurts = "the job itself, which has fewer pods for its work"});
  }

  void UseSmallerPods() {
    const std::vector<Container>& containers = trouble_.role->pod->containers;
    for (const auto& [resource, amount] : TotalRequests(*trouble_.role->pod)) {
      const auto asks = [&resource](const Container& each) { return each.requests.contains(resource); };
      if (std::ranges::count_if(containers, asks) != 1 || !IsShort(resource)) continue;
      const auto container = std::ranges::find_if(containers, asks);
      Shrink(static_cast<std::size_t>(container - containers.begin()), resource, container->requests.at(resource));
    }
  }

  // With no node large enough, any request may be the one to blame.
  [[nodiscard]] bool IsShort(const std::string& resource) const {
    const std::vector<std::string>& lacks = trouble_.shortfall.lacks;
    const auto covers = [&](const std::string& lack) {
      return lack == resource || (lack == "GPUs" && IsExtendedResource(resource));
    };
    return lacks.empty() || std::ranges::any_of(lacks, covers);
  }

  void Shrink(std::size_t container, const std::string& resource, Amount amount) {
    constexpr std::int64_t kSteps = 16;
    const Amount step = amount.value <= 4 * kSteps ? Amount{1} : amount / kSteps;
    const auto cut = LeastThatWorks(amount.value / step.value - 1, [&](std::int64_t steps) {
      return WorksWithRole([&](JobTemplate& /*job*/, Role& role) {
        const auto pod = std::make_shared<PodTemplate>(*role.pod);
        pod->containers[container].requests[resource] = amount - step * steps;
        role.pod = pod;
      });
    });
    if (!cut) return;
    Add({.kind = "smaller-request",
         .change =
             fmt::format("ask for {} {} instead of {} in each {}{}", FormatQuantity(resource, amount - step * *cut),
                         resource, FormatQuantity(resource, amount), RoleWord(), Scope()),
         .hurts = "the job itself, if it needs all that it asked for"});
  }

  void AddNodes(const std::string& pool) {
    const auto is_it = [&](const NodeGroup& group) { return group.is_pool && group.name == pool; };
    const auto grow = [&](std::int64_t more) {
      return [&, more](Scenario& scenario) {
        std::ranges::find_if(scenario.node_groups, is_it)->count += static_cast<std::uint32_t>(more);
      };
    };
    const std::int64_t most = std::min(Waiting(), kMostNewNodes);
    // New nodes are of no use to a job that has no quota for them.
    const bool is_capped = trouble_.hold && trouble_.hold->limit != QueueHold::Limit::kShare;
    const std::optional<Proposal> queue = is_capped ? LeastLoosening(*trouble_.hold, grow(most)) : std::nullopt;
    const auto added = LeastThatWorks(most, [&](std::int64_t more) {
      return Works([&](Scenario& scenario) {
        if (queue) queue->edit(scenario);
        grow(more)(scenario);
      });
    });
    if (!added) return;
    const std::string path = pool.find('.') == std::string::npos ? "pools." + pool : fmt::format("pools[{}]", pool);
    const std::int64_t count = std::ranges::find_if(scenario_.node_groups, is_it)->count + *added;
    Suggestion suggestion{.kind = "more-nodes",
                          .change = fmt::format("add {} node{} to pool {}", *added, *added == 1 ? "" : "s", pool),
                          .settings = {fmt::format("{}.count={}", path, count)}};
    if (queue) {
      suggestion.kind = "combination";
      suggestion.change += ", and " + queue->suggestion.change;
      if (queue->suggestion.settings.empty()) {
        suggestion.settings.clear();
      } else {
        suggestion.settings.push_back(queue->suggestion.settings.front());
      }
    }
    Add(std::move(suggestion));
  }

  JobRun& run_;
  const JobTrouble& trouble_;
  const RunOptions& options_;
  const Scenario& scenario_;
  const JobTemplate& job_;
  std::vector<Suggestion> proved_;
  std::string hurt_;  // In the last run that worked.
};

}  // namespace

std::vector<Suggestion> SuggestJobChanges(JobRun& run, const JobTrouble& trouble, const RunOptions& options) {
  return Remedies(run, trouble, options).Run();
}

}  // namespace fakefleet
