#include "scenarios/hardware/intel.h"

#include <filesystem>
#include <functional>

#include "fake_devices/intel/gpu_plugin.h"
#include "fake_devices/intel/labels.h"
#include "fake_devices/intel/scan.h"
#include "scenarios/document/read.h"
#include "scenarios/hardware/go_keys.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;

// Together they keep a node's memory within kLargestAmount.
constexpr std::int64_t kMostTiles = 64;
constexpr std::int64_t kMostMemoryPerTile = std::int64_t{1} << 40;
constexpr std::size_t kLongestSpec = 1U << 20U;

std::optional<FakedevSpec> ReadFakedev(const Field& field) {
  const std::size_t errors = field.diagnostics().error_count();
  DoubtIgnoredKeys(field, "gpu_fakedev",
                   {"Info", "DevCount", "TilesPerDev", "DevMemSize", "DevsPerNode", "VfsPerPf", "Capabilities"});
  const auto count = [&field](std::string_view key, std::int64_t min, std::int64_t max) {
    return ReadInt32(AnyCase(field, key), min, max).value_or(0);
  };
  FakedevSpec spec{.dev_count = count("DevCount", kMinInt32, kMaxInt32),
                   .tiles_per_dev = count("TilesPerDev", 0, kMostTiles),
                   .devs_per_node = count("DevsPerNode", 0, kMaxInt32),
                   .vfs_per_pf = count("VfsPerPf", 0, kMaxInt32 - 1),
                   .dev_mem_size = {AnyCase(field, "DevMemSize").Integer(0, kMostMemoryPerTile).value_or(0)}};
  TextOrEmpty(AnyCase(field, "Info"));  // Only its type matters.
  for (const Field& entry : AnyCase(field, "Capabilities").Entries()) {
    spec.capabilities.emplace(entry.Key(), TextOrEmpty(entry));
  }
  if (field.diagnostics().error_count() > errors) return std::nullopt;
  const std::optional<FakedevRefusal> refusal = CheckFakedev(spec);
  if (!refusal) return spec;
  AnyCase(field, refusal->field).Error(refusal->problem, refusal->fix);
  return std::nullopt;
}

std::optional<IntelGpus> ReadCards(const Field& intel, const fs::path& base_folder, InputLog& log) {
  const Field fakedev = intel["fakedev"];
  const Field prefix = intel["prefix"];
  if (static_cast<bool>(fakedev) == static_cast<bool>(prefix)) {
    intel.Error("needs exactly one of fakedev and prefix",
                "write fakedev: {DevCount: 8}, or prefix: the folder that holds sys and dev");
    return std::nullopt;
  }
  if (fakedev) {
    const std::optional<FakedevSpec> spec =
        fakedev.IsText()
            ? ReadFakedevFile(base_folder / TextOrEmpty(fakedev), fakedev.Locate(), intel.diagnostics(), log)
            : ReadFakedev(fakedev);
    return spec ? std::optional(FakedevGpus(*spec)) : std::nullopt;
  }
  const std::optional<std::string_view> text = prefix.Text();
  if (!text) return std::nullopt;
  const std::string folder = base_folder / *text;
  if (std::error_code error; !text->empty() && fs::is_directory(folder, error)) {
    return ScanIntel(folder, std::bind_front(&InputLog::Note, &log));
  }
  prefix.Error("no such folder: " + Quote(text->empty() ? "" : folder),
               "check the path, or make a tree there with 'fakefleet devices generate'");
  return std::nullopt;
}

std::vector<std::string> ReadDeviceIds(const Field& list) {
  std::vector<std::string> ids;
  for (const Field& item : list.Items()) {
    ids.emplace_back(item.Scalar().value_or(""));
    if (!IsPciDeviceId(ids.back())) item.Error(Quote(ids.back()) + " is no PCI device ID", "write it as \"0x56c0\"");
  }
  return ids;
}

// Stated fields win, one by one.
IntelPluginFlags ReadFlags(const Field& intel, IntelPluginFlags flags) {
  if (const auto policy = intel["allocationPolicy"].Choice({"none", "balanced", "packed"})) {
    flags.allocation_policy = static_cast<IntelAllocationPolicy>(*policy);
  }
  if (const auto mode = intel["monitoringMode"].Choice({"single", "split"})) {
    flags.monitoring_mode = static_cast<IntelMonitoringMode>(*mode);
  }
  flags.shared_dev_num =
      ReadInt32(intel["sharedDevNum"], -kMostIntelShares, kMostIntelShares).value_or(flags.shared_dev_num);
  flags.enable_monitoring = intel["enableMonitoring"].Boolean().value_or(flags.enable_monitoring);
  flags.resource_manager = intel["resourceManager"].Boolean().value_or(flags.resource_manager);
  if (intel["allowIDs"] || intel["denyIDs"]) {
    flags.allow_ids = ReadDeviceIds(intel["allowIDs"]);
    flags.deny_ids = ReadDeviceIds(intel["denyIDs"]);
  }
  return flags;
}

}  // namespace

std::optional<IntelGpus> ReadIntel(const Field& intel, const std::string& base_folder, InputLog& log,
                                   std::optional<IntelGpus> gpus, const std::vector<IntelDeployment>& deployments) {
  intel.RefuseKeysBut({"fakedev", "prefix", "sharedDevNum", "allocationPolicy", "enableMonitoring", "monitoringMode",
                       "resourceManager", "allowIDs", "denyIDs"});
  if (intel ? !intel.IsMap() : !gpus) return std::nullopt;
  IntelPluginFlags flags = ReadFlags(intel, gpus ? gpus->flags : IntelPluginFlags{});
  if (!gpus || intel["fakedev"] || intel["prefix"]) gpus = ReadCards(intel, base_folder, log);
  if (!gpus) return std::nullopt;
  gpus->flags = std::move(flags);
  gpus->deployments = deployments;
  for (IntelDeployment& each : gpus->deployments) each.flags = ReadFlags(intel, each.flags);
  return gpus;
}

std::optional<FakedevSpec> ReadFakedevFile(const std::string& path, const Location& named_at, Diagnostics& diagnostics,
                                           InputLog& log) {
  const std::optional<std::string> text = ReadSmallFile(path, kLongestSpec, log);
  if (!text) {
    diagnostics.Error(named_at, "cannot read a gpu_fakedev spec from " + Quote(path),
                      "name a JSON file of less than 1 MiB, and check its permissions");
    return std::nullopt;
  }
  diagnostics.NoteFile(path);
  const std::optional<Document> document = ParseDocument(*text, {.file = path, .line = 1}, diagnostics);
  return document ? ReadFakedev(Field(*document, diagnostics)) : std::nullopt;
}

}  // namespace fakefleet
