#include "sim/explain/what_if.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/explain/off_limits.h"

namespace fakefleet {
namespace {

const JobOutcome* FindOutcome(const std::vector<JobOutcome>& outcomes, JobKey job) {
  const auto found = std::ranges::lower_bound(outcomes, job, {}, &JobOutcome::job);
  return found == outcomes.end() || found->job != job ? nullptr : &*found;
}

// The jobs other than `helped` that fare worse than they did `before`, the worst first. Empty if there are none.
std::string WhoFaresWorse(const WatchedRun& run, const std::vector<JobOutcome>& before, JobKey helped) {
  constexpr std::size_t kMostNamed = 3;
  constexpr Duration kNotableDelay = std::chrono::minutes{1};
  struct Hurt {
    bool fails, is_left;
    Duration delay;
    JobKey job;
  };
  std::vector<Hurt> hurts;
  for (const JobOutcome& now : run.outcomes()) {
    const JobOutcome* then = FindOutcome(before, now.job);
    if (now.job == helped || then == nullptr) continue;
    const Hurt hurt{.fails = now.failed > then->failed,
                    .is_left = now.pending > then->pending,
                    .delay = then->pending == 0 ? now.wait - then->wait : Duration{},
                    .job = now.job};
    if (hurt.fails || hurt.is_left || hurt.delay >= kNotableDelay) hurts.push_back(hurt);
  }
  std::ranges::stable_sort(hurts, std::greater{},
                           [](const Hurt& hurt) { return std::tuple(hurt.fails, hurt.is_left, hurt.delay); });

  std::vector<std::string> words;
  for (const Hurt& hurt : std::span(hurts).first(std::min(hurts.size(), kMostNamed))) {
    const std::string wait =
        hurt.is_left ? "is left waiting" : fmt::format("waits {} longer", FormatDuration(hurt.delay));
    words.push_back(
        fmt::format("{} ({})", NameOf(hurt.job, run.context().catalog), hurt.fails ? "is evicted or fails" : wait));
  }
  return FirstOf(words, hurts.size());
}

// Whether the change has a job lose more pods than `before`, to a preemption that its budget did not allow.
bool BreaksBudget(const WatchedRun& run, const std::vector<JobOutcome>& before) {
  return std::ranges::any_of(run.outcomes(), [&](const JobOutcome& now) {
    if (!run.context().cluster.budgets().WereBrokenFor(now.job.first, now.job.second)) return false;
    const JobOutcome* then = FindOutcome(before, now.job);
    return then == nullptr || now.failed > then->failed;
  });
}

void PrependHurt(const std::string& hurt, Suggestion& suggestion) {
  if (!hurt.empty()) suggestion.hurts = suggestion.hurts.empty() ? hurt : hurt + "; " + suggestion.hurts;
}

}  // namespace

std::optional<Suggestion> WhatIf::Try(Proposal proposal) const {
  Suggestion& suggestion = proposal.suggestion;
  suggestion.is_proved = proposal.edit != nullptr;
  if (!suggestion.is_proved) return suggestion;
  Scenario changed = scenario;
  proposal.edit(changed);

  // Whom the pod preempts. Where nodes tie, only the run itself can tell.
  std::vector<std::string> victims;
  bool is_unfair = false;
  const auto note_victims = [&](Engine& engine, PodId pod, auto /*chosen*/, const auto& preemption) {
    if (!preemption) return;
    for (const PodId victim : preemption->victims) {
      victims.push_back(engine.context().journal.NameOf(victim));
      is_unfair |= MustStayFor(engine.context(), victim, pod);
    }
  };
  const WatchedRun run(changed, options, subject, {.pod = subject.pod, .after = note_victims});
  if (BreaksBudget(run, unchanged)) return std::nullopt;
  if (run.JobStartsWhole()) {
    PrependHurt(WhoFaresWorse(run, unchanged, {run.job().value().series, run.job().value().copy}), suggestion);
    return suggestion;
  }

  // Among pods that come at one instant, a higher priority takes another's room with no preemption.
  if (run.pods().empty() || is_unfair || (proposal.needs_other_victims && victims.empty())) return std::nullopt;
  const PodRecord& pod = run.pods().back();
  const PodStatus status = run.context().journal.StatusOf(pod);
  const bool has_run = status.phase == PodPhase::kRunning || status.phase == PodPhase::kSucceeded;
  if (!has_run || !status.reason.empty() || pod.bound >= to_beat) return std::nullopt;
  suggestion.node = status.node;
  if (!victims.empty()) suggestion.change += ", which evicts " + victims.front();
  if (victims.size() > 1) suggestion.change += fmt::format(" and {} more", victims.size() - 1);
  const JobKey job = KeyOf(pod, run.context().catalog);
  const std::uint32_t pending = FindOutcome(run.outcomes(), job)->pending;
  if (pending > 0 && run.context().catalog[job.first].job->pods_work_together()) {
    PrependHurt(fmt::format("its own job, which holds the node and still lacks {} of its pods", pending), suggestion);
  }
  PrependHurt(WhoFaresWorse(run, unchanged, job), suggestion);
  return suggestion;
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

void EditPod(Role& role, const std::function<void(PodTemplate&)>& edit) {
  const auto edited = std::make_shared<PodTemplate>(*role.pod);
  edit(*edited);
  role.pod = edited;
}

std::string SettingPath(std::string_view list, const std::string& name) {
  return name.find('.') == std::string::npos ? fmt::format("{}.{}", list, name) : fmt::format("{}[{}]", list, name);
}

std::string FirstOf(const std::vector<std::string>& names, std::size_t count) {
  const std::string rest = count > names.size() ? fmt::format(", and {} more", count - names.size()) : "";
  return fmt::format("{}{}", fmt::join(names, ", "), rest);
}

}  // namespace fakefleet
