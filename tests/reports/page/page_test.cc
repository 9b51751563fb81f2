#include "reports/page/page.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <random>

#include "reports/page/charts/drawing.h"
#include "reports/page/charts/scale.h"
#include "reports/page/markup.h"

namespace fakefleet::page {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Every kind of block, with `name` wherever text can go.
Page PageNamed(const std::string& name) {
  const Axis axis{.title = name};
  Section section{.title = name, .blocks = {Paragraph{name}, Bullets{{name}}}};
  section.blocks.emplace_back(Table{name, {name}, {{{name, 1}}}});
  section.blocks.emplace_back(Chart{"a", name, name, StackedBars{axis, {name}, {{name, {1}}}}});
  section.blocks.emplace_back(Chart{"b", name, name, Lines{axis, axis, {{name, {{1, 2}}}}, false, {{1, name}}}});
  section.blocks.emplace_back(Chart{"c", name, name, Dots{axis, {{.name = name, .note = name}}}});
  section.blocks.emplace_back(Chart{"d", name, name, HeatMap{name, name, {name}, 1, {{0.5F}}}});
  return {name, name, {name}, {{name, name, {name, 1}}}, {section}};
}

TEST(PageFormat, RoundsToWhatPeopleRead) {
  const std::vector<std::tuple<double, Unit, std::string>> cases{
      {0, Unit::kSeconds, "0s"},         {0.25, Unit::kSeconds, "250ms"}, {12.34, Unit::kSeconds, "12.3s"},
      {59.97, Unit::kSeconds, "1m"},     {150, Unit::kSeconds, "2m30s"},  {3599.7, Unit::kSeconds, "1h"},
      {-3900, Unit::kSeconds, "-1h5m"},  {86399, Unit::kSeconds, "1d"},   {100000, Unit::kSeconds, "1d4h"},
      {0.84, Unit::kShare, "84%"},       {0.9999, Unit::kShare, "99.9%"}, {12400.2, Unit::kCount, "12,400"},
      {999.7, Unit::kGpuHours, "1,000"}, {-0.0, Unit::kGpus, "0"},        {1.3, Unit::kFactor, "1.3x"},
      {50, Unit::kPerSecond, "50/s"},    {kNan, Unit::kCount, "n/a"}};
  for (const auto& [value, unit, text] : cases) EXPECT_EQ(Format(value, unit), text);
  EXPECT_FALSE(CellOf(kNan, Unit::kCount).value);
}

TEST(PageScale, TicksAreRound) {
  using enum Scale::Ends;
  const std::vector<std::tuple<Axis, std::vector<double>, Scale::Ends, std::string>> cases{
      {{}, {3, 87}, kRound, "0 20 40 60 80 100"},
      {{}, {0, 0}, kRound, "0 1"},
      {{}, {-12, 25}, kRound, "-20 -10 0 10 20 30"},
      {{}, {55000}, kRound, "0 20k 40k 60k"},
      {{.unit = Unit::kShare}, {0.55}, kRound, "0% 20% 40% 60%"},
      {{.unit = Unit::kSeconds}, {0, 13000}, kTight, "0 1h 2h 3h"},
      {{.unit = Unit::kSeconds, .logarithmic = true}, {0, 20, 3000}, kRound, "0 10s 1m 10m 1h"},
      {{.logarithmic = true}, {64, 256, 1024}, kTight, "64 256 1,024"},
      {{.logarithmic = true}, {10, 10}, kRound, "5 10 20"},
      {{.logarithmic = true}, {0, kNan}, kRound, "0 1"}};
  for (const auto& [axis, values, ends, expected] : cases) {
    const Scale scale(axis, values, ends);
    std::string labels;
    for (const Scale::Tick& tick : scale.ticks()) labels += (labels.empty() ? "" : " ") + tick.label;
    EXPECT_EQ(labels, expected);
  }
}

TEST(PageScale, KeepsAnyValuesInOrderWithAFewTicks) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> exponent(-6, 10);
  for (int i = 0; i < 3000; ++i) {
    const double low = std::pow(10, exponent(random));
    const double high = low * (1 + std::pow(10, exponent(random) / 2));
    const Axis axis{.unit = static_cast<Unit>(random() % 7), .logarithmic = random() % 2 == 0};
    const Scale scale(axis, {low, high}, static_cast<Scale::Ends>(random() % 2));
    ASSERT_LT(scale.Place(low), scale.Place(high)) << low << ' ' << high;
    ASSERT_THAT(scale.ticks().size(), testing::AllOf(testing::Ge(1U), testing::Le(9U))) << low << ' ' << high;
  }
}

