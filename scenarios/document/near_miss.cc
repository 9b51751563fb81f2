#include "scenarios/document/near_miss.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "models/core/ascii.h"
#include "models/core/nearest.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// Fields that bear on placement and mean the same wherever they turn up. Names are parted by spaces.
struct FieldPlace {
  std::string_view fields, place;
};

constexpr auto kFieldPlaces = std::to_array<FieldPlace>({
    {"containers initContainers nodeSelector nodeName affinity tolerations topologySpreadConstraints schedulerName "
     "schedulingGates priorityClassName priority preemptionPolicy runtimeClassName overhead hostNetwork restartPolicy "
     "terminationGracePeriodSeconds resourceClaims",
     "in the pod's spec"},
    {"resources", "in a container"},
    {"limits requests", "under a container's resources"},
    {"cpu memory gpu gpus", "under a container's resources.limits, by the resource's name"},
    {"hostPort", "in a container's ports"},
    {"nodeAffinity podAffinity podAntiAffinity", "under the pod's affinity"},
    {"requiredDuringSchedulingIgnoredDuringExecution preferredDuringSchedulingIgnoredDuringExecution",
     "under nodeAffinity, podAffinity or podAntiAffinity"},
    {"nodeSelectorTerms", "under nodeAffinity's requiredDuringSchedulingIgnoredDuringExecution"},
    {"matchLabels matchExpressions matchFields", "in a selector"},
    {"labelSelector topologyKey", "in an affinity term or a spread constraint"},
    {"labels namespace", "under metadata"},
    {"replicas parallelism completions suspend backoffLimit activeDeadlineSeconds template", "in the workload's spec"},
    {"schedulingPolicy cleanPodPolicy", "under runPolicy"},
    {"minAvailable minMember minResources queue", "with the other settings of the gang"},
    {"maxUnavailable", "in a PodDisruptionBudget's spec, or under a rollingUpdate"},
    {"tolerationSeconds", "in a toleration"},
    {"taints unschedulable", "in a Node's spec"},
    {"allocatable capacity", "in a Node's status"},
    {"nominalQuota borrowingLimit lendingLimit", "in a flavor's resources"},
    {"cohort cohortName resourceGroups preemption", "in a ClusterQueue's spec"},
    {"nodeLabels nodeTaints", "in a ResourceFlavor's spec"},
    {"profiles", "at the top of the scheduler's configuration"},
    {"pluginConfig", "in a scheduler profile"},
    {"scoringStrategy", "under a plugin's args"},
    {"globalDefault", "at the top of a PriorityClass"},
    {"spec", "beside metadata, in an object that has one"},
});

// Known fields that the answer does not depend on. Any other is taken to matter.
constexpr std::string_view kIrrelevantFields =
    "annotations uid resourceVersion generation finalizers managedFields selfLink description "
    "command args env envFrom ports volumeMounts volumeDevices imagePullPolicy imagePullSecrets workingDir "
    "terminationMessagePath terminationMessagePolicy securityContext resizePolicy livenessProbe readinessProbe "
    "startupProbe lifecycle stdin stdinOnce tty dnsPolicy dnsConfig enableServiceLinks serviceAccount "
    "serviceAccountName automountServiceAccountToken ephemeralContainers hostPID hostIPC hostUsers hostAliases "
    "shareProcessNamespace hostname hostnameOverride subdomain setHostnameAsFQDN readinessGates os "
    "strategy updateStrategy minReadySeconds revisionHistoryLimit progressDeadlineSeconds serviceName network "
    "mountOptions parameters allowVolumeExpansion readOnly persistentVolumeClaimRetentionPolicy "
    "ttlSecondsAfterFinished sshAuthMountPath nprocPerNode "
    "podCIDR podCIDRs providerID addresses conditions daemonEndpoints nodeInfo "
    "clusterIP clusterIPs externalIPs externalName externalTrafficPolicy internalTrafficPolicy sessionAffinity "
    "loadBalancerIP loadBalancerClass loadBalancerSourceRanges publishNotReadyAddresses ipFamilies ipFamilyPolicy "
    "leaderElection kubeconfig contentType acceptContentTypes enableProfiling enableContentionProfiling";

// Each is a key, or the start of several.
constexpr auto kPlacementAnnotations = std::to_array<std::string_view>(
    {"fakefleet/", "gpu-fraction", "gpu-memory", "alibabacloud.com/gpu-", "gas-", "k8s.v1.cni.cncf.io/networks",
     "scheduling.k8s.io/group-name", "scheduling.volcano.sh/group-name", "scheduling.volcano.sh/queue-name",
     "volcano.sh/preemptable", "kueue.x-k8s.io/podset-"});

