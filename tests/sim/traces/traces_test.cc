#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include "models/scenario/trace.h"
#include "scenarios/load.h"
#include "sim/control/arrivals/arrivals.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class TraceTest : public testing::Test {
 protected:
  void TearDown() override { std::remove(path_.c_str()); }

  // Two nodes of 8 GPUs, and a workload `t` that has the text as its `key`.
  std::string Yaml(std::string_view text, std::string_view fields = "", std::string_view key = "trace") {
    std::ofstream(path_) << text;
    return ScenarioYaml(
        fmt::format("controlPlane: ideal, pools: [{{name: n, count: 2, cpu: 64, memory: 1Ti, "
                    "resources: {{nvidia.com/gpu: 8}}}}], workloads: [{{name: t, {}: '{}', {}}}]",
                    key, path_, fields));
  }

  const std::string path_ = fmt::format("{}fakefleet-{}-trace.csv", testing::TempDir(), getpid());
};

// "NAME@SUBMIT+DURATION<ESTIMATE", then for each role " REPLICASx" and its requests.
std::vector<std::string> Rows(const Scenario& scenario) {
  const Workload& workload = scenario.workloads.at(0);
  std::vector<std::string> rows;
  for (const TraceRow& row : workload.trace->rows) {
    std::string text = workload.trace->names.empty() ? "" : workload.trace->names[rows.size()];
    text += fmt::format("@{}+{}", Seconds(row.submit), row.duration == kForever ? -1 : Seconds(row.duration));
    if (row.estimate != kForever) text += fmt::format("<{}", Seconds(row.estimate));
    for (const Role& role : workload.mix[row.variant].job->roles) {
      text += fmt::format(" {}x", role.replicas);
      for (const auto& [resource, amount] : TotalRequests(*role.pod)) {
        text += fmt::format("{}{}", resource[0], FormatQuantity(resource, amount));
      }
      if (role.pod->gpu_milli > 0) text += fmt::format("/{}", role.pod->gpu_milli);
    }
    rows.push_back(text);
  }
  return rows;
}

TEST_F(TraceTest, ReadsEachFormat) {
  struct Case {
    std::string_view text, fields;
    std::vector<std::string> rows;
  };
  const std::vector<Case> cases = {
      {"name,submit,duration,gpus\nb,1m,1h,0.25\na,5,10,17\na,5,0,0\n",
       "",
       {"a@5+10 2xn6 1xn5", "a.2@5+0 1x", "b@60+3600 1xn1/250"}},
      {"submit,duration,gpus,pods,cpu,memory,estimate\n0,9,4,2,3,8Gi,01:00:00\n", "", {"@0+9<3600 2xc1500mm4Gin2"}},
      {"at,for,cards\n30,7,1\n", "columns: {submit: at, duration: for, gpus: cards}, load: 1.5", {"@20+7 1xn1"}},
      {"submit,duration,gpus\n1700000010,1,1\n1700000000,2,1\n", "", {"@0+2 1xn1", "@10+1 1xn1"}},
      {"timestamp,duration,num_gpus,gpu_time,cluster\n2017-10-09 07:01:00,66.0,1,66.0,0e4\n"
       "2017-10-09 06:00:00,1.0,1,1.0,0\n2017-10-09 07:00:00,5.0,16,80.0,0e4\n",
       "where: {cluster: 0e4}",
       {"@0+5 2xn8", "@60+66 1xn1"}},
      {"job_id,user,vc,submit_s,gpus,nodes,duration_s,state\n7,u,v,50,2,1,24,FAILED\n", "", {"7@50+24 1xn2"}},
      {"job_id,num_gpu,submit_time,iterations,model_name,duration,interval\r\n0,4,30,6,vgg,164,30\r\n",
       "",
       {"0@30+164 1xn4"}},
      {"job_id,wallclock_req,nodes_req,processors_req,gpus_req,submit_time,run_time\n"
       "5,600.0,3,6,0,2019-01-01 08:55:55,99.0\n",
       "",
       {"5@0+99<600 3xc2"}},
      {"name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,scheduled_time\n"
       "p,6000,1024,1,460,,10,100,40\nq,500,2048,0,0,,20,50,\n",
       "",
       {"p@10+60 1xc6m1Gin1/460", "q@20+30 1xc500mm2Gi"}},
      {"JobID|Submit|Start|Elapsed|Timelimit|AllocTRES\n"
       "1|2025-03-01T00:00:00|2025-03-01T01:00:00|1-00:00:01|2-00:00:00|cpu=8,gres/gpu:a100=4,gres/"
       "gpu=4,mem=2G,node=2\n"
       "1.batch|2025-03-01T01:00:00|2025-03-01T01:00:00|1-00:00:01||cpu=4,node=1\n"
       "2|2025-03-01T00:00:05|None|00:00:00|10:00|\n"
       "3_1|2025-03-01T00:01:00|2025-03-01T00:01:00|02:03|UNLIMITED|cpu=1,gres/gpumem=0,node=1\n",
       "",
       {"1@0+86401<172800 2xc4m1Gin2", "3_1@60+123 1xc1"}},
  };
  for (const Case& c : cases) EXPECT_EQ(Rows(ScenarioOf(Yaml(c.text, c.fields))), c.rows) << c.text;
}

