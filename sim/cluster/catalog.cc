#include "sim/cluster/catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "fake_devices/vendor.h"
#include "models/hardware/gpu_vendors.h"
#include "models/scenario/policy_parts.h"
#include "models/scenario/trace.h"

namespace fakefleet {
namespace {

bool IsHeldBackWhole(const JobTemplate& job, const Scenario& scenario) {
  if (!job.queue.empty() && PolicyKeepsQuotas(scenario.policy)) return true;
  const bool is_gang = job.pods_work_together() || !job.gang.group.empty() || job.gang.min_members;
  return is_gang && !PolicyGoesPodByPod(scenario.policy) && !PolicyIsAnyOf(scenario.policy, {"coscheduling"});
}

// Messages about a node that does not exist take its name from the template.
std::shared_ptr<const PodTemplate> OnNode(PodTemplate pod, const std::string& node) {
  pod.node_name = node;
  return std::make_shared<const PodTemplate>(std::move(pod));
}

}  // namespace

Catalog::Catalog(Cluster& cluster) : cluster_(cluster), gpu_resources_(cluster.nodes()) {
  SurveyGpus();
  for (const Workload& workload : cluster.scenario().workloads) {
    first_series_.push_back(IdAt<JobSeriesId>(jobs_.size()));
    has_paced_jobs_ |= workload.is_paced();
    if (workload.mix.empty()) AddJobs(workload, *workload.job);
    for (const JobVariant& variant : workload.mix) AddJobs(workload, *variant.job);
  }
  LinkAdoptedPods();
}

void Catalog::SurveyGpus() {
  const Nodes& nodes = cluster_.nodes();
  for (const NodeKindId kind : IdsBelow<NodeKindId>(nodes.kind_count())) {
    for (const Device& device : nodes.Kind(kind).machine->devices()) {
      gpu_per_unit_[device.resource] = std::max(gpu_per_unit_[device.resource], device.share);
    }
  }
  for (const VendorNames& vendor : AllVendorNames()) {
    for (const VendorNames::Resource& gpu : vendor.gpus) {
      if (!gpu.name.empty() && !gpu.is_part) gpu_per_unit_.try_emplace(std::string(gpu.name), kWholeCard);
    }
  }
  for (const NodeGroup& pool : PoolsAfterEvents(cluster_.scenario())) {
    const Machine machine(pool);
    std::map<std::string, GpuShare> offered;
    for (const Device& device : machine.devices()) {
      gpu_per_unit_.try_emplace(device.resource, device.share);
      offered[device.resource] += device.share * pool.count;
    }
    for (const auto& [name, gpus] : offered) gpus_after_events_[name] = std::max(gpus_after_events_[name], gpus);
  }
}

GpuShare Catalog::GpusOffered(GpuResourceId resource) const {
  const GpuShare at_start = gpu_resources_.at_start()[resource] - gpu_resources_.uncovered_at_start()[resource];
  const auto later = gpus_after_events_.find(gpu_resources_.Name(resource));
  return at_start > GpuShare{} || later == gpus_after_events_.end() ? at_start : later->second;
}

GpuShare Catalog::GpusPerUnit(std::string_view resource) const {
  const auto share = gpu_per_unit_.find(resource);
  return share == gpu_per_unit_.end() ? GpuShare{} : share->second;
}

void Catalog::AddJobs(const Workload& workload, const JobTemplate& job) {
  const JobSeriesId id = jobs_.Add({.workload = &workload, .job = &job, .first_role = IdAt<PodSeriesId>(pods_.size())});
  JobSeries& series = jobs_[id];
  if (job.client && cluster_.scenario().control_plane == ControlPlane::kReal) series.client = job.client;
  for (const Role& role : job.roles) {
    series.shares.Add(pods_[AddPods(id, role)].shares, std::int64_t{role.replicas} * job.groups_at_once());
    series.group_size += role.replicas;
    if (role.is_created_last) series.pods_created_last += role.replicas;
  }
  series.gpus = series.shares.total();
}

void Catalog::LinkAdoptedPods() {
  std::map<const JobTemplate*, JobSeriesId> owners;
  for (const JobSeriesId id : job_series()) {
    if (jobs_[id].job->has_controller) owners.emplace(jobs_[id].job, id);
  }
  for (JobSeries& series : jobs_) {
    const std::optional<Adoption>& adoption = series.workload->adoption;
    if (!adoption) continue;
    series.owner = owners.at(adoption->owner.get());
    jobs_[series.owner].adopts = true;
    PodSeries& pod = pods_[series.first_role];
    pod.job_series = series.owner;
    pod.role = &adoption->owner->roles.at(adoption->role);
    pod.own_name = &series.workload->name;
    series.group = adoption->owner->is_per_node()
                       ? static_cast<std::uint32_t>(cluster_.nodes().Find(adoption->node).value_or(pod.named_node))
                       : adoption->replica / pod.role->replicas;
  }
}

PodSeriesId Catalog::AddPods(JobSeriesId job_series, const Role& role) {
  const PodTemplate& pod = *role.pod;
  // The like pods of a dump share a role, and what follows from its template is worked out once.
  const auto [latest, is_first] = latest_of_role_.try_emplace(&role);
  PodSeries series = is_first ? PodSeries{.role = &role} : pods_[latest->second];
  series.pod = role.pod;
  series.job_series = job_series;
  const JobSeries& job = jobs_[job_series];
  if (pod.deadline) {
    has_pod_deadlines_ = true;
    series.deadline = job.job->has_controller ? *pod.deadline : TimeLeft(*pod.deadline, *job.workload);
  }
  series.is_seen_before_creation = job.client && IsHeldBackWhole(*job.job, cluster_.scenario());
  series.dumped = job.workload->history.status.get();
  if (is_first) {
    series.shape = cluster_.InternShape(role.pod, job.job->namespace_name);
    series.shares = GpusOf(pod, cluster_.shapes()[series.shape]);
    series.gpus = series.shares.total();
  }

  if (pod.node_name.empty()) {
    series.is_held = !pod.scheduling_gates.empty() && cluster_.shapes()[series.shape].profile->honor_scheduling_gates;
    series.is_held |= series.dumped != nullptr && series.dumped->lacks_scheduler;
  } else {
    const std::string& own_node = job.workload->node_name;
    series.named_node = cluster_.nodes().Find(own_node.empty() ? pod.node_name : own_node).value_or(kNo<NodeId>);
    series.is_held = series.named_node == kNo<NodeId>;
    if (series.is_held && !own_node.empty()) series.pod = OnNode(pod, own_node);
  }

  const bool is_already_running =
      series.named_node != kNo<NodeId> && !cluster_.nodes().KindOf(series.named_node).machine->group().is_pool;
  if (is_first || requests_[series.devices]->is_already_running != is_already_running) {
    AdmissionRequest wanted = AdmissionRequestOf(pod);
    wanted.is_already_running = is_already_running;
    const auto [request, is_new] = request_ids_.try_emplace(std::move(wanted));
    if (is_new) request->second = requests_.Add(&request->first);
    series.devices = request->second;
  }
  return latest->second = pods_.Add(std::move(series));
}

GpuShares Catalog::GpusOf(const PodTemplate& pod, const Shape& shape) const {
  if (pod.gpu_milli > 0) {
    return {gpu_resources_.Intern(pod.gpu_resource),
            GpusPerUnit(pod.gpu_resource) * pod.gpu_milli / kMilliPerDevice.value};
  }
  GpuShares gpus;
  for (const auto [resource, amount] : shape.booked) {
    if (!cluster_.resources().IsResource(resource) || amount == Amount{} || !IsGpu(resource)) continue;
    const std::string& name = cluster_.resources().Name(resource);
    const GpuShare each = pod.needs_whole_cards && name == pod.gpu_resource ? kWholeCard : GpusPerUnit(name);
    gpus.At(gpu_resources_.Intern(name)) += each * std::min(amount.value, kMoreThanAnyNodeHas);
  }
  return gpus;
}

const std::string& Catalog::NamespaceOf(PodSeriesId series) const {
  return jobs_[pods_[series].job_series].job->namespace_name;
}

std::string Catalog::JobName(JobSeriesId series, std::uint32_t copy) const {
  const Workload& workload = *jobs_[series].workload;
  if (workload.trace && copy < workload.trace->names.size()) return workload.trace->names[copy];
  return workload.copies ? fmt::format("{}-{}", workload.name, copy) : workload.name;
}

std::string Catalog::PodName(PodSeriesId series, std::uint32_t copy, std::uint32_t replica) const {
  const PodSeries& pods = pods_[series];
  if (pods.own_name != nullptr) return *pods.own_name;
  const std::string name = JobName(pods.job_series, copy) + pods.role->suffix;
  return pods.role->indexed ? fmt::format("{}-{}", name, replica) : name;
}

std::uint32_t Catalog::NumbersOf(PodSeriesId series) const {
  const JobTemplate& job = *jobs_[pods_[series].job_series].job;
  return std::max(job.completions().value_or(job.groups_at_once()) * pods_[series].role->replicas, 1U);
}

Duration Catalog::TimeLeft(Duration deadline, const Workload& workload) const {
  const std::optional<std::int64_t> started = workload.history.started_unix_s, now = cluster_.scenario().dumped_unix_s;
  if (!started || !now) return deadline;
  // At least one tick, so that the first instant shows the dump as it stands.
  return std::max(deadline - FromSeconds(static_cast<double>(*now - *started)), Duration{1});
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
  const bool may_be_mixed = gpu_resources_.size() > 1 || !gpus_after_events_.empty();
  for (const JobSeriesId id : IdsBelow<JobSeriesId>(jobs_.size())) {
    if (jobs_[id].owner != kNo<JobSeriesId>) continue;
    const bool names_resource = may_be_mixed && jobs_[id].gpus > GpuShare{};
    const Workload& workload = *jobs_[id].workload;
    const JobTemplate& job = *jobs_[id].job;
    recorder.Record(JobSeriesRecord{.id = id,
                                    .namespace_name = job.namespace_name,
                                    .name = workload.name,
                                    .numbered = workload.copies,
                                    .kind = job.kind,
                                    .workload = workload.copies ? workload.name : "",
                                    .queue = job.queue,
                                    .gpus = jobs_[id].gpus,
                                    .resource = names_resource ? gpu_resources_.Name(jobs_[id].shares.largest()) : ""});
  }
  const std::vector<Workload>& workloads = cluster_.scenario().workloads;
  for (std::size_t position = 0; position < workloads.size(); ++position) {
    const Trace* trace = workloads[position].trace.get();
    for (std::uint32_t row = 0; trace != nullptr && row < trace->names.size(); ++row) {
      recorder.Record(JobNameRecord{
          .series = SeriesOf(position, trace->rows[row].variant), .copy = row, .name = trace->names[row]});
    }
  }
  for (const PodSeriesId id : IdsBelow<PodSeriesId>(pods_.size())) {
    const PodSeries& pods = pods_[id];
    recorder.Record(PodSeriesRecord{.id = id,
                                    .job_series = pods.job_series,
                                    .suffix = pods.role->suffix,
                                    .indexed = pods.role->indexed,
                                    .own_name = pods.own_name == nullptr ? "" : *pods.own_name});
  }
}

}  // namespace fakefleet
