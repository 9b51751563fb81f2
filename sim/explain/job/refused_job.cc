#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/scenario/admission_config.h"
#include "sim/explain/dump/dump_causes.h"
#include "sim/explain/job/blocked_job.h"

namespace fakefleet {
namespace {

constexpr std::string_view kResourceQuota = "ResourceQuota";

std::string DescribeLack(const QuotaLack& lack, bool is_now) {
  const auto& [namespace_name, quota, key, hard, used] = lack.counter;
  const Amount unseen = AmountOf(quota->unseen, key);
  return fmt::format(
      "ResourceQuota {}/{} limits {} to {}; {} {} in use{}, and the job needs {} more", namespace_name, quota->name,
      key, QuotaQuantity(key, hard), QuotaQuantity(key, used), is_now ? "is" : "was",
      unseen == Amount{} ? "" : fmt::format(" ({} by pods that the input lacks)", QuotaQuantity(key, unseen)),
      QuotaQuantity(key, lack.needed));
}

// Nothing of a bare pod's refusal is left at the end of a run, so this runs up to it again.
std::string DescribeEarlierHolders(const WhatIf& what_if, SimTime then, std::span<const QuotaLack> lacks) {
  constexpr std::size_t kMostNamed = 4;
  NullRecorder nowhere;
  Engine engine(what_if.scenario, what_if.options, nowhere);
  engine.RunUntil(then);
  const RunContext& context = engine.context();
  std::set<std::string> jobs;
  for (const PodId pod : engine.admission().HoldersOf(lacks)) {
    jobs.insert(context.journal.NameOf(context.cluster.pods()[pod].job));
  }
  if (jobs.empty()) return "";
  std::vector<std::string> names(jobs.begin(), jobs.end());
  names.resize(std::min(names.size(), kMostNamed));
  return fmt::format("at {}, when it was refused, the quota was held by {}", FormatDuration(then.since_start),
                     FirstOf(names, jobs.size()));
}

std::string Words(const ResourceBound& bound) {
  constexpr std::array<std::string_view, 3> kFields{"min", "max", "maxLimitRequestRatio"};
  return fmt::format("the {} of {} per {}", kFields.at(static_cast<std::size_t>(bound.kind)), bound.resource,
                     bound.is_per_pod ? "Pod" : "Container");
}

ScenarioEdit WithRules(std::shared_ptr<const AdmissionConfig> config) {
  return [config = std::move(config)](Scenario& scenario) { scenario.admission = config; };
}

std::optional<Proposal> DropBounds(const Scenario& scenario, const JobTemplate& job) {
  const auto edited = std::make_shared<AdmissionConfig>(*scenario.admission);
  std::vector<std::string> steps;
  for (LimitRange& range : edited->namespaces.at(job.namespace_name).limit_ranges) {
    std::erase_if(range.bounds, [&](const ResourceBound& bound) {
      const auto breaks_it = [&](const Role& role) { return !Violations(bound, *role.pod).empty(); };
      if (std::ranges::none_of(job.roles, breaks_it)) return false;
      steps.push_back(fmt::format("{} in LimitRange {}/{}", Words(bound), job.namespace_name, range.name));
      return true;
    });
  }
  if (steps.empty()) return std::nullopt;
  return Proposal{{.kind = "limit-range",
                   .change = fmt::format("lift {}", fmt::join(steps, ", and ")),
                   .hurts = "the namespace's other users, whose pods that rule protects"},
                  WithRules(edited)};
}

// A container that states nothing gets the scheduler's stand-ins.
void StateCpuAndMemory(PodTemplate& pod) {
  for (Container& container : pod.containers) {
    for (const auto& [name, amount] : StandInRequests()) {
      container.limits[name] = container.requests.try_emplace(name, amount).first->second;
    }
  }
}

}  // namespace

std::optional<QueueHold> HoldOfQuota(const ApiAdmission& admission, std::span<const RefusedPods> refused) {
  const std::vector<QuotaLack> lacks = admission.LacksOfJob(refused);
  const auto wants_quota = [](const RefusedPods& pods) { return !pods.lacks.empty(); };
  if (lacks.empty() || std::ranges::none_of(refused, wants_quota)) return std::nullopt;
  const QuotaBook::Counter& first = lacks.front().counter;
  QueueHold hold{.limit = QueueHold::Limit::kQuota,
                 .kind = std::string(kResourceQuota),
                 .name = fmt::format("{}/{}", first.namespace_name, first.quota->name),
                 .holders = admission.HoldersOf(lacks)};
  for (const auto& [counter, needed] : lacks) {
    hold.lacks.push_back({counter.quota->name, std::string(counter.key), needed, counter.used + needed - counter.hard});
  }
  return hold;
}

std::vector<std::string> DescribeRefusal(const Engine& engine, const BlockedJob& job, const WhatIf& what_if) {
  const bool is_retried = job.refused.front().is_retried;
  std::vector<std::string> causes;
  if (job.hold) {
    const std::vector<QuotaLack> lacks = engine.admission().LacksOfJob(job.refused);
    for (const QuotaLack& lack : lacks) {
      causes.push_back(DescribeLack(lack, is_retried));
      if (lack.counter.key == kPodObjects) causes.back() += "; pods that have ended count until they are deleted";
    }
    if (const std::optional<DumpCause> surge = SurgeCause(*job.series->workload)) {
      causes.push_back(fmt::format("{}; to do without, {}", surge->cause, surge->fix));
    }
    const SimTime then = engine.context().jobs[job.refused.front().job].submitted;
    if (!is_retried && then < engine.context().loop.now()) {
      if (std::string held = DescribeEarlierHolders(what_if, then, lacks); !held.empty()) causes.push_back(held);
    }
  }
  if (!is_retried) {
    causes.emplace_back("nothing tries to create a bare pod again");
  } else if (job.hold) {
    causes.emplace_back("its controller keeps trying, and creates each pod once the quota has room for it");
  } else if (job.refused.front().has_flaw) {
    causes.emplace_back("its controller keeps trying, and is refused until the pod or the namespace's rules change");
  } else {
    causes.emplace_back("the quota has room by now, and its controller has yet to try again");
  }
  return causes;
}

std::optional<Proposal> RaiseResourceQuota(const Scenario& scenario, const QueueHold& hold, std::int64_t jobs) {
  if (hold.kind != kResourceQuota) return std::nullopt;
  const auto edited = std::make_shared<AdmissionConfig>(*scenario.admission);
  const std::string namespace_name = hold.name.substr(0, hold.name.find('/'));
  std::vector<NamespaceQuota>& quotas = edited->namespaces.at(namespace_name).quotas;
  std::vector<std::string> steps;
  for (const QueueHold::Lack& lack : hold.lacks) {
    Amount& hard = std::ranges::find(quotas, lack.flavor, &NamespaceQuota::name)->hard.at(lack.resource);
    const Amount before = std::exchange(hard, hard + lack.MissingFor(jobs));
    steps.push_back(fmt::format("{} in ResourceQuota {}/{} from {} to {}", lack.resource, namespace_name, lack.flavor,
                                QuotaQuantity(lack.resource, before), QuotaQuantity(lack.resource, hard)));
  }
  return Proposal{{.kind = "more-quota",
                   .change = fmt::format("raise {}", fmt::join(steps, ", and ")),
                   .hurts = "other namespaces, whose pods then compete with more of this one's for nodes"},
                  WithRules(edited)};
}

std::vector<Proposal> WaysPastAdmission(const Scenario& scenario, const BlockedJob& job) {
  const JobTemplate* const original = job.series->job;
  const auto in_job = [original](const std::function<void(JobTemplate&)>& edit) {
    return [=](Scenario& changed) { EditTemplate(changed.workloads, original, edit); };
  };
  std::vector<Proposal> ways;
  if (std::ranges::any_of(job.refused, &RefusedPods::has_flaw)) {
    ways.push_back({{.kind = "state-resources",
                     .change = "give each container a request and an equal limit for cpu and for memory (tried with "
                               "its own requests, or else 100m and 200Mi)",
                     .hurts = "the job itself, which can use no more than those limits"},
                    in_job([](JobTemplate& edited) {
                      for (Role& role : edited.roles) EditPod(role, StateCpuAndMemory);
                    })});
    if (std::optional<Proposal> dropped = DropBounds(scenario, *original)) ways.push_back(*std::move(dropped));
  } else if (!job.refused.front().is_retried) {
    ways.push_back({{.kind = "controller", .change = "submit it as a Job, which tries again until the quota has room"},
                    in_job([](JobTemplate& edited) { edited.has_controller = true; })});
  }
  return ways;
}

}  // namespace fakefleet
