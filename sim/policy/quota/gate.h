#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/policy/gangs/gang_discipline.h"

namespace fakefleet {

// Holds a quota system's jobs back from the discipline until they are admitted. To a gate, a job is all the pods that
// are admitted together: a gang, or the pods of a batch Job. Admit, Evict and Refresh are for QuotaSystem::AdmitJobs
// alone, and call the quota system's other hooks before they return.
class QuotaGate {
 public:
  virtual ~QuotaGate() = default;
  [[nodiscard]] virtual const GangTable& jobs() const = 0;
  // A job that the quota system does not manage counts as admitted.
  [[nodiscard]] virtual bool IsAdmitted(GangId job) const = 0;
  virtual void Admit(GangId job) = 0;
  // False while the gate takes stock. Jobs are then admitted only if they need no victims.
  [[nodiscard]] virtual bool MayEvict() const = 0;
  // Takes the admission back. The job falls back to its checkpoint, and is pending again with its old arrival.
  virtual void Evict(GangId job, std::string_view message) = 0;
  // The shapes of the pending job's pods have been changed.
  virtual void Refresh(GangId job) = 0;
  // Whether the nodes would take the job if the victims were gone. Nothing is booked.
  virtual bool HasRoomWithout(GangId job, std::span<const GangId> victims) = 0;
  // Whether nothing more would happen, even if the run went on.
  [[nodiscard]] virtual bool IsRunOver() const = 0;
};

// Decides which jobs pass a gate. It is told what happens, and acts only in AdmitJobs.
class QuotaSystem {
 public:
  using Blocker = GangDiscipline::Blocker;

  virtual ~QuotaSystem() = default;
  // Other jobs pass the gate at once, and no other hook but PriorityOf hears of them.
  [[nodiscard]] virtual bool Manages(const JobTemplate& job) const = 0;
  virtual void OnSubmitted(GangId /*job*/) {}
  // The job is pending from one to the other. A change of its pods calls Dequeue, and then Enqueue again.
  virtual void Enqueue(GangId job) = 0;
  virtual void Dequeue(GangId job) = 0;
  // The job already runs, as those of a dump do. Returns whether it is to count as admitted.
  virtual bool Adopt(GangId /*job*/) { return true; }
  // The job has just been admitted, or is admitted and its pods may have changed.
  virtual void Recharge(GangId job) = 0;
  // The admitted job has ended or was evicted.
  virtual void Release(GangId job) = 0;
  // Called before AdmitJobs when jobs or nodes have changed, for jobs that lacked something other than quota.
  virtual void Retry() {}
  // Returns whether it may have admitted any. It is then called again.
  virtual bool AdmitJobs() = 0;
  // A reason and a message for a job that is not admitted.
  virtual std::optional<std::pair<std::string, std::string>> WhyPending(GangId job) = 0;

  // May add node selectors and tolerations to these waiting pods by changing their shapes. Returns whether it did.
  virtual bool Constrain(GangId /*job*/, std::span<const PodId> /*pods*/) { return false; }
  // Not null if the quota system itself assigns the job's pods to nodes. The gate then binds them.
  virtual Placement* PlacementOf(GangId /*job*/) { return nullptr; }
  // Orders the jobs that the gate binds, in place of their pods' priority.
  [[nodiscard]] virtual std::optional<std::int32_t> PriorityOf(const JobTemplate& /*job*/) const { return {}; }

  // For `explain`: the queue behind WhyPending's reason.
  virtual std::optional<QueueHold> QueueHolding(GangId /*job*/, std::string_view /*reason*/) { return std::nullopt; }
  virtual std::vector<QueueUse> Queues() { return {}; }
  // At the end of the run: a job that keeps this one from ever being admitted. `unplaced` are the admitted jobs that
  // still wait for nodes, the foremost first.
  virtual std::optional<Blocker> BlockerOf(GangId /*job*/, std::span<const GangId> /*unplaced*/) { return {}; }
  virtual std::vector<std::string> Warnings() { return {}; }
};

using MakeQuotaSystem = std::unique_ptr<QuotaSystem> (*)(const PolicyContext&, QuotaGate&);
using MakeDiscipline = std::unique_ptr<Discipline> (*)(const PolicyContext&, Placement&);

template <typename System>
std::unique_ptr<QuotaSystem> NewQuotaSystem(const PolicyContext& context, QuotaGate& gate) {
  return std::make_unique<System>(context, gate);
}

// The quota system in front of the discipline. If that is null, admitted jobs start whole, by priority and arrival.
std::unique_ptr<Discipline> MakeGate(const PolicyContext& context, Placement& placement, MakeQuotaSystem quota_system,
                                     MakeDiscipline discipline);

}  // namespace fakefleet
