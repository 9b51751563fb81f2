#pragma once

#include <cstdint>
#include <map>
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
    if (Index(id) < uncreated_.size()) uncreated_[id] = {};
  }
  // While the API server refuses a job's pods, or its controller's rate limit holds them back, those that it lacks are
  // wanted too.
  void SetRefused(JobId id, bool is_refused) {
    if (std::exchange(uncreated_.Reach(id).are_refused, is_refused) != is_refused) Touch(id);
  }
  void SetHeldBack(JobId id, bool is_held_back) {
    if (std::exchange(uncreated_.Reach(id).are_held_back, is_held_back) != is_held_back) Touch(id);
  }

  // Tells apart the reasons for waiting only as far as is needed to account for the idle GPUs of each resource. The
  // reference lasts until the next call.
  const Wanted& Assess(const Levels& levels);

 private:
  struct Part {
    SlotSizeId size, size_by_gpus;
    ShapeId shape;
    PodSeriesId example;
    std::int64_t pods;
    bool gpus_are_checked;  // The scheduler may be told to ignore a resource.
    auto operator<=>(const Part&) const = default;
  };
  struct Need {
    std::vector<Part> parts;
    GpuShares gpus;
    std::int64_t jobs = 0;
    bool is_listed = false;
    std::optional<ShapeId> sleeps_for;
    std::size_t by_gpus = 0;  // In `sleepers_`.
  };
  // Sleeping needs that ask for the same GPUs.
  struct Sleepers {
    DemandId example;
    GpuShares gpus;
  };
  struct Uncreated {
    bool are_refused = false, are_held_back = false;
  };

  DemandId Classify(JobId id);
  void AddPart(ShapeId shape, PodSeriesId series);
  Part PartFor(ShapeId id, PodSeriesId series);
  void Assign(Job& job, DemandId demand);
  bool HasNoSlot(const Part& part);
  bool Fits(const Need& need, const Part& part, SlotSizeId Part::* size);
  void AddIfGpusSuffice(const Need& need, const GpuShares& gpus, std::int64_t times);
  bool NeighboursAllow(const Part& part);
  void Sleep(DemandId id, ShapeId lacking);
  void Wake(DemandId id);
  void WakeThoseWithRoom();

  Framework& framework_;
  Slots& slots_;
  const Catalog& catalog_;
  JobTable& jobs_;
  std::vector<JobId> stale_;
  IdVector<JobId, Uncreated> uncreated_;
  IdVector<ShapeId, std::optional<Part>> parts_of_shapes_;
  std::vector<Part> parts_;
  std::map<std::vector<Part>, DemandId> ids_;
  IdVector<DemandId, Need> needs_;
  DemandId last_ = kNo<DemandId>;
  std::vector<DemandId> listed_;  // All that some job has, and perhaps a few more.
  Wanted wanted_;
  RoomWatch<DemandId> sleeping_;
  NeighbourRoom neighbour_room_{framework_, slots_};
  ChangeLog::Position seen_ = 0;
  std::map<std::vector<std::pair<SlotSizeId, std::int64_t>>, std::size_t> sleepers_ids_;
  std::vector<Sleepers> sleepers_;
};

}  // namespace fakefleet
