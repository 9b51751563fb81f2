#include <fmt/format.h>

#include "fake_devices/intel/gpu_plugin.h"
#include "models/core/ascii.h"
#include "scenarios/document/field.h"
#include "scenarios/hardware/daemon_reach.h"
#include "scenarios/hardware/intel.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/text/shell_words.h"

namespace fakefleet {
namespace {

constexpr std::string_view kIntelImage = "intel-gpu-plugin";

// The 32 of intel-gpu-plugin:0.32.1.
std::optional<int> MinorVersionOf(std::string_view image) {
  image = LastPartOf(image);
  const std::size_t tag = image.find(":0.");
  if (tag == std::string_view::npos) return std::nullopt;
  image.remove_prefix(tag + 3);
  return ascii::ParseInteger<int>(image.substr(0, image.find('.')));
}

std::vector<std::string> ReadIdList(const Field& field) {
  const std::optional<std::vector<std::string>> ids = SplitDeviceIds(field.Scalar().value_or(""));
  if (!ids) field.Error("the operator refuses it: Invalid PCI Device ID", "write them as in \"0x56c0,0x0bd5\"");
  return ids.value_or(std::vector<std::string>{});
}

// The checks are those of the operator's schema and its webhook.
IntelPluginFlags ReadOperatorSpec(const Field& spec) {
  spec.DoubtKeysBut({"nodeSelector", "image", "initImage", "allowIDs", "denyIDs", "preferredAllocationPolicy",
                     "bypathMode", "monitoringMode", "tolerations", "sharedDevNum", "logLevel", "enableMonitoring",
                     "resourceManager"});
  const IntelRelease release{MinorVersionOf(TextOrEmpty(spec["image"]))};
  IntelPluginFlags flags = release.Defaults();
  flags.shared_dev_num = ReadInt32(spec["sharedDevNum"], 1, kMostIntelShares).value_or(1);
  const Field policy = spec["preferredAllocationPolicy"];
  flags.allocation_policy =
      static_cast<IntelAllocationPolicy>(StatedChoice(policy, {"none", "balanced", "packed"}).value_or(0));
  flags.enable_monitoring = spec["enableMonitoring"].Boolean().value_or(false);
  if (const auto mode = StatedChoice(spec["monitoringMode"], {"single", "split"})) {
    flags.monitoring_mode = static_cast<IntelMonitoringMode>(*mode);
  }
  flags.allow_ids = ReadIdList(spec["allowIDs"]);
  flags.deny_ids = ReadIdList(spec["denyIDs"]);
  if (release.has_resource_manager()) {
    flags.resource_manager = spec["resourceManager"].Boolean().value_or(false);
  } else if (spec["resourceManager"]) {
    spec["resourceManager"].Doubt("the operator ignores resourceManager since v0.34", "remove it, or use image 0.32.1");
  }
  const auto needs_sharing = [&flags](const Field& field) {
    if (flags.shared_dev_num > 1) return;
    field.Error("the operator refuses it: it is valid only when setting sharedDevNum > 1",
                "raise that, or remove this");
  };
  if (flags.allocation_policy != IntelAllocationPolicy::kNone) needs_sharing(policy);
  if (flags.resource_manager) needs_sharing(spec["resourceManager"]);
  if (!flags.allow_ids.empty() && !flags.deny_ids.empty()) {
    spec["denyIDs"].Error("the operator refuses it: AllowIDs and DenyIDs cannot be used together", "keep one");
  }
  return flags;
}

std::optional<Field> FindPluginContainer(const Field& containers) {
  if (!containers.IsList()) return std::nullopt;
  for (const Field& container : containers.Items()) {
    if (!container.IsMap()) continue;
    const std::string_view image = LastPartOf(QuietText(container["image"]));
    if (image.starts_with(kIntelImage) || QuietText(container["name"]) == kIntelImage) return container;
  }
  return std::nullopt;
}

}  // namespace

std::optional<IntelDeployment> ReadIntelDeployment(const Field& object, std::string_view kind) {
  const auto name = [&] { return fmt::format("{} {}", kind, TextOrEmpty(object["metadata"]["name"])); };
  if (kind == "GpuDevicePlugin") {
    const Field spec = object["spec"];
    IntelDeployment plugin{name(), ReadDaemonReach(spec["nodeSelector"], spec["tolerations"]), ReadOperatorSpec(spec)};
    if (plugin.reach.node_selector.empty()) plugin.reach.node_selector = {{"kubernetes.io/arch", "amd64"}};
    return plugin;
  }
  if (kind != "DaemonSet") return std::nullopt;
  const Field pod = object["spec"]["template"]["spec"];
  const std::optional<Field> container = FindPluginContainer(pod["containers"]);
  if (!container) return std::nullopt;
  return IntelDeployment{name(), ReadDaemonReach(pod),
                         ReadIntelArgs(*container, {MinorVersionOf(QuietText((*container)["image"]))})};
}

}  // namespace fakefleet