TEST_F(TraceTest, RefusesBadInputWithItsPlace) {
  struct Case {
    std::string_view text, fields, error;
  };
  const std::vector<Case> cases = {
      {"submit,duration,gpus\n0,1,1\n0,-1,1\n", "", ":3: duration: \"-1\" is not a length of time"},
      {"submit,duration,gpus\n0,1,1.5\n", "", ":2: gpus: \"1.5\" is not whole GPUs"},
      {"submit,duration,gpus\n0,1,1\n2025-03-01 00:00:00,1,1\n", "", ":3: submit:"},
      {"submit,duration,gpus,pods\n0,1,0.5,2\n", "", "cannot be split"},
      {"submit,start,end,gpus\n0,5,4,1\n", "", ":2: end: the job ends before it starts"},
      {"submit,duration\n0,1\n", "", ":1: the trace has no column gpus"},
      {"submit,duration,gpus\n", "", "holds no jobs"},
      {"submit,duration,gpus\n0,1,1\n", "where: {gpus: 2}", "keeps no row"},
      {"submit,duration,gpus\n0,1,1\n", "where: {team: a}", "no column \"team\""},
      {"submit,duration,gpus\n0,1,0\n", "saturate: 1", "no row asks for any"},
      {"JobID|Submit|Elapsed|AllocTRES\n1|2025-03-01T00:00:00|00:00:01|cpu=x\n", "", ":2: AllocTRES:"},
  };
  for (const Case& c : cases) {
    EXPECT_THAT([&] { ScenarioOf(Yaml(c.text, c.fields)); }, testing::ThrowsMessage<BadInput>(HasSubstr(c.error)));
  }
}

TEST_F(TraceTest, EntriesOfOneDatedFileKeepTheirOffset) {
  const std::string text =
      "name,team,start,end,gpus\n"
      "unread,c,2025-03-01 00:00:00,2025-03-01 00:01:00,1\n"
      "early,a,2025-03-01 01:00:00,2025-03-01 01:01:00,1\n"
      "late,b,2025-03-01 03:00:00,2025-03-01 03:01:00,1\n"
      "old,b,,2025-03-01 04:00:00,1\n";
  EXPECT_EQ(RunOf(Yaml(text, "where: {team: b}")).Job("late").submitted, 0);
  const Outcome both =
      RunOf(Yaml(text, fmt::format("where: {{team: b}}}}, {{name: u, trace: '{}', where: {{team: a}}", path_)));
  EXPECT_EQ(both.Job("early").submitted, 0);
  EXPECT_EQ(both.Job("late").submitted, 2 * 3600);
  EXPECT_EQ(both.Job("old").submitted, 0);
  EXPECT_EQ(both.Job("old").finished, 3 * 3600);
}

TEST_F(TraceTest, NamesTheOutputOfKubectl) {
  struct Case {
    std::string_view text, error;
  };
  const std::vector<Case> cases = {
      {"NAME   READY   STATUS\nweb    1/1     Running\n", "kubectl's table"},
      {"NAME\tREADY\tSTATUS\tAGE\nweb\t1/1\tRunning\t2d\n", "kubectl's table"},
      {"NAMESPACE,NAME,READY,STATUS,AGE\nml,web,1/1,Running,2d\n", "kubectl's table"},
      {"NAME\tSTATUS\tROLES\tAGE\tVERSION\nn1\tReady\t<none>\t2d\tv1.31.0\n", "kubectl's table"},
      {"$ kubectl get pods\nNAME   READY   STATUS\nweb    1/1     Running\n", "kubectl's table"},
      {"Name:    web\nLabels:  a=b,c=d\n", "kubectl describe"},
      {"apiVersion: v1\nitems: []\nkind: List\n", ".yaml or .json"},
      {"{\n    \"apiVersion\": \"v1\",\n    \"items\": []\n}\n", ".yaml or .json"},
      {"NAME\tSUBMIT\tDURATION\tSTATUS\na\t0\t1\tdone\n", "no column gpus"},
      {"NAME,WHEN,LENGTH,CARDS\na,0,1,1\n", "no column"},
  };
  for (const Case& c : cases) {
    EXPECT_THAT([&] { ScenarioOf(Yaml(c.text)); }, testing::ThrowsMessage<BadInput>(HasSubstr(c.error))) << c.text;
  }
  EXPECT_EQ(RunOf(Yaml("NAME\tSTATUS\tSUBMIT\tDURATION\tGPUS\na\tdone\t0\t5\t1\n")).Job("a").finished, 5);
}

