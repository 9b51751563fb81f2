#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/hardware/hardware.h"
#include "models/hardware/network.h"
#include "scenarios/document/field.h"

// The readers of NICs, of their device plugins' files and of the operators that deploy those.
namespace fakefleet {

// A NIC's PCI bus has room for 256 functions.
inline constexpr std::int64_t kMostVfs = 255;

// A pool's `nics`.
std::vector<Nic> ReadNics(const Field& field);

// Whether a file is the plugin's config.json, even with the key of its list misspelt or in another case.
bool IsRdmaSharedConfig(const Field& file);
bool IsSriovConfig(const Field& file);

// Each plugin's config.json, as a map or as a string of JSON. Values that the plugin would refuse are kept, so that it
// can refuse them on the node.
RdmaSharedConfig ReadRdmaSharedConfig(const Field& field);
SriovConfig ReadSriovConfig(const Field& field);

// What the Network Operator's NicClusterPolicy deploys.
struct NicClusterPolicy {
  std::optional<RdmaSharedConfig> rdma_shared;
  std::optional<SriovConfig> sriov;
};

NicClusterPolicy ReadNicClusterPolicy(const Field& spec);

// The SriovNetworkNodePolicy objects of the input. They make VFs, and configure the plugin that offers them.
class SriovNodePolicies {
 public:
  void Read(const Field& object);

  // Changes the NICs and the plugin of a pool that has these labels, beside NFD's.
  void Apply(const Field& pool, Labels labels, Hardware& hardware) const;

 private:
  struct Policy {
    std::string name, prefix, resource;
    Labels node_selector;
    std::string vendor, device;         // Empty: any.
    std::vector<std::string> pf_names;  // Each NAME or NAME#FIRST-LAST.
    std::optional<LinkType> link_type;
    std::int32_t priority = 0, vfs = 0;
    bool is_rdma = false, exclude_topology = false;

    [[nodiscard]] bool Selects(const Nic& nic) const;
    [[nodiscard]] bool TakesRangeOf(const Nic& nic) const;
    void AddTo(const Nic& nic, std::vector<SriovConfig::Pool>& pools) const;
  };

  std::vector<Policy> policies_;  // In the operator's order, in which the last wins.
};

}  // namespace fakefleet
