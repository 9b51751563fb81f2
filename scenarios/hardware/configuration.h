#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "models/hardware/hardware.h"
#include "models/scenario/node_group.h"
#include "scenarios/document/field.h"
#include "scenarios/hardware/nfd.h"
#include "scenarios/hardware/nvidia.h"
#include "scenarios/hardware/rdma.h"

namespace fakefleet {

// The software that the input's configuration puts on every pool, before the pool's own fields.
struct ClusterSoftware {
  NvidiaSoftware nvidia;
  std::vector<IntelDeployment> intel;
  std::optional<RdmaSharedConfig> rdma_shared;
  std::optional<SriovConfig> sriov;
  SriovNodePolicies sriov_policies;
  NfdConfig nfd;
};

// Collects operators' policies and device plugins' configuration. They may come in any order, so which of them hold
// is settled in Resolve. Keeps no reference to a document.
class DeviceConfiguration {
 public:
  // Whether the object was such configuration: a policy, a component's ConfigMap, or its bare file. The
  // DaemonSet of Intel's plugin is read too, but is still a workload.
  bool Read(const Field& object, std::string_view implied_kind);

  [[nodiscard]] ClusterSoftware Resolve(Diagnostics& diagnostics) const;

  // Says so if there is no pool to act on.
  void WarnOfNoEffect(const std::vector<NodeGroup>& pools, bool has_node_objects, Diagnostics& diagnostics) const;

 private:
  bool ReadPolicy(const Field& object, std::string_view kind);
  bool ReadConfigMap(const Field& object);
  bool ReadBareFile(const Field& file);
  bool ReadContent(const Field& file, std::string_view key, NvidiaFiles& source);

  std::optional<Location> first_place_, intel_place_;
  NvidiaConfiguration nvidia_;
  ClusterSoftware stated_;  // All but `nvidia` and `nfd`, and without what `nic_policy_` deploys.
  std::optional<NicClusterPolicy> nic_policy_;
  NfdConfiguration nfd_;
};

}  // namespace fakefleet
