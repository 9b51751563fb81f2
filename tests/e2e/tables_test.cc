#include <gmock/gmock.h>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using Tables = ProgramTest;

constexpr std::string_view kPool = "pools=[{name: n, count: 1, preset: dgx-a100}]";
constexpr std::string_view kSteps = "nodes,gpus,batch_per_gpu,step_time_s\n1,1,12,1.25\n1,2,12,1.375\n2,4,12,1.5\n";

TEST_F(Tables, ASpreadsheetsTraceRunsHoweverItIsGiven) {
  const std::string trace =
      "sep=;\r\nAuftr\xe4ge;;;\r\n\r\nName;Submit;Duration (min);GPUs\r\n"
      "M\xfcller;12.03.2024 23:00;1,5;8\r\nb;13.03.2024 00:00;1.000;2\r\nSumme;;1.001,5;10\r\n";
  Write("jobs.txt", trace);
  const std::vector<Words> ways = {{"jobs.txt"}, {"-"}, {"none.yaml", "--set", "workloads=[{trace: jobs.txt}]"}};
  Write("none.yaml", "{apiVersion: fakefleet/v1, kind: Scenario}");
  for (std::size_t way = 0; way < ways.size(); ++way) {
    const std::string database = std::to_string(way) + ".db";
    Words arguments = {"run", "--db", database, "--set", std::string(kPool), "--set", "controlPlane=ideal"};
    arguments.insert(arguments.end(), {"--encoding", "windows-1252"});
    arguments.insert(arguments.end(), ways[way].begin(), ways[way].end());
    const Outcome run = Call(arguments, trace);
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(
        Rows("select name, gpus, cast(submitted_s as int), cast(finished_s as int) from jobs order by 3", database),
        ElementsAre("M\u00fcller|8.0|0|90", "b|2.0|3600|63600"));
  }
}

TEST_F(Tables, ADayIsNotGuessed) {
  const Outcome run = Call({"validate", "-"}, "submit,duration,gpus\n01/02/2024,60,1\n");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err,
              AllOf(HasSubstr("<stdin>:2: submit:"), HasSubstr("\"01/02/2024\""), HasSubstr("dateOrder: dmy")));
}

TEST_F(Tables, StepTimesGiveOneProfileInAnyForm) {
  const Words arguments = {"calibrate", "-", "--gradient-bytes", "438e6"};
  const std::string profile = Output(arguments, kSteps);
  for (const std::string& table : std::vector<std::string>{
           "BERT\nNodes;GPUs;Batch per GPU;Step time (s)\n1;1;12;1,25\n1;2,0;12;1,375\n2;4;12;1,5\nTotal;7;36;4,125\n",
           "nodes\tgpus\tmax_gpus_on_a_node\tbatch_per_gpu\tstep_time_ms\r1\t1\tNA\t12\t1250\r1\t2\t-"
           "\t12\t1375\r2\t4\t2\t12\t1.5 s\r",
       }) {
    EXPECT_EQ(Output(arguments, table), profile) << table;
  }
}

TEST_F(Tables, AFittedProfileIsReadAsItIsPrinted) {
  for (const Words& more : std::vector<Words>{{}, {"--sharded", "--gpu", "NVIDIA-A100-SXM4-80GB"}}) {
    Words arguments = {"calibrate", "-", "--gradient-bytes", "438e6", "--name", "my: own"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const std::string scenario =
        "apiVersion: fakefleet/v1\nkind: Scenario\nspec:\n  profiles:\n" + Output(arguments, kSteps) + R"(---
{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {fakefleet/profile: 'my: own', fakefleet/duration: 1h}},
 spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}
)";
    // One GPU takes a batch of 12 in 1.25 s.
    EXPECT_THAT(Output({"run", "-", "--no-db", "--set", std::string(kPool)}, scenario), HasSubstr("9.6 samples/s"));
  }
}

TEST_F(Tables, PredictionsKeepOnlyTheColumnsOfAMarkdownTable) {
  Write("steps.csv", kSteps);
  EXPECT_THAT(Output({"calibrate", "steps.csv", "--gradient-bytes", "438e6", "--predict", "-"},
                     "| nodes | gpus | batch_per_gpu |\n|---|---|---|\n| 1 | 1 | 12 |\n"),
              StartsWith("nodes,gpus,batch_per_gpu,predicted_step_time_s\n1,1,12,1.25"));
}

}  // namespace
}  // namespace fakefleet
