#include <algorithm>
#include <cmath>

#include "reports/page/charts/drawing.h"
#include "reports/page/markup.h"

namespace fakefleet::page {
namespace {

constexpr int kRowHeight = 52, kBarHeight = 24;

double ValueOf(const StackedBars::Series& series, std::size_t category) {
  const double value = category < series.values.size() ? series.values[category] : 0;
  return std::isfinite(value) && value > 0 ? value : 0;
}

// The colours that are most easily taken for an earlier one are hatched too.
std::string Block(std::size_t series, std::string_view geometry, std::string_view hover) {
  std::string block =
      fmt::format(R"(<rect class="bar c{}" {}><title>{}</title></rect>)", series % kColours, geometry, Escaped(hover));
  if (series >= 3 && (series + series / kColours) % 2 == 1) Append(block, R"(<rect class="hatch" {}/>)", geometry);
  return block;
}

std::string Amount(double value, double total, Unit unit) {
  if (unit == Unit::kShare) return Format(value, unit);
  return fmt::format("{} ({})", Format(value, unit), Format(value / total, Unit::kShare));
}

std::vector<Drawing::Key> Legend(const StackedBars& bars, const std::vector<double>& totals) {
  std::vector<Drawing::Key> legend;
  for (std::size_t i = 0; i < bars.series.size(); ++i) {
    const StackedBars::Series& series = bars.series[i];
    if (std::ranges::none_of(series.values, [](double value) { return value > 0; })) continue;
    std::string name = series.name;
    if (totals.size() == 1) name += ": " + Amount(ValueOf(series, 0), totals[0], bars.axis.unit);
    legend.push_back({.swatch = Block(i, R"(x="4" width="20" height="14")", name), .name = name});
  }
  return legend;
}

}  // namespace

Drawing Draw(const StackedBars& bars) {
  std::vector<double> totals(bars.categories.size());
  for (std::size_t row = 0; row < totals.size(); ++row) {
    for (const StackedBars::Series& series : bars.series) totals[row] += ValueOf(series, row);
  }
  if (std::ranges::all_of(totals, [](double total) { return total == 0; })) return {};
  // Lengths add up only on a linear axis.
  const Scale scale({.title = bars.axis.title, .unit = bars.axis.unit}, {0, std::ranges::max(totals)},
                    Scale::Ends::kRound);
  Drawing drawing{.legend = Legend(bars, totals)};
  AddBottomAxis(drawing, scale, 20, kRowHeight * totals.size());
  for (std::size_t row = 0; row < totals.size(); ++row) {
    const std::size_t top = row * kRowHeight;
    const std::string& category = bars.categories[row];
    drawing.elements += Label(fmt::format(R"(class="name note" y="{}")", top + 15), category);
    double sum = 0;
    for (std::size_t i = 0; i < bars.series.size(); ++i) {
      const double value = ValueOf(bars.series[i], row);
      if (value == 0) continue;
      const double from = 100 * scale.Place(sum);
      sum += value;
      const std::string geometry = fmt::format(R"(x="{:.2f}%" width="{:.2f}%" y="{}" height="{}")", from,
                                               100 * scale.Place(sum) - from, top + 21, kBarHeight);
      drawing.elements += Block(i, geometry,
                                fmt::format("{}{}{}: {}", category, category.empty() ? "" : ", ", bars.series[i].name,
                                            Amount(value, totals[row], bars.axis.unit)));
    }
  }
  return drawing;
}

}  // namespace fakefleet::page
