#include "sim/control/kubelets.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/core/check.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

constexpr int kAnswerBits = 13;
constexpr std::string_view kNodeNameAdvice =
    "a pod with a nodeName skips the scheduler, so it fails rather than waits; select the node by its "
    "kubernetes.io/hostname label instead";

bool IsDivided(const NodeDevice& device) { return device.milli != kNo<ResourceId>; }

}  // namespace

Kubelets::Kubelets(const Framework& framework, const Catalog& catalog, Journal& journal)
    : cluster_(framework.cluster()),
      registry_(framework.registry()),
      catalog_(catalog),
      journal_(journal),
      in_use_(cluster_.nodes().size()),
      answers_(1U << kAnswerBits) {}

DeviceSetId Kubelets::Intern(const NodeKind& kind, std::vector<DeviceId> ids, DeviceId divided, std::int32_t milli) {
  if (ids.empty()) return kNo<DeviceSetId>;
  const auto [entry, is_new] = set_ids_.try_emplace({kind.layout, std::move(ids), divided, milli});
  if (!is_new) return entry->second;
  DeviceSet set{.layout = kind.layout};
  for (const DeviceId id : std::get<1>(entry->first)) {
    Device& device = set.devices.emplace_back(kind.machine->devices()[id]);
    if (id == divided) {
      device.name += fmt::format("::{}m", milli);
      set.fraction = device.share = device.share * milli / kMilliPerDevice.value;
    } else {
      set.ids.push_back(id);
    }
    set.gpus += device.share;
    if (device.share > GpuShare{}) set.shares.At(catalog_.gpu_resources().Intern(device.resource)) += device.share;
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
  smaller.shares = smaller.shares.Within(most);
  smaller.gpus = smaller.shares.total();
  return Add(std::move(smaller));
}

const std::vector<DeviceId>& Kubelets::IdsOn(NodeId node, DeviceSetId devices) {
  DeviceSet& set = sets_[devices];
  const NodeKind& kind = cluster_.nodes().KindOf(node);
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

Kubelets::Answer Kubelets::Ask(const Pod& pod) {
  const NodeKind& kind = cluster_.nodes().KindOf(pod.node);
  const PodSeries& series = catalog_[pod.series];
  const std::int32_t milli = series.pod->gpu_milli;
  // The kubelet is steered to the devices that the scheduler booked.
  DeviceBits taken = in_use_[pod.node];
  std::vector<DeviceId> pinned;
  DeviceId divided = kNo<DeviceId>;
  std::vector<bool> is_booked(kind.devices.size());
  for (const AllocatedDevice booked : cluster_.devices()[pod.allocation]) {
    if (booked.device >= kind.devices.size()) continue;  // The node has changed since.
    is_booked[booked.device] = true;
    const NodeDevice& device = kind.devices[booked.device];
    if (IsDivided(device)) {
      // One that is taken whole is not pinned, so that the topology manager aligns it with the pod's other devices.
      if (milli == 0) continue;
      divided = device.ids.front();
      taken.Remove(divided);
    }
    const auto free = std::ranges::find_if(device.ids, [&](DeviceId id) {
      return !taken.Has(id) && kind.machine->devices()[id].healthy && std::ranges::count(pinned, id) == 0;
    });
    if (free != device.ids.end()) pinned.push_back(*free);
  }
  // To the kubelet a device with fractions on it looks free.
  for (std::size_t other = 0; other < kind.devices.size() && pod.allocation != kNo<AllocationId>; ++other) {
    if (!is_booked[other] && IsDivided(kind.devices[other])) taken.Add(kind.devices[other].ids.front());
  }
  Admission admission = kind.machine->Admit(catalog_[series.devices], taken, pinned);
  Answer answer{.fate = admission.fate, .devices = Intern(kind, std::move(admission.devices), divided, milli)};
  if (answer.fate == Admission::Fate::kRuns) return answer;
  answer.message = journal_.Intern(admission.reason, admission.message, admission.advice);
  if (answer.fate == Admission::Fate::kCrashes)
    answer.looping = journal_.Intern("CrashLoopBackOff", admission.message, admission.advice);
  return answer;
}

Kubelets::Answer Kubelets::Admit(PodId id) {
  const Pod& pod = cluster_.pods()[id];
  const PodSeries& series = catalog_[pod.series];
  DeviceBits& in_use = in_use_[pod.node];
  Answer answer;
  const NodeKind& kind = cluster_.nodes().KindOf(pod.node);
  if (in_use.is_small()) {
    const bool has_allocation = pod.allocation != kNo<AllocationId>;
    const Question question{cluster_.nodes().KindIdOf(pod.node), series.devices, pod.allocation,
                            has_allocation ? series.pod->gpu_milli : 0, in_use.first_word()};
    const std::uint64_t mixed = (Index(question.kind) << 32 | Index(series.devices)) * 0xbf58476d1ce4e5b9 +
                                question.in_use + (Index(question.allocation) << 40) +
                                (static_cast<std::uint64_t>(question.gpu_milli) << 24);
    auto& slot = answers_[(mixed * 0x9e3779b97f4a7c15) >> (64 - kAnswerBits)];
    if (slot.first != question) slot = {question, Ask(pod)};
    answer = slot.second;
  } else {
    answer = Ask(pod);
  }
  // The kubelet repeats some filters. A pod that the scheduler placed has passed them already.
  if (series.named_node != kNo<NodeId> && answer.fate != Admission::Fate::kRefused &&
      !catalog_[series.devices].is_already_running) {
    for (const PluginSpec* spec : registry_.repeated_by_kubelet()) {
      if (const std::optional<KubeletRefusal> refusal = spec->admit(cluster_, id, *series.pod)) {
        return {.fate = Admission::Fate::kRefused,
                .message = journal_.Intern(refusal->reason, "Pod was rejected: " + refusal->message, kNodeNameAdvice)};
      }
    }
  }
  if (answer.devices == kNo<DeviceSetId>) return answer;
  // A pod that names its node gets devices even if the scheduler would find no room on them.
  if (pod.allocation == kNo<AllocationId> && std::ranges::any_of(kind.devices, IsDivided) &&
      !cluster_.ShapeOf(id).devices.empty()) {
    overlapping_.insert(pod.node);
    answer.devices = Within(answer.devices, series.gpus);
  }
  if (overlapping_.contains(pod.node)) {
    answer.devices = Within(answer.devices, kind.machine->gpus() - HeldOn(pod.node).total());
  }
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

GpuShares Kubelets::HeldOn(NodeId node) const {
  GpuShares held;
  cluster_.ForEachPodOn(node, [&](PodId pod) { held += SharesIn(cluster_.pods()[pod].devices); });
  return held;
}

GpuShares Kubelets::GpusOn(NodeId node) const {
  const GpuShares& offered = catalog_.gpu_resources().On(node).gpus;
  if (!overlapping_.contains(node)) return offered;
  GpuShares gpus = HeldOn(node).Within(offered.total());
  gpus += (offered - gpus).Within(offered.total() - gpus.total());
  return gpus;
}

GpuShares Kubelets::DownOn(NodeId node) const {
  const NodeKind& kind = cluster_.nodes().KindOf(node);
  const Machine& machine = *kind.machine;
  if (IsPlain(node)) return {};
  GpuShares free = (GpusOn(node) - HeldOn(node)).Within(machine.gpus());
  if (machine.is_out_of_service()) return free;
  const GpuResources& resources = catalog_.gpu_resources();
  GpuShares down = resources.On(node).down;
  for (const DeviceId id : IdsBelow<DeviceId>(machine.devices().size())) {
    const Device& device = machine.devices()[id];
    if (in_use_[node].Has(id) && !device.healthy && device.share > GpuShare{}) {
      down.At(resources.Intern(device.resource)) -= device.share;
    }
  }
  cluster_.ForEachPodOn(node, [&](PodId id) {
    const Pod& pod = cluster_.pods()[id];
    if (pod.devices == kNo<DeviceSetId> || sets_[pod.devices].fraction == GpuShare{}) return;
    const std::size_t card = cluster_.devices()[pod.allocation].back().device;
    if (card >= kind.devices.size() || kind.devices[card].healthy) return;
    down.At(resources.Intern(catalog_[pod.series].pod->gpu_resource)) -= sets_[pod.devices].fraction;
  });
  // Pods run on with the cards that a plugin no longer offers.
  GpuShares unheld;
  free.ForEach([&](GpuResourceId of, GpuShare most) { unheld.At(of) = std::clamp(down[of], GpuShare{}, most); });
  return unheld;
}

std::set<std::string> Kubelets::NamesInUse(NodeId node) const {
  std::set<std::string> names;
  cluster_.ForEachPodOn(node, [&](PodId pod) {
    for (const Device& device : DevicesIn(cluster_.pods()[pod].devices)) names.insert(device.name);
  });
  return names;
}

}  // namespace fakefleet
