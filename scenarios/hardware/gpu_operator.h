#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/hardware/nvidia.h"
#include "models/kube/labels.h"
#include "scenarios/document/field.h"

// What the GPU Operator's own objects state.
namespace fakefleet {

struct DriverChoice {
  enum class Source : std::uint8_t { kOperatorsDefault, kStated, kUntold };  // Untold: the host's, or an image digest.
  Source source = Source::kOperatorsDefault;
  std::string version;
  Location place;
};

// How NVIDIA's container toolkit is told to set up the runtime. The defaults are the GPU Operator's chart's.
struct ContainerToolkit {
  std::optional<Location> disabled_at;  // The hosts then set up their own.
  bool cdi = true, nri = false;
  std::string handler = "nvidia";
  bool sets_default = false;
  std::optional<bool> hook;  // CRIO_CONFIG_MODE
  bool names_crio = false;   // operator.defaultRuntime, which the operator no longer reads, still tells of the cluster.
};

struct ClusterPolicy {
  // A name that other objects must answer to. Empty if it is not stated.
  struct Reference {
    std::string name;
    Location place;
  };

  std::optional<MigStrategy> plugin_strategy, gfd_strategy;  // The variable MIG_STRATEGY of each.
  std::optional<bool> packs_replicas;
  DriverChoice driver;
  std::optional<Location> defers_to_driver_objects;  // useNvidiaDriverCRD
  Reference mig_config_map, plugin_config_map, default_plugin_config;
  std::string disabled_health_checks, enabled_health_checks;
  bool device_plugin_enabled = true, gfd_enabled = true, mig_manager_enabled = true;
  std::vector<Toleration> tolerations;
  Reference default_workload;  // Stated only if sandbox workloads are enabled.
  ContainerToolkit toolkit;
};

ClusterPolicy ReadClusterPolicy(const Field& spec);

// The strategy that a DaemonSet gives the device plugin, if it is the plugin's and states one.
std::optional<MigStrategy> ReadDaemonSetStrategy(const Field& object);

// An NVIDIADriver object.
struct DriverObject {
  std::string name;
  Location place;
  bool is_default = false;  // It takes the nodes that no other selects.
  Labels node_selector;
  DriverChoice driver;
  std::vector<Toleration> tolerations;
};

DriverObject ReadDriverObject(const Field& object);

}  // namespace fakefleet
