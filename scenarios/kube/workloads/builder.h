#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/scenario/job_template.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/inventory/inventory.h"

namespace fakefleet {

inline constexpr std::string_view kExampleTemplate = "{spec: {containers: [{name: main, image: busybox}]}}";

// Makes a workload of one manifest. The reader of its kind fills in `job`, and what all kinds share is done here.
struct WorkloadBuilder {
  const Field& object;
  const WorkloadContext& context;
  Inventory& inventory;
  JobTemplate job{.namespace_name = context.namespace_name, .has_controller = true};
  std::vector<Field> templates;  // Those whose metadata may name a queue or a PodGroup, or hold our annotations.

  // One replica of the template, with the labels that its controller adds. The role is not yet in `job`.
  Role ReadRole(const Field& pod_template, Labels added_labels = {});
  // Through which the pod of the last role read can still be edited.
  [[nodiscard]] PodDraft& draft() const { return inventory.drafts.back(); }
  // Whether the job has at most kMostReplicas pods. If not, reports an error at `where`.
  [[nodiscard]] bool CheckPodCount(const Field& where) const;
  // If the field holds anything, notes that it orders the start of the job's pods, which is not modelled.
  void NoteStartOrder(const Field& field);

  // Checks the object's own keys and metadata, and completes `job` with its queue and PodGroup. Reads the fakefleet/
  // annotations, those of the object before those of its templates, and whether a dump shows it finished. Set
  // `job.suspended` as the manifest states it: a job that is in a Kueue queue is resumed here.
  ManifestWorkload Finish();
};

// backoffLimit and the like.
inline std::optional<std::uint32_t> ReadRetries(const Field& field) { return field.Integer(0, kMaxInt32); }

}  // namespace fakefleet
