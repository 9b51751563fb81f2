#include <limits>

#include "models/results/metrics.h"
#include "scenarios/scenario/spec.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/target.h"

namespace fakefleet {
namespace {

MetricExpectation ReadMetricExpectation(const Field& entry) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  entry.RefuseKeysBut({"metric", "min", "max", "equals"});
  const std::string_view name = entry["metric"].Text().value_or("");
  const std::optional<Metric> metric = MetricNamed(name);
  MetricExpectation claim{.metric = metric.value_or(Metric{}),
                          .min = entry["min"].Number(-kLargest, kLargest),
                          .max = entry["max"].Number(-kLargest, kLargest),
                          .equals = entry["equals"].Number(-kLargest, kLargest)};
  if (entry["metric"].IsText() && !metric) {
    entry["metric"].Error("unknown metric " + Quote(name), Suggest(name, MetricNames()));
  }
  if (!entry["min"] && !entry["max"] && !entry["equals"]) entry.Error("expects nothing", "add min, max or equals");
  if (claim.min && claim.max && *claim.min > *claim.max) entry["max"].Error("must not be below min", "swap them");
  return claim;
}

std::string ReadNamespacedName(const Field& field) {
  const std::string name(field.Scalar().value_or(""));
  return name.find('/') == std::string::npos ? "default/" + name : name;
}

std::optional<PodPhase> ReadExpectedPhase(const Field& field) {
  const auto phase = field.Choice(
      {Name(PodPhase::kPending), Name(PodPhase::kRunning), Name(PodPhase::kSucceeded), Name(PodPhase::kFailed)});
  return phase ? std::optional(static_cast<PodPhase>(*phase)) : std::nullopt;
}

PodExpectation ReadPodExpectation(const Field& entry) {
  entry.RefuseKeysBut({"pod", "phase", "node", "reason", "message"});
  const auto text = [&entry](std::string_view key) { return std::optional<std::string>(entry[key].Scalar()); };
  PodExpectation claim{.pod = ReadNamespacedName(entry["pod"]),
                       .phase = ReadExpectedPhase(entry["phase"]),
                       .node = text("node"),
                       .reason = text("reason"),
                       .message = text("message")};
  if (!entry["phase"] && !entry["node"] && !entry["reason"] && !entry["message"]) {
    entry.Error("expects nothing", "add phase, node, reason or message");
  }
  return claim;
}

JobExpectation ReadJobExpectation(const Field& entry) {
  entry.RefuseKeysBut({"job", "state"});
  return {.job = ReadNamespacedName(entry["job"]),
          .state = ReadExpectedPhase(entry.Required("state", "Succeeded")).value_or(PodPhase{})};
}

Target ReadTargetExpectation(const Field& entry) try {
  entry.RefuseKeysBut({"target"});
  const std::optional<std::string_view> text = entry["target"].Text();
  return text ? ParseTarget(*text) : Target{};
} catch (const BadTarget& bad) {
  entry["target"].Error(bad.problem, bad.fix);
  return {};
}

}  // namespace

std::vector<Expectation> ReadExpectations(const Field& expect) {
  std::vector<Expectation> expectations;
  for (const Field& entry : expect.Items()) {
    if (entry.IsMap() && entry["metric"]) {
      expectations.push_back({.place = entry.Place(), .claim = ReadMetricExpectation(entry)});
    } else if (entry.IsMap() && entry["pod"]) {
      expectations.push_back({.place = entry.Place(), .claim = ReadPodExpectation(entry)});
    } else if (entry.IsMap() && entry["job"]) {
      expectations.push_back({.place = entry.Place(), .claim = ReadJobExpectation(entry)});
    } else if (entry.IsMap() && entry["target"]) {
      expectations.push_back({.place = entry.Place(), .claim = ReadTargetExpectation(entry)});
    } else {
      entry.Error(
          "must name a metric, a target, a job or a pod",
          R"(write {target: "wait_p95_s<=1h"}, {job: ml/train, state: Succeeded} or {pod: web-0, phase: Running})");
    }
  }
  return expectations;
}

}  // namespace fakefleet
