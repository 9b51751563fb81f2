#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/results/records.h"
#include "models/results/run_result.h"
#include "models/scenario/scenario.h"
#include "sim/simulate.h"

namespace fakefleet {

using Settings = std::vector<std::string>;  // As for --set.

// Times are in seconds.
struct PodRow {
  std::string name, job, node;
  PodPhase phase = PodPhase::kPending;
  std::string reason, message;
  double submitted = 0;
  std::optional<double> bound, finished;
  std::vector<DeviceRecord> devices;
};

struct JobRow {
  std::string name;
  PodPhase state = PodPhase::kPending;
  double submitted = 0;
  std::optional<double> started, finished;
  JobRecord record;
};

// A finished run, with its records given their names.
struct Outcome {
  RunResult result;
  std::vector<PodRow> pods;  // In the order in which they ended.
  std::vector<JobRow> jobs;
  std::vector<EventRecord> events;
  std::vector<SampleRecord> samples;

  // The last of that name; throws if there is none.
  [[nodiscard]] const PodRow& Pod(std::string_view name) const;
  [[nodiscard]] const JobRow& Job(std::string_view name) const;
  // By the name that users see. It throws if the metric is null.
  [[nodiscard]] double Metric(std::string_view name) const { return result.metrics[MetricNamed(name).value()].value(); }
};

Scenario ScenarioOf(std::string_view yaml, const Settings& settings = {});
// Both run under --verify.
Outcome RunOf(const Scenario& scenario, const RunOptions& options = {.verify = true});
Outcome RunOf(std::string_view yaml, const Settings& settings = {});

// YAML documents, each ending in a separator. The arguments are the insides of flow maps.
std::string ScenarioYaml(std::string_view spec);
std::string PodYaml(std::string_view name, std::string_view limits, std::string_view annotations = "",
                    std::string_view spec = "");

}  // namespace fakefleet
