#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "sim/explain/changes/edit.h"
#include "sim/explain/suggest.h"

namespace fakefleet {
namespace {

constexpr std::array<EditFamily, 6> kFamilies{ReleaseHolds,       PassTaints,    DropNodeRules,
                                              DropNeighbourRules, SwapResources, ShrinkRequests};
constexpr std::size_t kMostOfOneKind = 3;
constexpr std::size_t kMostIdeasTried = 200;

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
std::vector<Plan> MakePlans(const StuckPod& pod) {
  std::vector<Plan> plans;
  for (const NodeId node : pod.cluster().nodes().ids()) {
    for (const bool may_swap : {true, false}) {
      Plan plan{.node = node, .edited = pod.spec()};
      for (const EditFamily family : kFamilies) {
        if (may_swap || family != SwapResources) family(pod, plan);
      }
      const bool swaps = std::ranges::count(plan.edits, "other-resource", &Edit::kind) > 0;
      if (!plan.edits.empty()) plans.push_back(std::move(plan));
      if (!swaps) break;
    }
  }
  std::ranges::stable_sort(plans, {}, Cost);
  return plans;
}

void DropNeedlessEdits(const StuckPod& pod, Plan& plan) {
  for (std::size_t skipped = plan.edits.size(); skipped-- > 0 && plan.edits.size() > 1;) {
    Plan shorter{.node = plan.node, .edited = pod.spec()};
    for (std::size_t i = 0; i < plan.edits.size(); ++i) {
      if (i != skipped) shorter.Add(plan.edits[i]);
    }
    if (pod.Fits(shorter.edited, plan.node)) plan = std::move(shorter);
  }
}

// For each idea the cheapest plan that works.
std::vector<Plan> Prove(const StuckPod& pod, std::vector<Plan> plans) {
  std::vector<Plan> proved;
  std::map<std::string, bool> works;
  for (Plan& plan : plans) {
    const std::string idea = IdeaOf(plan);
    if (!works.contains(idea) && works.size() == kMostIdeasTried) continue;
    if (works[idea] || !pod.Fits(plan.edited, plan.node)) continue;
    works[idea] = true;
    DropNeedlessEdits(pod, plan);
    proved.push_back(std::move(plan));
  }
  std::ranges::stable_sort(proved, {}, Cost);
  return proved;
}

Suggestion Word(const StuckPod& pod, const Plan& plan, NodeId node) {
  std::vector<std::string_view> words;
  words.reserve(plan.edits.size());
  for (const Edit& edit : plan.edits) words.emplace_back(edit.words);
  return {.kind = words.size() == 1 ? plan.edits.front().kind : "combination",
          .change = fmt::to_string(fmt::join(words, ", and ")),
          .node = pod.cluster().nodes().Name(node)};
}

}  // namespace

std::vector<Suggestion> SuggestEdits(const StuckPod& pod) {
  const std::vector<Plan> proved = Prove(pod, MakePlans(pod));
  std::vector<Suggestion> suggestions;
  std::set<std::string> ideas;
  std::map<std::string, std::size_t> of_kind;
  for (const Plan& plan : proved) {
    if (plan.edits.size() > proved.front().edits.size()) break;
    if (!ideas.insert(IdeaOf(plan)).second) continue;
    const NodeId node = std::ranges::any_of(plan.edits, &Edit::is_about_node) ? plan.node : pod.BestNode(plan.edited);
    if (!pod.WouldRun(plan.edited, node)) continue;  // The scheduler prefers a node on which it would fail.
    Suggestion suggestion = Word(pod, plan, node);
    if (++of_kind[suggestion.kind] <= kMostOfOneKind) suggestions.push_back(std::move(suggestion));
  }
  return suggestions;
}

}  // namespace fakefleet
