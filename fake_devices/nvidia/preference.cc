#include "fake_devices/nvidia/preference.h"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

namespace fakefleet {
namespace {

using Positions = DevicePlugin::Positions;

// The NVLinks between the eight cards of a DGX-1 or an HGX-1.
constexpr std::array<std::array<std::int8_t, 8>, 8> kCubeMeshLinks{{
    {0, 1, 1, 2, 2, 0, 0, 0},
    {1, 0, 2, 1, 0, 2, 0, 0},
    {1, 2, 0, 2, 0, 0, 1, 0},
    {2, 1, 2, 0, 0, 0, 0, 1},
    {2, 0, 0, 0, 0, 1, 1, 2},
    {0, 2, 0, 0, 1, 0, 2, 1},
    {0, 0, 1, 0, 1, 2, 0, 2},
    {0, 0, 0, 1, 2, 1, 2, 0},
}};

std::int64_t DirectNvlinks(const GpuModel& model, std::size_t gpus, std::size_t one, std::size_t other) {
  if (model.nvlink_wiring == NvlinkWiring::kBridgedPairs && one / 2 == other / 2) return model.nvlinks;
  if (model.nvlink_wiring == NvlinkWiring::kCubeMesh && gpus == kCubeMeshLinks.size())
    return kCubeMeshLinks[one][other];
  return 0;
}

// Finds the split that the real policy finds by listing them all: groups are tried in its order, the first wins a tie,
// and the best split of each remainder is worked out once.
class Splitter {
 public:
  Splitter(const PairScore& score, const Positions& available, const Positions& required, std::size_t count)
      : available_(available), count_(static_cast<int>(count)), splits_(std::size_t{1} << available.size()) {
    for (std::size_t i = 0; i < available.size(); ++i) {
      if (std::ranges::binary_search(required, available[i])) required_ |= 1U << i;
      for (std::size_t j = 0; j < i; ++j) scores_[i][j] = score(available[j], available[i]);
    }
  }

  Positions BestGroup() {
    Group best{.score = -1};
    for (Members rest = (1U << available_.size()) - 1; rest != 0;) {
      const Group group = BestSplit(rest).first;
      const bool qualifies = std::popcount(group.members) == count_ && (group.members & required_) == required_;
      if (qualifies && group.score > best.score) best = group;
      rest &= ~group.members;
    }
    Positions chosen;
    for (Members rest = best.members; rest != 0; rest &= rest - 1) chosen.push_back(available_[std::countr_zero(rest)]);
    return chosen;
  }

 private:
  using Members = unsigned;  // Bit I stands for available_[I].
  struct Group {
    Members members = 0;
    std::int64_t score = 0;
  };
  struct Split {
    Group first;              // The one with the lowest GPU.
    std::int64_t total = -1;  // Negative: no split keeps the required GPUs in one full group.
    bool is_known = false;
  };

  Split BestSplit(Members rest) {
    if (rest == 0) return {.total = 0};
    Split& split = splits_[rest];
    if (!split.is_known) Grow({.members = 1U << std::countr_zero(rest)}, rest, split);
    split.is_known = true;
    return split;
  }

  // Tries every way to complete `group` with higher GPUs of `rest`, and lastly leaving it as the one short group.
  void Grow(Group group, Members rest, Split& best) {
    const int size = std::popcount(group.members);
    if (size < count_) {
      for (std::size_t next = std::bit_width(group.members); next < available_.size(); ++next) {
        if ((rest & (1U << next)) != 0) Grow(With(group, next), rest, best);
      }
      if (size != std::popcount(rest) % count_) return;
    }
    const Members held = group.members & required_;
    if (held != 0 && (held != required_ || size < count_)) return;
    const std::int64_t others = BestSplit(rest & ~group.members).total;
    if (others >= 0 && group.score + others > best.total) best = {.first = group, .total = group.score + others};
  }

  [[nodiscard]] Group With(Group group, std::size_t higher) const {
    for (Members rest = group.members; rest != 0; rest &= rest - 1)
      group.score += scores_[higher][std::countr_zero(rest)];
    group.members |= 1U << higher;
    return group;
  }

