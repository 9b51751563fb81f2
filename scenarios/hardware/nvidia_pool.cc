#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "fake_devices/nvidia/names.h"
#include "models/core/nearest.h"
#include "models/hardware/gpu_catalogue.h"
#include "models/hardware/gpu_vendors.h"
#include "models/scenario/limits.h"
#include "scenarios/hardware/nvidia.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::int32_t kDefaultGpus = 8;

// People write "H100" for NVIDIA-H100-80GB-HBM3, so a model that holds the text beats one that is spelt like it.
std::string NearestModel(const std::string& product) {
  std::string upper = product;
  std::ranges::transform(upper, upper.begin(), [](char c) { return c >= 'a' && c <= 'z' ? char(c - 'a' + 'A') : c; });
  const auto distance = [&](const GpuModel& model) {
    return std::pair(model.product.find(upper) == std::string::npos, EditDistance(product, model.product));
  };
  const auto models = GpuModels();
  return std::string(std::ranges::min_element(models, {}, distance)->product);
}

void ReadProduct(const Field& nvidia, NvidiaGpus& gpus) {
  const Field field = gpus.product.empty() ? nvidia.Required("product", "NVIDIA-H100-80GB-HBM3") : nvidia["product"];
  const std::optional<std::string_view> text = field.Text();
  if (!text) return;
  gpus.product = *text;
  std::ranges::replace(gpus.product, ' ', '-');
  if (gpus.product.empty()) {
    field.Error("must not be empty", "name the card");
  } else if (FindGpuModel(gpus.product) == nullptr) {
    field.Warn(fmt::format("the model {} is unknown, so its memory, links and MIG profiles are too; the nearest is {}",
                           Quote(gpus.product), NearestModel(gpus.product)));
  }
}

template <typename Test>
bool AnyPodTemplate(const Scenario& scenario, const Test& test) {
  return std::ranges::any_of(scenario.workloads, [&test](const Workload& workload) {
    return std::ranges::any_of(workload.job->roles, [&test](const Role& role) { return test(*role.pod); });
  });
}

bool StatesCudaVersion(const Scenario& scenario) {
  return AnyPodTemplate(scenario, [](const PodTemplate& pod) { return !pod.cuda.empty(); });
}

bool AsksForUnofferedNvidiaResource(const Scenario& scenario) {
  const auto is_unoffered = [&scenario](const auto& request) {
    const std::string& name = request.first;
    return name.starts_with("nvidia.com/") && VendorNamesOfGpu(name) == nullptr &&
           std::ranges::none_of(scenario.node_groups,
                                [&](const NodeGroup& group) { return group.node.capacity.contains(name); });
  };
  return AnyPodTemplate(scenario,
                        [&](const PodTemplate& pod) { return std::ranges::any_of(TotalRequests(pod), is_unoffered); });
}

bool SelectsMigLayout(const Scenario& scenario) {
  const auto is_partitioned = [](const NodeGroup& group) {
    return group.hardware && group.hardware->nvidia && group.hardware->nvidia->mig_config != MigConfig{};
  };
  const auto partitions = [](const NodeEvent& event) {
    const auto* const change = std::get_if<LabelEvent>(&event.action);
    return change != nullptr ? change->labels.contains(std::string(kMigConfigKey))
                             : std::holds_alternative<MigConfig>(event.action);
  };
  return RunsJobs(scenario) && (std::ranges::any_of(scenario.node_groups, is_partitioned) ||
                                std::ranges::any_of(scenario.events, partitions));
}

void ApplyPolicy(const ClusterPolicy& policy, NvidiaGpus& gpus, Diagnostics& diagnostics) {
  gpus.mig_strategy = MigStrategy::kNone;  // The plugin's own default. Only the chart says single.
  gpus.plugin_strategy = policy.plugin_strategy;
  gpus.gfd_strategy = policy.gfd_strategy;
  gpus.plugin_config.packs_replicas = policy.packs_replicas.value_or(gpus.plugin_config.packs_replicas);
  gpus.disabled_health_checks = policy.disabled_health_checks;
  gpus.enabled_health_checks = policy.enabled_health_checks;
  gpus.device_plugin_enabled = policy.device_plugin_enabled;
  gpus.gfd_enabled = policy.gfd_enabled;
  gpus.mig_manager_enabled = policy.mig_manager_enabled;
  gpus.operand_tolerations = policy.tolerations;
  gpus.default_workload = policy.default_workload.name;
  if (gpus.default_workload.empty()) return;
  diagnostics.Assume(policy.default_workload.place, AsksForUnofferedNvidiaResource,
                     "the device plugins for virtual machines are not modelled, so they offer nothing",
                     "state what they offer under the pool's `resources`");
}

