#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

Words Lines(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

class Install : public ProgramTest {
 protected:
  // The standard output of a script that must succeed. It finds the program on its PATH, in the folder $build.
  [[nodiscard]] std::string Bash(const std::string& script) const {
    Process bash(folder(), {FAKEFLEET_SOURCE_DIR}, -1,
                 {"bash", "-euo", "pipefail", "-c", "build=${0%/*} source=$1; PATH=$build:$PATH; " + script});
    bash.CloseInput();
    const Outcome outcome = bash.Wait();
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out;
  }

  // The words that completion offers, without their meanings.
  [[nodiscard]] Words Suggested(const Words& typed) const {
    Words arguments{"completion", "--suggest", "--"};
    arguments.insert(arguments.end(), typed.begin(), typed.end());
    Words words;
    for (const std::string& line : Lines(Output(arguments))) words.push_back(line.substr(0, line.find('\t')));
    if (!words.empty()) words.erase(words.begin());
    return words;
  }
};

// Naming the one component keeps CMake from overwriting the install_manifest.txt of a real installation.
TEST_F(Install, APrefixHoldsAllThatTheMainJobNeeds) {
  EXPECT_THAT(Bash(R"(DESTDIR= cmake --install "$build" --component Unspecified --prefix "$PWD/my prefix"
                      "$source/cmake/try-install.sh" "my prefix")"),
              HasSubstr("ok: the trace example runs"));
}

TEST_F(Install, DestdirTakesEveryFile) {
  EXPECT_THAT(Bash(R"(DESTDIR=$PWD/stage cmake --install "$build" --component Unspecified --prefix "$PWD/prefix")"),
              HasSubstr("man1/fakefleet.1"));
  EXPECT_THAT(Files(), ElementsAre("stage"));
  EXPECT_TRUE(fs::exists(folder() + "/stage" + fs::canonical(folder()).string() + "/prefix/bin/fakefleet"));
}

TEST_F(Install, TheManualPageHasEveryCommandAndFlagAndNoWarning) {
  // Another formatter may justify or indent differently, so every run of spaces becomes one.
  const std::string page = Bash(R"(fakefleet help --man | groff -man -ww -Tutf8 -P-cbou 2>warnings | tr -s ' \n' ' ')");
  EXPECT_EQ(Read("warnings"), "");
  const Words commands = Suggested({""});
  EXPECT_THAT(commands, testing::IsSupersetOf({"run", "compare", "completion"}));
  for (const std::string& command : commands) {
    SCOPED_TRACE(command);
    const std::string usage = Lines(Output({"help", command})).at(0);
    EXPECT_THAT(page, HasSubstr(usage.substr(usage.find("fakefleet"))));
    for (const std::string& flag : Suggested({command, "--"})) EXPECT_THAT(page, HasSubstr(flag));
  }
  // Quotes, dashes and backslashes come out as a shell needs them.
  EXPECT_THAT(page, HasSubstr(R"(--vary pools.train.count=1..512 \ --target 'wait_p95_s<=1h')"));
}

TEST_F(Install, BashCompletesAsOneTypes) {
  Write("my scenario.yaml", "");
  Write("tree.yaml", "");
  fs::create_directory(folder() + "/trees");
  // Esc-* inserts every candidate. A $ is typed last, to show where the cursor was left.
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"expl\t", "explain $"},
      {"--v\t", "--version $"},
      {"help capa\t", "help capacity $"},
      {"example training-w\t", "example training-week $"},
      {"example fragmented > my\t", "example fragmented > my\\ scenario.yaml $"},
      {"run my\t", "run my\\ scenario.yaml $"},
      {"run - --json my\t--veri\t", "run - --json my\\ scenario.yaml --verify $"},
      {"run --set a.b=c:d --by q\t", "run --set a.b=c:d --by queue $"},
      {"run --by=na\t", "run --by=namespace $"},
      {"run --by 'na\t", "run --by 'namespace' $"},
      {"run --db=my\t", "run --db=my\\ scenario.yaml $"},
      {"run --seed my\t", "run --seed my$"},
      {"run --policy backf\t+to\t", "run --policy backfill+topology$"},
      {"run --policy kue\t+backf\t+bi\t", "run --policy kueue+backfill+binpack$"},
      {"run --policy gang+fif\t", "run --policy gang+fif$"},
      {"run --policy gang,fif\t", "run --policy gang,fif$"},
      {"compare --policy=gang,fif\t+bi\t", "compare --policy=gang,fifo+binpack$"},
      {"compare --variant a=my\t", "compare --variant a=my\\ scenario.yaml $"},
      {"render -o \x1b*", "render -o json yaml $"},
      {"merge a.db my\t-o tree.\t", "merge a.db my\\ scenario.yaml -o tree.yaml $"},
      {"devices \x1b*", "devices generate scan $"},
      {"devices generate my\t--prefix tr\t", "devices generate my\\ scenario.yaml --prefix trees/$"},
      {"devices scan my\t", "devices scan my$"},
      {"completion \x1b*", "completion bash fish zsh $"},
      {"nonesuch my\t", "nonesuch my$"},
  };
  // Ctrl-T prints the line and Ctrl-U clears it, so none is run.
  std::string keys = R"(source <(fakefleet completion bash); bind -x '"\C-t": echo "$READLINE_LINE"')"
                     "\n";
  for (const auto& [typed, line] : cases) keys += "fakefleet " + typed + "$\x14\x15";
  Write("keys", keys + "exit\n");
  // In a session of its own, an interactive bash leaves the terminal of whoever runs the tests alone.
  const Words lines = Lines(Bash("HISTFILE= INPUTRC=/dev/null TERM=dumb setsid --wait bash --norc -i <keys"));
  ASSERT_EQ(lines.size(), cases.size()) << testing::PrintToString(lines);
  for (std::size_t i = 0; i < cases.size(); ++i) EXPECT_EQ(lines[i], "fakefleet " + cases[i].second);
}

}  // namespace
}  // namespace fakefleet
