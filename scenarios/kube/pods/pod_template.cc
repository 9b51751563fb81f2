#include "scenarios/kube/pods/pod_template.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string_view>
#include <utility>

#include "scenarios/document/near_miss.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/kube/pods/constraints.h"
#include "scenarios/kube/pods/containers.h"
#include "scenarios/kube/pods/pod_volumes.h"

namespace fakefleet {
namespace {

// clang-format off
constexpr auto kSpecKeys = std::to_array<std::string_view>({
    "containers", "restartPolicy", "nodeName", "tolerations", "volumes", "priority", "priorityClassName",
    "preemptionPolicy", "schedulerName", "dnsPolicy", "enableServiceLinks", "securityContext", "serviceAccount",
    "serviceAccountName", "terminationGracePeriodSeconds", "nodeSelector", "affinity", "initContainers",
    "topologySpreadConstraints", "overhead", "hostNetwork", "schedulingGates", "ephemeralContainers",
    "activeDeadlineSeconds", "automountServiceAccountToken", "hostPID", "hostIPC", "shareProcessNamespace",
    "imagePullSecrets", "hostname", "subdomain", "hostAliases", "dnsConfig", "readinessGates", "runtimeClassName",
    "setHostnameAsFQDN", "os", "hostUsers", "resourceClaims", "resources", "hostnameOverride"});
// clang-format on

void WarnOfWhatIsNotModelled(const Field& spec) {
  if (const Field claims = spec["resourceClaims"]; !claims.Items().empty()) {
    claims.Warn("resourceClaims (DRA) are not modelled: pods are placed without the devices that they claim");
  }
}

// A line that is indented too far or too little can land where it is no unknown field, or where nothing is read.
void GuessAtMisplacedFields(const Field& spec) {
  for (const char* key : {"volumes", "securityContext", "imagePullSecrets", "hostAliases", "dnsConfig"}) {
    GuessAtSwallowedFields(spec[key]);
  }
  for (const char* list : {"initContainers", "containers"}) {
    for (const Field& container : spec[list].Items()) {
      for (const char* key : {"env", "envFrom", "volumeMounts", "securityContext", "lifecycle", "livenessProbe",
                              "readinessProbe", "startupProbe"}) {
        GuessAtSwallowedFields(container[key]);
      }
    }
  }
}

std::shared_ptr<const RuntimeClaim> ReadRuntimeClaim(const Field& field, bool live) {
  const std::string_view name = OptionalName(field, NameForm::kDnsSubdomain);
  if (name.empty()) return nullptr;
  return std::make_shared<const RuntimeClaim>(
      RuntimeClaim{.class_name = std::string(name), .admitted = live, .place = field.Locate()});
}

void ReadAffinity(const Field& field, bool live, PodTemplate& pod) {
  if (!field) return;
  field.DoubtKeysBut({"nodeAffinity", "podAffinity", "podAntiAffinity"});
  pod.node_affinity = ReadNodeAffinity(field["nodeAffinity"]);
  pod.affinity = ReadPodAffinity(field["podAffinity"], {&pod.labels, live});
  pod.anti_affinity = ReadPodAffinity(field["podAntiAffinity"], {&pod.labels, live});
}

std::vector<std::string> ReadGates(const Field& field) {
  std::vector<std::string> gates;
  for (const Field& item : field.Items()) {
    item.DoubtKeysBut({"name"});
    const std::string_view name = RequiredName(item, "name", NameForm::kQualified, "example.com/quota");
    if (std::ranges::find(gates, name) != gates.end()) item.Error("the pod has this gate twice", "keep one of the two");
    gates.emplace_back(name);
  }
  return gates;
}

void ReadPlacement(const Field& spec, bool live, PodDraft& draft) {
  PodTemplate& pod = *draft.pod;
  pod.node_selector = ReadLabels(spec["nodeSelector"]);
  ReadAffinity(spec["affinity"], live, pod);
  pod.spread = ReadSpreadConstraints(spec["topologySpreadConstraints"]);
  pod.tolerations = ReadTolerations(spec["tolerations"]);
  AddDefaultTolerations(pod.tolerations);

  pod.scheduling_gates = ReadGates(spec["schedulingGates"]);
  pod.node_name = OptionalName(spec["nodeName"], NameForm::kDnsSubdomain);
  if (!pod.node_name.empty() && !pod.scheduling_gates.empty()) {
    spec["nodeName"].Error("cannot be set while the pod has schedulingGates", "remove one or the other");
  }
  const Field scheduler = spec["schedulerName"];
  if (const std::string_view name = TextOrEmpty(scheduler); !name.empty() && name != kDefaultScheduler) {
    pod.scheduler_name = name;
    draft.scheduler_place = std::make_shared<const Location>(scheduler.Locate());
  }
}

PriorityClaim ReadPriority(const Field& spec, bool live) {
  PriorityClaim claim{.class_name = std::string(OptionalName(spec["priorityClassName"], NameForm::kDnsSubdomain)),
                      .value = ReadInt32(spec["priority"]),
                      .may_preempt = ReadPreemptionPolicy(spec["preemptionPolicy"]),
                      .is_dumped = spec.origin() == Origin::kDump};
  claim.trusted = live && claim.value;
  if (claim.trusted) return claim;
  if (!claim.class_name.empty()) {
    claim.place = std::make_shared<const Location>(spec["priorityClassName"].Locate());
  } else if (claim.value || claim.may_preempt) {
    claim.place = std::make_shared<const Location>(spec[claim.value ? "priority" : "preemptionPolicy"].Locate());
  }
  return claim;
}

void ReadLifecycle(const Field& spec, PodTemplate& pod) {
  if (const auto policy = StatedChoice(spec["restartPolicy"], {"Always", "OnFailure", "Never"})) {
    pod.restart_policy = static_cast<RestartPolicy>(*policy);
  }
  if (const auto seconds = spec["terminationGracePeriodSeconds"].Integer(kMinInt64, kMaxInt64)) {
    // An API server turns a negative period into one second.
    pod.grace_period = *seconds < 0 ? std::chrono::seconds{1} : FromSeconds(static_cast<double>(*seconds));
  }
  if (const auto seconds = spec["activeDeadlineSeconds"].Integer(1, kMaxInt32)) {
    pod.deadline = FromSeconds(static_cast<double>(*seconds));
  }
}

}  // namespace

std::optional<bool> ReadPreemptionPolicy(const Field& field) {
  const auto policy = field.Choice({"PreemptLowerPriority", "Never"});
  return policy ? std::optional{*policy == 0} : std::nullopt;
}

PodDraft ReadPodTemplate(const Field& holder, const TemplateContext& context) {
  const Field metadata = holder["metadata"];
  const Field spec = holder.Required("spec", "{containers: [{name: main, image: busybox}]}");
  const Field node_name = spec["nodeName"];
  PodDraft draft{.pod = std::make_shared<PodTemplate>(),
                 .namespace_name = context.namespace_name,
                 .place = node_name ? node_name.Locate() : spec.Locate()};
  PodTemplate& pod = *draft.pod;
  CheckMetadataKeys(metadata);
  pod.labels = ReadLabels(metadata["labels"]);
  for (const auto& [key, value] : context.added_labels) pod.labels.insert_or_assign(key, value);
  if (!spec.IsMap()) return draft;

  spec.DoubtKeysBut(kSpecKeys);
  if (spec.origin() != Origin::kDump) GuessAtMisplacedFields(spec);
  pod.is_admitted = context.live;
  pod.containers = ReadContainers(spec);
  ReadPodLevelResources(spec["resources"], pod);
  pod.overhead = ReadContainerResources(spec["overhead"]);
  ReadGpuFraction(metadata, pod);
  ReadPlacement(spec, context.live, draft);
  ReadPodVolumes(spec["volumes"], context.keep_manifest, draft);
  draft.priority = ReadPriority(spec, context.live);
  ReadLifecycle(spec, pod);
  pod.cuda = ReadCudaVersion(metadata);
  draft.runtime = ReadRuntimeClaim(spec["runtimeClassName"], context.live);
  draft.network = ReadNetworkUse(holder, context.namespace_name, pod);
  WarnOfWhatIsNotModelled(spec);
  if (context.keep_manifest) pod.manifest = KeptManifest(holder);
  return draft;
}

}  // namespace fakefleet
