#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "fake_devices/intel/gpu_plugin.h"
#include "fake_devices/intel/offer.h"
#include "fake_devices/machine.h"
#include "models/core/ascii.h"
#include "models/hardware/gpu_catalogue.h"
#include "models/scenario/limits.h"
#include "scenarios/hardware/pool_hardware.h"

namespace fakefleet {
namespace {

constexpr std::string_view kPrefix = "nvidia.com/";
constexpr std::string_view kSharedSuffix = ".shared";
constexpr std::int32_t kMostInstancesPerCard = 7;

std::string NvidiaLabel(const Labels& labels, std::string_view key) {
  return std::string(FindLabel(labels, fmt::format("{}{}", kPrefix, key)).value_or(""));
}

std::int32_t NumberLabel(const Labels& labels, std::string_view key) {
  const std::string label = NvidiaLabel(labels, key);
  std::string_view text = label;
  return ascii::TakeNumber<std::int32_t>(text).value_or(0);
}

// Under the single strategy, gpu.count is that of the MIG instances.
bool CountsInstances(const Labels& labels) {
  return NvidiaLabel(labels, "gpu.product").find("-MIG-") != std::string::npos;
}

Resources NvidiaResources(Resources resources) {
  std::erase_if(resources,
                [](const auto& entry) { return !entry.first.starts_with(kPrefix) || entry.second.value == 0; });
  return resources;
}

std::string InferDriver(const Labels& labels) {
  if (std::string full = NvidiaLabel(labels, "cuda.driver-version.full"); IsDriverVersion(full)) return full;
  std::string parts = fmt::format("{}.{}.{}", NvidiaLabel(labels, "cuda.driver.major"),
                                  NvidiaLabel(labels, "cuda.driver.minor"), NvidiaLabel(labels, "cuda.driver.rev"));
  if (parts.ends_with('.')) parts.pop_back();
  return IsDriverVersion(parts) ? parts : NvidiaGpus{}.driver;
}

GpuSharing InferSharing(const NodeTemplate& node) {
  GpuSharing sharing;
  for (const auto& [resource, amount] : NvidiaResources(node.capacity)) {
    const bool renamed = resource.ends_with(kSharedSuffix);
    const std::string name = resource.substr(0, resource.size() - (renamed ? kSharedSuffix.size() : 0));
    const std::string stem = name.substr(kPrefix.size());
    const std::int32_t replicas = NumberLabel(node.labels, stem + ".replicas");
    if (replicas < 2 || replicas > kMostGpuReplicas) continue;
    const bool is_mps = NvidiaLabel(node.labels, stem + ".sharing-strategy") == "mps";
    sharing.way = is_mps ? GpuSharing::Way::kMps : GpuSharing::Way::kTimeSlicing;
    sharing.rename_by_default = renamed;
    sharing.resources.push_back({.resource = name, .replicas = replicas});
  }
  return sharing;
}

// What holds whatever the MIG layout and the sharing are. The count is that of the label.
NvidiaGpus InferCards(const Labels& labels) {
  const std::string product = NvidiaLabel(labels, "gpu.product");
  NvidiaGpus gpus{.product = product.substr(0, std::min(product.find("-MIG-"), product.find("-SHARED"))),
                  .count = NumberLabel(labels, "gpu.count"),
                  .driver = InferDriver(labels)};
  if (const std::string machine = NvidiaLabel(labels, "gpu.machine"); !machine.empty()) gpus.machine = machine;
  if (NvidiaLabel(labels, "mig.strategy") == "mixed") gpus.mig_strategy = MigStrategy::kMixed;
  return gpus;
}

bool OffersTheSame(const NvidiaGpus& gpus, const NodeTemplate& node) {
  if (gpus.count < 1 || gpus.count > kMostGpusPerNode) return false;
  const NodeGroup trial{.is_pool = true, .hardware = std::make_shared<const Hardware>(Hardware{.nvidia = gpus})};
  const Machine machine(trial);
  return NvidiaResources(machine.node().capacity) == NvidiaResources(node.capacity) &&
         CountsInstances(machine.node().labels) == CountsInstances(node.labels);
}

// The cards, layout and sharing under which the plugins would offer what the Node does.
std::optional<NvidiaGpus> Reproduce(NvidiaGpus gpus, const NodeTemplate& node) {
  gpus.plugin_config.sharing = InferSharing(node);
  if (const std::string name = NvidiaLabel(node.labels, "mig.config"); !name.empty()) gpus.mig_config.name = name;
  const std::int32_t counted = gpus.count;
  for (std::int32_t per_card = CountsInstances(node.labels) ? kMostInstancesPerCard : 1; per_card > 0; --per_card) {
    gpus.count = counted / per_card;
    if (OffersTheSame(gpus, node)) return gpus;
  }
  return std::nullopt;
}

void LeaveToPlugins(NodeTemplate& node, const NvidiaGpus& gpus, const ClusterSoftware& software) {
  const auto is_nvidia = [](const auto& entry) { return entry.first.starts_with(kPrefix); };
  std::erase_if(node.capacity, is_nvidia);
  std::erase_if(node.allocatable, is_nvidia);
  const bool is_listed = FindGpuModel(gpus.product) != nullptr;
  std::erase_if(node.labels, [&](const auto& label) {
    const std::string_view key = label.first;
    if (key == kPluginConfigKey) return !software.nvidia.plugin_configs.contains(label.second);
    const bool is_from_catalogue =
        key == "nvidia.com/gpu.memory" || key == "nvidia.com/gpu.family" || key.starts_with("nvidia.com/gpu.compute.");
    return is_nvidia(label) && (is_listed || !is_from_catalogue);
  });
}

// The cards that NFD's labels count, less those that the plugin passes over, shared as they are on the Node.
std::optional<IntelGpus> InferIntelCards(const NodeGroup& object) {
  IntelGpus gpus{.cards = IntelCardsOnBus(object.node.labels)};
  if (gpus.cards.empty()) return std::nullopt;
  const std::int64_t i915 = AmountOf(object.node.capacity, kIntelI915).value;
  const std::int64_t xe = AmountOf(object.node.capacity, kIntelXe).value;
  if (i915 + xe > 0) {
    const std::int64_t cards = IntelCardsBehind(i915 + xe, object.node.labels);
    const std::int64_t shares = std::min<std::int64_t>((i915 + xe) / cards, kMostIntelShares);
    gpus.flags.shared_dev_num = static_cast<std::int32_t>(shares);
    gpus.cards.erase(gpus.cards.begin(), gpus.cards.end() - cards);  // An integrated card sorts first.
    for (std::int64_t card = i915 / shares; card < cards; ++card)
      gpus.cards[static_cast<std::size_t>(card)].driver = "xe";
  }
  std::ranges::sort(gpus.cards, {}, &IntelCard::name);
  return gpus;
}

NodeTemplate WithoutIdentity(const NodeGroup& object, const TopologyLabels& topology) {
  NodeTemplate node = object.node;
  node.unschedulable = false;
  node.image_bytes.clear();
  std::erase_if(node.labels, [&](const auto& label) {
    const auto& [key, value] = label;
    return key == kHostnameLabel || key == topology.rack || key == topology.block ||
           key == "nvidia.com/gfd.timestamp" || (key.ends_with("name") && value == object.name);
  });
  // These tell of the node's condition at the time of the dump.
  std::erase_if(node.taints, [](const Taint& taint) {
    return taint.key.starts_with("node.kubernetes.io/") || taint.key.ends_with("ClusterAutoscaler");
  });
  return node;
}

}  // namespace

PoolBase BaseLike(const NodeGroup& object, const Field& pool, const ClusterSoftware& software,
                  const TopologyLabels& topology) {
  PoolBase base{.node = WithoutIdentity(object, topology)};
  NvidiaGpus cards = InferCards(base.node.labels);
  cards.mig_configs = software.nvidia.mig_configs;
  std::optional<NvidiaGpus>& gpus = base.hardware.nvidia;
  if (!cards.product.empty()) gpus = Reproduce(cards, base.node);
  if (!gpus && pool["nvidia"]) {
    if (CountsInstances(base.node.labels) || cards.count < 0 || cards.count > kMostGpusPerNode) cards.count = 0;
    if (const Amount whole = AmountOf(base.node.capacity, kNvidiaGpu);
        cards.product.empty() && whole.value <= kMostGpusPerNode) {
      cards.count = static_cast<std::int32_t>(whole.value);
    }
    if (cards.count == 0) std::ignore = pool["nvidia"].Required("count", "8");
    gpus = cards;
  }
  if (gpus) {
    LeaveToPlugins(base.node, *gpus, software);
  } else if (!NvidiaResources(base.node.capacity).empty()) {
    pool["like"].Warn(
        "the Node's labels do not account for its NVIDIA resources, so they are plain counts; to change their MIG "
        "layout or sharing, add an `nvidia` block");
  }
  if (pool["intel"] || !software.intel.empty()) base.hardware.intel = InferIntelCards(object);
  if (base.hardware.intel) {
    for (Resources* const resources : {&base.node.capacity, &base.node.allocatable}) {
      std::erase_if(*resources, [](const auto& entry) { return entry.first.starts_with(kIntelPrefix); });
    }
  } else if (!software.intel.empty() && !pool["intel"] &&
             AmountOf(base.node.capacity, kIntelI915) + AmountOf(base.node.capacity, kIntelXe) > Amount{}) {
    pool["like"].Warn(
        "the Node's labels do not count its Intel cards, so they are plain counts, whatever the plugin's flags; add "
        "intel.fakedev");
  }
  return base;
}

}  // namespace fakefleet
