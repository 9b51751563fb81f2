#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "fake_devices/nfd/pci_labels.h"
#include "scenarios/hardware/rdma.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"

namespace fakefleet {
namespace {

// The prefix is a setting of the operator's installation, which shows only in its namespace.
bool IsInstalledByNetworkOperator(std::string_view namespace_name) {
  return namespace_name.ends_with("network-operator") && namespace_name.find("sriov") == std::string_view::npos;
}

// Empty if the policy can be applied.
std::string_view WhyPolicyIsLeftOut(const Field& spec) {
  const Field nics = spec["nicSelector"];
  if (IsStated(spec["vdpaType"])) return "vDPA is not modelled";
  if (spec["nodeSelector"][kHostnameLabel]) return "the nodes of a pool are alike; select them by another label";
  if (!nics["pfNames"].Items().empty()) return {};
  if (!nics["rootDevices"].Items().empty() || IsStated(nics["netFilter"])) {
    return "NICs have no real PCI address or network ID here; select them by pfNames";
  }
  return nics["vendor"] || nics["deviceID"] ? "" : "an empty nicSelector selects no NIC";
}

}  // namespace

void SriovNodePolicies::Read(const Field& object) {
  const Field spec = object["spec"];
  const Field nics = spec["nicSelector"];
  spec.DoubtKeysBut({"resourceName", "nodeSelector", "priority", "mtu", "numVfs", "nicSelector", "deviceType", "isRdma",
                     "needVhostNet", "linkType", "eSwitchMode", "vdpaType", "excludeTopology", "externallyManaged",
                     "bridge"});
  nics.DoubtKeysBut({"vendor", "deviceID", "rootDevices", "pfNames", "netFilter"});
  std::string name = ReadName(object);
  const std::string_view why = name == "default" ? "the operator ignores that name" : WhyPolicyIsLeftOut(spec);
  if (!why.empty()) return spec.Warn(fmt::format("the SriovNetworkNodePolicy {} is left out: {}", name, why));

  const std::string namespace_name = ReadNamespace(object["metadata"]);
  Policy policy{.name = std::move(name),
                .prefix = IsInstalledByNetworkOperator(namespace_name) ? "nvidia.com" : "openshift.io",
                .resource = std::string(RequiredText(spec, "resourceName", "rail0")),
                .node_selector = ReadLabels(spec["nodeSelector"]),
                .vendor = std::string(TextOrEmpty(nics["vendor"])),
                .device = std::string(TextOrEmpty(nics["deviceID"])),
                .pf_names = nics["pfNames"].Texts(),
                .priority = ReadInt32(spec["priority"], 0, 99).value_or(0),
                .vfs = ReadInt32(spec.Required("numVfs", "8"), 0, kMostVfs).value_or(0),
                .is_rdma = spec["isRdma"].Boolean().value_or(false),
                .exclude_topology = spec["excludeTopology"].Boolean().value_or(false)};
  if (const auto type = StatedChoice(spec["linkType"], {"ib", "IB", "eth", "ETH"})) {
    policy.link_type = *type < 2 ? LinkType::kInfiniBand : LinkType::kEthernet;
  }
  spec["resourceName"].Warn(
      fmt::format("in the namespace {}, the SR-IOV operator is taken to give its resources the prefix {}",
                  namespace_name, policy.prefix));
  std::erase_if(policies_, [&](const Policy& earlier) { return earlier.name == policy.name; });
  policies_.push_back(std::move(policy));
  std::ranges::sort(policies_, {}, [](const Policy& each) { return std::tuple(-each.priority, each.name); });
}

bool SriovNodePolicies::Policy::TakesRangeOf(const Nic& nic) const {
  return std::ranges::any_of(pf_names, [&](const std::string& entry) { return entry.starts_with(nic.name + '#'); });
}

bool SriovNodePolicies::Policy::Selects(const Nic& nic) const {
  return (vendor.empty() || vendor == nic.vendor) && (device.empty() || device == nic.device) &&
         (pf_names.empty() || std::ranges::count(pf_names, nic.name) > 0 || TakesRangeOf(nic));
}

// Policies of one resource share one entry, with one map of selectors.
void SriovNodePolicies::Policy::AddTo(const Nic& nic, std::vector<SriovConfig::Pool>& pools) const {
  auto pool = std::ranges::find(pools, resource, &SriovConfig::Pool::name);
  if (pool == pools.end()) {
    pool = pools.insert(pool, {.name = resource, .prefix = prefix, .selectors = {{.is_rdma = is_rdma}}});
  }
  pool->exclude_topology = exclude_topology;
  SriovConfig::Selectors& selectors = pool->selectors.front();
  if (!vendor.empty()) AddIfAbsent(vendor, selectors.vendors);
  if (!device.empty()) AddIfAbsent(vfs > 0 ? nic.vf_device : device, selectors.devices);
  if (link_type) AddIfAbsent(Name(*link_type), selectors.link_types);
  for (const std::string& entry : pf_names) AddIfAbsent(entry, selectors.pf_names);
}

void SriovNodePolicies::Apply(const Field& pool, Labels labels, Hardware& hardware) const {
  if (policies_.empty() || hardware.nics.empty()) return;
  // A NIC is capable of VFs before it has any.
  Hardware capable = hardware;
  for (Nic& nic : capable.nics) nic.vfs = 1;
  labels.merge(OfferNfd(capable).labels);

  std::vector<SriovConfig::Pool> offered;
  std::map<const Nic*, const Policy*> last_applied;
  for (const Policy& policy : policies_) {
    if (!std::ranges::includes(labels, policy.node_selector)) continue;
    for (Nic& nic : hardware.nics) {
      if (!policy.Selects(nic)) continue;
      policy.AddTo(nic, offered);
      if (policy.vfs == 0) continue;
      const Policy* const earlier = std::exchange(last_applied[&nic], &policy);
      const bool shares = earlier != nullptr && (earlier->priority == policy.priority ||
                                                 (earlier->TakesRangeOf(nic) && policy.TakesRangeOf(nic)));
      nic.vfs = std::max(policy.vfs, shares ? nic.vfs : 0);
      nic.link_type = policy.link_type.value_or(nic.link_type);
    }
  }
  if (offered.empty()) {
    return pool["name"].Warn(
        "no SriovNetworkNodePolicy selects a NIC of this pool; compare nodeSelector with its labels, and nicSelector "
        "with its nics");
  }
  // A dump also has the plugin's file that the operator wrote, which lacks the prefix.
  std::vector<SriovConfig::Pool>& pools = (hardware.sriov ? *hardware.sriov : hardware.sriov.emplace()).pools;
  std::erase_if(pools, [&](const SriovConfig::Pool& each) {
    return std::ranges::count(offered, each.name, &SriovConfig::Pool::name) > 0;
  });
  pools.insert(pools.begin(), offered.begin(), offered.end());
}

}  // namespace fakefleet
