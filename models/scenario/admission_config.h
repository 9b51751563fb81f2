#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models/kube/limit_range.h"
#include "models/kube/namespace_quota.h"
#include "models/scenario/workload.h"

namespace fakefleet {

// What the API server holds a namespace's new pods to.
struct NamespaceRules {
  std::vector<LimitRange> limit_ranges;
  std::vector<NamespaceQuota> quotas;
};

// A quota lets go of a pod that is a whole grace period past its deletionTimestamp. `pod` may be null.
inline bool IsPastItsDeletion(const DumpedStatus* pod) {
  return pod != nullptr && pod->deletion && pod->deletion->overdue > pod->deletion->grace_period.value_or(kForever);
}

// Whether a dumped pod counts only for count/pods.
inline bool IsOnlyAnObject(const PodHistory& pod) { return pod.finished || IsPastItsDeletion(pod.status.get()); }

struct AdmissionConfig {
  std::map<std::string, NamespaceRules, std::less<>> namespaces;

  // Null if the namespace has none.
  [[nodiscard]] const NamespaceRules* RulesOf(std::string_view namespace_name) const {
    const auto found = namespaces.find(namespace_name);
    return found == namespaces.end() ? nullptr : &found->second;
  }
};

}  // namespace fakefleet
