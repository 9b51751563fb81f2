#include "sim/explain/job/remedies.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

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

void EditTemplate(std::span<Workload> workloads, const JobTemplate* original,
                  const std::function<void(JobTemplate&)>& edit) {
  const auto edited = std::make_shared<JobTemplate>(*original);
  edit(*edited);
  const auto replace = [&](std::shared_ptr<const JobTemplate>& job) {
    if (job.get() == original) job = edited;
  };
  for (Workload& workload : workloads) {
    replace(workload.job);
    for (JobVariant& variant : workload.mix) replace(variant.job);
    if (workload.adoption) replace(workload.adoption->owner);
  }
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
    ChangePolicy();
    CleanUpEndedJobs();
    // A dumped job's pods exist already, and would not follow a change to their template.
    if (!run_.series()->adopts) {
      UseFewerPods();
      UseSmallerPods();
    }
    std::size_t pools = 0;
    for (const std::string& pool : trouble_.pools) {
      if (pools++ < kMostPools) AddNodes(pool);
    }
    return std::move(proved_);
  }

 private:
  [[nodiscard]] bool Works(const std::function<void(Scenario&)>& edit) const {
    Scenario changed = scenario_;
    edit(changed);
    return JobRun(changed, options_, run_.story().job).StartsWhole();
  }

  [[nodiscard]] bool WorksWithRole(const std::function<void(JobTemplate&, Role&)>& edit) const {
    // Other Pods of a dump may share the template, and must stay as they are.
    const auto own = static_cast<std::size_t>(run_.series()->workload - scenario_.workloads.data());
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

  void ChangePolicy() {
    for (const std::string_view policy : {"gang", "binpack", "gang+binpack"}) {
      if (policy == run_.story().policy || !Works([&](Scenario& scenario) { scenario.policy = policy; })) continue;
      proved_.push_back({.kind = "policy",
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
    proved_.push_back({.kind = "clean-pod-policy",
                       .change = "set cleanPodPolicy to Running on the jobs that have ended and keep their workers"});
  }

  void UseFewerPods() {
    if (job_.style == JobStyle::kPerNode) return;
    const std::int64_t replicas = trouble_.role->replicas;
    const auto cut = LeastThatWorks(replicas - 1, [&](std::int64_t fewer) {
      return WorksWithRole([&](JobTemplate& job, Role& role) {
        role.replicas -= static_cast<std::uint32_t>(fewer);
        if (job.gang.min_members)
          job.gang.min_members = static_cast<std::uint32_t>(std::max<std::int64_t>(1, *job.gang.min_members - fewer));
      });
    });
    if (!cut) return;
    const std::int64_t left = replicas - *cut;
    proved_.push_back({.kind = "fewer-pods",
                       .change = fmt::format("run {} {}{} instead of {}{}", left, RoleWord(), left == 1 ? "" : "s",
                                             replicas, Scope())});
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
    return lacks.empty() || std::ranges::find(lacks, resource) != lacks.end();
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
    proved_.push_back({.kind = "smaller-request",
                       .change = fmt::format("ask for {} {} instead of {} in each {}{}",
                                             FormatQuantity(resource, amount - step * *cut), resource,
                                             FormatQuantity(resource, amount), RoleWord(), Scope())});
  }

  void AddNodes(const std::string& pool) {
    const auto is_it = [&](const NodeGroup& group) { return group.is_pool && group.name == pool; };
    // At worst every waiting pod gets a new node before this job's last one does.
    const std::int64_t waiting = run_.engine().context().ledger.levels().pods_pending;
    const auto added = LeastThatWorks(std::min(waiting, kMostNewNodes), [&](std::int64_t more) {
      return Works([&](Scenario& scenario) {
        std::ranges::find_if(scenario.node_groups, is_it)->count += static_cast<std::uint32_t>(more);
      });
    });
    if (!added) return;
    const std::string path = pool.find('.') == std::string::npos ? "pools." + pool : fmt::format("pools[{}]", pool);
    const std::int64_t count = std::ranges::find_if(scenario_.node_groups, is_it)->count + *added;
    proved_.push_back({.kind = "more-nodes",
                       .change = fmt::format("add {} node{} to pool {}", *added, *added == 1 ? "" : "s", pool),
                       .settings = {fmt::format("{}.count={}", path, count)}});
  }

  JobRun& run_;
  const JobTrouble& trouble_;
  const RunOptions& options_;
  const Scenario& scenario_;
  const JobTemplate& job_;
  std::vector<Suggestion> proved_;
};

}  // namespace

std::vector<Suggestion> SuggestJobChanges(JobRun& run, const JobTrouble& trouble, const RunOptions& options) {
  return Remedies(run, trouble, options).Run();
}

}  // namespace fakefleet
