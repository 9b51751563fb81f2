#include "sim/policy/gangs/oversized_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace fakefleet {
namespace {

// Whether `pod` leaves room for one fewer of `other` wherever it goes. It is known only of pods without a manifest,
// which have no constraint but these.
bool TakesSlotOf(const PodTemplate& pod, const PodTemplate& other) {
  if (!other.uses_node_nics || pod.node_affinity != other.node_affinity || pod.tolerations != other.tolerations ||
      pod.gpu_milli != other.gpu_milli || (other.needs_whole_cards && !pod.needs_whole_cards)) {
    return false;
  }
  const Resources requests = TotalRequests(pod);
  return std::ranges::all_of(TotalRequests(other),
                             [&](const auto& request) { return AmountOf(requests, request.first) >= request.second; });
}

}  // namespace

std::string DescribeOversizedJobs(std::vector<std::string> names) {
  const std::size_t count = names.size();
  names.resize(std::min(count, kMostJobsNamed));
  if (count > names.size()) names.push_back(fmt::format("and {} more", count - names.size()));
  return fmt::format("{} {} would not fit even if the cluster were empty, and held up no other: {}", count,
                     count == 1 ? "job" : "jobs", fmt::join(names, ", "));
}

OversizedJobs::OversizedJobs(const PolicyContext& context)
    : context_(context),
      has_traces_(std::ranges::any_of(context.cluster.scenario().workloads,
                                      [](const Workload& workload) { return workload.trace != nullptr; })) {}

bool OversizedJobs::ExceedsEmptyCluster(const JobSeries& series) const {
  struct LikePods {
    const PodTemplate* pod = nullptr;
    std::int64_t count = 0;
  };
  std::map<ShapeId, LikePods> pods;
  for (std::size_t role = 0; role < series.job->roles.size(); ++role) {
    const PodSeries& of_role = context_.catalog[series.RoleAt(role)];
    pods[of_role.shape].pod = of_role.role->pod.get();
    pods[of_role.shape].count += of_role.role->replicas;
  }
  for (const auto& [shape, these] : pods) {
    std::int64_t needed = 0;
    for (const auto& [other_shape, others] : pods) {
      if (other_shape == shape || TakesSlotOf(*others.pod, *these.pod)) needed += others.count;
    }
    if (context_.slots.WhenEmpty(shape).slots < needed) return true;
  }
  bool exceeds = false;
  series.shares.ForEach([&](GpuResourceId of, GpuShare gpus) { exceeds |= gpus > context_.catalog.GpusOffered(of); });
  return exceeds;
}

bool OversizedJobs::NeverFits(JobSeriesId series) {
  const JobSeries& jobs = context_.catalog[series];
  if (!jobs.workload->trace || jobs.job->groups) return false;
  const auto [known, is_new] = never_fits_.try_emplace(series);
  if (is_new) known->second = ExceedsEmptyCluster(jobs);
  return known->second;
}

bool OversizedJobs::HoldIfTooLarge(PodId pod) {
  const Job& job = context_.jobs[context_.cluster.pods()[pod].job];
  if (context_.catalog[job.series].group_size < 2 || job.started != kNever || !NeverFits(job.series)) return false;
  held_.emplace(pod, arrivals_++);
  return true;
}

std::vector<PodId> OversizedJobs::TakeAll() {
  never_fits_.clear();
  std::vector<PodId> pods;
  pods.reserve(held_.size());
  for (const auto& [pod, arrival] : held_) pods.push_back(pod);
  std::ranges::sort(pods, {}, [this](PodId pod) { return held_.at(pod); });
  held_.clear();
  return pods;
}

std::vector<std::string> OversizedJobs::Warnings() {
  if (!has_traces_) return {};
  std::vector<const Job*> jobs;
  for (const JobId id : context_.jobs.ids()) {
    const Job& job = context_.jobs[id];
    if (job.stage == JobStage::kActive && job.started == kNever && NeverFits(job.series)) jobs.push_back(&job);
  }
  if (jobs.empty()) return {};
  std::ranges::sort(jobs, {}, &Job::serial);
  std::vector<std::string> names;
  names.reserve(jobs.size());
  for (const Job* job : jobs) {
    names.push_back(context_.catalog[job->series].job->namespace_name + "/" +
                    context_.catalog.JobName(job->series, job->copy));
  }
  return {DescribeOversizedJobs(std::move(names))};
}

}  // namespace fakefleet
