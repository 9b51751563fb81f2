#include <fmt/format.h>

#include <algorithm>

#include "models/scenario/policy_parts.h"
#include "sim/control/controllers/job_controller.h"

namespace fakefleet {
namespace {

// Never a policy that would drop the quotas.
std::string_view WayToStartJobsWhole(const Scenario& scenario) {
  if (!PolicyGoesPodByPod(scenario.policy)) return "a gang whose minimum is all its pods starts whole";
  if (scenario.kueue || scenario.queues) return "--policy kueue starts jobs whole";
  return scenario.volcano ? "--policy volcano starts jobs whole" : "--policy gang starts jobs whole";
}

}  // namespace

void JobController::WarnOfHalfStartedJobs() const {
  constexpr std::size_t kMostNamed = 4;
  std::vector<JobId> stuck;
  bool relief_is_coming = false;
  for (const JobId id : context_.jobs.ids()) {
    const Job& job = context_.jobs[id];
    relief_is_coming |= job.is_working() && job.duration != kForever;
    const bool waits = std::ranges::any_of(job.pods, [&](PodId pod) {
      return pod != kNo<PodId> && context_.cluster.pods()[pod].state == PodState::kWaiting;
    });
    const bool holds = std::ranges::any_of(job.pods, [&](PodId own) {
      if (own == kNo<PodId>) return false;
      const Pod& pod = context_.cluster.pods()[own];
      const PodSeries& series = context_.catalog[pod.series];
      return pod.state == PodState::kRunning && (series.gpus > GpuShare{} || !series.role->is_launcher);
    });
    if (job.stage == JobStage::kActive && waits && holds) stuck.push_back(id);
  }
  if (stuck.empty() || relief_is_coming) return;

  std::ranges::sort(stuck, {}, [&](JobId id) { return context_.jobs[id].serial; });
  std::vector<std::string> names;
  for (const JobId id : std::span(stuck).first(std::min(stuck.size(), kMostNamed))) {
    const Job& job = context_.jobs[id];
    names.push_back(fmt::format("{} ({} of {} pods)", context_.journal.NameOf(id), job.running, job.pods.size()));
  }
  if (stuck.size() > kMostNamed) names.push_back(fmt::format("{} more", stuck.size() - kMostNamed));
  const std::string text =
      stuck.size() == 1
          ? fmt::format(
                "job {} is half started for good: it holds its nodes and does no work; as a gang it would hold nothing",
                names.front())
          : fmt::format("deadlock: the jobs {} are half started for good, and each holds what another needs; {}",
                        fmt::join(names, ", "), WayToStartJobsWhole(context_.cluster.scenario()));
  context_.journal.Warn(text);
  for (const JobId id : stuck)
    context_.journal.Event("job/" + context_.journal.NameOf(id), stuck.size() == 1 ? "HalfStarted" : "Deadlock", text);
}

}  // namespace fakefleet
