#include "scenarios/kube/workloads/apps.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "models/kube/tolerations.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/kube/pods/constraints.h"
#include "scenarios/kube/workloads/common.h"

namespace fakefleet {
namespace {

// A ReplicationController's selector is a plain map. It and the beta versions default to the template's labels.
LabelSelector ReadSelector(const Field& object, std::string_view kind, const Labels& labels) {
  const Field spec = object["spec"];
  const bool is_plain = kind == "ReplicationController";
  const bool has_default = is_plain || TextOrEmpty(object["apiVersion"]).ends_with("/v1beta1");
  const Field field = has_default ? spec["selector"] : spec.Required("selector", "{matchLabels: {app: example}}");
  if (!field && !has_default) return {};
  LabelSelector selector = SelectorOf(labels);
  if (field) selector = is_plain ? SelectorOf(ReadLabels(field)) : ReadLabelSelector(field).value_or(LabelSelector{});
  if (selector.requirements.empty()) {
    field.Error("must not be empty", "select the template's labels");
  } else if (!selector.Matches(labels) && spec["template"]) {
    spec["template"]["metadata"]["labels"].Error("`selector` does not match template `labels`",
                                                 "give the template the labels that spec.selector asks for");
  }
  return selector;
}

// The draft of its one role is the inventory's last.
ManifestWorkload ReadController(const Field& object, JobTemplate job, const WorkloadContext& context,
                                Inventory& inventory) {
  const Field spec = object.Required("spec", fmt::format("{{template: {}}}", kExampleTemplate));
  const Field pod_template = spec.Required("template", kExampleTemplate);
  Role& role = job.roles.emplace_back(ReadRole(pod_template, context, {}, inventory));
  role.indexed = true;
  job.has_controller = true;
  PodTemplate& pod = *inventory.drafts.back().pod;
  LabelSelector selector = ReadSelector(object, job.kind, pod.labels);
  if (!job.is_per_node()) {
    job.groups->at_once = ReadReplicas(spec["replicas"]).value_or(1);
    pod.siblings = std::move(selector);
  }
  if (pod.restart_policy != RestartPolicy::kAlways) {
    pod_template["spec"]["restartPolicy"].Error(fmt::format("a {} supports only Always", job.kind),
                                                "remove it, or use a Job");
  }
  return MakeWorkload(object, {&pod_template, 1}, std::move(job), context, inventory);
}

void AddDaemonTolerations(bool host_network, PodDraft& draft) {
  std::vector<Toleration> timed = draft.timed_tolerations.Copy();
  std::vector<Toleration>& all = draft.pod->tolerations;
  for (const Toleration& toleration : DaemonTolerations(host_network)) {
    std::erase(timed, toleration);
    if (std::ranges::find(all, toleration) == all.end()) all.push_back(toleration);
  }
  draft.timed_tolerations.Set(std::move(timed));
}

}  // namespace

ManifestWorkload ReadDeployment(const Field& object, const WorkloadContext& context, Inventory& inventory) {
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"replicas", "selector", "template", "strategy", "minReadySeconds", "revisionHistoryLimit",
                     "paused", "progressDeadlineSeconds"});
  // Paused, it makes no ReplicaSet. One that it already has, as in a dump, keeps its pods.
  const bool makes_no_pods = spec["paused"].Boolean().value_or(false) && spec.origin() != Origin::kDump;
  return ReadController(object, {.kind = "Deployment", .groups = Groups{}, .suspended = makes_no_pods}, context,
                        inventory);
}

ManifestWorkload ReadReplicaSet(const Field& object, const WorkloadContext& context, Inventory& inventory) {
  object["spec"].DoubtKeysBut({"replicas", "selector", "template", "minReadySeconds"});
  return ReadController(object, {.kind = "ReplicaSet", .groups = Groups{}}, context, inventory);
}

ManifestWorkload ReadReplicationController(const Field& object, const WorkloadContext& context, Inventory& inventory) {
  object["spec"].DoubtKeysBut({"replicas", "selector", "template", "minReadySeconds"});
  return ReadController(object, {.kind = "ReplicationController", .groups = Groups{}}, context, inventory);
}

ManifestWorkload ReadStatefulSet(const Field& object, const WorkloadContext& context, Inventory& inventory) {
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"replicas", "selector", "template", "serviceName", "podManagementPolicy", "updateStrategy",
                     "volumeClaimTemplates", "revisionHistoryLimit", "minReadySeconds", "ordinals",
                     "persistentVolumeClaimRetentionPolicy"});
  WarnIfStated(spec["volumeClaimTemplates"], "StatefulSet", "pods are placed as if every node could mount them");
  if (ReadRetries(spec["ordinals"]["start"]) > 0U) WarnIfStated(spec["ordinals"], "StatefulSet", "pods count from 0");
  const bool in_order = StatedChoice(spec["podManagementPolicy"], {"OrderedReady", "Parallel"}) != 1U;
  const Duration min_ready = ReadSeconds(spec["minReadySeconds"]).value_or(Duration{});
  return ReadController(
      object, {.kind = "StatefulSet", .groups = Groups{.in_order = in_order ? std::optional(min_ready) : std::nullopt}},
      context, inventory);
}

ManifestWorkload ReadDaemonSet(const Field& object, const WorkloadContext& context, Inventory& inventory) {
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"selector", "template", "updateStrategy", "minReadySeconds", "revisionHistoryLimit"});
  ManifestWorkload read =
      ReadController(object, {.kind = "DaemonSet", .groups = Groups{.one_per_node = true}}, context, inventory);
  AddDaemonTolerations(spec["template"]["spec"]["hostNetwork"].Boolean().value_or(false), inventory.drafts.back());
  return read;
}

}  // namespace fakefleet
