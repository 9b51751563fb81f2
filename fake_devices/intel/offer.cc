#include "fake_devices/intel/offer.h"

#include <fmt/format.h>

#include <array>

#include "fake_devices/intel/gpu_plugin.h"
#include "fake_devices/intel/labels.h"

namespace fakefleet {
namespace {

constexpr std::string_view kComponent = "intel-gpu-plugin";
constexpr std::string_view kDriver = "gpu.intel.com";

// An equal part of each resource that is booked card by card.
Resources PerCard(const Resources& amounts, std::int64_t cards) {
  constexpr auto kByCard = std::to_array<std::string_view>(
      {kIntelI915, kIntelXe, "gpu.intel.com/millicores", "gpu.intel.com/memory.max", "gpu.intel.com/tiles"});
  Resources each;
  for (const std::string_view resource : kByCard) {
    if (amounts.contains(resource)) each.emplace(resource, AmountOf(amounts, resource) / cards);
  }
  return each;
}

std::string WhyNoDevices(const IntelGpus& gpus) {
  if (gpus.scan_error) {
    return fmt::format(
        "{}: Can't read sysfs folder: {}; check the prefix, or fill it with 'fakefleet devices generate'", kComponent,
        *gpus.scan_error);
  }
  if (gpus.cards.empty()) return fmt::format("{}: sys/class/drm holds no Intel card; check the prefix", kComponent);
  const IntelCard& first = gpus.cards.front();
  return fmt::format("{}: every card is skipped, {} because {}; check the cards and the plugin's flags", kComponent,
                     first.name, WhySkipped(first, gpus.flags).value_or(""));
}

}  // namespace

IntelGpus AsDeployedOn(const NodeTemplate& node, IntelGpus gpus, std::vector<std::string>& complaints) {
  const IntelDeployment* running = nullptr;
  for (const IntelDeployment& each : gpus.deployments) {
    if (const std::optional<DaemonFault> fault = WhyKeptOff(each.reach, node)) {
      if (running != nullptr) continue;
      gpus.flags.fault = {fmt::format("{} has no pod there, as {}", each.name, fault->problem), fault->fix};
      continue;
    }
    if (running != nullptr && running->flags != each.flags) {
      complaints.push_back(
          fmt::format("{}: {} and {} both run there, and the second is taken to register last; give "
                      "them node selectors that do not overlap",
                      kComponent, running->name, each.name));
    }
    running = &each;
    gpus.flags = each.flags;
    if (gpus.flags.fault) gpus.flags.fault->problem.insert(0, each.name + ": ");
  }
  return gpus;
}

Offer OfferIntel(const IntelGpus& gpus) {
  Offer offer{.labels = gpus.xe_link_labels};
  for (const IntelCard& card : gpus.cards) {
    if (!card.has_virtual_functions) offer.gpus += kWholeCard;
  }
  if (const std::optional<DaemonFault> refusal = CheckIntelFlags(gpus.flags)) {
    offer.complaints.push_back(fmt::format("{}: {}; {}", kComponent, refusal->problem, refusal->fix));
    return offer;
  }
  offer.plugins = IntelPlugins(gpus);
  if (offer.plugins.empty()) offer.complaints.push_back(WhyNoDevices(gpus));
  if (gpus.flags.resource_manager) {
    offer.amounts = FractionalAmounts(gpus.cards);
    offer.labels.merge(LabelerLabels(gpus.cards));
  }
  return offer;
}

std::vector<std::string> ManagedCards(const IntelGpus& gpus) {
  std::vector<std::string> names;
  if (!gpus.flags.resource_manager || CheckIntelFlags(gpus.flags)) return names;
  for (const IntelCard& card : gpus.cards) {
    if (!card.has_virtual_functions) names.push_back(card.name);
  }
  return names;
}

BookableDevice IntelBookableCard(const std::string& card, std::int64_t cards, const NodeTemplate& node,
                                 const IdVector<DeviceId, Device>& devices) {
  BookableDevice bookable{.driver = std::string(kDriver), .capacity = PerCard(node.allocatable, cards)};
  for (const DeviceId id : IdsBelow<DeviceId>(devices.size())) {
    const Device& device = devices[id];
    if (device.card == card && (device.resource == kIntelI915 || device.resource == kIntelXe))
      bookable.ids.push_back(id);
  }
  return bookable;
}

std::vector<DeviceRequest> IntelDeviceRequests(const PodTemplate& pod) {
  std::vector<DeviceRequest> requests;
  for (const Container& container : pod.containers) {
    std::int64_t cards = AmountOf(container.requests, kIntelI915).value;
    if (cards == 0) cards = AmountOf(container.requests, kIntelXe).value;
    if (cards == 0 || container.kind != ContainerKind::kApp) continue;
    requests.push_back({.driver = std::string(kDriver), .count = cards, .each = PerCard(container.requests, cards)});
  }
  return requests;
}

}  // namespace fakefleet
