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
