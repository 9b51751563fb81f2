#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "fake_devices/nvidia/names.h"
#include "fake_devices/nvidia/node_view.h"
#include "fake_devices/nvidia/preference.h"

namespace fakefleet {
namespace {

constexpr std::int64_t kMostIdsOfAResource = 65'536;

// A GPU or a MIG instance, before it is replicated.
struct Unit {
  std::string name;
  std::size_t gpu = 0;
  GpuShare share = kWholeCard;
  bool is_instance = false;
};

using UnitsByResource = std::map<std::string, std::vector<Unit>>;  // By short name, such as gpu.

class WholeGpuPlugin : public DevicePlugin {
 public:
  // `score` takes positions in `devices`.
  WholeGpuPlugin(std::vector<Device> devices, PairScore score)
      : DevicePlugin(std::move(devices)), score_(std::move(score)) {}

  [[nodiscard]] Positions Prefer(const Positions& available, const Positions& required,
                                 std::size_t count) const override {
    return PreferBestEffort(score_, available, required, count);
  }

 private:
  PairScore score_;
};

// Serves replicas, and also MIG instances that are not shared, as one replica each.
class ReplicaPlugin : public DevicePlugin {
 public:
  ReplicaPlugin(std::vector<Device> devices, std::size_t replicas, ReplicaPolicy policy, bool gives_only_one)
      : DevicePlugin(std::move(devices)), replicas_(replicas), policy_(policy), gives_only_one_(gives_only_one) {}

  [[nodiscard]] Positions Prefer(const Positions& available, const Positions& required,
                                 std::size_t count) const override {
    return PreferReplicas(policy_, replicas_, available, required, count);
  }
  [[nodiscard]] std::optional<std::string> Allocate(const Positions& devices) const override {
    if (!gives_only_one_ || devices.size() <= 1) return std::nullopt;
    return fmt::format("invalid request: maximum request size for shared resources is 1; found {}", devices.size());
  }

