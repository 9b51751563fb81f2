#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/core/time.h"
#include "models/kube/disruption_budget.h"
#include "models/kube/scheduler_config.h"
#include "models/results/metrics.h"
#include "models/scenario/api_client.h"
#include "models/scenario/event.h"
#include "models/scenario/node_group.h"
#include "models/scenario/target.h"
#include "models/scenario/workload.h"
#include "models/throughput/fabric.h"

namespace fakefleet {

// What only some policies read is behind pointers, so that it costs the others nothing.
struct AdmissionConfig;
struct ExtenderConfig;
struct KueueConfig;
struct QueueQuotas;
struct Storage;
struct VolcanoConfig;

// kIdeal has no limits, backoff, node sampling or grace period, and knows of a dead node at once.
enum class ControlPlane : std::uint8_t { kReal, kIdeal };

struct MetricExpectation {
  Metric metric{};
  std::optional<double> min, max, equals;
};

// About the last pod of that name.
struct PodExpectation {
  std::string pod;  // NAMESPACE/NAME
  std::optional<PodPhase> phase;
  std::optional<std::string> node, reason;
  std::optional<std::string> message;  // A part of it.
};

struct JobExpectation {
  std::string job;  // NAMESPACE/NAME
  PodPhase state{};
};

struct Expectation {
  std::string place;  // FILE:LINE
  std::variant<MetricExpectation, PodExpectation, JobExpectation, Target> claim;
};

// The node labels that say where a node is.
struct TopologyLabels {
  std::string rack = "fakefleet/rack";
  std::string block = "fakefleet/block";
};

// Everything one run needs, validated. It holds templates and generators, never expanded pods, and runs only read it,
// so threads may share one. Copies are cheap: they share the templates of pods and jobs.
struct Scenario {
  std::string name;
  std::uint64_t seed = 1;
  std::optional<Duration> until;
  Duration warmup{};
  std::string policy;  // Empty: not stated.
  SourceLine policy_source;
  ControlPlane control_plane = ControlPlane::kReal;
  ControlPlaneLimits limits;
  TopologyLabels topology;
  NetworkSpec network;
  SchedulerConfig scheduler;
  std::shared_ptr<const AdmissionConfig> admission;  // Null without a LimitRange or a ResourceQuota.
  bool tolerates_extended_resources = false;         // The API server runs ExtendedResourceToleration.
  std::shared_ptr<const ExtenderConfig> extenders;
  std::shared_ptr<const QueueQuotas> queues;  // The Scenario's own.
  std::shared_ptr<const KueueConfig> kueue;
  std::shared_ptr<const VolcanoConfig> volcano;
  std::shared_ptr<const Storage> storage;  // If it is null, volumes are ignored.

  std::vector<NodeGroup> node_groups;
  // Jobs due at one instant are submitted in this order. A dump's pending pods are sorted by creationTimestamp.
  std::vector<Workload> workloads;
  std::optional<std::int64_t> dumped_unix_s;  // The latest time in a dump's pods and nodes, which is time 0 of a run.
  // Of Namespace objects. Every namespace also has the label kNamespaceNameLabel, listed here or not.
  std::map<std::string, Labels, std::less<>> namespace_labels;
  // For rendering, by name: the handler, overhead and scheduling of each RuntimeClass, in JSON.
  std::map<std::string, std::string, std::less<>> runtime_classes;
  std::vector<DisruptionBudget> budgets;
  std::vector<NodeEvent> events;
  std::optional<GpuFaultModel> faults;
  std::vector<Expectation> expectations;
  bool allows_guesses = false;  // Otherwise a run that comes to rest on one is refused.
};

// What a namespace selector sees. The API server labels every namespace with its name, so one that the input does not
// define has that label too.
inline Labels LabelsOfNamespace(const Scenario& scenario, const std::string& name) {
  const auto stated = scenario.namespace_labels.find(name);
  Labels labels = stated == scenario.namespace_labels.end() ? Labels{} : stated->second;
  labels[std::string(kNamespaceNameLabel)] = name;
  return labels;
}

}  // namespace fakefleet
