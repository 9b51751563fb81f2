#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <stdexcept>

#include "models/core/ascii.h"
#include "models/core/check.h"
#include "models/core/nearest.h"
#include "models/core/random.h"
#include "models/core/time.h"

namespace fakefleet {
namespace {

using namespace std::chrono_literals;

TEST(Ascii, ParsesOnlyAWholeNumberThatFits) {
  const std::vector<std::pair<std::string_view, std::optional<std::int8_t>>> cases = {
      {"0", 0}, {"012", 12}, {"-128", -128}, {"128", {}}, {"", {}}, {"+1", {}}, {" 1", {}}, {"1x", {}}, {"1.0", {}}};
  for (const auto& [text, number] : cases) EXPECT_EQ(ascii::ParseInteger<std::int8_t>(text), number) << text;
}

TEST(Ascii, LowersOnlyItsOwnCapitals) { EXPECT_EQ(ascii::Lowercase("@AZ[ 15B3 É"), "@az[ 15b3 É"); }

TEST(EditDistance, CountsEachKindOfSlipOnce) {
  struct Case {
    const char *a, *b;
    std::size_t distance;
  };
  const std::vector<Case> cases = {{"", "", 0},       {"", "gpu", 3},        {"pool", "pools", 1},
                                   {"cpu", "gpu", 1}, {"conut", "count", 1}, {"kitten", "sitting", 3}};
  for (const Case& c : cases) {
    EXPECT_EQ(EditDistance(c.a, c.b), c.distance) << c.a;
    EXPECT_EQ(EditDistance(c.b, c.a), c.distance) << c.a;
  }
}

TEST(Nearest, SuggestsOnlyWhatIsClose) {
  constexpr auto kKnown = std::to_array<std::string_view>({"count", "cpu", "maxPods", "workloads"});
  const std::vector<std::pair<const char*, std::optional<std::string>>> cases = {
      {"cuont", "count"},        {"cpus", "cpu"}, {"MAX_PODS", "maxPods"},
      {"workload", "workloads"}, {"banana", {}},  {"", {}}};
  for (const auto& [word, nearest] : cases) EXPECT_EQ(Nearest(word, kKnown), nearest) << word;
}

TEST(Time, FromSecondsRoundsAndClamps) {
  const std::vector<std::pair<double, Duration>> cases = {
      {1.5, 1500ms}, {0.0000016, 2us}, {-1, 0s}, {std::nan(""), 0s}, {1e30, kLongestTime}};
  for (const auto& [seconds, time] : cases) EXPECT_EQ(FromSeconds(seconds), time) << seconds;
}

TEST(Time, FormatsTheTwoLargestUnits) {
  const std::vector<std::pair<Duration, std::string>> cases = {{0s, "0s"},      {20ms, "20ms"},        {1500ms, "1.5s"},
                                                               {59990ms, "1m"}, {150s, "2m30s"},       {3661s, "1h1m"},
                                                               {168h, "7d"},    {kForever, "for ever"}};
  for (const auto& [time, text] : cases) EXPECT_EQ(FormatDuration(time), text);
}

TEST(RandomStream, DependsOnEveryKeyAndNothingElse) {
  const std::uint64_t first = RandomStream(1, "arrival", "a", 0).Next();
  EXPECT_EQ(RandomStream(1, "arrival", "a", 0).Next(), first);
  for (RandomStream other :
       {RandomStream(2, "arrival", "a", 0), RandomStream(1, "duration", "a", 0), RandomStream(1, "arrival", "b", 0),
        RandomStream(1, "arrival", "a", 1), RandomStream(1, "arrivala", "", 0)}) {
    EXPECT_NE(other.Next(), first);
  }
}

TEST(RandomStream, DistributionsHaveTheirMoments) {
  constexpr int kDraws = 40'000;
  RandomStream random(7, "test");
  const auto mean = [](auto draw) {
    double sum = 0;
    for (int i = 0; i < kDraws; ++i) sum += draw();
    return sum / kDraws;
  };
  // Each tolerance is about five standard errors.
  EXPECT_NEAR(mean([&] { return random.Uniform(); }), 0.5, 0.008);
  EXPECT_NEAR(mean([&] { return random.Exponential(4); }), 4, 0.1);
  EXPECT_NEAR(mean([&] { return random.StandardNormal(); }), 0, 0.025);
  EXPECT_NEAR(mean([&] { return std::pow(random.StandardNormal(), 2); }), 1, 0.04);
}

TEST(Check, ThrowsOnlyWhenBroken) {
  EXPECT_NO_THROW(Check(true, "holds"));
  EXPECT_THROW(Check(false, "holds"), std::logic_error);
}

TEST(Ascii, ParsesAnIndexOnlyAsItIsPrinted) {
  EXPECT_EQ(ascii::ParseIndex("0"), 0U);
  EXPECT_EQ(ascii::ParseIndex("120"), 120U);
  for (const char* text : {"", "00", "012", "-1", "+1", "1a", "99999999999999999999"}) {
    EXPECT_EQ(ascii::ParseIndex(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace fakefleet
