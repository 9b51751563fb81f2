#include "sim/policy/quota/gate.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "sim/policy/gangs/gang_lines.h"

namespace fakefleet {
namespace {

PolicyContext WithCalls(const PolicyContext& c, ControlPlaneCalls& calls) {
  return {c.cluster,  c.framework, c.sampling,        c.loop,     calls, c.slots, c.catalog, c.jobs, c.config,
          c.observer, c.verify,    c.extender_client, c.throttles};
}

// To the engine it is the discipline, and to the discipline behind it the control plane. So it sees pods come, go and
// be bound, and neither side knows of it.
class GatedDiscipline final : public GangDiscipline, public QuotaGate, ControlPlaneCalls {
 public:
  GatedDiscipline(const PolicyContext& context, Placement& placement, MakeQuotaSystem quota_system,
                  MakeDiscipline discipline)
      : GangDiscipline(context, placement, {.joins_members = true}), system_(quota_system(context, *this)) {
    if (discipline != nullptr) behind_ = discipline(WithCalls(context, *this), placement);
  }

  void OnPodWaiting(PodId pod) override {
    if (IsTracked(pod)) GangDiscipline::OnPodWaiting(pod);
    if (!IsBehind(pod)) return;
    // At once, since a discipline that requeues a job expects its new pods before that call returns.
    if (IsTracked(pod)) system_->Constrain(gangs().GangOf(pod), {&pod, 1});
    Tell(&Discipline::OnPodWaiting, pod);
  }
  bool KeepsSuspended(JobId job) override {
    if (behind_ && behind_->KeepsSuspended(job)) return true;
    if (!system_->Manages(TemplateOf(job))) return false;
    const GangId id = gangs().FindGang(job);
    return id == kNo<GangId> || id == evicted_ || (!jobs_.Reach(id).is_admitted && gangs()[id].placed.empty());
  }
  void OnPodRefused(JobId job) override {
    Tell(&Discipline::OnPodRefused, job);
    KeepAdmitted(job);
  }
  void OnJobEnded(JobId job) override {
    Tell(&Discipline::OnJobEnded, job);
    Forget(job);
  }
  void OnPodPlacedByName(PodId pod) override {
    Tell(&Discipline::OnPodPlacedByName, pod);
    if (IsTracked(pod)) GangDiscipline::OnPodPlacedByName(pod);
  }
  void OnPodGone(PodId pod) override {
    Tell(&Discipline::OnPodGone, pod);
    KeepAdmitted(context().cluster.pods()[pod].job);
    GangDiscipline::OnPodGone(pod);
  }
  void OnNodeFreed(NodeId node) override {
    Tell(&Discipline::OnNodeFreed, node);
    GangDiscipline::OnNodeFreed(node);
  }

  // What the discipline starts or evicts may change what is admitted, and so on.
  void Schedule() override {
    GangDiscipline::Schedule();
    for (has_news_ = behind_ != nullptr; has_news_;) {
      behind_->Schedule();
      has_news_ = false;
      GangDiscipline::Schedule();
    }
  }

  // A job that is admitted holds its quota even while it has no nodes.
  void TakeStock() override {
    takes_stock_ = true;
    Settle();
    while (system_->AdmitJobs()) {
    }
    if (behind_) behind_->TakeStock();
  }

  std::vector<QueueUse> Queues() override {
    std::vector<QueueUse> queues = system_->Queues();
    if (behind_) std::ranges::move(behind_->Queues(), std::back_inserter(queues));
    return queues;
  }
  std::optional<std::pair<std::string, std::string>> WhyWaiting(PodId pod) override {
    return IsBehind(pod) ? behind_->WhyWaiting(pod) : GangDiscipline::WhyWaiting(pod);
  }
  bool HasRoomFor(PodId pod) override {
    return IsBehind(pod) ? behind_->HasRoomFor(pod) : GangDiscipline::HasRoomFor(pod);
  }
  std::optional<QueueHold> QueueHolding(PodId pod) override {
    if (IsBehind(pod)) return behind_->QueueHolding(pod);
    const auto why = WhyWaiting(pod);
    if (!why || why->first.starts_with("Gang")) return std::nullopt;
    return system_->QueueHolding(gangs().GangOf(pod), why->first);
  }

  std::vector<std::string> Warnings() override {
    unplaced_.clear();
    for (const GangId id : gangs().ids()) {
      const bool waits = gangs()[id].shape != kNo<GangShapeId> || !gangs()[id].absent.empty();
      if (waits && IsAdmitted(id)) unplaced_.push_back(id);
    }
    std::ranges::sort(unplaced_, {}, [this](GangId id) { return std::pair(jobs_[id].order, gangs()[id].arrival); });
    std::vector<std::string> warnings = GangDiscipline::Warnings();
    std::ranges::move(system_->Warnings(), std::back_inserter(warnings));
    if (behind_) std::ranges::move(behind_->Warnings(), std::back_inserter(warnings));
    return warnings;
  }

