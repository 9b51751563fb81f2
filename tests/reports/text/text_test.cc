#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/core/random.h"
#include "models/kube/scheduler_message.h"
#include "reports/text/summary.h"
#include "reports/text/table.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

struct Rewrite {
  std::string_view text, expected;
};

TEST(Harmless, SpellsOutWhatATerminalWouldActOn) {
  const std::vector<Rewrite> cases = {
      {"plain é 日本 😀", "plain é 日本 😀"},
      {"\x1b[2J", R"(\x1b[2J)"},
      {"a\nb\r\t\x7f", R"(a\nb\x0d\t\x7f)"},
      {"\xc2\x9b", R"(\u009b)"},                            // The one-character escape.
      {"\xe2\x80\xae\xe2\x80\xac", R"(\u202e\u202c)"},      // Right to left, and back.
      {"\x9b\xff", R"(\x9b\xff)"},                          // Not UTF-8.
      {"\xc0\x9b", R"(\xc0\x9b)"},                          // Overlong.
      {"\xed\xa0\x80\xe6\x97", R"(\xed\xa0\x80\xe6\x97)"},  // A surrogate, then a character cut short.
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(Harmless(text), expected);
}

TEST(Harmless, LeavesNoControlCharacterInAnyBytesAndChangesNothingTheSecondTime) {
  RandomStream random(1, "bytes");
  for (int round = 0; round < 500; ++round) {
    std::string bytes;
    while (bytes.size() < 12) bytes += static_cast<char>(random.Below(256));
    const std::string shown = Harmless(bytes);
    EXPECT_TRUE(std::ranges::none_of(shown, [](unsigned char c) { return c < 0x20 || c == 0x7f; })) << shown;
    EXPECT_EQ(Harmless(shown), shown);
  }
}

TEST(Paragraph, BreaksAtSpacesUnderItsLead) {
  const std::string word(48, 'x');
  EXPECT_EQ(Paragraph(" - ", word + " " + word + " y"), " - " + word + " " + word + "\n   y\n");
}

TEST(ShellQuote, QuotesOnlyWhatNeedsIt) {
  const std::vector<Rewrite> cases = {{"pools.a.count=2", "pools.a.count=2"},
                                      {"", "''"},
                                      {"a b$(c)", "'a b$(c)'"},
                                      {"it's", R"('it'\''s')"},
                                      {"a\x1b'", R"($'a\x1b\x27')"}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(ShellQuote(text), expected);
}

TEST(Words, CountsAndPercentages) {
  EXPECT_EQ(Counted(1, "pod"), "1 pod");
  EXPECT_EQ(Counted(999, "pod"), "999 pods");
  EXPECT_EQ(Counted(1'002'048, "GPU"), "1,002,048 GPUs");
  const std::vector<std::pair<double, std::string_view>> cases = {
      {0, "0%"}, {1e-9, "0.1%"}, {0.834, "83%"}, {0.99999, "99.9%"}, {1 - 1e-15, "100%"}, {1, "100%"}, {1.3, "130%"}};
  for (const auto& [part, expected] : cases) EXPECT_EQ(Percent(part), expected);
}

TEST(NameRanges, JoinsNumberedNames) {
  struct Case {
    std::vector<std::string_view> names;
    std::size_t width;
    std::string_view expected;
  };
  const std::vector<Case> cases = {
      {{"gpu-3"}, 80, "gpu-3"},
      {{"gpu-10", "gpu-9", "gpu-8", "gpu-12", "cpu-1", "login"}, 80, "cpu-1, gpu-[8-10,12], login"},
      {{"n08", "n09", "n10"}, 80, "n[08-10]"},
      {{"n1", "n02"}, 80, "n[1,02]"},
      {{"n", "n0", "n1"}, 80, "n, n[0-1]"},
      {{"n1", "n3", "n5", "n7", "n9"}, 4, "n[1,3] and 3 more"},
      {{"a-very-long-name", "b"}, 4, "a-very-long-name and 1 more"},
      {{"n99999999999999999999999"}, 80, "n99999999999999999999999"},
  };
  for (const Case& c : cases) EXPECT_EQ(NameRanges(c.names, c.width), c.expected);
}

TEST(Table, AlignsCharactersAndEndsNoLineInSpaces) {
  Table table({{.heading = "NAME"}, {.heading = "N", .align = Align::kRight}, {.heading = "NOTE"}});
  table.Add({"é", "100", ""});
  table.Add({"a\nb", "2", "x"});
  EXPECT_EQ(table.Format(1), " NAME     N   NOTE\n é      100\n a\\nb     2   x\n");
}

TEST(RefusalsIn, ReadsTheFiltersPartOfTheMessage) {
  struct Case {
    std::string_view message;
    std::vector<NodeRefusal> expected;
  };
  const std::vector<Case> cases = {
      {"0/5 nodes are available: 1 Insufficient nvidia.com/gpu, 4 node(s) were unschedulable. preemption: 0/5 nodes "
       "are available: 5 Preemption is not helpful for scheduling.",
       {{4, "were unschedulable"}, {1, "Insufficient nvidia.com/gpu"}}},
      {"0/2 nodes are available: 2 one, two.", {{2, "one, two"}}},
      {"0/2 nodes are available: pod affinity terms conflict.", {}},
      {"no nodes available to schedule pods", {}},
  };
  for (const Case& c : cases) EXPECT_EQ(RefusalsIn(c.message), c.expected) << c.message;
}

}  // namespace
}  // namespace fakefleet
