#include "sim/scheduler/extenders.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/scheduler/unschedulable.h"

namespace fakefleet {
namespace {

// Extenders score from 0 to 10, and plugins from 0 to 100.
constexpr std::int64_t kScoreScale = 10;

void Warn(const Extender& extender, const std::string& verb, std::string_view outcome, const ExtenderError& error,
          Consultation& result) {
  result.warnings.try_emplace(
      fmt::format("{}/{}", extender.url_prefix, verb),
      fmt::format("the extender at {} failed at least once, and {}: {}", extender.url_prefix, outcome, error.what()));
}

}  // namespace

bool Extenders::AreInterestedIn(PodId pod) const {
  return std::ranges::any_of(extenders_, [&](const Extender& each) { return each.IsInterestedIn(SpecOf(pod)); });
}

Consultation Extenders::Consult(PodId pod) const {
  const Pod& state = cluster_.pods()[pod];
  const ShapePlugins& plugins = framework_.For(state.shape);
  Consultation result{.scan = {plugins, cluster_, sampling_, pod}};
  FilterByAll(pod, result);
  // The nominated node is tried alone first. If it is refused, the usual search follows.
  const bool tried_only_nominated = state.nominated != kNo<NodeId> && result.scan.examined == 0;
  if (result.scan.sample.empty() && tried_only_nominated && state.only_node == kNo<NodeId>) {
    result.error.reset();
    result.scan = {plugins, cluster_, sampling_, kNo<PodId>};
    FilterByAll(pod, result);
  }
  result.scan.Score(plugins);  // Only now, since some of the plugins compare the nodes that are left.
  for (const Extender& extender : extenders_) {
    const bool is_asked = !extender.prioritize_verb.empty() && extender.IsInterestedIn(SpecOf(pod));
    if (is_asked && result.scan.sample.size() > 1) Prioritize(extender, pod, result);
  }
  return result;
}

void Extenders::FilterByAll(PodId pod, Consultation& result) const {
  for (const Extender& extender : extenders_) {
    const bool is_asked = !extender.filter_verb.empty() && extender.IsInterestedIn(SpecOf(pod));
    if (is_asked && !result.scan.sample.empty()) Filter(extender, pod, result);
  }
}

void Extenders::Filter(const Extender& extender, PodId pod, Consultation& result) const {
  try {
    FilterAnswer answer = client_.Filter(extender, Question(pod, result.scan.sample));
    std::erase_if(result.scan.sample, [&](NodeId node) {
      const std::string name = cluster_.nodes().Name(node);
      if (answer.passed.contains(name)) return false;
      const std::string& reason = answer.reasons[name];
      result.refusals[node] = reason.empty() ? "node(s) were refused by an extender that gave no reason" : reason;
      return true;
    });
  } catch (const ExtenderError& error) {
    const bool is_skipped = extender.is_ignorable;
    Warn(extender, extender.filter_verb, is_skipped ? "was skipped, since it is ignorable" : "the pod was not placed",
         error, result);
    if (is_skipped) return;
    result.error = error.what();
    result.scan.sample.clear();
  }
}

// A failure here never stops the pod, whether or not the extender is ignorable.
void Extenders::Prioritize(const Extender& extender, PodId pod, Consultation& result) const {
  const ExtenderQuestion question = Question(pod, result.scan.sample);
  try {
    ExtenderScores scores = client_.Prioritize(extender, question);
    std::vector<std::int64_t>& weighted =
        result.scan.scores.emplace_back(extender.url_prefix, question.nodes.size()).second;
    for (std::size_t i = 0; i < weighted.size(); ++i) {
      result.scan.totals[i] += weighted[i] = scores[question.nodes[i].name] * extender.weight * kScoreScale;
    }
  } catch (const ExtenderError& error) {
    Warn(extender, extender.prioritize_verb, "gave no scores", error, result);
  }
}

ExtenderQuestion Extenders::Question(PodId id, std::span<const NodeId> nodes) const {
  const Pod& pod = cluster_.pods()[id];
  const Nodes& all = cluster_.nodes();
  ExtenderQuestion question{.namespace_name = catalog_.NamespaceOf(pod.series),
                            .name = catalog_.PodName(pod.series, jobs_[pod.job].copy, pod.replica),
                            .serial = pod.serial,
                            .pod = &SpecOf(id)};
  for (const NodeId node : nodes) {
    question.nodes.push_back({.name = all.Name(node), .labels = all.AllLabels(node), .rest = &all.KindOf(node).node()});
  }
  return question;
}

std::string Extenders::RefusalMessage(const Consultation& consultation, PodId pod) const {
  if (consultation.error) return *consultation.error;
  ReasonCounts reasons = CountReasons(framework_.For(cluster_.pods()[pod].shape), cluster_, pod);
  for (const auto& refusal : consultation.refusals) reasons.Add(refusal.second);
  return reasons.Describe(cluster_.nodes().present(), cluster_.resources());
}

}  // namespace fakefleet
