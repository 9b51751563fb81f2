#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "fake_devices/machine.h"
#include "models/results/records.h"
#include "sim/cluster/cluster.h"

namespace fakefleet {

enum class DeviceRequestId : std::uint32_t {};

// What the pods of one role have in common.
struct PodSeries {
  std::shared_ptr<const PodTemplate> pod;
  JobSeriesId job_series{};
  ShapeId shape{};
  DeviceRequestId devices{};
  NodeId named_node = kNo<NodeId>;  // If the pod names one that exists.
  bool is_held = false;             // It is gated, or names a node that does not exist.
  GpuShare gpus;
};

// What the jobs of one workload have in common.
struct JobSeries {
  const Workload* workload = nullptr;
  PodSeriesId first_role{};
  GpuShare gpus;
};

// The scenario's workloads, made ready once so that submitting a job costs a few integers. Job series are numbered
// as the workloads are.
class Catalog {
 public:
  explicit Catalog(Cluster& cluster);

  [[nodiscard]] const JobSeries& operator[](JobSeriesId id) const { return jobs_[id]; }
  [[nodiscard]] const PodSeries& operator[](PodSeriesId id) const { return pods_[id]; }
  [[nodiscard]] const DeviceRequest& operator[](DeviceRequestId id) const { return *requests_[id]; }
  [[nodiscard]] GpuShare cluster_gpus() const { return cluster_gpus_; }

  [[nodiscard]] const std::string& NamespaceOf(PodSeriesId series) const;
  [[nodiscard]] std::string JobName(JobSeriesId series, std::uint32_t copy) const;
  [[nodiscard]] std::string PodName(PodSeriesId series, std::uint32_t copy, std::uint32_t replica) const;

  // Sends the series of nodes, jobs and pods.
  void Describe(Recorder& recorder) const;

 private:
  PodSeriesId AddPods(JobSeriesId job_series, const Role& role);

  Cluster& cluster_;
  GpuShare cluster_gpus_;
  std::map<std::string, GpuShare, std::less<>> gpu_per_unit_;
  IdVector<JobSeriesId, JobSeries> jobs_;
  IdVector<PodSeriesId, PodSeries> pods_;
  std::map<DeviceRequest, DeviceRequestId> request_ids_;
  IdVector<DeviceRequestId, const DeviceRequest*> requests_;
};

}  // namespace fakefleet
