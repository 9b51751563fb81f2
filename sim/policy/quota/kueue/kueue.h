#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/policy/quota/gate.h"
#include "sim/policy/quota/kueue/cycles.h"

namespace fakefleet::kueue {

// Admits whole jobs against their queue's quota, with borrowing and preemption. messages.cc says why a job waits.
class Kueue : public QuotaSystem {
 public:
  Kueue(const PolicyContext& context, QuotaGate& gate) : context_(context), gate_(gate) {}

  [[nodiscard]] bool Manages(const JobTemplate& job) const override { return !queues_.empty() && !job.queue.empty(); }
  [[nodiscard]] std::optional<std::int32_t> PriorityOf(const JobTemplate& job) const override {
    return job.kueue ? job.kueue->priority : std::nullopt;
  }
  void OnSubmitted(GangId id) override;
  void Enqueue(GangId id) override;
  void Dequeue(GangId id) override;
  bool Adopt(GangId id) override;
  void Recharge(GangId id) override;
  void Release(GangId id) override;
  void Retry() override;
  bool AdmitJobs() override;
  bool Constrain(GangId id, std::span<const PodId> pods) override;
  Placement* PlacementOf(GangId id) override;

  std::optional<std::pair<std::string, std::string>> WhyPending(GangId id) override;
  std::optional<QueueHold> QueueHolding(GangId id, std::string_view reason) override;
  std::vector<QueueUse> Queues() override;
  std::optional<Blocker> BlockerOf(GangId id, std::span<const GangId> unplaced) override;
  std::vector<std::string> Warnings() override;

 private:
  struct Workload {
    const ClusterQueues::Route* route = nullptr;
    WorkloadInfo info;
    Line* line = nullptr;          // While it waits for quota.
    std::vector<Flavor*> flavors;  // Those that it was last assigned.
  };

  void Admit(const Nomination& nomination);
  void Preempt(GangId victim, GangId preemptor);
  bool AssignFlavors(GangId id, std::span<const PodId> pods);
  // Why a job that is not admitted never can be; empty if it can.
  std::string WhyInadmissible(GangId id);
  [[nodiscard]] bool IsHeldBy(std::span<const Assignment> lacking, QueueId queue, GangId holder) const;

  PolicyContext context_;
  QuotaGate& gate_;
  const GangTable& jobs_ = gate_.jobs();
  ClusterQueues queues_{context_.cluster.scenario()};
  FlavorAssigner assigner_{context_};
  AdmittedWorkloads admitted_{queues_};
  PendingWorkloads pending_{context_, queues_, assigner_, admitted_};
  Cycles cycles_{queues_, pending_, admitted_, context_.verify};
  IdVector<GangId, Workload> workloads_;
  IdVector<JobSeriesId, std::unique_ptr<ClusterQueues::Route>> routes_;
  std::map<const ResourceFlavor*, std::unique_ptr<Placement>> topologies_;
  std::vector<std::pair<QueueId, Assignment*>> passed_over_;
  PreemptionLoops<GangId> loops_;
  std::vector<PodId> pods_;
  Charges charges_;
};

}  // namespace fakefleet::kueue
