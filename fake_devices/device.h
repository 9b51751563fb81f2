#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/core/amount.h"
#include "models/core/ids.h"
#include "models/kube/resources.h"

namespace fakefleet {

// The position of a device in its machine's list.
enum class DeviceId : std::uint32_t {};

struct Device {
  std::string resource;
  std::string name;  // Unique for its resource within a node.
  std::string card;  // The physical one; empty if there is none.
  GpuShare share;    // How much of a GPU it stands for: a MIG instance its compute slices, a replica its part.
  bool healthy = true;
  std::int32_t numa_node = -1;  // -1: the kubelet gets no hint.
};

// A device that the scheduler chooses and books by amounts, where a plain device plugin leaves it only a count.
struct BookableDevice {
  std::string driver;  // A request is for the devices of one.
  Resources capacity;
  bool healthy = true;
  std::vector<DeviceId> ids;  // What the kubelet knows it as. A pod gets one of these for each time that it books it.
};

// So many different devices of a driver, and what is taken of each one's capacities.
struct DeviceRequest {
  std::string driver;
  std::int64_t count = 0;
  Resources each;
  std::int64_t compute_milli = 0;  // The thousandths of each card's compute that this comes to, if it says.
  auto operator<=>(const DeviceRequest&) const = default;
};

// A set of one node's devices. Most nodes have at most 64, and then it takes no memory beyond itself.
class DeviceBits {
 public:
  [[nodiscard]] bool Has(DeviceId id) const {
    const std::size_t word = Index(id) / 64;
    return word <= rest_.size() && ((word == 0 ? first_ : rest_[word - 1]) & Bit(id)) != 0;
  }
  void Add(DeviceId id) { Word(id) |= Bit(id); }
  void Remove(DeviceId id) { Word(id) &= ~Bit(id); }

  // Whether `first_word` tells the whole set.
  [[nodiscard]] bool is_small() const { return rest_.empty(); }
  [[nodiscard]] std::uint64_t first_word() const { return first_; }
  // The devices from 64 * index on, the first in the lowest bit.
  [[nodiscard]] std::uint64_t word(std::size_t index) const {
    if (index == 0) return first_;
    return index <= rest_.size() ? rest_[index - 1] : 0;
  }

 private:
  static std::uint64_t Bit(DeviceId id) { return std::uint64_t{1} << (Index(id) % 64); }
  std::uint64_t& Word(DeviceId id) {
    const std::size_t word = Index(id) / 64;
    if (word > rest_.size()) rest_.resize(word);
    return word == 0 ? first_ : rest_[word - 1];
  }

  std::uint64_t first_ = 0;
  std::vector<std::uint64_t> rest_;
};

}  // namespace fakefleet
