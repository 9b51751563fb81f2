// What the user is told of the obstacles that a survey has found.
#include <fmt/format.h>

#include <algorithm>

#include "sim/explain/diagnosis/node_survey.h"
#include "sim/explain/node_side/causes.h"
#include "sim/explain/off_limits.h"
#include "sim/explain/pending_pod.h"
#include "sim/policy/ignored_queues.h"

namespace fakefleet {
namespace {

// What of the pod's selector and affinity the node fails.
std::string UnmatchedRules(const PodTemplate& pod, const Nodes& nodes, NodeId node) {
  std::vector<std::string> rules;
  for (const auto& [key, value] : UnmatchedEntries(pod.node_selector, nodes, node)) {
    rules.push_back(fmt::format("{}={}", key, value));
  }
  for (const Requirement& each : NearestTerm(pod.node_affinity.required, nodes, node).failed.expressions) {
    rules.push_back(Spell(each));
  }
  return rules.empty() ? "" : fmt::format(" ({})", fmt::join(rules, ", "));
}

// The pods that book most of the resource on the node.
std::string HoldersOn(const RunContext& context, NodeId node, ResourceId resource) {
  constexpr std::size_t kMostHoldersNamed = 3;
  const Cluster& cluster = context.cluster;
  const auto booked = [&](PodId pod) { return cluster.ShapeOf(pod).Booked(resource); };
  std::vector<PodId> pods = cluster.PodsOn(node);
  std::erase_if(pods, [&](PodId pod) { return booked(pod) == Amount{}; });
  std::ranges::stable_sort(pods, std::greater{}, booked);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(pods.size(), kMostHoldersNamed); ++i) {
    names.push_back(
        fmt::format("{} ({})", context.journal.NameOf(pods[i]), cluster.resources().Format(resource, booked(pods[i]))));
  }
  return pods.empty() ? "" : ", where it is held by " + FirstOf(names, pods.size());
}

}  // namespace

Cause NodeSurvey::Word(PodId pod, const Tally& tally) const {
  const auto [miss, resource, words] = tally.obstacle;
  const Shape& shape = cluster_.ShapeOf(pod);
  const bool is_shortage = resource != kNo<ResourceId>;
  const std::string binding = is_shortage ? Reasons(Verdict::kFeasible, {&resource, 1}, cluster_.resources()).front()
                                          : std::string(tally.verdict);
  const auto cause = [&](std::string_view kind, std::string text) {
    return Cause{.kind = std::string(kind), .text = std::move(text), .binding = binding};
  };
  const auto shortage = [&](std::string_view kind, std::string_view text) {
    return cause(kind, fmt::format("{} ({})", text, binding));
  };
  switch (miss) {
    case Miss::kStranded:
    case Miss::kLacking:
      return shortage("stranded", "the nodes with free GPUs lack something else");
    case Miss::kFull:
      if (const Amount need = shape.Booked(resource); tally.free >= need && tally.most_free < need) {
        return shortage("fragmented", "enough is free, but not on one node");
      }
      return shortage("full", "the nodes that it may use are full");
    case Miss::kTooSmall:
      if (cluster_.nodes().KindOf(tally.nearest).Allocatable(resource) == Amount{}) {
        return shortage("not-offered", "no node that it may use offers what it asks for");
      }
      return shortage("too-large", "no node that it may use is large enough, even when empty");
    case Miss::kTainted:
      return cause("taint", fmt::format("the nodes that could take it are {}, which it does not tolerate", words));
    case Miss::kUnwell:
      return cause(words == "cordoned" ? "cordoned" : "node-down",
                   fmt::format("the nodes that could take it are {}", words));
    case Miss::kNotMeant:
      if (tally.nodes == 0) return cause("no-node", "every node is both ruled out and too small for it");
      if (!words.empty()) return cause("taint", fmt::format("the only nodes that could take it are {}", words));
      return cause("selector",
                   "no node that is large enough matches its node selector or affinity" +
                       UnmatchedRules(*cluster_.shapes()[shape.rules].pod, cluster_.nodes(), tally.nearest));
    default:
      return cause(TopicOf(words).kind,
                   fmt::format("{}{}", words, miss == Miss::kRule ? ", though they have room" : ""));
  }
}

std::string NodeSurvey::Figures(PodId pod, const Tally& tally) const {
  const std::string node = cluster_.nodes().Name(tally.nearest);
  const ResourceId resource = tally.obstacle.resource;
  if (resource == kNo<ResourceId>) {
    const std::string why = engine_.framework()
                                .For(cluster_.pods()[pod].shape)
                                .Explain(tally.nearest, pod, SpecAsAdmitted(engine_.context(), pod));
    return fmt::format("on {}, {}", FirstOf({node}, static_cast<std::size_t>(tally.nodes)),
                       why.empty() ? tally.verdict : why);
  }
  const ResourceTable& resources = cluster_.resources();
  const Amount need = cluster_.ShapeOf(pod).Booked(resource);
  const std::string needs = fmt::format("it needs {} {}", resources.Format(resource, need), resources.Name(resource));
  if (tally.obstacle.miss == Miss::kTooSmall || tally.obstacle.miss == Miss::kLacking) {
    const Amount all = cluster_.nodes().KindOf(tally.nearest).Allocatable(resource);
    return all == Amount{} ? fmt::format("{}, and {} has none", needs, node)
                           : fmt::format("{}, and {} has {} in all", needs, node, resources.Format(resource, all));
  }
  const Amount free = std::max(cluster_.Free(tally.nearest, resource), Amount{});
  const std::string in_all = tally.nodes == 1 ? ""
                                              : fmt::format("; {} nodes have {} free in all", tally.nodes,
                                                            resources.Format(resource, tally.free));
  return fmt::format(
      "{}{}; {} has {} free{}", needs, in_all, node, resources.Format(resource, free),
      free >= need ? ", but keeps it for a nominated pod" : HoldersOn(engine_.context(), tally.nearest, resource));
}

