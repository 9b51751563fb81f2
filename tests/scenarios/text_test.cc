#include <gtest/gtest.h>

#include <limits>

#include "models/core/random.h"
#include "models/kube/resources.h"
#include "scenarios/text/number.h"
#include "scenarios/text/quantity.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

using namespace std::chrono_literals;

TEST(ParseQuantity, IsExactAndRoundsUp) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  const std::vector<std::pair<const char*, ParsedQuantity>> cases = {
      {"0", {0, 0}},
      {"-0", {0, 0}},
      {"+2", {2, 2000}},
      {"-2", {2, 2000, true}},
      {"500m", {1, 500}},
      {"0.07", {1, 70}},
      {".5", {1, 500}},
      {"5.", {5, 5000}},
      {"1n", {1, 1}},
      {"1001u", {1, 2}},
      {"1.1k", {1100, 1'100'000}},
      {"1.5Ki", {1536, 1'536'000}},
      {"0.1Ki", {103, 102'400}},
      {"1e3", {1000, 1'000'000}},
      {"12E-1", {2, 1200}},
      {"1E", {1'000'000'000'000'000'000, kLargest}},
      {"8Ei", {kLargest, kLargest}},
      {"9007199254740993", {9'007'199'254'740'993, 9'007'199'254'740'993'000}},
      {"1e2000000000", {kLargest, kLargest}},
      {"1e-2000000000", {1, 1}}};
  for (const auto& [text, quantity] : cases) EXPECT_EQ(ParseQuantity(text), quantity) << text;
  for (const char* text :
       {"", "1K", "1GB", "1gi", "1 Gi", " 1", "1.1.M", "1e", "1e1.5", "1e3m", "0x10", "--1", "lots"}) {
    EXPECT_EQ(ParseQuantity(text), std::nullopt) << text;
  }
}

// As ParseQuantity in apimachinery's pkg/api/resource/quantity.go has it.
TEST(ParseQuantity, TakesNoDigitsForZeroWhereKubernetesDoes) {
  for (const char* text : {".", "+", "-", "-.", "Mi", ".Ti", "E", "e3", "e-9", "0Ei", "0e-10"}) {
    EXPECT_EQ(ParseQuantity(text), ParsedQuantity{}) << text;
  }
  for (const char* text : {"Pi", "+.Ei", "e-10", "e", "1e+", "1e99999999999999999999"}) {
    EXPECT_EQ(ParseQuantity(text), std::nullopt) << text;
  }
}

TEST(ParseQuantity, ReadsBackWhatIsFormatted) {
  RandomStream random(1, "quantities");
  for (int i = 0; i < 500; ++i) {
    const Amount amount{static_cast<std::int64_t>(random.Below(5000) << random.Below(41))};
    EXPECT_EQ(ParseQuantity(FormatQuantity(kMemory, amount)).value_or(ParsedQuantity{}).units, amount.value);
    EXPECT_EQ(ParseQuantity(FormatQuantity(kCpu, amount)).value_or(ParsedQuantity{}).thousandths, amount.value);
  }
}

TEST(ParseTime, TakesSecondsOrUnits) {
  const std::vector<std::pair<const char*, Duration>> cases = {
      {"0", 0s},     {"90", 90s},  {"0.25", 250ms}, {"1e3", 1000s},           {"1h30m", 90min},
      {"1.5d", 36h}, {"2w", 336h}, {"20ms", 20ms},  {"365000d", kLongestTime}};
  for (const auto& [text, time] : cases) EXPECT_EQ(ParseTime(text), time) << text;
  for (const char* text : {"", "h", "-1", "1h30", "1 h", "5M", "inf", "365001d", "365000d1s", "1e400", "1:30"}) {
    EXPECT_EQ(ParseTime(text), std::nullopt) << text;
  }
}

TEST(ParseRate, TakesACountPerTime) {
  const std::vector<std::pair<const char*, double>> cases = {{"2/s", 2}, {"1800/h", 0.5}, {"150/10m", 0.25}};
  for (const auto& [text, rate] : cases) EXPECT_EQ(ParseRate(text), rate) << text;
  for (const char* text : {"30", "30/", "0/h", "-1/h", "1/0s", "1/fortnight"})
    EXPECT_EQ(ParseRate(text), std::nullopt) << text;
}

TEST(ParseTimestamp, FollowsRfc3339) {
  const std::vector<std::pair<const char*, std::int64_t>> cases = {{"1970-01-01T00:00:00Z", 0},
                                                                   {"1970-01-02T00:00:01.75Z", 86401},
                                                                   {"1970-01-01T02:00:00+01:30", 1800},
                                                                   {"1970-01-01T00:00:00-01:00", 3600},
                                                                   {"2001-09-09T01:46:40Z", 1'000'000'000}};
  for (const auto& [text, seconds] : cases) EXPECT_EQ(ParseTimestamp(text), seconds) << text;
  for (const char* text : {"", "2025-01-01", "2025-01-01T00:00:00", "2025-02-29T00:00:00Z", "2025-01-01T24:00:00Z",
                           "2025-01-01T00:00:00.Z"}) {
    EXPECT_EQ(ParseTimestamp(text), std::nullopt) << text;
  }
}

TEST(ParseNumber, FollowsTheDecimalMark) {
  struct Case {
    const char* text;
    std::optional<double> with_point, with_comma;
  };
  const std::vector<Case> cases = {{"+12", 12, 12},
                                   {"1E+03", 1000, 1000},
                                   {"1 234", 1234, 1234},
                                   {"1,234", 1234, 1.234},
                                   {"-1.234", -1.234, -1234},
                                   {"1,234.5", 1234.5, {}},
                                   {"1.234,5", {}, 1234.5},
                                   {"1,234,567", 1234567, {}},
                                   {"0,123", {}, 0.123},
                                   {"1234.567", 1234.567, {}},
                                   {"1,234E+03", {}, 1234},
                                   {"1,23,456", {}, {}},
                                   {"1 2", {}, {}},
                                   {"1,234 567", {}, {}},
                                   {"", {}, {}},
                                   {",", {}, {}},
                                   {"inf", {}, {}},
                                   {"50%", {}, {}}};
  for (const Case& c : cases) {
    EXPECT_EQ(ParseNumber(c.text, DecimalMark::kPoint), c.with_point) << c.text;
    EXPECT_EQ(ParseNumber(c.text, DecimalMark::kComma), c.with_comma) << c.text;
  }
}

TEST(ParseLength, TakesClocksWordsAndPeriods) {
  const std::vector<std::pair<const char*, Duration>> cases = {{"36:00:01", 36h + 1s},
                                                               {"1:02:03,5", 3723500ms},
                                                               {"02:03.5", 123500ms},
                                                               {"1-02:00:03", 26h + 3s},
                                                               {"1-02:30", 26h + 30min},
                                                               {"1.02:00:00", 26h},
                                                               {"1 day, 2:03:04", 26h + 184s},
                                                               {"0 days 01:00:00", 1h},
                                                               {"1 h 30 min", 90min},
                                                               {"1.5 Hours", 90min},
                                                               {"PT1H", 1h},
                                                               {"P1DT2M0.5S", 24h + 120500ms}};
  for (const auto& [text, time] : cases) EXPECT_EQ(ParseLength(text, ShortClock::kRefused), time) << text;
  for (const char* text : {"", "90", "01:30", "1:60:00", "1:2:3:4", "1:00:", "-1:00:00", "-1 day, 23:00:00", "1.5:30",
                           "P", "PT", "P1M", "5M", "1 month", "1,5 h", "1:00:00 AM", "365001 days"}) {
    EXPECT_EQ(ParseLength(text, ShortClock::kRefused), std::nullopt) << text;
  }
  EXPECT_EQ(ParseLength("01:30", ShortClock::kMinutesAndSeconds), 90s);
  EXPECT_EQ(ParseLength("01:30", ShortClock::kHoursAndMinutes), 90min);
}

constexpr Duration kMarch2024 = 1'709'251'200s;

TEST(ParseDate, TakesDatesThatShowTheirOrder) {
  const std::vector<std::pair<const char*, Duration>> cases = {{"2024-03-01", 0h},
                                                               {"2024/3/1 9:05", 9h + 5min},
                                                               {"2024-03-01T13:00:00.25Z", 13h + 250ms},
                                                               {"2024-03-01 13:00:00,5", 13h + 500ms},
                                                               {"2024-03-01T13:00+05:30", 7h + 30min},
                                                               {"2024-03-01 13:00:00-0100", 14h},
                                                               {"2024-03-01 13:00:00+01", 12h},
                                                               {"2024-03-01 13:00:00 +0100 CET", 12h},
                                                               {"2024-03-01 12:00 AM", 0h},
                                                               {"1 Mar 2024 12:00pm", 12h},
                                                               {"01-MAR-2024", 0h},
                                                               {"March 1, 2024, 1:05 PM", 13h + 5min},
                                                               {"Fri, 01 Mar 2024 13:00:00 GMT", 13h},
                                                               {"Fri Mar  1 13:00:00 UTC 2024", 13h},
                                                               {"Fri Mar 1 13:00:00 2024", 13h}};
  for (const auto& [text, time] : cases) {
    EXPECT_EQ(ParseDate(text), (DateReadings{kMarch2024 + time, kMarch2024 + time, kMarch2024 + time})) << text;
  }
  for (const char* text :
       {"", "2024-03", "2023-02-29", "2024-03-01 24:00", "2024-03-01 13:00 PM", "2024-03-01 13:00 EST",
        "2024-03-01 13:00+1:5", "1969-12-31", "1/3-2024", "1.234.567", "Mar 2024", "13/13/2024"}) {
    EXPECT_EQ(ParseDate(text), DateReadings{}) << text;
  }
}

TEST(ParseDate, GivesEachReadingOfTheOthers) {
  EXPECT_EQ(ParseDate("01.03.2024"), (DateReadings{kMarch2024, kMarch2024 - 58 * 24h, std::nullopt}));
  EXPECT_EQ(ParseDate("3/13/24"), (DateReadings{std::nullopt, kMarch2024 + 12 * 24h, std::nullopt}));
  EXPECT_EQ(ParseDate("24-03-01"), (DateReadings{985'392'000s, std::nullopt, kMarch2024}));
}

TEST(Printable, SpellsOutControlCharacters) { EXPECT_EQ(Printable("a\n\x1b[2J"), "a\\n\\x1b[2J"); }

}  // namespace
}  // namespace fakefleet