template <typename Predicate>
std::optional<std::string_view> FindWord(std::string_view words, Predicate is_wanted) {
  while (!words.empty()) {
    const std::string_view word = ascii::TakeUntil(words, ' ');
    if (is_wanted(word)) return word;
  }
  return std::nullopt;
}

bool IsIrrelevant(std::string_view field) {
  return FindWord(kIrrelevantFields, [field](std::string_view word) { return word == field; }).has_value();
}

bool IsEmpty(const Field& field) {
  return !field || (field.IsMap() && field.Entries().empty()) || (field.IsList() && field.Items().empty());
}

std::vector<Field> MembersOf(const Field& field) {
  if (field.IsMap()) return field.Entries();
  return field.IsList() ? field.Items() : std::vector<Field>{};
}

template <typename Predicate>
std::optional<std::string> FindPlace(Predicate is_meant) {
  for (const FieldPlace& place : kFieldPlaces) {
    if (const auto field = FindWord(place.fields, is_meant)) return fmt::format("{} belongs {}", *field, place.place);
  }
  return std::nullopt;
}

// Against so many names, only the slightest slip counts.
std::optional<std::string> PlaceOf(std::string_view key) {
  constexpr std::size_t kShortestWithSlip = 6;
  if (IsPlacementAnnotation(key)) return fmt::format("{} belongs under metadata.annotations", key);
  return FindPlace(
      [key](std::string_view word) { return IsWithinSlips(key, word, word.size() < kShortestWithSlip ? 0 : 1); });
}

// The known field that `key` misspells or cuts short. A looser likeness would catch fields of newer versions.
std::optional<std::string> MeantBy(std::string_view key, std::span<const std::string_view> known) {
  constexpr std::size_t kMostSlips = 2;
  const std::optional<std::string> nearest = Nearest(key, known);
  if (!nearest) return std::nullopt;
  std::string written = ascii::Lowercase(key);
  std::erase_if(written, [](char c) { return c == '_' || c == '-'; });
  const std::string meant = ascii::Lowercase(*nearest);
  const bool is_near =
      IsWithinSlips(written, meant, kMostSlips) || meant.starts_with(written) || written.starts_with(meant);
  return is_near ? nearest : std::nullopt;
}

std::optional<std::string> PlaceOfAnyIn(const Field& field) {
  for (const Field& member : MembersOf(field)) {
    if (IsEmpty(member)) continue;
    if (auto place = PlaceOf(member.Key())) return place;
    if (auto place = PlaceOfAnyIn(member)) return place;
  }
  return std::nullopt;
}

// The known field above `entry`, if it was left empty because what it should hold is not indented.
std::optional<std::string_view> EmptiedField(const Field& entry, const Field& map,
                                             std::span<const std::string_view> known) {
  std::optional<std::string_view> emptied;
  for (const Field& sibling : map.Entries()) {
    if (sibling.Key() == entry.Key()) break;
    if (std::ranges::find(known, sibling.Key()) == known.end()) continue;
    const bool counts = !sibling && !IsIrrelevant(sibling.Key()) && sibling.Key() != "creationTimestamp";
    emptied = counts ? std::optional(sibling.Key()) : std::nullopt;
  }
  return emptied;
}

}  // namespace

std::optional<std::string> AdviceOnNearMiss(const Field& entry, const Field& map,
                                            std::span<const std::string_view> known) {
  if (IsEmpty(entry)) return std::nullopt;
  const std::string_view key = entry.Key();
  const std::optional<std::string> meant = IsIrrelevant(key) ? std::string(key) : MeantBy(key, known);
  if (meant && !IsIrrelevant(*meant)) return fmt::format("did you mean {}?", Quote(*meant));
  if (auto place = PlaceOf(key)) return place;
  if (const auto emptied = meant ? std::nullopt : EmptiedField(entry, map, known)) {
    return fmt::format("indent it under {}", *emptied);
  }
  if (key.find('/') != std::string_view::npos) return "a resource belongs under limits, and a label under labels";
  std::optional<std::string> place = PlaceOfAnyIn(entry);
  if (place && meant && *meant != key) return fmt::format("did you mean {}?", Quote(*meant));
  return place;
}

void GuessAtSwallowedFields(const Field& unread) {
  for (const Field& member : MembersOf(unread)) {
    if (unread.IsList()) {
      GuessAtSwallowedFields(member);
      continue;
    }
    // Every variable and mount of every written pod comes this way, so no slips are looked for.
    auto place = FindPlace([key = member.Key()](std::string_view word) { return word == key; });
    if (place && !IsEmpty(member)) {
      member.Guess(fmt::format("unknown field {}, which is left out", Quote(member.Key())), std::move(*place));
    }
  }
}

bool IsPlacementAnnotation(std::string_view key) {
  return std::ranges::any_of(kPlacementAnnotations, [key](std::string_view start) { return key.starts_with(start); });
}

}  // namespace fakefleet
