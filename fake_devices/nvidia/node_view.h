#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "fake_devices/nvidia/state.h"
#include "fake_devices/pcie/pcie_tree.h"
#include "fake_devices/plugin.h"
#include "models/hardware/gpu_catalogue.h"
#include "models/hardware/nvidia.h"
#include "models/kube/labels.h"

namespace fakefleet {

// What the device plugin and GPU Feature Discovery both go by: the cards as they now are, and one configuration.
struct NvidiaNodeView {
  const NvidiaGpus& gpus;
  const GpuModel* model;  // Null for an unknown product, whose cards are never in MIG mode.
  const NvidiaState& state;
  const NvidiaPluginConfig& config;
  std::optional<MigStrategy> from_environment;

  [[nodiscard]] MigStrategy strategy() const {
    return from_environment.value_or(config.mig_strategy.value_or(gpus.mig_strategy));
  }
  [[nodiscard]] std::int32_t CardsInMigMode() const;
  // Of the whole node.
  [[nodiscard]] MigCounts Instances() const;
  // The plugin's message and what to do, if the strategy is single and the layout does not allow it.
  [[nodiscard]] std::optional<std::string> SingleStrategyError() const;
  // `resource` is a short name, such as gpu. 1 if it is not shared.
  [[nodiscard]] std::int64_t Replicas(std::string_view resource) const;
};

// The labels of GPU Feature Discovery. For an unknown product, those that do not depend on the model.
Labels GfdLabels(const NvidiaNodeView& node);

// Adds a plugin for each resource that NVIDIA's device plugin would serve, or its complaint if it would not start.
// Requires a configuration that parses: at least 2 replicas of whatever is shared.
void AddDevicePlugins(const NvidiaNodeView& node, const std::shared_ptr<const PcieTree>& tree, Offer& offer);

}  // namespace fakefleet
