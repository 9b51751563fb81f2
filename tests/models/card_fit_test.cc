#include "models/kube/card_fit.h"

#include <gmock/gmock.h>

namespace fakefleet {
namespace {

using Chosen = std::optional<std::vector<std::uint16_t>>;

constexpr const char* kMillicores = "gpu.intel.com/millicores";

TEST(CardFit, DividesEachAppContainersAmountsAmongItsCards) {
  const std::string i915(kIntelI915);
  const std::string xe(kIntelXe);
  const PodTemplate pod{.containers = {{.kind = ContainerKind::kInit, .requests = {{i915, {1}}}},
                                       {.kind = ContainerKind::kSidecar, .requests = {{i915, {1}}}},
                                       {.requests = {{i915, {2}}, {kMillicores, {501}}, {"cpu", {4}}}},
                                       {.requests = {{kMillicores, {100}}}},
                                       {.requests = {{xe, {1}}}}}};
  const std::vector<CardDemand> expected{{.cards = 2, .each = {{i915, {1}}, {kMillicores, {250}}}},
                                         {.cards = 1, .each = {{xe, {1}}}}};
  EXPECT_EQ(IntelCardDemands(pod), expected);
  EXPECT_TRUE(IntelCardDemands({}).empty());
}

// Two cards, each with 10 shares and 1000 millicores.
TEST(CardFit, TakesTheFirstCardWithRoomAndNeverGoesBack) {
  const auto ask = [](std::uint32_t cards, std::int64_t millicores) {
    return DenseCardDemand{.cards = cards, .each = {{1}, {millicores}}};
  };
  struct Case {
    const char* name;
    std::vector<Amount> used;
    std::vector<DenseCardDemand> demands;
    Chosen expected;
  };
  const std::vector<Amount> idle(4);
  const std::vector<Case> cases{
      {"800 free on the node, but 400 on either card", {{1}, {600}, {1}, {600}}, {ask(1, 500)}, std::nullopt},
      {"an exact fit", {{1}, {600}, {1}, {600}}, {ask(1, 400)}, Chosen{{0}}},
      {"the first card has no share left", {{10}, {0}, {0}, {0}}, {ask(1, 1)}, Chosen{{1}}},
      {"two of i915 are two cards", idle, {ask(2, 100)}, Chosen{{0, 1}}},
      {"more cards than there are", idle, {ask(3, 1)}, std::nullopt},
      {"containers may share a card", idle, {ask(1, 500), ask(1, 500), ask(1, 1)}, Chosen{{0, 0, 1}}},
      {"the other order would fit", {{0}, {0}, {1}, {500}}, {ask(1, 500), ask(1, 1000)}, std::nullopt},
  };
  const std::vector<Amount> capacity{{10}, {1000}};
  for (const Case& c : cases) EXPECT_EQ(FitCards(c.demands, capacity, c.used, 2), c.expected) << c.name;
}

}  // namespace
}  // namespace fakefleet
