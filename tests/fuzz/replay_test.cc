#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/targets/sandbox.h"
#include "tests/fuzz/targets/targets.h"

namespace fakefleet::fuzz {
namespace {

namespace fs = std::filesystem;

class Corpus : public testing::TestWithParam<Target> {};

TEST_P(Corpus, IsTakenOrRefusedAsItsNameSays) {
  const fs::path folder = fs::path(FAKEFLEET_SOURCE_DIR "/tests/fuzz/corpus") / GetParam().name;
  ASSERT_FALSE(fs::is_empty(folder));
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& file = entry.path();
    const std::string input = (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
    const bool is_sound = !file.filename().native().starts_with("refused-");
    EXPECT_NO_THROW(EXPECT_EQ(GetParam().read(input), is_sound) << file) << file;
  }
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Corpus, testing::ValuesIn(kTargets),
                         [](const testing::TestParamInfo<Target>& each) { return std::string(each.param.name); });

TEST(Sandbox, KnowsThePathsThatLeadOut) {
  struct Case {
    std::string_view text;
    std::vector<std::string> settings;
    bool leads_out;
  };
  const std::vector<Case> cases = {
      {"spec: {include: [nodes.yaml], workloads: [{template: {mountPath: /data}}]}", {"until=1h"}, false},
      {"spec: {include: [nodes.yaml, /nodes.yaml]}", {}, true},
      {R"(spec: {workloads: [{trace: "\x2e./trace.csv"}]})", {}, true},
      {"a: &a /tree\nspec: {pools: [{intel: {prefix: *a}}]}", {}, true},
      {"", {"include.0=/nodes.yaml"}, true},
      {"", {"workloads.w={replay: ../dump.json}"}, true},
  };
  for (const Case& c : cases) EXPECT_EQ(MayLeaveSandbox(c.text, c.settings), c.leads_out) << c.text;
}

}  // namespace
}  // namespace fakefleet::fuzz
