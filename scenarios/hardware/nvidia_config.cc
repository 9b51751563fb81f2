#include "scenarios/hardware/nvidia_config.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <system_error>

#include "scenarios/kube/fields.h"
#include "scenarios/kube/names.h"
#include "scenarios/scenario/limits.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::int64_t kMostInstances = 64;
constexpr std::int64_t kMostReplicas = 10'000;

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

std::vector<std::uint32_t> ReadDeviceFilter(const Field& filter) {
  std::vector<std::uint32_t> ids;
  for (const Field& item : filter.IsList() ? filter.Items() : std::vector{filter}) {
    const std::string_view text = item.Scalar().value_or("");
    if (text.empty()) continue;
    const std::string_view digits = text.starts_with("0x") || text.starts_with("0X") ? text.substr(2) : "";
    std::uint32_t id = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), id, 16);
    if (error != std::errc() || end != digits.end()) {
      item.Error(Quote(text) + " is not a PCI ID", "write the device and then the vendor, as in \"0x20B010DE\"");
    }
    ids.push_back(id);
  }
  return ids;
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
  resource.DoubtKeysBut({"name", "replicas", "rename", "devices"});
  for (const std::string_view key : {"rename", "devices"}) {
    if (resource[key]) resource[key].Warn("the device plugin ignores a shared resource's `rename` and `devices`");
  }
  std::string name(RequiredText(resource, "name", "nvidia.com/gpu"));
  if (name.find('/') == std::string::npos) name.insert(0, "nvidia.com/");
  return {.resource = std::move(name),
          .replicas = resource.Required("replicas", "4").Integer(-kMostReplicas, kMostReplicas).value_or(0)};
}

}  // namespace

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
  const bool is_mps = static_cast<bool>(sharing["mps"]);
  const Field block = sharing[is_mps ? "mps" : "timeSlicing"];
  if (!block) return {};
  if (is_mps && sharing["timeSlicing"]) sharing["timeSlicing"].Warn("timeSlicing has no effect beside mps");
  block.DoubtKeysBut({"renameByDefault", "failRequestsGreaterThanOne", "resources"});
  GpuSharing read{.way = is_mps ? GpuSharing::Way::kMps : GpuSharing::Way::kTimeSlicing,
                  .rename_by_default = block["renameByDefault"].Boolean().value_or(false),
                  .fail_requests_greater_than_one = block["failRequestsGreaterThanOne"].Boolean()};
  for (const Field& resource : block["resources"].Items()) read.resources.push_back(ReadReplicated(resource));
  return read;
}

NvidiaPluginConfig ReadPluginConfig(const Field& file) {
  file.DoubtKeysBut({"version", "flags", "resources", "sharing", "imex"});
  std::ignore = file["version"].Choice({"v1"});
  file["sharing"].DoubtKeysBut({"timeSlicing", "mps"});
  if (file["resources"]) file["resources"].Warn("the device plugin ignores `resources`: GPUs keep their usual names");
  const Field flags = file["flags"];
  return {.mig_strategy = ReadMigStrategy(flags["migStrategy"]),
          .sharing = ReadSharing(file["sharing"]),
          .packs_replicas =
              StatedChoice(flags["plugin"]["sharedDevicesAllocationPolicy"], {"distributed", "packed"}) == 1U};
}

bool IsDriverVersion(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789.") == std::string_view::npos && !text.starts_with('.') &&
         !text.ends_with('.') && text.find("..") == std::string_view::npos;
}

}  // namespace fakefleet
