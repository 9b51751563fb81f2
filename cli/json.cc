#include "cli/json.h"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "models/results/guesses.h"
#include "reports/text/json_text.h"
#include "reports/text/resource_words.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;

Json Number(double value) {
  const bool whole = value == std::trunc(value) && std::abs(value) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json NumberOrNull(std::optional<double> value) { return value ? Number(*value) : Json(); }
Json TextOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json TimeOrNull(SimTime time) { return time == kNever ? Json() : Number(Seconds(time)); }

Json AttemptJson(const Attempt& attempt) {
  Json json{{"attempt_s", TimeOrNull(attempt.time)},
            {"chosen", TextOrNull(attempt.chosen)},
            {"message", TextOrNull(attempt.message)},
            {"nominated", TextOrNull(attempt.nominated)},
            {"victims", attempt.victims}};
  for (const char* key : {"feasible", "unsampled"}) json[key] = Json::array();
  for (const char* key : {"scores", "totals", "reasons", "details"}) json[key] = Json::object();
  for (const NodeVerdict& node : attempt.nodes) {
    if (node.reasons.empty()) {
      json["feasible"].push_back(node.node);
    } else {
      json["reasons"][node.node] = node.reasons;
    }
    if (!node.sampled) json["unsampled"].push_back(node.node);
    if (!node.detail.empty()) json["details"][node.node] = node.detail;
    if (!node.scores.empty()) json["totals"][node.node] = node.total;
    for (const PluginScore& score : node.scores) json["scores"][node.node][score.plugin] = score.weighted;
  }
  return json;
}

Json SuggestionsJson(std::span<const Suggestion> suggestions) {
  Json json = Json::array();
  for (const Suggestion& suggestion : suggestions) {
    json.push_back(Json{{"kind", suggestion.kind},
                        {"change", suggestion.change},
                        {"node", TextOrNull(suggestion.node)},
                        {"settings", suggestion.settings},
                        {"hurts", TextOrNull(suggestion.hurts)},
                        {"proved", suggestion.is_proved}});
  }
  return json;
}

Json RoleJson(const RoleStanding& role) {
  Json json{{"name", role.name},
            {"replicas", role.replicas},
            {"pods", Json::array()},
            {"refused", role.refused},
            {"refusal", TextOrNull(role.refusal)}};
  for (const JobPod& pod : role.pods) {
    json["pods"].push_back(Json{{"name", pod.name},
                                {"phase", Name(pod.phase)},
                                {"node", TextOrNull(pod.node)},
                                {"reason", TextOrNull(pod.reason)},
                                {"message", pod.message}});
  }
  return json;
}

Json ShortfallJson(const Shortfall& shortfall) {
  constexpr std::array<std::string_view, 5> kStandings{"working", "working-for-ever", "half-started", "ended", "idle"};
  Json json{{"placed", shortfall.placed}, {"waiting", shortfall.waiting},
            {"needed", shortfall.needed}, {"fit_now", shortfall.fit_now},
            {"lacks", shortfall.lacks},   {"deadlock", shortfall.is_deadlocked},
            {"holders", Json::array()},   {"queue", TextOrNull(shortfall.queue)}};
  json["refused"] = shortfall.refused;
  for (const Holder& holder : shortfall.holders) {
    json["holders"].push_back(Json{{"job", holder.job},
                                   {"standing", kStandings.at(static_cast<std::size_t>(holder.standing))},
                                   {"pods", holder.pods},
                                   {"gpus", Number(holder.gpus)}});
  }
  return json;
}

}  // namespace