void ApplySoftware(const NvidiaSoftware& software, NvidiaGpus& gpus, Diagnostics& diagnostics) {
  gpus.mig_configs = software.mig_configs;
  gpus.has_standard_mig_names = software.has_standard_mig_names;
  gpus.plugin_configs = software.plugin_configs;
  if (software.default_plugin_config) gpus.plugin_config = *software.default_plugin_config;
  if (software.gpu_cluster) {
    diagnostics.Assume(*software.gpu_cluster, RunsJobs,
                       "GPUCluster is not modelled: the pools run the device plugin, and not the DRA driver",
                       "give a ClusterPolicy in its place");
  }
  gpus.plugin_strategy = gpus.gfd_strategy = software.daemon_set_strategy;
  if (!software.policy) return;
  ApplyPolicy(*software.policy, gpus, diagnostics);
  if (!software.mig_config_map_is_missing) return;
  const auto& [name, place] = software.policy->mig_config_map;
  diagnostics.Assume(
      place, SelectsMigLayout,
      fmt::format("the input has no mig-parted ConfigMap {}, so it is taken to hold the standard names", Quote(name)),
      "add it");
}

bool SelectsPool(const DriverObject& driver, const Labels& labels, Diagnostics& diagnostics) {
  std::string_view untold;
  for (const auto& [key, value] : driver.node_selector) {
    const std::optional<std::string_view> given = FindLabel(labels, key);
    const bool is_generated =
        key.starts_with("feature.node.kubernetes.io/") || key.starts_with("nvidia.com/") || key == kHostnameLabel;
    if (given ? given != value : !is_generated) return false;
    if (!given) untold = key;
  }
  if (untold.empty()) return true;
  diagnostics.Assume(driver.place, RunsJobs,
                     fmt::format("NVIDIADriver {} is taken to select the pools that do not state the label {}",
                                 Quote(driver.name), untold),
                     "state the label or nvidia.driver on each pool");
  return true;
}

// The NVIDIADrivers that claim the pool's nodes. The operator needs exactly one.
std::vector<const DriverObject*> OwnersOf(const NvidiaGpus& gpus, Labels labels, const NvidiaSoftware& software,
                                          Diagnostics& diagnostics) {
  labels.emplace(NvidiaKey("gpu.present"), "true");
  labels.emplace(NvidiaKey("gpu.product"), gpus.product);
  std::vector<const DriverObject*> selecting, defaults;
  for (const DriverObject& driver : software.drivers) {
    if (driver.is_default) {
      defaults.push_back(&driver);
    } else if (SelectsPool(driver, labels, diagnostics)) {
      selecting.push_back(&driver);
    }
  }
  return selecting.empty() ? defaults : selecting;
}

// For a pool that states no driver of its own.
DriverChoice ChooseDriver(NvidiaGpus& gpus, const Labels& labels, const NvidiaSoftware& software,
                          Diagnostics& diagnostics) {
  const std::optional<ClusterPolicy>& policy = software.policy;
  if (policy && !policy->defers_to_driver_objects) return policy->driver;
  if (policy && software.drivers.empty()) {
    return {.source = DriverChoice::Source::kUntold, .place = *policy->defers_to_driver_objects};
  }
  const std::vector<const DriverObject*> owners = OwnersOf(gpus, labels, software, diagnostics);
  if (owners.size() == 1) {
    if (policy) gpus.driver_tolerations = owners.front()->tolerations;
    return owners.front()->driver;
  }
  if (owners.size() > 1) {
    gpus.driver_error = fmt::format("the NVIDIADrivers {} and {} both match the node, so it gets no driver; narrow one",
                                    Quote(owners[0]->name), Quote(owners[1]->name));
  } else if (policy && FindLabel(labels, NvidiaKey("gpu.deploy.driver")).value_or("true") == "true") {
    gpus.driver_error =
        "no NVIDIADriver selects the node, so it has no driver; widen a nodeSelector, or add one with default: true";
  }
  return {};
}

void ReadDriver(const Field& stated, NvidiaGpus& gpus, const Labels& labels, const NvidiaSoftware& software) {
  if (const auto version = stated.Scalar()) {
    if (!IsDriverVersion(*version)) stated.Error("is not a version", "write it as in driver: 580.82.07");
    gpus.driver = *version;
    return;
  }
  const DriverChoice choice = ChooseDriver(gpus, labels, software, stated.diagnostics());
  if (choice.source == DriverChoice::Source::kStated) gpus.driver = choice.version;
  if (choice.source != DriverChoice::Source::kUntold) return;
  stated.diagnostics().Assume(choice.place, StatesCudaVersion,
                              "the input does not tell the driver's version, so it is taken to be " + gpus.driver,
                              "state nvidia.driver on the pools");
}

