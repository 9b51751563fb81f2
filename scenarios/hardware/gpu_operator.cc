#include "scenarios/hardware/gpu_operator.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "scenarios/document/field.h"
#include "scenarios/hardware/daemon_reach.h"
#include "scenarios/hardware/nvidia_config.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/pods/constraints.h"
#include "scenarios/text/shell_words.h"

namespace fakefleet {
namespace {

bool IsEnabled(const Field& component) { return component["enabled"].Boolean().value_or(true); }

// The value of one of a component's variables, which may be absent.
Field EnvOf(const Field& component, std::string_view name) {
  const std::vector<Field> variables = component["env"].Items();
  const auto last = std::find_if(variables.rbegin(), variables.rend(),
                                 [name](const Field& variable) { return TextOrEmpty(variable["name"]) == name; });
  return last == variables.rend() ? component[name] : (*last)["value"];
}

std::string EnvText(const Field& component, std::string_view name) {
  return std::string(EnvOf(component, name).Scalar().value_or(""));
}

ClusterPolicy::Reference ReadReference(const Field& field) {
  return {.name = std::string(TextOrEmpty(field)), .place = field.Locate()};
}

void DoubtOperandKeys(const Field& operand, std::vector<std::string_view> known) {
  known.insert(known.end(), {"enabled", "repository", "image", "version", "imagePullPolicy", "imagePullSecrets",
                             "resources", "args", "env", "hostNetwork"});
  DoubtNvidiaKeysBut(operand, known, "the GPU Operator");
}

void DoubtPolicyKeys(const Field& spec) {
  const auto doubt = [](const Field& map, const std::vector<std::string_view>& known) {
    DoubtNvidiaKeysBut(map, known, "the GPU Operator");
  };
  // clang-format off
  doubt(spec, {"operator", "daemonsets", "driver", "toolkit", "devicePlugin", "dcgmExporter", "dcgm",
               "nodeStatusExporter", "gfd", "mig", "migManager", "psp", "psa", "validator", "gds", "gdrcopy",
               "sandboxWorkloads", "vfioManager", "sandboxDevicePlugin", "vgpuManager", "vgpuDeviceManager", "cdi",
               "kataManager", "ccManager", "hostPaths", "kataSandboxDevicePlugin"});
  // clang-format on
  doubt(spec["operator"], {"defaultRuntime", "runtimeClass", "initContainer", "labels", "annotations", "metrics",
                           "use_ocp_driver_toolkit"});
  doubt(spec["daemonsets"], {"labels", "annotations", "tolerations", "priorityClassName", "updateStrategy",
                             "rollingUpdate", "podSecurityContext"});
  doubt(spec["mig"], {"strategy"});
  doubt(spec["cdi"], {"enabled", "default", "nriPluginEnabled"});
  doubt(spec["sandboxWorkloads"], {"enabled", "defaultWorkload", "mode"});
  doubt(spec["devicePlugin"]["config"], {"name", "default"});
  doubt(spec["migManager"]["config"], {"name", "default"});
  DoubtOperandKeys(spec["devicePlugin"], {"config", "mps"});
  DoubtOperandKeys(spec["migManager"], {"config", "gpuClientsConfig"});
  DoubtOperandKeys(spec["toolkit"], {"installDir"});
  DoubtOperandKeys(spec["gfd"], {});
  DoubtOperandKeys(spec["driver"],
                   {"useNvidiaDriverCRD", "usePrecompiled", "useOpenKernelModules", "kernelModuleType", "startupProbe",
                    "livenessProbe", "readinessProbe", "rdma", "upgradePolicy", "manager", "repoConfig", "certConfig",
                    "licensingConfig", "virtualTopology", "kernelModuleConfig", "secretEnv"});
}

void WarnOfIdleSettings(const Field& spec) {
  const Field mig_default = spec["migManager"]["config"]["default"];
  if (IsStated(mig_default) && TextOrEmpty(mig_default) != MigConfig{}.name) {
    mig_default.Warn("the GPU Operator applies no default but all-disabled; label the pool nvidia.com/mig.config");
  }
  for (const std::string_view operand : {"devicePlugin", "gfd", "migManager", "toolkit"}) {
    if (const Field args = spec[operand]["args"]; !args.Items().empty()) {
      args.Warn("an operand's `args` replace its start script, and are left out; state its settings under `env`");
    }
  }
}

DriverChoice ReadDriverChoice(const Field& driver) {
  using enum DriverChoice::Source;
  if (!IsEnabled(driver)) return {.source = kUntold, .place = driver["enabled"].Locate()};
  const std::string_view version = driver["version"].Scalar().value_or("");
  if (version.empty()) return {};
  return {.source = IsDriverVersion(version) ? kStated : kUntold,
          .version = std::string(version),
          .place = driver["version"].Locate()};
}

// A stated list takes the place of the operands' own.
std::vector<Toleration> ReadOperandTolerations(const Field& field) {
  std::vector<Toleration> stated = ReadTolerations(field);
  return stated.empty() ? std::vector{OfGpuTaint()} : stated;
}

ContainerToolkit ReadToolkit(const Field& spec) {
  const Field field = spec["toolkit"];
  const Field nri = spec["cdi"]["nriPluginEnabled"];
  ContainerToolkit toolkit{.cdi = IsEnabled(spec["cdi"]), .nri = nri.Boolean().value_or(false)};
  if (!IsEnabled(field)) toolkit.disabled_at = field["enabled"].Locate();
  if (toolkit.nri && (!toolkit.cdi || toolkit.disabled_at)) {
    nri.Error("the GPU Operator refuses the NRI plugin without CDI and the toolkit", "enable both, or remove this");
  }
  if (const std::string_view name = TextOrEmpty(spec["operator"]["runtimeClass"]); !name.empty()) {
    toolkit.handler = name;
  }
  // With CDI on, the operator sets the first variable, which hides the second.
  std::string as_default = EnvText(field, "NVIDIA_RUNTIME_SET_AS_DEFAULT");
  if (as_default.empty() && !toolkit.cdi) as_default = EnvText(field, "CONTAINERD_SET_AS_DEFAULT");
  toolkit.sets_default = as_default.empty() ? !toolkit.cdi : ParseGoBool(as_default).value_or(false);
  if (const auto mode = StatedChoice(EnvOf(field, "CRIO_CONFIG_MODE"), {"config", "hook"})) toolkit.hook = mode == 1U;
  toolkit.names_crio = TextOrEmpty(spec["operator"]["defaultRuntime"]) == "crio";
  return toolkit;
}

ClusterPolicy::Reference ReadDefaultWorkload(const Field& sandbox) {
  if (!sandbox["enabled"].Boolean().value_or(false)) return {};
  const bool is_stated =
      StatedChoice(sandbox["defaultWorkload"], {"container", "vm-passthrough", "vm-vgpu"}).has_value();
  return {.name = std::string(is_stated ? TextOrEmpty(sandbox["defaultWorkload"]) : "container"),
          .place = sandbox["enabled"].Locate()};
}

}  // namespace

ClusterPolicy ReadClusterPolicy(const Field& spec) {
  DoubtPolicyKeys(spec);
  WarnOfIdleSettings(spec);
  const Field plugin = spec["devicePlugin"];
  // The operator writes the plugin's own variables after mig.strategy, and GFD's before it.
  const std::optional<MigStrategy> strategy = ReadMigStrategy(spec["mig"]["strategy"]);
  const std::optional<MigStrategy> of_plugin = ReadMigStrategy(EnvOf(plugin, "MIG_STRATEGY"));
  ClusterPolicy policy{.plugin_strategy = of_plugin ? of_plugin : strategy,
                       .gfd_strategy = strategy ? strategy : ReadMigStrategy(EnvOf(spec["gfd"], "MIG_STRATEGY")),
                       .packs_replicas = ReadPacksReplicas(EnvOf(plugin, "SHARED_DEVICES_ALLOCATION_POLICY")),
                       .driver = ReadDriverChoice(spec["driver"]),
                       .mig_config_map = ReadReference(spec["migManager"]["config"]["name"]),
                       .plugin_config_map = ReadReference(plugin["config"]["name"]),
                       .default_plugin_config = ReadReference(plugin["config"]["default"]),
                       .disabled_health_checks = EnvText(plugin, "DP_DISABLE_HEALTHCHECKS"),
                       .enabled_health_checks = EnvText(plugin, "DP_ENABLE_HEALTHCHECKS"),
                       .device_plugin_enabled = IsEnabled(plugin),
                       .gfd_enabled = IsEnabled(spec["gfd"]),
                       .mig_manager_enabled = IsEnabled(spec["migManager"]),
                       .tolerations = ReadOperandTolerations(spec["daemonsets"]["tolerations"]),
                       .default_workload = ReadDefaultWorkload(spec["sandboxWorkloads"]),
                       .toolkit = ReadToolkit(spec)};
  if (const Field defers = spec["driver"]["useNvidiaDriverCRD"]; defers.Boolean().value_or(false)) {
    policy.defers_to_driver_objects = defers.Locate();
  }
  return policy;
}

std::optional<MigStrategy> ReadDaemonSetStrategy(const Field& object) {
  for (const Field& container : object["spec"]["template"]["spec"]["containers"].Items()) {
    // GFD and the helpers have the same image.
    const std::string_view name = QuietText(container["name"]);
    if (name != "nvidia-device-plugin" && name != "nvidia-device-plugin-ctr") continue;
    for (const Field& argument : container["args"].Items()) {
      const std::string_view text = QuietText(argument);
      if (text.ends_with("-mig-strategy=none")) return MigStrategy::kNone;
      if (text.ends_with("-mig-strategy=single")) return MigStrategy::kSingle;
      if (text.ends_with("-mig-strategy=mixed")) return MigStrategy::kMixed;
    }
    return ReadMigStrategy(EnvOf(container, "MIG_STRATEGY"));
  }
  return std::nullopt;
}

DriverObject ReadDriverObject(const Field& object) {
  const Field spec = object["spec"];
  // clang-format off
  DoubtOperandKeys(spec, {"default", "driverType", "usePrecompiled", "useOpenKernelModules", "kernelModuleType",
                          "startupProbe", "livenessProbe", "readinessProbe", "rdma", "gds", "gdrcopy", "manager",
                          "repoConfig", "certConfig", "licensingConfig", "virtualTopologyConfig", "kernelModuleConfig",
                          "secretEnv", "upgradePolicy", "nodeSelector", "nodeAffinity", "labels", "annotations",
                          "tolerations", "priorityClassName", "podSecurityContext"});
  // clang-format on
  if (spec["nodeAffinity"]) spec["nodeAffinity"].Warn("an NVIDIADriver's nodeAffinity is left out; use nodeSelector");
  std::vector<Toleration> tolerations = ReadTolerations(spec["tolerations"]);
  tolerations.push_back(OfGpuTaint());
  return {.name = std::string(TextOrEmpty(object["metadata"]["name"])),
          .place = object["kind"].Locate(),
          .is_default = spec["default"].Boolean().value_or(false),
          .node_selector = ReadLabels(spec["nodeSelector"]),
          .driver = ReadDriverChoice(spec),
          .tolerations = std::move(tolerations)};
}

}  // namespace fakefleet
