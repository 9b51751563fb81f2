#include "models/scenario/name_labels.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace fakefleet {
namespace {

constexpr auto kControllersNameKeys = std::to_array<std::string_view>(
    {"job-name", "batch.kubernetes.io/job-name", "jobset.sigs.k8s.io/jobset-name", "training.kubeflow.org/job-name",
     "mpi-job-name", "mpi_job_name", "volcano.sh/job-name"});
// Operators' labels name roles, queues and groups, which may happen to be called what the workload is.
constexpr auto kOperatorsKeyParts = std::to_array<std::string_view>(
    {"kubeflow.org/", "x-k8s.io/", "sigs.k8s.io/", "volcano.sh/", "mpi-job-role", "mpi_role_type"});

bool IsControllersNameKey(std::string_view key) { return std::ranges::count(kControllersNameKeys, key) > 0; }

bool IsOperatorsKey(std::string_view key) {
  return std::ranges::any_of(kOperatorsKeyParts, [key](auto part) { return key.find(part) != std::string_view::npos; });
}

// `Template` is a PodTemplate, const or not.
template <typename Template, typename Visit>
void ForEachRequirement(Template& pod, Visit visit) {
  const auto enter = [&](auto& selector) {
    if (selector) std::ranges::for_each(selector->requirements, visit);
  };
  for (auto* affinity : {&pod.affinity, &pod.anti_affinity}) {
    for (auto& term : affinity->required) enter(term.selector);
    for (auto& term : affinity->preferred) enter(term.selector);
  }
  for (auto& constraint : pod.spread) enter(constraint.selector);
  enter(pod.siblings);
}

template <typename Visit>
void ForEachPodTemplate(const Workload& workload, Visit visit) {
  for (const Role& role : workload.job->roles) visit(*role.pod);
  for (const JobVariant& variant : workload.mix) {
    for (const Role& role : variant.job->roles) visit(*role.pod);
  }
}

std::set<Label> LabelsSelectedBy(const Workload& workload) {
  std::set<Label> selected;
  ForEachPodTemplate(workload, [&](const PodTemplate& pod) {
    ForEachRequirement(pod, [&](const Requirement& requirement) {
      for (const std::string& value : requirement.values) selected.emplace(requirement.key, value);
    });
    for (const SpreadConstraint& constraint : pod.spread) {
      for (const std::string& key : constraint.match_label_keys) {
        if (const auto value = FindLabel(pod.labels, key)) selected.emplace(key, *value);
      }
    }
  });
  return selected;
}

bool HasSeveralPods(const JobTemplate& job) { return job.is_per_node() || job.pods_at_once() > 1; }

// As far as the workload alone tells.
std::set<Label> CandidatesOf(const Workload& workload) {
  const std::set<Label> selected = LabelsSelectedBy(workload);
  std::set<Label> found;
  ForEachPodTemplate(workload, [&](const PodTemplate& pod) {
    for (const auto& [key, value] : pod.labels) {
      if (value != workload.name && (value != workload.manifest_name || value.empty())) continue;
      if (IsControllersNameKey(key)) {
        found.emplace(key, value);
        // The controller's label has the workload's name, where a selector was written for the manifest's.
        if (selected.contains({key, workload.manifest_name})) found.emplace(key, workload.manifest_name);
      } else if (selected.contains({key, value}) && !IsOperatorsKey(key) && HasSeveralPods(*workload.job)) {
        found.emplace(key, value);
      }
    }
  });
  return found;
}

}  // namespace

std::map<const Workload*, NameLabels> FindNameLabels(const Scenario& scenario) {
  std::map<const Workload*, NameLabels> found;
  std::map<Label, bool> is_shared;  // Of the candidates that no controller adds.
  for (const Workload& workload : scenario.workloads) {
    const bool are_bare_pods = !workload.job->has_controller && workload.mix.empty();
    if (!workload.copies || are_bare_pods) continue;
    std::set<Label> labels = CandidatesOf(workload);
    for (const Label& label : labels) {
      if (!IsControllersNameKey(label.first)) is_shared.try_emplace(label);
    }
    if (!labels.empty()) found[&workload].labels = std::move(labels);
  }
  if (found.empty()) return found;

  std::set<Label> selected;
  for (const Workload& workload : scenario.workloads) {
    const auto own = found.find(&workload);
    const auto note_use = [&](const Label& label) {
      const auto candidate = is_shared.find(label);
      if (candidate == is_shared.end()) return;
      candidate->second |= own == found.end() || !own->second.labels.contains(label);
    };
    std::set<Label> selected_here = LabelsSelectedBy(workload);
    if (!is_shared.empty()) {
      std::ranges::for_each(selected_here, note_use);
      ForEachPodTemplate(workload, [&](const PodTemplate& pod) { std::ranges::for_each(pod.labels, note_use); });
    }
    selected.merge(selected_here);
  }
  for (auto& [workload, names] : found) {
    std::erase_if(names.labels, [&](const Label& label) { return is_shared.contains(label) && is_shared.at(label); });
    const std::string prefix = workload->name + '-';
    for (const Label& label : names.labels) {
      for (auto asked = selected.lower_bound({label.first, prefix});
           asked != selected.end() && asked->first == label.first && asked->second.starts_with(prefix); ++asked) {
        names.asked_for.insert(asked->second);
      }
      names.are_selected |= selected.contains(label) || !names.asked_for.empty();
    }
  }
  return found;
}

PodTemplate WithName(PodTemplate pod, const std::set<Label>& labels, const std::string& name) {
  for (auto& [key, value] : pod.labels) {
    if (labels.contains({key, value})) value = name;
  }
  ForEachRequirement(pod, [&](Requirement& requirement) {
    for (std::string& value : requirement.values) {
      if (labels.contains({requirement.key, value})) value = name;
    }
  });
  return pod;
}

}  // namespace fakefleet
