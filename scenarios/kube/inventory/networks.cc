#include "scenarios/kube/inventory/networks.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "fake_devices/pod_start.h"
#include "models/hardware/hardware.h"
#include "scenarios/document/field.h"
#include "scenarios/document/read.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/names.h"

namespace fakefleet {
namespace {

using CniKind = NetworkAttachment::Kind;

RdmaByResource ResourcesOf(std::span<const NodeGroup> groups) {
  RdmaByResource resources;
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

bool AsksForResource(const PodTemplate& pod, std::string_view resource) {
  return std::ranges::any_of(
      pod.containers, [&](const Container& container) { return AmountOf(container.requests, resource) > Amount{}; });
}

// The SR-IOV operator's prefix is a setting of its installation, which no object shows.
std::string WithPrefix(const std::string& resource, const PodTemplate& pod, const RdmaByResource& configured) {
  if (resource.empty() || resource.find('/') != std::string::npos) return resource;
  const auto is_it = [&](const auto& entry) { return entry.first.ends_with('/' + resource); };
  const Resources asked = TotalRequests(pod);
  if (const auto found = std::ranges::find_if(asked, is_it); found != asked.end()) return found->first;
  const auto found = std::ranges::find_if(configured, is_it);
  return found != configured.end() ? found->first : "openshift.io/" + resource;
}

// A plugin whose configuration names a device needs none from the pod.
CniKind KindOfPlugin(const Field& plugin) {
  if (!plugin.IsMap()) return CniKind::kPlain;
  const auto states = [&](std::string_view key) { return !QuietText(plugin[key]).empty(); };
  const std::string_view type = QuietText(plugin["type"]);
  if (type == "sriov" && !states("deviceID")) return CniKind::kSriov;
  if (type == "ib-sriov" && !states("deviceID")) return CniKind::kIbSriov;
  const bool names_device = states("device") || states("hwaddr") || states("kernelpath") || states("pciBusID");
  return type == "host-device" && !names_device ? CniKind::kHostDevice : CniKind::kPlain;
}

// Of one plugin or a chain. Without a config, Multus uses a file on the node.
CniKind KindOfConfig(const Field& config) {
  if (!IsStated(config)) return CniKind::kPlain;
  Diagnostics mistakes;  // Not the input's: an API server accepts any text here.
  const std::optional<Document> document = ParseDocument(TextOrEmpty(config), {}, mistakes);
  if (!document) {
    config.Warn("this is not JSON, so the network is taken to need no device");
    return CniKind::kPlain;
  }
  const Field root(*document, mistakes);
  for (const Field& plugin : root["plugins"].Items()) {
    if (const CniKind kind = KindOfPlugin(plugin); kind != CniKind::kPlain) return kind;
  }
  return KindOfPlugin(root);
}

// As network-resources-injector does: only what no container asks for, and all in the first.
void InjectResources(PodTemplate& pod) {
  const auto first = std::ranges::find(pod.containers, ContainerKind::kApp, &Container::kind);
  if (first == pod.containers.end()) return;
  Resources missing;
  for (const NetworkAttachment& attachment : pod.attachments) {
    if (IsExtendedResource(attachment.resource) && !AsksForResource(pod, attachment.resource)) {
      missing[attachment.resource] += Amount{1};
    }
  }
  first->requests.merge(missing);
}

// `defined` is null if the input has no network.
void WarnOfNetworks(const PodDraft& draft, bool asks_for_rdma, const NetworkAttachment* defined,
                    Diagnostics& diagnostics) {
  const Location& place = draft.network->annotation_place;
  if (const std::optional<Admission> failure = AttachmentFailure(*draft.pod)) {
    const bool names_undefined =
        std::ranges::count(draft.pod->attachments, CniKind::kUndefined, &NetworkAttachment::kind) > 0;
    const std::string example = names_undefined && defined != nullptr
                                    ? fmt::format(" (it has {}/{})", defined->namespace_name, defined->name)
                                    : "";
    diagnostics.Warn(place, "the pod gets no sandbox: " + failure->advice + example);
    return;
  }
  if (asks_for_rdma) return;
  for (const NetworkAttachment& network : draft.network->networks) {
    diagnostics.Warn(place, fmt::format("the pod names the network {}/{} but asks for no RDMA resource, so it gets an "
                                        "interface and no RDMA device; add one to a container's limits",
                                        network.namespace_name, network.name));
  }
}

}  // namespace

void Networks::Read(const Field& object, std::string_view kind) {
  const Field spec = object["spec"];
  if (kind == "NetworkAttachmentDefinition") {
    const Field metadata = object["metadata"];
    const NetworkAttachment definition{
        .kind = KindOfConfig(spec["config"]),
        .namespace_name = ReadNamespace(metadata),
        .name = ReadCheckedName(object),
        .resource = std::string(TextOrEmpty(metadata["annotations"][kNetworkResourceAnnotation]))};
    definitions_.insert_or_assign({definition.namespace_name, definition.name}, definition);
  } else if (kind == "SriovOperatorConfig") {
    injects_resources_ = spec["enableInjector"].Boolean().value_or(false);
    if (const Field selector = spec["configDaemonNodeSelector"]; !selector.Entries().empty()) {
      selector.Warn(
          "configDaemonNodeSelector is not modelled: a SriovNetworkNodePolicy acts on any pool that it selects");
    }
  } else {
    ReadOperatorNetwork(object, kind);
  }
}

// A dump also holds the definition that was generated, which knows the resource's full name and so prevails.
void Networks::ReadOperatorNetwork(const Field& object, std::string_view kind) {
  constexpr std::string_view kPrefix = "nvidia.com/";  // The Network Operator's.
  const bool is_of_sriov_operator = kind.starts_with("Sriov") || kind == "OVSNetwork";
  NetworkAttachment made{.kind = CniKind::kPlain,
                         .namespace_name = is_of_sriov_operator ? ReadNamespace(object["metadata"]) : "default",
                         .resource = std::string(TextOrEmpty(object["spec"]["resourceName"]))};
  if (kind == "SriovNetwork") made.kind = CniKind::kSriov;
  if (kind == "SriovIBNetwork") made.kind = CniKind::kIbSriov;
  if (kind == "HostDeviceNetwork") made.kind = CniKind::kHostDevice;
  if (!is_of_sriov_operator && !made.resource.empty() && !made.resource.starts_with(kPrefix)) {
    made.resource.insert(0, kPrefix);
  }
  const std::string_view stated = OptionalName(object["spec"]["networkNamespace"], NameForm::kDnsLabel);
  if (!stated.empty()) made.namespace_name = stated;
  made.name = ReadCheckedName(object);
  definitions_.try_emplace({made.namespace_name, made.name}, made);
}

void Networks::Attach(const NetworkUse& use, const RdmaByResource& configured, PodTemplate& pod) const {
  if (use.is_unreadable) pod.attachments.push_back({.kind = CniKind::kUnreadable});
  // An input without any network has left them out.
  if (definitions_.empty()) return;
  for (const NetworkAttachment& named : use.networks) {
    const auto found = definitions_.find({named.namespace_name, named.name});
    NetworkAttachment& added = pod.attachments.emplace_back(found == definitions_.end() ? named : found->second);
    added.resource = WithPrefix(added.resource, pod, configured);
  }
  if (injects_resources_) InjectResources(pod);
  // The cluster may have a definition, a webhook or a DRA driver that the input does not show.
  if (!use.may_have_unseen_devices) return;
  std::erase_if(pod.attachments, [&](const NetworkAttachment& each) { return !AsksForResource(pod, each.resource); });
}

void Networks::Admit(std::span<const PodDraft> drafts, std::span<const NodeGroup> groups,
                     Diagnostics& diagnostics) const {
  const RdmaByResource configured = ResourcesOf(groups);
  const auto gives_rdma = [&](std::string_view name) {
    const auto found = configured.find(name);
    return found == configured.end() ? IsRdmaResource(name) : found->second;
  };
  for (const PodDraft& draft : drafts) {
    if (!draft.network || draft.finished) continue;
    const NetworkUse& use = *draft.network;
    Attach(use, configured, *draft.pod);
    bool asks_for_rdma = false;
    bool lacks_lock = !use.networks.empty() && use.locking_containers.empty();
    for (const Container& container : draft.pod->containers) {
      if (!AsksFor(container, gives_rdma)) continue;
      asks_for_rdma = true;
      lacks_lock = lacks_lock || std::ranges::count(use.locking_containers, container.name) == 0;
    }
    WarnOfNetworks(draft, asks_for_rdma, definitions_.empty() ? nullptr : &definitions_.begin()->second, diagnostics);
    if (!lacks_lock) continue;
    diagnostics.Warn(use.containers_place,
                     "the pod lacks the capability IPC_LOCK, without which RDMA cannot pin memory beyond the memlock "
                     "limit; list it in securityContext.capabilities.add of the container that uses RDMA");
  }
}

}  // namespace fakefleet
