#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

#include "models/throughput/calibration.h"
#include "models/throughput/fabric.h"
#include "models/throughput/links.h"
#include "models/throughput/step_time.h"

namespace fakefleet {
namespace {

TEST(StepTime, GivesTheWorkedValuesForBertOverTcp) {
  const std::vector<std::pair<RankSpread, double>> cases{{{1, 1, 1}, 0.921516}, {{4, 1, 4}, 0.95375},
                                                         {{4, 2, 2}, 2.08830},  {{4, 4, 1}, 1.40017},
                                                         {{8, 2, 4}, 2.54023},  {{16, 4, 4}, 1.80767}};
  const NodeLinks links{Hardware{}};
  for (const auto& [spread, seconds] : cases) {
    const double crowding = links.OverTcp(spread.most_on_a_node) / links.OverTcp(1);
    const Exchange exchange{438e6, false, 2.6, 0.58 * crowding, kTcpHopSeconds};
    EXPECT_NEAR(StepSeconds(0.921516, spread, exchange, {.contention = 0.3, .overlap = 2.3, .two_nodes = 1.6}), seconds,
                1e-5);
  }
}

TEST(StepTime, ShardingSendsHalfAsMuchAgain) {
  EXPECT_DOUBLE_EQ(StepSeconds(1, {2, 1, 2}, {.gradient_bytes = 1e9}, {.overlap = 1}), 2);
  EXPECT_DOUBLE_EQ(StepSeconds(1, {2, 1, 2}, {.gradient_bytes = 1e9, .sharded = true}, {.overlap = 1}), 2.5);
}

TEST(ComputeTime, IsScaledFromTheNearestTiming) {
  const JobProfile profile{.timings = {{"Tesla-T4", 1}, {"NVIDIA-A100-SXM4-80GB", 0.3}}};
  const struct {
    const char* gpu;
    double seconds;
    bool assumed;
  } cases[] = {{"Tesla-T4", 1, false},
               {"NVIDIA-A100-SXM4-40GB", 0.3, false},
               {"NVIDIA-H200", 0.3 * 312 / 989, true},
               {"NVIDIA-L4", 65.0 / 121, true},
               {"unknown", 1, true}};
  for (const auto& c : cases) {
    const ComputeTime time = ComputeTimeOn(profile, FindGpuModel(c.gpu));
    EXPECT_DOUBLE_EQ(time.seconds, c.seconds) << c.gpu;
    EXPECT_EQ(time.assumed_from != nullptr, c.assumed) << c.gpu;
  }
}

TEST(NodeLinks, FollowTheHardware) {
  const NodeLinks a30(
      Hardware{.nvidia = NvidiaGpus{.product = "NVIDIA-A30", .count = 4}, .nics = {2, Nic{.gbps = 200}}});
  EXPECT_DOUBLE_EQ(a30.BetweenCards(true), 100 * 0.8);
  EXPECT_DOUBLE_EQ(a30.BetweenCards(false), 32 * 0.76);
  EXPECT_DOUBLE_EQ(a30.OverRdma(1, 400), 25 * 0.92);
  EXPECT_DOUBLE_EQ(a30.OverRdma(4, 400), 50 * 0.92);
  EXPECT_DOUBLE_EQ(a30.OverTcp(1), 25 * 0.09);
}

TEST(SpeedInTurns, FillsTheCardAndNeverOverfillsIt) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<double> all(1 + (random() % 8));
    for (double& wanted : all) wanted = static_cast<double>(1 + (random() % 20)) / 20;
    double asked = 0, given = 0;
    for (const double wanted : std::vector(all)) {
      const double speed = SpeedInTurns(wanted, all);
      EXPECT_GE(speed + 1e-9, 1 / static_cast<double>(all.size()));
      asked += wanted;
      given += wanted * speed;
    }
    EXPECT_NEAR(given, std::min(asked, 1.0), 1e-6);
  }
}

TEST(Fabric, NarrowsAtEachLevel) {
  const NetworkSpec network{.oversubscription = 2, .block_oversubscription = 4};
  EXPECT_EQ(ShareAcrossRacks(network, /*crosses_blocks=*/false), 0.5);
  EXPECT_EQ(ShareAcrossRacks(network, /*crosses_blocks=*/true), 0.125);
}

TEST(Calibration, PredictsLargeJobsOfASystemThatFollowsTheModel) {
  std::mt19937 random(1);
  const auto draw = [&](double min, double max) { return std::uniform_real_distribution(min, max)(random); };
  for (int round = 0; round < 5; ++round) {
    const Exchange exchange{4e8, false, draw(2, 5), draw(0.3, 1), kTcpHopSeconds};
    const ScalingTerms terms{draw(0, 0.5), draw(0, 0.1), draw(1.2, 3)};
    std::vector<StepSample> samples;
    for (const RankSpread spread : {RankSpread{1, 1, 1}, {2, 1, 2}, {4, 1, 4}, {2, 2, 1}, {6, 3, 2}}) {
      for (const double batch : {2, 8, 32})
        samples.push_back({spread, batch, StepSeconds(batch / 10, spread, exchange, terms)});
    }
    const Calibration fit(samples, 4e8, false);
    EXPECT_LT(fit.error().p90, 0.01);
    EXPECT_NEAR(fit.Predict({64, 16, 4}, 16) / StepSeconds(1.6, {64, 16, 4}, exchange, terms), 1, 0.01);
  }
}

TEST(Calibration, KeepsToItsBounds) {
  // Two GPUs that are faster than one would need a negative cost of straggling.
  const Calibration fit(std::array<StepSample, 2>{{{{1, 1, 1}, 8, 1}, {{2, 1, 2}, 8, 0.5}}}, 1e9, false);
  EXPECT_NEAR(fit.ProfileAt(8).terms.straggling, 0, 1e-4);
  EXPECT_NEAR(fit.Predict({2, 1, 2}, 8), 1, 1e-3);
}

TEST(Calibration, LeavesWhatTheRowsDoNotDecideAtItsUsualValue) {
  // Contention begins with the third GPU on a node.
  for (const double seconds : {1.1, 1.5, 3.0}) {
    const Calibration fit(std::array<StepSample, 2>{{{{1, 1, 1}, 8, 1}, {{2, 1, 2}, 8, seconds}}}, 1e9, false);
    EXPECT_NEAR(fit.Predict({2, 1, 2}, 8), seconds, 1e-3);
    EXPECT_NEAR(fit.ProfileAt(8).terms.contention, 0.3, 0.05) << seconds;
  }
}

TEST(Calibration, ClaimsNothingOfANetworkThatItNeverSaw) {
  const Calibration fit(std::array<StepSample, 2>{{{{1, 1, 1}, 8, 1}, {{2, 1, 2}, 8, 1.2}}}, 1e9, false);
  EXPECT_FALSE(fit.Covers({2, 2, 1}));
  EXPECT_FALSE(fit.ProfileAt(8).network_gb_per_s);
}

}  // namespace
}  // namespace fakefleet