TEST(PageWriters, NamesStayText) {
  const Page page = PageNamed("<x y=\"z\">|[a](b)\x1b");
  for (const char* raw : {"<x", "\"z\"", "\x1b"}) EXPECT_THAT(ToHtml(page), Not(HasSubstr(raw)));
  for (const char* raw : {" <x", ">|", "[a]", "\x1b"}) EXPECT_THAT(ToMarkdown(page), Not(HasSubstr(raw)));
  EXPECT_THAT(ToText(page), Not(HasSubstr("\x1b")));
}

TEST(PageWriters, MarkdownEscapesOnlyWhatWouldBeMarkup) {
  const std::vector<std::pair<std::string, std::string>> cases{{"wait_p95_s is 1.5 (low)", "wait_p95_s is 1.5 (low)"},
                                                               {"_a_ *b*", R"(\_a\_ \*b\*)"},
                                                               {"1. a", R"(1\. a)"},
                                                               {"    - a", R"(\- a)"},
                                                               {"a://b", R"(a\://b)"}};
  for (const auto& [text, literal] : cases) EXPECT_EQ(ToMarkdown({.subtitle = text}), literal + "\n");
  EXPECT_EQ(ToMarkdown({.sections = {{.blocks = {CommandLine{"```"}}}}}), "````sh\n```\n````\n");
}

TEST(PageWriters, TextAlignsTablesAndLeavesOutCharts) {
  const Table table{.columns = {"Policy", "Wait"}, .rows = {{{"fifo"}, CellOf(60, Unit::kSeconds)}}};
  EXPECT_EQ(ToText({.title = "T", .findings = {"F"}, .sections = {{"Charts", {Chart{}}}, {"S", {table}}}}),
            "T\n\n  - F\n\nS\n  Policy   Wait\n  fifo       1m\n");
}

TEST(PageWriters, HtmlCarriesUnroundedValues) {
  EXPECT_THAT(ToHtml({.figures = {{"wait_s", "Wait", CellOf(1.0 / 3, Unit::kSeconds)}}}),
              HasSubstr(R"(data-name="wait_s" data-value="0.3333333333333333")"));
}

TEST(PageWriters, EmptyChartsSaySo) {
  for (const Chart& chart : {Chart{.data = StackedBars{}}, Chart{.data = Lines{.series = {{"a", {{1, kNan}}}}}},
                             Chart{.data = Dots{}}, Chart{.data = HeatMap{}}}) {
    EXPECT_THAT(ToHtml({.sections = {{.blocks = {chart}}}}), HasSubstr("No data"));
  }
}

TEST(PageWriters, LongLabelsKeepTheirEndsAndWholeCharacters) { EXPECT_EQ(Shortened("ééééééé-12", 6), "éé…-12"); }

TEST(PageWriters, AHeatMapOfNoiseIsSmall) {
  std::mt19937 random(1);
  HeatMap map{.span_s = 60};
  for (int row = 0; row < 100; ++row) {
    map.rows.push_back(fmt::format("node-{}", row));
    for (float& share : map.values.emplace_back(200)) share = static_cast<float>(random() % 9) / 8;
  }
  EXPECT_LT(Draw(map).elements.size(), 200'000U);
}

}  // namespace
}  // namespace fakefleet::page
