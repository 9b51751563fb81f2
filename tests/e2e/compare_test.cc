#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Under fifo the waits are 0 and 3h, and the jobs end at 3h and 4h. With the short one first they end at 1h and 4h.
constexpr std::string_view kLongThenShort = R"(
  - {name: long, gpus: 8, count: 1, duration: 3h}
  - {name: short, gpus: 8, count: 1, duration: 1h}
)";

class CompareTest : public ProgramTest {
 protected:
  CompareTest() { Write("two.yaml", "pools: [{name: gpu, count: 2}]\n"); }

  void WriteScenario(std::string_view workloads) const {
    Write("in.yaml", std::string(R"(apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: one-node}
spec:
  policy: fifo
  controlPlane: ideal
  pools: [{name: gpu, count: 1, preset: dgx-a100}]
  workloads:)")
                         .append(workloads));
  }

  [[nodiscard]] Json Compared(Words flags) const {
    flags.insert(flags.begin(), {"compare", "in.yaml", "--json", "--no-db"});
    return Json::parse(Output(flags));
  }
};

TEST_F(CompareTest, NoArmWinsForLeavingLessUndoneWithinNoise) {
  // With random durations, a longer run starts more of these in some seeds and not in others.
  WriteScenario("\n  - {name: w, gpus: 8, count: 3, duration: {exponential: {mean: 1h}}}\n");
  Json answer = Compared({"--vary", "until=2h,3h", "--seeds", "5"});
  ASSERT_EQ(answer["arms"][1]["differences"]["jobs_never_started"]["verdict"], "noise");
  EXPECT_EQ(answer["best"], nullptr);
  EXPECT_THAT(answer["findings"].dump(), AllOf(HasSubstr("may be noise"), Not(HasSubstr("less work undone"))));
}

TEST_F(CompareTest, GivesKnownDifferencesAndSaysThatSeedsOnlyBreakTies) {
  WriteScenario(kLongThenShort);
  Json answer = Compared({"--policy", "fifo,srtf", "--seeds", "3", "--seed", "7"});
  EXPECT_EQ(answer["seeds"], Json({7, 8, 9}));
  EXPECT_EQ(answer["best"], "srtf");
  EXPECT_EQ(answer["arms"][0]["means"]["jct_mean_s"]["mean"], 12600);
  EXPECT_EQ(answer["arms"][1]["differences"]["jct_mean_s"],
            Json({{"mean", -3600}, {"low", -3600}, {"high", -3600}, {"verdict", "better"}}));
  EXPECT_THAT(answer["findings"].dump(), HasSubstr("only tie-breaks"));
}

TEST_F(CompareTest, AVariantIsComparedWithTheUnchangedInput) {
  WriteScenario(kLongThenShort);
  Json answer = Compared({"--variant", "two=two.yaml", "--seeds", "1", "--by", "workload"});
  EXPECT_EQ(answer["baseline"], "baseline");
  EXPECT_EQ(answer["arms"][1]["differences"]["wait_mean_s"],
            Json({{"mean", -5400}, {"low", nullptr}, {"high", nullptr}, {"verdict", "better"}}));
  EXPECT_EQ(answer["groups"][0]["arms"][1]["differences"]["wait_mean_s"]["verdict"], "same");
  EXPECT_EQ(answer["groups"][1]["arms"][1]["differences"]["wait_mean_s"]["mean"], -10800);
  EXPECT_THAT(answer["findings"].dump(), HasSubstr("One seed gives no interval"));
}

TEST_F(CompareTest, PoliciesAndVariantsGiveEveryPair) {
  WriteScenario(kLongThenShort);
  Json answer = Compared({"--policy", "fifo,srtf", "--variant", "two=two.yaml", "--seeds", "1"});
  Words names;
  for (Json& arm : answer["arms"]) names.push_back(arm["name"]);
  EXPECT_EQ(names, (Words{"fifo", "srtf", "two/fifo", "two/srtf"}));
  EXPECT_EQ(answer["best"], nullptr);  // On two nodes nobody waits, under either policy.
}

TEST_F(CompareTest, ALargeDifferenceWithinNoiseIsNoTie) {
  WriteScenario(" [{name: w, gpus: 8, count: 4, duration: {lognormal: {median: 1h, sigma: 2}}}]");
  Json answer = Compared({"--vary", "pools.gpu.count=1,4", "--seeds", "2"});
  ASSERT_EQ(answer["arms"][1]["differences"]["wait_mean_s"]["verdict"], "noise");
  EXPECT_THAT(answer["findings"].dump(), AllOf(HasSubstr("cannot be told apart"), Not(HasSubstr("level"))));
}

