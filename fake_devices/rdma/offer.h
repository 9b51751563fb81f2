#pragma once

#include <set>
#include <span>
#include <string>

#include "fake_devices/machine.h"
#include "fake_devices/pcie/pcie_tree.h"
#include "fake_devices/plugin.h"
#include "models/hardware/hardware.h"
#include "models/throughput/links.h"

namespace fakefleet {

// What the RDMA shared device plugin advertises on a node with these NICs.
Offer OfferRdmaShared(const RdmaSharedConfig& config, std::span<const Nic> nics, const NodeTemplate& node);

// The same for the SR-IOV network device plugin.
Offer OfferSriov(const SriovConfig& config, std::span<const Nic> nics, const PcieTree& tree, const NodeTemplate& node);

// The resources through which a pod gets RDMA on this hardware, wherever its two plugins run.
std::set<std::string> RdmaResourcesOf(const Hardware& hardware);

// The NICs that a container can use by holding this device of an RDMA resource.
NicSet NicsBehind(const Machine& machine, const Device& device);

}  // namespace fakefleet
