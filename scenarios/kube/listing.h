#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "scenarios/kube/kinds.h"

namespace fakefleet {

// What a manifest says beyond its workload.
struct WorkloadNote {
  Workload* workload = nullptr;
  const Ownership* ownership = nullptr;
  std::optional<std::int64_t> pending_since_unix_s;
  bool is_idle = false;  // A controller that is no job of its own.
};

// The workloads of the manifests in the order of the input, each with its note.
struct WorkloadListing {
  std::vector<Workload> workloads;
  std::vector<WorkloadNote> notes;
};

// Null for a Pod that has no owner.
std::shared_ptr<const Ownership> ReadOwnership(const Field& object, const Kind& kind, std::string_view name);

// Call it for a Pod object that has just been read, and whose draft is the inventory's last. If the pod is like an
// earlier one, it becomes a LikePod, its draft is dropped and `read` is spent. If not, `read` must become the
// inventory's next workload.
bool KeepAsLikePod(ManifestWorkload& read, Inventory& inventory);

// Moves the workloads out of the inventory, and gives each LikePod one. The inventory keeps their ownerships.
WorkloadListing ListWorkloads(Inventory& inventory);

// Gives each pod whose owner is among `workloads` its place in that job. Marks as `is_idle` the controllers that
// another one stands for, and those scaled to nothing.
void AdoptPods(std::span<WorkloadNote> workloads);

// Pending pods with a creationTimestamp take each other's places in order of age, and the idle are left out.
std::vector<Workload> InSubmissionOrder(WorkloadListing listing);

}  // namespace fakefleet
