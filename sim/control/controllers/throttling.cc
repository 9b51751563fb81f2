#include <algorithm>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {

void JobController::CreateMissingPods(JobId id) {
  const JobSeries& series = SeriesOf(id);
  if (!series.job->client || !is_real() || context_.catalog[series.first_role].is_created_when_placed) {
    CreatePods(id, Waiting::kAsRulesSay);
    return;
  }
  const Job& job = context_.jobs[id];
  if (job.stage != JobStage::kActive || std::ranges::find(job.pods, kNo<PodId>) == job.pods.end()) return;
  BeginWait(id, *series.job->roles.front().pod);
  const std::uint32_t client = ClientFor(*series.job->client);
  clients_[client].line.push_back(SubjectFor(id));
  if (clients_[client].line.size() == 1) Serve(client);
}

std::uint32_t JobController::ClientFor(const ApiClient& client) {
  const auto index =
      static_cast<std::uint32_t>(std::ranges::find(clients_, client.name, &Client::name) - clients_.begin());
  if (index == clients_.size()) {
    const RequestRate rate = client.own_rate.value_or(kControllerManagerRate);
    clients_.push_back({.name = client.name, .limit = RateLimit(rate.per_second, rate.burst)});
  }
  return index;
}

// A group stays at the head of the line until it has its pods, so only one timer is ever out.
void JobController::Serve(std::uint32_t client) {
  auto& [name, limit, line] = clients_[client];
  for (; !line.empty(); line.pop_front()) {
    if (!IsOpen(line.front()) || CreatePods(JobId{line.front().id}, Waiting::kAsRulesSay, &limit)) continue;
    context_.loop.Post(limit.next_free(), client_is_free_, {.id = client});
    return;
  }
}

SimTime JobController::RequestCreation(PodId pod) {
  return clients_[ClientFor(*TemplateOf(context_.cluster.pods()[pod].job).client)].limit.Take(now());
}

JobController::LossesKey JobController::KeyOfLosses(JobId id, const Role& role) const {
  if (role.child) return {id, &role};
  return {TemplateOf(id).retries.limit_per_group ? id : WholeOf(id), nullptr};
}

void JobController::BackOff(JobId id, const Role& role) {
  constexpr std::uint32_t kMostDoublings = 20;
  const Backoff backoff = TemplateOf(id).retries.backoff;
  if (!is_real() || backoff.first == Duration{}) return;
  Losses& losses = losses_[KeyOfLosses(id, role)];
  losses.backoff_ends =
      now() + std::min(backoff.first * (1 << std::min(losses.in_a_row++, kMostDoublings)), backoff.longest);
}

// For the groups before it, or for a backoff. If so, the group is tried again when that is over.
bool JobController::MustWait(JobId id, const Role& role) {
  const Job& job = context_.jobs[id];
  if (job.parent != kNo<JobId> && !groups_.at(job.parent).IsInTurn(job.index)) return true;
  const auto losses = losses_.find(KeyOfLosses(id, role));
  if (losses == losses_.end() || losses->second.backoff_ends <= now()) return false;
  const SimTime ends = losses->second.backoff_ends;
  SimTime& timer = losses->second.timers[{static_cast<std::uint32_t>(id), job.serial}];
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
