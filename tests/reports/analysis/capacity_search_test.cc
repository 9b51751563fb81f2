#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "reports/analysis/capacity.h"

namespace fakefleet {
namespace {

struct Searched {
  CapacityPoints points;
  std::size_t runs = 0;
};

// Each run misses by its own luck, so neighbouring values disagree far more than they do on shared seeds.
Searched SearchWith(const std::function<double(std::int64_t)>& chance, std::uint64_t seed) {
  const CapacityQuestion question{.low = 8, .high = 128, .rounds = RoundsFor(0.1)};
  std::mt19937_64 random(seed);
  Searched result;
  SearchCapacity(question, result.points, [&](const std::vector<std::int64_t>& values, std::uint64_t seeds) {
    for (const std::int64_t value : values) {
      for (CapacityPoint& point = result.points[value]; point.seeds < seeds; point.trials = ++point.seeds) {
        if (std::bernoulli_distribution(chance(value))(random)) ++point.misses;
        ++result.runs;
      }
    }
    GiveVerdicts(question, result.points);
  });
  return result;
}

TEST(CapacitySearch, SpendsLittleWhereTheAnswerIsPlain) {
  for (const std::int64_t answer : {8, 9, 45, 128}) {
    const Searched found = SearchWith([&](std::int64_t value) { return value < answer ? 1 : 0; }, 1);
    EXPECT_EQ(SmallestPassing(found.points, /*must_be_sure=*/true), answer);
    EXPECT_LE(found.runs, 50 + (3 * 9));
  }
  EXPECT_EQ(SmallestPassing(SearchWith([](std::int64_t) { return 1; }, 1).points), std::nullopt);
}

TEST(CapacitySearch, LandsNearTheRiskAndIsSeldomWronglySure) {
  const auto chance = [](std::int64_t value) { return std::min(1.0, 0.1 * std::pow(0.8, value - 44.5)); };
  constexpr int kSearches = 40;
  int wrongly_sure = 0;
  std::size_t runs = 0;
  for (std::uint64_t seed = 0; seed < kSearches; ++seed) {
    const Searched found = SearchWith(chance, seed);
    const std::int64_t answer = SmallestPassing(found.points).value();
    EXPECT_NEAR(chance(answer), 0.1, 0.07) << seed;
    EXPECT_FALSE(found.points.at(answer - 1).passes) << seed;
    if (chance(SmallestPassing(found.points, /*must_be_sure=*/true).value()) > 0.1) ++wrongly_sure;
    runs += found.runs;
  }
  EXPECT_LE(wrongly_sure, kSearches / 20);
  EXPECT_LT(runs / kSearches, 900);
}

TEST(CapacitySearch, AValueThatPassesByLuckBelowOneThatMissesDoesNotCount) {
  const CapacityQuestion question{.rounds = RoundsFor(0.1)};
  CapacityPoints points{
      {43, {.trials = 150, .misses = 14}}, {44, {.trials = 150, .misses = 17}}, {45, {.trials = 150, .misses = 15}}};
  GiveVerdicts(question, points);
  EXPECT_EQ(SmallestPassing(points), 45);
}

TEST(CapacitySearch, EveryRiskCanBeShown) {
  for (const double risk : {0.001, 0.01, 0.05, 0.1, 0.33, 0.5}) {
    const CapacityQuestion question{.risk = risk, .rounds = RoundsFor(risk)};
    CapacityPoints points{{1, {.trials = question.rounds[question.rounds.size() - 2]}}};
    GiveVerdicts(question, points);
    EXPECT_EQ(SmallestPassing(points, /*must_be_sure=*/true), 1) << risk;
  }
}

}  // namespace
}  // namespace fakefleet
