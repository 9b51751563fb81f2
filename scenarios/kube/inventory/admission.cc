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

// The API server admits pods by a quota's status, so that outranks the sum of the pods.
void AdmissionObjects::Reconcile(const Report& report, const std::string& namespace_name, Diagnostics& diagnostics) {
  NamespaceQuota& quota = config_.namespaces.at(namespace_name).quotas[report.quota];
  for (const auto& [key, used] : report.used) {
    const Amount sum = AmountOf(report.of_pods, key);
    if (used == sum || !quota.hard.contains(key)) continue;
    used > sum ? quota.unseen[key] = used - sum : quota.uncounted[key] = sum - used;
  }
  const auto warn = [&](const Resources& amounts, std::string_view consequence) {
    std::vector<std::string> list;
    for (const auto& [key, amount] : amounts) list.push_back(fmt::format("{}={}", key, QuotaQuantity(key, amount)));
    if (list.empty()) return;
    diagnostics.Warn(report.place, fmt::format("ResourceQuota {}/{} reports {} {}", namespace_name, quota.name,
                                               fmt::join(list, ","), consequence));
  };
  warn(quota.unseen, "as used by pods that the input lacks, so that stays in use; add the pods, or remove its status");
  warn(quota.uncounted,
       "less than its pods use, so that is free until one of them ends and the quota is counted again");
}

std::shared_ptr<const AdmissionConfig> AdmissionObjects::Resolve(std::span<const Workload> workloads,
                                                                 Diagnostics& diagnostics) {
  if (config_.namespaces.empty()) return nullptr;
  if (is_replay_) reports_.clear();
  // The like pods of a dump share a job, and are mostly listed together.
  for (auto first = workloads.begin(); first != workloads.end() && !reports_.empty();) {
    const Workload& workload = *first;
    const auto last = std::find_if(first, workloads.end(), [&](const Workload& other) {
      return other.job != workload.job || IsOnlyAnObject(other.history) != IsOnlyAnObject(workload.history);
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
        if (IsOnlyAnObject(workload.history) && key != kPodObjects) continue;
        Amount& sum = report.of_pods[key];
        sum += std::min(DumpedUse(amount), (kLargestAmount - sum) / pods) * pods;
      }
    }
  }
  for (const auto& [namespace_name, reports] : reports_) {
    for (const Report& report : reports) Reconcile(report, namespace_name, diagnostics);
  }
  return std::make_shared<const AdmissionConfig>(std::move(config_));
}

}  // namespace fakefleet
