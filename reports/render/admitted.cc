#include "reports/render/admitted.h"

#include <algorithm>

#include "models/scenario/admission_config.h"

namespace fakefleet {
namespace {

void AddDefaults(const LimitRange& range, const RequestsAndLimits& stated, nlohmann::json& container) {
  for (const auto& given : range.default_requests) {
    const std::string& name = given.first;
    for (const auto& [key, amounts] : {std::pair("requests", &stated.requests), std::pair("limits", &stated.limits)}) {
      if (amounts->contains(name)) container["resources"][key].emplace(name, FormatQuantity(name, amounts->at(name)));
    }
  }
}

}  // namespace

void AddWhatAdmissionAdds(const Scenario& scenario, const PodSnapshot& pod, nlohmann::json& spec) {
  if (pod.pod->is_admitted) return;
  if (const NamespaceRules* rules = scenario.admission ? scenario.admission->RulesOf(pod.namespace_name) : nullptr) {
    for (const Container& container : pod.pod->containers) {
      for (nlohmann::json& written : spec[container.kind == ContainerKind::kApp ? "containers" : "initContainers"]) {
        if (written.value("name", "") != container.name) continue;
        for (const LimitRange& range : rules->limit_ranges) AddDefaults(range, StatedBy(container, *pod.pod), written);
      }
    }
  }
  if (!scenario.tolerates_extended_resources) return;
  for (const Toleration& toleration : ExtendedResourceTolerations(*pod.pod)) {
    const nlohmann::json added{{"key", toleration.key}, {"operator", "Exists"}, {"effect", "NoSchedule"}};
    nlohmann::json& own = spec["tolerations"];
    if (std::find(own.begin(), own.end(), added) == own.end()) own.push_back(added);
  }
}

}  // namespace fakefleet
