#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"
#include "scenarios/document/input_file.h"
#include "scenarios/hardware/configuration.h"
#include "scenarios/sized/gpu_mix.h"

// The readers of a Scenario and of its sections, each of which has a file of its own.
namespace fakefleet {

inline constexpr std::string_view kScenarioApiVersion = "fakefleet/v1";

// Whether the object is meant as a Scenario, even if its kind or its version is wrong.
bool IsScenario(const Field& object);

// The object that an input with no Scenario stands for.
Document EmptyScenario();

// What the rest of the input means for its pools.
struct PoolContext {
  ClusterSoftware software;
  std::vector<const NodeGroup*> node_objects;
  InputLog* log = nullptr;  // For the files that pools name.
};

// All of a Scenario object but `include`, `workloads` and `events`, which need other files.
Scenario ReadScenario(const Field& object, const PoolContext& context);

// A Scenario's `pools`, without those of no nodes.
std::vector<NodeGroup> ReadPools(const Field& pools, const PoolContext& context, const TopologyLabels& topology);

// A Scenario's `workloads`, without those of no copies, and then the traces among the inputs.
std::vector<Workload> ReadWorkloads(const Field& workloads, const WorkloadSurroundings& surroundings);

// Reports each entry of `workloads` that would make a copy with the name of a manifest's job. `all` has both sorts.
void CheckCopyNames(const Field& workloads, std::span<const Workload> all);

// Reports each entry of `workloads` whose `resource` no node offers as GPUs, at the start or after an event. The
// scenario must have its nodes and events.
void CheckGpuResources(const Field& workloads, const Scenario& scenario);

// When a workload's jobs come and how long they last. Each gives nothing if the field is absent or wrong.
std::optional<Arrival> ReadArrival(const Field& arrival);
std::optional<DurationModel> ReadDurationModel(const Field& duration);

// The `events` of a Scenario's spec, in written order. `scenario` must already have all its nodes;
// pools that events scale up get their later ones.
std::vector<NodeEvent> ReadEvents(const Field& spec, Scenario& scenario);

std::optional<GpuFaultModel> ReadFaults(const Field& faults);

// A Scenario's `queues`; null if it has none.
std::shared_ptr<const QueueQuotas> ReadQueues(const Field& field);

// If the Scenario has queues, reports each of its workloads that names another.
void CheckQueueNames(const Field& workloads, const Scenario& scenario);

// Warns of queues, defined or only named by jobs, whose names differ in nothing but case.
void WarnOfQueuesAlike(const Scenario& scenario, const Location& input, Diagnostics& diagnostics);

// A Scenario's `expect`.
std::vector<Expectation> ReadExpectations(const Field& expect);

// Multiplies a whole scenario, which must be without mistakes, by its `workloadFactor` and its `factor`.
void ApplyFactors(const Field& spec, Scenario& scenario);

// Holds the sums over a whole scenario, which must be without other mistakes, to the limits. What is past one is
// reported in the Scenario's `spec` if it comes from there, and else at `inputs`.
void CheckSize(const Scenario& scenario, const Field& spec, const Location& inputs);

}  // namespace fakefleet
