#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;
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
  Json answer = Compared({"--vary", "pools.a100.nvidia.migConfig=all-disabled,all-1g.10gb", "--seeds", "1"});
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
                                                     {"--policy", "fifo,", "empty name"},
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
