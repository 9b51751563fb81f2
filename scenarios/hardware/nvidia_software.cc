#include <fmt/format.h>

#include <utility>

#include "scenarios/document/field.h"
#include "scenarios/hardware/nvidia.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::string_view kOperatorMigConfigMap = "default-mig-parted-config";
constexpr std::string_view kMigFileKey = "config.yaml";

// What the operator puts in the plugin's environment beats the plugin's file.
void OverruleFiles(const ClusterPolicy& policy, const NvidiaFiles& files, PluginConfigs& configs,
                   Diagnostics& diagnostics) {
  for (auto& [key, config] : configs) {
    config.packs_replicas = policy.packs_replicas.value_or(config.packs_replicas);
    // NVIDIA's samples all say none, and mean nothing by it.
    if (!policy.plugin_strategy || config.mig_strategy.value_or(MigStrategy::kNone) == MigStrategy::kNone ||
        config.mig_strategy == policy.plugin_strategy) {
      continue;
    }
    diagnostics.Warn(files.place,
                     fmt::format("flags.migStrategy of {} has no effect, since the ClusterPolicy's strategy "
                                 "wins; remove mig.strategy there to let each file choose",
                                 Quote(key)));
  }
}

}  // namespace

bool NvidiaFiles::Read(const Field& file, std::string_view key) {
  if (!file.IsMap()) return false;
  if (file["mig-configs"]) {
    mig_files.emplace(key, ReadMigPartedFile(file));
  } else if (IsPluginConfig(file)) {
    plugin_configs.emplace(key, ReadPluginConfig(file));
  } else {
    return false;
  }
  return true;
}

bool NvidiaConfiguration::ReadObject(const Field& object, std::string_view kind) {
  if (kind == "Node") NoteEngine(object);
  if (kind == "DaemonSet" && !objects_.daemon_set_strategy)
    objects_.daemon_set_strategy = ReadDaemonSetStrategy(object);
  if (kind != "ClusterPolicy" && kind != "NVIDIADriver" && kind != "GPUCluster") return false;
  // Kyverno has a ClusterPolicy too.
  if (object["apiVersion"] && !QuietText(object["apiVersion"]).starts_with("nvidia.com/")) return false;
  if (kind == "GPUCluster") {
    objects_.gpu_cluster = object["kind"].Locate();
  } else if (kind == "NVIDIADriver") {
    DriverObject driver = ReadDriverObject(object);
    std::erase_if(objects_.drivers, [&](const DriverObject& earlier) { return earlier.name == driver.name; });
    objects_.drivers.push_back(std::move(driver));
  } else if (objects_.policy) {
    object["kind"].Warn("the GPU Operator ignores every ClusterPolicy but the first");
  } else {
    objects_.policy = ReadClusterPolicy(object["spec"]);
  }
  return true;
}

// As for the operator, one node with containerd settles it.
void NvidiaConfiguration::NoteEngine(const Field& node) {
  if (objects_.engine == RuntimeEngine::kContainerd || !node["status"].IsMap()) return;
  const Field info = node["status"]["nodeInfo"];
  const std::string_view version = info.IsMap() ? QuietText(info["containerRuntimeVersion"]) : "";
  if (version.starts_with("containerd")) objects_.engine = RuntimeEngine::kContainerd;
  if (version.starts_with("cri-o")) objects_.engine = RuntimeEngine::kCrio;
}

void NvidiaConfiguration::Add(NvidiaFiles files) {
  // As with kubectl apply, a later ConfigMap takes the place of one with its name.
  if (!files.config_map.empty()) {
    std::erase_if(sources_, [&files](const NvidiaFiles& earlier) { return earlier.config_map == files.config_map; });
  }
  sources_.push_back(std::move(files));
}

