#include "reports/text/explanation.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace fakefleet {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

NodeVerdict Scored(std::string node, std::int64_t fit) {
  return {.node = std::move(node), .scores = {{"Taints", 300}, {"Fit", fit}}, .total = 300 + fit};
}

TEST(Explanation, GroupsRefusalsByReasonThenByFigures) {
  const PodExplanation pod{.pod = "ml/a",
                           .message = "no room",
                           .attempt = Attempt{.nodes = {{.node = "cpu-0", .reasons = {"tainted"}},
                                                        {.node = "gpu-0", .reasons = {"full"}, .detail = "1 free"},
                                                        {.node = "gpu-1", .reasons = {"full"}, .detail = "2 free"},
                                                        {.node = "gpu-2", .reasons = {"full"}, .detail = "2 free"}},
                                              .message = "no room"},
                           .suggestions = {{.change = "ask for 2", .node = "gpu-1"},
                                           {.change = "move b", .node = "gpu-0", .hurts = "b", .is_proved = false}}};
  EXPECT_EQ(FormatExplanation(pod), R"(ml/a is Pending: submitted at 0s

At 0s the scheduler said:
  no room

Nodes that do not fit: 4 of 4
  full (3 nodes)
    gpu-[1-2]   2 free
    gpu-0       1 free
  tainted (1 node)
    cpu-0

What would start it (each was run alone, and works)
  - ask for 2; it then goes to gpu-1
      hurts: no other job in this run

What would make room at that moment (by the scheduler's filters; not run)
  - move b; it then goes to gpu-0
      hurts: b
)");
}

TEST(Explanation, RanksScoresAndShowsThePluginsThatDecide) {
  const Attempt attempt{.nodes = {Scored("n0", 10), Scored("n1", 10), Scored("n2", 50), Scored("n3", 50),
                                  NodeVerdict{.node = "n4", .sampled = false}},
                        .chosen = "n3"};
  EXPECT_EQ(FormatFeasibleNodes(attempt, NodeListing::kGrouped), R"(
Nodes that fit: 5 of 5
  NODE          TOTAL   Fit
  n3 (chosen)     350    50
  n2              350    50
  n[0-1]          310    10
  Equal on all: Taints 300
  2 nodes tie for the best total; the seed picks one.
  Node sampling stopped before it came to 1 of them: n4.
)");
}

TEST(Explanation, CutsLongListsShortUnlessEveryNodeIsAskedFor) {
  Attempt attempt{.chosen = "n99"};
  for (int i = 0; i < 100; ++i) attempt.nodes.push_back(Scored(fmt::format("n{}", i), i));
  EXPECT_THAT(FormatFeasibleNodes(attempt, NodeListing::kGrouped),
              AllOf(HasSubstr("92 more nodes"), Not(HasSubstr("n0 "))));
  EXPECT_THAT(FormatFeasibleNodes(attempt, NodeListing::kEvery), AllOf(Not(HasSubstr("more nodes")), HasSubstr("n0 ")));
}

TEST(Explanation, CoversPodsOffTheUsualPath) {
  const std::vector<std::pair<PodExplanation, std::string>> cases = {
      {{.message = "gated"}, "gated\n\nThe scheduler never tried"},
      {{.phase = PodPhase::kRunning, .node = "n", .names_node = true}, "It names its node"},
      {{.phase = PodPhase::kRunning, .node = "n"}, "together with its job"},
      {{.attempt = Attempt{.nominated = "n", .victims = {"a/b", "a/c"}}},
       "nominated n and evicts 2 pods there\n  a/b, a/c"},
      {{.attempt = Attempt{.message = "no room"}}, "None of the small changes"},
      {{.attempt = Attempt{.nodes = {{.node = "n"}}, .chosen = "n"}}, "n was chosen without scoring"},
  };
  for (const auto& [pod, expected] : cases) EXPECT_THAT(FormatExplanation(pod), HasSubstr(expected));
}

TEST(Explanation, PassesNoEscapeSequenceOn) {
  const std::string bad = "\x1b[2J";
  const PodExplanation pod{
      .pod = bad,
      .node = bad,
      .reason = bad,
      .message = bad,
      .attempt = Attempt{.nodes = {{.node = bad, .reasons = {bad}, .detail = bad}, {.node = bad, .scores = {{bad, 1}}}},
                         .chosen = bad,
                         .nominated = bad,
                         .victims = {bad}},
      .suggestions = {{.change = bad, .node = bad}}};
  EXPECT_THAT(FormatExplanation(pod), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace fakefleet
