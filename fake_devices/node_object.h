#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fake_devices/machine.h"
#include "models/hardware/gpu_vendors.h"

// A Node object, like a pool's `resources`, has only counts and labels. These are the devices and cards that they
// evidently stand for.
namespace fakefleet {

// A larger count is an amount, such as bytes of memory, rather than a number of things.
inline constexpr std::int64_t kMostDevices = 4096;

// An extended resource in a node's status.
struct StatedCount {
  std::string_view resource;
  std::int64_t capacity = 0, allocatable = 0;
};

struct InferredDevices {
  std::int64_t first_card = 0;                   // Cards without a name of their own are numbered from it.
  std::shared_ptr<const Hardware> hardware;      // The machine's, with what the labels add. Never null.
  std::vector<std::vector<Device>> by_resource;  // None is empty.
  std::int64_t cards = 0;
  std::int64_t labelled_cards = 0;  // That labels count, whether or not any is offered.
  std::vector<std::string> managed_cards;
};

// The machine is still being built.
void InferDevices(const Machine& machine, InferredDevices& into);

// The vendor of cards that the machine has, and of which it offers none. Null if there is no such vendor.
const VendorNames* VendorOfUnofferedCards(const Machine& machine);

// Removes from `counts`, and returns, those of the GPUs of the vendor of that name.
std::vector<StatedCount> TakeGpuCounts(std::vector<StatedCount>& counts, std::string_view vendor);

// Nothing unless the text starts with a number from 1 to kMostDevices.
std::optional<std::int64_t> LeadingCount(std::optional<std::string_view> text);

// What to look at, if the labels show a card of the resource's vendor and the node offers none of that vendor's.
std::optional<std::string> PointAtMissingPlugin(const NodeTemplate& node, std::string_view resource);

}  // namespace fakefleet
