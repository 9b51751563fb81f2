
#include <gmock/gmock.h>

#include "reports/analysis/run_charts.h"

namespace fakefleet {
namespace {

TEST(WasteAdvice, FitsThePolicyAndWhatTheJobsDid) {
  using enum Metric;
  struct Case {
    Metric account;
    std::string policy;
    WasteEvidence evidence;
    std::string says, never_says;
  };
  const std::vector<Case> cases = {
      {kGpuHoursFragmented, "gang", {.is_scattered = true}, "binpack", "more nodes"},
      {kGpuHoursFragmented, "gang", {}, "more nodes", "binpack"},
      {kGpuHoursFragmented, "binpack+gang", {.is_scattered = true}, "more nodes", "binpack"},
      {kGpuHoursHeld, "kube-default", {.half_starts = true}, "gang", "restarts"},
      {kGpuHoursHeld, "kube-default", {.restarts = true}, "restarts", "gang"},
      {kGpuHoursHeld, "volcano", {.has_queues = true, .half_starts = true}, "gangs", "policy"},
      {kGpuHoursPolicy, "kueue", {.has_queues = true}, "more quota", "backfill"},
      {kGpuHoursPolicy, "fifo", {}, "backfill", "quota"},
      {kGpuHoursSlowdown, "gang+topology", {.spans_nodes = true}, "network", "topology"},
      {kGpuHoursLost, "gang", {}, "checkpoints", "preemption"},
      {kGpuHoursStranded, "gang", {}, "explain", "taint"},
  };
  for (const Case& c : cases) {
    EXPECT_THAT(AdviceAgainst(c.account, {.info = {.policy = c.policy}}, c.evidence),
                testing::AllOf(testing::HasSubstr(c.says), testing::Not(testing::HasSubstr(c.never_says))))
        << Name(c.account) << " under " << c.policy;
  }
}

}  // namespace
}  // namespace fakefleet
