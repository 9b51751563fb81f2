// Kueue's topology-aware scheduling.
#include <algorithm>
#include <iterator>

#include "sim/policy/placements/domain_tree.h"
#include "sim/policy/quota/kueue/flavors.h"

namespace fakefleet::kueue {
namespace {

using Domain = DomainTree::Domain;

struct Leaf {
  std::vector<std::string> path;  // Its label at each level, the widest first.
  NodeId node{};
  auto operator<=>(const Leaf&) const = default;
};

// The nodes that have every level's label, in the order in which Kueue breaks ties.
std::vector<Leaf> LeavesOf(const Nodes& nodes, const std::vector<std::string>& levels) {
  std::vector<Leaf> leaves;
  for (const NodeId node : nodes.ids()) {
    Leaf leaf{.node = node};
    for (const std::string& level : levels) {
      if (auto value = nodes.Label(node, level)) leaf.path.push_back(std::move(*value));
    }
    if (leaf.path.size() == levels.size()) leaves.push_back(std::move(leaf));
  }
  std::ranges::sort(leaves);
  return leaves;
}

// Level 1 is the Topology's narrowest.
DomainTree TreeOf(const std::vector<Leaf>& leaves, std::size_t levels) {
  std::vector<std::vector<Domain>> parents;
  std::vector<std::span<const std::string>> paths;
  paths.reserve(leaves.size());
  for (const Leaf& leaf : leaves) paths.emplace_back(leaf.path);
  for (std::size_t depth = levels; depth > 0; --depth) {
    std::vector<std::span<const std::string>> above;
    parents.emplace_back();
    for (const auto path : paths) {
      if (above.empty() || !std::ranges::equal(above.back(), path.first(depth))) above.push_back(path.first(depth));
      parents.back().push_back(static_cast<Domain>(above.size() - 1));
    }
    paths = std::move(above);
  }
  return {leaves.size(), std::move(parents)};
}

class TopologyFit : public Placement {
 public:
  TopologyFit(const PolicyContext& context, const ResourceFlavor& flavor)
      : context_(context),
        levels_(flavor.topology),
        leaves_(LeavesOf(context.cluster.nodes(), levels_)),
        tree_(TreeOf(leaves_, levels_.size())),
        room_(tree_) {}

  // Kueue assigns domains to whole sets of pods, by its own rule and whatever their affinity.
  std::optional<Spot> Choose(PodId /*pod*/) override { return std::nullopt; }

  // Each pod template is a set with a request of its own.
  std::size_t PlaceAll(std::span<const PodId> pods, Trial& trial) override {
    const auto set_of = [this](PodId pod) { return context_.cluster.pods()[pod].series; };
    const std::size_t mark = trial.mark();
    for (std::vector<PodId> rest(pods.begin(), pods.end()); !rest.empty();) {
      const PodSeriesId set = set_of(rest.front());
      const auto end = std::ranges::stable_partition(rest, [&](PodId pod) { return set_of(pod) == set; }).begin();
      if (!PlaceSet({rest.begin(), end}, trial)) break;
      rest.erase(rest.begin(), end);
    }
    return trial.mark() - mark;
  }

 private:
  const ShapePlugins& PluginsOf(PodId pod) { return context_.framework.For(context_.cluster.pods()[pod].shape); }

  bool PlaceSet(std::span<const PodId> pods, Trial& trial) {
    std::size_t done = 0;
    for (const auto [leaf, count] : Plan(pods.front(), std::ssize(pods))) {
      for (std::int64_t i = 0; i < count; ++i, ++done) {
        if (PluginsOf(pods[done]).Filter(leaves_[leaf].node, pods[done]) != Verdict::kFeasible) return false;
        trial.Place(pods[done], leaves_[leaf].node);
      }
    }
    return done == pods.size();
  }

  std::vector<DomainShare> Plan(PodId pod, std::int64_t count) {
    const SlotSizeId size = context_.slots.SizeOf(context_.cluster.pods()[pod].shape);
    if (leaves_.empty() || context_.slots.Total(size) < count) return {};
    const std::span<const std::uint16_t> slots = context_.slots.Filtered(pod);
    for (Domain leaf = 0; leaf < leaves_.size(); ++leaf) room_.Set(leaf, slots[Index(leaves_[leaf].node)]);
    if (room_.total() < count) return {};
    const TopologyRequest* const request = TopologyRequestOf(context_, pod);
    if (request == nullptr) return Unconstrained(count);
    const auto named = std::ranges::find(levels_, request->level);
    if (named == levels_.end()) return Unconstrained(count);
    const auto level = static_cast<std::size_t>(levels_.end() - named);
    return room_.Fit(count, level, request->is_required ? level : tree_.top());
  }

  [[nodiscard]] std::vector<DomainShare> Unconstrained(std::int64_t count) const {
    std::vector<DomainShare> plan = room_.Fit(count, 0, 0);
    if (!plan.empty()) return plan;
    for (Domain leaf = 0; leaf < leaves_.size(); ++leaf) plan.push_back({.domain = leaf, .pods = room_.In(0, leaf)});
    std::ranges::stable_sort(plan, {}, &DomainShare::pods);
    for (DomainShare& share : plan) {
      share.pods = std::min(share.pods, count);
      count -= share.pods;
    }
    std::erase_if(plan, [](const DomainShare& share) { return share.pods == 0; });
    return plan;
  }

  PolicyContext context_;
  const std::vector<std::string>& levels_;
  std::vector<Leaf> leaves_;
  DomainTree tree_;
  DomainRoom room_;
};

}  // namespace

std::unique_ptr<Placement> MakeTopologyFit(const PolicyContext& context, const ResourceFlavor& flavor) {
  return std::make_unique<TopologyFit>(context, flavor);
}

}  // namespace fakefleet::kueue
