#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fake_devices/machine.h"
#include "models/results/records.h"
#include "sim/cluster/cluster.h"
#include "sim/cluster/gpu_resources.h"

namespace fakefleet {

enum class AdmissionRequestId : std::uint32_t {};

// What the pods of one role have in common. An adopted pod has a series to itself, with its owner's job series and
// role.
struct PodSeries {
  std::shared_ptr<const PodTemplate> pod;
  const Role* role = nullptr;
  const std::string* own_name = nullptr;  // Of an adopted pod.
  const DumpedStatus* dumped = nullptr;   // That of a Pod object, if it has one.
  JobSeriesId job_series{};
  ShapeId shape{};
  AdmissionRequestId devices{};
  NodeId named_node = kNo<NodeId>;  // If the pod names one that exists.
  bool is_held = false;             // It is gated, or names a node or a scheduler that does not exist.
  // The policy decides on its job as a whole, so it sees the pod from the job's submission. The pod is bound only once
  // its controller's rate limit has let it be created.
  bool is_seen_before_creation = false;
  Duration deadline = kForever;  // From its binding: activeDeadlineSeconds, less what a dumped pod has used of them.
  GpuShare gpus;
  GpuShares shares;  // The same by resource.
};

// What the jobs of one workload, and of one size within its mix, have in common.
struct JobSeries {
  const Workload* workload = nullptr;
  const JobTemplate* job = nullptr;
  PodSeriesId first_role{};                             // The others follow.
  std::uint32_t group_size = 0, pods_created_last = 0;  // Of each group.
  GpuShare gpus;                                        // Of all the groups that it has at once.
  GpuShares shares;                                     // The same by resource.
  std::optional<ApiClient> client;                      // If a rate limit holds its pods up.
  // If this is a dumped pod that another series adopts: that series, and the index of the pod's group in it.
  JobSeriesId owner = kNo<JobSeriesId>;
  std::uint32_t group = 0;
  bool adopts = false;

  [[nodiscard]] PodSeriesId RoleAt(std::size_t position) const {
    return IdAt<PodSeriesId>(Index(first_role) + position);
  }
};

// How many times its duration a job takes, if there is room for it: above 1 if it has more completions than groups at
// once.
inline double Rounds(const JobSeries& series) {
  const std::uint32_t at_once = series.job->groups_at_once();
  return at_once == 0 ? 1 : static_cast<double>(series.job->completions().value_or(at_once)) / at_once;
}

// Of a workload with FixedWork. The groups of a job share it equally.
inline double SamplesOfGroup(const JobSeries& series) {
  return std::get<FixedWork>(series.workload->duration).samples / std::max(1U, series.job->completions().value_or(1));
}

// The scenario's workloads, made ready once so that submitting a job costs a few integers.
class Catalog {
 public:
  explicit Catalog(Cluster& cluster);

  [[nodiscard]] const JobSeries& operator[](JobSeriesId id) const { return jobs_[id]; }
  [[nodiscard]] const PodSeries& operator[](PodSeriesId id) const { return pods_[id]; }
  [[nodiscard]] const AdmissionRequest& operator[](AdmissionRequestId id) const { return *requests_[id]; }
  [[nodiscard]] IdsBelow<JobSeriesId> job_series() const { return IdsBelow<JobSeriesId>(jobs_.size()); }
  // Of the scenario's workload at that position, and of that entry of its mix.
  [[nodiscard]] JobSeriesId SeriesOf(std::size_t workload, std::size_t variant = 0) const {
    return IdAt<JobSeriesId>(Index(first_series_[workload]) + variant);
  }
  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] const GpuResources& gpu_resources() const { return gpu_resources_; }
  // What jobs can use of a resource at the start, or else once an event has divided the cards anew.
  [[nodiscard]] GpuShare GpusOffered(GpuResourceId resource) const;
  [[nodiscard]] bool IsGpu(ResourceId resource) const { return GpusPerUnit(resource) > GpuShare{}; }
  // The largest share of a card that any node gives for one unit of the resource.
  [[nodiscard]] GpuShare GpusPerUnit(std::string_view resource) const;
  [[nodiscard]] GpuShare GpusPerUnit(ResourceId resource) const {
    return GpusPerUnit(cluster_.resources().Name(resource));
  }
  [[nodiscard]] bool has_paced_jobs() const { return has_paced_jobs_; }
  [[nodiscard]] bool has_pod_deadlines() const { return has_pod_deadlines_; }

  [[nodiscard]] const std::string& NamespaceOf(PodSeriesId series) const;
  [[nodiscard]] std::string JobName(JobSeriesId series, std::uint32_t copy) const;
  [[nodiscard]] std::string PodName(PodSeriesId series, std::uint32_t copy, std::uint32_t replica) const;
  // A replacement for a pod that is still terminating needs another name, so its number is higher by this much.
  [[nodiscard]] std::uint32_t NumbersOf(PodSeriesId series) const;
  // The number of the first pod that had this one's place.
  [[nodiscard]] std::uint32_t FirstInPlaceOf(const PodRecord& pod) const {
    return pods_[pod.series].role->replaced_while_terminating ? pod.replica % NumbersOf(pod.series) : pod.replica;
  }
  // What is left of a deadline that runs from the workload's status.startTime; all of it if there is none.
  [[nodiscard]] Duration TimeLeft(Duration deadline, const Workload& workload) const;

  // Sends the series of nodes, jobs and pods.
  void Describe(Recorder& recorder) const;

 private:
  void SurveyGpus();
  void AddJobs(const Workload& workload, const JobTemplate& job);
  PodSeriesId AddPods(JobSeriesId job_series, const Role& role);
  [[nodiscard]] GpuShares GpusOf(const PodTemplate& pod, const Shape& shape) const;
  void LinkAdoptedPods();

  Cluster& cluster_;
  GpuResources gpu_resources_;
  bool has_paced_jobs_ = false, has_pod_deadlines_ = false;
  std::map<std::string, GpuShare, std::less<>> gpu_per_unit_, gpus_after_events_;
  std::vector<JobSeriesId> first_series_;
  IdVector<JobSeriesId, JobSeries> jobs_;
  IdVector<PodSeriesId, PodSeries> pods_;
  std::unordered_map<const Role*, PodSeriesId> latest_of_role_;
  std::map<AdmissionRequest, AdmissionRequestId> request_ids_;
  IdVector<AdmissionRequestId, const AdmissionRequest*> requests_;
};

}  // namespace fakefleet
