#include "sim/explain/diagnosis/node_survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <tuple>

#include "models/kube/taint_meaning.h"
#include "models/scenario/policy_parts.h"
#include "sim/explain/pending_pod.h"
#include "sim/explain/pod/moves.h"
#include "sim/scheduler/preemption.h"

namespace fakefleet {

NodeSurvey::NodeSurvey(Engine& engine)
    : engine_(engine), cluster_(engine.context().cluster), interest_(cluster_.nodes().size(), GpuInterest::kNone) {
  for (const ResourceId resource : IdsBelow<ResourceId>(cluster_.resources().size())) {
    is_gpu_.push_back(engine.context().catalog.IsGpu(resource));
  }
}

// The worst of what keeps this pod off the node, whatever runs there.
NodeSurvey::Obstacle NodeSurvey::BarOn(NodeId node, const PodTemplate& pod) {
  const Nodes& nodes = cluster_.nodes();
  Obstacle worst{.miss = Miss::kNotMeant};
  if (!Selects(pod, nodes, AsItIs(nodes, node))) return worst;
  std::optional<std::vector<Bar>>& bars = bars_.Reach(nodes.KindIdOf(node));
  if (!bars) {
    bars.emplace();
    std::vector<Taint> taints = nodes.KindOf(node).node().taints;
    if (nodes.KindOf(node).node().unschedulable) taints.push_back({.key = std::string(kCordonTaint)});
    for (const Taint& taint : taints) {
      if (taint.effect == TaintEffect::kPreferNoSchedule) continue;
      const TaintMeaning meaning = MeaningOf(taint);
      Obstacle obstacle{.miss = Miss::kUnwell, .words = *taints_.insert("tainted " + Spell(taint)).first};
      if (meaning == TaintMeaning::kDedicated) obstacle.miss = Miss::kTainted;
      if (meaning == TaintMeaning::kOffLimits) obstacle.miss = Miss::kNotMeant;
      if (MarksDeadNode(taint)) obstacle.words = "not Ready";
      if (taint.key == kCordonTaint) obstacle.words = "cordoned";
      bars->push_back({taint, obstacle});
    }
    std::ranges::stable_sort(*bars, std::greater{},
                             [](const Bar& bar) { return std::pair(bar.obstacle.miss, MarksDeadNode(bar.taint)); });
  }
  const auto bar =
      std::ranges::find_if(*bars, [&](const Bar& each) { return !AnyTolerates(pod.tolerations, each.taint); });
  return bar == bars->end() ? worst : bar->obstacle;
}

// Absent if the node is both ruled out and too small, and so beside the point.
std::optional<NodeSurvey::Obstacle> NodeSurvey::ObstacleOn(NodeId node, const Shape& shape, Verdict verdict,
                                                           const std::vector<ResourceId>& shortages) {
  if (verdict == Verdict::kFeasible) return Obstacle{};
  const NodeKind& kind = cluster_.nodes().KindOf(node);
  const auto too_much = std::ranges::find_if(shape.required.rbegin(), shape.required.rend(), [&](ResourceAmount need) {
    return need.amount > kind.Allocatable(need.resource);
  });
  const bool is_too_small = too_much != shape.required.rend();
  if (!shortages.empty()) {
    const auto gpu = std::ranges::find_if(shortages, [this](ResourceId each) { return IsGpu(each); });
    const bool has_the_gpus = gpu == shortages.end() &&
                              std::ranges::any_of(shape.required, [this](auto need) { return IsGpu(need.resource); });
    if (is_too_small) return Obstacle{has_the_gpus ? Miss::kLacking : Miss::kTooSmall, too_much->resource};
    return Obstacle{has_the_gpus ? Miss::kStranded : Miss::kFull, gpu == shortages.end() ? shortages.front() : *gpu};
  }
  if (is_too_small) return std::nullopt;
  const auto [known, is_new] = topics_.try_emplace(verdict.text().data());
  if (is_new) known->second = TopicOf(verdict.text());
  if (known->second.kind == "selector") return Obstacle{.miss = Miss::kNotMeant};
  if (IsNodeRule(known->second)) return BarOn(node, *cluster_.shapes()[shape.rules].pod);
  return Obstacle{.miss = cluster_.HasRoom(shape, node) ? Miss::kRule : Miss::kRuleAndFull, .words = verdict.text()};
}

NodeSurvey::Scan NodeSurvey::ScanFor(PodId pod) {
  const ShapePlugins& plugins = engine_.framework().For(cluster_.pods()[pod].shape);
  const Shape& shape = plugins.shape();
  Scan scan;
  std::vector<ResourceId> shortages;
  const std::size_t unnamed = ForEachNamedNode(plugins, cluster_.nodes(), pod, [&](NodeId node) {
    shortages.clear();
    const Verdict verdict = plugins.Filter(node, pod, &shortages);
    scan.reasons.Add(verdict, shortages);
    if (verdict.eviction_could_help()) scan.crowded.push_back(node);

    double gap = 0;
    std::optional<bool> gpus_suffice;
    for (const auto [resource, amount] : shape.required) {
      const Amount lack = std::max(amount - cluster_.Free(node, resource), Amount{});
      if (lack > Amount{}) gap += static_cast<double>(lack.value) / static_cast<double>(amount.value);
      if (IsGpu(resource)) gpus_suffice = gpus_suffice.value_or(true) && lack == Amount{};
    }
    if (gpus_suffice == true) {
      const bool fits = verdict == Verdict::kFeasible;
      interest_[node] = std::min(interest_[node], fits ? GpuInterest::kPodFits : GpuInterest::kGpusSuffice);
    }

    const std::optional<Obstacle> obstacle = ObstacleOn(node, shape, verdict, shortages);
    if (!obstacle) return;
    auto tally = std::ranges::find(scan.tallies, *obstacle, &Tally::obstacle);
    if (tally == scan.tallies.end()) tally = scan.tallies.insert(tally, {.obstacle = *obstacle});
    // Among nodes that lack a device, one that has other GPUs tells more than one that has none.
    const auto distance = [&] {
      return gap + (cluster_.nodes().KindOf(node).machine->gpus() == GpuShare{} ? 1e-3 : 0);
    };
    if (tally->nodes++ == 0 || (gap < tally->gap && distance() < tally->gap)) {
      std::tie(tally->nearest, tally->gap, tally->verdict) = std::tuple(node, distance(), verdict.text());
    }
    if (gap == 0) ++tally->with_room;
    if (obstacle->resource == kNo<ResourceId>) return;
    const Amount free = std::clamp(cluster_.Free(node, obstacle->resource), Amount{}, kLargestAmount);
    tally->free = std::min(tally->free + free, kLargestAmount);
    tally->most_free = std::max(tally->most_free, free);
  });
  if (unnamed > 0) scan.reasons.Add(plugins.ListedNodes(pod)->others.text(), unnamed);
  if (std::ranges::none_of(scan.tallies, [](const Tally& each) { return each.obstacle.miss == Miss::kFull; })) {
    for (Tally& tally : scan.tallies) {
      if (tally.obstacle.miss == Miss::kLacking) tally.obstacle.miss = Miss::kTooSmall;
    }
  }
  std::ranges::stable_sort(scan.tallies, {}, [](const Tally& each) {
    return std::tuple(each.obstacle.miss, each.obstacle.miss == Miss::kTooSmall ? each.gap : 0, -each.with_room,
                      -each.nodes);
  });
  return scan;
}

// A node where kube-scheduler would preempt for the pod. Few are tried, since the amounts have nearly always decided.
std::optional<NodeId> NodeSurvey::NodeToClear(PodId pod, const std::vector<NodeId>& crowded) {
  const Shape& shape = cluster_.ShapeOf(pod);
  if (!PolicyGoesPodByPod(engine_.policy().name) || !MayPreempt(shape, cluster_)) return std::nullopt;
  int tries_left = 16;
  for (const NodeId node : crowded) {
    auto& booked = booked_.Reach(node);
    if (!booked) {
      booked.emplace();
      cluster_.ForEachPodOn(node, [&](PodId other) {
        const Shape& its = cluster_.ShapeOf(other);
        for (const auto [resource, amount] : its.booked) (*booked)[{resource, its.priority}] += amount;
      });
    }
    const auto freed = [&](ResourceId resource) {
      Amount amount;
      const auto end = booked->lower_bound({resource, shape.priority});
      for (auto each = booked->lower_bound({resource, std::numeric_limits<std::int32_t>::min()}); each != end; ++each) {
        amount += each->second;
      }
      return amount;
    };
    const auto free = [&](ResourceId resource) { return cluster_.Free(node, resource) + freed(resource); };
    if (freed(ResourceId::kPodsId) == Amount{} || CountSlots(shape.required, free, 1) == 0) continue;
    if (!VictimsOn(node, engine_.framework().For(cluster_.pods()[pod].shape), cluster_, pod).victims.empty())
      return node;
    if (--tries_left == 0) break;
  }
  return std::nullopt;
}

Cause NodeSurvey::CauseOf(PodId pod) {
  const std::size_t nodes = cluster_.nodes().present();
  const ShapePlugins& plugins = engine_.framework().For(cluster_.pods()[pod].shape);
  if (nodes == 0) {
    return {.kind = "no-nodes",
            .text = "the input has no nodes",
            .message = "no nodes available to schedule pods",
            .advise = [](CauseGroup& group) { group.fixes = {Advice("add the cluster's nodes to the input")}; }};
  }
  if (const std::string refusal(plugins.refusal()); !refusal.empty()) {
    const Topic topic = TopicOf(refusal);
    return {.kind = std::string(topic.kind),
            .text = WithoutNames(refusal),
            .message = fmt::format("0/{} nodes are available: {}.", nodes, refusal),
            .binding = refusal,
            .advise = [=, this](CauseGroup& group) {
              const std::string why = engine_.framework()
                                          .For(cluster_.pods()[pod].shape)
                                          .Explain(NodeId{}, pod, SpecAsAdmitted(engine_.context(), pod));
              group.details.push_back(why.empty() ? refusal : why);
              Advise(pod, {}, topic.advice, group);
            }};
  }
  const Scan scan = ScanFor(pod);
  const Tally first = scan.tallies.empty() ? Tally{.obstacle = {Miss::kNotMeant}} : scan.tallies.front();
  if (first.obstacle.miss == Miss::kNone) {
    return {.kind = "fits",
            .text = "a node has room",
            .message = fmt::format("it fits on {}", cluster_.nodes().Name(first.nearest)),
            .would_start = true};
  }
  if (cluster_.pods()[pod].nominated == kNo<NodeId>) {
    if (const std::optional<NodeId> node = NodeToClear(pod, scan.crowded)) {
      return {.kind = "fits",
              .text = "it can preempt pods of lower priority",
              .message = fmt::format("it can preempt pods on {}", cluster_.nodes().Name(*node)),
              .would_start = true};
    }
  }
  Cause cause = Word(pod, first);
  cause.message = scan.reasons.Describe(nodes, cluster_.resources());
  cause.advise = [this, pod, tallies = scan.tallies, binding = cause.binding](CauseGroup& group) {
    Advise(pod, tallies, TopicOf(binding).advice, group);
  };
  if (cause.kind != "fragmented" && cause.kind != "stranded" && first.obstacle.miss != Miss::kRule) return cause;
  cause.investigate = [this, pod](CauseGroup& group) {
    if (std::optional<Proposal> moves = SuggestMovesQuickly(PendingPod(engine_, pod))) {
      group.fixes.insert(group.fixes.begin(), std::move(moves->suggestion));  // It asks nothing of the pod.
    } else if (std::optional<std::string> budget = BudgetAgainstMovesQuickly(PendingPod(engine_, pod))) {
      group.details.push_back(*std::move(budget));
    }
  };
  return cause;
}

}  // namespace fakefleet
