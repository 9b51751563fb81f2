#include "scenarios/kube/skipped_kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "models/kube/resources.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/kinds.h"

namespace fakefleet {
namespace {

// Kinds that make pods, whether or not they hold a template of them.
constexpr std::string_view kWorkloadKinds =
    "CronJob TFJob XGBoostJob PaddleJob JAXJob MXJob TrainJob RayJob RayCluster RayService LeaderWorkerSet AppWrapper "
    "JobFlow InferenceService SparkApplication";

// Kinds that make no pods but could affect placement, and what follows from leaving them out.
struct Omission {
  std::string_view kinds, consequence;  // `kinds` are parted by spaces.
};

constexpr auto kOmissions = std::to_array<Omission>({
    {"Cohort", "a cohort has only the quotas of its ClusterQueues, and no parent"},
    {"AdmissionCheck ProvisioningRequestConfig", "every admission check passes at once"},
    {"KubeletConfiguration", "only a pool's `kubelet` configures its nodes"},
    {"NicNodePolicy", "its device plugins do not run; give their configuration to the pools that it selects"},
    {"IPPool CIDRPool", "networks never run out of addresses"},
    {"VolumeAttachment", "only the volumes of a node's pods count against its limit"},
    {"ResourceClaim ResourceClaimTemplate ResourceSlice DeviceClass",
     "pods are placed without the devices that they claim"},
    {"HorizontalPodAutoscaler VerticalPodAutoscaler", "pods keep their number and size"},
    {"MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy ClusterPolicy",
     "pods are admitted as they are written"},
});

constexpr std::string_view kInertKinds =
    "Secret ConfigMap ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding Endpoints EndpointSlice Ingress "
    "IngressClass NetworkPolicy Event Lease ControllerRevision CustomResourceDefinition APIService ServiceMonitor "
    "PodMonitor PrometheusRule CertificateSigningRequest FlowSchema PriorityLevelConfiguration Gateway HTTPRoute";

// Kinds that hold containers only for other objects to refer to.
constexpr std::string_view kTemplateKinds =
    "PodTemplate ServingRuntime ClusterServingRuntime TrainingRuntime ClusterTrainingRuntime";

bool HasWord(std::string_view words, std::string_view word) {
  return fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

bool LooksLikeContainer(const Field& field) { return field.IsMap() && (field["image"] || field["resources"]); }

// Containers at any depth, or else a request for a device, which some kinds state in place of a whole template.
bool HoldsPodTemplate(const Field& field) {
  if (field.IsList()) {
    const std::vector<Field> items = field.Items();
    return (field.Key() == "containers" && std::ranges::any_of(items, LooksLikeContainer)) ||
           std::ranges::any_of(items, HoldsPodTemplate);
  }
  if (!field.IsMap()) return false;
  if (field.Key() == "container" && LooksLikeContainer(field)) return true;
  const bool is_request = field.Key() == "limits" || field.Key() == "requests";
  return std::ranges::any_of(field.Entries(), [is_request](const Field& entry) {
    return (is_request && IsExtendedResource(entry.Key())) || HoldsPodTemplate(entry);
  });
}

bool IsSuspendedCronJob(const Field& object, std::string_view kind) {
  return kind == "CronJob" && object["spec"].IsMap() && object["spec"]["suspend"].Boolean().value_or(false);
}

// Whether one of these admission rules covers new pods, or the built-in objects that make them.
bool CoversNewPods(const Field& rules) {
  const auto lists = [](const Field& list, std::string_view words) {
    return std::ranges::any_of(list.Texts(), [&](const std::string& each) { return HasWord(words, each); });
  };
  return std::ranges::any_of(rules.Items(), [&](const Field& rule) {
    const std::vector<std::string> groups = rule["apiGroups"].Texts();
    return lists(rule["operations"], "CREATE *") &&
           std::ranges::any_of(groups,
                               [](const std::string& each) { return each.empty() || HasWord("batch apps *", each); }) &&
           lists(rule["resources"], "pods jobs deployments replicasets statefulsets daemonsets * */*");
  });
}

// Kyverno's rules only report, unless they mutate or are enforced.
bool IsActiveKyvernoPolicy(const Field& spec) {
  const auto is_enforced = [](const Field& action) { return HasWord("Enforce enforce", TextOrEmpty(action)); };
  return std::ranges::any_of(spec["rules"].Items(), [&](const Field& rule) {
    return rule["mutate"] || is_enforced(spec["validationFailureAction"]) ||
           is_enforced(rule["validate"]["failureAction"]);
  });
}

// Whether it may change or refuse new pods, and is not of a scheduler or controller that is modelled.
bool AdmitsPods(const Field& object, std::string_view api_version, std::string_view kind) {
  if (kind == "ValidatingAdmissionPolicy") return CoversNewPods(object["spec"]["matchConstraints"]["resourceRules"]);
  if (api_version.starts_with("kyverno.io/"))
    return HasWord("Policy ClusterPolicy", kind) && IsActiveKyvernoPolicy(object["spec"]);
  if (!HasWord("MutatingWebhookConfiguration ValidatingWebhookConfiguration", kind)) return false;
  const std::string_view name = TextOrEmpty(object["metadata"]["name"]);
  if (name.starts_with("kueue-") || name.starts_with("volcano-") || name.starts_with("jobset-")) return false;
  return std::ranges::any_of(object["webhooks"].Items(),
                             [](const Field& webhook) { return CoversNewPods(webhook["rules"]); });
}

// The CPU and memory managers keep a pod from starting only through a strict policy of the Topology Manager.
void SkipKubeletConfiguration(const Field& object) {
  if (const Field policy = object["topologyManagerPolicy"];
      HasWord("restricted single-numa-node", TextOrEmpty(policy))) {
    Assume(policy, RunsJobs, "a KubeletConfiguration is skipped, so it refuses no pod for its NUMA nodes",
           "state the policy under a pool's `kubelet` instead");
  }
  for (const char* key : {"cpuManagerPolicy", "memoryManagerPolicy"}) {
    if (!HasWord("static Static", TextOrEmpty(object[key]))) continue;
    Assume(object[key], RunsJobsUnderStrictNuma,
           "the CPU and memory managers are not modelled: only devices give NUMA hints", "remove it");
  }
}

}  // namespace

void SkippedKinds::Skip(const Field& object, std::string_view api_version, std::string_view kind) {
  const Field where = object["kind"];
  if (HasWord(kInertKinds, kind) || IsSuspendedCronJob(object, kind)) {
    return where.Warn("objects that do not affect placement, such as Secrets, ConfigMaps and RBAC rules, are skipped");
  }
  if (HasWord(kTemplateKinds, kind)) {
    return where.Warn(fmt::format("{} is skipped: it is only a template for other objects, and makes no pods", kind));
  }
  if (AdmitsPods(object, api_version, kind)) {
    return Assume(where, RunsOnlyWrittenJobs,
                  "a webhook or admission policy is not applied: pods are admitted as they are written",
                  "write the pods as it would leave them, and remove it");
  }
  if (kind == "KubeletConfiguration") SkipKubeletConfiguration(object);
  for (const Omission& omission : kOmissions) {
    if (!HasWord(omission.kinds, kind)) continue;
    return where.Warn(fmt::format("{} is not modelled: {}", kind, omission.consequence));
  }
  const bool is_known = HasWord(kWorkloadKinds, kind);
  const bool is_dumped = object.origin() == Origin::kDump;
  std::string problem = is_known ? fmt::format("{} is not modelled: it creates no pods", kind)
                                 : fmt::format("the kind {}{}{} is unknown and is skipped", kind,
                                               api_version.empty() ? "" : " of ", api_version);
  const std::optional<NearestKind> nearest = is_known ? std::nullopt : FindNearestKind(api_version, kind);
  const std::string hint =
      nearest ? fmt::format("did you mean {} of {}?", nearest->kind->name, nearest->kind->api_version) : "";
  if (nearest && nearest->is_slip && !is_dumped) return where.Guess(std::move(problem), hint);
  if (!is_known && !HoldsPodTemplate(object)) return where.Warn(nearest ? problem + "; " + hint : problem);
  if (!is_known) problem += ", with the pods that it describes";
  if (is_dumped) {
    dumped_owners_.push_back({.place = where.Locate(), .problem = std::move(problem)});
  } else {
    where.Guess(std::move(problem), nearest ? hint : "write its pods as a Job, a Deployment or Pods, or remove it");
  }
}

void SkippedKinds::Finish(Diagnostics& diagnostics) const {
  for (const auto& [place, problem] : dumped_owners_) {
    if (has_dumped_pods_) {
      diagnostics.Warn(place, problem + "; those that are in the dump count");
    } else {
      diagnostics.Guess(place, problem, "add its pods to the dump, with kubectl get pods -A -o json");
    }
  }
}

}  // namespace fakefleet
