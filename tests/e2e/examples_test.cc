#include <gmock/gmock.h>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The variations that the examples' own comments propose.
class Examples : public ProgramTest {
 protected:
  // Writes it as s.yaml, with every `from` replaced by `to`.
  void Take(const std::string& name, const std::string& from = "", const std::string& to = "") const {
    std::string text = Output({"example", name});
    for (std::size_t at = 0; !from.empty() && (at = text.find(from, at)) != std::string::npos; at += to.size()) {
      text.replace(at, from.size(), to);
    }
    Write("s.yaml", text);
  }
};

TEST_F(Examples, VectorAddPassesAfterTheChangeThatExplainNames) {
  Take("vector-add");
  const std::string fix = "pools.gpu.runtime.default=nvidia";
  EXPECT_THAT(Output({"explain", "s.yaml"}), AllOf(HasSubstr("\nWhy\n"), HasSubstr(fix)));
  EXPECT_THAT(Output({"explain", "s.yaml", "--json"}), AllOf(HasSubstr("\"causes\""), HasSubstr(fix)));
  EXPECT_THAT(Output({"run", "s.yaml", "--set", fix, "--set", "expect="}), HasSubstr("1 Succeeded"));
}

TEST_F(Examples, VectorAddCrashLoopsIfItIsRestarted) {
  Take("vector-add", "restartPolicy: Never", "restartPolicy: OnFailure");
  EXPECT_THAT(Output({"render", "s.yaml", "--at", "1m"}), AllOf(HasSubstr("CrashLoopBackOff"), HasSubstr("1/1")));
}

TEST_F(Examples, RdmaPodsHoldBothDevicesAndGetNoWarning) {
  Take("rdma-pair");
  EXPECT_EQ(Call({"run", "s.yaml"}).err, "");
  EXPECT_THAT(Rows("select node, resource from allocations order by 1, 2"),
              ElementsAre("ib-0|nvidia.com/gpu", "ib-0|rdma/rdma_shared_device_ib", "ib-1|nvidia.com/gpu",
                          "ib-1|rdma/rdma_shared_device_ib"));
  EXPECT_THAT(Output({"explain", "s.yaml", "--set", "pools.ib.nics.ib0.name=ib1"}), HasSubstr("\nWhy\n  - pool ib: "));
}

TEST_F(Examples, RdmaPodsAreWarnedOfWhatTheyLack) {
  Take("rdma-pair", "[IPC_LOCK]", "[]");
  EXPECT_THAT(Call({"run", "s.yaml"}).err, HasSubstr("IPC_LOCK"));
  Take("rdma-pair", ", rdma/rdma_shared_device_ib: 1", "");
  EXPECT_THAT(Call({"run", "s.yaml"}).err, HasSubstr("RDMA"));
}

TEST_F(Examples, FakeAndRealCardsAreKeptApart) {
  Take("fake-i915");
  EXPECT_EQ(Call({"run", "s.yaml"}).status, 0);
  EXPECT_THAT(Rows("select distinct substr(name, 1, 4), substr(node, 1, 4) from pods order by 1"),
              ElementsAre("cuda|h100", "medi|fake", "tran|real"));
  EXPECT_THAT(Rows("select sum(wait_s >= 300) from jobs where workload = 'transcode'"), ElementsAre("1"));
}

TEST_F(Examples, RenderFollowsAMigChange) {
  Take("mig-burn");
  const auto at = [&](const std::string& time) { return Output({"render", "s.yaml", "--at", time}); };
  EXPECT_THAT(at("30s"), HasSubstr(" 0/8 "));
  EXPECT_THAT(at("4m"), AllOf(HasSubstr("all-2g.10gb (pending)"), Not(HasSubstr("Running"))));
  EXPECT_THAT(at("10m"), AllOf(HasSubstr(" 24/24 "), HasSubstr("NVIDIA-A100-SXM4-40GB-MIG-2g.10gb")));
  EXPECT_THAT(at("29m"), AllOf(HasSubstr(" 0/8 "), Not(HasSubstr("-MIG-"))));
  EXPECT_THAT(Output({"render", "s.yaml", "--at", "4m", "-o", "yaml"}), ContainsRegex("mig.config.state.*pending"));
}

