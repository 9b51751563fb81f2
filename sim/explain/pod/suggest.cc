#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "sim/explain/pod/plan.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostOfOneKind = 3;
constexpr std::size_t kMostIdeasTried = 200;

// What a run cannot show, by the kind of edit.
constexpr auto kRisks = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"smaller-request", "the pod itself, if it needs all that it asked for"},
    {"other-resource", "the pod itself, if its program cannot use that device"},
    {"toleration", "the work that the taint keeps those nodes for"},
    {"uncordon", "any pod that goes there, if the node was cordoned for a fault or for maintenance"},
    {"drop-selector", "the pod itself, if it needs what the label stands for"},
    {"drop-node-affinity", "the pod itself, if it needs what the label stands for"},
    {"drop-spread", "its service, which may then lose more pods to one failure"},
    {"drop-anti-affinity", "the pods that it was to keep away from"},
    {"drop-pod-affinity", "the pod itself, if it needs those neighbours"},
    {"drop-host-port", "the clients that reach it by that port"},
    {"remove-gates", "whatever the gate's controller is waiting for"},
});

bool MendsNode(const Plan& plan) {
  return std::ranges::any_of(plan.edits, [](const Edit& edit) { return edit.mend != nullptr; });
}

// Plans with one idea make the same edits, to whatever degree.
std::string IdeaOf(const Plan& plan) {
  std::string idea;
  for (const Edit& edit : plan.edits) idea += edit.kind + (edit.subject.empty() ? edit.words : edit.subject) + '\n';
  return idea;
}

std::pair<std::size_t, double> Cost(const Plan& plan) {
  double loss = 0;
  for (const Edit& edit : plan.edits) loss += edit.loss;
  return {plan.edits.size(), loss};
}

// The cheapest first. Swapping a resource is an alternative to asking for less of it, so both are planned.
std::vector<Plan> MakePlans(const PendingPod& pod, std::span<const NodeId> nodes) {
  std::vector<Plan> plans;
  for (const NodeId node : nodes) {
    for (const bool may_swap : {true, false}) {
      Plan plan = PlanFor(pod, node, may_swap);
      const bool swaps = std::ranges::count(plan.edits, "other-resource", &Edit::kind) > 0;
      if (!plan.edits.empty()) plans.push_back(std::move(plan));
      if (!swaps) break;
    }
  }
  std::ranges::stable_sort(plans, {}, Cost);
  return plans;
}

void DropNeedlessEdits(const PendingPod& pod, Plan& plan) {
  for (std::size_t skipped = plan.edits.size(); skipped-- > 0 && plan.edits.size() > 1;) {
    Plan shorter{.node = plan.node, .edited = pod.spec()};
    for (std::size_t i = 0; i < plan.edits.size(); ++i) {
      if (i != skipped) shorter.Add(plan.edits[i]);
    }
    if (pod.Fits(shorter.edited, plan.node)) plan = std::move(shorter);
  }
}

// For each idea the cheapest plan that works.
std::vector<Plan> KeepWorking(const PendingPod& pod, std::vector<Plan> plans) {
  std::vector<Plan> working;
  std::map<std::string, bool> works;
  for (Plan& plan : plans) {
    const std::string idea = IdeaOf(plan);
    if (!works.contains(idea) && works.size() == kMostIdeasTried) continue;
    if (works[idea] || !pod.Fits(plan.edited, plan.node)) continue;
    if (!MendsNode(plan) && !pod.IsFitFor(pod.id(), plan.node)) continue;
    works[idea] = true;
    DropNeedlessEdits(pod, plan);
    working.push_back(std::move(plan));
  }
  std::ranges::stable_sort(working, {}, Cost);
  return working;
}

Suggestion Word(const PendingPod& pod, const Plan& plan, NodeId node) {
  std::vector<std::string_view> words, risks;
  for (const Edit& edit : plan.edits) {
    words.emplace_back(edit.words);
    for (const auto& [kind, risk] : kRisks) {
      if (kind == edit.kind && std::ranges::count(risks, risk) == 0) risks.push_back(risk);
    }
  }
  return {.kind = words.size() == 1 ? plan.edits.front().kind : "combination",
          .change = fmt::to_string(fmt::join(words, ", and ")),
          .node = pod.cluster().nodes().Name(node),
          .hurts = fmt::to_string(fmt::join(risks, "; "))};
}

ScenarioEdit InScenario(const PendingPod& pod, const Plan& plan) {
  ScenarioEdit edit_pod = pod.InItsTemplate([edits = plan.edits](PodTemplate& spec) {
    for (const Edit& edit : edits) {
      if (!edit.mend) edit.apply(spec);
    }
  });
  if (!MendsNode(plan)) return edit_pod;
  // One node of a pool has no object to mend, nor has a cordon that an event made.
  const Machine& machine = *pod.cluster().nodes().KindOf(plan.node).machine;
  if (machine.group().is_pool || machine.state().cordons > 0) return nullptr;
  const auto group = static_cast<std::size_t>(&machine.group() - pod.cluster().scenario().node_groups.data());
  return [edit_pod = std::move(edit_pod), edits = plan.edits, group](Scenario& scenario) {
    edit_pod(scenario);
    for (const Edit& edit : edits) {
      if (edit.mend) edit.mend(scenario.node_groups[group].node);
    }
  };
}

std::vector<Proposal> SuggestEdits(const PendingPod& pod) {
  const std::vector<Plan> working = KeepWorking(pod, MakePlans(pod, pod.plugins().AllNodes()));
  // A repair may take days, so it does not push out the changes that need none.
  const auto plainest = std::ranges::find_if_not(working, MendsNode);
  std::vector<Proposal> proposals;
  std::set<std::string> ideas;
  std::map<std::string, std::size_t> of_kind;
  for (const Plan& plan : working) {
    const bool mends = MendsNode(plan);
    if (plan.edits.size() > (mends ? working.front() : *plainest).edits.size()) continue;
    if (!ideas.insert(IdeaOf(plan)).second) continue;
    const NodeId node = mends ? plan.node : pod.BestNode(plan.edited);
    // The scheduler may prefer a node on which it would fail.
    if (!pod.WouldRun(plan.edited, node) || !(mends || pod.IsFitFor(pod.id(), node))) continue;
    Suggestion suggestion = Word(pod, plan, node);
    if (++of_kind[suggestion.kind] <= kMostOfOneKind)
      proposals.push_back({std::move(suggestion), InScenario(pod, plan)});
  }
  return proposals;
}

}  // namespace

std::vector<Suggestion> SuggestOn(const PendingPod& pod, std::span<const NodeId> nodes) {
  const std::vector<Plan> working = KeepWorking(pod, MakePlans(pod, nodes));
  std::vector<Suggestion> suggestions;
  std::set<std::string> ideas;
  for (const Plan& plan : working) {
    if (plan.edits.size() > working.front().edits.size() || !ideas.insert(IdeaOf(plan)).second) continue;
    suggestions.push_back(Word(pod, plan, plan.node));
  }
  return suggestions;
}

std::vector<Proposal> Suggest(const PendingPod& pod) {
  std::vector<Proposal> all = SuggestEdits(pod);
  if (pod.is_held()) return all;
  for (const std::optional<Proposal>& proposal : {SuggestMoves(pod), SuggestPriority(pod)}) {
    const auto node = proposal ? pod.cluster().nodes().Find(proposal->suggestion.node) : std::nullopt;
    if (node && pod.IsFitFor(pod.id(), *node) && pod.WouldRun(pod.spec(), *node)) all.push_back(*proposal);
  }
  return all;
}

}  // namespace fakefleet
