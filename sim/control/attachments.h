#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/cluster/volumes.h"
#include "sim/control/run_context.h"

namespace fakefleet {

// Why a bound pod's containers cannot be created yet, in the words of the event that a cluster would record.
struct MountFailure {
  ClaimId claim;
  std::string reason, message, advice;
};

// Which pods have mounted which claims, and what the attach/detach controller and the kubelets allow beside them.
class Attachments {
 public:
  // Requires that the cluster has volumes.
  explicit Attachments(const RunContext& context) : context_(context), volumes_(*context.cluster.volumes()) {}

  // Mounts all the claims of a bound pod, or none.
  std::optional<MountFailure> Mount(PodId pod);
  void Unmount(PodId pod);

 private:
  [[nodiscard]] std::optional<MountFailure> Obstacle(PodId pod, ClaimId id) const;
  [[nodiscard]] std::optional<MountFailure> Conflict(PodId pod, ClaimId id) const;
  [[nodiscard]] const CsiDriver* DriverOf(const VolumeClaim& claim) const;
  [[nodiscard]] bool AttachesToOneNode(const VolumeClaim& claim) const;

  RunContext context_;
  const Volumes& volumes_;
  std::unordered_map<ClaimId, std::vector<PodId>> holders_;  // Of the claims that are for one node or one pod.
};

}  // namespace fakefleet
