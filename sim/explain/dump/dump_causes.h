#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "sim/engine/engine.h"

namespace fakefleet {

// Why a pod of a dump does no work, and what an operator could safely do about it.
struct DumpCause {
  // For scripts and for grouping: image-pull, container-config, crash-loop, container-error, starting, terminating,
  // stuck-terminating, no-scheduler, idle-holder, terminating-holder, rollout, disagreement.
  std::string kind;
  std::string title;        // A few words that hold for all pods of the kind.
  std::string cause;        // A sentence about this pod.
  std::string fix, hurts;   // Both are empty if it is enough to wait.
  std::vector<PodId> gone;  // The other pods that the fix removes.
};

// What the status of a Pod object's workload says by itself: a container that waits, a deletion, a scheduler that does
// not exist. Absent if it only waits for a node, or has no such status.
std::optional<DumpCause> OwnCause(const Workload& pod);

// For a pod that the cluster has not placed, though the model finds it that node. Without a node, the model has other
// reasons than the cluster's message.
DumpCause Disagreement(const Workload& pod, const std::string& node);

// Finds the holders that a dump's waiting pods are really waiting for. One serves for any number of pods, while the
// engine stays paused.
class DumpHolders {
 public:
  explicit DumpHolders(Engine& engine);

  // Absent unless the pod would have room or quota but for pods that do no work, or that it is to replace.
  std::optional<DumpCause> CauseOf(PodId waiting);

 private:
  using PodsByNode = std::map<NodeId, std::vector<PodId>>;

  // The fewest of those on one node without which the pod fits there. Empty if there are no such.
  [[nodiscard]] std::vector<PodId> InTheWay(PodId pod, const PodsByNode& candidates) const;
  [[nodiscard]] std::optional<DumpCause> IdleHolder(std::vector<PodId> holders, std::string_view of_what) const;
  [[nodiscard]] std::optional<DumpCause> Rollout(PodId pod) const;

  Engine& engine_;
  const RunContext& context_;
  PodsByNode leaving_, idle_;                           // The second has those of the first too.
  std::map<std::string, std::vector<PodId>> replicas_;  // By Deployment that has waiting pods, its bound ones.
  std::map<std::tuple<ShapeId, NodeId, std::string>, std::optional<DumpCause>> known_;  // Like pods fare alike.
};

}  // namespace fakefleet
