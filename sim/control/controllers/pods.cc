#include <algorithm>

#include "sim/control/controllers/job_controller.h"

namespace fakefleet {
namespace {

template <typename T>
std::uint32_t CountDistinct(std::vector<T>& values) {
  std::ranges::sort(values);
  return static_cast<std::uint32_t>(std::unique(values.begin(), values.end()) - values.begin());
}

const PodHistory kNoHistory;

}  // namespace

bool JobController::CreatePods(JobId id, Waiting waiting, std::optional<SimTime> in_line_since) {
  const Job& job = context_.jobs[id];
  const JobSeries& series = SeriesOf(id);
  const PodHistory& history = job.restarts == 0 && !series.job->has_controller ? series.workload->history : kNoHistory;
  if (waiting == Waiting::kAsRulesSay && job.parent != kNo<JobId> && series.job->groups->in_order &&
      !groups_.at(job.parent).IsInTurn(job.index)) {
    return true;  // SyncGroups comes back to it.
  }
  const bool may_back_off = waiting == Waiting::kAsRulesSay && !losses_.empty();
  std::uint32_t position = 0;
  for (std::size_t number = 0; number < series.job->roles.size(); ++number) {
    const Role& role = series.job->roles[number];
    const PodSeriesId pods = series.RoleAt(number);
    for (std::uint32_t replica = 0; replica < role.replicas; ++replica, ++position) {
      if (job.stage != JobStage::kActive || job.pods[position] != kNo<PodId>) continue;
      if (may_back_off && BacksOff(id, role)) continue;
      if (role.is_created_last && job.running + series.pods_created_last < series.group_size) continue;
      if (in_line_since && lifecycle_.throttles()->NextFree(series.client.value()) > now()) return false;
      std::uint32_t index = (job.index * role.replicas) + replica;
      if (!lifecycle_.admission().Admits(id, pods, index)) continue;
      // The deadline belongs to the launcher's Job, and so runs from when that is created.
      if (role.is_created_last && series.job->deadline) StartDeadline(id, *series.job->deadline);
      while (!names_in_use_.empty() && names_in_use_.contains({pods, job.copy, index}))
        index += context_.catalog.NumbersOf(pods);
      CreatePod(id, position, pods, index, history, in_line_since);
    }
  }
  return true;
}

void JobController::CreatePod(JobId id, std::uint32_t position, PodSeriesId series, std::uint32_t replica,
                              const PodHistory& history, std::optional<SimTime> in_line_since) {
  Job& job = context_.jobs[id];
  const PodId created = lifecycle_.Create(id, series, replica);
  if (in_line_since) lifecycle_.throttles()->Create(created, SeriesOf(id).client.value(), *in_line_since);
  Pod& pod = context_.cluster.pods()[created];
  pod.position = position;
  // An adopted pod is tied to its node by its own spec.
  if (TemplateOf(id).is_per_node() && context_.catalog[series].own_name == nullptr) pod.only_node = NodeId{job.index};
  job.pods.Set(position, created);
  ++job.existing;
  if (!history.terminating) BeginWait(id, *context_.catalog[series].pod);
  lifecycle_.Submit(created, history);
}

// A pod that names its node stands in no queue, and a DaemonSet is a part of its nodes rather than work for them.
void JobController::BeginWait(JobId id, const PodTemplate& pod) {
  if (pod.node_name.empty() && !TemplateOf(id).is_per_node()) context_.waits.Begin(id);
}

void JobController::OnPodRunning(PodId pod) {
  const JobId id = context_.cluster.pods()[pod].job;
  Job& job = context_.jobs[id];
  if (++job.running == job.pods.size()) {
    if (job.stage == JobStage::kActive) Start(id);
  } else if (job.running + SeriesOf(id).pods_created_last == job.pods.size()) {
    Post({}, pods_are_due_, id);
  } else if (job.running == TemplateOf(id).partial_start.pods) {
    WatchPartialStart(id);
  }
}

void JobController::WatchPartialStart(JobId id) {
  constexpr std::chrono::minutes kTimeToBindTheRest{1};
  if (TemplateOf(id).partial_start.pods > 0) Post(kTimeToBindTheRest, partial_start_lasts_, id);
}

void JobController::Start(JobId id) {
  Job& job = context_.jobs[id];
  job.started = std::min(job.started, now());
  context_.waits.End(id);
  job.failures_in_a_row = 0;
  job.nodes = job.racks = 1;
  if (job.pods.size() > 1) {
    std::vector<NodeId> nodes;
    std::vector<RackId> racks;
    for (const PodId pod_id : job.pods) {
      const Pod& pod = context_.cluster.pods()[pod_id];
      const PodSeries& series = context_.catalog[pod.series];
      if (series.role->is_launcher && series.gpus == GpuShare{}) continue;
      nodes.push_back(pod.node);
      racks.push_back(context_.cluster.racks().RackOf(pod.node));
    }
    job.nodes = CountDistinct(nodes);
    job.racks = CountDistinct(racks);
  }
  work_.Begin(id);
  if (job.parent != kNo<JobId>) OnGroupStarted(id);
}

void JobController::EndPod(PodId pod, PodPhase phase, bool is_whole_job) {
  const Pod& leaving = context_.cluster.pods()[pod];
  Job& job = context_.jobs[leaving.job];
  const std::uint32_t position = leaving.position;
  if (leaving.state == PodState::kRunning) --job.running;
  lifecycle_.End(pod, phase, is_whole_job);
  if (job.pods[position] == pod) job.pods.Set(position, kNo<PodId>);  // Or else it was disowned.
  --job.existing;
}

}  // namespace fakefleet
