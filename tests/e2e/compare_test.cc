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
  const std::vector<std::array<std::string, 3>> rows{
      {"--policy", "fifo", "nothing to compare"}, {"--policy", "fifo,fifo", "twice"},
      {"--policy", "fifo,", "empty name"},        {"--policy", "fifo,fofo", "fofo"},
      {"--variant", "two.yaml", "NAME=FILE"},     {"--variant", "a=absent.yaml", "absent.yaml"}};
  for (const auto& [flag, value, complaint] : rows) {
    const Outcome outcome = Call({"compare", "in.yaml", flag, value});
    EXPECT_EQ(outcome.status, 2) << value;
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
  EXPECT_THAT(Files(), testing::UnorderedElementsAre("in.yaml", "two.yaml"));
}

}  // namespace
}  // namespace fakefleet
