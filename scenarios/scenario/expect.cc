#include <limits>

#include "models/results/metrics.h"
#include "scenarios/scenario/spec.h"
#include "scenarios/text/quote.h"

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

PodExpectation ReadPodExpectation(const Field& entry) {
  entry.RefuseKeysBut({"pod", "phase", "node", "reason", "message"});
  const auto text = [&entry](std::string_view key) { return std::optional<std::string>(entry[key].Scalar()); };
  PodExpectation claim{
      .pod = text("pod").value_or(""), .node = text("node"), .reason = text("reason"), .message = text("message")};
  if (claim.pod.find('/') == std::string::npos) claim.pod.insert(0, "default/");
  const auto phase = entry["phase"].Choice(
      {Name(PodPhase::kPending), Name(PodPhase::kRunning), Name(PodPhase::kSucceeded), Name(PodPhase::kFailed)});
  if (phase) claim.phase = static_cast<PodPhase>(*phase);
  if (!entry["phase"] && !entry["node"] && !entry["reason"] && !entry["message"]) {
    entry.Error("expects nothing", "add phase, node, reason or message");
  }
  return claim;
}

}  // namespace

std::vector<Expectation> ReadExpectations(const Field& expect) {
  std::vector<Expectation> expectations;
  for (const Field& entry : expect.Items()) {
    if (entry.IsMap() && entry["metric"]) {
      expectations.push_back({.place = entry.Place(), .claim = ReadMetricExpectation(entry)});
    } else if (entry.IsMap() && entry["pod"]) {
      expectations.push_back({.place = entry.Place(), .claim = ReadPodExpectation(entry)});
    } else {
      entry.Error("must name a metric or a pod",
                  "write {metric: pods_pending, max: 0} or {pod: default/train-0, phase: Running}");
    }
  }
  return expectations;
}

}  // namespace fakefleet
