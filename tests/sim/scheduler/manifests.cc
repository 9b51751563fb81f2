#include "tests/sim/scheduler/manifests.h"

#include "sim/explain.h"
#include "tests/sim/harness.h"

namespace fakefleet::manifests {
namespace {

std::string Pod(const std::string& metadata, const std::string& spec, const PodFields& fields) {
  return "apiVersion: v1\nkind: Pod\nmetadata: {" + metadata + ", namespace: " + fields.space + ", labels: {" +
         fields.labels + "}}\nspec: {containers: [{name: c, image: app, resources: {limits: {" + fields.requests +
         "}}, " + fields.container + "}], priority: " + std::to_string(fields.priority) + ", " + spec + fields.spec +
         "}\n";
}

}  // namespace

std::string Node(const std::string& name, const NodeFields& fields) {
  return "apiVersion: v1\nkind: Node\nmetadata: {name: " + name + ", labels: {kubernetes.io/hostname: " + name + ", " +
         fields.labels + "}}\nspec: {" + fields.spec + "}\nstatus: {allocatable: {" + fields.allocatable +
         "}, images: [" + fields.images + "]}\n---\n";
}

std::string Running(const std::string& name, const std::string& node, const PodFields& fields) {
  return Pod("name: '" + name + "'", "nodeName: " + node + ", ", fields) +
         "status: {phase: Running, startTime: '2025-01-01T00:0" + std::to_string(fields.started_minute) +
         ":00Z'}\n---\n";
}

std::string Incoming(const PodFields& fields) {
  return Pod("name: incoming, annotations: {fakefleet/submit-at: 1m}", "", fields) + "---\n";
}

std::string Profiles(const std::string& list) {
  return "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\nprofiles: [" + list +
         "]\n---\n";
}

std::string PluginArgs(const std::string& plugin, const std::string& args) {
  return Profiles("{pluginConfig: [{name: " + plugin + ", args: {" + args + "}}]}");
}

std::string RequiredNodes(const std::string& terms) {
  return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms +
         "]}}}";
}

std::string RequiredPods(const std::string& kind, const std::string& terms) {
  return "affinity: {" + kind + ": {requiredDuringSchedulingIgnoredDuringExecution: [" + terms + "]}}";
}

std::string Spread(const std::string& key, const std::string& when, const std::string& more) {
  return "topologySpreadConstraints: [{labelSelector: {matchLabels: {app: x}}, topologyKey: " + key +
         ", whenUnsatisfiable: " + when + ", " + more + "}]";
}

std::string NearX(const std::string& more) {
  return "{labelSelector: {matchLabels: {app: x}}, topologyKey: zone, " + more + "}";
}

Attempt Decide(const std::string& yaml) {
  return ExplainPod(ScenarioOf(yaml), "default/incoming", WhichAttempt::kFirst, {.verify = true})
      .attempt.value_or(Attempt{.message = "the scheduler never tried"});
}

}  // namespace fakefleet::manifests
