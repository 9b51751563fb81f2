#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "models/scenario/node_group.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

// Whether each resource that a plugin's configuration names gives RDMA.
using RdmaByResource = std::map<std::string, bool, std::less<>>;

// The secondary networks of the input, and what they make of the pods that name them.
class Networks {
 public:
  // A NetworkAttachmentDefinition, a kind from which the Network Operator or the SR-IOV operator makes one, or the
  // SriovOperatorConfig.
  void Read(const Field& object, std::string_view kind);

  // Gives the pods their attachments, and warns of those that could not use RDMA. `groups` have their plugins'
  // configurations, which say what resources give it.
  void Admit(std::span<const PodDraft> drafts, std::span<const NodeGroup> groups, Diagnostics& diagnostics) const;

 private:
  void ReadOperatorNetwork(const Field& object, std::string_view kind);
  void Attach(const NetworkUse& use, const RdmaByResource& configured, PodTemplate& pod) const;

  // By namespace and name. The resource of an SR-IOV operator's network lacks its prefix.
  std::map<std::pair<std::string, std::string>, NetworkAttachment> definitions_;
  bool injects_resources_ = false;
};

}  // namespace fakefleet
