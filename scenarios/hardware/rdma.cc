#include "scenarios/hardware/rdma.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "models/core/nearest.h"
#include "scenarios/hardware/go_keys.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// Every ID is a device to keep track of. Real configurations stop near 1,000.
constexpr std::int64_t kMostSharedIds = 100'000;

// The keys of a plugin's file, at its three levels.
struct GoSchema {
  enum Level : std::uint8_t { kFile, kEntry, kSelectors };
  std::string_view plugin;
  std::array<GoKeys, 3> keys;  // The first of the file's is its list of entries.
};

GoSchema SharedSchema() {
  return {"the RDMA shared device plugin",
          {GoKeys{"configList", "periodicUpdateInterval"},
           GoKeys{"resourceName", "resourcePrefix", "rdmaHcaMax", "devices", "selectors"},
           GoKeys{"vendors", "deviceIDs", "drivers", "ifNames", "linkTypes"}}};
}

GoSchema SriovSchema() {
  return {"the SR-IOV device plugin",
          {GoKeys{"resourceList"},
           GoKeys{"resourceName", "resourcePrefix", "deviceType", "excludeTopology", "selectors", "additionalInfo"},
           GoKeys{"vendors", "devices", "drivers", "pfNames", "rootDevices", "pciAddresses", "linkTypes", "isRdma",
                  "needVhostNet", "ddpProfiles", "pKeys", "acpiIndexes", "vdpaType"}}};
}

std::string AdviceOnIgnoredKey(std::string_view key, const GoSchema& schema, GoSchema::Level level) {
  // The two plugins have different names for this selector, and people carry one over to the other.
  if (level == GoSchema::kSelectors && HasGoKey({"devices", "deviceIDs"}, key)) {
    return fmt::format("its selector for PCI IDs is {}", schema.keys[level][1]);
  }
  if (HasGoKey(schema.keys[GoSchema::kFile], key)) return "move it to the top of the file";
  if (HasGoKey(schema.keys[GoSchema::kSelectors], key)) return "move it under `selectors`";
  if (HasGoKey(schema.keys[GoSchema::kEntry], key)) return "move it beside `resourceName`";
  if (const auto nearest = Nearest(key, schema.keys[level])) return fmt::format("did you mean {}?", Quote(*nearest));
  return fmt::format("here it reads {}", fmt::join(schema.keys[level], ", "));
}

// A map as Go's JSON decoder sees it: keys match in any case, and unknown ones do not stop it.
class GoStruct {
 public:
  GoStruct(const Field& field, const GoSchema& schema, GoSchema::Level level) : field_(field) {
    DoubtIgnoredKeys(field, schema.plugin, schema.keys[level], KeyCase::kAny,
                     [&](std::string_view key) { return AdviceOnIgnoredKey(key, schema, level); });
  }

  Field operator[](std::string_view key) const { return AnyCase(field_, key); }

 private:
  Field field_;
};

bool HasListOfResources(const Field& file, std::string_view name) {
  const auto has_resources = [](const Field& list) {
    return list.IsList() &&
           std::ranges::any_of(list.Items(), [](const Field& item) { return item.IsMap() && item["resourceName"]; });
  };
  return file.IsMap() && std::ranges::any_of(file.Entries(), [&](const Field& entry) {
           return (entry && IsSameGoKey(entry.Key(), name)) ||
                  (IsWithinSlips(entry.Key(), name, 4) && has_resources(entry));
         });
}

template <typename Config>
Config ReadMapOrJson(const Field& field, Config (*read)(const Field&)) {
  if (!field.IsText()) return read(field);
  const std::optional<Document> document = field.Embedded();
  return document ? read(Field(*document, field.diagnostics())) : Config{};
}

void ReadIfStated(const Field& field, std::string& value) {
  if (const std::string_view text = TextOrEmpty(field); !text.empty()) value = text;
}

