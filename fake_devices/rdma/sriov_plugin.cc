#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "fake_devices/rdma/common.h"
#include "fake_devices/rdma/offer.h"
#include "models/core/ascii.h"

namespace fakefleet {
namespace {

using SriovPool = SriovConfig::Pool;
using rdma::Selects;

constexpr std::string_view kSriovPlugin = "sriov-network-device-plugin";

// A PCI function that the plugin may hand out: a VF, or a NIC that has none.
struct Function {
  std::size_t nic = 0;
  std::optional<std::int32_t> vf;
};

struct Membership {
  std::vector<Function> functions;
  bool gives_rdma = false;
};

std::string ResourceOf(const SriovPool& pool) { return fmt::format("{}/{}", pool.prefix, pool.name); }

// Each NIC has a bus to itself, where its VFs follow it.
std::string AddressOf(const Function& function) {
  constexpr std::size_t kFirstBus = 0x10;
  const std::int32_t number = function.vf.value_or(-1) + 1;
  return fmt::format("0000:{:02x}:{:02x}.{}", kFirstBus + function.nic, number / 8, number % 8);
}

std::vector<Function> FunctionsOf(std::span<const Nic> nics) {
  std::vector<Function> functions;
  for (std::size_t nic = 0; nic < nics.size(); ++nic) {
    if (nics[nic].vfs == 0) functions.push_back({.nic = nic});
    for (std::int32_t vf = 0; vf < nics[nic].vfs; ++vf) functions.push_back({.nic = nic, .vf = vf});
  }
  return functions;
}

// `ranges` is like 0,2-5. The plugin gives up at the first entry that it cannot parse.
bool InRanges(std::string_view ranges, std::int32_t vf) {
  while (true) {
    const std::string_view entry = ranges.substr(0, ranges.find(','));
    const auto dash = entry.find('-');
    const auto first = ascii::ParseInteger<std::int32_t>(entry.substr(0, dash));
    const auto last =
        dash == std::string_view::npos ? first : ascii::ParseInteger<std::int32_t>(entry.substr(dash + 1));
    if (!first || !last) return false;
    if (*first <= vf && vf <= *last) return true;
    if (entry.size() == ranges.size()) return false;
    ranges.remove_prefix(entry.size() + 1);
  }
}

// For pfNames and rootDevices, whose entries are PARENT or PARENT#RANGES. Only the first entry for a parent counts.
bool SelectsChild(const std::vector<std::string>& selector, std::string_view parent, std::optional<std::int32_t> vf) {
  if (selector.empty()) return true;
  if (!vf) return false;
  for (const std::string_view entry : selector) {
    const auto hash = entry.find('#');
    if (entry.substr(0, hash) == parent) return hash == std::string_view::npos || InRanges(entry.substr(hash + 1), *vf);
  }
  return false;
}

bool Matches(const SriovConfig::Selectors& wanted, const Function& function, const Nic& nic) {
  return !wanted.needs_absent_feature && Selects(wanted.vendors, nic.vendor) &&
         Selects(wanted.devices, function.vf ? nic.vf_device : nic.device) && Selects(wanted.drivers, nic.driver) &&
         Selects(wanted.link_types, Name(nic.link_type)) && Selects(wanted.pci_addresses, AddressOf(function)) &&
         SelectsChild(wanted.pf_names, nic.name, function.vf) &&
         SelectsChild(wanted.root_devices, AddressOf({.nic = function.nic}), function.vf);
}

// For each pool. A function joins only the first one that it matches.
std::vector<Membership> Distribute(const SriovConfig& config, std::span<const Nic> nics) {
  std::vector<Function> unclaimed = FunctionsOf(nics);
  std::vector<Membership> memberships;
  for (const SriovPool& pool : config.pools) {
    Membership& members = memberships.emplace_back();
    if (pool.device_type != "netDevice") continue;
    for (const SriovConfig::Selectors& wanted : pool.selectors) {
      const auto claimed = std::ranges::stable_partition(
          unclaimed, [&](const Function& function) { return !Matches(wanted, function, nics[function.nic]); });
      members.gives_rdma = members.gives_rdma || (wanted.is_rdma && !claimed.empty());
      members.functions.insert(members.functions.end(), claimed.begin(), claimed.end());
      unclaimed.erase(claimed.begin(), claimed.end());
    }
  }
  return memberships;
}

std::optional<std::string> Refusal(const SriovConfig& config) {
  if (config.pools.empty()) return "no resource configuration; add an entry to resourceList";
  std::set<std::string> resources;
  for (const SriovPool& pool : config.pools) {
    if (!rdma::IsMadeOf(pool.name, "_-")) {
      return fmt::format("resource name \"{}\" contains invalid characters; use letters, digits, _ and -", pool.name);
    }
    if (pool.lacks_selectors) {
      return fmt::format("panic: nil pointer dereference; give {} selectors, if only {{}}", pool.name);
    }
    if (!resources.insert(ResourceOf(pool)).second) {
      return fmt::format("resource name \"{}\" already exists; rename one of the two", ResourceOf(pool));
    }
    if (pool.device_type != "netDevice" && pool.device_type != "accelerator" && pool.device_type != "auxNetDevice") {
      return fmt::format("unsupported deviceType: \"{}\"; use netDevice", pool.device_type);
    }
  }
  return std::nullopt;
}

std::string AdviceForEmptyPool(std::span<const Nic> nics) {
  if (nics.empty()) return "give the node nics";
  const Nic& nic = nics.front();
  return fmt::format("make its selectors match what earlier pools leave, such as of {} ({}:{}, {}, at {}, {} VFs)",
                     nic.name, nic.vendor, nic.vfs > 0 ? nic.vf_device : nic.device, nic.driver, AddressOf({}),
                     nic.vfs);
}

std::vector<Device> DevicesOf(const SriovPool& pool, const std::vector<Function>& functions, std::span<const Nic> nics,
                              const PcieTree& tree) {
  std::vector<Device> devices;
  devices.reserve(functions.size());
  for (const Function& function : functions) {
    devices.push_back({.resource = ResourceOf(pool),
                       .name = AddressOf(function),
                       .card = nics[function.nic].name,
                       .numa_node = pool.exclude_topology ? -1 : tree.NumaNodeOfNic(function.nic)});
  }
  return devices;
}

}  // namespace

Offer OfferSriov(const SriovConfig& config, std::span<const Nic> nics, const PcieTree& tree, const NodeTemplate& node) {
  Offer offer;
  if (config.operands && !rdma::OperatorDeploys(kSriovPlugin, *config.operands, nics, node, offer)) return offer;
  if (const auto refusal = Refusal(config)) {
    offer.complaints.push_back(fmt::format("{}: {}", kSriovPlugin, *refusal));
    return offer;
  }
  const std::vector<Membership> memberships = Distribute(config, nics);
  for (std::size_t i = 0; i < memberships.size(); ++i) {
    const SriovPool& pool = config.pools[i];
    if (memberships[i].functions.empty()) {
      offer.complaints.push_back(
          fmt::format("{}: no devices in device pool, skipping creating resource server for {}; {}", kSriovPlugin,
                      pool.name, AdviceForEmptyPool(nics)));
    } else if (auto refusal = rdma::RegistrationRefusal(pool.prefix, pool.name)) {
      offer.complaints.push_back(std::move(*refusal));
    } else {
      offer.plugins.push_back(std::make_unique<DevicePlugin>(DevicesOf(pool, memberships[i].functions, nics, tree)));
    }
  }
  return offer;
}

std::set<std::string> rdma::RdmaResources(const SriovConfig& config, std::span<const Nic> nics) {
  if (Refusal(config)) return {};
  const std::vector<Membership> memberships = Distribute(config, nics);
  std::set<std::string> resources;
  for (std::size_t i = 0; i < memberships.size(); ++i) {
    const SriovPool& pool = config.pools[i];
    if (memberships[i].gives_rdma && !RegistrationRefusal(pool.prefix, pool.name)) resources.insert(ResourceOf(pool));
  }
  return resources;
}

}  // namespace fakefleet
