#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/kube/pods/pod_template.h"
#include "scenarios/kube/workloads/readers.h"

namespace fakefleet {
namespace {

// clang-format off
constexpr auto kStatusKeys = std::to_array<std::string_view>({
    "phase", "conditions", "containerStatuses", "hostIP", "hostIPs", "podIP", "podIPs", "qosClass", "startTime",
    "observedGeneration", "message", "reason", "nominatedNodeName", "initContainerStatuses",
    "ephemeralContainerStatuses", "resize", "resourceClaimStatuses", "extendedResourceClaimStatus"});
// clang-format on

// The labels in which the pods of one controller differ.
constexpr std::array<std::string_view, 3> kPerPodLabels{"statefulset.kubernetes.io/pod-name",
                                                        "apps.kubernetes.io/pod-index", "controller-revision-hash"};

bool IsSpreadByItsOwner(const Field& metadata) {
  return std::ranges::any_of(metadata["ownerReferences"].Items(), [](const Field& owner) {
    const std::string_view kind = TextOrEmpty(owner["kind"]);
    const std::string_view version = TextOrEmpty(owner["apiVersion"]);
    return owner["controller"].Boolean().value_or(false) &&
           (((kind == "ReplicaSet" || kind == "StatefulSet") && version == "apps/v1") ||
            (kind == "ReplicationController" && version == "v1"));
  });
}

std::string ControllerOf(const Field& metadata) {
  if (metadata["annotations"]["kubernetes.io/config.mirror"]) return "Node/";
  for (const Field& owner : metadata["ownerReferences"].Items()) {
    const std::string kind(TextOrEmpty(owner["kind"]));
    if (kind == "Node") return "Node/";
    if (owner["controller"].Boolean().value_or(kind == "DaemonSet"))
      return kind + "/" + std::string(TextOrEmpty(owner["name"]));
  }
  return {};
}

// A dump of pods lacks their owners, whose selectors are nearly always the labels that their pods share.
std::optional<LabelSelector> InferSiblings(const Labels& labels) {
  LabelSelector selector = SelectorOf(labels);
  std::erase_if(selector.requirements,
                [](const Requirement& r) { return std::ranges::find(kPerPodLabels, r.key) != kPerPodLabels.end(); });
  return selector.requirements.empty() ? std::nullopt : std::optional{std::move(selector)};
}

PodHistory ReadHistory(const Field& pod, DumpClock& clock) {
  const Field status = pod["status"];
  status.DoubtKeysBut(kStatusKeys);
  PodHistory history{.started_unix_s = ReadTimestamp(status["startTime"]),
                     .nominated_node = std::string(TextOrEmpty(status["nominatedNodeName"]))};
  // In the order of PodPhase. A pod whose node has stopped reporting still holds what it asked for.
  const auto phase = StatedChoice(status["phase"], {"Pending", "Running", "Succeeded", "Failed", "Unknown"});
  for (const PodPhase end : {PodPhase::kSucceeded, PodPhase::kFailed}) {
    if (phase != static_cast<std::size_t>(end)) continue;
    history.finished = end;
    history.reason = TextOrEmpty(status["reason"]);
    history.message = TextOrEmpty(status["message"]);
  }
  clock.Note(history.started_unix_s);
  if (history.finished) return history;
  const auto stated = phase ? std::optional(*phase == 0 ? PodPhase::kPending : PodPhase::kRunning) : std::nullopt;
  history.status = ReadDumpedStatus(pod, stated, clock);
  history.terminating = history.status && history.status->deletion;
  return history;
}

}  // namespace

ManifestWorkload ReadPod(WorkloadBuilder& builder) {
  const Field& object = builder.object;
  const WorkloadContext& context = builder.context;
  const Field metadata = object["metadata"];
  const Field status = object["status"];
  PodDraft draft = ReadPodTemplate(object, {.namespace_name = context.namespace_name,
                                            .live = IsLive(metadata) || IsStated(status["phase"]),
                                            .keep_manifest = builder.inventory.keep_manifests});
  PodTemplate& pod = *draft.pod;
  if (IsSpreadByItsOwner(metadata)) pod.siblings = InferSiblings(pod.labels);

  builder.job.has_controller = false;
  builder.job.roles = {{.pod = draft.pod}};
  if (!context.is_template) builder.job.owner_reference = ControllerOf(metadata);
  ManifestWorkload result = builder.Finish();
  Workload& workload = result.workload;
  // A dumped pod that serves as a template is submitted afresh.
  if (!context.is_template) workload.history = ReadHistory(object, builder.inventory.clock);

  if (workload.history.terminating)
    pod.grace_period = workload.history.status->deletion->grace_period.value_or(pod.grace_period);
  const auto created = ReadTimestamp(metadata["creationTimestamp"]);
  if (!context.is_template) builder.inventory.clock.Note(created);
  if (pod.node_name.empty() && !workload.history.finished) result.pending_since_unix_s = created;
  draft.has_status = workload.history.status != nullptr;
  draft.finished = workload.history.finished.has_value();
  builder.inventory.drafts.push_back(std::move(draft));
  return result;
}

}  // namespace fakefleet
