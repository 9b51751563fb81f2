#include "scenarios/sized/gpu_offer.h"

#include <algorithm>
#include <set>

#include "fake_devices/intel/offer.h"
#include "fake_devices/machine.h"
#include "models/hardware/gpu_vendors.h"

namespace fakefleet {

void GpuOffer::Add(const NodeGroup& group) {
  const auto is_news = [this](const auto& entry) {
    if (entry.second == Amount{} || VendorNamesOfGpu(entry.first) == nullptr) return false;
    const auto known = most_.find(entry.first);
    return known == most_.end() || entry.second.value > known->second.whole;
  };
  // Building a machine is slow, and a dump has thousands that are alike.
  const Resources& stated = group.node.allocatable;
  if (group.count == 0 ||
      (!group.hardware && !stated.contains(kIntelMillicores) && std::ranges::none_of(stated, is_news)))
    return;
  const Machine machine(group);
  for (const auto& entry : machine.node().allocatable) {
    const auto& [resource, amount] = entry;
    if (amount > Amount{} && !machine.managed_cards().empty() &&
        VendorNamesOfGpu(resource) == VendorNamesOfGpu(kIntelI915)) {
      most_[resource].has_millicores = true;
    }
    if (!is_news(entry)) continue;
    NodeGpus& most = most_[resource];
    if (NamesPartOfCard(resource) || !machine.OffersPartsOfCards(resource)) {
      most.whole = amount.value;
      continue;
    }
    std::set<std::string_view> cards;
    for (const Device& device : machine.devices()) {
      if (VendorNamesOfGpu(device.resource) == VendorNamesOfGpu(resource)) cards.insert(device.card);
    }
    most.divided = std::max<std::int64_t>(most.divided, std::ssize(cards));
  }
}

std::string GpuOffer::DefaultResource() const {
  return most_.size() == 1 ? most_.begin()->first : std::string(kDefaultGpuResource);
}

std::int64_t GpuOffer::LargestNode(std::string_view resource) const {
  const auto found = most_.find(resource);
  if (found == most_.end()) return 0;
  return found->second.whole > 0 ? found->second.whole : found->second.divided;
}

std::vector<std::string_view> GpuOffer::Names() const {
  std::vector<std::string_view> names;
  names.reserve(most_.size());
  for (const auto& [name, most] : most_) names.push_back(name);
  return names;
}

}  // namespace fakefleet
