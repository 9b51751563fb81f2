#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/scenario/workload.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/objects.h"
#include "scenarios/sized/gpu_jobs.h"
#include "scenarios/sized/gpu_offer.h"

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

// What the nodes offer at the start. Nothing if the input has a mistake so far, since plugins may be run only on sound
// pools.
GpuOffer OfferAtStart(const WorkloadSurroundings& surroundings);

// The `stated` resource, or if that is empty the default.
GpuChoice ChooseGpus(const GpuOffer& offer, const std::string& stated);
// What to add to a warning that no node offers the default. Empty if they offer no GPUs at all.
std::string HowToChooseGpus(const GpuOffer& offer);

}  // namespace fakefleet
