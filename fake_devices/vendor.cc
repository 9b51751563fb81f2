#include "fake_devices/vendor.h"

#include <algorithm>
#include <array>

#include "fake_devices/intel/offer.h"
#include "fake_devices/nvidia/offer.h"

namespace fakefleet {

std::span<const Vendor* const> Vendors() {
  static const std::array kVendors{&NvidiaVendor(), &IntelVendor()};
  return kVendors;
}

const Vendor* VendorOf(std::string_view name) {
  const auto found = std::ranges::find_if(Vendors(), [name](const Vendor* vendor) { return vendor->Owns(name); });
  return found == Vendors().end() ? nullptr : *found;
}

std::vector<NodeGroup> PoolsAfterEvents(const Scenario& scenario) {
  std::vector<NodeGroup> changed;
  for (const NodeEvent& event : scenario.events) {
    for (const NodeGroup& pool : scenario.node_groups) {
      if (pool.count == 0 || !pool.hardware) continue;
      if (event.scope == NodeEvent::Scope::kPool && event.target != pool.name) continue;
      if (event.scope == NodeEvent::Scope::kNode && !event.target.starts_with(pool.name + "-")) continue;
      for (const Vendor* vendor : Vendors()) {
        std::optional<NodeGroup> after = vendor->Redivided(pool, event.action);
        if (!after) continue;
        after->added_later = 0;
        if (event.scope == NodeEvent::Scope::kNode) after->count = 1;
        changed.push_back(*std::move(after));
      }
    }
  }
  return changed;
}

CardPart PartOf(const Machine& machine, const Device& device) {
  CardPart part{.unit = device.card, .takes_turns = device.share != kWholeCard};
  if (const Vendor* vendor = VendorOf(device.resource)) vendor->DescribePart(machine, device, part);
  return part;
}

std::vector<DeviceRequest> DeviceRequestsOf(const PodTemplate& pod) {
  std::vector<DeviceRequest> requests;
  for (const Vendor* vendor : Vendors()) vendor->AddRequests(pod, requests);
  return requests;
}

std::optional<double> AskedPartOfCard(const PodTemplate& pod) {
  std::int64_t milli = pod.gpu_milli;
  for (const DeviceRequest& request : DeviceRequestsOf(pod)) milli = std::max(milli, request.compute_milli);
  if (milli == 0) return std::nullopt;
  return static_cast<double>(milli) / 1000;
}

}  // namespace fakefleet
