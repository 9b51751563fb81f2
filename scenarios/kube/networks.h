#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "models/scenario/node_group.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

// The secondary networks of the input. They do not affect placement; they serve to warn of pods that would be placed
// and then fail to use RDMA.
class Networks {
 public:
  // A NetworkAttachmentDefinition.
  void ReadDefinition(const Field& object);
  // The kinds from which the Network Operator makes one: IPoIBNetwork, MacvlanNetwork and HostDeviceNetwork.
  void ReadOperatorNetwork(const Field& object);
  // The same for the SR-IOV operator: SriovNetwork and SriovIBNetwork.
  void ReadSriovNetwork(const Field& object);

  // `groups` have their plugins' configurations, which say what resources give RDMA.
  void Check(std::span<const PodDraft> drafts, std::span<const NodeGroup> groups, Diagnostics& diagnostics) const;

 private:
  void ReadGenerator(const Field& object, const std::string& default_namespace);
  void CheckNamedNetworks(const PodDraft& draft, bool asks_for_rdma, Diagnostics& diagnostics) const;

  // By NAMESPACE/NAME, the resource that the network takes its devices from, if any. It may lack its prefix.
  std::map<std::string, std::string, std::less<>> resources_;
};

}  // namespace fakefleet
