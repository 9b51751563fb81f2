#include <algorithm>
#include <map>
#include <ranges>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {
namespace {

// The first time from `now` at which the containers' restarts come to `limit`, or kNever.
SimTime TimeOfRestarts(const std::vector<const CrashLoop*>& loops, std::uint32_t limit, bool are_summed, SimTime now) {
  const auto is_within_limit = [&](Duration::rep later) {
    std::uint64_t count = 0;
    for (const CrashLoop* loop : loops) {
      const std::uint64_t own = loop->RestartsBy(now + Duration{later});
      count = are_summed ? count + own : std::max(count, own);
    }
    return count < std::max(limit, 1U);
  };
  const auto ticks = std::views::iota(Duration::rep{0}, Duration{kLongestTime}.count());
  const auto reached = std::ranges::partition_point(ticks, is_within_limit);
  return reached == ticks.end() ? kNever : now + Duration{*reached};
}

}  // namespace

void JobController::OnPodCrashing(PodId pod, bool was_running) {
  const JobId id = context_.cluster.pods()[pod].job;
  Job& job = context_.jobs[id];
  if (was_running) --job.running;
  if (job.stage != JobStage::kActive) return;
  LoseWork(id);
  const Retries& retries = TemplateOf(id).retries;
  if (retries.limit && retries.counts_container_restarts) Post({}, restarts_run_out_, WholeOf(id));
}

// Counts afresh each time, since pods may have crashed, recovered or gone since the timer was set.
void JobController::CountContainerRestarts(JobId id) {
  if (context_.jobs[id].stage == JobStage::kRequeuing) return;
  const JobTemplate& rules = TemplateOf(id);
  std::map<std::size_t, std::vector<const CrashLoop*>> loops;  // By role if that is a ChildJob, and else all at 0.
  const auto gather = [&](JobId group) {
    for (const PodId pod : context_.jobs[group].pods) {
      const CrashLoop* const loop = pod == kNo<PodId> ? nullptr : lifecycle_.CrashLoopOf(pod);
      if (loop == nullptr) continue;
      const Role* const role = context_.catalog[context_.cluster.pods()[pod].series].role;
      loops[role->child ? static_cast<std::size_t>(role - rules.roles.data()) : 0].push_back(loop);
    }
  };
  gather(id);
  if (rules.groups) {
    for (const auto& [index, group] : groups_.at(id).live()) gather(group);
  }

  SimTime first = kNever;
  for (const auto& [role, of_role] : loops) {
    const std::optional<ChildJob>& child = rules.roles[role].child;
    const std::optional<std::uint32_t> limit = child ? child->retries : rules.retries.limit;
    if (limit) first = std::min(first, TimeOfRestarts(of_role, *limit, rules.retries.sums_container_restarts, now()));
    if (first > now()) continue;
    child ? FailChild(id, child->past_retries, "BackoffLimitExceeded", kOutOfRetries)
          : FailAtLimit(id, "BackoffLimitExceeded", kOutOfRetries);
    return;
  }
  if (first != kNever) Post(first - now(), restarts_run_out_, id);
}

}  // namespace fakefleet