TEST_F(CompareTest, SaysWhenLateJobsDoNotCountAsStarved) {
  WriteScenario(R"(
  - {name: small, gpus: 1, arrival: {every: 10m}, duration: 1h}
  - {name: large, gpus: 8, arrival: {every: 4h}, duration: 1h}
  until: 2d
)");
  EXPECT_THAT(Compared({"--policy", "fifo,smallest-first", "--seeds", "1"})["findings"].dump(),
              AllOf(HasSubstr("smallest-first cannot win"), HasSubstr("last quarter are excused")));
}

TEST_F(CompareTest, EachValueOfAFieldIsAnArm) {
  WriteScenario(kLongThenShort);
  Json answer = Compared({"--vary", "pools.gpu.count=1,2", "--seeds", "1"});
  EXPECT_EQ(answer["baseline"], "1");
  EXPECT_EQ(answer["best"], "2");
  EXPECT_EQ(answer["arms"][1]["differences"]["wait_mean_s"]["mean"], -5400);

  EXPECT_EQ(Call({"compare", "in.yaml", "--vary", "pools.gpu.count=1,2", "--policy", "fifo,srtf", "--seeds=1"}).status,
            0);
  EXPECT_EQ(Rows("select arm, policy, value from sweeps join runs using (run_id) join metrics using (run_id) "
                 "where name = 'nodes' order by run_id"),
            (Words{"1/fifo|fifo|1.0", "1/srtf|srtf|1.0", "2/fifo|fifo|2.0", "2/srtf|srtf|2.0"}));
  EXPECT_EQ(Call({"compare", "in.yaml", "--vary", "pools.gpu.count=1,2", "--variant", "two=two.yaml"}).status, 2);
}

// The node fails after 90 minutes: 8 GPUs lose the 30 since a checkpoint at 1h, or all 90.
TEST_F(CompareTest, ShowsLostWorkOnlyIfThereIsAny) {
  WriteScenario(kLongThenShort);
  EXPECT_THAT(Output({"compare", "in.yaml", "--policy", "fifo,srtf"}), Not(HasSubstr("Lost GPU-hours")));
  WriteScenario("\n  - {name: a, gpus: 8, count: 1, duration: 3h}\n  events: [{at: 90m, pool: gpu, fail: 1m}]\n");
  Json answer = Compared({"--vary", "workloads.a.checkpoint=1h,2h", "--seeds", "1"});
  EXPECT_EQ(answer["arms"][0]["means"]["gpu_hours_lost"]["mean"], 4);
  EXPECT_EQ(answer["arms"][1]["differences"]["gpu_hours_lost"]["mean"], 8);
  EXPECT_THAT(answer["findings"][0].dump(), HasSubstr("its mean completion time is 3h31m"));  // Nobody waits.
}

TEST_F(CompareTest, TheSameJobsOnSmallerInstancesAreNoCost) {
  Write("in.yaml", Output({"example", "mig-layouts"}));
  Json answer = Compared({"--vary", "pools.a100.nvidia.migConfig=all-disabled,all-1g.10gb", "--seeds", "1", "--set",
                          "workloads.notebook.gpuUse=0.1"});
  EXPECT_EQ(answer["best"], "all-1g.10gb");
  EXPECT_NEAR(answer["arms"][1]["differences"]["gpu_hours_useful"]["mean"].get<double>(), -48, 0.01);
  EXPECT_THAT(answer["findings"].dump(), Not(HasSubstr("useful GPU-hours")));
}

// Under fifo the ten waits add up to 6h. Under first-fit only `large` waits, for all 4h of the run.
TEST_F(CompareTest, APolicyDoesNotWinByNeverStartingAJob) {
  WriteScenario(R"(
  - {name: first, gpus: 1, count: 1, duration: 1h}
  - {name: large, gpus: 8, count: 1, duration: 1h}
  - {name: small, gpus: 1, count: 8, duration: 1h, arrival: {every: 30m}}
)");
  Json answer = Compared({"--policy", "fifo,first-fit", "--seeds", "2", "--until", "4h"});
  EXPECT_EQ(answer["arms"][1]["differences"]["wait_mean_s"]["mean"], -720);
  EXPECT_EQ(answer["arms"][1]["starves_jobs"], true);
  EXPECT_EQ(answer["best"], "fifo");
}

// Both start both jobs at once. Where the long one outlasts the run, only the short one is timed.
TEST_F(CompareTest, AnArmDoesNotWinByNeverFinishingAJob) {
  WriteScenario(R"(
  - {name: long, gpus: 1, count: 1, duration: 3h}
  - {name: short, gpus: 1, count: 1, duration: 1h}
  until: 4h
)");
  Json answer = Compared({"--vary", "workloads.long.duration=3h,30h", "--seeds", "2"});
  EXPECT_EQ(answer["arms"][1]["differences"]["jct_mean_s"]["mean"], -3600);
  EXPECT_EQ(answer["best"], "3h");
  EXPECT_THAT(answer["findings"].dump(), HasSubstr("30h cannot win: 50% of the jobs never finish"));
}

