#include <gmock/gmock.h>

#include <csignal>

#include "tests/e2e/harness.h"
#include "tests/e2e/inputs.h"

namespace fakefleet {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Runs = ProgramTest;

TEST_F(Runs, AreSummarisedAndStored) {
  Write("my s.yaml", kCrowded);
  EXPECT_THAT(Output({"run", "my s.yaml", "--seed", "5"}),
              AllOf(HasSubstr("Ran crowded under kube-default, seed 5"), HasSubstr("2 Running, 1 Pending"),
                    HasSubstr("2 nodes   Insufficient nvidia.com/gpu"),
                    HasSubstr("fakefleet explain 'my s.yaml' --seed 5 --pod default/train-2"),
                    HasSubstr("Stored as run 1 in fakefleet.db")));
  EXPECT_THAT(Rows("select name, phase from pods order by name"),
              ElementsAre("train-0|Running", "train-1|Running", "train-2|Pending"));
}

TEST_F(Runs, AccumulateWithWhatWasSet) {
  EXPECT_EQ(Call({"run", "-", "--db", "a.db"}, kCrowded).status, 0);
  EXPECT_EQ(Call({"run", "-", "--db=a.db", "--set", "pools.gpu.count=3", "--until", "1h", "--set", "seed=2"}, kCrowded)
                .status,
            0);
  EXPECT_THAT(Rows("select run_id, seed, parameters from runs", "a.db"),
              ElementsAre("1|1|{}", R"(2|2|{"pools.gpu.count":3,"seed":2,"until":"1h"})"));
  EXPECT_THAT(Rows("select run_id from pods where phase = 'Pending'", "a.db"), ElementsAre("1"));
}

TEST_F(Runs, LeaveNoFileUnderNoDb) {
  EXPECT_THAT(Output({"run", "-", "--no-db"}, kCrowded), HasSubstr("Not stored"));
  EXPECT_THAT(Files(), IsEmpty());
}

TEST_F(Runs, ThatMissAnExpectationExitWith1AndAreStored) {
  Write("s.yaml", std::string(kCrowded) + "  expect: [{metric: pods_pending, max: 0}]\n");
  const Outcome outcome = Call({"run", "s.yaml"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("MISSED  s.yaml:16: "));
  EXPECT_THAT(Rows("select count(*) from runs"), ElementsAre("1"));
}

TEST_F(Runs, RoundAnExpectationsValueUnlessThatWouldHideTheMiss) {
  // 19/28 of the GPU time is allocated: 0.678571...
  const std::string scenario = std::string(kCrowded) + "  expect: [{metric: gpu_allocation, min: ";
  for (const auto& [least, value] : {std::pair("0.9", "and is 0.679\""), {"0.679", "and is 0.6786\""}}) {
    const Outcome outcome = Call({"run", "-", "--no-db", "--json", "--until=315s"}, scenario + least + "}]\n");
    EXPECT_THAT(outcome.out, HasSubstr(value));
  }
}

TEST_F(Runs, RefuseToOverwriteAFileThatIsNoDatabase) {
  Write("notes.txt", "keep me");
  EXPECT_EQ(Call({"run", "-", "--db", "notes.txt"}, kCrowded).status, 2);
  EXPECT_EQ(Read("notes.txt"), "keep me");
}

TEST_F(Runs, ThatAreInterruptedLeaveEarlierOnesWhole) {
  Write("s.yaml", std::string(kCrowded).append(kUnknownKind));
  ASSERT_EQ(Call({"run", "s.yaml"}).status, 0);
  for (const auto& [command, signal] : {std::pair("run", SIGINT), {"run", SIGTERM}, {"explain", SIGINT}}) {
    Process endless(folder(), {command, "s.yaml", "--set", "workloads.train.count=100000000", "--set",
                               "workloads.train.duration=30s"});
    endless.AwaitError("Gadget");  // The input has been read.
    endless.Signal(signal);
    const Outcome outcome = endless.Wait();
    EXPECT_EQ(outcome.status, 130);
    EXPECT_THAT(outcome.err, HasSubstr("interrupted"));
  }
  EXPECT_THAT(Rows("pragma integrity_check"), ElementsAre("ok"));
  EXPECT_THAT(Rows("select run_id, count(*) from pods group by 1"), ElementsAre("1|3"));
  EXPECT_THAT(Files(), ElementsAre("fakefleet.db", "s.yaml"));
}

TEST_F(Runs, CanBeInterruptedWhileWaitingForInput) {
  Process reader(folder(), {"run", "-"});
  reader.Feed(std::string(1 << 21, '\n'));  // More than a pipe holds, so the program is reading by now.
  reader.Signal(SIGINT);
  EXPECT_EQ(reader.Wait().status, 130);
  EXPECT_THAT(Files(), IsEmpty());
}

}  // namespace
}  // namespace fakefleet
