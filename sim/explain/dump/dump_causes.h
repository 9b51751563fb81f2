#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/engine/engine.h"

namespace fakefleet {

// Why a pod of a dump does no work, and what an operator could safely do about it.
struct DumpCause {
  // For scripts and for grouping: image-pull, container-config, crash-loop, container-error, starting, terminating,
  // stuck-terminating, node-down, no-scheduler, idle-holder, terminating-holder, rollout, disagreement.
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

// A dumped pod's Deployment, whether or not the input has that, and its pod-template-hash.
struct Revision {
  using Name = std::pair<std::string_view, std::string_view>;  // The namespace comes first.
  Name deployment;
  std::string_view hash;
};
std::optional<Revision> RevisionOf(const Workload& pod);
// For a new pod that needs the room of `in_the_way` old ones. `available` pods of its Deployment run.
DumpCause RolloutCause(const Workload& pod, const std::string& old_pod, std::int64_t in_the_way,
                       std::int64_t available);
// For a workload whose pod a quota refuses. Absent unless it is a Deployment whose rollout stands still for that.
std::optional<DumpCause> SurgeCause(const Workload& owner);

// Whether DumpHolders could find any. It takes no engine.
bool MayHaveHolders(const Scenario& scenario);

// Finds the holders that a dump's waiting pods are really waiting for. One serves for any number of pods, while the
// engine stays paused.
class DumpHolders {
 public:
  explicit DumpHolders(Engine& engine);

  // For a pod that fits on no node. Absent unless it would but for pods that do no work, or that it is to replace. The
  // room of the former is then taken to be this pod's, so ask once about each.
  std::optional<DumpCause> OfRoom(PodId waiting);
  // Absent unless some of a quota's holders are stuck.
  [[nodiscard]] std::optional<DumpCause> OfQuota(std::vector<PodId> holders) const;
  // For a pod that a Deployment is to make. Absent unless that waits for its old pods to be gone.
  [[nodiscard]] std::optional<DumpCause> OfRecreation(const Workload& owner) const;

 private:
  // Pods of one node that may go.
  struct Candidates {
    std::vector<PodId> pods;
    std::vector<ResourceAmount> room;  // What they book, less what other waiting pods are to get.
  };
  using PodsByNode = std::map<NodeId, Candidates>;

  void Add(PodId pod, PodsByNode& candidates) const;
  // The fewest of those on one node without which the pod fits there. Empty if there are no such.
  [[nodiscard]] std::vector<PodId> InTheWay(PodId pod, const PodsByNode& candidates) const;
  [[nodiscard]] std::optional<DumpCause> IdleHolder(std::vector<PodId> holders, std::string_view of_what) const;
  std::optional<DumpCause> OldPods(PodId pod);

  Engine& engine_;
  const RunContext& context_;
  PodsByNode leaving_, idle_;                              // The second has those of the first too.
  std::map<Revision::Name, std::vector<PodId>> replicas_;  // By Deployment in a rollout, its bound pods.
  // Like pods of one ReplicaSet fare alike.
  std::map<std::tuple<Revision::Name, std::string_view, ShapeId>, std::optional<DumpCause>> rollouts_;
};

}  // namespace fakefleet