TEST_F(Examples, AMigResetFailsWhileTheBurnsRun) {
  Take("mig-burn");
  EXPECT_EQ(Call({"run", "s.yaml", "--set", "events[1].at=10m"}).status, 1);
  EXPECT_THAT(Output({"render", "s.yaml", "--set", "events[1].at=10m", "--at", "29m"}),
              HasSubstr("all-disabled (failed)"));
}

TEST_F(Examples, TheNfdMismatchIsNamedAndMended) {
  Take("nfd-mismatch");
  const std::string fix = "pools.p4d.nfd.deviceLabelFields=[vendor]";
  EXPECT_THAT(Output({"explain", "s.yaml"}), AllOf(HasSubstr("pci-0302_10de.present"), HasSubstr(fix)));
  EXPECT_THAT(Output({"run", "s.yaml", "--set", fix, "--set", "expect="}), HasSubstr("1 Succeeded"));
}

TEST_F(Examples, TheCpuJobsOwnFieldsSizeItsWorkersAndSlots) {
  Take("mpijob-cpu");
  EXPECT_THAT(Output({"render", "s.yaml", "-o", "yaml"}),
              AllOf(HasSubstr("solver-worker-3 slots=4"), Not(HasSubstr("solver-worker-4"))));
  EXPECT_THAT(Output({"explain", "s.yaml", "--set", "pools.cpu.count=3"}), HasSubstr("Insufficient cpu"));
  Take("mpijob-cpu", "  slotsPerWorker: 4\n", "");
  EXPECT_THAT(Output({"render", "s.yaml", "-o", "yaml"}), HasSubstr("solver-worker-3 slots=8"));
  Take("mpijob-cpu", "  processingUnitsPerNode: 8\n", "");
  EXPECT_THAT(Output({"render", "s.yaml", "-o", "yaml"}), HasSubstr("solver-worker-7 slots=4"));
}

TEST_F(Examples, TheDeadlockIsNamedAndGangsEndIt) {
  Take("mpijob-deadlock");
  EXPECT_THAT(Call({"run", "s.yaml"}).err,
              AllOf(HasSubstr("deadlock"), HasSubstr("default/first"), HasSubstr("default/second")));
  EXPECT_THAT(Output({"explain", "s.yaml", "--job", "default/first"}), HasSubstr("nvidia.com/gpu"));
  EXPECT_EQ(Call({"run", "s.yaml", "--policy", "gang", "--set", "expect="}).err, "");
  EXPECT_THAT(
      Rows("select run_id, name, state, round(finished_s / 60) from jobs where kind = 'MPIJob' order by 1, 2"),
      ElementsAre("1|first|Pending|", "1|second|Pending|", "2|first|Succeeded|130.0", "2|second|Succeeded|70.0"));
}

TEST_F(Examples, TheJobOverTcpIsSlowerUntilItGetsRdma) {
  Take("rdma-or-tcp");
  EXPECT_EQ(Call({"run", "s.yaml"}).status, 0);
  EXPECT_EQ(Call({"run", "s.yaml", "--set", "network.transport=rdma", "--set", "expect="}).status, 0);
  EXPECT_THAT(Rows("select run_id, name, slowdown > 1.2 from jobs order by 1, 2"),
              ElementsAre("1|over-rdma|0", "1|over-tcp|1", "2|over-rdma|0", "2|over-tcp|0"));
}

TEST_F(Examples, PackingShortensTheWaitsOfTheWeeksLargestJobs) {
  Take("training-week");
  EXPECT_EQ(Call({"run", "s.yaml"}).status, 0);
  EXPECT_EQ(Call({"run", "s.yaml", "--policy", "gang+spread", "--set", "expect="}).status, 0);
  EXPECT_THAT(Rows("select policy from jobs join runs using (run_id) where workload = 'pretrain' group by 1 "
                   "order by avg(coalesce(started_s, 7 * 86400) - submitted_s)"),
              ElementsAre("gang+topology", "gang+spread"));
}