  const Positions& available_;
  int count_;
  Members required_ = 0;
  std::array<std::array<std::int64_t, kMostGpusSplitExactly>, kMostGpusSplitExactly> scores_{};  // [higher][lower]
  std::vector<Split> splits_;  // By the GPUs to be split.
};

struct GrownGroup {
  Positions members;
  std::int64_t score = 0;
};

// Adds to `seeds` the GPU that is best connected to the group so far, until there are `count`.
GrownGroup GrowGreedily(const PairScore& score, const Positions& available, const Positions& seeds, std::size_t count) {
  constexpr std::int64_t kTaken = -1;
  GrownGroup group;
  std::vector<std::int64_t> gains(available.size());
  while (group.members.size() < count) {
    const std::size_t size = group.members.size();
    const auto next = size < seeds.size() ? std::ranges::lower_bound(available, seeds[size]) - available.begin()
                                          : std::ranges::max_element(gains) - gains.begin();
    group.members.push_back(available[next]);
    group.score += gains[next];
    gains[next] = kTaken;
    for (std::size_t i = 0; i < available.size(); ++i) {
      if (gains[i] != kTaken) gains[i] += score(available[next], available[i]);
    }
  }
  std::ranges::sort(group.members);
  return group;
}

Positions BestGrownGroup(const PairScore& score, const Positions& available, const Positions& required,
                         std::size_t count) {
  constexpr std::size_t kMostSeeds = 32;
  GrownGroup best = GrowGreedily(score, available, required, count);
  for (std::size_t seed = 1; required.empty() && seed < std::min(available.size(), kMostSeeds); ++seed) {
    GrownGroup group = GrowGreedily(score, available, {available[seed]}, count);
    if (group.score > best.score) best = std::move(group);
  }
  return best.members;
}

// The IDs of one device that can still be given.
struct FreeIds {
  std::span<const std::size_t> ids;
  std::int64_t picked = 0;
};

std::vector<FreeIds> ByDevice(std::span<const std::size_t> ids, std::size_t replicas) {
  std::vector<FreeIds> devices;
  while (!ids.empty()) {
    const auto end = std::ranges::lower_bound(ids, ((ids.front() / replicas) + 1) * replicas);
    devices.push_back({.ids = {ids.begin(), end}});
    ids = {end, ids.end()};
  }
  return devices;
}

}  // namespace

std::int64_t LinkScore(const PcieTree& tree, const GpuModel* model, std::size_t gpus, std::size_t one,
                       std::size_t other) {
  const std::int64_t nvlinks = model != nullptr ? 100 * DirectNvlinks(*model, gpus, one, other) : 0;
  const PcieCloseness closeness = tree.BetweenGpus(one, other);
  if (closeness == PcieCloseness::kSameSwitch) return nvlinks + 50;
  return nvlinks + (closeness == PcieCloseness::kSameNumaNode ? 20 : 10);
}

Positions PreferBestEffort(const PairScore& score, const Positions& available, const Positions& required,
                           std::size_t count) {
  if (count <= required.size()) return required;
  if (count >= available.size()) return available;
  if (count == 1) return {available.front()};
  if (available.size() > kMostGpusSplitExactly) return BestGrownGroup(score, available, required, count);
  return Splitter(score, available, required, count).BestGroup();
}

Positions PreferReplicas(ReplicaPolicy policy, std::size_t replicas, const Positions& available,
                         const Positions& required, std::size_t count) {
  Positions candidates;
  std::ranges::set_difference(available, required, std::back_inserter(candidates));
  std::vector<FreeIds> devices = ByDevice(candidates, replicas);
  // Every device has as many IDs as any other, so the one with the most free has the fewest in use.
  const auto rank = [policy](const FreeIds& device) {
    const std::int64_t free = std::ssize(device.ids);
    return std::pair(policy == ReplicaPolicy::kPacked ? free : -free, device.picked);
  };
  Positions chosen = required;
  while (chosen.size() < count && !devices.empty()) {
    const auto device = std::ranges::min_element(devices, {}, rank);
    chosen.push_back(device->ids.front());
    device->ids = device->ids.subspan(1);
    ++device->picked;
    if (device->ids.empty()) devices.erase(device);
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace fakefleet
