
#include <fmt/format.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <unordered_map>
#include <utility>

#include "models/kube/storage.h"
#include "reports/render/admitted.h"
#include "reports/render/claims.h"
#include "reports/render/classes.h"
#include "reports/render/controllers.h"
#include "reports/render/objects.h"
#include "reports/render/render.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;

constexpr const char* kSubmitAt = "fakefleet/submit-at";
constexpr const char* kDuration = "fakefleet/duration";
constexpr auto kRestartPolicies = std::to_array({"Always", "OnFailure", "Never"});

Json NodeObject(const NodeSnapshot& snapshot) {
  const NodeTemplate& node = snapshot.node;
  Json object = Object("Node", snapshot.name, node.labels);
  if (node.unschedulable) object["spec"]["unschedulable"] = true;
  for (const Taint& taint : node.taints) {
    Json& entry = object["spec"]["taints"].emplace_back(Json{{"key", taint.key}, {"effect", Name(taint.effect)}});
    if (!taint.value.empty()) entry["value"] = taint.value;
  }
  Json& status = object["status"];
  status["capacity"] = Quantities(node.capacity.empty() ? node.allocatable : node.capacity);
  status["allocatable"] = Quantities(node.allocatable);
  for (const auto& [image, bytes] : node.image_bytes) {
    status["images"].push_back(Json{{"names", Json::array({image})}, {"sizeBytes", bytes}});
  }
  return object;
}

Json PriorityClassObject(const std::string& name, PodPriority priority) {
  Json object = Object("PriorityClass", name);
  object["apiVersion"] = "scheduling.k8s.io/v1";
  object["value"] = priority.value;
  if (!priority.may_preempt) object["preemptionPolicy"] = "Never";
  return object;
}

Json BudgetObject(const DisruptionBudget& budget) {
  Json object = Object("PodDisruptionBudget", budget.name);
  object["apiVersion"] = "policy/v1";
  object["metadata"]["namespace"] = budget.namespace_name;
  object["spec"] = Json::parse(budget.spec_json);
  return object;
}

// What all pods of a template share. Of the metadata it keeps labels and annotations: the rest is the server's.
Json PodPrototype(const PodTemplate& pod, NeededPriorityClasses& classes) {
  Json written = Json::parse(pod.manifest);
  Json object = Object("Pod", "", pod.labels);
  if (Json& annotations = written["metadata"]["annotations"]; annotations.is_object()) {
    for (const char* key : {kSubmitAt, kDuration, "kubectl.kubernetes.io/last-applied-configuration"}) {
      annotations.erase(key);
    }
    if (!annotations.empty()) object["metadata"]["annotations"] = std::move(annotations);
  }
  Json& spec = object["spec"] = std::move(written["spec"]);
  // A controller may have replaced what the template says.
  if (pod.restart_policy != RestartPolicy::kAlways || spec.contains("restartPolicy")) {
    spec["restartPolicy"] = kRestartPolicies.at(static_cast<std::size_t>(pod.restart_policy));
  }
  if (pod.scheduler_name != kDefaultScheduler) spec["schedulerName"] = pod.scheduler_name;
  const Json stated = spec["priorityClassName"];
  for (const char* key : {"priorityClassName", "priority", "preemptionPolicy", "ephemeralContainers"}) spec.erase(key);
  const std::string name = classes.ClassFor(stated.is_string() ? stated.get<std::string>() : "",
                                            {.value = pod.priority, .may_preempt = pod.may_preempt});
  if (!name.empty()) spec["priorityClassName"] = name;
  return object;
}

// To the tick, where FormatDuration would round.
std::string ExactTime(Duration span) {
  std::string text = fmt::format("{}.{:06}", span.count() / 1'000'000, span.count() % 1'000'000);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text + 's';
}

void AddStatus(const PodStatus& status, Json& pod) {
  pod["status"]["phase"] = Name(status.phase);
  if (!status.node.empty()) pod["spec"]["nodeName"] = status.node;
  if (status.reason.empty() && status.message.empty()) return;
  const bool unscheduled = status.phase == PodPhase::kPending && status.node.empty();
  Json& cause = unscheduled
                    ? pod["status"]["conditions"].emplace_back(Json{{"type", "PodScheduled"}, {"status", "False"}})
                    : pod["status"];
  if (!status.reason.empty()) cause["reason"] = status.reason;
  if (!status.message.empty()) cause["message"] = status.message;
}

Json PodObject(Json object, const PodSnapshot& pod) {
  Json& metadata = object["metadata"];
  metadata["name"] = pod.name;
  metadata["namespace"] = pod.namespace_name;
  if (pod.submitted != SimTime{}) metadata["annotations"][kSubmitAt] = ExactTime(pod.submitted.since_start);
  if (pod.duration != kForever) metadata["annotations"][kDuration] = ExactTime(pod.duration);
  AddControllersVolumes(pod, object["spec"]);
  if (pod.status) AddStatus(*pod.status, object);
  return object;
}

// Every namespace that has labels, or that a pod needs and a new cluster lacks.
std::map<std::string, Labels, std::less<>> Namespaces(const Scenario& scenario, const Snapshot& snapshot) {
  auto namespaces = scenario.namespace_labels;
  const auto need = [&namespaces](const std::string& name) {
    if (name == "default" || name == "kube-system" || namespaces.contains(name)) return;
    namespaces.emplace(name, Labels{{std::string(kNamespaceNameLabel), name}});
  };
  for (const PodSnapshot& pod : snapshot.pods) need(pod.namespace_name);
  for (const JobSnapshot& job : snapshot.jobs) need(job.job->namespace_name);
  for (const DisruptionBudget& budget : scenario.budgets) need(budget.namespace_name);
  if (scenario.storage) {
    for (const std::string& name : scenario.storage->namespaces) need(name);
  }
  return namespaces;
}

}  // namespace

void WriteManifests(const Scenario& scenario, const Snapshot& snapshot, ListFormat format, std::ostream& out) {
  NeededPriorityClasses classes;
  NeededRuntimeClasses runtime_classes;
  std::unordered_map<const PodTemplate*, Json> prototypes;
  for (const PodSnapshot& pod : snapshot.pods) {
    if (prototypes.contains(pod.pod.get())) continue;
    Json& prototype = prototypes[pod.pod.get()] = PodPrototype(*pod.pod, classes);
    AddWhatAdmissionAdds(scenario, pod, prototype["spec"]);
    AdmitToRuntimeClass(scenario, prototype["spec"], runtime_classes);
  }

  ListWriter list(out, format);
  for (const auto& [name, labels] : Namespaces(scenario, snapshot)) list.Add(Object("Namespace", name, labels));
  for (const auto& [name, priority] : classes.needed()) list.Add(PriorityClassObject(name, priority));
  for (const auto& [name, object] : runtime_classes) list.Add(object);
  for (const DisruptionBudget& budget : scenario.budgets) list.Add(BudgetObject(budget));
  for (const NodeSnapshot& node : snapshot.nodes) list.Add(NodeObject(node));
  AddStorageObjects(scenario, snapshot, list);
  Controllers controllers(scenario);
  for (const JobSnapshot& job : snapshot.jobs) controllers.AddObjects(job, list);
  for (const PodSnapshot& pod : snapshot.pods) {
    Json object = PodObject(prototypes.at(pod.pod.get()), pod);
    controllers.Complete(pod, object);
    list.Add(object);
  }
  list.Finish();
}

}  // namespace fakefleet