std::string RunJson(const RunResult& result, std::uint64_t seed, std::optional<std::int64_t> run_id,
                    const std::optional<std::vector<JobGroup>>& groups) {
  Json json{{"policy", result.policy},     {"seed", seed},
            {"warnings", result.warnings}, {"metrics", Json::object()},
            {"pending", Json::array()},    {"expectations", Json::array()}};
  json["guesses"] = GuessFindings(result.warnings);
  json["run_id"] = OrNull(run_id);
  for (const MetricInfo& info : kMetrics) json["metrics"][info.name] = NumberOrNull(result.metrics[info.metric]);
  json["resources"] = Json::object();
  for (const auto& [name, metrics] : result.resources) {
    for (const Metric metric : kResourceMetrics) json["resources"][name][Name(metric)] = NumberOrNull(metrics[metric]);
  }
  if (groups) {
    json["groups"] = Json::array();
    for (const JobGroup& group : *groups) {
      Json& entry = json["groups"].emplace_back(Json{{"name", group.name}});
      for (const Metric metric : kJobMetrics) entry["metrics"][Name(metric)] = NumberOrNull(group.metrics[metric]);
    }
  }
  json["control_plane"] = Json::array();
  for (const ComponentUse& use : result.components) {
    json["control_plane"].push_back(Json{{"component", use.component},
                                         {"requests", OrNull(use.requests)},
                                         {"setting", use.setting},
                                         {"value", NumberOrNull(use.value)},
                                         {"pods_held", use.pods_held},
                                         {"held_s", Number(use.held_s)},
                                         {"longest_held_s", Number(use.longest_held_s)}});
  }
  for (const PendingReason& reason : result.pending) {
    json["pending"].push_back(Json{{"message", reason.message}, {"pods", reason.pods}, {"example", reason.example}});
  }
  for (const ExpectationResult& expectation : result.expectations) {
    json["expectations"].push_back(
        Json{{"place", expectation.place}, {"description", expectation.description}, {"met", expectation.met}});
  }
  return JsonText(json) + '\n';
}

std::string ExplanationJson(const PodExplanation& explanation) {
  const bool has_pod = !explanation.pod.empty();
  Json json = AttemptJson(explanation.attempt.value_or(Attempt{.time = kNever, .message = explanation.message}));
  if (!explanation.held_with.empty()) json["message"] = explanation.message;
  const std::optional<PodStatus>& dumped = explanation.dumped;
  json["as_dumped"] = explanation.is_as_dumped;
  json["cluster_message"] = TextOrNull(dumped ? dumped->message : "");
  json["model_message"] = TextOrNull(explanation.attempt ? explanation.attempt->message : "");
  if (explanation.is_as_dumped && dumped && !dumped->message.empty()) json["message"] = dumped->message;
  json["pod"] = TextOrNull(explanation.pod);
  json["phase"] = has_pod && !explanation.is_refused ? Json(Name(explanation.phase)) : Json();
  json["node"] = TextOrNull(explanation.node);
  json["reason"] = TextOrNull(explanation.reason);
  json["submitted_s"] = TimeOrNull(has_pod ? explanation.submitted : kNever);
  json["bound_s"] = TimeOrNull(explanation.bound);
  json["finished_s"] = TimeOrNull(explanation.finished);
  json["warnings"] = explanation.warnings;
  json["causes"] = explanation.causes;
  json["held_with"] = TextOrNull(explanation.held_with);
  json["suggestions"] = SuggestionsJson(explanation.suggestions);
  return JsonText(json) + '\n';
}

std::string JobExplanationJson(const JobExplanation& job) {
  Json json{{"job", job.job},           {"kind", job.kind},           {"policy", job.policy},
            {"state", Name(job.state)}, {"suspended", job.suspended}, {"nodes", job.nodes},
            {"racks", job.racks},       {"restarts", job.restarts},   {"warnings", job.warnings},
            {"roles", Json::array()}};
  json["as_dumped"] = job.is_as_dumped;
  json["submitted_s"] = TimeOrNull(job.submitted);
  json["started_s"] = TimeOrNull(job.started);
  json["finished_s"] = TimeOrNull(job.finished);
  json["wait_s"] = job.wait ? Json(Seconds(*job.wait)) : Json();
  for (const RoleStanding& role : job.roles) json["roles"].push_back(RoleJson(role));
  json["causes"] = job.causes;
  json["shortfall"] = job.shortfall ? ShortfallJson(*job.shortfall) : Json();
  json["suggestions"] = SuggestionsJson(job.suggestions);
  return JsonText(json) + '\n';
}

std::string SettingsJson(std::span<const std::string> settings) {
  Json json = Json::object();
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    const std::string text = setting.substr(equals + 1);
    Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    json[setting.substr(0, equals)] = value.is_discarded() ? Json(text) : std::move(value);
  }
  return JsonText(json);
}

}  // namespace fakefleet
