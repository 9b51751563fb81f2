#include "reports/analysis/gate.h"

#include <gtest/gtest.h>

#include "models/core/random.h"

namespace fakefleet {
namespace {

using SeedValues = std::vector<std::optional<double>>;

std::vector<GateReading> ReadingsOf(const SeedValues& values, double undone = 0, double jobs = 1000) {
  std::vector<GateReading> readings;
  for (const std::optional<double> value : values) readings.push_back({.value = value, .jobs = {undone, jobs}});
  return readings;
}

TEST(Gate, GivesEachVerdict) {
  using enum GateVerdict;
  struct Case {
    const char* name;
    std::vector<GateReading> arm, baseline;
    GateVerdict expected;
  };
  const std::vector<GateReading> level = ReadingsOf({100, 100, 100});
  const std::vector<Case> cases = {
      {"the same", level, level, kNoWorse},
      {"on the margin", ReadingsOf({110, 110, 110}), level, kWithinMargin},
      {"past it", ReadingsOf({111, 112, 113}), level, kWorse},
      {"past it, within noise", ReadingsOf({50, 100, 250}), level, kNoise},
      {"one seed has no noise", ReadingsOf({111}), ReadingsOf({100}), kWorse},
      {"a seed lacks a figure", ReadingsOf({90, {}, 90}), level, kUnmeasured},
      {"neither has one", ReadingsOf({{}}), ReadingsOf({{}}), kUnmeasured},
      {"one job in a thousand is left", ReadingsOf({90, 90, 90}, 1), level, kUndone},
      {"the same service beside fewer jobs", ReadingsOf({100}, 1, 5), ReadingsOf({100}, 1, 10), kNoWorse},
  };
  for (const Case& c : cases) {
    const Tolerance tolerance{.metric = Metric::kMakespan, .margin = 0.1, .is_share = true};
    EXPECT_EQ(CheckTolerance(tolerance, c.arm, c.baseline, 1).verdict, c.expected) << c.name;
  }
}

TEST(Gate, SeldomFailsAnArmThatIsNoWorseAndCatchesOneThatIs) {
  RandomStream random(1, "test", "gate");
  const auto fails = [&](Metric metric, double shift) {
    SeedValues arm, baseline;
    for (int seed = 0; seed < 10; ++seed) {
      const double week = 1000 + (100 * random.StandardNormal());
      baseline.emplace_back(week + random.StandardNormal());
      arm.emplace_back(week + shift + random.StandardNormal());
    }
    return CheckTolerance({.metric = metric}, ReadingsOf(arm), ReadingsOf(baseline), 1).passes() ? 0 : 1;
  };
  int false_alarms = 0;
  for (int trial = 0; trial < 400; ++trial) {
    false_alarms += fails(Metric::kWaitMean, 0);
    EXPECT_EQ(fails(Metric::kWaitMean, 5) + fails(Metric::kThroughput, -5), 2);
    EXPECT_EQ(fails(Metric::kWaitMean, -5) + fails(Metric::kThroughput, 5), 0);
  }
  EXPECT_LE(false_alarms, 20);
}

}  // namespace
}  // namespace fakefleet
