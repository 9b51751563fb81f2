#include "reports/analysis/statistics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "reports/analysis/comparison.h"

namespace fakefleet {
namespace {

TEST(Statistics, StudentsTAgreesWithThePrintedTables) {
  const std::vector<std::pair<std::size_t, double>> rows{{1, 12.7062}, {2, 4.3027},  {4, 2.7764},    {9, 2.2622},
                                                         {30, 2.0423}, {100, 1.984}, {1000000, 1.96}};
  for (const auto& [degrees, t] : rows) EXPECT_NEAR(StudentT95(degrees), t, 1e-4) << degrees;
}

TEST(Statistics, EstimatesKnownMeans) {
  struct Row {
    std::vector<double> values;
    double mean, margin;
  };
  const std::vector<Row> rows{
      {{1, 3}, 2, 12.7062},                            // The standard error is 1.
      {{1, 2, 3, 4, 5}, 3, 1.9632},                    // 2.7764 times the root of 1/2.
      {{1e9 + 1, 1e9 + 2, 1e9 + 3}, 1e9 + 2, 2.4841},  // 4.3027 over the root of 3, where squares would lose it.
      {{0.1, 0.1, 0.1}, 0.1, 0},
  };
  for (const Row& row : rows) {
    const MeanEstimate estimate = EstimateMean(row.values);
    EXPECT_DOUBLE_EQ(estimate.mean, row.mean);
    ASSERT_TRUE(estimate.interval);
    EXPECT_NEAR(estimate.interval->low, row.mean - row.margin, 1e-4);
    EXPECT_NEAR(estimate.interval->high, row.mean + row.margin, 1e-4);
  }
}

TEST(Statistics, FewerThanTwoValuesGiveNoInterval) {
  EXPECT_FALSE(EstimateMean({}).interval);
  EXPECT_FALSE(EstimateMean(std::vector{7.0}).interval);
  EXPECT_EQ(EstimateMean(std::vector{7.0}).mean, 7);
}

TEST(Statistics, IntervalsHoldTheTrueMean19TimesIn20) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal(10, 3);
  int held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const auto interval = *EstimateMean(std::vector{normal(random), normal(random), normal(random)}).interval;
    held += interval.low <= 10 && 10 <= interval.high ? 1 : 0;
  }
  EXPECT_NEAR(held, 1900, 40);  // Four standard deviations.
}

TEST(Statistics, IntervalsStillHoldForOneWhoStopsAtTheFirstSurprise) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal(0, 1);
  const auto share_misled = [&](std::size_t looks) {
    int misled = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<double> values;
      for (const std::size_t count : {5U, 10U, 20U, 40U}) {
        while (values.size() < count) values.push_back(normal(random));
        const auto [low, high] = *EstimateMean(values, looks).interval;
        if (low <= 0 && 0 <= high) continue;
        ++misled;
        break;
      }
    }
    return misled / 1000.0;
  };
  EXPECT_GT(share_misled(1), 0.1);
  EXPECT_LT(share_misled(4), 0.065);  // 5%, and two standard deviations.
}

TEST(Statistics, BoundsOnAChanceAreExact) {
  EXPECT_EQ(EstimateChance(0, 30).low, 0);
  EXPECT_NEAR(std::pow(1 - EstimateChance(0, 30).high, 30), 0.05, 1e-9);
  EXPECT_NEAR(std::pow(EstimateChance(3, 3, 4).low, 3), 0.05 / 4, 1e-9);
  EXPECT_EQ(EstimateChance(3, 3).high, 1);
}

SeedMetrics Seeds(Metric metric, const std::vector<double>& values) {
  SeedMetrics seeds;
  for (const double value : values) seeds.seeds.push_back({{metric, value}});
  return seeds;
}

TEST(Statistics, DifferencesArePairedBySeed) {
  struct Row {
    Metric metric;
    std::vector<double> arm, baseline;
    MetricVerdict verdict;
  };
  const std::vector<Row> rows{
      {Metric::kWaitMean,
       {90, 989, 4991},
       {100, 1000, 5000},
       MetricVerdict::kBetter},  // -10 ± 2.5, though seeds differ more.
      {Metric::kJobsCompleted, {90, 989, 4991}, {100, 1000, 5000}, MetricVerdict::kWorse},
      {Metric::kWaitMean, {9, 8, 7}, {10, 10, 10}, MetricVerdict::kNoise},  // -2 ± 2.5
      {Metric::kWaitMean, {0.1 + 0.2, 5}, {0.3, 5}, MetricVerdict::kSame},
      {Metric::kWaitMean, {11}, {10}, MetricVerdict::kWorse},
  };
  for (const Row& row : rows) {
    EXPECT_EQ(DifferenceOf(Seeds(row.metric, row.arm), Seeds(row.metric, row.baseline), row.metric).verdict,
              row.verdict)
        << Name(row.metric) << ' ' << row.arm.front();
  }
  EXPECT_EQ(
      DifferenceOf(SeedMetrics{std::vector<Metrics>(2)}, Seeds(Metric::kJctMean, {1, 2}), Metric::kJctMean).verdict,
      MetricVerdict::kUnmeasured);
}

}  // namespace
}  // namespace fakefleet
