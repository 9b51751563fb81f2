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

// A workload's `gpus`: one size, or sizes and their weights. Gives a job for each size that has any weight.
std::vector<JobVariant> ReadGpuMix(const Field& gpus, const TemplateOverrides& overrides,
                                   const WorkloadSurroundings& surroundings);

// The most whole cards that any node offers as nvidia.com/gpu at the start. If none does, the most that one would offer
// once an event made its cards whole. The pools must have been read without a mistake.
std::int64_t LargestNode(const WorkloadSurroundings& surroundings);

}  // namespace fakefleet
