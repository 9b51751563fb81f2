#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/harness.h"
#include "tests/e2e/inputs.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;

// On 4 nodes nothing waits. On 3 one small job waits an hour, on 2 both do, and on 1 the large job never starts.
constexpr std::string_view kTwoSizes = R"(apiVersion: fakefleet/v1
kind: Scenario
spec:
  controlPlane: ideal
  policy: gang
  pools: [{name: h, count: 4, preset: dgx-h100}]
  workloads:
  - {name: large, gpus: 16, duration: 1h}
  - {name: small, gpus: 8, count: 2, duration: 1h}
)";

class GateTest : public ProgramTest {
 protected:
  GateTest() { Write("in.yaml", kTwoSizes); }
};

TEST_F(GateTest, FailsAnArmThatIsWorseBeyondTheMargin) {
  struct Case {
    const char *nodes, *tolerance;
    int status;
    const char* says;
  };
  const std::vector<Case> cases = {
      {"4,3", "wait_mean_s", 1, "fails for 3 on wait_mean_s: it is 20m against 0s"},
      {"3,4", "wait_mean_s", 0, "The gate passes"},
      {"4,3", "wait_mean_s:20m", 0, "within the margin"},
      {"4,3", "wait_mean_s:1199", 1, "where 19m59s"},
      {"4,3", "wait_mean_s:500%", 1, "a share of 0"},
      {"4,3", "jct_mean_s:34%", 0, "within the margin"},
      {"4,3", "jct_mean_s:33%", 1, "(33.3%)"},
      {"4,3", "wait_mean_s{gpus>=16}", 0, "The gate passes"},
      {"4,3", "gpu_allocation:0.5", 0, "within the margin"},
      {"2,1", "makespan_s:1000%", 1, "work undone"},
      {"2,1", "preemptions", 1, "work undone"},
      {"2,1", "jobs_completed:1", 0, "within the margin"},
      {"1,2", "jct_mean_s{workload=large}", 0, "The gate passes"},
      {"4,3", "throughput", 1, "not measured"},
      {"4,3", "wait_mean_s{workload=tiny}", 2, "matches no job"},
      {"4,3", "nodes", 2, "neither better nor worse"},
      {"4,3", "wait_mean_s<=1h", 2, "a margin, not a bound"},
      {"4,3", "wait_mean_s:-5%", 2, "below 0"},
      {"4,3", "gpu_allocation:5", 2, "write 5%"},
      {"4,3", "wait_mean_s:nan", 2, "not a time"},
      {"4,3", "wait_mean_s:", 2, "not a time"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(fmt::format("{} {}", c.nodes, c.tolerance));
    const Outcome outcome = Call({"compare", "in.yaml", "--no-db", "--seeds", "2", "--vary",
                                  fmt::format("pools.h.count={}", c.nodes), "--fail-if-worse", c.tolerance});
    EXPECT_EQ(outcome.status, c.status);
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(c.says));
  }
}

TEST_F(GateTest, IsJudgedByMergeAndAgainOnResuming) {
  const auto compare = [&](const Words& more) {
    Words words{"compare", "in.yaml", "--vary", "pools.h.count=4,5,3", "--seeds", "1", "--fail-if-worse", "makespan_s"};
    words.insert(words.end(), more.begin(), more.end());
    return Call(words);
  };
  for (const char* shard : {"0/2", "1/2"}) EXPECT_THAT(compare({"--shard", shard}).err, HasSubstr("does not judge"));
  const Outcome merged = Call({"merge", "fakefleet-0.db", "fakefleet-1.db", "-o", "fakefleet.db"});
  EXPECT_EQ(merged.status, 1);
  EXPECT_THAT(merged.err, HasSubstr("The gate fails for 3"));

  const Outcome resumed = compare({"--json", "--report", "gate.md"});
  EXPECT_EQ(resumed.status, 1);
  const nlohmann::json gate = nlohmann::json::parse(resumed.out)["gate"];
  EXPECT_EQ(gate["passed"], false);
  EXPECT_EQ(gate["checks"][0]["verdict"], "no_worse");
  EXPECT_EQ(gate["checks"][1]["worse_by"]["mean"], 3600);
  EXPECT_THAT(Read("gate.md"), HasSubstr("The gate fails for 3"));
}

TEST_F(GateTest, ExpectTakesTargetsAndJobs) {
  struct Case {
    const char *nodes, *entry;
    int status;
    const char* says;
  };
  const std::vector<Case> cases = {
      {"3", R"({target: "wait_p95_s{gpus>=16}<=1m"})", 0, "1 of 1"},
      {"3", R"({target: "wait_p95_s{workload=small}<1h"})", 1, "1h"},
      {"1", R"({target: "wait_mean_s<=1d"})", 1, "never started"},
      {"4", R"({target: "throughput>=0"})", 1, "not measured"},
      {"4", R"({target: "jobs{queue=none}<=5"})", 1, "no job matches"},
      {"4", R"({target: "wait<=1h"})", 2, "expect[0].target: unknown metric"},
      {"4", "{job: small-1, state: Succeeded}", 0, "1 of 1"},
      {"1", "{job: default/large-0, state: Succeeded}", 1, "it is Pending"},
      {"4", "{job: large, state: Succeeded}", 1, "large-0"},
      {"4", "{job: large-0}", 2, "state"},
  };
  for (const Case& c : cases) {
    for (const char* store : {"--no-db", "--db=out.db"}) {
      SCOPED_TRACE(fmt::format("{} {} {}", c.nodes, c.entry, store));
      const Outcome outcome = Call({"run", "in.yaml", store, "--set", fmt::format("pools.h.count={}", c.nodes), "--set",
                                    fmt::format("expect=[{}]", c.entry)});
      EXPECT_EQ(outcome.status, c.status);
      EXPECT_THAT(outcome.out + outcome.err, HasSubstr(c.says));
    }
  }
}

TEST_F(GateTest, AnUnfinishedManifestMeetsNoTargetOnTheLastFinish) {
  Write("pod.yaml", R"({apiVersion: v1, kind: Pod, metadata: {name: long, annotations: {fakefleet/duration: 2d}},
                        spec: {containers: [{name: c, image: i}]}})");
  EXPECT_EQ(Call({"run", "in.yaml", "pod.yaml", "--no-db", "--until", "1d", "--set",
                  R"(expect=[{target: "makespan_s<=2h"}])"})
                .status,
            1);
}

TEST_F(GateTest, AWarningFailsEveryCommandThatIsAskedTo) {
  Write("warns.yaml", std::string(kTwoSizes).append(kUnknownKind));
  const std::vector<Words> commands = {
      {"run"},
      {"validate"},
      {"explain"},
      {"diagnose"},
      {"render", "--at", "1m"},
      {"compare", "--vary", "pools.h.count=4,3", "--seeds", "1"},
      {"scale", "--vary", "pools.h.count=4,3"},
      {"capacity", "--vary", "pools.h.count=3..4", "--target", "wait_mean_s<=1h", "--seeds", "1"}};
  for (Words words : commands) {
    SCOPED_TRACE(words.front());
    words.emplace_back("warns.yaml");
    EXPECT_EQ(Call(words).status, 0);
    words.emplace_back("--fail-on-warning");
    EXPECT_EQ(Call(words).status, 1);
    words[words.size() - 2] = "in.yaml";
    EXPECT_EQ(Call(words).status, 0);
  }
}

}  // namespace
}  // namespace fakefleet
