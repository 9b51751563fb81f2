#include "sim/explain/pod/moves.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "sim/cluster/trial.h"
#include "sim/explain/off_limits.h"
#include "sim/explain/pending_pod.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostMoves = 16;
constexpr int kDestinationsPerPod = 4;
// The search is exponential at worst. Steps are counted rather than timed, so that the answer is always the same.
constexpr std::int64_t kMostSteps = 30'000'000, kFewSteps = kMostSteps / 100;
constexpr std::int64_t kStepsPerEviction = 20;

// Looks for one pod to move off some node, then for two, and so on.
class MoveSearch {
 public:
  explicit MoveSearch(const PendingPod& pod, std::int64_t steps = kMostSteps)
      : pod_(pod),
        cluster_(pod.cluster()),
        shape_(cluster_.pods()[pod.id()].shape),
        probe_(cluster_),
        steps_left_(steps) {}

  std::optional<Proposal> Run() {
    if (!EnoughIsFreeInAll()) return {};
    std::vector<std::pair<NodeId, std::vector<PodId>>> candidates;
    for (const NodeId node : cluster_.nodes().ids()) {
      if (Filter(shape_, node).eviction_could_help() && pod_.IsFitFor(pod_.id(), node))
        candidates.emplace_back(node, Movable(node));
    }
    for (std::size_t count = 1; count <= kMostMoves; ++count) {
      for (const auto& [node, movable] : candidates) {
        node_ = node;
        if (Evict(movable, count)) return Proposal{Word(), InScenario()};
      }
    }
    return {};
  }

  // The budget that the fewest moves would break.
  std::optional<std::string> RunPastBudgets() {
    heeds_budgets_ = false;
    if (pod_.is_held() || cluster_.budgets().empty() || !Run()) return std::nullopt;
    std::vector<PodId> pods;
    for (const Move& move : moves_) {
      pods.push_back(move.pod);
      if (cluster_.budgets().AllowEviction(pods)) continue;
      return fmt::format("moving pods off {} would make room, but the disruption budget {} does not allow it",
                         cluster_.nodes().Name(node_), cluster_.budgets().NameFor(move.pod));
    }
    return std::nullopt;
  }

 private:
  struct Move {
    PodId pod;
    NodeId to = kNo<NodeId>;
  };

  [[nodiscard]] const std::vector<ResourceAmount>& needs() const { return cluster_.shapes()[shape_].required; }
  [[nodiscard]] Verdict Filter(ShapeId shape, NodeId node) const {
    return pod_.engine().framework().For(shape).Filter(node, pod_.id());
  }

  [[nodiscard]] bool EnoughIsFreeInAll() const {
    return std::ranges::all_of(needs(), [&](const ResourceAmount& need) {
      Amount free;
      for (const NodeId node : cluster_.nodes().ids()) {
        free = std::min(free + std::max(cluster_.Free(node, need.resource), Amount{}), need.amount);
      }
      return free == need.amount;
    });
  }

  [[nodiscard]] std::vector<PodId> Movable(NodeId node) const {
    const RunContext& context = pod_.engine().context();
    const bool minds_neighbours = pod_.engine().framework().For(shape_).filters_by_neighbours();
    std::vector<PodId> pods = cluster_.PodsOn(node);
    std::erase_if(pods, [&](PodId other) {
      const Pod& pod = cluster_.pods()[other];
      const bool frees_some = std::ranges::any_of(needs(), [&](const ResourceAmount& need) {
        return need.amount > cluster_.Free(node, need.resource) &&
               cluster_.ShapeOf(other).Booked(need.resource) > Amount{};
      });
      return !(frees_some || minds_neighbours) || pod.state == PodState::kTerminating ||
             MustStayFor(context, other, pod_.id());
    });
    return pods;
  }

  [[nodiscard]] bool CouldFreeEnough(std::span<const PodId> pods, std::size_t count) const {
    return pods.size() >= count && std::ranges::all_of(needs(), [&](const ResourceAmount& need) {
             const Amount missing = need.amount - cluster_.Free(node_, need.resource);
             if (missing <= Amount{}) return true;
             Amount largest;
             for (const PodId pod : pods) largest = std::max(largest, cluster_.ShapeOf(pod).Booked(need.resource));
             return largest * static_cast<std::int64_t>(count) >= missing;
           });
  }

  // Spares the search the pods that are too large for every node.
  bool HasRoomSomewhere(PodId pod) {
    const auto [entry, is_new] = has_room_.try_emplace(cluster_.pods()[pod].shape, false);
    for (std::size_t i = 0; is_new && !entry->second && i < cluster_.nodes().size(); ++i, --steps_left_) {
      entry->second = cluster_.HasRoom(cluster_.ShapeOf(pod), IdAt<NodeId>(i));
    }
    return entry->second;
  }

