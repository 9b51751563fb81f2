#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "models/kube/pod.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// What a pod says that bears on RDMA, beyond its requests.
struct NetworkUse {
  std::vector<std::string> networks;            // NAMESPACE/NAME, from Multus's annotation.
  std::vector<std::string> locking_containers;  // Those that may pin memory.
  Location annotation_place, containers_place;
};

// `holder` has the pod's metadata and spec. Null for the many pods that name no network and ask for no device that
// could be a NIC.
std::shared_ptr<const NetworkUse> ReadNetworkUse(const Field& holder, std::string_view namespace_name,
                                                 const PodTemplate& pod);

}  // namespace fakefleet
