#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/kube/constraints.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/kube/disruption_budget.h"
#include "scenarios/kube/pods/constraints.h"
#include "scenarios/kube/pods/pod_volumes.h"
#include "scenarios/kube/workloads/readers.h"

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

ApiClient ClientOfApp(std::string_view kind) {
  if (kind == "StatefulSet") return ApiClient::kStatefulSetController;
  if (kind == "DaemonSet") return ApiClient::kDaemonSetController;
  return kind == "ReplicationController" ? ApiClient::kReplicationController : ApiClient::kReplicaSetController;
}

// Each of its groups is one pod.
ManifestWorkload ReadApp(WorkloadBuilder& builder, std::string_view kind, Groups groups = {}) {
  const Field spec = builder.object.Required("spec", fmt::format("{{template: {}}}", kExampleTemplate));
  const Field pod_template = spec.Required("template", kExampleTemplate);
  Role& role = builder.job.roles.emplace_back(builder.ReadRole(pod_template));
  role.indexed = true;
  // A StatefulSet needs the pod's name, and a DaemonSet its node.
  role.replaced_while_terminating = kind != "StatefulSet" && !groups.one_per_node;
  builder.job.client = ClientOfApp(kind);
  PodTemplate& pod = *builder.draft().pod;
  LabelSelector selector = ReadSelector(builder.object, kind, pod.labels);
  if (!groups.one_per_node) {
    groups.at_once = ReadReplicas(spec["replicas"]).value_or(1);
    pod.siblings = std::move(selector);
  }
  builder.job.kind = kind;
  builder.job.groups = std::move(groups);
  if (pod.restart_policy != RestartPolicy::kAlways) {
    pod_template["spec"]["restartPolicy"].Error(fmt::format("a {} supports only Always", kind),
                                                "remove it, or use a Job");
  }
  if (pod.deadline) {
    pod_template["spec"]["activeDeadlineSeconds"].Error(fmt::format("is not supported in a {}", kind),
                                                        "remove it, or use a Job");
  }
  return builder.Finish();
}

Rollout ReadRollout(const Field& strategy, std::int64_t replicas) {
  constexpr PodCount kByDefault{.value = 25, .is_percentage = true};
  const Field rolling = strategy["rollingUpdate"];
  if (StatedChoice(strategy["type"], {"RollingUpdate", "Recreate"}) == 1U) {
    if (rolling) rolling.Error("may not be specified when strategy `type` is 'Recreate'", "remove it");
    return {.replicas = replicas, .recreates = true};
  }
  const PodCount surge = ReadPodCount(rolling["maxSurge"], /*may_exceed_all=*/true).value_or(kByDefault);
  const PodCount unavailable = ReadPodCount(rolling["maxUnavailable"]).value_or(kByDefault);
  if (surge.value == 0 && unavailable.value == 0) {
    rolling["maxUnavailable"].Error("may not be 0 when `maxSurge` is 0", "raise one of the two");
  }
  // This percentage rounds down, but never so far that the rollout could not begin.
  const std::int64_t pods = unavailable.is_percentage ? unavailable.value * replicas / 100 : unavailable.value;
  return {.replicas = replicas, .max_unavailable = std::min(pods == 0 && surge.value == 0 ? 1 : pods, replicas)};
}

void AddDaemonTolerations(bool host_network, PodDraft& draft) {
  std::vector<Toleration>& own = draft.pod->tolerations;
  for (const Toleration& added : DaemonTolerations(host_network)) {
    // It takes the place of one that differs only in its tolerationSeconds.
    for (Toleration& each : own) {
      if (each.key == added.key && each.any_value && each.effect == added.effect) each = added;
    }
    AddIfAbsent(added, own);
  }
}

}  // namespace

ManifestWorkload ReadDeployment(WorkloadBuilder& builder) {
  const Field spec = builder.object["spec"];
  spec.DoubtKeysBut({"replicas", "selector", "template", "strategy", "minReadySeconds", "revisionHistoryLimit",
                     "paused", "progressDeadlineSeconds"});
  const bool is_paused = spec["paused"].Boolean().value_or(false);
  // Paused, it makes no ReplicaSet. One that it already has, as in a dump, keeps its pods.
  builder.job.suspended = is_paused && spec.origin() != Origin::kDump;
  ManifestWorkload read = ReadApp(builder, "Deployment");
  Rollout rollout = ReadRollout(spec["strategy"], read.workload.job->groups_at_once());
  rollout.is_paused = is_paused;
  read.workload.rollout = std::make_shared<const Rollout>(std::move(rollout));
  return read;
}

ManifestWorkload ReadReplicaSet(WorkloadBuilder& builder) {
  builder.object["spec"].DoubtKeysBut({"replicas", "selector", "template", "minReadySeconds"});
  return ReadApp(builder, "ReplicaSet");
}

ManifestWorkload ReadReplicationController(WorkloadBuilder& builder) {
  builder.object["spec"].DoubtKeysBut({"replicas", "selector", "template", "minReadySeconds"});
  return ReadApp(builder, "ReplicationController");
}

ManifestWorkload ReadStatefulSet(WorkloadBuilder& builder) {
  const Field spec = builder.object["spec"];
  spec.DoubtKeysBut({"replicas", "selector", "template", "serviceName", "podManagementPolicy", "updateStrategy",
                     "volumeClaimTemplates", "revisionHistoryLimit", "minReadySeconds", "ordinals",
                     "persistentVolumeClaimRetentionPolicy"});
  if (ReadRetries(spec["ordinals"]["start"]) > 0U) WarnIfStated(spec["ordinals"], "StatefulSet", "pods count from 0");
  if (!builder.context.is_template && HasForm(builder.context.name, NameForm::kDnsSubdomain)) {
    CheckForm(builder.object["metadata"]["name"], builder.context.name, NameForm::kDnsLabel);  // It starts hostnames.
  }
  const bool in_order = StatedChoice(spec["podManagementPolicy"], {"OrderedReady", "Parallel"}) != 1U;
  const Duration min_ready = ReadSeconds(spec["minReadySeconds"]).value_or(Duration{});
  ManifestWorkload read =
      ReadApp(builder, "StatefulSet", {.in_order = in_order ? std::optional(min_ready) : std::nullopt});
  ReadClaimTemplates(spec["volumeClaimTemplates"], builder.inventory.keep_manifests, builder.draft());
  return read;
}

ManifestWorkload ReadDaemonSet(WorkloadBuilder& builder) {
  const Field spec = builder.object["spec"];
  spec.DoubtKeysBut({"selector", "template", "updateStrategy", "minReadySeconds", "revisionHistoryLimit"});
  ManifestWorkload read = ReadApp(builder, "DaemonSet", {.one_per_node = true});
  AddDaemonTolerations(spec["template"]["spec"]["hostNetwork"].Boolean().value_or(false), builder.draft());
  return read;
}

}  // namespace fakefleet
