#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models/kube/limit_range.h"
#include "models/kube/namespace_quota.h"

namespace fakefleet {

// What the API server holds a namespace's new pods to.
struct NamespaceRules {
  std::vector<LimitRange> limit_ranges;
  std::vector<NamespaceQuota> quotas;
};

struct AdmissionConfig {
  std::map<std::string, NamespaceRules, std::less<>> namespaces;

  // Null if the namespace has none.
  [[nodiscard]] const NamespaceRules* RulesOf(std::string_view namespace_name) const {
    const auto found = namespaces.find(namespace_name);
    return found == namespaces.end() ? nullptr : &found->second;
  }
};

}  // namespace fakefleet
