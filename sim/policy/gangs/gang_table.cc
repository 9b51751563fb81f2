#include "sim/policy/gangs/gang_table.h"

#include <algorithm>
#include <limits>

namespace fakefleet {

GangTable::GangTable(const PolicyContext& context, GangRules rules)
    : cluster_(context.cluster), catalog_(context.catalog), job_table_(context.jobs), rules_(rules) {}

std::string GangTable::NameOf(GangId id) const {
  const Gang& gang = *rows_[id];
  const JobTemplate& job = TemplateOf(id);
  const bool is_named = !job.gang.group.empty() && !catalog_[gang.series].workload->copies;
  return job.namespace_name + "/" + (is_named ? job.gang.group : catalog_.JobName(gang.series, gang.copy));
}

GangId GangTable::Open(const Job& first) {
  if (vacant_.empty()) vacant_.push_back(rows_.Add(std::make_unique<Row>()));
  const GangId id = vacant_.back();
  vacant_.pop_back();
  Gang& gang = *rows_[id];
  gang.series = first.series;
  gang.copy = first.copy;
  gang.arrival = first.serial;
  gang.submitted = first.submitted;
  return id;
}

// The row keeps its vectors, so that the next gang allocates nothing.
void GangTable::Close(GangId id) {
  Row& row = *rows_[id];
  if (row.group) groups_.erase(*row.group);
  row.group.reset();
  row.arrival = row.finished = 0;
  row.shape = kNo<GangShapeId>;
  vacant_.push_back(id);
}

std::optional<GangTable::GroupKey> GangTable::GroupOf(const Job& job) const {
  const JobSeries& series = catalog_[job.series];
  const JobTemplate& rules = *series.job;
  if (rules.gang.group.empty()) return std::nullopt;
  const bool is_copy = series.workload->copies;
  return GroupKey{rules.namespace_name, rules.gang.group, is_copy ? Index(job.series) + 1 : 0, is_copy ? job.copy : 0};
}

// The job that a gang is filed under, if it is no PodGroup.
JobId GangTable::HeadOf(JobId id) const {
  const Job& job = job_table_[id];
  const JobTemplate& rules = *catalog_[job.series].job;
  const bool is_admitted_whole = rules_.joins_members && rules.completions() && !rules.queue.empty();
  const bool joins_parent =
      job.parent != kNo<JobId> && !rules.is_per_node() && (is_admitted_whole || rules.gang.min_members);
  return joins_parent ? job.parent : id;
}

GangId GangTable::FindGang(JobId id) const {
  if (const std::optional<GroupKey> key = GroupOf(job_table_[id])) {
    const auto entry = groups_.find(*key);
    return entry == groups_.end() ? kNo<GangId> : entry->second;
  }
  const JobId head = HeadOf(id);
  const GangId known = Index(head) < jobs_.size() ? jobs_[head].gang : kNo<GangId>;
  return known != kNo<GangId> && rows_[known]->arrival == job_table_[head].serial ? known : kNo<GangId>;
}

GangId GangTable::GangFor(JobId id) {
  if (const GangId known = FindGang(id); known != kNo<GangId>) return known;
  if (const std::optional<GroupKey> key = GroupOf(job_table_[id])) {
    const GangId opened = groups_[*key] = Open(job_table_[id]);
    rows_[opened]->group = key;
    return opened;
  }
  const JobId head = HeadOf(id);
  return jobs_.Reach(head).gang = Open(job_table_[head]);
}

void GangTable::NoteChange(GangId id) {
  if (!std::exchange(rows_[id]->has_changed, true)) changed_.push_back(id);
}

void GangTable::Await(JobId job) {
  const GangId id = job_table_[job].stage == JobStage::kEnded ? kNo<GangId> : FindGang(job);
  if (id != kNo<GangId> && rows_[id]->awaited.insert(job).second) NoteChange(id);
}

void GangTable::Forget(JobId job) {
  const GangId id = FindGang(job);
  if (id != kNo<GangId> && rows_[id]->awaited.erase(job) > 0) NoteChange(id);
}

void GangTable::ListAbsent(Gang& gang) const {
  gang.absent.clear();
  std::erase_if(gang.awaited, [&](JobId id) {
    const std::size_t before = gang.absent.size();
    const Job& job = job_table_[id];
    const JobSeries& series = catalog_[job.series];
    std::uint32_t position = 0;
    for (std::size_t number = 0; number < series.job->roles.size(); ++number) {
      const Role& role = series.job->roles[number];
      for (std::uint32_t left = role.replicas; left > 0; --left) {
        if (job.pods[position++] == kNo<PodId> && !role.is_created_last) gang.absent.push_back(series.RoleAt(number));
      }
    }
    return gang.absent.size() == before;
  });
}

void GangTable::Link(PodId pod, GangId id) {
  Row& row = *rows_[id];
  const bool is_placed = cluster_.pods()[pod].node != kNo<NodeId>;
  std::vector<PodId>& list = is_placed ? row.placed : row.waiting;
  pods_.Reach(pod) = {.gang = id, .position = static_cast<std::uint32_t>(list.size()), .is_placed = is_placed};
  list.push_back(pod);
  NoteChange(id);
}

void GangTable::Unlink(PodId pod) {
  const PodEntry entry = pods_[pod];
  Row& row = *rows_[entry.gang];
  std::vector<PodId>& list = entry.is_placed ? row.placed : row.waiting;
  pods_[list.back()].position = entry.position;
  list[entry.position] = list.back();
  list.pop_back();
  pods_[pod].gang = kNo<GangId>;
  NoteChange(entry.gang);
}

void GangTable::Add(PodId pod) {
  const JobId job = cluster_.pods()[pod].job;
  if (jobs_.Reach(job).pods == 0) {
    const GangId id = GangFor(job);
    jobs_[job] = {.gang = id, .position = static_cast<std::uint32_t>(rows_[id]->jobs.size())};
    rows_[id]->jobs.push_back(job);
  }
  ++jobs_[job].pods;
  Link(pod, jobs_[job].gang);
}

void GangTable::Move(PodId pod) {
  const GangId id = GangOf(pod);
  if (id == kNo<GangId>) return;
  Unlink(pod);
  Link(pod, id);
}

void GangTable::Drop(PodId pod) {
  Unlink(pod);
  JobEntry& entry = jobs_[cluster_.pods()[pod].job];
  if (--entry.pods > 0) return;
  std::vector<JobId>& jobs = rows_[entry.gang]->jobs;
  jobs_[jobs.back()].position = entry.position;
  jobs[entry.position] = jobs.back();
  jobs.pop_back();
}

void GangTable::Remove(PodId pod) {
  const GangId id = GangOf(pod);
  if (id == kNo<GangId>) return;
  const Job& job = job_table_[cluster_.pods()[pod].job];
  if (job.stage != JobStage::kEnded) {
    Drop(pod);
    return;
  }
  // All its pods leave now, since of workers that are kept there will be no word.
  for (const PodId sibling : job.pods) {
    if (sibling == kNo<PodId> || GangOf(sibling) != id) continue;
    if (pods_[sibling].is_placed) ++rows_[id]->finished;
    Drop(sibling);
  }
}

std::uint32_t GangTable::MinimumOf(GangId id) const {
  std::uint32_t pods = 0, created_last = 0, in_training = 0;
  for (const JobId job : rows_[id]->jobs) {
    const JobSeries& series = catalog_[job_table_[job].series];
    pods += series.group_size;
    if (series.job->pods_work_together()) in_training += series.group_size;
    created_last += series.pods_created_last;
  }
  const std::uint32_t stated = TemplateOf(id).gang.min_members.value_or(pods);
  const std::uint32_t wanted = rules_.starts_jobs_whole ? std::max(stated, in_training) : stated;
  return std::max(1U, std::min(wanted, std::max(wanted, pods) - created_last));
}

// Large pods go first, because small ones fit around them and not the other way about.
void GangTable::SortWaiting(Gang& gang) {
  std::ranges::sort(gang.waiting, {}, [this](PodId id) {
    const Pod& pod = cluster_.pods()[id];
    const PodSeries& series = catalog_[pod.series];
    return std::tuple(GpuShare{} - series.gpus, series.role->is_launcher, pod.shape, pod.serial);
  });
  std::uint32_t position = 0;
  for (const PodId pod : gang.waiting) pods_[pod].position = position++;
}

// Like pods must be next to each other.
GangShapeId GangTable::InternShape(const Gang& gang, std::uint32_t needed) {
  const Pod& first = cluster_.pods()[gang.waiting.front()];
  const bool is_lone_pod = gang.waiting.size() == 1 && gang.minimum == 1 && first.only_node == kNo<NodeId>;
  std::optional<GangShapeId>& of_lone_pod = lone_pod_shapes_.Reach(first.shape);
  if (is_lone_pod && of_lone_pod) return *of_lone_pod;
  std::vector<GangShape::Part>& parts = sought_.parts;
  parts.clear();
  for (const PodId id : gang.waiting) {
    const Pod& pod = cluster_.pods()[id];
    if (parts.empty() || parts.back().shape != pod.shape || parts.back().only_node != pod.only_node) {
      parts.push_back({.shape = pod.shape, .only_node = pod.only_node});
    }
    ++parts.back().pods;
  }
  sought_.needed = needed;
  sought_.minimum = gang.minimum;
  const auto [entry, is_new] = shape_ids_.try_emplace(sought_);
  if (is_new) entry->second = shapes_.Add(&entry->first);
  if (is_lone_pod) of_lone_pod = entry->second;
  return entry->second;
}

void GangTable::Refresh(GangId id) {
  Gang& gang = *rows_[id];
  gang.minimum = MinimumOf(id);
  gang.priority = std::numeric_limits<std::int32_t>::min();
  const auto survey = [&](const std::vector<PodId>& pods) {
    GpuShare gpus;
    for (const PodId pod : pods) {
      gpus += catalog_[cluster_.pods()[pod].series].gpus;
      gang.priority = std::max(gang.priority, cluster_.ShapeOf(pod).priority);
    }
    return gpus;
  };
  gang.waiting_gpus = survey(gang.waiting);
  gang.placed_gpus = survey(gang.placed);
  if (gang.waiting.size() > 1) SortWaiting(gang);
  const std::uint32_t needed = std::max(1U, gang.missing());
  gang.shape = gang.waiting.size() < needed ? kNo<GangShapeId> : InternShape(gang, needed);
}

}  // namespace fakefleet
