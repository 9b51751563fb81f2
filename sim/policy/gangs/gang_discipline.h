#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/policy/gangs/gang_room.h"
#include "sim/policy/gangs/gang_table.h"

namespace fakefleet {

// The base of the disciplines that deal in gangs. A subclass keeps the waiting ones in its own order, mostly in
// GangLines, and picks among them in Decide; disciplines/gang.cc is the smallest example.
//
// A gang's hooks come in brackets: OnOpened and OnClosed around its life, and within it Enqueue and Dequeue, OnRunning
// and OnStopped. Any change of its pods ends the inner brackets and opens them again if they still apply. The closing
// hooks see the shape, priority and GPUs that the opening ones saw, though its pods and jobs may be gone. Hooks are
// called only from Schedule, Start, Requeue and Settle, and must not call those.
class GangDiscipline : public Discipline {
 public:
  // A waiting gang that keeps another from ever starting.
  struct Blocker {
    GangId gang{};
    std::string how;  // A clause about it, such as "it heads the queue".
  };

  void OnPodWaiting(PodId pod) override;
  void OnPodPlacedByName(PodId pod) override;
  void OnPodGone(PodId pod) override { gangs_.Remove(pod); }
  void OnNodeFreed(NodeId node) override;
  void Schedule() override;
  void TakeStock() override { Settle(); }
  std::optional<std::pair<std::string, std::string>> WhyWaiting(PodId pod) override;
  bool HasRoomFor(PodId pod) override;
  std::vector<std::string> Warnings() override;

 protected:
  // Where a pod is, or was, booked.
  struct Booking {
    PodId pod;
    Spot spot;
  };

  // The placement must outlive it.
  GangDiscipline(const PolicyContext& context, Placement& placement, GangRules rules = {});

  virtual void OnOpened(GangId /*id*/) {}
  virtual void OnClosed(GangId /*id*/) {}
  // It has a shape: enough of its pods wait. It may be running too, if these are later members.
  virtual void Enqueue(GangId id) = 0;
  virtual void Dequeue(GangId id) = 0;
  // It has pods on nodes.
  virtual void OnRunning(GangId /*id*/) {}
  virtual void OnStopped(GangId /*id*/) {}
  // Called at the end of an instant in which a gang changed, a node was freed or a WakeAt fell due; and again after a
  // Requeue, or if a pod that it started may let another in.
  virtual void Decide() = 0;
  // Why a gang waits, if that is the subclass's doing and not lack of room: a reason and a message.
  virtual std::optional<std::pair<std::string, std::string>> WhyHeldBack(GangId /*id*/) { return std::nullopt; }
  // For the warning of a stall, at the end of the run.
  virtual std::optional<Blocker> BlockerOf(GangId /*id*/) { return std::nullopt; }
  // Whether the waiting gang is this discipline's to warn of.
  [[nodiscard]] virtual bool WarnsOf(GangId /*id*/) const { return true; }
  // The placement that TryStart and TryPlace use unless they are given one.
  virtual Placement& PlacementOf(GangId /*id*/) { return placement_; }

  // Starts the gang if it fits the cluster as it is, and otherwise notes that its shape is blocked. No trial may be
  // open.
  bool TryStart(GangId id);
  // Books at least the pods that the gang needs, and more if they fit; or else books nothing. Follow it with an undo,
  // or with a commit and Start.
  bool TryPlace(GangId id, Trial& trial) { return TryPlace(id, trial, PlacementOf(id)); }
  bool TryPlace(GangId id, Trial& trial, Placement& placement);
  // Whether TryPlace would give up by the count of slots, without asking the placement.
  bool LacksSlots(GangId id);
  // Binds those of the gang's waiting pods that are booked.
  void Start(GangId id);
  // Books the gang's placed pods out. The trial must be undone; to evict it for good, Requeue it then.
  void Evict(GangId id, Trial& trial) const;
  // Adds those of the pods that are booked.
  void NoteBookings(std::span<const PodId> pods, std::vector<Booking>& bookings) const;
  // Books running pods back on the nodes and cards that the trial took them from: all of them, or else none.
  bool TryPutBack(std::span<const Booking> bookings, Trial& trial) const;
  // Preempts all the gang's jobs. It keeps its id and its arrival, and is enqueued before this returns.
  void Requeue(GangId id, std::string_view message);
  // Makes Decide run then. The timer alone does not count as activity of the run.
  void WakeAt(SimTime time) { context_.loop.Post(time, wake_up_); }

  // For a discipline that goes pod by pod: Placement::Choose, in sight of the observer.
  std::optional<Spot> Choose(PodId pod);
  // Has the scheduler spend the time that it takes to find the pod no node. TryStart does so itself.
  void NoteFailedAttempt(PodId pod) const;
  // For a discipline that goes pod by pod: the pod has been booked or released for good. Settle afterwards.
  void NoteMoved(PodId pod);
  // Keeps the job's gang open while the job lacks pods. Forget the job when it ends.
  void Await(JobId job) { gangs_.Await(job); }
  void Forget(JobId job) { gangs_.Forget(job); }
  // Has the pods of a gang that was kept suspended meet the API server's admission. Settle afterwards.
  void ResumeJobsOf(GangId id) const;
  // Brings the changed gangs up to date, and calls their hooks.
  void Settle();

  [[nodiscard]] const PolicyContext& context() const { return context_; }
  [[nodiscard]] const GangTable& gangs() const { return gangs_; }
  [[nodiscard]] GangRoom& room() { return room_; }
  // Whether nothing more would happen, even if the run went on.
  [[nodiscard]] bool IsOver() const;
  [[nodiscard]] SimTime now() const { return context_.loop.now(); }
  // The gang's first job, for its estimate and progress. Requires a gang that has pods.
  [[nodiscard]] const Job& JobOf(GangId id) const { return context_.jobs[gangs_[id].jobs.front()]; }

 private:
  // The brackets that are open.
  struct Told {
    bool opened = false, enqueued = false, running = false;
  };

  void RefileRenamed(PodId booked);
  void ShowObserver(std::span<const PodId> booked) const;
  std::vector<std::string> DescribeStalls(std::span<const GangId> waiting, std::vector<GangId>& too_large);
  [[nodiscard]] bool FitsSomewhere(PodId pod) const;

  PolicyContext context_;
  Placement& placement_;
  GangTable gangs_;
  GangRoom room_;
  TimerKind wake_up_;
  IdVector<GangId, Told> told_;
  std::vector<PodId> scratch_;
  bool must_decide_ = false;
};

}  // namespace fakefleet