 private:
  std::size_t replicas_;
  ReplicaPolicy policy_;
  bool gives_only_one_;
};

UnitsByResource FindUnits(const NvidiaNodeView& node) {
  UnitsByResource units;
  for (std::size_t gpu = 0; gpu < node.state.layout.size(); ++gpu) {
    const MigCard& card = node.state.layout[gpu];
    if (!card.enabled || node.strategy() == MigStrategy::kNone) {
      units["gpu"].push_back({.name = GpuName(gpu), .gpu = gpu});
      continue;
    }
    const GpuShare slice = kWholeCard / node.model->mig_profiles.back().compute_slices;
    for (const auto& [profile, count] : card.instances) {
      const std::string resource = node.strategy() == MigStrategy::kSingle ? "gpu" : "mig-" + DottedProfile(profile);
      const GpuShare share = slice * node.model->FindMigProfile(profile)->compute_slices;
      for (std::int32_t number = 0; number < count; ++number) {
        units[resource].push_back(
            {.name = MigInstanceName(gpu, profile, number), .gpu = gpu, .share = share, .is_instance = true});
      }
    }
  }
  return units;
}

std::optional<std::string> MpsError(const NvidiaNodeView& node) {
  if (node.config.sharing.way != GpuSharing::Way::kMps) return std::nullopt;
  if (node.strategy() == MigStrategy::kMixed) {
    return "using --mig-strategy=mixed is not supported with MPS; set migStrategy to none, or use timeSlicing";
  }
  const std::int64_t replicas = node.Replicas("gpu");
  if (replicas > 1 && node.strategy() == MigStrategy::kSingle && node.CardsInMigMode() > 0) {
    return "sharing MIG devices is not supported with MPS; turn MIG off, or use timeSlicing";
  }
  const bool is_old =
      node.model != nullptr && std::pair(node.model->compute_major, node.model->compute_minor) < std::pair(7, 5);
  if (const std::int64_t most = is_old ? 16 : 48; replicas > most) {
    return fmt::format(
        "invalid MPS configuration: maximum allowed replicas exceeded: {} > {}; lower replicas, or use timeSlicing",
        replicas, most);
  }
  return std::nullopt;
}

std::optional<std::string> StartError(const NvidiaNodeView& node, const UnitsByResource& units) {
  if (auto error = node.SingleStrategyError()) return error;
  if (auto error = MpsError(node)) return error;
  for (const auto& [resource, list] : units) {
    if (node.Replicas(resource) <= kMostIdsOfAResource / std::ssize(list)) continue;
    return fmt::format("more than {} IDs of {} on a node are not modelled, and no GPU is offered; lower replicas",
                       kMostIdsOfAResource, NvidiaKey(resource));
  }
  return std::nullopt;
}

std::vector<Device> ListDevices(const NvidiaNodeView& node, const PcieTree& tree, const std::string& resource,
                                const std::vector<Unit>& units) {
  const std::int64_t replicas = node.Replicas(resource);
  const bool is_renamed = replicas > 1 && node.config.sharing.rename_by_default;
  const std::string name = NvidiaKey(is_renamed ? resource + ".shared" : resource);
  std::set<std::int32_t> unmarked = node.state.failed_gpus;
  std::vector<Device> devices;
  for (const Unit& unit : units) {
    for (std::int64_t replica = 0; replica < replicas; ++replica) {
      // The health checker remembers one ID for each card, so an XID marks no more than that one.
      const bool is_marked = unmarked.erase(static_cast<std::int32_t>(unit.gpu)) > 0;
      devices.push_back({.resource = name,
                         .name = replicas > 1 ? ReplicaName(unit.name, replica) : unit.name,
                         .card = GpuName(unit.gpu),
                         .share = unit.share / replicas,
                         .healthy = !is_marked && node.state.step == NvidiaState::Step::kIdle,
                         .numa_node = tree.NumaNodeOfGpu(unit.gpu)});
    }
  }
  return devices;
}

std::unique_ptr<const DevicePlugin> MakePlugin(const NvidiaNodeView& node, const std::shared_ptr<const PcieTree>& tree,
                                               const std::string& resource, const std::vector<Unit>& units) {
  std::vector<Device> devices = ListDevices(node, *tree, resource, units);
  const std::int64_t replicas = node.Replicas(resource);
  if (replicas == 1 && !units.front().is_instance) {
    auto score = [tree, units, model = node.model, gpus = node.state.layout.size()](std::size_t one,
                                                                                    std::size_t other) {
      return LinkScore(*tree, model, gpus, units[one].gpu, units[other].gpu);
    };
    return std::make_unique<WholeGpuPlugin>(std::move(devices), std::move(score));
  }
  const GpuSharing& sharing = node.config.sharing;
  const bool gives_only_one =
      replicas > 1 && sharing.fail_requests_greater_than_one.value_or(sharing.way == GpuSharing::Way::kMps);
  const ReplicaPolicy policy = node.config.packs_replicas ? ReplicaPolicy::kPacked : ReplicaPolicy::kDistributed;
  return std::make_unique<ReplicaPlugin>(std::move(devices), replicas, policy, gives_only_one);
}

}  // namespace

void AddDevicePlugins(const NvidiaNodeView& node, const std::shared_ptr<const PcieTree>& tree, Offer& offer) {
  const UnitsByResource units = FindUnits(node);
  if (const std::optional<std::string> error = StartError(node, units)) {
    offer.complaints.push_back("nvidia-device-plugin: " + *error);
    return;
  }
  if (node.strategy() == MigStrategy::kNone && node.CardsInMigMode() > 0) {
    offer.complaints.emplace_back(
        "nvidia-device-plugin: under migStrategy none, cards in MIG mode are offered whole and their instances are "
        "not; set migStrategy to single or mixed");
  }
  for (const auto& [resource, list] : units) offer.plugins.push_back(MakePlugin(node, tree, resource, list));
}

std::int32_t NvidiaNodeView::CardsInMigMode() const {
  return static_cast<std::int32_t>(std::ranges::count_if(state.layout, &MigCard::enabled));
}

MigCounts NvidiaNodeView::Instances() const {
  MigCounts total;
  for (const MigCard& card : state.layout) {
    for (const auto& [profile, count] : card.instances) total[profile] += count;
  }
  return total;
}

std::optional<std::string> NvidiaNodeView::SingleStrategyError() const {
  if (strategy() != MigStrategy::kSingle || CardsInMigMode() == 0) return std::nullopt;
  constexpr std::string_view kFix = "give every GPU instances of one profile, or set migStrategy to mixed";
  const auto empty = std::ranges::find(state.layout, MigCard{.enabled = true});
  if (empty != state.layout.end()) {
    return fmt::format("invalid MIG configuration: device {} has no MIG devices configured; {}",
                       empty - state.layout.begin(), kFix);
  }
  if (Instances().size() > 1) return fmt::format("more than one MIG device type present on node; {}", kFix);
  if (CardsInMigMode() < gpus.count) {
    return fmt::format("all devices on the node must be configured with the same migEnabled value; {}", kFix);
  }
  return std::nullopt;
}

std::int64_t NvidiaNodeView::Replicas(std::string_view resource) const {
  if (config.sharing.way == GpuSharing::Way::kNone) return 1;
  for (const GpuSharing::Replicated& entry : config.sharing.resources) {
    if (entry.resource == resource || entry.resource == NvidiaKey(resource)) return entry.replicas;
  }
  return 1;
}

}  // namespace fakefleet
