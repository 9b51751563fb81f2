#include "fake_devices/pod_start.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace fakefleet {
namespace {

using AttachmentKind = NetworkAttachment::Kind;

Admission NoSandbox(std::string_view error, std::string advice) {
  return {.fate = Admission::Fate::kNeverCreated,
          .reason = "ContainerCreating",
          .message = fmt::format("Failed to create pod sandbox: {}", error),
          .advice = std::move(advice)};
}

// The kubelet does not tell Multus of the devices of ordinary init containers.
std::int64_t DevicesForNetworks(const PodTemplate& pod, std::string_view resource) {
  std::int64_t count = 0;
  for (const Container& container : pod.containers) {
    if (container.kind != ContainerKind::kInit) count += AmountOf(container.requests, resource).value;
  }
  return count;
}

std::string_view ErrorWithoutDevice(AttachmentKind kind) {
  if (kind == AttachmentKind::kSriov) return "SRIOV-CNI failed to load netconf: LoadConf(): VF pci addr is required";
  if (kind == AttachmentKind::kIbSriov) return "deviceID is required";
  return R"(specify either "device", "hwaddr", "kernelpath" or "pciBusID")";
}

std::string AdviceWithoutDevice(const PodTemplate& pod, const NetworkAttachment& unserved) {
  if (unserved.resource.empty()) {
    return fmt::format("the network {}/{} needs a device but names no resource; annotate it with {}",
                       unserved.namespace_name, unserved.name, kNetworkResourceAnnotation);
  }
  const std::int64_t asked = DevicesForNetworks(pod, unserved.resource);
  return fmt::format(
      "the pod's networks take {0} {1}, one each, and it asks for {2}; set a container's limit to {0}{3}",
      std::ranges::count(pod.attachments, unserved.resource, &NetworkAttachment::resource), unserved.resource, asked,
      asked > 0 ? ", or name fewer networks"
                : ", or add the SriovOperatorConfig if its enableInjector has a webhook do so");
}

}  // namespace

std::optional<Admission> AttachmentFailure(const PodTemplate& pod) {
  std::map<std::string_view, std::int64_t> taken;
  for (const NetworkAttachment& attachment : pod.attachments) {
    const auto& [kind, namespace_name, name, resource] = attachment;
    if (kind == AttachmentKind::kUnreadable) {
      return NoSandbox("parsePodNetworkAnnotation: failed to parse",
                       R"(Multus cannot read the pod's list of networks; write NAME,NAME or [{"name": "NAME"}])");
    }
    if (kind == AttachmentKind::kUndefined) {
      return NoSandbox(
          fmt::format("cannot find a network-attachment-definition ({}) in namespace ({})", name, namespace_name),
          fmt::format("the input has no network {}/{}; add it, or name one that it has as NAMESPACE/NAME",
                      namespace_name, name));
    }
    // Each takes the pod's next device, whether or not its plugin has a use for one.
    const bool has_device = !resource.empty() && ++taken[resource] <= DevicesForNetworks(pod, resource);
    if (has_device || kind == AttachmentKind::kPlain) continue;
    return NoSandbox(fmt::format("error adding container to network \"{}\": {}", name, ErrorWithoutDevice(kind)),
                     AdviceWithoutDevice(pod, attachment));
  }
  return std::nullopt;
}

std::optional<Admission> LaunchFailure(const MpiLaunch& launch) {
  const std::int64_t slots = std::int64_t{launch.hosts} * launch.slots_per_host;
  if (slots == 0 || launch.ranks <= slots) return std::nullopt;
  return Admission{
      .fate = Admission::Fate::kCrashes,
      .reason = "Error",
      .message = fmt::format("There are not enough slots available in the system to satisfy the {} slots that were "
                             "requested by the application",
                             launch.ranks),
      .advice = fmt::format("the launcher asks for {} ranks, and the hostfile's slots come to {}; set slotsPerWorker "
                            "to {}, ask for fewer ranks, or pass --oversubscribe",
                            launch.ranks, slots, (launch.ranks + launch.hosts - 1) / launch.hosts)};
}

AdmissionRequest AdmissionRequestOf(const PodTemplate& pod) {
  AdmissionRequest request;
  for (const Container& container : pod.containers) {
    Resources amounts;
    for (const auto& [resource, amount] : container.requests) {
      if (amount > Amount{} && IsExtendedResource(resource)) amounts.emplace(resource, amount);
    }
    if (!amounts.empty()) request.containers.push_back({.kind = container.kind, .amounts = std::move(amounts)});
  }
  // They matter only with a device, and leaving them out lets more pods share one answer.
  if (!request.containers.empty()) {
    request.runtime_handler = pod.runtime_handler;
    request.cuda = pod.cuda;
  }
  request.failure = AttachmentFailure(pod);
  if (!request.failure) request.failure = LaunchFailure(pod.mpi_launch);
  return request;
}

}  // namespace fakefleet