RdmaSharedConfig::Pool ReadSharedPool(const Field& item) {
  const GoStruct entry(item, SharedSchema(), GoSchema::kEntry);
  const GoStruct selectors(entry["selectors"], SharedSchema(), GoSchema::kSelectors);
  RdmaSharedConfig::Pool pool{.name = std::string(TextOrEmpty(entry["resourceName"])),
                              .hca_max = entry["rdmaHcaMax"].Integer(-kMostSharedIds, kMostSharedIds).value_or(0),
                              .devices = entry["devices"].Texts(),
                              .selectors = {.vendors = selectors["vendors"].Texts(),
                                            .device_ids = selectors["deviceIDs"].Texts(),
                                            .drivers = selectors["drivers"].Texts(),
                                            .if_names = selectors["ifNames"].Texts(),
                                            .link_types = selectors["linkTypes"].Texts()}};
  ReadIfStated(entry["resourcePrefix"], pool.prefix);
  return pool;
}

RdmaSharedConfig ReadSharedMap(const Field& field) {
  const GoStruct root(field, SharedSchema(), GoSchema::kFile);
  RdmaSharedConfig config;
  config.update_interval_s =
      root["periodicUpdateInterval"].Integer(kMinInt64, kMaxInt64).value_or(config.update_interval_s);
  for (const Field& item : root["configList"].Items()) config.pools.push_back(ReadSharedPool(item));
  return config;
}

bool AsksForAbsentFeature(const GoStruct& selectors) {
  bool asks = false;
  for (const std::string_view key : {"ddpProfiles", "pKeys", "acpiIndexes", "vdpaType"}) {
    const Field field = selectors[key];
    if (field.IsList() ? field.Items().empty() : TextOrEmpty(field).empty()) continue;
    field.Warn(fmt::format("the selector {} is not modelled, so it matches no device", key));
    asks = true;
  }
  return asks;
}

SriovConfig::Selectors ReadSriovSelectors(const Field& field) {
  const GoStruct selectors(field, SriovSchema(), GoSchema::kSelectors);
  return {.vendors = selectors["vendors"].Texts(),
          .devices = selectors["devices"].Texts(),
          .drivers = selectors["drivers"].Texts(),
          .pf_names = selectors["pfNames"].Texts(),
          .root_devices = selectors["rootDevices"].Texts(),
          .pci_addresses = selectors["pciAddresses"].Texts(),
          .link_types = selectors["linkTypes"].Texts(),
          .is_rdma = selectors["isRdma"].Boolean().value_or(false),
          .needs_absent_feature = AsksForAbsentFeature(selectors)};
}

SriovConfig::Pool ReadSriovPool(const Field& item) {
  const GoStruct entry(item, SriovSchema(), GoSchema::kEntry);
  SriovConfig::Pool pool{.name = std::string(TextOrEmpty(entry["resourceName"])),
                         .exclude_topology = entry["excludeTopology"].Boolean().value_or(false)};
  ReadIfStated(entry["resourcePrefix"], pool.prefix);
  ReadIfStated(entry["deviceType"], pool.device_type);
  if (pool.device_type == "accelerator" || pool.device_type == "auxNetDevice") {
    entry["deviceType"].Warn("accelerators and auxiliary network devices are not modelled, so their pools are empty");
    return pool;
  }
  const Field selectors = entry["selectors"];
  pool.lacks_selectors = !selectors;
  for (const Field& one : selectors.IsList() ? selectors.Items() : std::vector{selectors}) {
    pool.selectors.push_back(ReadSriovSelectors(one));
  }
  return pool;
}

SriovConfig ReadSriovMap(const Field& field) {
  const GoStruct root(field, SriovSchema(), GoSchema::kFile);
  SriovConfig config;
  for (const Field& item : root["resourceList"].Items()) config.pools.push_back(ReadSriovPool(item));
  return config;
}

}  // namespace

bool IsRdmaSharedConfig(const Field& file) { return HasListOfResources(file, "configList"); }

bool IsSriovConfig(const Field& file) { return HasListOfResources(file, "resourceList"); }

RdmaSharedConfig ReadRdmaSharedConfig(const Field& field) { return ReadMapOrJson(field, ReadSharedMap); }

SriovConfig ReadSriovConfig(const Field& field) { return ReadMapOrJson(field, ReadSriovMap); }

}  // namespace fakefleet
