#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "fake_devices/machine.h"
#include "sim/cluster/catalog.h"
#include "sim/core/prefetch.h"
#include "sim/ledger/journal.h"
#include "sim/scheduler/framework.h"

namespace fakefleet {

// Which devices are in use on every node. A Machine picks the devices of each pod, but does not remember them.
class Kubelets {
 public:
  struct Answer {
    Admission::Fate fate = Admission::Fate::kRuns;
    DeviceSetId devices = kNo<DeviceSetId>;
    MessageId message = kNo<MessageId>;
    MessageId looping = kNo<MessageId>;  // The message instead, if a container that crashes is restarted.
  };

  // All must outlive it.
  Kubelets(const Framework& framework, const Catalog& catalog, Journal& journal);

  // What becomes of a pod that is booked on its node. It holds the devices from now on.
  Answer Admit(PodId id);
  void Release(NodeId node, DeviceSetId devices);
  void PrefetchInUse(NodeId node) const { Prefetch(in_use_[node]); }
  // The node's machine has changed, and may list other devices.
  void Reconcile(NodeId node);

  [[nodiscard]] GpuShare GpusIn(DeviceSetId set) const {
    return set == kNo<DeviceSetId> ? GpuShare{} : sets_[set].gpus;
  }
  // The same by resource. The reference lasts until the next admission.
  [[nodiscard]] const GpuShares& SharesIn(DeviceSetId set) const {
    return set == kNo<DeviceSetId> ? no_gpus_ : sets_[set].shares;
  }
  [[nodiscard]] std::span<const Device> DevicesIn(DeviceSetId set) const {
    return set == kNo<DeviceSetId> ? std::span<const Device>{} : sets_[set].devices;
  }
  // Whether other pods can be on the same card at the same time, and slow it.
  [[nodiscard]] bool SharesCards(DeviceSetId set) const { return set != kNo<DeviceSetId> && sets_[set].shares_cards; }
  // What the node's pods hold together.
  [[nodiscard]] GpuShares HeldOn(NodeId node) const;
  // All the node's GPUs. Those that pods hold count under the resource that they got them as, whatever it offers now.
  [[nodiscard]] GpuShares GpusOn(NodeId node) const;
  // Whether none of its GPUs is down and they count as it offers them, whichever of them pods hold.
  [[nodiscard]] bool IsPlain(NodeId node) const {
    const Machine& machine = *cluster_.nodes().KindOf(node).machine;
    return !machine.is_out_of_service() && machine.gpus_down() == GpuShare{} && !overlapping_.contains(node);
  }
  // The GPUs of the node that are failed or drained, and that nobody holds.
  [[nodiscard]] GpuShares DownOn(NodeId node) const;
  [[nodiscard]] std::set<std::string> NamesInUse(NodeId node) const;

 private:
  struct DeviceSet {
    std::vector<Device> devices;
    GpuShare gpus;
    GpuShares shares;
    bool shares_cards = false;
    // Where the devices are in the lists of one layout, less a fraction, which takes no device from others.
    DeviceLayoutId layout{};
    std::vector<DeviceId> ids;
    GpuShare fraction;
  };
  struct Question {
    NodeKindId kind = kNo<NodeKindId>;
    AdmissionRequestId request{};
    AllocationId allocation{};
    std::int32_t gpu_milli = 0;
    std::uint64_t in_use = 0;
    bool operator==(const Question&) const = default;
  };

  Answer Ask(const Pod& pod);
  // The pod has only `milli` thousandths of the device `divided`, if that is one.
  DeviceSetId Intern(const NodeKind& kind, std::vector<DeviceId> ids, DeviceId divided, std::int32_t milli);
  DeviceSetId Add(DeviceSet set);
  DeviceSetId Within(DeviceSetId devices, GpuShare most);
  const std::vector<DeviceId>& IdsOn(NodeId node, DeviceSetId devices);

  const Cluster& cluster_;
  const PluginRegistry& registry_;
  const Catalog& catalog_;
  Journal& journal_;
  IdVector<NodeId, DeviceBits> in_use_;
  // Nodes on which devices that are free may lie on cards that are held. A card's time goes to whoever came first.
  std::set<NodeId> overlapping_;
  IdVector<DeviceSetId, DeviceSet> sets_;
  GpuShares no_gpus_;
  std::map<std::tuple<DeviceLayoutId, std::vector<DeviceId>, DeviceId, std::int32_t>, DeviceSetId> set_ids_;
  // Like nodes in like states give like answers. A slot holds the last question that hashed to it.
  std::vector<std::pair<Question, Answer>> answers_;
};

// The kubelet's restarts of a container that keeps failing. Its restartCount adds up over the life of its pod.
class CrashLoop {
 public:
  void Crash(SimTime now) {
    constexpr std::chrono::minutes kBackoffIsReset{10};
    if (now - since_ >= kBackoffIsReset) in_a_row_ = 0;
    since_ = now;
    is_crashing_ = true;
  }
  // The restart that is next due succeeds.
  void Recover(SimTime now) {
    const std::uint32_t more = RestartsBy(now + -Duration{1}) - restarts_ + 1;
    restarts_ += more;
    in_a_row_ += more;
    since_ = now;
    is_crashing_ = false;
  }
  // Its restartCount at that time, if it neither crashes nor recovers before.
  [[nodiscard]] std::uint32_t RestartsBy(SimTime time) const {
    if (!is_crashing_ || time < since_) return restarts_;
    return restarts_ + RestartsWithin(time - since_ + TimeFor(in_a_row_)) - in_a_row_;
  }

 private:
  static constexpr std::uint32_t kDoublings = 5;
  static constexpr std::chrono::minutes kLongestWait{5};

  // The kubelet restarts a container at once, and then after 10 s, doubling up to 5 minutes.
  static Duration TimeFor(std::uint32_t restarts) {
    const std::uint32_t waits = std::max(restarts, 1U) - 1;
    const std::uint32_t doubled = std::min(waits, kDoublings);
    return std::min<Duration>(std::chrono::seconds{10} * ((1 << doubled) - 1) + kLongestWait * (waits - doubled),
                              kLongestTime);
  }
  static std::uint32_t RestartsWithin(Duration time) {
    std::uint32_t restarts = kDoublings + 1;
    while (TimeFor(restarts) > time) --restarts;
    return restarts + static_cast<std::uint32_t>((time - TimeFor(restarts)) / kLongestWait);
  }

  SimTime since_{};                            // Its last crash or recovery.
  std::uint32_t restarts_ = 0, in_a_row_ = 0;  // Up to its last recovery.
  bool is_crashing_ = false;
};

}  // namespace fakefleet
