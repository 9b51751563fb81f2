#include "sim/run/catalog.h"

#include <fmt/format.h>

#include <algorithm>

namespace fakefleet {

Catalog::Catalog(Cluster& cluster) : cluster_(cluster) {
  const Nodes& nodes = cluster.nodes();
  for (const NodeId node : nodes.ids()) cluster_gpus_ += nodes.KindOf(node).machine->gpus();
  // A request is counted as the largest share of a card that any node gives for it.
  for (const NodeKindId kind : IdsBelow<NodeKindId>(nodes.kind_count())) {
    for (const Device& device : nodes.Kind(kind).machine->devices()) {
      gpu_per_unit_[device.resource] = std::max(gpu_per_unit_[device.resource], device.share);
    }
  }
  gpu_per_unit_.try_emplace(std::string(kNvidiaGpu), kWholeCard);

  for (const Workload& workload : cluster.scenario().workloads) {
    const JobSeriesId id = jobs_.Add({.workload = &workload, .first_role = IdAt<PodSeriesId>(pods_.size())});
    for (const Role& role : workload.job->roles) jobs_[id].gpus += pods_[AddPods(id, role)].gpus * role.replicas;
  }
}

PodSeriesId Catalog::AddPods(JobSeriesId job_series, const Role& role) {
  const PodTemplate& pod = *role.pod;
  PodSeries series{.pod = role.pod,
                   .job_series = job_series,
                   .shape = cluster_.InternShape(role.pod, jobs_[job_series].workload->job->namespace_name)};
  const Shape& shape = cluster_.shapes()[series.shape];

  if (pod.node_name.empty()) {
    series.is_held = !pod.scheduling_gates.empty() && shape.profile->honor_scheduling_gates;
  } else {
    series.named_node = cluster_.nodes().Find(pod.node_name).value_or(kNo<NodeId>);
    series.is_held = series.named_node == kNo<NodeId>;
  }

  DeviceRequest wanted = DeviceRequestOf(pod);
  wanted.is_already_running =
      series.named_node != kNo<NodeId> && !cluster_.nodes().KindOf(series.named_node).machine->group().is_pool;
  const auto [request, is_new] = request_ids_.try_emplace(std::move(wanted));
  if (is_new) request->second = requests_.Add(&request->first);
  series.devices = request->second;
  for (const auto [resource, amount] : shape.booked) {
    const auto share = gpu_per_unit_.find(cluster_.resources().Name(resource));
    constexpr std::int64_t kMoreThanAnyNodeHas = 1 << 20;
    if (share != gpu_per_unit_.end()) series.gpus += share->second * std::min(amount.value, kMoreThanAnyNodeHas);
  }
  return pods_.Add(std::move(series));
}

const std::string& Catalog::NamespaceOf(PodSeriesId series) const {
  return jobs_[pods_[series].job_series].workload->job->namespace_name;
}

std::string Catalog::JobName(JobSeriesId series, std::uint32_t copy) const {
  const Workload& workload = *jobs_[series].workload;
  return workload.copies ? fmt::format("{}-{}", workload.name, copy) : workload.name;
}

std::string Catalog::PodName(PodSeriesId series, std::uint32_t copy, std::uint32_t /*replica*/) const {
  return JobName(pods_[series].job_series, copy);
}

void Catalog::Describe(Recorder& recorder) const {
  const std::vector<NodeGroup>& groups = cluster_.scenario().node_groups;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (groups[group].count == 0) continue;
    const NodeId first = cluster_.nodes().FirstOf(group);
    recorder.Record(NodeSeriesRecord{.first = first,
                                     .count = groups[group].count,
                                     .name = groups[group].name,
                                     .numbered = groups[group].is_pool,
                                     .gpus_each = cluster_.nodes().KindOf(first).machine->gpus()});
  }
  for (const JobSeriesId id : IdsBelow<JobSeriesId>(jobs_.size())) {
    const Workload& workload = *jobs_[id].workload;
    recorder.Record(JobSeriesRecord{.id = id,
                                    .namespace_name = workload.job->namespace_name,
                                    .name = workload.name,
                                    .numbered = workload.copies,
                                    .kind = workload.job->kind,
                                    .workload = workload.copies ? workload.name : "",
                                    .gpus = jobs_[id].gpus});
  }
  for (const PodSeriesId id : IdsBelow<PodSeriesId>(pods_.size())) {
    recorder.Record(PodSeriesRecord{.id = id, .job_series = pods_[id].job_series});
  }
}

}  // namespace fakefleet
