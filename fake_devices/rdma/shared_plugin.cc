#include <fmt/format.h>

#include <utility>

#include "fake_devices/rdma/common.h"
#include "fake_devices/rdma/offer.h"

namespace fakefleet {
namespace {

using SharedPool = RdmaSharedConfig::Pool;
using rdma::Selects;

constexpr std::string_view kSharedPlugin = "rdma-shared-device-plugin";

std::string ResourceOf(const SharedPool& pool) { return fmt::format("{}/{}", pool.prefix, pool.name); }

std::optional<std::string> Refusal(const SharedPool& pool) {
  if (!rdma::IsMadeOf(pool.name, "_")) {
    return fmt::format("resource name \"{}\" contains invalid characters; use letters, digits and _", pool.name);
  }
  if (pool.hca_max < 0) {
    return fmt::format("Invalid value for rdmaHcaMax < 0: {}; state how many pods may share {}", pool.hca_max,
                       pool.name);
  }
  const bool has_selectors = pool.selectors != RdmaSharedConfig::Selectors{};
  if (!has_selectors && pool.devices.empty()) {
    return fmt::format(R"(configuration mismatch. neither "selectors" nor "devices" fields exist; give {} selectors)",
                       pool.name);
  }
  if (has_selectors && !pool.devices.empty()) {
    return fmt::format(R"(configuration mismatch. Cannot specify both "selectors" and "devices" fields; )"
                       "move the devices of {} to selectors.ifNames",
                       pool.name);
  }
  return std::nullopt;
}

// One bad entry stops the whole plugin.
std::optional<std::string> Refusal(const RdmaSharedConfig& config) {
  if (config.update_interval_s < 0) {
    return fmt::format("invalid \"periodicUpdateInterval\" configuration \"{}\"; use 0 or more seconds",
                       config.update_interval_s);
  }
  if (config.pools.empty()) return "no resources configuration found; add an entry to configList";
  std::set<std::string_view> names;
  for (const SharedPool& pool : config.pools) {
    if (auto refusal = Refusal(pool)) return refusal;
    if (!names.insert(pool.name).second) {
      return fmt::format("resource name \"{}\" already exists; rename one, even if the prefixes differ", pool.name);
    }
  }
  return std::nullopt;
}

// As udev names them: the first VF of ens1f0 and of ens1f0np0 is ens1f0v0.
std::string NameOfVf(std::string_view nic, std::int32_t vf) {
  const std::string_view stem = nic.substr(0, nic.find_last_not_of("0123456789") + 1);
  const bool ends_in_port = stem.size() > 3 && stem.size() < nic.size() && stem.ends_with("np");
  return fmt::format("{}v{}", ends_in_port ? stem.substr(0, stem.size() - 2) : nic, vf);
}

// The plugin looks at every PCI function, so a NIC serves the pool if it matches or if one of its VFs does.
bool Serves(const Nic& nic, const SharedPool& pool) {
  const RdmaSharedConfig::Selectors& wanted = pool.selectors;
  if (!Selects(wanted.vendors, nic.vendor) || !Selects(wanted.drivers, nic.driver) ||
      !Selects(wanted.link_types, Name(nic.link_type))) {
    return false;
  }
  const auto matches = [&](std::string_view name, std::string_view device) {
    return Selects(pool.devices, name) && Selects(wanted.if_names, name) && Selects(wanted.device_ids, device);
  };
  bool serves = matches(nic.name, nic.device);
  for (std::int32_t vf = 0; vf < nic.vfs && !serves; ++vf) serves = matches(NameOfVf(nic.name, vf), nic.vf_device);
  return serves;
}

std::vector<const Nic*> Members(const SharedPool& pool, std::span<const Nic> nics) {
  std::vector<const Nic*> members;
  for (const Nic& nic : nics) {
    if (Serves(nic, pool)) members.push_back(&nic);
  }
  return members;
}

std::string WhyEmpty(const SharedPool& pool, std::span<const Nic> nics) {
  if (Members(pool, nics).empty()) {
    return fmt::format("no devices in device pool, creating empty resource server for {}; {}", pool.name,
                       nics.empty()
                           ? "give the node nics"
                           : fmt::format("make its selectors match a NIC, such as {} ({}:{}, {}, {})", nics[0].name,
                                         nics[0].vendor, nics[0].device, nics[0].driver, Name(nics[0].link_type)));
  }
  return fmt::format("{} has no devices, as its rdmaHcaMax is 0; state how many pods may share it", pool.name);
}

// The IDs are tickets to all the pool's adapters at once, so they have no NUMA node.
std::vector<Device> Tickets(const SharedPool& pool, std::span<const Nic> nics) {
  const std::vector<const Nic*> members = Members(pool, nics);
  if (members.empty()) return {};
  std::vector<Device> devices(static_cast<std::size_t>(pool.hca_max),
                              {.resource = ResourceOf(pool), .card = members.size() == 1 ? members[0]->name : ""});
  for (std::size_t id = 0; id < devices.size(); ++id) devices[id].name = fmt::to_string(id);
  return devices;
}

}  // namespace

Offer OfferRdmaShared(const RdmaSharedConfig& config, std::span<const Nic> nics, const NodeTemplate& node) {
  Offer offer;
  if (config.operands && !rdma::OperatorDeploys(kSharedPlugin, *config.operands, nics, node, offer)) return offer;
  if (const auto refusal = Refusal(config)) {
    offer.complaints.push_back(fmt::format("{}: {}", kSharedPlugin, *refusal));
    return offer;
  }
  for (const SharedPool& pool : config.pools) {
    if (auto refusal = rdma::RegistrationRefusal(pool.prefix, pool.name)) {
      offer.complaints.push_back(std::move(*refusal));
    } else if (std::vector<Device> devices = Tickets(pool, nics); !devices.empty()) {
      offer.plugins.push_back(std::make_unique<DevicePlugin>(std::move(devices)));
    } else {
      offer.amounts.emplace(ResourceOf(pool), Amount{});
      offer.complaints.push_back(fmt::format("{}: {}", kSharedPlugin, WhyEmpty(pool, nics)));
    }
  }
  return offer;
}

std::set<std::string> rdma::RdmaResources(const RdmaSharedConfig& config, std::span<const Nic> nics) {
  if (Refusal(config)) return {};
  std::set<std::string> resources;
  for (const SharedPool& pool : config.pools) {
    if (pool.hca_max > 0 && !Members(pool, nics).empty() && !RegistrationRefusal(pool.prefix, pool.name)) {
      resources.insert(ResourceOf(pool));
    }
  }
  return resources;
}

}  // namespace fakefleet
