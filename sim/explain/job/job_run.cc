#include "sim/explain/job/job_run.h"

#include <algorithm>
#include <charconv>

#include "models/scenario/trace.h"

namespace fakefleet {

JobRun::JobRun(const Scenario& scenario, const RunOptions& options, std::string_view job)
    : story_{.job = std::string(job)} {
  Recorder& recorder = *this;
  Engine& engine = engine_.emplace(scenario, options, recorder);
  const Catalog& catalog = engine.context().catalog;
  const std::string_view digits = job.substr(job.find_last_not_of("0123456789") + 1);
  std::uint32_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  for (const JobSeriesId id : catalog.job_series()) {
    const std::uint32_t copy = catalog[id].workload->copies ? number : 0;
    if (catalog[id].job->namespace_name + "/" + catalog.JobName(id, copy) == job) copies_[id] = copy;
  }
  for (std::size_t position = 0; position < scenario.workloads.size(); ++position) {
    const Trace* trace = scenario.workloads[position].trace.get();
    for (std::uint32_t row = 0; trace != nullptr && row < trace->names.size(); ++row) {
      const JobSeriesId id = catalog.SeriesOf(position, trace->rows[row].variant);
      if (catalog[id].job->namespace_name + "/" + trace->names[row] == job) copies_[id] = row;
    }
  }
  engine.context().journal.Listen([this](const PodRecord& pod) { OnPod(pod); });
  engine.Run(scenario.until);
  RunResult result = engine.Finish();
  story_.policy = std::move(result.policy);
  story_.warnings = std::move(result.warnings);
  if (series_ != nullptr) ListRoles();
}

bool JobRun::IsOurs(JobSeriesId series, std::uint32_t copy) const {
  const auto found = copies_.find(series);
  return found != copies_.end() && found->second == copy;
}

void JobRun::Record(const JobRecord& job) {
  if (!IsOurs(job.series, job.copy)) return;
  series_ = &engine().context().catalog[job.series];
  story_.state = job.state;
  story_.submitted = job.submitted;
  story_.started = job.started;
  story_.finished = job.finished;
  story_.wait = job.wait;
  story_.nodes = job.nodes;
  story_.racks = job.racks;
  story_.restarts = job.restarts;
}

void JobRun::OnPod(const PodRecord& pod) {
  const RunContext& context = engine().context();
  const PodSeries& series = context.catalog[pod.series];
  fates_.Add(pod, context.catalog);
  if (!IsOurs(series.job_series, pod.copy)) return;
  key_ = JobFates::KeyOf(pod, context.catalog);
  const PodStatus status = context.journal.StatusOf(pod);
  pods_[{series.role, pod.replica}] = {.name = context.journal.NameOf(pod),
                                       .node = status.node,
                                       .phase = status.phase,
                                       .reason = status.reason,
                                       .message = status.message};
  if (!pod.is_whole_job) return;
  const std::uint32_t nodes = pod.node == kNo<NodeId> ? 0 : 1;
  Record(JobRecord{.series = series.job_series,
                   .copy = pod.copy,
                   .state = pod.phase,
                   .nodes = nodes,
                   .racks = nodes,
                   .submitted = pod.submitted,
                   .started = pod.bound,
                   .finished = pod.finished,
                   .wait = pod.wait});
}

void JobRun::ListRoles() {
  story_.kind = series_->job->kind;
  story_.suspended = series_->job->suspended;
  for (const Role& role : series_->job->roles) {
    RoleStanding standing{.name = role.suffix.substr(role.suffix.starts_with('-') ? 1 : 0),
                          .replicas = role.replicas * series_->job->groups_at_once(),
                          .is_created_last = role.is_created_last};
    for (const auto& [seat, pod] : pods_) {
      if (seat.first == &role) standing.pods.push_back(pod);
    }
    story_.roles.push_back(std::move(standing));
  }
}

bool JobRun::StartsWhole() const {
  return series_ != nullptr && (story_.state == PodPhase::kRunning || story_.state == PodPhase::kSucceeded) &&
         std::ranges::none_of(pods_, [](const auto& entry) { return entry.second.phase == PodPhase::kPending; });
}

std::string JobRun::Hurts(JobRun& before) {
  fates_.Close();
  before.fates_.Close();
  return fates_.WorseThan(before.fates_, key_, engine().context().catalog);
}

}  // namespace fakefleet
