#include "scenarios/kube/inventory/services.h"

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/selectors.h"

namespace fakefleet {

void Services::Read(const Field& object) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"selector",
                     "ports",
                     "type",
                     "clusterIP",
                     "clusterIPs",
                     "externalIPs",
                     "sessionAffinity",
                     "loadBalancerIP",
                     "loadBalancerSourceRanges",
                     "externalName",
                     "externalTrafficPolicy",
                     "healthCheckNodePort",
                     "publishNotReadyAddresses",
                     "sessionAffinityConfig",
                     "ipFamilies",
                     "ipFamilyPolicy",
                     "allocateLoadBalancerNodePorts",
                     "loadBalancerClass",
                     "internalTrafficPolicy",
                     "trafficDistribution"});
  const Labels selector = ReadLabels(spec["selector"]);
  if (selector.empty()) return;
  selectors_[ReadNamespace(object["metadata"])][selector.begin()->second].push_back(SelectorOf(selector));
}

void Services::AddSiblings(std::string_view namespace_name, PodTemplate& pod) const {
  const auto in_namespace = selectors_.find(namespace_name);
  if (in_namespace == selectors_.end()) return;
  for (const auto& [key, value] : pod.labels) {
    const auto candidates = in_namespace->second.find(value);
    if (candidates == in_namespace->second.end()) continue;
    for (const LabelSelector& selector : candidates->second) {
      if (!selector.Matches(pod.labels)) continue;
      LabelSelector& siblings = pod.siblings ? *pod.siblings : pod.siblings.emplace();
      for (const Requirement& requirement : selector.requirements) AddIfAbsent(requirement, siblings.requirements);
    }
  }
}

}  // namespace fakefleet
