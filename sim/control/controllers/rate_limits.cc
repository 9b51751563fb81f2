#include <algorithm>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {

void JobController::CreateMissingPods(JobId id) {
  const JobSeries& series = SeriesOf(id);
  if (!series.client || context_.catalog[series.first_role].is_seen_before_creation) {
    CreatePods(id, Waiting::kAsRulesSay);
    return;
  }
  const Job& job = context_.jobs[id];
  if (job.stage != JobStage::kActive || std::ranges::find(job.pods, kNo<PodId>) == job.pods.end()) return;
  BeginWait(id, *series.job->roles.front().pod);
  const auto client = static_cast<std::uint32_t>(*series.client);
  std::deque<InLine>& line = lines_.at(client);
  line.push_back({SubjectFor(id), now()});
  context_.demand.SetHeldBack(id, true);
  if (line.size() == 1) Serve(client);
}

// A group stays at the head of the line until it has its pods, so only one timer is ever out.
void JobController::Serve(std::uint32_t client) {
  for (std::deque<InLine>& line = lines_.at(client); !line.empty(); line.pop_front()) {
    const auto [group, since] = line.front();
    const JobId id{group.id};
    if (IsOpen(group) && !CreatePods(id, Waiting::kAsRulesSay, since)) {
      context_.loop.Post(lifecycle_.throttles()->NextFree(static_cast<ApiClient>(client)), client_is_free_,
                         {.id = client});
      return;
    }
    if (context_.jobs[id].serial == group.serial) context_.demand.SetHeldBack(id, false);
  }
}

}  // namespace fakefleet