TEST_F(TraceTest, AJobThatCanNeverFitIsNamedAndBlocksNobody) {
  for (const std::string policy : {"kube-default", "gang"}) {
    const Outcome run = RunOf(Yaml("name,submit,duration,gpus\nhuge,0,5,24\nall,10,5,16\n"), {"policy=" + policy});
    EXPECT_EQ(run.Job("all").finished, 15) << policy;
    EXPECT_EQ(run.Pod("huge-0").node, "") << policy;
    EXPECT_THAT(run.result.warnings, Contains("1 job would not fit even if the cluster were empty, and held up no "
                                              "other: default/huge"));
  }
}

TEST_F(TraceTest, AHeterogeneousJobStartsWholeOrBlocksNobody) {
  const std::string yaml = Yaml(
      "JobID|Submit|Elapsed|AllocTRES\n1+0|0|00:05|cpu=40,gres/gpu=1\n1+1|0|00:05|cpu=100,gres/gpu=2,node=2\n"
      "2|10|00:05|gres/gpu=8\n3+0|11|00:05|gres/gpu=8\n3+1|11|00:05|cpu=1,gres/gpu=8\n");
  for (const std::string policy : {"kube-default", "gang"}) {
    const Outcome run = RunOf(yaml, {"policy=" + policy});
    EXPECT_EQ(run.Pod("1-0").node, "") << policy;
    EXPECT_EQ(run.Job("2").finished, 15) << policy;
    EXPECT_THAT(run.Job("3").finished, testing::AllOf(testing::Ge(20), testing::Le(22))) << policy;
  }
}

TEST_F(TraceTest, OfferedLoadIsOverTheSpanOfSubmissions) {
  const Outcome run = RunOf(Yaml("submit,duration,gpus\n0,100,8\n100,100,4\n"));
  EXPECT_DOUBLE_EQ(run.Metric("offered_load"), 1200.0 / (100 * 16));
}

TEST_F(TraceTest, SaturationRepeatsRowsUnderNewNames) {
  const Outcome run = RunOf(Yaml("name,gpus\na,1\nb,1\n", "saturate: 1.25"));
  std::set<std::string> names;
  for (const JobRow& job : run.jobs) names.insert(job.name);
  EXPECT_EQ(names.size(), 20U);
  EXPECT_EQ(run.Metric("gpu_allocation_final"), 1);
}

TEST(SaturationTest, StopsWithinOneJobOfTheTarget) {
  const std::vector<GpuShare> demands = {kWholeCard * 4, kWholeCard, kWholeCard / 2, {}, kWholeCard * 2};
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const GpuShare target = kWholeCard * static_cast<std::int64_t>(1 + (seed % 20));
    const std::vector<std::uint32_t> order = DrawSaturation(demands, target, RandomStream(seed, "test"));
    GpuShare total;
    for (const std::uint32_t row : order) total += demands[row];
    const bool drops = target < kWholeCard * 15 / 2;
    EXPECT_LE(total, drops ? target : target + kWholeCard * 3);
    EXPECT_GT(total, target - (drops ? kWholeCard * 4 : kWholeCard));
    const std::size_t originals = std::min(order.size(), demands.size());
    EXPECT_EQ(std::set(order.begin(), order.begin() + std::ptrdiff_t(originals)).size(), originals);
  }
}

std::string DumpedPod(std::string_view name, std::string_view owner, int created, int started, int finished) {
  return fmt::format(
      "{{apiVersion: v1, kind: Pod, metadata: {{name: {}, creationTimestamp: '2025-03-01T00:{:02}:00Z', "
      "ownerReferences: [{}]}}, spec: {{nodeName: old, containers: [{{name: c, image: i, resources: {{limits: "
      "{{nvidia.com/gpu: 8}}}}}}]}}, status: {{phase: Succeeded, containerStatuses: [{{state: {{terminated: "
      "{{startedAt: '2025-03-01T00:{:02}:00Z', finishedAt: '2025-03-01T00:{:02}:00Z'}}}}}}]}}}}\n---\n",
      name, created, owner, started, finished);
}

TEST_F(TraceTest, ReplaysADumpOnOtherNodes) {
  const std::string_view owner = "{apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: ddp, controller: true}";
  const std::string yaml = Yaml(DumpedPod("solo", "", 12, 30, 31) + DumpedPod("ddp-master-0", owner, 10, 14, 20) +
                                    DumpedPod("ddp-worker-0", owner, 10, 15, 20),
                                "", "replay");
  EXPECT_THAT(Rows(ScenarioOf(yaml)), ElementsAre("ddp@0+300 1xn8 1xn8", "solo@120+60 1xn8"));
  const Outcome run = RunOf(yaml);
  EXPECT_EQ(run.Pod("ddp-worker-0").finished, 300);
  EXPECT_EQ(run.Job("solo").finished, 360);
}

}  // namespace
}  // namespace fakefleet