TEST_F(CompareTest, NobodyWinsWhereNothingStarts) {
  WriteScenario("\n  - {name: a, gpus: 32, count: 2, duration: 1h}\n");
  Json answer = Compared({"--vary", "pools.gpu.count=1,2", "--seeds", "1"});
  EXPECT_EQ(answer["best"], nullptr);
  EXPECT_EQ(answer["arms"][1]["means"]["wait_mean_s"]["mean"], nullptr);
  EXPECT_EQ(Compared({"--vary", "pools.gpu.count=1,4", "--seeds", "1"})["best"], "4");
}

// Under srtf the eight short jobs go first, and the long one waits an hour for them. Under fifo they wait for 3h.
TEST_F(CompareTest, SaysUnaskedWhoLosesAndHowBadTheAlternativeIs) {
  WriteScenario(R"(
  - {name: long, gpus: 8, count: 1, duration: 3h}
  - {name: short, gpus: 1, count: 8, duration: 1h}
)");
  Json answer = Compared({"--policy", "fifo,srtf"});
  EXPECT_EQ(answer["findings"][1], "Who loses under srtf: jobs of 8 GPUs (mean wait 1h against 0s).");
  EXPECT_EQ(answer["arms"][1]["losers"].size(), 1);  // The workload `long` is the same jobs.

  answer = Compared({"--policy", "srtf,fifo"});
  EXPECT_EQ(answer["findings"][0], "srtf does best (the baseline): its mean wait is 6m40s, against 2h40m under fifo.");
  EXPECT_THAT(answer["findings"].dump(), AllOf(HasSubstr("under fifo: jobs of 1 GPU (mean wait 3h against 0s)"),
                                               HasSubstr("under srtf: jobs of 8 GPUs")));

  WriteScenario(kLongThenShort);  // Here size does not tell the jobs apart.
  EXPECT_THAT(Compared({"--policy", "fifo,srtf"})["findings"].dump(), HasSubstr("under srtf: workload long"));
}

// Under kube-default, half of `b` holds a node for ten hours.
TEST_F(CompareTest, HeldGpusAreNoGainAndABatchIsNoOverload) {
  Write("jobs.csv", "name,submit,duration,gpus\na,0,10h,8\nb,1m,1h,16\n");
  WriteScenario(" [{trace: jobs.csv}]\n");
  Json answer = Compared({"--policy", "gang,kube-default", "--set", "pools.gpu.count=2"});
  EXPECT_GT(answer["arms"][1]["differences"]["gpu_allocation"]["mean"], 0.4);
  EXPECT_EQ(answer["arms"][1]["differences"]["gpu_allocation"]["verdict"], "waste");
  EXPECT_THAT(answer["findings"].dump(), AllOf(HasSubstr("held"), Not(HasSubstr("waits grow"))));
}

TEST_F(CompareTest, AddsSeedsUntilItCanTellOrReachesTheLimit) {
  WriteScenario(kLongThenShort);
  EXPECT_EQ(Compared({"--policy", "fifo,srtf"})["seeds"].size(), 5);

  // The second job waits for the first, whose length has the same mean in both arms.
  WriteScenario("\n  - {name: a, gpus: 8, count: 2, duration: 1h}\n");
  const Words arms{"--vary", "workloads.a.duration=1h,{exponential: {mean: 1h}}"};
  Json answer = Compared(arms);
  EXPECT_EQ(answer["seeds"].size(), 40);
  EXPECT_EQ(answer["open"][0]["metric"], "wait_mean_s");
  EXPECT_THAT(answer["findings"].dump(), HasSubstr("40 seeds, the limit"));
  EXPECT_EQ(Compared({arms[0], arms[1], "--seeds", "3"})["seeds"].size(), 3);
}