 private:
  struct JobState {
    std::int64_t order = 0;
    bool is_managed = false, is_pending = false, is_admitted = false;
    bool is_behind = false;  // Its waiting pods are the discipline's.
  };

  [[nodiscard]] const JobTemplate& TemplateOf(JobId job) const {
    return *context().catalog[context().jobs[job].series].job;
  }
  // With a discipline behind the gate, jobs that need no admission go straight to it.
  [[nodiscard]] bool IsTracked(PodId pod) const {
    return !behind_ || system_->Manages(TemplateOf(context().cluster.pods()[pod].job));
  }
  // It is the job that holds quota, whether or not its pods exist. Only the pods of a service are admitted one by one.
  void KeepAdmitted(JobId job) {
    if (context().jobs[job].stage == JobStage::kEnded || !TemplateOf(job).runs_to_completion()) return;
    const GangId id = gangs().FindGang(job);
    if (id != kNo<GangId> && jobs_.Reach(id).is_managed && IsAdmitted(id)) Await(job);
  }
  bool IsBehind(PodId pod) {
    const GangId id = gangs().GangOf(pod);
    return behind_ && (id == kNo<GangId> || jobs_.Reach(id).is_behind);
  }
  template <typename Id>
  void Tell(void (Discipline::*event)(Id), Id subject) {
    if (behind_) (*behind_.*event)(subject);
    has_news_ = true;
  }

  // What the quota system may do.

  [[nodiscard]] const GangTable& jobs() const override { return gangs(); }
  [[nodiscard]] bool IsAdmitted(GangId id) const override { return jobs_[id].is_admitted; }
  [[nodiscard]] bool MayEvict() const override { return !takes_stock_; }
  [[nodiscard]] bool IsRunOver() const override { return IsOver(); }

  void Admit(GangId id) override {
    Dequeue(id);
    LetThrough(id);
    Enqueue(id);
    ResumeJobsOf(id);
    Settle();
    if (!takes_stock_ && gangs()[id].shape != kNo<GangShapeId> && OwnPlacementOf(id) != nullptr) StartAsAssigned(id);
  }

  void Evict(GangId id, std::string_view message) override {
    const bool was_behind = jobs_[id].is_behind;
    Release(id);
    evicted_ = id;
    if (was_behind || context().cluster.scenario().admission || !gangs()[id].awaited.empty()) {
      // Waiting pods are deleted too, as when Kueue suspends a job: a discipline cannot be asked to give a pod back,
      // and they would still count against a ResourceQuota.
      std::vector<JobId> members = gangs()[id].jobs;
      const std::set<JobId> present(members.begin(), members.end());
      std::ranges::set_difference(gangs()[id].awaited, present, std::back_inserter(members));
      for (const JobId job : members) {
        Tell(&Discipline::OnJobEnded, job);  // As far as that discipline can see.
        context().calls.Requeue(job, message);
      }
    } else {
      GangDiscipline::Requeue(id, message);
    }
    evicted_ = kNo<GangId>;
    Refresh(id);
  }

  void Refresh(GangId id) override {
    if (!gangs()[id].waiting.empty()) NoteMoved(gangs()[id].waiting.front());
    Settle();
  }

  bool HasRoomWithout(GangId id, std::span<const GangId> victims) override {
    Trial trial(context().cluster);
    for (const GangId victim : victims) GangDiscipline::Evict(victim, trial);
    return TryPlace(id, trial);
  }

  // What the discipline behind the gate may do.

  void Bind(PodId pod) override {
    if (IsTracked(pod)) NoteMoved(pod);
    context().calls.Bind(pod);
  }
  void Reserve(PodId pod) override {
    if (IsTracked(pod)) NoteMoved(pod);
    context().calls.Reserve(pod);
  }
  void Unreserve(PodId pod) override {
    GangDiscipline::OnNodeFreed(context().cluster.pods()[pod].node);
    context().calls.Unreserve(pod);
    NoteMoved(pod);
  }
  void Requeue(JobId job, std::string_view message) override { context().calls.Requeue(job, message); }
  void DeletePods(JobId job, std::string_view message) override { context().calls.DeletePods(job, message); }
  void Resume(JobId job) override { context().calls.Resume(job); }
  void Preempt(PodId victim, PodId preemptor) override { context().calls.Preempt(victim, preemptor); }
  SimTime UpdateStatus() override { return context().calls.UpdateStatus(); }

  // The life of a job.

  void OnOpened(GangId id) override {
    const JobTemplate& job = gangs().TemplateOf(id);
    const bool is_managed = system_->Manages(job);
    jobs_.Reach(id) = {.order = -std::int64_t{system_->PriorityOf(job).value_or(gangs()[id].priority)},
                       .is_managed = is_managed,
                       .is_admitted = !is_managed};
    if (is_managed) system_->OnSubmitted(id);
  }

