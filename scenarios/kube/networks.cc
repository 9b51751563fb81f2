#include "scenarios/kube/networks.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "models/hardware/hardware.h"
#include "scenarios/kube/fields.h"
#include "scenarios/kube/metadata.h"
#include "scenarios/kube/names.h"
#include "scenarios/kube/pods/network_use.h"

namespace fakefleet {
namespace {

// Whether each resource that a plugin's configuration names gives RDMA.
using ConfiguredResources = std::map<std::string, bool, std::less<>>;

ConfiguredResources ResourcesOf(std::span<const NodeGroup> groups) {
  ConfiguredResources resources;
  for (const NodeGroup& group : groups) {
    if (!group.hardware) continue;
    if (const auto& shared = group.hardware->rdma_shared) {
      for (const auto& pool : shared->pools) resources[pool.prefix + '/' + pool.name] = true;
    }
    if (const auto& sriov = group.hardware->sriov) {
      for (const auto& pool : sriov->pools) {
        resources[pool.prefix + '/' + pool.name] |=
            std::ranges::any_of(pool.selectors, &SriovConfig::Selectors::is_rdma);
      }
    }
  }
  return resources;
}

template <typename Predicate>
bool AsksFor(const Container& container, const Predicate& is_wanted) {
  return std::ranges::any_of(container.requests,
                             [&](const auto& request) { return request.second.value > 0 && is_wanted(request.first); });
}

// Operators add a prefix of their own choosing to a resource that is named without one.
bool AsksForResource(const PodTemplate& pod, const std::string& resource) {
  return std::ranges::any_of(pod.containers, [&](const Container& container) {
    return AsksFor(container,
                   [&](std::string_view name) { return name == resource || name.ends_with('/' + resource); });
  });
}

std::string ReadNetworkName(const Field& object) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  CheckMetadataKeys(object["metadata"]);
  return ReadName(object);
}

}  // namespace

void Networks::ReadDefinition(const Field& object) {
  const Field metadata = object["metadata"];
  resources_.insert_or_assign(fmt::format("{}/{}", ReadNamespace(metadata), ReadNetworkName(object)),
                              TextOrEmpty(metadata["annotations"]["k8s.v1.cni.cncf.io/resourceName"]));
}

void Networks::ReadOperatorNetwork(const Field& object) { ReadGenerator(object, "default"); }

void Networks::ReadSriovNetwork(const Field& object) { ReadGenerator(object, ReadNamespace(object["metadata"])); }

// A dump also holds the definition that was generated, which knows the resource's full name and so prevails.
void Networks::ReadGenerator(const Field& object, const std::string& default_namespace) {
  const Field spec = object["spec"];
  const std::string_view stated = OptionalName(spec["networkNamespace"], NameForm::kDnsLabel);
  resources_.try_emplace(fmt::format("{}/{}", stated.empty() ? default_namespace : stated, ReadNetworkName(object)),
                         TextOrEmpty(spec["resourceName"]));
}

void Networks::CheckNamedNetworks(const PodDraft& draft, bool asks_for_rdma, Diagnostics& diagnostics) const {
  const Location& place = draft.network->annotation_place;
  for (const std::string& network : draft.network->networks) {
    const auto found = resources_.find(network);
    if (found == resources_.end() && !resources_.empty()) {
      diagnostics.Warn(place, fmt::format("the input defines no network {}, and without it a real pod would not start; "
                                          "define it, or name another, such as {}",
                                          network, resources_.begin()->first));
    }
    if (found != resources_.end() && !found->second.empty() && !AsksForResource(*draft.pod, found->second)) {
      diagnostics.Warn(place, fmt::format("the pod names the network {} but does not ask for its RDMA resource {}; add "
                                          "that to a container's limits, as no webhook does so here",
                                          network, found->second));
    } else if (!asks_for_rdma) {
      diagnostics.Warn(place, fmt::format("the pod names the network {} but asks for no RDMA resource, so it gets an "
                                          "interface and no RDMA device; add one to a container's limits",
                                          network));
    }
  }
}

void Networks::Check(std::span<const PodDraft> drafts, std::span<const NodeGroup> groups,
                     Diagnostics& diagnostics) const {
  const ConfiguredResources configured = ResourcesOf(groups);
  const auto gives_rdma = [&](std::string_view name) {
    const auto found = configured.find(name);
    return found == configured.end() ? IsRdmaResource(name) : found->second;
  };
  for (const PodDraft& draft : drafts) {
    if (!draft.network || draft.finished) continue;
    const NetworkUse& use = *draft.network;
    bool asks_for_rdma = false;
    bool lacks_lock = !use.networks.empty() && use.locking_containers.empty();
    for (const Container& container : draft.pod->containers) {
      if (!AsksFor(container, gives_rdma)) continue;
      asks_for_rdma = true;
      lacks_lock = lacks_lock || std::ranges::count(use.locking_containers, container.name) == 0;
    }
    CheckNamedNetworks(draft, asks_for_rdma, diagnostics);
    if (!lacks_lock) continue;
    diagnostics.Warn(use.containers_place,
                     "the pod lacks the capability IPC_LOCK, without which RDMA cannot pin memory beyond the memlock "
                     "limit; list it in securityContext.capabilities.add of the container that uses RDMA");
  }
}

}  // namespace fakefleet
