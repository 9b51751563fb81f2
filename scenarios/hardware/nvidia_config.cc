#include "scenarios/hardware/nvidia_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <system_error>

#include "fake_devices/nvidia/names.h"
#include "models/core/ascii.h"
#include "models/core/nearest.h"
#include "models/scenario/limits.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::int64_t kMostInstances = 64;
constexpr std::string_view kDevicePlugin = "the device plugin";

// The keys that bear on what a node offers, and where each belongs.
struct KeyHome {
  std::string_view key, place;
};

constexpr auto kKeyHomes = std::to_array<KeyHome>({
    {"sharing", "at the top of the plugin's file"},
    {"timeSlicing", "under `sharing` in the plugin's file"},
    {"mps", "under `sharing` in the plugin's file"},
    {"renameByDefault", "under sharing.timeSlicing or sharing.mps"},
    {"failRequestsGreaterThanOne", "under sharing.timeSlicing or sharing.mps"},
    {"resources", "under sharing.timeSlicing or sharing.mps"},
    {"replicas", "in an entry of sharing.timeSlicing.resources or sharing.mps.resources"},
    {"migStrategy", "under `flags` in the plugin's file, and is mig.strategy in a ClusterPolicy"},
    {"sharedDevicesAllocationPolicy", "under flags.plugin"},
    {"tolerations", "under `daemonsets` in a ClusterPolicy"},
});

std::string AdviceOnNvidiaKey(std::string_view key, const GoKeys& known) {
  const auto* const home =
      std::ranges::find_if(kKeyHomes, [key](const KeyHome& each) { return IsWithinSlips(key, each.key, 1); });
  const std::optional<std::string> nearest = Nearest(key, known);
  if (home != kKeyHomes.end() && nearest != home->key) return fmt::format("{} belongs {}", home->key, home->place);
  return nearest ? fmt::format("did you mean {}?", Quote(*nearest)) : "check its spelling and indentation";
}

// The plugin matches its keys in any case, except within timeSlicing and mps.
void DoubtKeysInAnyCaseBut(const Field& map, const GoKeys& known) {
  DoubtNvidiaKeysBut(map, known, kDevicePlugin, KeyCase::kAny);
}

std::optional<std::vector<std::int32_t>> ReadDevices(const Field& devices) {
  if (!devices.IsList()) {
    if (devices && !(devices.IsText() && devices.Text() == "all")) {
      devices.Error("must be `all` or a list of GPU indices", "write it as in devices: [0, 1]");
    }
    return std::nullopt;
  }
  std::vector<std::int32_t> indices;
  for (const Field& item : devices.Items()) {
    if (const auto index = ReadInt32(item, 0, kMostGpusPerNode - 1)) indices.push_back(*index);
  }
  return indices;
}

std::vector<MigEntry::Filter> ReadDeviceFilter(const Field& field) {
  std::vector<MigEntry::Filter> filters;
  for (const Field& item : field.IsList() ? field.Items() : std::vector{field}) {
    const std::string_view text = item.Scalar().value_or("");
    if (text.empty()) continue;
    const std::size_t colon = text.find(':');
    filters.push_back({.id = ReadPciId(item, text.substr(0, colon))});
    if (colon != std::string_view::npos) filters.back().subsystem = ReadPciId(item, text.substr(colon + 1));
  }
  return filters;
}

MigEntry ReadMigEntry(const Field& field) {
  field.RefuseKeysBut({"devices", "device-filter", "mig-enabled", "mig-devices"});
  const std::optional<bool> enabled = field.Required("mig-enabled", "true").Boolean();
  MigEntry entry{.devices = ReadDevices(field.Required("devices", "all")),
                 .device_filter = ReadDeviceFilter(field["device-filter"]),
                 .enabled = enabled.value_or(false)};
  const Field instances = entry.enabled ? field.Required("mig-devices", "{1g.10gb: 7}") : field["mig-devices"];
  const std::size_t earlier_errors = field.diagnostics().error_count();
  const std::vector<Field> profiles = instances.Entries();
  for (const Field& profile : profiles) {
    const std::int32_t count = ReadInt32(profile, 0, kMostInstances).value_or(0);
    if (count > 0) entry.instances.emplace(profile.Key(), count);
  }
  if (profiles.empty() || field.diagnostics().error_count() > earlier_errors) return entry;
  if (enabled == false) {
    instances.Error("must be empty when mig-enabled is false", "remove it, or enable MIG");
  } else if (entry.instances.empty()) {
    instances.Error("every count is 0", "raise one, or write {} for no instances");
  }
  return entry;
}

