#include "sim/scheduler/index/victim_index.h"

#include <algorithm>
#include <utility>

namespace fakefleet {
namespace {

constexpr std::size_t kMostShapes = 32;
constexpr int kReturnsThatEarnAnIndex = 3;

}  // namespace

VictimIndex::Costs* VictimIndex::CostsFor(const ShapePlugins& plugins) {
  ShapeMemory& memory = memories_.Reach(plugins.id());
  const std::size_t nodes = cluster_.nodes().size();
  const ChangeLog::Position now = cluster_.changes().end();
  const bool is_quick = now - std::exchange(memory.asked_at, now) <= kBlock + nodes / 8;
  memory.quick_returns = is_quick ? std::min(memory.quick_returns + 1, kReturnsThatEarnAnIndex) : 0;
  if (memory.quick_returns < kReturnsThatEarnAnIndex) return nullptr;
  if (!memory.costs && shapes_indexed_ < kMostShapes) {
    ++shapes_indexed_;
    memory.costs = std::make_unique<Costs>();
    memory.costs->entries.resize(nodes);
    memory.costs->blocks.resize((nodes + kBlock - 1) / kBlock);
  }
  return memory.costs.get();
}

void VictimIndex::CatchUp(Costs& costs, const ShapePlugins& plugins) {
  NodeId last = kNo<NodeId>;
  cluster_.changes().CatchUp(costs.seen, costs.entries.size(), [&](NodeId node) {
    if (std::exchange(last, node) == node) return;
    const std::size_t position = sampling_.PositionOf(node);
    Entry& entry = costs.entries[position];
    costs.potential -= entry.eviction_could_help ? 1 : 0;
    entry = {.eviction_could_help = plugins.Filter(node, kNo<PodId>).eviction_could_help()};
    costs.potential += entry.eviction_could_help ? 1 : 0;
    costs.blocks[position / kBlock].is_stale = true;
    if (!entry.eviction_could_help) return;
    if (const Preemption found = VictimsOn(node, plugins, cluster_, kNo<PodId>); !found.victims.empty()) {
      entry.harm = HarmOf(found, cluster_);
    }
  });
}

const VictimIndex::Block& VictimIndex::Summarised(Costs& costs, std::size_t block) {
  Block& summary = costs.blocks[block];
  if (!summary.is_stale) return summary;
  summary = {.is_stale = false};
  for (std::size_t at = block * kBlock; at < std::min(costs.entries.size(), (block + 1) * kBlock); ++at) {
    const std::optional<Harm>& harm = costs.entries[at].harm;
    if (harm && (summary.candidates++ == 0 || harm < costs.entries[summary.best].harm)) summary.best = at;
  }
  return summary;
}

std::optional<Preemption> VictimIndex::Find(const ShapePlugins& plugins, PodId pod, std::uint64_t draw) {
  // What a budget allows changes with pods on other nodes.
  const bool can_index = !cluster_.budgets().GuardPodBelow(plugins.shape().priority) &&
                         cluster_.pods()[pod].nominated == kNo<NodeId> && !plugins.ListedNodes(pod) &&
                         plugins.filters_by_own_node() && !plugins.waits_for_pods();
  Costs* const costs = can_index ? CostsFor(plugins) : nullptr;
  if (costs == nullptr) return FindPreemption(plugins, cluster_, sampling_, pod, draw);
  CatchUp(*costs, plugins);

  const std::size_t nodes = costs->entries.size();
  std::size_t wanted = CandidatesWanted(plugins.shape(), cluster_, costs->potential);
  std::optional<std::size_t> best;
  const auto consider = [&](std::size_t at, std::size_t candidates) {
    wanted -= candidates;
    if (candidates > 0 && (!best || costs->entries[at].harm < costs->entries[*best].harm)) best = at;
  };
  for (std::size_t step = 0; step < nodes && wanted > 0;) {
    const std::size_t at = (draw % nodes + step) % nodes;
    const std::size_t size = std::min(kBlock, nodes - at);
    if (at % kBlock == 0 && step + size <= nodes && Summarised(*costs, at / kBlock).candidates <= wanted) {
      consider(costs->blocks[at / kBlock].best, costs->blocks[at / kBlock].candidates);
      step += size;
    } else {
      consider(at, costs->entries[at].harm ? 1 : 0);
      ++step;
    }
  }
  if (!best) return std::nullopt;
  return VictimsOn(sampling_.order()[*best], plugins, cluster_, pod);
}

}  // namespace fakefleet
