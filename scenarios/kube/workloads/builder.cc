#include "scenarios/kube/workloads/builder.h"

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

// A label or an annotation: the object's own, or else that of the first template that has it.
std::string_view FirstStated(const WorkloadBuilder& from, std::string_view map, std::string_view key) {
  std::string_view text = TextOrEmpty(from.object["metadata"][map][key]);
  for (const Field& pod_template : from.templates) {
    if (text.empty()) text = TextOrEmpty(pod_template["metadata"][map][key]);
  }
  return text;
}

void ReadQueue(WorkloadBuilder& builder) {
  JobTemplate& job = builder.job;
  const std::string_view label = FirstStated(builder, "labels", kKueueQueueLabel);
  if (!label.empty() || !builder.context.queue.empty()) {
    job.queue = builder.context.queue.empty() ? label : builder.context.queue;
    if (job.runs_to_completion()) job.suspended = false;  // It is suspended only for its queue to resume it.
  } else if (job.queue.empty()) {
    job.queue = FirstStated(builder, "annotations", kVolcanoQueueAnnotation);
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

Role WorkloadBuilder::ReadRole(const Field& pod_template, Labels added_labels) {
  templates.push_back(pod_template);
  pod_template.DoubtKeysBut({"metadata", "spec"});
  inventory.drafts.push_back(ReadPodTemplate(pod_template, {.namespace_name = context.namespace_name,
                                                            .added_labels = std::move(added_labels),
                                                            .keep_manifest = inventory.keep_manifests}));
  inventory.kueue.ReadTopologyRequest(pod_template["metadata"], *draft().pod);
  return {.pod = draft().pod};
}

ManifestWorkload WorkloadBuilder::Finish() {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  const bool is_pod = !job.has_controller;
  if (!is_pod) {  // A Pod is its own template, and has been checked as one.
    CheckMetadataKeys(object["metadata"]);
    ReadLabels(object["metadata"]["labels"]);
  }
  // A suspended job gets a new startTime when it is resumed.
  const bool deadline_runs = job.deadline && !job.suspended && !context.is_template;
  ReadQueue(*this);
  if (!is_pod) ReadManager(object["spec"], job);
  inventory.kueue.ReadRequest(object, templates, job);

  ManifestWorkload result;
  for (std::size_t i = templates.size(); i-- > 0;) Apply(ReadAnnotations(templates[i]["metadata"]), result);
  Apply(ReadAnnotations(object["metadata"]), result);
  const bool can_end = !is_pod && job.runs_to_completion();
  if (can_end && !context.is_template) result.workload.history.finished = ReadEnd(object["status"]);
  if (deadline_runs) {
    result.workload.history.started_unix_s = ReadTimestamp(object["status"]["startTime"]);
    inventory.clock.Note(result.workload.history.started_unix_s);
  }

  if (const Field spec = object["spec"]; can_end) {
    job.ttl = ReadSeconds((spec["runPolicy"].IsMap() ? spec["runPolicy"] : spec)["ttlSecondsAfterFinished"]);
  }
  const auto shared = std::make_shared<JobTemplate>(std::move(job));
  if (!is_pod && !context.is_template && object.origin() == Origin::kDump) inventory.admission.NoteDumped(shared);
  inventory.pod_groups.Join(is_pod ? std::span(&object, 1) : std::span<const Field>(templates), shared);
  result.workload.job = shared;
  return result;
}

bool WorkloadBuilder::CheckPodCount(const Field& where) const {
  std::int64_t pods = 0;
  for (const Role& role : job.roles) pods += std::int64_t{role.replicas} * job.groups_at_once();
  if (pods <= kMostReplicas) return true;
  where.Error(fmt::format("the job has more pods than the limit of {}", kMostReplicas), "lower its replicas");
  return false;
}

// Pods take no time to become ready, so the order shows only while some of them find no room.
void WorkloadBuilder::NoteStartOrder(const Field& field) {
  if (!HoldsAnything(field)) return;
  WarnIfStated(field, job.kind, "all its pods are created together");
  job.partial_start = {
      .pods = 1,
      .text = RunWarning(field, "only a part of the job found room, and the order that decides which is not modelled",
                         "choose a policy that starts jobs whole, such as gang")};
}

}  // namespace fakefleet
