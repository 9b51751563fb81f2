#include <gtest/gtest.h>

#include "models/kube/constraints.h"

namespace fakefleet {
namespace {

TEST(Tolerations, ADaemonSetHasItsOwnAndTheControllers) {
  using enum TaintEffect;
  struct Case {
    const char* key;
    TaintEffect effect;
    bool bars, bars_on_host_network;
  };
  const std::vector<Case> cases = {
      {"team", kNoSchedule, true, true},
      {"team", kPreferNoSchedule, false, false},
      {"stated", kNoSchedule, false, false},
      {"node.kubernetes.io/unschedulable", kNoSchedule, false, false},
      {"node.kubernetes.io/not-ready", kNoExecute, false, false},
      {"node.kubernetes.io/not-ready", kNoSchedule, true, true},
      {"node.kubernetes.io/network-unavailable", kNoSchedule, true, false},
  };
  const std::vector<Toleration> stated = {{.key = "stated", .any_value = true}};
  std::vector<Toleration> on_host_network = DaemonTolerations(/*host_network=*/true);
  on_host_network.push_back(stated.front());
  for (const Case& c : cases) {
    SCOPED_TRACE(c.key);
    const Taint taint{.key = c.key, .effect = c.effect};
    EXPECT_EQ(KeepsDaemonOff(taint, stated), c.bars);
    EXPECT_EQ(KeepsDaemonOff(taint, on_host_network), c.bars_on_host_network);
  }
}

}  // namespace
}  // namespace fakefleet
