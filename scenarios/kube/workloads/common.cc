#include "scenarios/kube/workloads/common.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"

namespace fakefleet {
namespace {

constexpr std::string_view kVolcanoQueueAnnotation = "scheduling.volcano.sh/queue-name";

// Each controller has its own word for the same two ends.
std::optional<PodPhase> EndNamed(std::string_view word) {
  constexpr std::array<std::string_view, 3> kSuccesses{"Complete", "Completed", "Succeeded"};
  constexpr std::array<std::string_view, 3> kFailures{"Failed", "Aborted", "Terminated"};
  if (std::ranges::find(kSuccesses, word) != kSuccesses.end()) return PodPhase::kSucceeded;
  if (std::ranges::find(kFailures, word) != kFailures.end()) return PodPhase::kFailed;
  return std::nullopt;
}

std::optional<PodPhase> ReadEnd(const Field& status) {
  for (const Field& condition : status["conditions"].Items()) {
    const auto end = EndNamed(TextOrEmpty(condition["type"]));
    if (end && condition["status"].Scalar() == "True") return end;
  }
  // Of a Volcano Job, a JobSet and a v1alpha1 MPIJob.
  for (const Field& word : {status["state"]["phase"], status["terminalState"], status["launcherStatus"]}) {
    if (const auto end = EndNamed(TextOrEmpty(word))) return end;
  }
  return std::nullopt;
}

template <typename Find>
std::string_view FirstStated(const Field& object, std::span<const Field> pod_templates, Find find) {
  std::string_view text = TextOrEmpty(find(object["metadata"]));
  for (const Field& pod_template : pod_templates) {
    if (text.empty()) text = TextOrEmpty(find(pod_template["metadata"]));
  }
  return text;
}

void ReadQueue(const Field& object, std::span<const Field> pod_templates, const WorkloadContext& context,
               JobTemplate& job) {
  const std::string_view label =
      FirstStated(object, pod_templates, [](const Field& metadata) { return metadata["labels"][kKueueQueueLabel]; });
  if (!label.empty() || !context.queue.empty()) {
    job.queue = context.queue.empty() ? label : context.queue;
    if (job.runs_to_completion()) job.suspended = false;  // It is suspended only for its queue to resume it.
  } else if (job.queue.empty()) {
    job.queue = FirstStated(object, pod_templates,
                            [](const Field& metadata) { return metadata["annotations"][kVolcanoQueueAnnotation]; });
  }
}

// A kind's own controller leaves alone a job that names another manager, such as MultiKueue.
void ReadManager(const Field& spec, JobTemplate& job) {
  if (!spec.IsMap()) return;
  const Field field = spec["runPolicy"].IsMap() ? spec["runPolicy"]["managedBy"] : spec["managedBy"];
  const std::string_view manager = TextOrEmpty(field);
  if (manager.empty() || manager == "kubernetes.io/job-controller" ||
      manager == "jobset.sigs.k8s.io/jobset-controller" || manager.starts_with("kubeflow.org/")) {
    return;
  }
  if (field.origin() == Origin::kDump) {
    job.suspended = true;
  } else {
    Assume(field, RunsJobs, "the job is another controller's, but is run on this cluster",
           "remove managedBy if its pods come here, and else the job");
  }
}

void Apply(const Annotations& annotations, ManifestWorkload& result) {
  Workload& workload = result.workload;
  if (annotations.submit_at) workload.start = SimTime{*annotations.submit_at};
  if (annotations.duration) workload.duration = FixedDuration{*annotations.duration};
  if (annotations.estimate) workload.estimate = Estimate{.time = annotations.estimate};
  if (annotations.checkpoint) workload.checkpoint = *annotations.checkpoint;
  if (annotations.gpu_use) workload.gpu_use = annotations.gpu_use;
  if (const auto name = annotations.profile ? annotations.profile->Scalar() : std::nullopt) {
    result.profile = std::make_shared<const ProfileClaim>(
        ProfileClaim{.name = std::string(*name), .place = annotations.profile->Locate()});
  }
}

}  // namespace

Role ReadRole(const Field& pod_template, const WorkloadContext& context, Labels added_labels, Inventory& inventory) {
  pod_template.DoubtKeysBut({"metadata", "spec"});
  inventory.drafts.push_back(ReadPodTemplate(pod_template, {.namespace_name = context.namespace_name,
                                                            .added_labels = std::move(added_labels),
                                                            .keep_manifest = inventory.keep_manifests}));
  inventory.kueue.ReadTopologyRequest(pod_template["metadata"], *inventory.drafts.back().pod);
  return {.pod = inventory.drafts.back().pod};
}

ManifestWorkload MakeWorkload(const Field& object, std::span<const Field> pod_templates, JobTemplate job,
                              const WorkloadContext& context, Inventory& inventory) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  const bool is_pod = !job.has_controller;
  if (!is_pod) {  // A Pod is its own template, and has been checked as one.
    CheckMetadataKeys(object["metadata"]);
    ReadLabels(object["metadata"]["labels"]);
  }
  job.namespace_name = context.namespace_name;
  ReadQueue(object, pod_templates, context, job);
  if (!is_pod) ReadManager(object["spec"], job);
  inventory.kueue.ReadRequest(object, pod_templates, job);

  ManifestWorkload result;
  for (std::size_t i = pod_templates.size(); i-- > 0;) Apply(ReadAnnotations(pod_templates[i]["metadata"]), result);
  Apply(ReadAnnotations(object["metadata"]), result);
  const bool can_end = !is_pod && job.runs_to_completion();
  if (can_end && !context.is_template) result.workload.history.finished = ReadEnd(object["status"]);

  if (job.groups) job.style = JobStyle::kGroups;
  const auto shared = std::make_shared<JobTemplate>(std::move(job));
  inventory.pod_groups.Join(is_pod ? std::span(&object, 1) : pod_templates, shared);
  result.workload.job = shared;
  return result;
}

bool CheckPodCount(const Field& where, const JobTemplate& job) {
  std::int64_t pods = 0;
  for (const Role& role : job.roles) pods += role.replicas;
  if (pods <= kMostReplicas) return true;
  where.Error(fmt::format("the job has more pods than the limit of {}", kMostReplicas), "lower its replicas");
  return false;
}

std::optional<std::uint32_t> ReadRetries(const Field& field) { return field.Integer(0, kMaxInt32); }

// Pods take no time to become ready, so the order shows only while some of them find no room.
void NoteStartOrder(const Field& field, JobTemplate& job) {
  if (!HoldsAnything(field)) return;
  WarnIfStated(field, job.kind, "all its pods are created together");
  job.partial_start = {
      .pods = 1,
      .text = RunWarning(field, "only a part of the job found room, and the order that decides which is not modelled",
                         "choose a policy that starts jobs whole, such as gang")};
}

}  // namespace fakefleet
