#include "fake_devices/nvidia/offer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "fake_devices/nvidia/names.h"
#include "fake_devices/nvidia/node_view.h"
#include "models/kube/constraints.h"

namespace fakefleet {
namespace {

constexpr auto kGpuNodeLabels = std::to_array<std::string_view>({
    "feature.node.kubernetes.io/pci-10de.present",
    "feature.node.kubernetes.io/pci-0302_10de.present",
    "feature.node.kubernetes.io/pci-0300_10de.present",
});
// Operands that have the cards open, and so are stopped for a MIG change.
constexpr auto kPausedOperands =
    std::to_array<std::string_view>({"device-plugin", "gpu-feature-discovery", "dcgm", "dcgm-exporter", "nvsm"});
constexpr auto kOtherOperands =
    std::to_array<std::string_view>({"driver", "container-toolkit", "operator-validator", "node-status-exporter"});

std::string DeployLabel(std::string_view operand) { return fmt::format("nvidia.com/gpu.deploy.{}", operand); }

// The operator sets each label to true unless the user has set it, and an operand runs only where it is true.
bool IsDeployed(const Labels& node_labels, std::string_view operand) {
  return FindLabel(node_labels, DeployLabel(operand)).value_or("true") == "true";
}

bool IsGpuNode(const Labels& node_labels) {
  return std::ranges::any_of(kGpuNodeLabels,
                             [&](std::string_view key) { return FindLabel(node_labels, key) == "true"; });
}

std::string_view WorkloadOfNode(const NvidiaGpus& gpus, const Labels& node_labels) {
  if (gpus.default_workload.empty()) return "container";
  const std::string_view stated = FindLabel(node_labels, kWorkloadLabel).value_or("");
  const bool is_valid = stated == "container" || stated == "vm-passthrough" || stated == "vm-vgpu";
  return is_valid ? stated : gpus.default_workload;
}

// What keeps the driver and the operands from starting on the node, and what to do. Empty if nothing does.
std::string WhyNoOperands(const NvidiaGpus& gpus, std::span<const Taint> taints) {
  for (const Taint& taint : taints) {
    const bool bars_operands = KeepsOff(taint, gpus.operand_tolerations);
    if (!bars_operands && !KeepsOff(taint, gpus.driver_tolerations)) continue;
    return fmt::format(
        "its pods do not tolerate the taint {}{}{}:{}, so no driver or device plugin reaches the node and no GPU is "
        "offered; add a toleration to {}",
        taint.key, taint.value.empty() ? "" : "=", taint.value, Name(taint.effect),
        bars_operands ? "the ClusterPolicy's daemonsets.tolerations, and to NFD's worker"
                      : "the NVIDIADriver's tolerations");
  }
  return gpus.driver_error;
}

void AddDeployLabels(const NvidiaState& state, Labels& labels) {
  const bool is_paused = state.step == NvidiaState::Step::kPartitioning;
  for (const std::string_view operand : kOtherOperands) labels[DeployLabel(operand)] = "true";
  for (const std::string_view operand : kPausedOperands)
    labels[DeployLabel(operand)] = is_paused ? "paused-for-mig-change" : "true";
}

void AddMigManager(const NvidiaGpus& gpus, const GpuModel* model, const NvidiaState& state, Offer& offer) {
  if (!state.mig_error.empty()) offer.complaints.push_back("mig-manager: " + state.mig_error);
  const bool is_capable = model != nullptr && !model->mig_profiles.empty();
  const bool runs = is_capable && gpus.mig_manager_enabled;
  if (is_capable) offer.labels[DeployLabel("mig-manager")] = "true";
  if (runs || state.mig_config != MigConfig{}.name) offer.labels[std::string(kMigConfigLabel)] = state.mig_config;
  if (!runs) return;
  const std::string_view outcome = state.mig_error.empty() ? "success" : "failed";
  offer.labels[std::string(kMigStateLabel)] = state.step == NvidiaState::Step::kPartitioning ? "pending" : outcome;
}

// Null, after a complaint, if the label names a configuration that the ConfigMap lacks.
const NvidiaPluginConfig* SelectConfig(const NvidiaGpus& gpus, const Labels& node_labels, Offer& offer) {
  const std::optional<std::string_view> name = FindLabel(node_labels, kPluginConfigLabel);
  if (!name || name->empty()) return &gpus.plugin_config;
  if (const auto found = gpus.plugin_configs.find(*name); found != gpus.plugin_configs.end()) return &found->second;
  if (gpus.plugin_configs.empty()) {
    offer.complaints.push_back(fmt::format(
        "nvidia-device-plugin: the label {} has no effect without a ConfigMap; include one that has the key {:?}",
        kPluginConfigLabel, *name));
    return &gpus.plugin_config;
  }
  std::vector<std::string> names;
  names.reserve(gpus.plugin_configs.size());
  for (const auto& [key, config] : gpus.plugin_configs) names.push_back(fmt::format("{:?}", key));
  offer.complaints.push_back(
      fmt::format("nvidia-device-plugin: specified config {:?} does not exist; set the label {} to one of {}", *name,
                  kPluginConfigLabel, fmt::join(names, ", ")));
  return nullptr;
}

std::optional<std::string> ParseError(const GpuSharing& sharing) {
  if (sharing.way == GpuSharing::Way::kNone) return std::nullopt;
  if (sharing.resources.empty()) return "no resources specified; list one under sharing, or remove the block";
  for (const GpuSharing::Replicated& entry : sharing.resources) {
    if (entry.replicas < 2)
      return fmt::format("number of replicas must be >= 2; raise those of {:?}, or do not share it", entry.resource);
  }
  return std::nullopt;
}

// The plugin and GFD read the same file, so neither starts if it is missing or wrong.
void AddPluginAndGfd(const NvidiaNodeView& node, const std::shared_ptr<const PcieTree>& tree, const Labels& node_labels,
                     Offer& offer) {
  if (const std::optional<std::string> error = ParseError(node.config.sharing)) {
    offer.complaints.push_back("nvidia-device-plugin: unable to parse config file: " + *error);
    return;
  }
  if (node.gpus.gfd_enabled && IsDeployed(node_labels, "gpu-feature-discovery")) {
    NvidiaNodeView of_gfd = node;
    of_gfd.from_environment = node.gpus.gfd_strategy;
    offer.labels.merge(GfdLabels(of_gfd));
  }
  if (!node.gpus.device_plugin_enabled) {
    offer.complaints.emplace_back(
        "gpu-operator: the device plugin is disabled, so no GPU is offered; set devicePlugin.enabled in the "
        "ClusterPolicy");
  } else if (!IsDeployed(node_labels, "device-plugin")) {
    offer.complaints.push_back(fmt::format(
        "gpu-operator: the device plugin is kept off the node, so no GPU is offered; set the label {} to true",
        DeployLabel("device-plugin")));
  } else {
    AddDevicePlugins(node, tree, offer);
  }
}

}  // namespace

bool KeepsOff(const Taint& taint, const std::optional<std::vector<Toleration>>& tolerations) {
  return tolerations && KeepsDaemonOff(taint, *tolerations);
}

Offer OfferNvidia(const NvidiaGpus& gpus, const NvidiaState& state, const std::shared_ptr<const PcieTree>& tree,
                  const Labels& node_labels, std::span<const Taint> taints) {
  Offer offer{.gpus = kWholeCard * gpus.count};
  if (gpus.count == 0) return offer;
  if (!IsGpuNode(node_labels)) {
    offer.complaints.push_back(
        fmt::format("gpu-operator: no GPU node found, so nothing is deployed; it needs one of the labels {}: set NFD's "
                    "deviceLabelFields to [vendor] or [class, vendor], with 03 in deviceClassWhitelist",
                    fmt::join(kGpuNodeLabels, ", ")));
    return offer;
  }
  offer.labels[NvidiaKey("gpu.present")] = "true";
  if (FindLabel(node_labels, DeployLabel("operands")) == "false") {
    offer.complaints.push_back(
        fmt::format("gpu-operator: operands are disabled for the node, so nothing is deployed; remove the label {}",
                    DeployLabel("operands")));
    return offer;
  }
  const GpuModel* model = FindGpuModel(gpus.product);
  if (const std::string_view workload = WorkloadOfNode(gpus, node_labels); workload != "container") {
    offer.complaints.push_back(fmt::format(
        "gpu-operator: the node's workload is {}, so its cards go to virtual machines and no GPU is offered to "
        "containers; set the label {} to container",
        workload, kWorkloadLabel));
    return offer;
  }
  AddDeployLabels(state, offer.labels);
  if (const std::string obstacle = WhyNoOperands(gpus, taints); !obstacle.empty()) {
    offer.complaints.push_back("gpu-operator: " + obstacle);
    return offer;
  }
  AddMigManager(gpus, model, state, offer);
  if (const NvidiaPluginConfig* config = SelectConfig(gpus, node_labels, offer)) {
    AddPluginAndGfd(
        {.gpus = gpus, .model = model, .state = state, .config = *config, .from_environment = gpus.plugin_strategy},
        tree, node_labels, offer);
  }
  return offer;
}

}  // namespace fakefleet
