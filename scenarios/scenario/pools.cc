#include "scenarios/scenario/pools.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/kube/fields.h"
#include "scenarios/scenario/limits.h"
#include "scenarios/scenario/names.h"

namespace fakefleet {
namespace {

constexpr Amount kDefaultCpu{128'000};
constexpr Amount kDefaultMemory{std::int64_t{1} << 40};
constexpr Amount kDefaultStorage{std::int64_t{30} << 40};
constexpr Amount kDefaultMaxPods{110};
constexpr std::int64_t kDefaultGpus = 8;

std::optional<NvidiaGpus> ReadNvidia(const Field& nvidia) {
  nvidia.RefuseKeysBut({"product", "count"});
  if (!nvidia.IsMap()) return std::nullopt;
  const Field product = nvidia.Required("product", "NVIDIA-H100-80GB-HBM3");
  NvidiaGpus gpus{
      .product = std::string(product.Text().value_or("")),
      .count = static_cast<std::int32_t>(nvidia["count"].Integer(1, kMostGpusPerNode).value_or(kDefaultGpus))};
  if (product.IsText() && gpus.product.empty()) product.Error("must not be empty", "name the card");
  std::ranges::replace(gpus.product, ' ', '-');
  return gpus;
}

Resources ReadCapacity(const Field& pool) {
  Resources capacity = ReadResources(pool["resources"]);
  const auto set = [&capacity](std::string_view resource, std::optional<Amount> stated, Amount otherwise) {
    Amount& amount = capacity.emplace(resource, otherwise).first->second;
    amount = stated.value_or(amount);
  };
  const std::optional<std::int64_t> max_pods = pool["maxPods"].Integer(0, kMostPods);
  set(kCpu, pool["cpu"].Quantity(kCpu), kDefaultCpu);
  set(kMemory, pool["memory"].Quantity(kMemory), kDefaultMemory);
  set(kPods, max_pods ? std::optional(Amount{*max_pods}) : std::nullopt, kDefaultMaxPods);
  set(kEphemeralStorage, std::nullopt, kDefaultStorage);
  if (pool["nvidia"] && capacity.contains(kNvidiaGpu)) {
    pool["resources"][kNvidiaGpu].Error("the pool's `nvidia` already gives it GPUs", "keep one of the two");
  }
  return capacity;
}

NodeTemplate ReadNodeTemplate(const Field& pool) {
  NodeTemplate node{
      .labels = ReadLabels(pool["labels"]), .taints = ReadTaints(pool["taints"]), .capacity = ReadCapacity(pool)};
  node.allocatable = node.capacity;
  if (node.labels.contains(kHostnameLabel)) {
    pool["labels"][kHostnameLabel].Error("each node of a pool has its own name as this label", "remove it");
  }
  node.labels.emplace("kubernetes.io/os", "linux");
  node.labels.emplace("kubernetes.io/arch", "amd64");
  return node;
}

NodeGroup ReadPool(const Field& pool, EntryNames& names) {
  pool.RefuseKeysBut({"name", "count", "cpu", "memory", "maxPods", "labels", "taints", "resources", "nodesPerRack",
                      "racksPerBlock", "nvidia"});
  const auto count = [&pool](std::string_view key, std::int64_t min, std::int64_t otherwise) {
    return static_cast<std::uint32_t>(pool[key].Integer(min, kMostNodes).value_or(otherwise));
  };
  if (pool["racksPerBlock"] && !pool["nodesPerRack"]) {
    pool["racksPerBlock"].Error("blocks are made of racks, and the pool has none", "add nodesPerRack");
  }
  return {.name = names.Read(pool, "train"),
          .is_pool = true,
          .count = count("count", 0, 1),
          .nodes_per_rack = count("nodesPerRack", 1, 0),
          .racks_per_block = count("racksPerBlock", 1, 0),
          .node = ReadNodeTemplate(pool),
          .nvidia = ReadNvidia(pool["nvidia"])};
}

}  // namespace

std::vector<NodeGroup> ReadPools(const Field& pools) {
  std::vector<NodeGroup> groups;
  EntryNames names;
  std::int64_t nodes = 0;
  for (const Field& pool : pools.Items()) {
    NodeGroup group = ReadPool(pool, names);
    nodes += group.count;
    if (group.count > 0) groups.push_back(std::move(group));
  }
  if (nodes > kMostNodes)
    pools.Error(fmt::format("{} nodes are past the limit of {}", nodes, kMostNodes), "lower a count");
  return groups;
}

}  // namespace fakefleet
