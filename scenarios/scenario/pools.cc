#include <fmt/format.h>

#include <memory>
#include <utility>

#include "models/core/nearest.h"
#include "models/scenario/limits.h"
#include "scenarios/hardware/pool_hardware.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/node_object.h"
#include "scenarios/scenario/spec.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr Amount kDefaultCpu{128'000};
constexpr Amount kDefaultMemory{std::int64_t{1} << 40};
constexpr Amount kDefaultStorage{std::int64_t{30} << 40};
constexpr Amount kDefaultMaxPods{110};

PoolBase FindPreset(const Field& field, std::string_view name) {
  std::vector<std::string_view> known;
  for (Preset& preset : Presets()) {
    if (preset.name == name) return std::move(preset.base);
    known.push_back(preset.name);
  }
  field.Error("no preset is named " + Quote(name), Suggest(name, known));
  return {};
}

PoolBase ReadBase(const Field& pool, const PoolContext& context, const TopologyLabels& topology) {
  const Field like = pool["like"];
  if (const auto preset = pool["preset"].Text()) {
    if (like) like.Error("the pool already has a preset", "keep one of the two");
    return FindPreset(pool["preset"], *preset);
  }
  const std::optional<std::string_view> name = like.Text();
  if (!name) return {};
  std::vector<std::string_view> known;
  for (const NodeGroup* const node : context.node_objects) {
    if (node->name == *name) return BaseLike(*node, pool, context.software, topology);
    known.push_back(node->name);
  }
  const std::optional<std::string> nearest = Nearest(*name, known);
  like.Error("the input has no Node object named " + Quote(*name),
             nearest ? fmt::format("did you mean {}?", Quote(*nearest)) : "add the output of kubectl get node -o yaml");
  return {};
}

void ReadSizes(const Field& pool, NodeTemplate& node) {
  Resources stated = ReadNodeResources(pool["resources"]);
  for (const std::string_view resource : {kCpu, kMemory}) {
    if (const auto amount = pool[resource].Quantity(resource)) stated.insert_or_assign(std::string(resource), *amount);
  }
  if (const auto pods = pool["maxPods"].Integer(0, kMostPods))
    stated.insert_or_assign(std::string(kPods), Amount{*pods});
  for (Resources* const resources : {&node.capacity, &node.allocatable}) {
    if (pool["intel"]) {
      std::erase_if(*resources, [](const auto& entry) { return entry.first.starts_with("gpu.intel.com/"); });
    }
    for (const auto& [resource, amount] : stated) resources->insert_or_assign(resource, amount);
    resources->emplace(kCpu, kDefaultCpu);
    resources->emplace(kMemory, kDefaultMemory);
    resources->emplace(kPods, kDefaultMaxPods);
    resources->emplace(kEphemeralStorage, kDefaultStorage);
  }
}

NodeTemplate ReadNodeTemplate(const Field& pool, NodeTemplate node) {
  ReadSizes(pool, node);
  if (pool["taints"]) node.taints = ReadTaints(pool["taints"]);
  for (const auto& [key, value] : ReadNodeLabels(pool["labels"])) node.labels.insert_or_assign(key, value);
  if (node.labels.contains(kHostnameLabel)) {
    pool["labels"][kHostnameLabel].Error("each node of a pool has its own name as this label", "remove it");
  }
  node.labels.emplace("kubernetes.io/os", "linux");
  node.labels.emplace("kubernetes.io/arch", "amd64");
  return node;
}

void CheckTimeSlices(const Field& sharing, const NvidiaGpus& gpus) {
  if (gpus.plugin_config.sharing.way != GpuSharing::Way::kTimeSlicing) return;
  for (const auto& [resource, replicas] : gpus.plugin_config.sharing.resources) {
    if (resource != kNvidiaGpu || gpus.count * replicas <= kMostGpuIdsPerNode) continue;
    sharing.Error(fmt::format("{} cards of {} replicas each are past the limit of {} GPUs on a node", gpus.count,
                              replicas, kMostGpuIdsPerNode),
                  "lower replicas");
  }
}

NodeGroup ReadPool(const Field& pool, const PoolBase& base, const PoolContext& context, EntryNames& names) {
  pool.RefuseKeysBut({"name",
                      "count",
                      "preset",
                      "like",
                      "cpu",
                      "memory",
                      "maxPods",
                      "labels",
                      "taints",
                      "resources",
                      "nodesPerRack",
                      "racksPerBlock",
                      "nvidia",
                      "intel",
                      "nics",
                      "rdmaSharedDevicePlugin",
                      "sriovDevicePlugin",
                      "nfd",
                      "runtime",
                      "kubelet"});
  const auto count = [&pool](std::string_view key, std::int64_t min, std::int64_t otherwise) {
    return static_cast<std::uint32_t>(pool[key].Integer(min, kMostNodes).value_or(otherwise));
  };
  if (pool["racksPerBlock"] && !pool["nodesPerRack"]) {
    pool["racksPerBlock"].Error("blocks are made of racks, and the pool has none", "add nodesPerRack");
  }
  NodeGroup group{.name = names.Read(pool, "train"),
                  .is_pool = true,
                  .count = count("count", 0, 1),
                  .nodes_per_rack = count("nodesPerRack", 1, 0),
                  .racks_per_block = count("racksPerBlock", 1, 0),
                  .node = ReadNodeTemplate(pool, base.node)};
  group.hardware =
      std::make_shared<const Hardware>(ReadPoolHardware(pool, base, context.software, group.node.labels, *context.log));
  if (group.hardware->nvidia && group.node.capacity.contains(kNvidiaGpu)) {
    pool["resources"][kNvidiaGpu].Error("the pool's `nvidia` already gives it GPUs",
                                        "remove this entry, and set nvidia.count");
  }
  if (group.hardware->nvidia) CheckTimeSlices(pool["nvidia"]["sharing"], *group.hardware->nvidia);
  return group;
}

}  // namespace

std::vector<NodeGroup> ReadPools(const Field& pools, const PoolContext& context, const TopologyLabels& topology) {
  std::vector<NodeGroup> groups;
  EntryNames names;
  for (const Field& pool : pools.Items()) {
    NodeGroup group = ReadPool(pool, ReadBase(pool, context, topology), context, names);
    if (group.count > 0) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace fakefleet
