// Runs the manual. tests/e2e/docs/steps.h says what a page's code comes to, and tests/fixtures/docs/ has what it meets.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "tests/e2e/docs/steps.h"
#include "tests/e2e/harness.h"

namespace fakefleet::docs {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

fs::path InSource(const fs::path& path) { return FAKEFLEET_SOURCE_DIR / path; }

std::string TextOf(const fs::path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

Words Pages() {
  Words pages;
  for (const fs::path folder : {"", "docs"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(InSource(folder))) {
      if (entry.path().extension() == ".md") pages.push_back(folder / entry.path().filename());
    }
  }
  std::ranges::sort(pages);
  return pages;
}

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Whole words must agree, but not where lines break or how columns are padded.
std::optional<std::string> FirstMissing(const Words& shown, std::string_view output) {
  const Words printed = WordsOf(output);
  auto rest = printed.begin();
  for (const std::string& line : shown) {
    const auto found = std::ranges::search(std::ranges::subrange(rest, printed.end()), WordsOf(line));
    if (found.empty()) return line;
    rest = found.end();
  }
  return std::nullopt;
}

Words BrokenLinks(const fs::path& name, const Page& page) {
  Words faults;
  for (const auto& [line, target] : page.links) {
    if (target.find("://") != std::string::npos) continue;
    const std::size_t hash = target.find('#');
    const fs::path file = InSource(hash == 0 ? name : name.parent_path() / target.substr(0, hash));
    if (!fs::exists(file) ||
        (hash != std::string::npos && !ParsePage(TextOf(file)).anchors.contains(target.substr(hash + 1)))) {
      faults.push_back(fmt::format("{}:{}: {} leads nowhere", name.string(), line, target));
    }
  }
  return faults;
}

class Manual : public ProgramTest {
 protected:
  // Runs the page's steps in one shell, and returns what went wrong.
  Words Follow(const std::string& name, const std::string& markdown) {
    const std::vector<Step> steps = StepsOf(ParsePage(WithItsServerRunning(markdown)));
    if (steps.empty()) return {};
    std::string script = fmt::format("source '{}'\n", InSource("tests/fixtures/docs/session.sh").string());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      Write(fmt::format("{}.sh", i), steps[i].script + "\n");
      script += fmt::format("step {}\n", i);
    }
    Process shell(folder(), {}, -1, {"bash", "-c", script, "bash"});
    shell.CloseInput();
    const Outcome session = shell.Wait();
    EXPECT_EQ(session.status, 0) << session.err;

    Words faults;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Step& step = steps[i];
      const std::string status = Read(fmt::format("{}.status", i)), output = Read(fmt::format("{}.out", i));
      const auto fail = [&](const std::string& what) {
        faults.push_back(fmt::format("{}:{}: {}\n$ {}\n{}", name, step.line, what, step.script, output));
      };
      if (status != std::to_string(step.status)) {
        fail(fmt::format("the exit status is {}, not {}", status, step.status));
      } else if (const std::optional<std::string> line = FirstMissing(step.shown, output)) {
        fail("it does not print: " + *line);
      }
    }
    return faults;
  }

 private:
  // A block of Python is a server. It gets a free port, which takes the place of the one on the page.
  std::string WithItsServerRunning(const std::string& markdown) {
    constexpr std::string_view kPort = "8888";
    const Page page = ParsePage(markdown);
    const auto python = std::ranges::find(page.code, "python", &Code::language);
    if (python == page.code.end()) return markdown;
    Write("server.py", Replaced(python->text, kPort, "0"));
    server_.emplace(folder(), Words{}, -1, Words{"python3", InSource("tests/fixtures/docs/serve.py"), "server.py"});
    server_->AwaitError("listening");
    const std::string port = Read("port");
    if (port.empty()) ADD_FAILURE() << "The page's server did not start: " << server_->Wait().err;
    return port.empty() ? "" : Replaced(markdown, kPort, port);
  }

  std::optional<Process> server_;
};

class ManualPage : public Manual, public testing::WithParamInterface<std::string> {};

TEST_P(ManualPage, Works) {
  const std::string& name = GetParam();
  const std::string markdown = TextOf(InSource(name));
  for (const std::string& fault : BrokenLinks(name, ParsePage(markdown))) ADD_FAILURE() << fault;
  for (const std::string& fault : Follow(name, markdown)) ADD_FAILURE() << fault;
}

INSTANTIATE_TEST_SUITE_P(Every, ManualPage, testing::ValuesIn(Pages()), [](const auto& page) {
  std::string name = page.param;
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
});

TEST_F(Manual, EachKindOfMistakeIsNamedWithItsLine) {
  const std::string markdown = R"(# A page
```sh
fakefleet example \
  no-such-example
fakefleet policies  # exits 1
fakefleet run absent.yaml | cat
no-such-tool
./dev no-such-command
sqlite3 fakefleet.db "select 1
                      from nowhere"
fakefleet presets
```
```text
dgx-a100
no-such-preset
```
Try `fakefleet example
no-such-example`, `fakefleet run FILE --no-such-flag` or `fakefleet no-such-command`.
```yaml
apiVersion: fakefleet/v1
kind: Scenario
spec: {pols: []}
```
```sql
select no_such_column from jobs;
```
```
fakefleet policies
```
These are right: `fakefleet run`, `fakefleet run FILE --db=NAME`, `./dev test` and `fakefleet --version`.
)";
  Words places;
  for (const std::string& fault : Follow("p", markdown)) places.push_back(fault.substr(0, fault.find(": ")));
  EXPECT_THAT(places, ElementsAre("p:3", "p:5", "p:6", "p:7", "p:8", "p:9", "p:11", "p:17", "p:18", "p:18", "p:20",
                                  "p:25", "p:28"));
}

TEST_F(Manual, CommandsShareAShellAndThePagesFiles) {
  const std::string markdown = R"(Save this as `a.txt`:

```text
one two
```

```console
$ name=a.txt  # It's a comment.
$ cat "$name" - <<EOF
three
EOF
one
...
three
```
)";
  EXPECT_THAT(Follow("p", markdown), IsEmpty());
}

TEST(ManualLinks, MustReachAFileAndAHeading) {
  const Page page = ParsePage("[a](scale.md#capacity) `[b](code.md)`\n[c](absent.md)\n\n[`d`](#absent)\n");
  EXPECT_THAT(BrokenLinks("docs/scale.md", page), ElementsAre(HasSubstr(":2: absent.md"), HasSubstr(":4: #absent")));
}

}  // namespace
}  // namespace fakefleet::docs
