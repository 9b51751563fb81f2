#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <sstream>

#include "tests/e2e/harness.h"
#include "tests/e2e/inputs.h"

namespace fakefleet {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

using Usage = ProgramTest;

TEST_F(Usage, HelpHasAnExampleOfEachCommand) {
  const std::string overview = Output({"--help"});
  for (const std::string command : {"run", "explain", "render", "validate", "example", "help"}) {
    EXPECT_THAT(overview, HasSubstr("fakefleet " + command + " "));
    EXPECT_THAT(Output({"help", command}), AllOf(HasSubstr("Usage: fakefleet " + command), HasSubstr("Examples:")));
    EXPECT_EQ(Output({command, "--help"}), Output({"help", command}));
  }
  EXPECT_THAT(Output({"--version"}), MatchesRegex("fakefleet [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(Usage, MistakesExitWith2SayWhatToDoAndCreateNothing) {
  Write("s.yaml", kCrowded);
  const std::vector<std::pair<Words, std::string>> cases = {
      {{}, "Usage:"},
      {{"explian"}, "did you mean 'explain'?"},
      {{"run"}, "no input"},
      {{"run", "s.yaml", "--sead=1"}, "did you mean '--seed'?"},
      {{"run", "s.yaml", "--ver"}, "did you mean '--verify'?"},
      {{"run", "s.yaml", "-x"}, "no flag '-x'"},
      {{"run", "s.yaml", "--db"}, "--db"},
      {{"run", "s.yaml", "--db", ""}, "--db"},
      {{"run", "s.yaml", "--db", "--json"}, "--db"},
      {{"run", "s.yaml", "--json=1"}, "--json"},
      {{"run", "s.yaml", "--db", "a.db", "--no-db"}, "contradict"},
      {{"run", "s.yaml", "--seed", "many"}, "seed"},
      {{"run", "s.yaml", "--until", "soon"}, "until"},
      {{"run", "s.yaml", "--policy", "nonesuch"}, "nonesuch"},
      {{"run", "s.yaml", "--set", "pools.gpu.cuont=1"}, "count"},
      {{"run", "missing.yaml"}, "missing.yaml"},
      {{"validate", "s.yaml", "--policy", "nonesuch"}, "nonesuch"},
      {{"explain", "s.yaml", "--pod", "trian-2"}, "train-2"},
      {{"explain", "s.yaml", "--attempt", "second"}, "use first or last"},
      {{"render", "s.yaml", "-o", "xml"}, "use yaml or json"},
      {{"render", "s.yaml", "--at", "noon"}, "1h30m"},
      {{"example", "training-weak"}, "did you mean 'training-week'?"},
      {{"completion"}, "bash, zsh or fish"},
      {{"completion", "tcsh"}, "use bash, zsh or fish"},
      {{"completion", "--suggest"}, "--suggest -- run"},
      {{"help", "run", "--man"}, "leave the name out"},
  };
  for (const auto& [arguments, complaint] : cases) {
    SCOPED_TRACE(testing::PrintToString(arguments));
    const Outcome outcome = Call(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
    EXPECT_THAT(Files(), ElementsAre("s.yaml"));
  }
}

TEST_F(Usage, EscapeSequencesNeverReachTheTerminal) {
  const std::string bad = "\x1b[2J";
  Write(bad, std::string(kCrowded).append(kUnknownKind));
  for (const Words& arguments :
       std::vector<Words>{{bad}, {"run", "--" + bad}, {"run", bad + "x"}, {"run", bad, "--db", bad + ".db"}}) {
    const Outcome outcome = Call(arguments);
    EXPECT_THAT(outcome.out + outcome.err, AllOf(HasSubstr("2J"), Not(HasSubstr("\x1b"))));
  }
}

TEST_F(Usage, AFailedWriteExitsWith3) {
  Write("out", "");
  const int read_only = open((folder() + "/out").c_str(), O_RDONLY | O_CLOEXEC);
  const Outcome outcome = Process(folder(), {"--help"}, read_only).Wait();
  close(read_only);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write standard output"));
}

TEST_F(Usage, AClosedPipeIsQuiet) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  const Outcome outcome = Process(folder(), {"--help"}, ends[1]).Wait();
  close(ends[1]);
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Usage, EveryExampleMeetsItsExpectations) {
  std::istringstream list(Output({"example"}));
  int examples = 0;
  for (std::string line; std::getline(list, line); ++examples) {
    const std::string name = line.substr(0, line.find(' '));
    SCOPED_TRACE(name);
    const std::string scenario = Output({"example", name});
    EXPECT_THAT(Output({"run", "-", "--no-db"}, scenario), HasSubstr("Expectations:"));
    // --verify scans every node after every event, so it gets only the first hours of a long example.
    Words verify = {"run", "-", "--verify", "--no-db"};
    if (name == "training-week")
      verify.insert(verify.end(), {"--until", "3h", "--set", "warmup=0", "--set", "expect="});
    EXPECT_EQ(Call(verify, scenario).status, 0);
    EXPECT_THAT(Output({"validate", "-", "--strict"}, scenario), HasSubstr("valid"));
  }
  EXPECT_GT(examples, 0);
}

TEST_F(Usage, ValidateSaysWhatWasReadAndWhatIsNotModelled) {
  const Outcome outcome = Call({"validate", "-"}, std::string(kCrowded).append(kUnknownKind));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(
      outcome.out,
      "The input is valid, with 1 warning (above).\n  Scenario   crowded\n  Nodes      2 (1 pool)\n  Pods       3\n");
  EXPECT_THAT(outcome.err, HasSubstr("Gadget"));
}

TEST_F(Usage, StrictValidationRefusesAnUnknownField) {
  Write("pod.yaml",
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  nodeSelecter: {}\n"
        "  containers: [{name: main, image: app}]\n");
  EXPECT_EQ(Call({"validate", "pod.yaml"}).status, 0);
  const Outcome strict = Call({"validate", "pod.yaml", "--strict"});
  EXPECT_EQ(strict.status, 2);
  EXPECT_THAT(strict.err, HasSubstr("pod.yaml:5: spec.nodeSelecter: "));
}

}  // namespace
}  // namespace fakefleet
