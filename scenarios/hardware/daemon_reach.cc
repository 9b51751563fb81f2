#include "scenarios/hardware/daemon_reach.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "models/kube/constraints.h"
#include "models/kube/resources.h"
#include "models/scenario/scenario.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/kube/pods/constraints.h"

namespace fakefleet {
namespace {

bool HasPoolWithDevices(const Scenario& scenario) {
  return std::ranges::any_of(scenario.node_groups, [](const NodeGroup& group) {
    return group.hardware && (group.hardware->nvidia || group.hardware->intel || !group.hardware->nics.empty());
  });
}

void AssumeAnyHost(const Field& where) {
  AssumeOfPools(where, "a pool's nodes all run the same software, so the host's name is left out of this choice",
                "select the nodes by a label of their pool");
}

}  // namespace

DaemonReach ReadDaemonReach(const Field& node_selector, const Field& tolerations) {
  DaemonReach reach{.node_selector = ReadLabels(node_selector), .tolerations = ReadTolerations(tolerations)};
  if (reach.node_selector.erase(std::string(kHostnameLabel)) > 0) AssumeAnyHost(node_selector);
  return reach;
}

DaemonReach ReadDaemonReach(const Field& pod_spec) {
  DaemonReach reach = ReadDaemonReach(pod_spec["nodeSelector"], pod_spec["tolerations"]);
  reach.affinity = ReadDaemonAffinity(pod_spec["affinity"]["nodeAffinity"]);
  if (pod_spec["hostNetwork"].Boolean().value_or(false)) PutOnHostNetwork(reach);
  return reach;
}

std::vector<NodeSelectorTerm> ReadDaemonAffinity(const Field& node_affinity) {
  std::vector<NodeSelectorTerm> terms = ReadNodeAffinity(node_affinity).required;
  for (NodeSelectorTerm& term : terms) {
    const auto is_of_host = [](const Requirement& each) { return each.key == kHostnameLabel; };
    if (std::erase_if(term.expressions, is_of_host) > 0 || !term.fields.empty()) AssumeAnyHost(node_affinity);
  }
  return terms;
}

Toleration OfGpuTaint() {
  return {.key = std::string(kNvidiaGpu), .any_value = true, .effect = TaintEffect::kNoSchedule};
}

void PutOnHostNetwork(DaemonReach& reach) {
  std::ranges::move(DaemonTolerations(/*host_network=*/true), std::back_inserter(reach.tolerations));
}

void AssumeOfPools(const Field& where, std::string problem, std::string fix) {
  where.diagnostics().Assume(where.Locate(), HasPoolWithDevices, std::move(problem), std::move(fix));
}

}  // namespace fakefleet