TEST_F(Examples, BackfillFillsTheGapWithoutDelayingTheLargeJob) {
  Take("backfill");
  EXPECT_EQ(Call({"run", "s.yaml"}).status, 0);
  for (const std::string change : {"policy=fifo", "policy=first-fit", "workloads.short.estimate=5h"}) {
    EXPECT_EQ(Call({"run", "s.yaml", "--set", "expect=", "--set", change}).status, 0);
  }
  EXPECT_THAT(Rows("select started_s / 3600 from jobs where workload = 'large' order by run_id"),
              ElementsAre("4.0", "4.0", "6.0", "4.0"));
  EXPECT_THAT(Rows("select min(started_s) / 3600 from jobs where workload = 'short' group by run_id order by run_id"),
              ElementsAre("0.0", "6.0", "0.0", "6.0"));
}

TEST_F(Examples, RarerCheckpointsMakeTheRunLonger) {
  Take("checkpoints");
  for (const std::string interval : {"4h", "24h", "30m"}) {
    EXPECT_EQ(Call({"run", "s.yaml", "--set", "expect=", "--set", "workloads.pretrain.checkpoint=" + interval}).status,
              0);
  }
  EXPECT_THAT(Rows("select run_id from jobs order by finished_s"), ElementsAre("3", "1", "2"));
}

TEST_F(Examples, SmallerMigInstancesRunMoreJobsAtOnce) {
  Take("mig-layouts");
  for (const std::string layout : {"all-1g.10gb", "all-2g.20gb", "all-3g.40gb", "all-disabled"}) {
    EXPECT_EQ(Call({"run", "s.yaml", "--set", "expect=", "--set", "pools.a100.nvidia.migConfig=" + layout}).status, 0);
  }
  EXPECT_THAT(
      Rows("select sum(started_s = 0), round(max(finished_s) / 3600, 2) from jobs group by run_id order by run_id"),
      ElementsAre("56|3.09", "24|4.63", "16|4.11", "8|7.0"));
}

TEST_F(Examples, ATeamGetsItsQuotaBackOnlyIfItMayReclaim) {
  Take("team-quotas");
  EXPECT_EQ(Call({"run", "s.yaml"}).status, 0);
  for (const std::string change : {"queues.speech.preemption=never", "queues.vision.borrowingLimit=0"}) {
    EXPECT_EQ(Call({"run", "s.yaml", "--set", "expect=", "--set", change}).status, 0);
  }
  EXPECT_THAT(Rows("select started_s / 3600 from jobs where workload = 'transcribe' order by run_id"),
              ElementsAre("1.25", "4.0", "1.25"));
  EXPECT_THAT(Rows("select max(finished_s) / 3600 from jobs where workload = 'detect' group by run_id order by run_id"),
              ElementsAre("5.25", "4.0", "8.0"));
}

TEST_F(Examples, BackfillShortensTheWaitsOfTheSmallTrace) {
  const std::string scenario = FAKEFLEET_SOURCE_DIR "/scenarios/examples/traces/small.yaml";
  EXPECT_EQ(Call({"run", scenario, "--verify"}).status, 0);
  EXPECT_EQ(Call({"run", scenario, "--policy", "fifo+binpack"}).status, 0);
  EXPECT_THAT(Rows("select count(*) from jobs where state = 'Succeeded' group by run_id"), ElementsAre("200", "200"));
  EXPECT_THAT(Rows("select run_id from jobs group by 1 order by avg(started_s - submitted_s)"), ElementsAre("1", "2"));
  EXPECT_THAT(Rows("select submitted_s from jobs where run_id = 1 and name like '%-000'"), ElementsAre("0.0"));
}

}  // namespace
}  // namespace fakefleet
