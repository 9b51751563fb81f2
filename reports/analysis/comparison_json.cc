#include <nlohmann/json.hpp>

#include "models/results/guesses.h"
#include "reports/analysis/comparison.h"
#include "reports/analysis/target_json.h"
#include "reports/text/json_text.h"
#include "reports/text/resource_words.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;

std::string_view VerdictName(MetricVerdict verdict) {
  constexpr std::array<std::string_view, 6> kNames{"same", "better", "worse", "noise", "unmeasured", "waste"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

Json EstimateJson(const MeanEstimate& estimate, bool is_measured) {
  return {{"mean", is_measured ? Json(estimate.mean) : Json()},
          {"low", estimate.interval ? Json(estimate.interval->low) : Json()},
          {"high", estimate.interval ? Json(estimate.interval->high) : Json()}};
}

Json ArmJson(const std::string& name, const SeedMetrics& arm, const SeedMetrics& baseline,
             std::span<const Metric> metrics) {
  Json json{{"name", name}, {"means", Json::object()}, {"differences", Json::object()}};
  for (const Metric metric : metrics) {
    json["means"][std::string(Name(metric))] = EstimateJson(EstimateOf(arm, metric), MeanOf(arm, metric).has_value());
    if (&arm == &baseline) continue;
    const Difference difference = DifferenceOf(arm, baseline, metric);
    Json& entry = json["differences"][std::string(Name(metric))];
    entry = EstimateJson(difference.estimate, difference.verdict != MetricVerdict::kUnmeasured);
    entry["verdict"] = VerdictName(difference.verdict);
  }
  return json;
}

// Of a group of jobs, or a GPU resource.
Json PartJson(const Comparison& comparison, const std::string& name, std::span<const SeedMetrics> arms,
              std::span<const Metric> metrics) {
  Json json{{"name", name}, {"arms", Json::array()}};
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    json["arms"].push_back(ArmJson(comparison.arms[arm].name, arms[arm], arms.front(), metrics));
  }
  return json;
}

Json ContrastsJson(const Comparison& comparison, std::span<const Contrast> contrasts) {
  Json json = Json::array();
  for (const Contrast& contrast : contrasts) {
    json.push_back({{"arm", comparison.arms[contrast.arm].name},
                    {"against", comparison.arms[contrast.other].name},
                    {"by", contrast.group == nullptr ? Json() : Json(contrast.group->by)},
                    {"group", contrast.group == nullptr ? Json() : Json(contrast.group->name)},
                    {"metric", Name(contrast.metric)},
                    {"mean", contrast.mean},
                    {"against_mean", contrast.other_mean},
                    {"verdict", VerdictName(contrast.verdict)}});
  }
  return json;
}

Json GateJson(const Comparison& comparison) {
  if (comparison.question.tolerances.empty()) return {};
  Json json{{"passed", comparison.passes_gate()}, {"checks", Json::array()}};
  for (const GateCheck& check : comparison.gate) {
    const Tolerance& tolerance = comparison.question.tolerances[check.tolerance];
    json["checks"].push_back(
        {{"check", tolerance.text},
         {"metric", Name(tolerance.metric)},
         {"arm", comparison.arms[check.arm].name},
         {"passed", check.passes()},
         {"verdict", Name(check.verdict)},
         {"mean", OrNull(check.mean)},
         {"baseline_mean", OrNull(check.baseline_mean)},
         {"worse_by", EstimateJson(check.worse_by.value_or(MeanEstimate{}), check.worse_by.has_value())},
         {"margin", check.margin}});
  }
  return json;
}

}  // namespace

std::string QuestionJson(const ComparisonQuestion& question) {
  Json json{{"arms", question.arms}, {"by", question.by}, {"rounds", question.rounds}};
  if (!question.tolerances.empty()) json["tolerances"] = question.tolerances;
  return JsonText(json);
}

ComparisonQuestion ReadComparisonQuestion(const std::string& json) {
  try {
    const Json question = Json::parse(json);
    return {.arms = question.at("arms").get<std::vector<std::string>>(),
            .by = question.at("by").get<std::string>(),
            .rounds = question.value("rounds", std::vector<std::uint64_t>{}),
            .tolerances = question.value("tolerances", std::vector<Tolerance>{})};
  } catch (const Json::exception&) {
    return {};
  }
}

std::string ComparisonJson(const Comparison& comparison, std::span<const std::string> warnings) {
  Json json{{"seeds", comparison.seeds},
            {"seeds_only_break_ties", comparison.seeds_only_break_ties},
            {"findings", GuessFindings(warnings, ComparisonFindings(comparison))},
            {"arms", Json::array()},
            {"groups", Json::array()}};
  json["warnings"] = std::vector(warnings.begin(), warnings.end());
  json["baseline"] = comparison.arms.empty() ? Json() : Json(comparison.arms.front().name);
  json["best"] = comparison.has_winner() ? Json(comparison.arms[*comparison.leader].name) : Json();
  const ComparisonQuestion& question = comparison.question;
  json["by"] = question.by.empty() ? Json() : Json(question.by);
  json["seed_limit"] = question.rounds.empty() ? Json() : Json(question.rounds.back());
  json["gate"] = GateJson(comparison);
  json["open"] = ContrastsJson(comparison, OpenDifferences(comparison));
  for (std::size_t index = 0; index < comparison.arms.size(); ++index) {
    const Arm& arm = comparison.arms[index];
    Json entry = ArmJson(arm.name, arm.metrics, comparison.arms.front().metrics, kComparedMetrics);
    entry["policy"] = arm.runs.front()->result.policy;
    entry["starves_jobs"] = arm.starving.has_value();
    entry["overloaded"] = arm.is_overloaded;
    entry["losers"] = ContrastsJson(comparison, Losers(comparison, index, 0));
    for (const StoredRun* run : arm.runs) entry["run_ids"].push_back(run->id);
    json["arms"].push_back(std::move(entry));
  }
  json["resources"] = Json::array();
  for (const auto& [name, arms] : comparison.resources) {
    json["resources"].push_back(PartJson(comparison, name, arms, kResourceMetrics));
  }
  for (const auto& [by, groups] : comparison.groupings) {
    if (by != question.by) continue;
    for (const ComparedGroup& group : groups)
      json["groups"].push_back(PartJson(comparison, group.name, group.arms, kGroupMetrics));
  }
  return JsonText(json) + '\n';
}

}  // namespace fakefleet