// A node that offers a resource of the same domain, which the pod may have meant.
std::optional<NodeId> NodeSurvey::NodeOfVendor(ResourceId resource) const {
  const ResourceTable& resources = cluster_.resources();
  const std::string domain = resources.Name(resource).substr(0, resources.Name(resource).find('/') + 1);
  for (const ResourceId other : IdsBelow<ResourceId>(domain.empty() ? 0 : resources.size())) {
    if (!resources.Name(other).starts_with(domain)) continue;
    for (const NodeId node : cluster_.nodes().ids()) {
      if (cluster_.nodes().KindOf(node).Allocatable(other) > Amount{}) return node;
    }
  }
  return std::nullopt;
}

// For a node that has fewer GPUs on offer than the pod needs, and would have enough with those that are down.
std::optional<Suggestion> NodeSurvey::Repair(PodId pod, const Tally& tally) const {
  const Machine& machine = *cluster_.nodes().KindOf(tally.nearest).machine;
  const GpuShare down = engine_.kubelets().DownOn(tally.nearest).total();
  const GpuShare needs = engine_.context().catalog[cluster_.pods()[pod].series].gpus;
  const bool would_do =
      machine.gpus() - engine_.kubelets().HeldOn(tally.nearest).total() >= needs && machine.gpus() - down < needs;
  if (tally.obstacle.miss != Miss::kTooSmall || !IsGpu(tally.obstacle.resource) || !would_do) return std::nullopt;
  return Advice(fmt::format("repair the GPUs that {} does not offer, or its device plugin",
                            cluster_.nodes().Name(tally.nearest)));
}

void NodeSurvey::Advise(PodId pod, const std::vector<Tally>& tallies, std::string_view advice,
                        CauseGroup& group) const {
  constexpr std::size_t kMostNodesTried = 5;
  const RunContext& context = engine_.context();
  std::vector<NodeId> nodes;
  std::vector<std::string> ruled_out;
  for (const Tally& tally : tallies) {
    if (nodes.size() == kMostNodesTried) break;
    const bool is_first = nodes.empty();
    nodes.push_back(tally.nearest);
    if (is_first) group.details.push_back(Figures(pod, tally));
    if (is_first || tally.with_room == 0) continue;
    const std::string_view words = tally.obstacle.words;
    ruled_out.push_back(fmt::format("{} {}", tally.with_room, words.empty() ? "not selected" : words));
  }
  if (!ruled_out.empty()) {
    group.details.push_back(fmt::format("other nodes have room, but are ruled out: {}", fmt::join(ruled_out, ", ")));
  }
  const Miss miss = tallies.empty() ? Miss::kNone : tallies.front().obstacle.miss;
  // A node with GPUs that falls short even when empty may have a sick card or plugin.
  NodeProblem problem{.pod = context.catalog[cluster_.pods()[pod].series].pod};
  for (const Tally& tally : std::span(tallies).first(nodes.size())) {
    const auto& machine = cluster_.nodes().KindOf(tally.nearest).machine;
    const Miss its = tally.obstacle.miss;
    const bool falls_short = its == Miss::kLacking || its == Miss::kTooSmall;
    if ((falls_short && machine->gpus() > GpuShare{}) || (its == miss && its >= Miss::kTooSmall)) {
      problem.machines.push_back(machine);
    }
  }
  if (const auto node = group.kind == "not-offered" ? NodeOfVendor(tallies.front().obstacle.resource) : std::nullopt) {
    nodes.push_back(*node);
  }
  std::ranges::move(FindCauses(problem), std::back_inserter(group.details));
  group.fixes = SuggestOn(PendingPod(engine_, pod), nodes);
  for (const Tally& tally : tallies) {
    // It asks nothing of the pod.
    if (auto repair = Repair(pod, tally)) group.fixes.insert(group.fixes.begin(), *std::move(repair));
  }
  if (const JobTemplate& job = *SourceOf(context, pod).job;
      job.has_controller && LacksItsQueue(cluster_.scenario(), job)) {
    group.details.push_back(std::string("its job ").append(kUnknownQueueCause));
    std::erase_if(group.fixes, [](const Suggestion& fix) { return fix.kind == "toleration"; });
  }
  if (miss == Miss::kTooSmall) advice = "add nodes that offer what it asks for, or correct its request";
  if (miss == Miss::kLacking) advice = "give those nodes what they lack, or wait for pods to end on the others";
  if (miss == Miss::kUnwell) advice = "bring those nodes back into service";
  if (group.fixes.empty() || group.kind == "full") group.fixes.push_back(Advice(std::string(advice)));
}

}  // namespace fakefleet
