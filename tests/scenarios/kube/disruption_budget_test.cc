#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/scenarios/kube/manifests.h"

namespace fakefleet::manifests {
namespace {

TEST(DisruptionBudgets, AreCheckedAsByAnApiServer) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"minAvailable: 1, maxUnavailable: 1", "spec"},
      {"minAvailable: -1", "spec.minAvailable"},
      {"minAvailable: 1.5", "spec.minAvailable"},
      {"minAvailable: '2'", "spec.minAvailable"},
      {"maxUnavailable: 101%", "spec.maxUnavailable"},
      {"maxUnavailable: -5%", "spec.maxUnavailable"},
      {"unhealthyPodEvictionPolicy: Always", "spec.unhealthyPodEvictionPolicy"},
  };
  for (const auto& [spec, field] : cases) {
    const std::string body = "metadata: {name: b}, spec: {selector: {}, " + spec + "}";
    ExpectOneError(NodeWith("") + PodWith("") + Object("policy/v1", "PodDisruptionBudget", body), field);
  }
}

TEST(TaintEvents, AreWrittenAsForKubectl) {
  for (const char* taint : {"k", "'k=v'", "'k:Never'", "'k k:NoExecute'", "'k=a b:NoExecute'", "{key: k}", "[]"}) {
    const std::string spec = fmt::format("spec: {{events: [{{at: 0, node: n1, taint: {}}}]}}", taint);
    ExpectOneError(NodeWith("") + PodWith("") + Object("fakefleet/v1", "Scenario", spec), "spec.events[0].taint");
  }
}

}  // namespace
}  // namespace fakefleet::manifests
