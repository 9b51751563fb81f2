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
             .gpus_each = catalog_[series].gpus,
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
  if (refused_.contains(id) && job.stage == JobStage::kActive) {
    const JobSeries& series = catalog_[job.series];
    std::uint32_t position = 0;
    for (std::size_t role = 0; role < series.job->roles.size(); ++role) {
      for (std::uint32_t left = series.job->roles[role].replicas; left > 0; --left) {
        if (job.pods[position++] == kNo<PodId>) AddPart(catalog_[series.RoleAt(role)].shape, series.RoleAt(role));
      }
    }
  }
  if (parts_.empty()) return kNo<DemandId>;
  const auto [entry, is_new] = ids_.try_emplace(parts_);
  if (is_new) {
    entry->second = needs_.Add({.parts = parts_});
    Need& need = needs_[entry->second];
    std::vector<std::pair<SlotSizeId, std::int64_t>> by_gpus;
    by_gpus.reserve(parts_.size());
    for (const Part& part : parts_) {
      need.gpus += part.gpus_each * part.pods;
      by_gpus.emplace_back(part.size_by_gpus, part.pods);
    }
    need.by_gpus = sleepers_ids_.try_emplace(std::move(by_gpus), sleepers_.size()).first->second;
    if (need.by_gpus == sleepers_.size()) sleepers_.push_back({entry->second, {}});
  }
  return entry->second;
}

void Demand::Assign(Job& job, DemandId demand) {
  if (const DemandId before = std::exchange(job.demand, demand); before != kNo<DemandId>) {
    Need& need = needs_[before];
    --need.jobs;
    asked_ -= need.gpus;
    if (need.sleeps_for) sleepers_[need.by_gpus].gpus -= need.gpus;
    if (need.sleeps_for && need.jobs == 0) Wake(before);
  }
  if (demand == kNo<DemandId>) return;
  Need& need = needs_[demand];
  ++need.jobs;
  asked_ += need.gpus;
  if (need.sleeps_for) {
    sleepers_[need.by_gpus].gpus += need.gpus;
  } else if (!std::exchange(need.is_listed, true)) {
    listed_.push_back(demand);
  }
}

void Demand::Sleep(DemandId id, ShapeId lacking) {
  Need& need = needs_[id];
  need.sleeps_for = lacking;
  sleepers_[need.by_gpus].gpus += need.gpus * need.jobs;
  sleeping_.Add(id, framework_.cluster().shapes()[lacking].required);
}

void Demand::Wake(DemandId id) {
  Need& need = needs_[id];
  need.sleeps_for.reset();
  sleepers_[need.by_gpus].gpus -= need.gpus * need.jobs;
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
bool Demand::Fits(const Need& need, SlotSizeId Part::* size) {
  return std::ranges::all_of(need.parts, [&](const Part& part) {
    std::int64_t pods = 0;
    for (const Part& other : need.parts) pods += other.*size == part.*size ? other.pods : 0;
    return slots_.Total(part.*size) >= pods;
  });
}

Wanted Demand::Assess(GpuShare idle) {
  for (const JobId id : stale_) {
    Job& job = jobs_[id];
    if (std::exchange(job.demand_is_stale, false)) Assign(job, Classify(id));
  }
  stale_.clear();
  Wanted wanted{.all = asked_};
  if (idle == GpuShare{} || asked_ == GpuShare{}) return wanted;
  WakeThoseWithRoom();
  std::erase_if(listed_, [&](DemandId id) {
    Need& need = needs_[id];
    need.is_listed = need.jobs > 0 && !need.sleeps_for;
    return !need.is_listed;
  });
  for (const DemandId id : listed_) {
    if (wanted.would_fit >= idle) break;
    const Need& need = needs_[id];
    const auto lacking = std::ranges::find_if(need.parts, [&](const Part& part) { return HasNoSlot(part); });
    if (lacking != need.parts.end()) {
      Sleep(id, lacking->shape);
      continue;
    }
    if (!Fits(need, &Part::size_by_gpus)) continue;
    const bool fits = Fits(need, &Part::size) &&
                      std::ranges::all_of(need.parts, [&](const Part& part) { return NeighboursAllow(part); });
    GpuShare& account = fits ? wanted.would_fit : wanted.would_fit_by_gpus;
    account += need.gpus * need.jobs;
  }
  for (const auto& [example, gpus] : sleepers_) {
    if (gpus > GpuShare{} && Fits(needs_[example], &Part::size_by_gpus)) wanted.would_fit_by_gpus += gpus;
  }
  return wanted;
}

}  // namespace fakefleet
