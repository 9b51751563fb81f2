#include <utility>

#include "models/core/check.h"
#include "sim/policy/placements/packing/fragmentation.h"
#include "sim/policy/placements/packing/node_cards.h"
#include "sim/policy/placements/packing/ranked_scores.h"
#include "sim/policy/placements/placements.h"

namespace fakefleet {
namespace {

// Scores are kept for at most so many pairs of a shape and a node, which is 256 MiB.
constexpr std::size_t kMostScores = std::size_t{1} << 26;

// What the six share: each shape's scores of all nodes, kept up to date from the change log, and one random order of
// the nodes that breaks every tie of the run.
class PackingPlacement : public Placement {
 public:
  explicit PackingPlacement(const PolicyContext& context)
      : context_(context),
        cluster_(context.cluster),
        reader_(cluster_, context.catalog),
        nodes_(cluster_.nodes().size()) {
    RandomStream random(cluster_.scenario().seed, "node-rank");
    for (const NodeId node : cluster_.nodes().ids()) {
      by_rank_.push_back(node);
      std::swap(by_rank_.back(), by_rank_[random.Below(by_rank_.size())]);
    }
    for (std::size_t rank = 0; rank < by_rank_.size(); ++rank) nodes_[by_rank_[rank]].rank = rank;
  }

  std::optional<Spot> Choose(PodId id) final {
    const Pod& pod = cluster_.pods()[id];
    const PackingRequest request = reader_.RequestOf(cluster_.ShapeOf(id));
    ReadChangedNodes();
    if (const auto meant = context_.framework.For(pod.shape).NodeMeantFor(id)) return SpotOn(*meant, id, request);
    if (pod.only_node != kNo<NodeId>) return std::nullopt;

    const std::optional<std::size_t> rank = Pick(id, ScoresOf(pod.shape, request));
    if (context_.verify) Verify(id, request, rank);
    return rank ? std::optional(SpotOn(by_rank_[*rank], id, request)) : std::nullopt;
  }

 protected:
  virtual std::int32_t Score(const NodeCards& node, const PackingRequest& request) = 0;
  // For a fraction. A whole pod takes the first idle cards.
  virtual std::optional<FreeCard> CardFor(NodeId /*id*/, const NodeCards& node, const PackingRequest& request) {
    return node.Tightest(request.milli);
  }
  virtual EligibilityId EligibilityOf(NodeId /*node*/) { return {}; }
  [[nodiscard]] virtual bool BreaksTiesByRank() const { return true; }

  // The scores know nothing of other pods' ports, affinities and nominations, so the filters have the last word.
  virtual std::optional<std::size_t> Pick(PodId pod, RankedScores& scores) {
    std::optional<std::size_t> best = scores.Best();
    if (!best || PassesAtRank(pod, *best)) return best;
    best.reset();
    std::int32_t to_beat = RankedScores::kInfeasible;
    for (std::size_t rank = 0; rank < by_rank_.size(); ++rank) {
      if (scores[rank] <= to_beat || !PassesAtRank(pod, rank)) continue;
      best = rank;
      to_beat = scores[rank];
    }
    return best;
  }

  [[nodiscard]] bool PassesAtRank(PodId pod, std::size_t rank) const { return Passes(pod, by_rank_[rank]); }
  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] const CardReader& reader() const { return reader_; }

 private:
  struct Node {
    NodeCards cards;
    std::size_t rank = 0;
    ChangeLog::Position last_change = ChangeLog::kUnread;
  };
  struct Tracked {
    RankedScores scores;
    ChangeLog::Position seen = ChangeLog::kUnread;
  };

  [[nodiscard]] bool Passes(PodId pod, NodeId node) const {
    return context_.framework.For(cluster_.pods()[pod].shape).Filter(node, pod) == Verdict::kFeasible;
  }

  void ReadChangedNodes() {
    const ChangeLog& changes = cluster_.changes();
    // CatchUp moves `seen_` along as it goes. When it starts afresh, so does every shape.
    changes.CatchUp(seen_, nodes_.size(), [&](NodeId id) {
      Node& node = nodes_[id];
      node.last_change = seen_;
      reader_.Read(id, node.cards);
      if (node.cards.eligibility == kNo<EligibilityId>) node.cards.eligibility = EligibilityOf(id);
    });
  }

  Tracked& TrackedOf(ShapeId shape) {
    if (!tracked_.Reach(shape)) {
      if (++tracked_shapes_ * nodes_.size() > kMostScores) {
        for (std::unique_ptr<Tracked>& each : tracked_) each.reset();
        tracked_shapes_ = 1;
      }
      tracked_[shape] = std::make_unique<Tracked>(Tracked{.scores = RankedScores(nodes_.size())});
    }
    return *tracked_[shape];
  }

  RankedScores& ScoresOf(ShapeId shape, const PackingRequest& request) {
    const ShapePlugins& plugins = context_.framework.For(shape);
    Tracked& tracked = TrackedOf(shape);
    const bool by_card = !cluster_.nodes().fractional_resources().empty();
    const bool is_replay = cluster_.changes().Remembers(tracked.seen);
    cluster_.changes().CatchUp(tracked.seen, nodes_.size(), [&](NodeId id) {
      const Node& node = nodes_[id];
      if (is_replay && tracked.seen < node.last_change) return;  // It comes up again.
      const bool fits = (!by_card || node.cards.HasCardsFor(request)) && plugins.Fits(id);
      tracked.scores.Set(node.rank, fits ? Score(node.cards, request) : RankedScores::kInfeasible);
    });
    return tracked.scores;
  }