std::vector<MigEntry> ReadMigEntries(const Field& list) {
  std::vector<MigEntry> entries;
  for (const Field& item : list.Items()) entries.push_back(ReadMigEntry(item));
  if (entries.empty() && (list.IsList() || !list)) {
    list.Error("has no entries", "add one, such as {devices: all, mig-enabled: false}");
  }
  return entries;
}

GpuSharing::Replicated ReadReplicated(const Field& resource) {
  DoubtNvidiaKeysBut(resource, {"name", "replicas", "rename", "devices"}, kDevicePlugin);
  for (const std::string_view key : {"rename", "devices"}) {
    if (resource[key]) resource[key].Warn("the device plugin ignores a shared resource's `rename` and `devices`");
  }
  std::string name(RequiredText(resource, "name", "nvidia.com/gpu"));
  if (name.find('/') == std::string::npos) name.insert(0, "nvidia.com/");
  if (name != kNvidiaGpu && !name.starts_with(NvidiaKey("mig-"))) {
    resource["name"].Warn(fmt::format("the device plugin has no resource {} to share; write {} or {}", Quote(name),
                                      kNvidiaGpu, NvidiaKey("mig-PROFILE")));
  }
  return {.resource = std::move(name),
          .replicas = resource.Required("replicas", "4").Integer(-kMostGpuReplicas, kMostGpuReplicas).value_or(0)};
}

}  // namespace

void DoubtNvidiaKeysBut(const Field& map, const GoKeys& known, std::string_view component, KeyCase key_case) {
  DoubtIgnoredKeys(map, component, known, key_case,
                   [&known](std::string_view key) { return AdviceOnNvidiaKey(key, known); });
}

std::uint32_t ReadPciId(const Field& field, std::string_view text) {
  const std::string_view digits = text.starts_with("0x") || text.starts_with("0X") ? text.substr(2) : "";
  std::uint32_t id = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), id, 16);
  if (error != std::errc() || end != digits.end()) {
    field.Error(Quote(text) + " is not a PCI ID", "write the device and then the vendor, as in \"0x20B010DE\"");
  }
  return id;
}

std::optional<bool> ReadPacksReplicas(const Field& field) {
  const std::optional<std::size_t> choice = StatedChoice(field, {"distributed", "packed"});
  return choice ? std::optional(choice == 1U) : std::nullopt;
}

std::optional<MigStrategy> ReadMigStrategy(const Field& field) {
  constexpr std::array kStrategies{MigStrategy::kNone, MigStrategy::kSingle, MigStrategy::kMixed};
  const std::optional<std::size_t> choice = StatedChoice(field, {"none", "single", "mixed"});
  return choice ? std::optional(kStrategies.at(*choice)) : std::nullopt;
}

MigConfig ReadMigConfig(const Field& field) {
  if (field.IsList()) return {.name = "custom", .entries = ReadMigEntries(field)};
  if (!field.IsText() || !IsStated(field)) {
    field.Error("must be a name or a list of mig-parted entries", "write it as in migConfig: all-1g.10gb");
    return {};
  }
  return {.name = std::string(OptionalName(field, NameForm::kLabelValue))};
}

MigConfigs ReadMigPartedFile(const Field& file) {
  file.RefuseKeysBut({"version", "mig-configs"});
  std::ignore = file.Required("version", "v1").Choice({"v1"});
  MigConfigs configs;
  for (const Field& config : file["mig-configs"].Entries()) configs.emplace(config.Key(), ReadMigEntries(config));
  return configs;
}

