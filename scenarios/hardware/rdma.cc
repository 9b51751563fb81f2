#include "scenarios/hardware/rdma.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string>
#include <string_view>

#include "scenarios/kube/fields.h"

namespace fakefleet {
namespace {

// Every ID is a device to keep track of. Real configurations stop near 1,000.
constexpr std::int64_t kMostSharedIds = 100'000;

// A map as Go's JSON decoder sees it: keys match in any case, and unknown ones do not stop it.
class GoStruct {
 public:
  GoStruct(const Field& field, std::initializer_list<std::string_view> keys)
      : field_(field), entries_(field.Entries()) {
    std::vector<std::string_view> known(keys);
    for (const Field& entry : entries_) {
      const auto is_its_key = [&](std::string_view key) { return SameKey(key, entry.Key()); };
      if (std::ranges::any_of(keys, is_its_key)) known.push_back(entry.Key());
    }
    if (field.IsMap()) field.DoubtKeysBut(known);
  }

  Field operator[](std::string_view key) const {
    const auto found =
        std::find_if(entries_.rbegin(), entries_.rend(), [&](const Field& entry) { return SameKey(key, entry.Key()); });
    return found == entries_.rend() ? field_[key] : *found;
  }

 private:
  static bool SameKey(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b,
                              [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
  }

  Field field_;
  std::vector<Field> entries_;
};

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
  const GoStruct entry(item, {"resourceName", "resourcePrefix", "rdmaHcaMax", "devices", "selectors"});
  const GoStruct selectors(entry["selectors"], {"vendors", "deviceIDs", "drivers", "ifNames", "linkTypes"});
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
  const GoStruct root(field, {"periodicUpdateInterval", "configList"});
  RdmaSharedConfig config;
  config.update_interval_s =
      root["periodicUpdateInterval"].Integer(kMinInt64, kMaxInt64).value_or(config.update_interval_s);
  for (const Field& item : root["configList"].Items()) config.pools.push_back(ReadSharedPool(item));
  return config;
}

bool AsksForAbsentFeature(const GoStruct& selectors) {
  bool asks = false;
  for (const std::string_view key : {"ddpProfiles", "pKeys", "acpiIndexes", "auxTypes", "vdpaType"}) {
    const Field field = selectors[key];
    if (field.IsList() ? field.Items().empty() : TextOrEmpty(field).empty()) continue;
    field.Warn(fmt::format("the selector {} is not modelled, so it matches no device", key));
    asks = true;
  }
  return asks;
}

SriovConfig::Selectors ReadSriovSelectors(const Field& field) {
  const GoStruct selectors(
      field, {"vendors", "devices", "drivers", "pfNames", "rootDevices", "pciAddresses", "linkTypes", "isRdma",
              "needVhostNet", "ddpProfiles", "pKeys", "acpiIndexes", "auxTypes", "vdpaType"});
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
  const GoStruct entry(
      item, {"resourceName", "resourcePrefix", "deviceType", "excludeTopology", "selectors", "additionalInfo"});
  SriovConfig::Pool pool{.name = std::string(TextOrEmpty(entry["resourceName"])),
                         .exclude_topology = entry["excludeTopology"].Boolean().value_or(false)};
  ReadIfStated(entry["resourcePrefix"], pool.prefix);
  ReadIfStated(entry["deviceType"], pool.device_type);
  if (pool.device_type == "accelerator" || pool.device_type == "auxNetDevice") {
    entry["deviceType"].Warn("accelerators and auxiliary network devices are not modelled, so their pools are empty");
  }
  const Field selectors = entry["selectors"];
  for (const Field& one : selectors.IsList() ? selectors.Items() : std::vector{selectors}) {
    pool.selectors.push_back(ReadSriovSelectors(one));
  }
  return pool;
}

SriovConfig ReadSriovMap(const Field& field) {
  const GoStruct root(field, {"resourceList"});
  SriovConfig config;
  for (const Field& item : root["resourceList"].Items()) config.pools.push_back(ReadSriovPool(item));
  return config;
}

}  // namespace

RdmaSharedConfig ReadRdmaSharedConfig(const Field& field) { return ReadMapOrJson(field, ReadSharedMap); }

SriovConfig ReadSriovConfig(const Field& field) { return ReadMapOrJson(field, ReadSriovMap); }

}  // namespace fakefleet
