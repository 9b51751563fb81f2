#include "sim/control/kubelets.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/core/check.h"
#include "sim/control/kubelet_checks.h"

namespace fakefleet {
namespace {

constexpr int kAnswerBits = 13;

}  // namespace

Kubelets::Kubelets(const Cluster& cluster, const Catalog& catalog, Journal& journal)
    : cluster_(cluster),
      catalog_(catalog),
      journal_(journal),
      in_use_(cluster.nodes().size()),
      answers_(1U << kAnswerBits) {}

DeviceSetId Kubelets::Intern(const NodeKind& kind, std::vector<DeviceId> ids, std::int32_t milli) {
  if (ids.empty()) return kNo<DeviceSetId>;
  const auto [entry, is_new] = set_ids_.try_emplace({kind.layout, std::move(ids), milli});
  if (!is_new) return entry->second;
  DeviceSet set{.layout = kind.layout, .ids = std::get<1>(entry->first), .is_exclusive = milli == 0};
  for (const DeviceId id : set.ids) {
    Device& device = set.devices.emplace_back(kind.machine->devices()[id]);
    if (milli > 0) {
      device.name += fmt::format("::{}m", milli);
      device.share = device.share * milli / kMilliPerCard.value;
    }
    set.gpus += device.share;
    set.shares_cards |= device.share > GpuShare{} && device.share < kWholeCard;
  }
  return entry->second = Add(std::move(set));
}

DeviceSetId Kubelets::Add(DeviceSet set) {
  DeviceSetRecord record;
  for (const Device& device : set.devices) record.devices.push_back({device.resource, device.name, device.card});
  record.id = sets_.Add(std::move(set));
  journal_.recorder().Record(record);
  return record.id;
}

// The same devices, counted as no more than so many GPUs.
DeviceSetId Kubelets::Within(DeviceSetId devices, GpuShare most) {
  if (sets_[devices].gpus <= most) return devices;
  DeviceSet smaller = sets_[devices];
  smaller.gpus = std::max(most, GpuShare{});
  return Add(std::move(smaller));
}

const std::vector<DeviceId>& Kubelets::IdsOn(NodeId node, DeviceSetId devices) {
  DeviceSet& set = sets_[devices];
  const NodeKind& kind = cluster_.nodes().KindOf(node);
  if (!set.is_exclusive) set.ids.clear();
  if (std::exchange(set.layout, kind.layout) == kind.layout) return set.ids;
  set.ids.clear();
  for (const DeviceId id : IdsBelow<DeviceId>(kind.machine->devices().size())) {
    const Device& listed = kind.machine->devices()[id];
    const auto is_listed = [&](const Device& held) {
      return held.name == listed.name && held.resource == listed.resource;
    };
    if (std::ranges::any_of(set.devices, is_listed)) set.ids.push_back(id);
  }
  return set.ids;
}

Kubelets::Answer Kubelets::Ask(const Pod& pod, const DeviceBits& in_use, std::span<const std::uint16_t> cards) {
  const NodeKind& kind = cluster_.nodes().KindOf(pod.node);
  Admission admission = kind.machine->Admit(catalog_[catalog_[pod.series].devices], in_use, cards);
  Answer answer{.fate = admission.fate, .devices = Intern(kind, std::move(admission.devices))};
  if (answer.fate == Admission::Fate::kRuns) return answer;
  answer.message = journal_.Intern(admission.reason, admission.message, admission.advice);
  if (answer.fate == Admission::Fate::kCrashes)
    answer.looping = journal_.Intern("CrashLoopBackOff", admission.message, admission.advice);
  return answer;
}

// The scheduler has named the cards, and keeps the books of those that pods share.
Kubelets::Answer Kubelets::GiveNamedGpus(const Pod& pod) {
  const NodeKind& kind = cluster_.nodes().KindOf(pod.node);
  std::vector<DeviceId> ids;
  for (const std::uint16_t card : cluster_.cards()[pod.cards]) ids.push_back(kind.shared_gpus[card]);
  const std::int32_t milli = catalog_[pod.series].pod->gpu_milli;
  if (milli > 0) return {.devices = Intern(kind, std::move(ids), milli)};
  // Whole cards go through the kubelet, with only those on offer, so that the pod gets its other devices too.
  DeviceBits taken = in_use_[pod.node];
  for (const DeviceId gpu : kind.shared_gpus) {
    if (std::ranges::find(ids, gpu) == ids.end()) taken.Add(gpu);
  }
  return Ask(pod, taken, {});
}

Kubelets::Answer Kubelets::Admit(PodId id) {
  const Pod& pod = cluster_.pods()[id];
  const PodSeries& series = catalog_[pod.series];
  DeviceBits& in_use = in_use_[pod.node];
  Answer answer;
  const auto ask = [&] { return Ask(pod, in_use, cluster_.cards()[pod.cards]); };
  const NodeKind& kind = cluster_.nodes().KindOf(pod.node);
  const bool books_parts = !kind.shared_gpus.empty();
  if (books_parts && pod.cards != kNo<CardChoiceId>) {
    answer = GiveNamedGpus(pod);
  } else if (in_use.is_small()) {
    const Question question{cluster_.nodes().KindIdOf(pod.node), series.devices, pod.cards, in_use.first_word()};
    const std::uint64_t mixed =
        (Index(question.kind) << 32 | Index(series.devices)) * 0xbf58476d1ce4e5b9 + question.in_use;
    auto& slot = answers_[(mixed * 0x9e3779b97f4a7c15) >> (64 - kAnswerBits)];
    if (slot.first != question) slot = {question, ask()};
    answer = slot.second;
  } else {
    answer = ask();
  }
  // The scheduler has already made these checks of any pod that it placed.
  if (series.named_node != kNo<NodeId> && answer.fate != Admission::Fate::kRefused &&
      !catalog_[series.devices].is_already_running) {
    if (const auto refusal = CheckGeneralFit(cluster_, id, *series.pod)) {
      return {.fate = Admission::Fate::kRefused,
              .message = journal_.Intern(refusal->reason, refusal->message, refusal->advice)};
    }
  }
  if (answer.devices == kNo<DeviceSetId>) return answer;
  // A pod that names its node gets devices even if the cards' books have no room for it.
  if (books_parts && pod.cards == kNo<CardChoiceId> && cluster_.cards().Apply(cluster_.ShapeOf(id), pod.node)) {
    overlapping_.insert(pod.node);
    answer.devices = Within(answer.devices, series.gpus);
  }
  if (overlapping_.contains(pod.node)) answer.devices = Within(answer.devices, kind.machine->gpus() - HeldOn(pod.node));
  for (const DeviceId device : IdsOn(pod.node, answer.devices)) {
    Check(!in_use.Has(device), "no device is given twice");
    in_use.Add(device);
  }
  return answer;
}

void Kubelets::Release(NodeId node, DeviceSetId devices) {
  if (devices == kNo<DeviceSetId>) return;
  for (const DeviceId device : IdsOn(node, devices)) in_use_[node].Remove(device);
}

void Kubelets::Reconcile(NodeId node) {
  in_use_[node] = {};
  cluster_.ForEachPodOn(node, [&](PodId pod) {
    const DeviceSetId devices = cluster_.pods()[pod].devices;
    if (devices == kNo<DeviceSetId>) return;
    GpuShare listed;
    for (const DeviceId device : IdsOn(node, devices)) {
      in_use_[node].Add(device);
      listed += cluster_.nodes().KindOf(node).machine->devices()[device].share;
    }
    // The plugin now divides the cards in another way, under pods that run on.
    if (listed < GpusIn(devices)) overlapping_.insert(node);
  });
}

GpuShare Kubelets::HeldOn(NodeId node) const {
  GpuShare held;
  cluster_.ForEachPodOn(node, [&](PodId pod) { held += GpusIn(cluster_.pods()[pod].devices); });
  return held;
}

GpuShare Kubelets::DownOn(NodeId node) const {
  const Machine& machine = *cluster_.nodes().KindOf(node).machine;
  if (machine.is_out_of_service()) return std::max(machine.gpus() - HeldOn(node), GpuShare{});
  GpuShare down = machine.gpus_down();
  if (down == GpuShare{}) return down;
  for (const DeviceId id : IdsBelow<DeviceId>(machine.devices().size())) {
    const Device& device = machine.devices()[id];
    if (in_use_[node].Has(id) && !device.healthy) down -= device.share;
  }
  const std::vector<DeviceId>& shared = cluster_.nodes().KindOf(node).shared_gpus;
  cluster_.ForEachPodOn(node, [&](PodId id) {
    const Pod& pod = cluster_.pods()[id];
    if (pod.devices == kNo<DeviceSetId> || sets_[pod.devices].is_exclusive) return;
    const std::size_t card = cluster_.cards()[pod.cards].front();
    if (card < shared.size() && !machine.devices()[shared[card]].healthy) down -= GpusIn(pod.devices);
  });
  // Pods run on with the cards that a plugin no longer offers.
  return std::max(std::min(down, machine.gpus() - HeldOn(node)), GpuShare{});
}

std::set<std::string> Kubelets::NamesInUse(NodeId node) const {
  std::set<std::string> names;
  cluster_.ForEachPodOn(node, [&](PodId pod) {
    for (const Device& device : DevicesIn(cluster_.pods()[pod].devices)) names.insert(device.name);
  });
  return names;
}

}  // namespace fakefleet
