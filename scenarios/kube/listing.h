#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

// What a manifest says beyond its workload.
struct WorkloadNote {
  Workload* workload = nullptr;
  const Lineage* lineage = nullptr;
  std::optional<std::int64_t> pending_since_unix_s;
  bool is_idle = false;  // A controller that is no job of its own.
};

// The workloads of the manifests in the order of the input, each with its note.
struct WorkloadListing {
  std::vector<Workload> workloads;
  std::vector<WorkloadNote> notes;
};

// Moves the workloads out of the inventory, and gives each LikePod one. The inventory keeps their lineages.
WorkloadListing ListWorkloads(Inventory& inventory);

// Pending pods with a creationTimestamp take each other's places in order of age, and the idle are left out.
std::vector<Workload> InSubmissionOrder(WorkloadListing listing);

}  // namespace fakefleet
