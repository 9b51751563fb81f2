#include <algorithm>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {

JobController::LossesKey JobController::KeyOfLosses(JobId id, const Role& role) const {
  if (role.child) return {id, &role};
  return {TemplateOf(id).retries.limit_per_group ? id : WholeOf(id), nullptr};
}

void JobController::BackOff(JobId id, const Role& role) {
  constexpr std::uint32_t kMostDoublings = 20;
  const Backoff backoff = TemplateOf(id).retries.backoff;
  if (context_.cluster.scenario().control_plane == ControlPlane::kIdeal || backoff.first == Duration{}) return;
  Losses& losses = losses_[KeyOfLosses(id, role)];
  losses.backoff_ends =
      now() + std::min(backoff.first * (1 << std::min(losses.in_a_row++, kMostDoublings)), backoff.longest);
}

bool JobController::BacksOff(JobId id, const Role& role) {
  const auto losses = losses_.find(KeyOfLosses(id, role));
  if (losses == losses_.end() || losses->second.backoff_ends <= now()) return false;
  const SimTime ends = losses->second.backoff_ends;
  SimTime& timer = losses->second.timers[{static_cast<std::uint32_t>(id), context_.jobs[id].serial}];
  if (std::exchange(timer, ends) != ends) Post(ends - now(), pods_are_due_, id);
  return true;
}

void JobController::EndBackoff(JobId parent) {
  const auto losses = losses_.extract({parent, nullptr});
  if (losses.empty() || losses.mapped().backoff_ends <= now()) return;
  for (const auto& [group, timer] : losses.mapped().timers) {
    context_.loop.Post(now(), pods_are_due_, {group.first, group.second});
  }
}

void JobController::ForgetLosses(JobId id) {
  auto losses = losses_.lower_bound({id, nullptr});
  while (losses != losses_.end() && losses->first.first == id) losses = losses_.erase(losses);
}

}  // namespace fakefleet
