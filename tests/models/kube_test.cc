#include <gtest/gtest.h>

#include "models/kube/pod.h"

namespace fakefleet {
namespace {

TEST(Requirement, FollowsItsOperator) {
  using enum SelectorOperator;
  struct Case {
    const char* name;
    SelectorOperator op;
    std::vector<std::string> values;
    std::optional<std::string_view> label;
    bool holds;
  };
  const std::vector<Case> cases = {
      {"listed", kIn, {"a", "b"}, "b", true},
      {"not listed", kIn, {"a"}, "b", false},
      {"absent is not empty", kIn, {""}, std::nullopt, false},
      {"NotIn accepts an absent label", kNotIn, {"a"}, std::nullopt, true},
      {"NotIn refuses a listed value", kNotIn, {"a"}, "a", false},
      {"an empty value exists", kExists, {}, "", true},
      {"absent", kDoesNotExist, {}, std::nullopt, true},
      {"compared as numbers", kGt, {"9"}, "10", true},
      {"strictly greater", kGt, {"9"}, "9", false},
      {"less", kLt, {"9"}, "8", true},
      {"not a whole number", kLt, {"9"}, "1.5", false},
      {"nothing to compare", kLt, {"9"}, std::nullopt, false},
  };
  for (const Case& c : cases) {
    EXPECT_EQ((Requirement{.key = "k", .op = c.op, .values = c.values}.HoldsFor(c.label)), c.holds) << c.name;
  }
}

TEST(LabelSelector, NeedsEveryRequirement) {
  const LabelSelector both{{{.key = "a", .values = {"1"}}, {.key = "b", .op = SelectorOperator::kExists}}};
  EXPECT_TRUE(both.Matches({{"a", "1"}, {"b", "2"}}));
  EXPECT_FALSE(both.Matches({{"a", "1"}}));
  EXPECT_TRUE(LabelSelector{}.Matches({}));
}

TEST(Toleration, MatchesKeyValueAndEffect) {
  const Taint taint{.key = "gpu", .value = "yes", .effect = TaintEffect::kNoSchedule};
  struct Case {
    const char* name;
    Toleration toleration;
    bool tolerates;
  };
  const std::vector<Case> cases = {
      {"equal, with any effect", {.key = "gpu", .value = "yes"}, true},
      {"another value", {.key = "gpu", .value = "no"}, false},
      {"no value", {.key = "gpu"}, false},
      {"Exists", {.key = "gpu", .any_value = true}, true},
      {"another key", {.key = "cpu", .any_value = true}, false},
      {"everything", {.any_value = true}, true},
      {"another effect", {.any_value = true, .effect = TaintEffect::kNoExecute}, false},
  };
  for (const Case& c : cases) EXPECT_EQ(c.toleration.Tolerates(taint), c.tolerates) << c.name;
}

TEST(TotalRequests, IsThePeakOverThePodsLifePlusOverhead) {
  using enum ContainerKind;
  struct Case {
    const char* name;
    std::vector<std::pair<ContainerKind, std::int64_t>> containers;
    std::int64_t overhead, total;
  };
  const std::vector<Case> cases = {
      {"containers add up", {{kApp, 1}, {kApp, 2}}, 0, 3},
      {"init containers run one at a time", {{kInit, 5}, {kInit, 4}, {kApp, 2}}, 0, 5},
      {"a sidecar runs with the containers", {{kSidecar, 2}, {kApp, 3}}, 0, 5},
      {"a sidecar runs with later init containers", {{kSidecar, 2}, {kInit, 5}, {kApp, 1}}, 0, 7},
      {"but not with earlier ones", {{kInit, 5}, {kSidecar, 2}, {kApp, 1}}, 0, 5},
      {"overhead comes on top", {{kInit, 5}, {kApp, 1}}, 2, 7},
  };
  for (const Case& c : cases) {
    PodTemplate pod{.overhead = {{"cpu", Amount{c.overhead}}}};
    for (const auto& [kind, cpu] : c.containers)
      pod.containers.push_back({.kind = kind, .requests = {{"cpu", Amount{cpu}}}});
    EXPECT_EQ(AmountOf(TotalRequests(pod), kCpu).value, c.total) << c.name;
  }
}

TEST(NonZeroRequests, FillsInOmittedRequestsButNotZeros) {
  PodTemplate pod;
  pod.containers = {{.requests = {{"cpu", Amount{0}}}}, {.name = "omits both"}};
  EXPECT_EQ(NonZeroRequests(pod), (Resources{{"cpu", Amount{100}}, {"memory", Amount{400 << 20}}}));
}

TEST(FormatQuantity, WritesAsAManifestWould) {
  EXPECT_EQ(FormatQuantity(kCpu, Amount{500}), "500m");
  EXPECT_EQ(FormatQuantity(kCpu, Amount{8000}), "8");
  EXPECT_EQ(FormatQuantity(kMemory, Amount{std::int64_t{64} << 30}), "64Gi");
  EXPECT_EQ(FormatQuantity(kNvidiaGpu, Amount{1024}), "1024");
}

}  // namespace
}  // namespace fakefleet
