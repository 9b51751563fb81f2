#include "sim/ledger/demand.h"

#include <algorithm>

namespace fakefleet {

Demand::Demand(Framework& framework, Slots& slots, const Catalog& catalog, JobTable& jobs)
    : framework_(framework), slots_(slots), catalog_(catalog), jobs_(jobs), sleeping_(framework.cluster()) {}

Demand::Part Demand::PartFor(ShapeId id, PodSeriesId series) {
  std::optional<Part>& known = parts_of_shapes_.Reach(id);
  if (!known) {
    const Shape& shape = framework_.cluster().shapes()[id];
    std::vector<ResourceAmount> gpus = shape.booked;
    std::erase_if(gpus, [&](const ResourceAmount& each) { return !catalog_.IsGpu(each.resource); });
    const bool are_checked = std::ranges::all_of(gpus, [&](const ResourceAmount& each) {
      return std::ranges::find(shape.required, each) != shape.required.end();
    });
    known = {.size = slots_.SizeOf(id),
             .size_by_gpus = slots_.SizeOf(std::move(gpus)),
             .shape = id,
             .example = series,
             .pods = 0,
             .gpus_are_checked = are_checked};
  }
  return *known;
}

void Demand::AddPart(ShapeId shape, PodSeriesId series) {
  if (catalog_[series].gpus == GpuShare{}) return;
  if (parts_.empty() || parts_.back().shape != shape) parts_.push_back(PartFor(shape, series));
  ++parts_.back().pods;
}

DemandId Demand::Classify(JobId id) {
  const Job& job = jobs_[id];
  parts_.clear();
  for (const PodId own : job.pods) {
    if (own == kNo<PodId>) continue;
    const Pod& pod = framework_.cluster().pods()[own];
    if (pod.state == PodState::kWaiting) AddPart(pod.shape, pod.series);
  }
  const Uncreated uncreated = Index(id) < uncreated_.size() ? uncreated_[id] : Uncreated{};
  if ((uncreated.are_refused || uncreated.are_held_back) && job.stage == JobStage::kActive) {
    const JobSeries& series = catalog_[job.series];
    std::uint32_t position = 0;
    for (std::size_t role = 0; role < series.job->roles.size(); ++role) {
      for (std::uint32_t left = series.job->roles[role].replicas; left > 0; --left) {
        if (job.pods[position++] == kNo<PodId>) AddPart(catalog_[series.RoleAt(role)].shape, series.RoleAt(role));
      }
    }
  }
  if (parts_.empty()) return kNo<DemandId>;
  if (last_ != kNo<DemandId> && needs_[last_].parts == parts_) return last_;  // Like jobs come in runs.
  const auto [entry, is_new] = ids_.try_emplace(parts_);
  if (is_new) {
    entry->second = needs_.Add({.parts = parts_});
    Need& need = needs_[entry->second];
    std::vector<std::pair<SlotSizeId, std::int64_t>> by_gpus;
    by_gpus.reserve(parts_.size());
    for (const Part& part : parts_) {
      need.gpus.Add(catalog_[part.example].shares, part.pods);
      by_gpus.emplace_back(part.size_by_gpus, part.pods);
    }
    need.by_gpus = sleepers_ids_.try_emplace(std::move(by_gpus), sleepers_.size()).first->second;
    if (need.by_gpus == sleepers_.size()) sleepers_.push_back({entry->second, {}});
  }
  return last_ = entry->second;
}

void Demand::Assign(Job& job, DemandId demand) {
  if (const DemandId before = std::exchange(job.demand, demand); before != kNo<DemandId>) {
    Need& need = needs_[before];
    --need.jobs;
    wanted_.all -= need.gpus;
    if (need.sleeps_for) sleepers_[need.by_gpus].gpus -= need.gpus;
    if (need.sleeps_for && need.jobs == 0) Wake(before);
  }
  if (demand == kNo<DemandId>) return;
  Need& need = needs_[demand];
  ++need.jobs;
  wanted_.all += need.gpus;
  if (need.sleeps_for) {
    sleepers_[need.by_gpus].gpus += need.gpus;
  } else if (!std::exchange(need.is_listed, true)) {
    listed_.push_back(demand);
  }
}

void Demand::Sleep(DemandId id, ShapeId lacking) {
  Need& need = needs_[id];
  need.sleeps_for = lacking;
  sleepers_[need.by_gpus].gpus.Add(need.gpus, need.jobs);
  sleeping_.Add(id, framework_.cluster().shapes()[lacking].required);
}

void Demand::Wake(DemandId id) {
  Need& need = needs_[id];
  need.sleeps_for.reset();
  sleepers_[need.by_gpus].gpus.Add(need.gpus, -need.jobs);
  sleeping_.Remove(id);
  if (!std::exchange(need.is_listed, true)) listed_.push_back(id);
}

void Demand::WakeThoseWithRoom() {
  const Cluster& cluster = framework_.cluster();
  if (sleeping_.empty()) seen_ = cluster.changes().end();
  cluster.changes().CatchUp(seen_, cluster.nodes().size(), [&](NodeId node) {
    for (const DemandId id : sleeping_.WithRoomOn(node)) {
      if (framework_.For(*needs_[id].sleeps_for).Fits(node)) Wake(id);
    }
  });
}

bool Demand::NeighboursAllow(const Part& part) {
  return !framework_.For(part.shape).filters_by_neighbours() || neighbour_room_.Holds(part.shape, part.pods);
}

// Many sizes share their GPUs, so asking about those first spares most sizes from ever catching up with the cluster.
bool Demand::HasNoSlot(const Part& part) {
  return (part.gpus_are_checked && slots_.Total(part.size_by_gpus) == 0) || slots_.Total(part.size) == 0;
}

// Pods of one size are counted together; different sizes are checked apart.
bool Demand::Fits(const Need& need, const Part& part, SlotSizeId Part::* size) {
  std::int64_t pods = 0;
  for (const Part& other : need.parts) pods += other.*size == part.*size ? other.pods : 0;
  return slots_.Total(part.*size) >= pods;
}

// Each resource is judged by the pods that ask for it, so it is stranded if the job lacks only the GPUs of another.
void Demand::AddIfGpusSuffice(const Need& need, const GpuShares& gpus, std::int64_t times) {
  gpus.ForEach([&](GpuResourceId resource, GpuShare share) {
    const bool suffice = std::ranges::all_of(need.parts, [&](const Part& part) {
      return catalog_[part.example].shares[resource] == GpuShare{} || Fits(need, part, &Part::size_by_gpus);
    });
    if (suffice) wanted_.would_fit_by_gpus.At(resource) += share * times;
  });
}

const Wanted& Demand::Assess(const Levels& levels) {
  for (const JobId id : stale_) {
    Job& job = jobs_[id];
    if (std::exchange(job.demand_is_stale, false)) Assign(job, Classify(id));
  }
  stale_.clear();
  wanted_.would_fit.Clear();
  wanted_.would_fit_by_gpus.Clear();
  const auto has_idle_left = [&](const GpuShares& asked) {
    bool has = false;
    asked.ForEach(
        [&](GpuResourceId resource, GpuShare) { has |= wanted_.would_fit[resource] < levels.Idle(resource); });
    return has;
  };
  if (!has_idle_left(wanted_.all)) return wanted_;
  WakeThoseWithRoom();
  std::erase_if(listed_, [&](DemandId id) {
    Need& need = needs_[id];
    need.is_listed = need.jobs > 0 && !need.sleeps_for;
    return !need.is_listed;
  });
  for (const DemandId id : listed_) {
    const Need& need = needs_[id];
    if (!has_idle_left(need.gpus)) continue;
    const auto lacking = std::ranges::find_if(need.parts, [&](const Part& part) { return HasNoSlot(part); });
    if (lacking != need.parts.end()) {
      Sleep(id, lacking->shape);
      continue;
    }
    const auto all_fit = [&](SlotSizeId Part::* size) {
      return std::ranges::all_of(need.parts, [&](const Part& part) { return Fits(need, part, size); });
    };
    if (all_fit(&Part::size_by_gpus) && all_fit(&Part::size) &&
        std::ranges::all_of(need.parts, [&](const Part& part) { return NeighboursAllow(part); })) {
      wanted_.would_fit.Add(need.gpus, need.jobs);
      if (!has_idle_left(wanted_.all)) break;
    } else {
      AddIfGpusSuffice(need, need.gpus, need.jobs);
    }
  }
  for (const auto& [example, gpus] : sleepers_) AddIfGpusSuffice(needs_[example], gpus, 1);
  return wanted_;
}

}  // namespace fakefleet