// Stated fields hold whichever of the plugin's configurations a label selects.
void ReadPluginFields(const Field& nvidia, NvidiaGpus& gpus) {
  if (const auto strategy = ReadMigStrategy(nvidia["migStrategy"])) gpus.plugin_strategy = gpus.gfd_strategy = strategy;
  if (!nvidia["sharing"]) return;
  nvidia["sharing"].RefuseKeysBut({"timeSlicing", "mps"});
  gpus.plugin_config.sharing = ReadSharing(nvidia["sharing"]);
  for (auto& [name, config] : gpus.plugin_configs) config.sharing = gpus.plugin_config.sharing;
}

void CheckDefaultConfig(const NvidiaSoftware& software, const Labels& labels, NvidiaGpus& gpus,
                        Diagnostics& diagnostics) {
  const std::optional<std::string_view> selected = FindLabel(labels, kPluginConfigKey);
  if (software.default_plugin_config_is_missing) {
    if (!selected || !gpus.plugin_configs.contains(*selected)) gpus.device_plugin_enabled = false;
  } else if (!selected && !software.default_plugin_config && !gpus.plugin_configs.empty()) {
    diagnostics.Warn(
        software.plugin_configs_place,
        fmt::format("this ConfigMap has no default key, so it has no effect on a pool without the label {}",
                    kPluginConfigKey));
  }
}

void ReadMigLayout(const Field& stated, NvidiaGpus& gpus, Labels& labels) {
  if (FindLabel(labels, NvidiaKey("gpu.deploy.mig-manager")).value_or("true") != "true") {
    gpus.mig_manager_enabled = false;
  }
  const GpuModel* const model = FindGpuModel(gpus.product);
  const bool is_managed = gpus.mig_manager_enabled && model != nullptr && !model->mig_profiles.empty();
  if (const auto label = labels.find(kMigConfigKey); label != labels.end() && (stated || is_managed)) {
    if (!label->second.empty()) gpus.mig_config = {.name = label->second};
    labels.erase(label);
  }
  if (stated) gpus.mig_config = ReadMigConfig(stated);
}

void ReadSubsystem(const Field& stated, NvidiaGpus& gpus) {
  if (const auto text = stated.Scalar()) gpus.subsystem = ReadPciId(stated, *text);
  if (gpus.mig_config.entries) {
    AssumeSubsystem(stated, *gpus.mig_config.entries, gpus);
    return;
  }
  for (const auto& [name, entries] : gpus.mig_configs) {
    if (AssumeSubsystem(stated, entries, gpus)) return;
  }
}

}  // namespace

bool AssumeSubsystem(const Field& where, std::span<const MigEntry> entries, const NvidiaGpus& gpus) {
  const GpuModel* const model = FindGpuModel(gpus.product);
  if (gpus.subsystem || model == nullptr) return false;
  const auto depends = [model](const MigEntry& entry) {
    const auto is_of_model = [model](const MigEntry::Filter& filter) { return filter.id == model->pci_id; };
    return std::ranges::any_of(entry.device_filter, is_of_model) &&
           std::ranges::count(entry.device_filter, MigEntry::Filter{.id = model->pci_id}) == 0;
  };
  if (std::ranges::none_of(entries, depends)) return false;
  where.diagnostics().Assume(
      where.Locate(), SelectsMigLayout,
      fmt::format("a device-filter names a subsystem of {}, and the pool's cards are taken to match", gpus.product),
      "state their subsystem ID in the pool's `nvidia`, as in subsystem: \"0x16C110DE\"");
  return true;
}

NvidiaGpus ReadNvidia(const Field& nvidia, NvidiaGpus gpus, const NvidiaSoftware& software, Labels& labels) {
  nvidia.RefuseKeysBut({"product", "count", "numaNodes", "driver", "subsystem", "migStrategy", "migConfig", "sharing"});
  ApplySoftware(software, gpus, nvidia.diagnostics());
  ReadProduct(nvidia, gpus);
  gpus.count = ReadInt32(nvidia["count"], 1, kMostGpusPerNode).value_or(gpus.count > 0 ? gpus.count : kDefaultGpus);
  ReadDriver(nvidia["driver"], gpus, labels, software);
  ReadPluginFields(nvidia, gpus);
  ReadMigLayout(nvidia["migConfig"], gpus, labels);
  ReadSubsystem(nvidia["subsystem"], gpus);
  if (!nvidia["sharing"]) CheckDefaultConfig(software, labels, gpus, nvidia.diagnostics());
  return gpus;
}

}  // namespace fakefleet
