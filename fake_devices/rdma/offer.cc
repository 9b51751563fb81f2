#include "fake_devices/rdma/offer.h"

#include "fake_devices/rdma/common.h"

namespace fakefleet {

std::set<std::string> RdmaResourcesOf(const Hardware& hardware) {
  std::set<std::string> resources;
  if (hardware.rdma_shared) resources = rdma::RdmaResources(*hardware.rdma_shared, hardware.nics);
  if (hardware.sriov) resources.merge(rdma::RdmaResources(*hardware.sriov, hardware.nics));
  return resources;
}

}  // namespace fakefleet