  void OnClosed(GangId id) override { Release(id); }

  void OnRunning(GangId id) override {
    if (!IsAdmitted(id) && system_->Adopt(id)) LetThrough(id);
    if (jobs_[id].is_managed && IsAdmitted(id)) system_->Recharge(id);
  }

  void Enqueue(GangId id) override {
    JobState& job = jobs_[id];
    const Gang& gang = gangs()[id];
    if (job.is_managed && job.is_admitted) system_->Recharge(id);
    if (job.is_behind) return;
    if (job.is_managed && system_->Constrain(id, gang.waiting)) {
      NoteMoved(gang.waiting.front());  // It comes here again, with its new shape.
    } else if (job.is_admitted) {
      ready_.Insert(id, job.order);
    } else if (context().catalog[gang.series].workload->trace && room().NeverFits(gang.shape)) {
      too_large_.Insert(id, 0);
    } else {
      job.is_pending = true;
      system_->Enqueue(id);
    }
  }

  void Dequeue(GangId id) override {
    ready_.Erase(id);
    too_large_.Erase(id);
    if (std::exchange(jobs_[id].is_pending, false)) system_->Dequeue(id);
  }

  void LetThrough(GangId id) {
    jobs_[id].is_admitted = true;
    jobs_[id].is_behind = behind_ && OwnPlacementOf(id) == nullptr;
    if (!jobs_[id].is_behind) return;
    std::vector<PodId> pods = gangs()[id].waiting;
    system_->Constrain(id, pods);
    std::ranges::sort(pods, {}, [this](PodId pod) { return context().cluster.pods()[pod].serial; });
    for (const PodId pod : pods) Tell(&Discipline::OnPodWaiting, pod);
  }

  void Release(GangId id) {
    jobs_[id].is_behind = false;
    if (std::exchange(jobs_[id].is_admitted, false) && jobs_[id].is_managed) system_->Release(id);
  }

  void Decide() override {
    too_large_.Walk([this](GangShapeId shape) { return !room().NeverFits(shape); },
                    [this](GangId id) {
                      Refresh(id);
                      return Then::kNext;
                    });
    system_->Retry();
    system_->AdmitJobs();
    do {
      ready_.Walk([this](GangShapeId shape) { return !room().IsBlocked(shape); },
                  [this](GangId id) {
                    if (OwnPlacementOf(id) == nullptr) return TryStart(id) ? Then::kNext : Then::kSkipLine;
                    StartAsAssigned(id);
                    return Then::kNext;
                  });
    } while (system_->AdmitJobs());
  }

  // Unlike TryStart, a failure says nothing of other jobs with the same pods: they may ask for another topology.
  void StartAsAssigned(GangId id) {
    Trial trial(context().cluster);
    if (!TryPlace(id, trial)) return;
    trial.Commit();
    for (const PodId pod : gangs()[id].waiting) {
      if (context().cluster.pods()[pod].node != kNo<NodeId>) Tell(&Discipline::OnPodPlacedByName, pod);
    }
    Start(id);
  }

  Placement* OwnPlacementOf(GangId id) { return jobs_[id].is_managed ? system_->PlacementOf(id) : nullptr; }
  Placement& PlacementOf(GangId id) override {
    Placement* const own = OwnPlacementOf(id);
    return own != nullptr ? *own : GangDiscipline::PlacementOf(id);
  }

  std::optional<std::pair<std::string, std::string>> WhyHeldBack(GangId id) override {
    return IsAdmitted(id) ? std::nullopt : system_->WhyPending(id);
  }
  std::optional<Blocker> BlockerOf(GangId id) override {
    return jobs_[id].is_pending ? system_->BlockerOf(id, unplaced_) : std::nullopt;
  }
  [[nodiscard]] bool WarnsOf(GangId id) const override { return !jobs_[id].is_behind; }

  IdVector<GangId, JobState> jobs_;
  GangLines<std::int64_t> ready_{gangs()};  // Admitted jobs that the gate binds. They wait only for nodes.
  // Trace rows that the nodes could never take. They get no quota, or one such would spoil the whole trace.
  GangLines<int> too_large_{gangs()};
  std::vector<GangId> unplaced_;
  GangId evicted_ = kNo<GangId>;  // While its pods are made anew.
  std::unique_ptr<QuotaSystem> system_;
  std::unique_ptr<Discipline> behind_;  // May be null.
  bool has_news_ = false;               // For the discipline, since it last scheduled.
  bool takes_stock_ = false;
};

}  // namespace

std::unique_ptr<Discipline> MakeGate(const PolicyContext& context, Placement& placement, MakeQuotaSystem quota_system,
                                     MakeDiscipline discipline) {
  return std::make_unique<GatedDiscipline>(context, placement, quota_system, discipline);
}

}  // namespace fakefleet
