#include <gmock/gmock.h>

#include "tests/e2e/harness.h"
#include "tests/e2e/inputs.h"

namespace fakefleet {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

// A job with a profile fills four nodes from the start, so a job without one waits for it.
constexpr std::string_view kTwoJobs = R"(apiVersion: fakefleet/v1
kind: Scenario
spec:
  controlPlane: ideal
  policy: gang
  pools: [{name: gpu, count: 4, preset: dgx-a100}]
  workloads:
  - {name: large, gpus: {32: 1}, duration: 1h, profile: bert-large}
  - {name: small, gpus: {2: 1}, duration: 1h}
)";

using Results = ProgramTest;

TEST_F(Results, AJobHasThroughputAndSlowdownOnlyWithAProfile) {
  ASSERT_EQ(Call({"run", "-"}, kTwoJobs).status, 0);
  EXPECT_THAT(Rows("select workload, cast(gpus as int), nodes, state, restarts, throughput > 0, slowdown > 1 from jobs "
                   "order by 1"),
              ElementsAre("large|32|4|Succeeded|0|1|1", "small|2|1|Succeeded|0||"));
  EXPECT_THAT(Rows("select abs(finished_s - started_s - 3600 * coalesce(slowdown, 1)) < 0.01 from jobs"),
              ElementsAre("1", "1"));
}

TEST_F(Results, NodesWithoutARackLabelCountAsOneRack) {
  ASSERT_EQ(Call({"run", "-"}, kTwoJobs).status, 0);
  ASSERT_EQ(Call({"run", "-", "--set", "pools.gpu.nodesPerRack=2"}, kTwoJobs).status, 0);
  EXPECT_THAT(Rows("select racks from jobs where workload = 'large' order by run_id"), ElementsAre("1", "2"));
}

// From the second minute on, six GPUs work, and the two that are left are of no use to the pod that wants three.
TEST_F(Results, TheSummaryShowsTheAccountsThatAreNotEmpty) {
  EXPECT_THAT(Output({"run", "-", "--until", "65m", "--set", "warmup=5m"}, kCrowded),
              AllOf(HasSubstr("3 submitted, 1 never started"),
                    HasSubstr("Where the 8 GPU-hours after the warm-up went"), ContainsRegex("useful +75% +#{15} "),
                    ContainsRegex("fragmented +25% +#{5} "), Not(HasSubstr("no demand"))));
  EXPECT_THAT(Rows("select name, value from samples where time_s = 3900 and name like 'gpus%' order by 1"),
              ElementsAre("gpus|8.0", "gpus_allocated|6.0", "gpus_waiting|3.0", "gpus_working|6.0"));
}

TEST_F(Results, TheLedgerAddsUpUnderEveryPolicy) {
  Write("s.yaml", Output({"example", "training-week"}));
  const Words policies = {"kube-default", "binpack", "gang", "gang+spread", "gang+topology", "coscheduling"};
  for (const std::string& policy : policies) {
    ASSERT_EQ(Call({"run", "s.yaml", "--policy", policy, "--until", "1d", "--set", "pools.train.count=64", "--set",
                    "expect="})
                  .status,
              0)
        << policy;
  }
  // 512 GPUs, for the 12 hours after the warm-up.
  EXPECT_THAT(Rows("select value from metrics where name = 'gpu_hours_total'"), Each("6144.0"));
  EXPECT_THAT(Rows("select count(*), min(value) >= 0, round(sum(value), 6) from metrics "
                   "where name like 'gpu_hours_%' and name != 'gpu_hours_total' group by run_id"),
              AllOf(SizeIs(policies.size()), Each("9|1|6144.0")));
}

}  // namespace
}  // namespace fakefleet
