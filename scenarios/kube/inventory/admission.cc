#include "scenarios/kube/inventory/admission.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "scenarios/kube/api/fields.h"

namespace fakefleet {

void AdmissionObjects::Mutate(PodDraft& draft, const Scenario& scenario) const {
  PodTemplate& pod = *draft.pod;
  if (pod.is_admitted) return;
  if (const NamespaceRules* rules = config_.RulesOf(draft.namespace_name)) {
    for (const LimitRange& range : rules->limit_ranges) ApplyDefaults(range, pod);
  }
  if (!scenario.tolerates_extended_resources) return;
  for (const Toleration& toleration : ExtendedResourceTolerations(pod)) AddIfAbsent(toleration, pod.tolerations);
}

std::shared_ptr<const AdmissionConfig> AdmissionObjects::Resolve(std::span<const Workload> workloads,
                                                                 Diagnostics& diagnostics) {
  if (config_.namespaces.empty()) return nullptr;
  if (is_replay_) reports_.clear();
  // The like pods of a dump share a job, and are mostly listed together.
  for (auto first = workloads.begin(); first != workloads.end() && !reports_.empty();) {
    const Workload& workload = *first;
    const auto last = std::find_if(first, workloads.end(), [&](const Workload& other) {
      return other.job != workload.job || other.history.finished != workload.history.finished;
    });
    const std::int64_t pods = last - std::exchange(first, last);
    if (!workload.job || workload.job->has_controller) continue;
    const auto reports = reports_.find(workload.job->namespace_name);
    const PodTemplate& pod = *workload.job->roles.front().pod;
    if (reports == reports_.end() || !pod.is_admitted) continue;
    for (Report& report : reports->second) {
      const NamespaceQuota& quota = config_.namespaces.at(reports->first).quotas[report.quota];
      if (!quota.Covers(pod)) continue;
      for (const auto& [key, amount] : quota.UseOf(pod)) {
        if (workload.history.finished && key != kPodObjects) continue;
        Amount& left = report.used[key];
        left = left / pods < amount ? Amount{} : left - amount * pods;
      }
    }
  }
  for (const auto& [namespace_name, reports] : reports_) {
    for (const Report& report : reports) {
      NamespaceQuota& quota = config_.namespaces.at(namespace_name).quotas[report.quota];
      std::vector<std::string> amounts;
      for (const auto& [key, amount] : report.used) {
        if (amount == Amount{} || !quota.hard.contains(key)) continue;
        quota.unseen.emplace(key, amount);
        amounts.push_back(fmt::format("{}={}", key, QuotaQuantity(key, amount)));
      }
      if (amounts.empty()) continue;
      diagnostics.Warn(report.place, fmt::format("ResourceQuota {}/{} reports {} as used by pods that the input lacks, "
                                                 "so that stays in use; add the pods, or remove its status",
                                                 namespace_name, quota.name, fmt::join(amounts, ",")));
    }
  }
  return std::make_shared<const AdmissionConfig>(std::move(config_));
}

}  // namespace fakefleet
