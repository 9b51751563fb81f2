#include <algorithm>

#include "models/core/check.h"
#include "sim/policy/placements/domain_tree.h"
#include "sim/policy/placements/placements.h"

namespace fakefleet {
namespace {

using Domain = DomainTree::Domain;

DomainTree RacksAndBlocks(const Cluster& cluster) {
  const Racks& racks = cluster.racks();
  std::vector<std::vector<Domain>> parents(2);
  for (const NodeId node : cluster.nodes().ids()) parents[0].push_back(static_cast<Domain>(racks.RackOf(node)));
  for (const RackId rack : IdsBelow<RackId>(racks.rack_count()))
    parents[1].push_back(static_cast<Domain>(racks.BlockOf(rack)));
  return {cluster.nodes().size(), std::move(parents)};
}

// Nodes for up to `pods` pods, at the narrowest level at which the domains of the nodes `near` have any room.
std::vector<DomainShare> Beside(const DomainTree& tree, const DomainRoom& room, std::vector<Domain> near,
                                std::int64_t pods) {
  for (std::size_t level = 0; level < tree.top(); ++level) {
    std::ranges::sort(near);
    near.erase(std::unique(near.begin(), near.end()), near.end());
    std::int64_t slots = 0;
    for (const Domain domain : near) slots += room.In(level, domain);
    if (slots > 0) return room.Descend(std::min(pods, slots), level, std::move(near));
    for (Domain& domain : near) domain = tree.ParentOf(level, domain);
  }
  return {};
}

class TopologyPlacement : public Placement {
 public:
  explicit TopologyPlacement(const PolicyContext& context)
      : context_(context), pods_(context.cluster.pods()), tree_(RacksAndBlocks(context.cluster)) {}

  std::optional<Spot> Choose(PodId pod) override {
    std::optional<NodeId> node = NodeMeantFor(pod);
    if (!node && pods_[pod].only_node == kNo<NodeId>) {
      const std::vector<DomainShare> plan = Plan(pod, context_.jobs[pods_[pod].job].pods);
      if (!plan.empty()) node = NodeId{plan.front().domain};
    }
    if (context_.verify) Verify(pod, node);
    return node ? std::optional(Spot{*node}) : std::nullopt;
  }

  std::size_t PlaceAll(std::span<const PodId> pods, Trial& trial) override {
    if (pods.empty()) return 0;
    const std::size_t mark = trial.mark();
    Gather(pods);
    for (const PodId pod : order_) {
      if (const std::optional<NodeId> node = NodeMeantFor(pod)) trial.Place(pod, *node);
    }
    std::erase_if(order_, [&](PodId pod) { return IsBooked(pod) || pods_[pod].only_node != kNo<NodeId>; });
    for (std::span<const PodId> rest = order_; !rest.empty();) rest = rest.subspan(PlaceSome(rest, trial));
    return trial.mark() - mark;
  }

 private:
  struct Tracked {
    DomainRoom room;
    ChangeLog::Position seen = ChangeLog::kUnread;
  };

  [[nodiscard]] bool IsBooked(PodId pod) const { return pods_[pod].node != kNo<NodeId>; }
  [[nodiscard]] const PodSeries& SeriesOf(PodId pod) const { return context_.catalog[pods_[pod].series]; }
  [[nodiscard]] SlotSizeId SizeOf(PodId pod) const { return context_.slots.SizeOf(pods_[pod].shape); }
  [[nodiscard]] bool IsRank(PodId pod) const {
    return SeriesOf(pod).gpus > GpuShare{} || !SeriesOf(pod).role->is_launcher;
  }
  [[nodiscard]] bool Passes(PodId pod, NodeId node) const {
    return context_.framework.For(pods_[pod].shape).Filter(node, pod) == Verdict::kFeasible;
  }

  [[nodiscard]] std::optional<NodeId> NodeMeantFor(PodId pod) const {
    return context_.framework.For(pods_[pod].shape).NodeMeantFor(pod);
  }

  // Puts the pods in order, the largest first and a launcher last, and notes those of their job that have nodes.
  void Gather(std::span<const PodId> pods) {
    order_.assign(pods.begin(), pods.end());
    job_pods_ = order_;
    for (const PodId pod : context_.jobs[pods_[pods.front()].job].pods) {
      if (pod != kNo<PodId> && IsBooked(pod)) job_pods_.push_back(pod);
    }
    const auto weight = [&](PodId pod) { return std::tuple(SeriesOf(pod).gpus, IsRank(pod), SizeOf(pod)); };
    if (order_.size() > 1) std::ranges::stable_sort(order_, std::greater{}, weight);
  }

