#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "sim/cluster/catalog.h"
#include "sim/cluster/job.h"
#include "sim/ledger/ledger.h"
#include "sim/scheduler/index/neighbour_room.h"
#include "sim/scheduler/index/room_watch.h"
#include "sim/scheduler/index/slots.h"

namespace fakefleet {

// What the waiting jobs ask for, and whether each, checked alone, would fit now. Jobs that wait for like pods are
// checked once, and a job that is placed in the instant of its arrival is never looked at. Nor is a need that has a pod
// for which no node has room: it sleeps until one has.
class Demand {
 public:
  // All must outlive it.
  Demand(Framework& framework, Slots& slots, const Catalog& catalog, JobTable& jobs);

  // One of the job's pods has begun or ceased to wait.
  void Touch(JobId id) {
    if (!std::exchange(jobs_[id].demand_is_stale, true)) stale_.push_back(id);
  }
  // Call it before the job is removed.
  void Forget(JobId id) {
    Assign(jobs_[id], kNo<DemandId>);
    refused_.erase(id);
  }
  // While the API server refuses a job's pods, those that it lacks are wanted too.
  void SetRefused(JobId id, bool is_refused) {
    if (is_refused ? refused_.insert(id).second : refused_.erase(id) > 0) Touch(id);
  }

  // Tells apart the reasons for waiting only as far as is needed to account for `idle`.
  Wanted Assess(GpuShare idle);

 private:
  struct Part {
    SlotSizeId size, size_by_gpus;
    ShapeId shape;
    GpuShare gpus_each;
    std::int64_t pods;
    bool gpus_are_checked;  // The scheduler may be told to ignore a resource.
    auto operator<=>(const Part&) const = default;
  };
  struct Need {
    std::vector<Part> parts;
    GpuShare gpus;
    std::int64_t jobs = 0;
    bool is_listed = false;
    std::optional<ShapeId> sleeps_for;
    std::size_t by_gpus = 0;  // In `sleepers_`.
  };
  // Sleeping needs that ask for the same GPUs.
  struct Sleepers {
    DemandId example;
    GpuShare gpus;
  };

  DemandId Classify(JobId id);
  void AddPart(ShapeId shape, PodSeriesId series);
  Part PartFor(ShapeId id, PodSeriesId series);
  void Assign(Job& job, DemandId demand);
  bool HasNoSlot(const Part& part);
  bool Fits(const Need& need, SlotSizeId Part::* size);
  bool NeighboursAllow(const Part& part);
  void Sleep(DemandId id, ShapeId lacking);
  void Wake(DemandId id);
  void WakeThoseWithRoom();

  Framework& framework_;
  Slots& slots_;
  const Catalog& catalog_;
  JobTable& jobs_;
  std::vector<JobId> stale_;
  std::set<JobId> refused_;
  IdVector<ShapeId, std::optional<Part>> parts_of_shapes_;
  std::vector<Part> parts_;
  std::map<std::vector<Part>, DemandId> ids_;
  IdVector<DemandId, Need> needs_;
  std::vector<DemandId> listed_;  // All that some job has, and perhaps a few more.
  GpuShare asked_;
  RoomWatch<DemandId> sleeping_;
  NeighbourRoom neighbour_room_{framework_, slots_};
  ChangeLog::Position seen_ = 0;
  std::map<std::vector<std::pair<SlotSizeId, std::int64_t>>, std::size_t> sleepers_ids_;
  std::vector<Sleepers> sleepers_;
};

}  // namespace fakefleet
