#include <cmath>
#include <nlohmann/json.hpp>

#include "models/results/guesses.h"
#include "reports/analysis/capacity.h"
#include "reports/analysis/scaling.h"
#include "reports/analysis/target_json.h"
#include "reports/text/json_text.h"

namespace fakefleet {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRules, requests_per_second, has_quotas)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ScalingQuestion, axis, axis_is_time, sizes, rules, grows, refines,
                                                warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CapacityQuestion, path, low, high, targets, risk, rounds,
                                                finite_workloads, warnings)

namespace {

using Json = nlohmann::json;

template <typename Question>
Question Read(const std::string& text) {
  try {
    return Json::parse(text).get<Question>();
  } catch (const Json::exception& error) {
    throw StoreRefused(std::string("the sweep's stored question is damaged: ") + error.what());
  }
}

Json Joined(std::span<const std::string> first, const std::vector<std::string>& second) {
  std::vector<std::string> all(first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  return all;
}

// The keys that say what binds at a point.
Json LimitJson(const ScalingPoint& point) {
  const Diagnosis& diagnosis = point.diagnosis;
  Json json{{"limit", LimitKey(diagnosis.limit)},
            {"evidence", diagnosis.evidence},
            {"resource", diagnosis.resource.empty() ? Json() : Json(diagnosis.resource)},
            {"component", diagnosis.component ? Json(diagnosis.component->component) : Json()},
            {"setting", diagnosis.component ? Json(diagnosis.component->setting) : Json()},
            {"relaxed", Json()}};
  if (point.reruns.empty()) return json;
  const ScalingPoint& rerun = point.reruns.back();
  Json relaxed = LimitJson(rerun);
  relaxed.erase("relaxed");
  relaxed["value"] = rerun.value;
  relaxed["wait_p95_s"] = OrNull(rerun.Mean("wait_p95_s"));
  json["relaxed"] = std::move(relaxed);
  return json;
}

// JSON has no infinity, so a rate without a limit is -1, as in a Scenario.
Json SizeJson(const ScalingPoint* point) {
  if (point == nullptr || point->label.empty()) return nullptr;
  return std::isinf(point->size) ? -1 : point->size;
}

Json PointJson(const ScalingPoint& point) {
  Json json = LimitJson(point);
  json.update({{"policy", point.policy}, {"seeds", point.runs.size()}, {"size", SizeJson(&point)}});
  for (const char* key : {"intervals", "resources", "requests"}) json[key] = Json::object();
  for (const auto& [path, value] : point.point) {
    const Json number = Json::parse(value, nullptr, /*allow_exceptions=*/false);
    json["point"][path] = number.is_number() ? number : Json(value);
  }
  for (const auto& [name, values] : point.values) {
    const MeanEstimate estimate = EstimateMean(values);
    json["metrics"][name] = OrNull(point.Mean(name));
    if (estimate.interval) json["intervals"][name] = {estimate.interval->low, estimate.interval->high};
  }
  for (const std::string& resource : point.Resources()) {
    for (const MetricInfo& info : kMetrics) {
      if (const auto mean = point.MeanFor(resource, info.metric))
        json["resources"][resource][std::string(info.name)] = *mean;
    }
  }
  for (const StoredRun* run : point.runs) {
    for (const ComponentUse& use : run->result.components) {
      if (use.requests) json["requests"][use.component] = OrNull(point.RequestsOf(use.component));
    }
  }
  return json;
}

Json CurveJson(const ScalingCurve& curve) {
  Json json = LimitJson(curve.limiting());
  json.update({{"name", curve.name}, {"knee", SizeJson(curve.knee())}, {"past_knee", SizeJson(curve.past_knee())}});
  for (const ScalingPoint& point : curve.points) json["points"].push_back(PointJson(point));
  return json;
}

}  // namespace

std::string QuestionJson(const ScalingQuestion& question) { return JsonText(question); }
std::string QuestionJson(const CapacityQuestion& question) { return JsonText(question); }
ScalingQuestion ReadScalingQuestion(const std::string& text) { return Read<ScalingQuestion>(text); }
CapacityQuestion ReadCapacityQuestion(const std::string& text) {
  auto question = Read<CapacityQuestion>(text);
  if (question.targets.empty() || question.rounds.empty() || question.risk <= 0 || question.risk >= 1) {
    throw StoreRefused("the sweep's stored question is damaged: it lacks a target, seeds or a risk");
  }
  return question;
}

std::string ScalingJson(const Scaling& scaling, std::span<const std::string> warnings) {
  Json json{{"axis", scaling.question.counts_nodes() ? "nodes" : scaling.question.axis},
            {"curves", Json::array()},
            {"findings", GuessFindings(warnings, ScalingPage(scaling).findings)},
            {"warnings", Joined(warnings, scaling.question.warnings)}};
  json["scaled_workload"] = scaling.scaled_workload.empty() ? Json() : Json(scaling.scaled_workload);
  for (const ScalingCurve& curve : scaling.curves) json["curves"].push_back(CurveJson(curve));
  return JsonText(json) + "\n";
}

std::string CapacityJson(const CapacityQuestion& question, const CapacityPoints& points,
                         std::span<const std::string> warnings) {
  const std::optional<std::int64_t> answer = SmallestPassing(points);
  Json json{{"path", question.path},
            {"value", OrNull(answer)},
            {"risk", question.risk},
            {"sure", answer && points.at(*answer).is_sure},
            {"sure_value", OrNull(SmallestPassing(points, /*must_be_sure=*/true))},
            {"seed_limit", question.rounds.back()},
            {"nearest_miss", OrNull(NearestMiss(question, points))},
            {"points", Json::array()},
            {"findings", GuessFindings(warnings, CapacityPage(question, points).findings)},
            {"warnings", Joined(warnings, question.warnings)}};
  for (const auto& [value, point] : points) {
    Json row{{"value", value},
             {"passes", point.passes},
             {"sure", point.is_sure},
             {"misses", point.misses},
             {"chance", {{"mean", OrNull(point.miss_share())}, {"low", point.chance.low}, {"high", point.chance.high}}},
             {"overloaded", point.is_overloaded},
             {"offered_load", OrNull(point.offered_load)},
             {"seeds", point.seeds}};
    for (std::size_t i = 0; i < question.targets.size(); ++i) {
      const TargetOutcome at_risk = OutcomeAtRisk(question, point, i);
      row["targets"].push_back({{"target", question.targets[i].text},
                                {"worst", point.outcomes[i].empty() ? Json() : OrNull(point.outcomes[i].front().value)},
                                {"at_risk", OrNull(at_risk.value)},
                                {"met", at_risk.met}});
    }
    json["points"].push_back(std::move(row));
  }
  return JsonText(json) + "\n";
}

}  // namespace fakefleet
