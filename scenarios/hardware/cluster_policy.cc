#include "scenarios/hardware/cluster_policy.h"

#include "scenarios/hardware/nvidia_config.h"
#include "scenarios/hardware/rdma.h"
#include "scenarios/kube/fields.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

bool IsEnabled(const Field& component) { return component["enabled"].Boolean().value_or(true); }

std::string EnvOf(const Field& component, std::string_view name) {
  std::string value;
  for (const Field& variable : component["env"].Items()) {
    if (TextOrEmpty(variable["name"]) == name) value = variable["value"].Scalar().value_or("");
  }
  return value;
}

ClusterPolicy::Reference ReadReference(const Field& field) {
  return {.name = std::string(TextOrEmpty(field)), .place = field.Locate()};
}

std::optional<std::string> ReadDriver(const Field& driver) {
  const std::string_view version = driver["version"].Scalar().value_or("");
  if (!IsEnabled(driver) || version.empty()) return std::nullopt;
  if (IsDriverVersion(version)) return std::string(version);
  driver["version"].Warn(Quote(version) + " does not tell the driver's version; state nvidia.driver on the pools");
  return std::nullopt;
}

ContainerRuntime ReadOperatorRuntime(const Field& spec) {
  ContainerRuntime runtime{.cdi = IsEnabled(spec["cdi"])};
  const Field toolkit = spec["toolkit"];
  if (!IsEnabled(toolkit)) {
    toolkit["enabled"].Warn(
        "without the toolkit the hosts set up their own container runtime; describe it in each pool's `runtime`");
    return runtime;
  }
  const std::string_view stated = TextOrEmpty(spec["operator"]["runtimeClass"]);
  const std::string handler(stated.empty() ? "nvidia" : stated);
  runtime.handlers = {runtime.default_handler, handler};
  bool as_default = !runtime.cdi;
  for (const std::string_view name : {"CONTAINERD_SET_AS_DEFAULT", "NVIDIA_RUNTIME_SET_AS_DEFAULT"}) {
    if (const std::string value = EnvOf(toolkit, name); !value.empty()) as_default = value == "true" || value == "1";
  }
  if (as_default) runtime.default_handler = handler;
  return runtime;
}

void WarnOfIdleSettings(const Field& spec) {
  const Field mig_default = spec["migManager"]["config"]["default"];
  if (IsStated(mig_default) && TextOrEmpty(mig_default) != MigConfig{}.name) {
    mig_default.Warn("the GPU Operator applies no default but all-disabled; label the pool nvidia.com/mig.config");
  }
  if (const Field sandbox = spec["sandboxWorkloads"]["enabled"]; sandbox.Boolean().value_or(false)) {
    sandbox.Warn("sandbox workloads are not modelled: every node offers its GPUs to containers");
  }
  if (const Field own = spec["driver"]["useNvidiaDriverCRD"]; own.Boolean().value_or(false)) {
    own.Warn("NVIDIADriver objects are not modelled; state nvidia.driver on the pools");
  }
}

template <typename Config>
std::optional<Config> ReadOperatorPlugin(const Field& plugin, Config (*read)(const Field&)) {
  if (!plugin) return std::nullopt;
  if (!plugin["config"]) {
    plugin.Warn("a device plugin without `config` offers nothing");
    return std::nullopt;
  }
  Config config = read(plugin["config"]);
  config.needs_operator_labels = true;
  return config;
}

}  // namespace

ClusterPolicy ReadClusterPolicy(const Field& spec) {
  WarnOfIdleSettings(spec);
  const Field plugin = spec["devicePlugin"];
  return {.mig_strategy = ReadMigStrategy(spec["mig"]["strategy"]),
          .driver = ReadDriver(spec["driver"]),
          .mig_config_map = ReadReference(spec["migManager"]["config"]["name"]),
          .plugin_config_map = ReadReference(plugin["config"]["name"]),
          .default_plugin_config = ReadReference(plugin["config"]["default"]),
          .disabled_health_checks = EnvOf(plugin, "DP_DISABLE_HEALTHCHECKS"),
          .enabled_health_checks = EnvOf(plugin, "DP_ENABLE_HEALTHCHECKS"),
          .device_plugin_enabled = IsEnabled(plugin),
          .gfd_enabled = IsEnabled(spec["gfd"]),
          .mig_manager_enabled = IsEnabled(spec["migManager"]),
          .runtime = ReadOperatorRuntime(spec)};
}

NicClusterPolicy ReadNicClusterPolicy(const Field& spec) {
  return {.rdma_shared = ReadOperatorPlugin(spec["rdmaSharedDevicePlugin"], ReadRdmaSharedConfig),
          .sriov = ReadOperatorPlugin(spec["sriovDevicePlugin"], ReadSriovConfig)};
}

}  // namespace fakefleet
