#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "models/scenario/job_template.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/inventory/inventory.h"

// What the readers of the controllers' kinds share.
namespace fakefleet {

inline constexpr std::string_view kExampleTemplate = "{spec: {containers: [{name: main, image: busybox}]}}";

// One replica of the template. Its draft is then the last of the inventory, through which the pod can still be edited.
Role ReadRole(const Field& pod_template, const WorkloadContext& context, Labels added_labels, Inventory& inventory);

// Checks the object's own keys and metadata, and completes `job` with its namespace, queue and PodGroup. Reads the
// fakefleet/ annotations, those of the object before those of its templates, and whether a dump shows it finished.
// Set `job.suspended` as the manifest states it: a job that is in a Kueue queue is resumed here.
ManifestWorkload MakeWorkload(const Field& object, std::span<const Field> pod_templates, JobTemplate job,
                              const WorkloadContext& context, Inventory& inventory);

// Whether the job has at most kMostReplicas pods. If not, reports an error at `where`.
bool CheckPodCount(const Field& where, const JobTemplate& job);

// backoffLimit and the like.
std::optional<std::uint32_t> ReadRetries(const Field& field);

// If the field holds anything, notes that it orders the start of the job's pods, which is not modelled.
void NoteStartOrder(const Field& field, JobTemplate& job);

}  // namespace fakefleet