  Spot SpotOn(NodeId node, PodId pod, const PackingRequest& request) {
    const std::optional<FreeCard> card =
        request.is_fraction() ? CardFor(node, nodes_[node].cards, request) : std::nullopt;
    return {.node = node,
            .allocation = card ? cluster_.Allocate(cluster_.ShapeOf(pod), node, card->index) : kNo<AllocationId>};
  }

  void Verify(PodId pod, const PackingRequest& request, std::optional<std::size_t> chosen) {
    Framework fresh = context_.framework.Fresh();
    const ShapePlugins& plugins = fresh.For(cluster_.pods()[pod].shape);
    std::optional<std::size_t> best;
    std::int32_t to_beat = RankedScores::kInfeasible;
    NodeCards cards;
    for (std::size_t rank = 0; rank < by_rank_.size(); ++rank) {
      const NodeId node = by_rank_[rank];
      if (plugins.Filter(node, pod) != Verdict::kFeasible) continue;
      reader_.Read(node, cards);
      cards.eligibility = EligibilityOf(node);
      const std::int32_t score = Score(cards, request);
      if (score > to_beat || (score == to_beat && rank == chosen && !BreaksTiesByRank())) {
        best = rank;
        to_beat = score;
      }
    }
    Check(chosen == best, "a packing placement chooses the node that a plain scan does");
  }

  PolicyContext context_;
  Cluster& cluster_;
  CardReader reader_;
  IdVector<NodeId, Node> nodes_;
  std::vector<NodeId> by_rank_;
  ChangeLog::Position seen_ = ChangeLog::kUnread;
  IdVector<ShapeId, std::unique_ptr<Tracked>> tracked_;
  std::size_t tracked_shapes_ = 0;
  NodeWatch watch_{cluster_.nodes(),
                   [this](const NodeChange& change) { nodes_[change.node].cards.eligibility = kNo<EligibilityId>; }};
};

template <std::int32_t (*kScore)(const NodeCards&, const PackingRequest&)>
class FormulaPlacement final : public PackingPlacement {
 public:
  using PackingPlacement::PackingPlacement;

 private:
  std::int32_t Score(const NodeCards& node, const PackingRequest& request) override { return kScore(node, request); }
};

class RandomPlacement final : public PackingPlacement {
 public:
  explicit RandomPlacement(const PolicyContext& context)
      : PackingPlacement(context), random_(context.cluster.scenario().seed, "tie-break") {}

 private:
  std::int32_t Score(const NodeCards& /*node*/, const PackingRequest& /*request*/) override { return 0; }
  [[nodiscard]] bool BreaksTiesByRank() const override { return false; }

  std::optional<std::size_t> Pick(PodId pod, RankedScores& scores) override {
    std::vector<std::size_t> refused;
    std::optional<std::size_t> rank = scores.Any(random_);
    for (; rank && !PassesAtRank(pod, *rank); rank = scores.Any(random_)) {
      refused.push_back(*rank);
      scores.Set(*rank, RankedScores::kInfeasible);
    }
    for (const std::size_t each : refused) scores.Set(each, 0);
    return rank;
  }

  std::optional<FreeCard> CardFor(NodeId id, const NodeCards& /*node*/, const PackingRequest& request) override {
    std::optional<FreeCard> chosen;
    std::uint64_t candidates = 0;
    for (std::size_t card = 0; card < cluster().nodes().KindOf(id).devices.size(); ++card) {
      const std::int64_t free = reader().FreeMilli(id, card);
      if (free >= request.milli && random_.Below(++candidates) == 0) {
        chosen = FreeCard{static_cast<std::uint16_t>(card), static_cast<std::int16_t>(free)};
      }
    }
    return chosen;
  }

  RandomStream random_;
};

class FgdPlacement final : public PackingPlacement {
 public:
  explicit FgdPlacement(const PolicyContext& context)
      : PackingPlacement(context), typical_(context.cluster, reader()), fragmentation_(typical_.requests()) {}

 private:
  std::int32_t Score(const NodeCards& node, const PackingRequest& request) override {
    return fragmentation_.Score(node, request);
  }
  std::optional<FreeCard> CardFor(NodeId /*id*/, const NodeCards& node, const PackingRequest& request) override {
    return fragmentation_.CardFor(node, request);
  }
  EligibilityId EligibilityOf(NodeId node) override { return fragmentation_.Intern(typical_.AllowedOn(node)); }

  TypicalPods typical_;
  Fragmentation fragmentation_;
};

}  // namespace

std::unique_ptr<Placement> MakeRandomPlacement(const PolicyContext& context) {
  return std::make_unique<RandomPlacement>(context);
}

std::unique_ptr<Placement> MakeDotProductPlacement(const PolicyContext& context) {
  return std::make_unique<FormulaPlacement<DotProductScore>>(context);
}

std::unique_ptr<Placement> MakeGpuClusteringPlacement(const PolicyContext& context) {
  return std::make_unique<FormulaPlacement<GpuClusteringScore>>(context);
}

std::unique_ptr<Placement> MakeGpuPackingPlacement(const PolicyContext& context) {
  return std::make_unique<FormulaPlacement<GpuPackingScore>>(context);
}

std::unique_ptr<Placement> MakeBestFitPlacement(const PolicyContext& context) {
  return std::make_unique<FormulaPlacement<BestFitScore>>(context);
}

std::unique_ptr<Placement> MakeFgdPlacement(const PolicyContext& context) {
  return std::make_unique<FgdPlacement>(context);
}

}  // namespace fakefleet
