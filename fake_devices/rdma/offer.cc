#include "fake_devices/rdma/offer.h"

#include <algorithm>

#include "fake_devices/rdma/common.h"
#include "models/core/ascii.h"

namespace fakefleet {
namespace {

// No plugin says what the units of a plain count are. Under the shared plugin's names each is a ticket to all NICs.
// Otherwise they are exclusive, as EFA's are, and the NICs are dealt among them.
NicSet NicsBehindCount(const Machine& machine, const Device& device) {
  const auto unit = ascii::ParseInteger<std::size_t>(device.name);
  if (!unit || device.resource.starts_with("rdma/") || device.resource.find("shared") != std::string::npos) {
    return AllNics();
  }
  NicSet behind;
  const std::size_t nics = machine.hardware().nics.size();
  if (nics == 0) return behind.set(*unit % behind.size());
  const auto units = static_cast<std::size_t>(AmountOf(machine.node().capacity, device.resource).value);
  const std::size_t hands = units == 0 ? nics : std::min(units, nics);
  for (std::size_t nic = *unit % hands; nic < nics; nic += hands) behind.set(nic);
  return behind;
}

}  // namespace

NicSet NicsBehind(const Machine& machine, const Device& device) {
  const Hardware& hardware = machine.hardware();
  NicSet behind;
  for (std::size_t i = 0; i < hardware.nics.size(); ++i) {
    const Nic& nic = hardware.nics[i];
    behind[i] =
        device.card.empty()
            ? hardware.rdma_shared && rdma::RdmaResources(*hardware.rdma_shared, {&nic, 1}).contains(device.resource)
            : device.card == nic.name;
  }
  return behind.any() ? behind : NicsBehindCount(machine, device);
}

std::set<std::string> RdmaResourcesOf(const Hardware& hardware) {
  std::set<std::string> resources;
  if (hardware.rdma_shared) resources = rdma::RdmaResources(*hardware.rdma_shared, hardware.nics);
  if (hardware.sriov) resources.merge(rdma::RdmaResources(*hardware.sriov, hardware.nics));
  return resources;
}

}  // namespace fakefleet
