#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/hardware/daemon.h"

namespace fakefleet {

enum class LinkType : std::uint8_t { kInfiniBand, kEthernet };

// As Linux spells it: infiniband or ether.
std::string_view Name(LinkType type);

// An RDMA-capable adapter.
struct Nic {
  std::string name;
  std::string vendor = "15b3", device = "101b", driver = "mlx5_core";
  LinkType link_type = LinkType::kInfiniBand;
  double gbps = 100;
  std::int32_t vfs = 0;
  std::string vf_device = "101c";
};

// The config.json of the RDMA shared device plugin, as written: the plugin itself validates it.
struct RdmaSharedConfig {
  // Any value of a list must match, in every list that has one.
  struct Selectors {
    std::vector<std::string> vendors, device_ids, drivers, if_names, link_types;
    bool operator==(const Selectors&) const = default;
  };
  struct Pool {
    std::string name, prefix = "rdma";
    std::int64_t hca_max = 0;
    std::vector<std::string> devices;  // The old spelling of if_names.
    Selectors selectors;
  };

  std::vector<Pool> pools;
  std::int64_t update_interval_s = 60;
  std::optional<DaemonReach> operands;  // Absent unless it comes from a NicClusterPolicy.
};

// The same for the SR-IOV network device plugin.
struct SriovConfig {
  struct Selectors {
    std::vector<std::string> vendors, devices, drivers, pf_names, root_devices, pci_addresses, link_types;
    bool is_rdma = false;
    bool needs_absent_feature = false;  // Such as vDPA or a DDP profile, which no Nic has.
  };
  struct Pool {
    std::string name, prefix = "intel.com", device_type = "netDevice";
    bool exclude_topology = false;
    std::vector<Selectors> selectors;  // A device may match any one.
    bool lacks_selectors = false;      // Not even an empty map.
  };

  std::vector<Pool> pools;
  std::optional<DaemonReach> operands;
};

// A guess from the name alone at whether a resource gives RDMA, for nodes whose plugins are unknown.
bool IsRdmaResource(std::string_view name);

}  // namespace fakefleet
