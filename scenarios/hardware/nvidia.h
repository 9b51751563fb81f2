#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/hardware/nvidia.h"
#include "models/kube/labels.h"
#include "scenarios/document/field.h"
#include "scenarios/hardware/gpu_operator.h"
#include "scenarios/hardware/nvidia_config.h"

namespace fakefleet {

// What the input's configuration puts on every pool that has NVIDIA cards.
struct NvidiaSoftware {
  std::optional<ClusterPolicy> policy;
  std::vector<DriverObject> drivers;
  std::optional<Location> gpu_cluster;             // The operator's DRA stack, in place of a ClusterPolicy.
  std::optional<RuntimeEngine> engine;             // That of the input's Nodes.
  std::optional<MigStrategy> daemon_set_strategy;  // Of a plugin that is deployed without the operator.
  MigConfigs mig_configs;
  bool has_standard_mig_names = true;
  bool mig_config_map_is_missing = false;
  PluginConfigs plugin_configs;
  Location plugin_configs_place;
  std::optional<NvidiaPluginConfig> default_plugin_config;
  bool default_plugin_config_is_missing = false;  // So the plugin starts only on nodes that select another.
};

// NVIDIA's files in one ConfigMap, by its keys, or one bare file.
struct NvidiaFiles {
  std::string config_map;  // Empty for a bare file.
  Location place;
  std::map<std::string, MigConfigs, std::less<>> mig_files;
  PluginConfigs plugin_configs;

  // Whether the file is mig-parted's or the device plugin's.
  bool Read(const Field& file, std::string_view key);
};

// Collects the GPU Operator's objects and its operands' files, in any order.
class NvidiaConfiguration {
 public:
  // Whether the object is one of the operator's. It also notes what Nodes and the plugin's DaemonSet tell.
  bool ReadObject(const Field& object, std::string_view kind);
  void Add(NvidiaFiles files);
  [[nodiscard]] NvidiaSoftware Resolve(Diagnostics& diagnostics) const;

 private:
  void NoteEngine(const Field& node);
  void ResolveMig(NvidiaSoftware& software, Diagnostics& diagnostics) const;
  void ResolvePlugin(NvidiaSoftware& software, Diagnostics& diagnostics) const;

  NvidiaSoftware objects_;  // What needs no resolving against the files.
  std::vector<NvidiaFiles> sources_;
};

// A pool's `nvidia`, over the cluster's configuration, over `gpus`. Takes out of `labels` those that it stands for.
NvidiaGpus ReadNvidia(const Field& nvidia, NvidiaGpus gpus, const NvidiaSoftware& software, Labels& labels);

// One model comes on several boards, so only the pool can tell whether a filter that names a board is for it.
// Records a guess at `where`, and returns true, if `entries` have such a filter and the pool does not tell.
bool AssumeSubsystem(const Field& where, std::span<const MigEntry> entries, const NvidiaGpus& gpus);

}  // namespace fakefleet
