#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/amount.h"
#include "models/core/time.h"
#include "models/results/explanation.h"
#include "models/results/metrics.h"
#include "models/results/queue_use.h"

namespace fakefleet {

// Pods that wait for one cause. The details and the fixes are those of the example.
struct CauseGroup {
  std::string kind;   // For scripts: full, fragmented, stranded, taint, volume, queue, ...
  std::string cause;  // For people. It names no pod.
  std::string example;
  std::uint64_t pods = 0;
  GpuShare gpus;  // That they ask for.
  std::vector<std::string> details;
  std::vector<Suggestion> fixes;  // None was run. One with a node passes the scheduler's filters there.
};

struct WaitingPod {
  std::string pod;            // NAMESPACE/NAME
  std::string node;           // If it is bound, and its containers wait.
  std::string message;        // The cluster's. Empty if it has said nothing.
  std::string model_message;  // Empty if the model only takes the cluster's word.
  std::size_t group = 0;
  bool agrees = true;        // The model too finds that it cannot start.
  bool is_disputed = false;  // The cluster has spoken, and the model would start it or gives another reason.
};

// Like pods that do not exist, because the API server refuses them.
struct UnmadePods {
  std::string example, message;
  std::uint64_t pods = 0;
  std::size_t group = 0;
};

// The GPUs of an account that have their resource and one more thing in common, and the nodes or pods that have them.
struct GpuPart {
  std::string resource, what;
  GpuShare gpus;
  std::vector<std::string> nodes, pods;
  // Of GPUs that are held by a stuck pod which is not Pending, and so is in no group: those of the first.
  std::string detail;
  std::optional<Suggestion> fix;
};

struct GpuAccount {
  Metric metric{};  // The ledger's. kGpuHoursUseful stands for all that work.
  GpuShare gpus;
  std::vector<GpuPart> parts;  // The largest first. They add up to `gpus`.

  // The account of one resource alone.
  [[nodiscard]] GpuAccount Of(std::string_view resource) const {
    GpuAccount own{.metric = metric};
    for (const GpuPart& part : parts) {
      if (part.resource == resource) own.gpus += own.parts.emplace_back(part).gpus;
    }
    return own;
  }
};

struct QueueStanding {
  QueueUse use;
  std::uint64_t pods_waiting = 0;
  bool is_of_gpus = false;
};

// A cluster at one instant.
struct ClusterDiagnosis {
  std::string policy;
  std::optional<SimTime> at;      // The instant up to which it was run. Absent for a dump as it stands.
  bool has_more_to_come = false;  // It was taken at time 0 unasked, and jobs or events come later.
  std::uint64_t nodes = 0;
  std::vector<CauseGroup> groups;   // By the GPUs that they ask for, and then by their pods.
  std::vector<WaitingPod> pending;  // Group after group, the oldest first.
  std::vector<UnmadePods> refused;
  GpuShare gpus;
  std::map<std::string, GpuShare> resources;  // They add up to `gpus`.
  GpuShare gpus_not_counted;         // Asked for by pods that no scheduler sees, which are no demand to the ledger.
  std::vector<GpuAccount> accounts;  // In the ledger's order. They add up to `gpus`.
  std::vector<QueueStanding> queues;
  std::vector<std::string> warnings;
};

}  // namespace fakefleet
