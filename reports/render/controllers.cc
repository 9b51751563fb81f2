#include "reports/render/controllers.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "reports/render/objects.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;

constexpr const char* kKubeflowJobLabel = "training.kubeflow.org/job-name";
constexpr std::size_t kLongestLabelValue = 63;

std::string Hostfile(const std::string& name, const JobTemplate& job, const MpiHostfile& format) {
  constexpr std::string_view kPlaceholder = "{job}";
  std::string line_end = format.line_end + '\n';
  if (const auto at = line_end.find(kPlaceholder); at != std::string::npos)
    line_end.replace(at, kPlaceholder.size(), name);
  std::string text;
  for (const Role& role : job.roles) {
    if (!role.is_launcher) {
      for (std::uint32_t i = 0; i < role.replicas; ++i)
        text += fmt::format("{}{}-{}{}", name, role.suffix, i, line_end);
    } else if (format.launcher_is_host) {
      text.insert(0, fmt::format("{}{}{}", name, role.suffix, line_end));
    }
  }
  return text;
}

Json PodGroup(const std::string& name, const JobTemplate& job) {
  Json object = Object("PodGroup", name);
  object["apiVersion"] = "scheduling.x-k8s.io/v1alpha1";
  object["metadata"]["namespace"] = job.namespace_name;
  Json& spec = object["spec"];
  spec["minMember"] = std::max(job.gang.min_members.value_or(job.group_size()), 1U);
  if (!job.gang.min_resources.empty()) spec["minResources"] = Quantities(job.gang.min_resources);
  if (job.gang.permit_timeout) {
    spec["scheduleTimeoutSeconds"] = std::chrono::ceil<std::chrono::seconds>(*job.gang.permit_timeout).count();
  }
  return object;
}

// The node's name takes the place of the fields of each term, so the template's own rules still hold.
void PinTo(const std::string& node, Json& spec) {
  Json& terms = spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"];
  if (terms.empty()) terms = Json::array({Json::object()});
  for (Json& term : terms) {
    term["matchFields"] =
        Json::array({{{"key", "metadata.name"}, {"operator", "In"}, {"values", Json::array({node})}}});
  }
}

void NameLabelMap(const std::set<Label>& labels, const std::string& name, Json& map) {
  for (const auto& [key, value] : labels) {
    if (const auto found = map.find(key); found != map.end() && *found == value) *found = name;
  }
}

// In every label selector within `rules`.
void NameSelectors(const std::set<Label>& labels, const std::string& name, Json& rules) {
  if (!rules.is_structured()) return;
  for (Json& part : rules) NameSelectors(labels, name, part);
  const auto selector = rules.find("labelSelector");
  if (selector == rules.end()) return;
  if (selector->contains("matchLabels")) NameLabelMap(labels, name, selector->at("matchLabels"));
  if (!selector->contains("matchExpressions")) return;
  for (Json& expression : selector->at("matchExpressions")) {
    if (!expression.contains("values")) continue;
    for (const auto& [key, value] : labels) {
      Json& values = expression["values"];
      if (expression["key"] == key) std::replace(values.begin(), values.end(), Json(value), Json(name));
    }
  }
}

void NameCopy(const std::set<Label>& labels, const std::string& name, Json& object) {
  if (object["metadata"].contains("labels")) NameLabelMap(labels, name, object["metadata"]["labels"]);
  for (const char* rules : {"affinity", "topologySpreadConstraints"}) {
    if (object["spec"].contains(rules)) NameSelectors(labels, name, object["spec"][rules]);
  }
}

}  // namespace

Controllers::Controllers(const Scenario& scenario) : names_(FindNameLabels(scenario)) {
  for (const Workload& workload : scenario.workloads) {
    Note(workload, *workload.job);
    for (const JobVariant& variant : workload.mix) Note(workload, *variant.job);
  }
}

void Controllers::Note(const Workload& workload, const JobTemplate& job) {
  if (!job.has_controller) return;
  for (const Role& role : job.roles) {
    owners_.emplace(role.pod.get(), Owner{.workload = &workload, .job = &job, .role = &role});
  }
}

void Controllers::AddObjects(const JobSnapshot& job, ListWriter& list) {
  const JobTemplate& rules = *job.job;
  if (!rules.hostfile) return;
  Json config = Object("ConfigMap", job.name + "-config");
  config["metadata"]["namespace"] = rules.namespace_name;
  config["data"]["hostfile"] = Hostfile(job.name, rules, *rules.hostfile);
  list.Add(config);
  const std::string& group = rules.gang.group.empty() ? job.name : rules.gang.group;
  if (pod_groups_.emplace(rules.namespace_name, group).second) list.Add(PodGroup(group, rules));
}

void Controllers::Complete(const PodSnapshot& pod, Json& object) const {
  if (!pod.only_node.empty()) PinTo(pod.only_node, object["spec"]);
  const auto owner = owners_.find(pod.pod.get());
  if (owner == owners_.end() || pod.job.size() > kLongestLabelValue) return;
  const auto [workload, job, role] = owner->second;
  if (const auto names = names_.find(workload); names != names_.end()) NameCopy(names->second.labels, pod.job, object);
  if (!job->runs_to_completion()) return;

  const bool launcher_is_host = job->hostfile && job->hostfile->launcher_is_host;
  // The training operator numbers the pods of every kind but MPIJob.
  const bool is_numbered = FindLabel(pod.pod->labels, "training.kubeflow.org/operator-name") != "mpijob-controller";
  if (pod.pod->labels.contains(kKubeflowJobLabel) && is_numbered && (!role->is_launcher || launcher_is_host)) {
    const std::uint32_t index = role->is_launcher ? 0 : pod.replica + (launcher_is_host ? 1 : 0);
    object["metadata"]["labels"]["training.kubeflow.org/replica-index"] = std::to_string(index);
  }
  if (job->hostfile && job->gang.group.empty() && pod_groups_.contains({pod.namespace_name, pod.job})) {
    object["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] = pod.job;
  }
}

}  // namespace fakefleet