GpuSharing ReadSharing(const Field& sharing) {
  const Field slicing = AnyCase(sharing, "timeSlicing");
  const Field mps = AnyCase(sharing, "mps");
  const bool is_mps = static_cast<bool>(mps);
  const Field block = is_mps ? mps : slicing;
  if (!block) return {};
  if (is_mps && slicing) slicing.Warn("timeSlicing has no effect beside mps");
  DoubtNvidiaKeysBut(block, {"renameByDefault", "failRequestsGreaterThanOne", "resources"}, kDevicePlugin);
  GpuSharing read{.way = is_mps ? GpuSharing::Way::kMps : GpuSharing::Way::kTimeSlicing,
                  .rename_by_default = block["renameByDefault"].Boolean().value_or(false),
                  .fail_requests_greater_than_one = block["failRequestsGreaterThanOne"].Boolean()};
  for (const Field& resource : block["resources"].Items()) read.resources.push_back(ReadReplicated(resource));
  return read;
}

bool IsPluginConfig(const Field& file) {
  const Field sharing = AnyCase(file, "sharing");
  if (file["timeSlicing"] || (sharing.IsMap() && (AnyCase(sharing, "timeSlicing") || AnyCase(sharing, "mps")))) {
    return true;
  }
  if (QuietText(file["version"]) != "v1") return false;
  if (file.Entries().size() == 1 || sharing.IsMap()) return true;
  const Field flags = file["flags"];
  if (flags.IsMap() && (flags["plugin"] || flags["gfd"])) return true;
  const std::string text = ascii::Lowercase(file.ToJson());
  constexpr auto kWords = std::to_array<std::string_view>(
      {"\"timeslicing\"", "\"migstrategy\"", "\"renamebydefault\"", "\"failrequestsgreaterthanone\"",
       "\"failoniniterror\"", "\"nvidiadriverroot\"", "\"shareddevicesallocationpolicy\"", "\"name\":\"nvidia.com/"});
  return std::ranges::any_of(kWords, [&text](std::string_view word) { return text.find(word) != std::string::npos; });
}

NvidiaPluginConfig ReadPluginConfig(const Field& file) {
  const Field flags = AnyCase(file, "flags");
  const Field plugin = AnyCase(flags, "plugin");
  const Field sharing = AnyCase(file, "sharing");
  DoubtKeysInAnyCaseBut(file, {"version", "flags", "resources", "sharing", "imex"});
  DoubtKeysInAnyCaseBut(
      flags, {"migStrategy", "failOnInitError", "mpsRoot", "nvidiaDriverRoot", "nvidiaDevRoot", "gdrcopyEnabled",
              "gdsEnabled", "mofedEnabled", "useNodeFeatureAPI", "deviceDiscoveryStrategy", "plugin", "gfd"});
  DoubtKeysInAnyCaseBut(plugin, {"passDeviceSpecs", "deviceListStrategy", "deviceIDStrategy", "cdiAnnotationPrefix",
                                 "nvidiaCTKPath", "containerDriverRoot", "sharedDevicesAllocationPolicy"});
  DoubtKeysInAnyCaseBut(AnyCase(flags, "gfd"),
                        {"oneshot", "noTimestamp", "sleepInterval", "outputFile", "machineTypeFile"});
  DoubtKeysInAnyCaseBut(AnyCase(file, "imex"), {"channelIDs", "required"});
  DoubtKeysInAnyCaseBut(sharing, {"timeSlicing", "mps"});
  std::ignore = file["version"].Choice({"v1"});
  if (file["resources"]) {
    file["resources"].Warn(
        "the device plugin ignores `resources` here: GPUs keep their names, and replicas belong under `sharing`");
  }
  return {.mig_strategy = ReadMigStrategy(AnyCase(flags, "migStrategy")),
          .sharing = ReadSharing(sharing),
          .packs_replicas = ReadPacksReplicas(AnyCase(plugin, "sharedDevicesAllocationPolicy")).value_or(false)};
}

bool IsDriverVersion(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789.") == std::string_view::npos && !text.starts_with('.') &&
         !text.ends_with('.') && text.find("..") == std::string_view::npos;
}

}  // namespace fakefleet
