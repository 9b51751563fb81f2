#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/scenario/workload.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/objects.h"

namespace fakefleet {

class Traces;

// Reads a `template`, inline or from its file.
using TemplateReader =
    std::function<std::optional<Workload>(const Field& manifest, const TemplateOverrides& overrides)>;

// The rest of the input, as far as a Scenario's workloads depend on it.
struct WorkloadSurroundings {
  std::optional<Duration> until;
  std::span<const NodeGroup> pools;
  bool keep_manifests = false;
  KubeObjects* objects = nullptr;  // Before its Finish.
  TemplateReader read_template;
  Traces* traces = nullptr;
  Diagnostics* diagnostics = nullptr;
};

// A Scenario's `workloads`, without those of no copies, and then the traces among the inputs.
std::vector<Workload> ReadWorkloads(const Field& workloads, const WorkloadSurroundings& surroundings);

// Reports each entry of `workloads` that would make a copy with the name of a manifest's job. `all` has both sorts.
void CheckCopyNames(const Field& workloads, std::span<const Workload> all);

}  // namespace fakefleet