NvidiaSoftware NvidiaConfiguration::Resolve(Diagnostics& diagnostics) const {
  NvidiaSoftware software = objects_;
  if (software.policy && !software.policy->defers_to_driver_objects) {
    for (const DriverObject& driver : std::exchange(software.drivers, {})) {
      diagnostics.Warn(driver.place,
                       "an NVIDIADriver has no effect until the ClusterPolicy sets driver.useNvidiaDriverCRD");
    }
  }
  if (software.policy && software.gpu_cluster) {
    diagnostics.Warn(*software.gpu_cluster, "GPUCluster is not modelled: the pools follow the ClusterPolicy");
    software.gpu_cluster.reset();
  }
  ResolveMig(software, diagnostics);
  ResolvePlugin(software, diagnostics);
  return software;
}

void NvidiaConfiguration::ResolveMig(NvidiaSoftware& software, Diagnostics& diagnostics) const {
  const std::string named = software.policy ? software.policy->mig_config_map.name : "";
  bool is_found = false;
  for (const NvidiaFiles& source : sources_) {
    if (source.mig_files.empty()) continue;
    const bool by_operator = software.policy && !source.config_map.empty();
    if (by_operator && source.config_map != named) {
      diagnostics.Warn(source.place,
                       "this ConfigMap has no effect until the ClusterPolicy's migManager.config names it");
      continue;
    }
    is_found = true;
    for (const auto& [key, configs] : source.mig_files) {
      if (by_operator && key != kMigFileKey) {
        diagnostics.Warn(source.place,
                         fmt::format("mig-manager ignores the key {}; it reads only {}", Quote(key), kMigFileKey));
        continue;
      }
      for (const auto& [name, entries] : configs) software.mig_configs.insert_or_assign(name, entries);
    }
  }
  software.has_standard_mig_names = named.empty() || !is_found;
  software.mig_config_map_is_missing = !named.empty() && !is_found && named != kOperatorMigConfigMap;
}

void NvidiaConfiguration::ResolvePlugin(NvidiaSoftware& software, Diagnostics& diagnostics) const {
  const std::optional<ClusterPolicy>& policy = objects_.policy;
  const NvidiaFiles* chosen = nullptr;
  for (const NvidiaFiles& source : sources_) {
    if (source.plugin_configs.empty()) continue;
    if (policy && !source.config_map.empty() && source.config_map != policy->plugin_config_map.name) {
      diagnostics.Warn(source.place,
                       "this ConfigMap has no effect until the ClusterPolicy's devicePlugin.config names it");
      continue;
    }
    if (chosen != nullptr) {
      diagnostics.Warn(source.place, "this replaces an earlier configuration of NVIDIA's device plugin");
    }
    chosen = &source;
  }
  if (chosen == nullptr) {
    if (!policy || policy->plugin_config_map.name.empty()) return;
    diagnostics.Warn(policy->plugin_config_map.place,
                     fmt::format("configmap {} not found, so the device plugin does not start; add it to the input",
                                 Quote(policy->plugin_config_map.name)));
    software.default_plugin_config_is_missing = true;
    return;
  }
  PluginConfigs& configs = software.plugin_configs = chosen->plugin_configs;
  software.plugin_configs_place = chosen->place;
  if (policy) OverruleFiles(*policy, *chosen, configs, diagnostics);
  // The operator uses only the default that it is told. The plugin's own chart falls back on `default`, or a lone key.
  const bool by_operator = policy && !chosen->config_map.empty();
  const std::string fallback = configs.size() == 1 ? configs.begin()->first : "default";
  const std::string& key = by_operator ? policy->default_plugin_config.name : fallback;
  if (const auto found = configs.find(key); found != configs.end()) {
    software.default_plugin_config = found->second;
  } else if (by_operator && !key.empty()) {
    diagnostics.Warn(policy->default_plugin_config.place,
                     fmt::format("the config {} does not exist, so the device plugin does not start; name a key of {}",
                                 Quote(key), Quote(chosen->config_map)));
    software.default_plugin_config_is_missing = true;
  }
}

}  // namespace fakefleet
