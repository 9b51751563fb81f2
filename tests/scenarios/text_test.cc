#include <gtest/gtest.h>

#include <limits>

#include "models/core/random.h"
#include "models/kube/resources.h"
#include "scenarios/text/quantity.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"
#include "scenarios/text/timestamp.h"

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

TEST(Printable, SpellsOutControlCharacters) { EXPECT_EQ(Printable("a\n\x1b[2J"), "a\\n\\x1b[2J"); }

}  // namespace
}  // namespace fakefleet