  // Books pods from the front of `rest` until the plan is used up or a filter upsets it. Returns how many are done
  // with, which is at least one.
  std::size_t PlaceSome(std::span<const PodId> rest, Trial& trial) {
    const PodId first = rest.front();
    const std::vector<DomainShare> plan = Plan(first, job_pods_);
    if (context_.verify) Verify(first, plan.empty() ? std::nullopt : std::optional(NodeId{plan.front().domain}));
    if (plan.empty()) {
      const auto other = std::ranges::find_if(rest, [&](PodId pod) { return pods_[pod].shape != pods_[first].shape; });
      return static_cast<std::size_t>(other - rest.begin());
    }
    std::size_t done = 0;
    for (const auto [node, count] : plan) {
      for (std::int64_t i = 0; i < count; ++i, ++done) {
        const bool holds = done == 0 || (done < rest.size() && SizeOf(rest[done]) == SizeOf(first) &&
                                         Passes(rest[done], NodeId{node}));
        if (!holds) return done;
        trial.Place(rest[done], NodeId{node});
      }
    }
    return done;
  }

  // Nodes for `pod` and as many as possible of the others in `job_pods` that have none. The first passes its filters.
  std::vector<DomainShare> Plan(PodId pod, std::span<const PodId> job_pods) {
    const DomainRoom& room = RoomFor(pod);
    if (room.total() == 0) return {};
    std::vector<Domain> near;
    std::int64_t wanted = 0;
    std::int64_t other_gpus = 0;
    for (const PodId each : job_pods) {
      if (each == kNo<PodId>) continue;
      if (IsBooked(each)) {
        if (IsRank(each)) near.push_back(static_cast<Domain>(pods_[each].node));
      } else if (SizeOf(each) == SizeOf(pod)) {
        ++wanted;
      } else {
        other_gpus += SeriesOf(each).gpus.value;
      }
    }
    // Ranks of other sizes count as so many of this one, so that the domain has room for them too.
    if (const std::int64_t gpus = SeriesOf(pod).gpus.value; gpus > 0) wanted += (other_gpus + gpus - 1) / gpus;
    wanted = std::clamp<std::int64_t>(wanted, 1, room.total());
    std::vector<DomainShare> plan = Beside(tree_, room, std::move(near), wanted);
    if (plan.empty()) plan = room.Fit(wanted, 0, tree_.top());
    KeepRacksTogether(plan);
    return plan;
  }

  // Ranks are dealt out in this order, and neighbouring ranks talk the most.
  void KeepRacksTogether(std::vector<DomainShare>& plan) const {
    if (plan.size() < 3) return;
    std::ranges::stable_sort(plan, {}, [&](const DomainShare& share) {
      const Domain rack = tree_.ParentOf(0, share.domain);
      return std::pair(tree_.ParentOf(1, rack), rack);
    });
  }

  const DomainRoom& RoomFor(PodId pod) {
    const SlotSizeId size = SizeOf(pod);
    const std::span<const std::uint16_t> slots = context_.slots.ByNode(size);
    std::unique_ptr<Tracked>& tracked = tracked_.Reach(size);
    if (!tracked) tracked = std::make_unique<Tracked>(Tracked{.room = DomainRoom(tree_)});
    context_.cluster.changes().CatchUp(tracked->seen, slots.size(), [&](NodeId node) {
      tracked->room.Set(static_cast<Domain>(node), slots[Index(node)]);
    });
    if (context_.verify) VerifyRoom(pod, tracked->room);

    if (context_.slots.AreExact(pods_[pod].shape)) return tracked->room;
    DomainRoom& allowed = allowed_.emplace(tracked->room);
    Domain node = 0;
    for (const std::uint16_t filtered : context_.slots.Filtered(pod)) allowed.Set(node++, filtered);
    return allowed;
  }

  void VerifyRoom(PodId pod, const DomainRoom& room) const {
    Framework framework = context_.framework.Fresh();
    Slots fresh(framework);
    DomainRoom counted(tree_);
    Domain node = 0;
    for (const std::uint16_t slots : fresh.ByNode(fresh.SizeOf(pods_[pod].shape))) counted.Set(node++, slots);
    Check(counted == room, "the slots kept for each domain are those of a fresh count");
  }

  void Verify(PodId pod, std::optional<NodeId> chosen) const {
    Check(chosen ? Passes(pod, *chosen) : !context_.framework.For(pods_[pod].shape).AnyNodePasses(pod),
          "topology finds a feasible node whenever there is one");
  }

  PolicyContext context_;
  const Pods& pods_;
  DomainTree tree_;
  IdVector<SlotSizeId, std::unique_ptr<Tracked>> tracked_;
  std::optional<DomainRoom> allowed_;
  std::vector<PodId> order_, job_pods_;  // Of the gang being placed.
};

}  // namespace

std::unique_ptr<Placement> MakeTopologyPlacement(const PolicyContext& context) {
  return std::make_unique<TopologyPlacement>(context);
}

}  // namespace fakefleet
