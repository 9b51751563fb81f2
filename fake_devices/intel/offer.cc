#include "fake_devices/intel/offer.h"

#include <fmt/format.h>

#include <algorithm>

#include "fake_devices/intel/gpu_plugin.h"
#include "fake_devices/intel/labels.h"

namespace fakefleet {
namespace {

constexpr std::string_view kComponent = "intel-gpu-plugin";
constexpr std::string_view kDriver = "gpu.intel.com";

// An equal part of each resource that is booked card by card.
Resources PerCard(const Resources& amounts, std::int64_t cards) {
  Resources each;
  for (const auto& [resource, amount] : amounts) {
    const bool is_by_card =
        resource == kIntelI915 || resource == kIntelXe || std::ranges::count(kIntelAmounts, resource) > 0;
    if (is_by_card) each.emplace(resource, amount / cards);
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

// The cards with the flags of the deployment that reaches the node, or with a fault if there are some and none does.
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

class Intel final : public Vendor {
  [[nodiscard]] bool Owns(std::string_view name) const override {
    return SetsLabel(name) || name.find("8086") != std::string_view::npos;
  }
  [[nodiscard]] bool SetsLabel(std::string_view key) const override { return key.starts_with(kIntelPrefix); }

  [[nodiscard]] Offer OfferOnPool(const Machine& machine) const override {
    const std::optional<IntelGpus>& gpus = machine.group().hardware->intel;
    if (!gpus) return {};
    std::vector<std::string> complaints;
    Offer offer = OfferIntel(AsDeployedOn(machine.node(), *gpus, complaints));
    offer.complaints.insert(offer.complaints.begin(), complaints.begin(), complaints.end());
    return offer;
  }

  void Infer(std::vector<StatedCount>& counts, const Machine& machine, InferredDevices& into) const override {
    InferIntel(counts, machine.group().node, into);
  }

  // The rule of GPU Aware Scheduling: a container's amounts must fit on single cards, and not merely in the node's
  // totals. Every card has an equal part of the totals.
  void AddBookableDevices(const Machine& machine, std::vector<BookableDevice>& into) const override {
    for (const std::string& card : machine.managed_cards()) {
      into.push_back({.driver = std::string(kDriver),
                      .capacity = PerCard(machine.node().allocatable, std::ssize(machine.managed_cards())),
                      .healthy = !machine.state().broken_cards.contains(card)});
      for (const DeviceId id : IdsBelow<DeviceId>(machine.devices().size())) {
        if (machine.devices()[id].card == card) into.back().ids.push_back(id);
      }
    }
  }

  void AddRequests(const PodTemplate& pod, std::vector<DeviceRequest>& into) const override {
    for (const Container& container : pod.containers) {
      std::int64_t cards = AmountOf(container.requests, kIntelI915).value;
      if (cards == 0) cards = AmountOf(container.requests, kIntelXe).value;
      if (cards == 0 || container.kind != ContainerKind::kApp) continue;
      into.push_back({.driver = std::string(kDriver),
                      .count = cards,
                      .each = PerCard(container.requests, cards),
                      .compute_milli = AmountOf(container.requests, kIntelMillicores).value / cards});
    }
  }

  void DescribePart(const Machine& /*machine*/, const Device& /*device*/, CardPart& part) const override {
    part.turns_assumption = "pods that share an Intel card take turns on it, as under time-slicing";
  }
};

}  // namespace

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
    for (const IntelCard& card : gpus.cards) {
      if (!card.has_virtual_functions) offer.managed_cards.push_back(card.name);
    }
  }
  return offer;
}

const Vendor& IntelVendor() {
  static const Intel kIntel;
  return kIntel;
}

}  // namespace fakefleet