  [[nodiscard]] bool BudgetsAllowAlso(PodId pod) const {
    if (!heeds_budgets_ || cluster_.budgets().empty()) return true;
    std::vector<PodId> pods{pod};
    for (const Move& move : moves_) pods.push_back(move.pod);
    return cluster_.budgets().AllowEviction(pods);
  }

  // A pod that names its node has a shape without its node rules.
  ShapeId UnboundShape(PodId pod) {
    const auto [entry, is_new] = unbound_.try_emplace({cluster_.pods()[pod].series, cluster_.pods()[pod].shape});
    if (is_new) entry->second = pod_.ShapeFor(pod, SpecAsAdmitted(pod_.engine().context(), pod));
    return cluster_.WithClaimsOf(pod, entry->second);
  }

  bool Evict(std::span<const PodId> pods, std::size_t count) {
    if (count == 0) return Filter(shape_, node_) == Verdict::kFeasible && PlaceMoved(0);
    for (; steps_left_ > 0 && CouldFreeEnough(pods, count); pods = pods.subspan(1)) {
      steps_left_ -= kStepsPerEviction;
      if (!HasRoomSomewhere(pods.front()) || !BudgetsAllowAlso(pods.front())) continue;
      probe_.Evict(pods.front());
      moves_.push_back({pods.front()});
      if (Evict(pods.subspan(1), count - 1)) return true;
      moves_.pop_back();
      probe_.UndoLast();
    }
    return false;
  }

  bool PlaceMoved(std::size_t index) {
    if (index == moves_.size()) return Filter(shape_, node_) == Verdict::kFeasible;
    Move& move = moves_[index];
    const ShapeId shape = UnboundShape(move.pod);
    const auto pinned = pod_.engine().framework().For(shape).ListedNodes(kNo<PodId>);
    if (pinned && pinned->nodes.size() <= 1) return false;
    int tries = 0;
    for (const NodeId to : cluster_.nodes().ids()) {
      if (--steps_left_ <= 0 || tries == kDestinationsPerPod) break;
      if (to == node_ || !cluster_.HasRoom(cluster_.shapes()[shape], to) || Filter(shape, to) != Verdict::kFeasible ||
          !pod_.IsFitFor(move.pod, to)) {
        continue;
      }
      ++tries;
      steps_left_ -= kStepsPerEviction;
      move.to = to;
      probe_.Place(move.pod, to);
      if (PlaceMoved(index + 1)) return true;
      probe_.UndoLast();
    }
    return false;
  }

  [[nodiscard]] Suggestion Word() const {
    std::vector<std::string> words;
    words.reserve(moves_.size());
    for (const auto [pod, to] : moves_) {
      words.push_back(fmt::format("{} to {}", pod_.engine().context().journal.NameOf(pod), cluster_.nodes().Name(to)));
    }
    const std::string node = cluster_.nodes().Name(node_);
    return {.kind = "move-pods",
            .change = fmt::format("move {} pod{} off {}: {}", words.size(), Plural(words.size()), node,
                                  fmt::join(words, ", ")),
            .node = node,
            .hurts = "the jobs of those pods, which restart and lose unsaved work"};
  }

  // Only a pod that names its node, as a dump's do, can be given another.
  [[nodiscard]] ScenarioEdit InScenario() const {
    std::map<std::size_t, std::string> nodes;  // By workload.
    for (const auto [pod, to] : moves_) {
      const JobSeries& source = SourceOf(pod_.engine().context(), pod);
      const bool is_single = !source.job->has_controller && !source.workload->copies;
      if (!is_single || source.job->roles.front().pod->node_name.empty()) return nullptr;
      nodes[PositionOf(*source.workload, cluster_.scenario())] = cluster_.nodes().Name(to);
    }
    return [nodes](Scenario& scenario) {
      for (const auto& [workload, node] : nodes) scenario.workloads[workload].node_name = node;
    };
  }

  const PendingPod& pod_;
  Cluster& cluster_;
  ShapeId shape_;
  Probe probe_;
  NodeId node_{};
  std::vector<Move> moves_;
  std::map<ShapeId, bool> has_room_;
  std::map<std::pair<PodSeriesId, ShapeId>, ShapeId> unbound_;
  std::int64_t steps_left_;
  bool heeds_budgets_ = true;
};

}  // namespace

std::optional<Proposal> SuggestMoves(const PendingPod& pod) { return MoveSearch(pod).Run(); }
std::optional<Proposal> SuggestMovesQuickly(const PendingPod& pod) { return MoveSearch(pod, kFewSteps).Run(); }

std::optional<std::string> BudgetAgainstMoves(const PendingPod& pod) { return MoveSearch(pod).RunPastBudgets(); }
std::optional<std::string> BudgetAgainstMovesQuickly(const PendingPod& pod) {
  return MoveSearch(pod, kFewSteps).RunPastBudgets();
}

}  // namespace fakefleet
