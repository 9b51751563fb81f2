#pragma once

#include <optional>
#include <string>

#include "models/hardware/hardware.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// What the GPU Operator's ClusterPolicy states.
struct ClusterPolicy {
  // A name that other objects must answer to. Empty if it is not stated.
  struct Reference {
    std::string name;
    Location place;
  };

  std::optional<MigStrategy> mig_strategy;
  std::optional<std::string> driver;
  Reference mig_config_map, plugin_config_map, default_plugin_config;
  std::string disabled_health_checks, enabled_health_checks;
  bool device_plugin_enabled = true, gfd_enabled = true, mig_manager_enabled = true;
  ContainerRuntime runtime;
};

ClusterPolicy ReadClusterPolicy(const Field& spec);

// What the Network Operator's NicClusterPolicy deploys.
struct NicClusterPolicy {
  std::optional<RdmaSharedConfig> rdma_shared;
  std::optional<SriovConfig> sriov;
};

NicClusterPolicy ReadNicClusterPolicy(const Field& spec);

}  // namespace fakefleet