TEST_F(CompareTest, RefusesArmsThatAreTheSameOrHaveOtherSeeds) {
  WriteScenario(kLongThenShort);
  const std::string node =
      "{apiVersion: v1, kind: Node, metadata: {name: cpu}, status: {allocatable: {cpu: 1, pods: 9}}}";
  Write("node.yaml", node);
  Write("copy.yaml", node);
  Write("one.yaml", "{pools: [{count: 1, name: gpu}], warmup: 0s, faults: null}");
  Write("gang.yaml", "policy: gang");
  Write("seed.yaml", "{seed: 2, pools: [{name: gpu, count: 2}]}");
  const std::vector<std::pair<Words, std::string>> rows{
      {{"--policy", "gang+binpack,binpack+gang"}, "are the same"},
      {{"--policy", "gang,fifo,gang+kube-default"}, "'gang' and 'gang+kube-default' are the same"},
      {{"--policy", "binpack,kube-default+binpack"}, "are the same"},
      {{"--vary", "until=1h,3600"}, "are the same"},
      {{"--variant", "a=one.yaml"}, "make one.yaml change"},
      {{"--variant", "a=two.yaml", "--variant", "b=two.yaml"}, "'a' and 'b' are the same"},
      {{"--variant", "a=two.yaml", "--set", "pools.gpu.count=3"}, "against pools.gpu.count=3"},
      {{"--variant", "a=gang.yaml", "--policy", "fifo,srtf"}, "against policy=fifo"},
      {{"node.yaml", "--variant", "a=copy.yaml"}, "are the same"},
      {{"--variant", "a=seed.yaml"}, "sets the seed"}};
  for (auto [words, complaint] : rows) {
    words.insert(words.begin(), {"compare", "in.yaml", "--no-db"});
    const Outcome outcome = Call(words);
    EXPECT_EQ(outcome.status, 2) << words.back();
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

TEST_F(CompareTest, ArmsThatOnlyLookAlikeAreCompared) {
  std::filesystem::create_directory(folder() + "/next");
  Write("jobs.csv", "submit,duration,gpus\n0,1h,8\n");
  Write("next/jobs.csv", "submit,duration,gpus\n0,2h,8\n");
  Write("next/week.yaml", "workloads: [{name: log, trace: jobs.csv}]");
  WriteScenario(" [{name: log, trace: jobs.csv}]\n");
  EXPECT_EQ(Compared({"--variant", "next=next/week.yaml"})["best"], "baseline");
  EXPECT_EQ(Compared({"--policy", "volcano,volcano+kube-default"})["arms"].size(), 2);  // Volcano has its own scores.
}

TEST_F(CompareTest, RandomJobsOrFaultsAreMoreThanTieBreaks) {
  for (const std::string_view workloads :
       {"\n  - {name: a, gpus: 8, count: 5, duration: {uniform: {min: 1h, max: 2h}}}\n",
        "\n  - {name: a, gpus: 1, count: 1, duration: 9h}\n  until: 8h\n  faults: {gpuMtbf: 5h}\n"}) {
    WriteScenario(workloads);
    EXPECT_EQ(Compared({"--policy", "fifo,gang", "--seeds", "2"})["seeds_only_break_ties"], false) << workloads;
  }
}

TEST_F(CompareTest, WarnsOfALoadAboveOne) {
  WriteScenario("\n  - {name: a, gpus: 8, duration: 1h, arrival: {every: 30m}}\n  until: 1d\n");
  EXPECT_THAT(Compared({"--policy", "fifo,gang"})["findings"].dump(), HasSubstr("waits grow with the length"));
  WriteScenario(kLongThenShort);
  EXPECT_THAT(Compared({"--policy", "fifo,gang"})["findings"].dump(), Not(HasSubstr("waits grow with the length")));
}

TEST_F(CompareTest, TheTerminalAndTheReportGiveTheSameAnswer) {
  WriteScenario(kLongThenShort);
  EXPECT_THAT(Output({"compare", "in.yaml", "--policy", "fifo,srtf", "--report", "out.html"}),
              HasSubstr("srtf does best"));
  EXPECT_THAT(Read("out.html"), HasSubstr("srtf does best"));
  EXPECT_EQ(Rows("select policy, count(*) from runs group by 1"), (Words{"fifo|5", "srtf|5"}));
}

TEST_F(CompareTest, BadUsageStoresNothing) {
  WriteScenario(kLongThenShort);
  const std::vector<std::array<std::string, 3>> rows{{"--policy", "fifo", "nothing to compare"},
                                                     {"--policy", "fifo,fifo", "twice"},
                                                     {"--policy", "fifo,", "empty value"},
                                                     {"--policy", "fifo,fofo", "fofo"},
                                                     {"--variant", "two.yaml", "NAME=FILE"},
                                                     {"--variant", "a=absent.yaml", "absent.yaml"},
                                                     {"--vary", "until=1h", "nothing to compare"},
                                                     {"--vary", "policy=fifo,gang", "--policy A,B"},
                                                     {"--vary", "untl=1h,2h", "until"}};
  for (const auto& [flag, value, complaint] : rows) {
    const Outcome outcome = Call({"compare", "in.yaml", flag, value});
    EXPECT_EQ(outcome.status, 2) << value;
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
  EXPECT_THAT(Files(), testing::UnorderedElementsAre("in.yaml", "two.yaml"));
}

}  // namespace
}  // namespace fakefleet
