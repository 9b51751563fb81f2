#include "sim/policy/placements/extenders/consultation.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "sim/extender_client.h"
#include "sim/scheduler/plain_scan.h"
#include "sim/scheduler/unschedulable.h"

namespace fakefleet {
namespace {

// Extenders score from 0 to 10, and plugins from 0 to 100.
constexpr std::int64_t kScoreScale = 10;

const PodTemplate& SpecOf(const PolicyContext& context, PodId pod) {
  return *context.catalog[context.cluster.pods()[pod].series].pod;
}

class Consulter {
 public:
  Consulter(const PolicyContext& context, PodId pod)
      : context_(context),
        cluster_(context.cluster),
        pod_(pod),
        plugins_(context.framework.For(context.cluster.pods()[pod].shape)) {
    for (const Extender& extender : cluster_.scenario().extenders->extenders) {
      if (extender.IsInterestedIn(SpecOf(context, pod))) extenders_.push_back(&extender);
    }
  }

  Consultation Run() && {
    Search(pod_);
    // The nominated node is tried alone first. If it is refused, the usual search follows.
    const Pod& pod = cluster_.pods()[pod_];
    if (nodes_.empty() && pod.only_node == kNo<NodeId> && pod.nominated != kNo<NodeId> && result_.examined == 0) {
      result_.error.reset();
      Search(kNo<PodId>);
    }
    for (const NodeId node : nodes_) result_.candidates.push_back({.node = node});
    if (nodes_.size() > 1) Score();
    return std::move(result_);
  }

 private:
  void Search(PodId self) {
    PlainScan scan(plugins_, cluster_, context_.sampling, self);
    result_.examined = scan.examined;
    nodes_ = std::move(scan.sample);
    for (const Extender* extender : extenders_) {
      if (!nodes_.empty() && !extender->filter_verb.empty()) Filter(*extender);
    }
  }

  void Filter(const Extender& extender) {
    FilterAnswer answer;
    try {
      answer = context_.extender_client->Filter(extender, Question());
    } catch (const ExtenderError& error) {
      if (extender.is_ignorable) {
        Warn(extender, extender.filter_verb, "was skipped, since it is ignorable", error);
        return;
      }
      Warn(extender, extender.filter_verb, "the pod was not placed", error);
      result_.error = error.what();
      nodes_.clear();
      return;
    }
    std::vector<NodeId> passed;
    for (const NodeId node : nodes_) {
      const std::string name = cluster_.nodes().Name(node);
      if (answer.passed.contains(name)) {
        passed.push_back(node);
      } else {
        const std::string& reason = answer.reasons[name];
        result_.refusals[node] = reason.empty() ? "node(s) were refused by an extender that gave no reason" : reason;
      }
    }
    nodes_ = std::move(passed);
  }

  // The plugins score only now, since some of them compare the nodes that are left.
  void Score() {
    const auto add = [&](Plugin plugin, std::span<const std::int32_t> percent) {
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        AddScore(i, Name(plugin), plugins_.shape().profile->weights[plugin] * percent[i]);
      }
    };
    plugins_.ScoreAlone(nodes_, add);
    plugins_.ScoreByComparison(nodes_, add);
    for (const Extender* extender : extenders_) {
      if (!extender->prioritize_verb.empty()) Prioritize(*extender);
    }
  }

  // A failure here never stops the pod, whether or not the extender is ignorable.
  void Prioritize(const Extender& extender) {
    const ExtenderQuestion question = Question();
    try {
      ExtenderScores scores = context_.extender_client->Prioritize(extender, question);
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        AddScore(i, extender.url_prefix, scores[question.nodes[i].name] * extender.weight * kScoreScale);
      }
    } catch (const ExtenderError& error) {
      Warn(extender, extender.prioritize_verb, "gave no scores", error);
    }
  }

  void AddScore(std::size_t position, std::string_view source, std::int64_t weighted) {
    Consultation::Candidate& candidate = result_.candidates[position];
    candidate.scores.push_back({std::string(source), weighted});
    candidate.total += weighted;
  }

  [[nodiscard]] ExtenderQuestion Question() const {
    const Pod& pod = cluster_.pods()[pod_];
    const Nodes& all = cluster_.nodes();
    ExtenderQuestion question{.namespace_name = context_.catalog.NamespaceOf(pod.series),
                              .name = context_.catalog.PodName(pod.series, context_.jobs[pod.job].copy, pod.replica),
                              .serial = pod.serial,
                              .pod = &SpecOf(context_, pod_)};
    for (const NodeId node : nodes_) {
      question.nodes.push_back(
          {.name = all.Name(node), .labels = all.AllLabels(node), .rest = &all.KindOf(node).node()});
    }
    return question;
  }

  void Warn(const Extender& extender, const std::string& verb, std::string_view outcome, const ExtenderError& error) {
    result_.warnings.try_emplace(
        fmt::format("{}/{}", extender.url_prefix, verb),
        fmt::format("the extender at {} failed at least once, and {}: {}", extender.url_prefix, outcome, error.what()));
  }

  const PolicyContext& context_;
  const Cluster& cluster_;
  PodId pod_;
  const ShapePlugins& plugins_;
  std::vector<const Extender*> extenders_;
  std::vector<NodeId> nodes_;  // Still in the running.
  Consultation result_;
};

}  // namespace

bool ConcernsExtenders(const PolicyContext& context, PodId pod) {
  return std::ranges::any_of(context.cluster.scenario().extenders->extenders,
                             [&](const Extender& extender) { return extender.IsInterestedIn(SpecOf(context, pod)); });
}

Consultation Consult(const PolicyContext& context, PodId pod) { return Consulter(context, pod).Run(); }

std::string RefusalMessage(const Consultation& consultation, const PolicyContext& context, PodId pod) {
  if (consultation.error) return *consultation.error;
  const Nodes& nodes = context.cluster.nodes();
  const ShapePlugins& plugins = context.framework.For(context.cluster.pods()[pod].shape);
  ReasonCounts reasons;
  for (const auto& refusal : consultation.refusals) reasons.Add(refusal.second);
  for (const NodeId node : nodes.ids()) {
    if (!nodes.IsPresent(node)) continue;
    std::vector<ResourceId> shortages;
    const Verdict verdict = plugins.Filter(node, pod, &shortages);
    reasons.Add(verdict, shortages);
  }
  return reasons.Describe(nodes.present(), context.cluster.resources());
}

}  // namespace fakefleet
