#include <algorithm>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {

IdVector<ApiClientId, JobController::Client> JobController::ClientsOf(const Catalog& catalog) {
  IdVector<ApiClientId, Client> clients;
  for (const ApiClient& client : catalog.clients()) {
    const RequestRate rate = client.own_rate.value_or(kControllerManagerRate);
    clients.Add({.limit = RateLimit(rate.per_second, rate.burst)});
  }
  return clients;
}

void JobController::CreateMissingPods(JobId id) {
  const JobSeries& series = SeriesOf(id);
  if (series.client == kNo<ApiClientId> || context_.catalog[series.first_role].is_seen_before_creation) {
    CreatePods(id, Waiting::kAsRulesSay);
    return;
  }
  const Job& job = context_.jobs[id];
  if (job.stage != JobStage::kActive || std::ranges::find(job.pods, kNo<PodId>) == job.pods.end()) return;
  BeginWait(id, *series.job->roles.front().pod);
  std::deque<TimerSubject>& line = clients_[series.client].line;
  line.push_back(SubjectFor(id));
  context_.demand.SetHeldBack(id, true);
  if (line.size() == 1) Serve(static_cast<std::uint32_t>(series.client));
}

// A group stays at the head of the line until it has its pods, so only one timer is ever out.
void JobController::Serve(std::uint32_t client) {
  auto& [limit, line] = clients_[ApiClientId{client}];
  for (; !line.empty(); line.pop_front()) {
    const JobId id{line.front().id};
    if (IsOpen(line.front()) && !CreatePods(id, Waiting::kAsRulesSay, &limit)) {
      context_.loop.Post(limit.next_free(), client_is_free_, {.id = client});
      return;
    }
    if (context_.jobs[id].serial == line.front().serial) context_.demand.SetHeldBack(id, false);
  }
}

SimTime JobController::RequestCreation(PodId id) {
  const Pod& pod = context_.cluster.pods()[id];
  Creation& creation = creations_.Reach(id);
  if (creation.serial != pod.serial) creation = {pod.serial, clients_[SeriesOf(pod.job).client].limit.Take(now())};
  return creation.time;
}

}  // namespace fakefleet
