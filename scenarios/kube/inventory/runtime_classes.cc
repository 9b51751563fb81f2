#include "scenarios/kube/inventory/runtime_classes.h"

#include <fmt/format.h>

#include <vector>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/pods/containers.h"

namespace fakefleet {
namespace {

std::string JsonOrNull(const Field& field) { return field ? field.ToJson() : "null"; }

}  // namespace

void RuntimeClasses::Read(const Field& object, const std::string& name) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "handler", "overhead", "scheduling"});
  const Field overhead = object["overhead"];
  const Field scheduling = object["scheduling"];
  overhead.DoubtKeysBut({"podFixed"});
  scheduling.DoubtKeysBut({"nodeSelector", "tolerations"});
  classes_.insert_or_assign(
      name,
      Class{.handler = std::string(RequiredName(object, "handler", NameForm::kDnsLabel, "nvidia")),
            .overhead = ReadContainerResources(overhead["podFixed"]),
            .node_selector = ReadLabels(scheduling["nodeSelector"]),
            .tolerations = ReadTolerations(scheduling["tolerations"]),
            .manifest = fmt::format(R"({{"handler":{},"overhead":{},"scheduling":{}}})", JsonOrNull(object["handler"]),
                                    JsonOrNull(overhead), JsonOrNull(scheduling))});
}

void RuntimeClasses::Admit(PodDraft& draft, Diagnostics& diagnostics) const {
  if (!draft.runtime) return;
  const RuntimeClaim& claim = *draft.runtime;
  PodTemplate& pod = *draft.pod;
  const auto found = classes_.find(claim.class_name);
  pod.runtime_handler = found == classes_.end() ? claim.class_name : found->second.handler;
  if (claim.admitted) return;
  if (found == classes_.end()) {
    const std::string problem = fmt::format(
        "the input has no RuntimeClass {}, so its name stands as the handler, and it adds no overhead, selector or "
        "toleration",
        claim.class_name);
    const std::string fix = "add it, as from kubectl get runtimeclasses -o yaml";
    // NVIDIA's classes have only a handler of their own name.
    draft.priority.is_dumped || claim.class_name.starts_with("nvidia")
        ? diagnostics.Warn(claim.place, fmt::format("{}; {}", problem, fix))
        : diagnostics.Assume(claim.place, RunsJobs, problem, fix);
    return;
  }

  const Class& given = found->second;
  if (pod.overhead.empty()) pod.overhead = given.overhead;
  if (pod.overhead != given.overhead) {
    diagnostics.Doubt(claim.place, "an API server refuses a pod whose overhead is not that of its RuntimeClass",
                      "remove the pod's overhead");
  }
  for (const auto& [key, value] : given.node_selector) {
    const std::string& own = pod.node_selector.try_emplace(key, value).first->second;
    if (own == value) continue;
    diagnostics.Doubt(
        claim.place,
        fmt::format("an API server refuses a pod that selects {0}={1} while its RuntimeClass selects {0}={2}", key, own,
                    value),
        "remove the key from the pod's nodeSelector");
  }
  for (const Toleration& added : given.tolerations) AddIfAbsent(added, pod.tolerations);
}

std::map<std::string, std::string, std::less<>> RuntimeClasses::Manifests() const {
  std::map<std::string, std::string, std::less<>> manifests;
  for (const auto& [name, given] : classes_) manifests.emplace(name, given.manifest);
  return manifests;
}

}  // namespace fakefleet
