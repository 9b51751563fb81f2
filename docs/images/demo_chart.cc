// Prints the first chart of a comparison's report as SVG, for the README.
#include <algorithm>
#include <iostream>

#include "reports/analysis/pages.h"
#include "reports/page/charts/drawing.h"
#include "reports/page/markup.h"
#include "reports/page/page.h"
#include "reports/text/terminal.h"

namespace fakefleet::page {
namespace {

constexpr int kWidth = 760, kMargin = 20, kLineHeight = 22;

// Lays the keys out in lines from `top`, and returns where they end.
double AddLegend(std::string& out, const std::vector<Drawing::Key>& legend, double top) {
  if (legend.empty()) return top;
  double x = kMargin;
  for (const Drawing::Key& key : legend) {
    const int indent = key.swatch.empty() ? 0 : kSwatchWidth + 6;
    const double width = indent + kCharacterWidth * std::min(DisplayWidth(Harmless(key.name)), kLabelWidth);
    if (x + width > kWidth - kMargin) {
      x = kMargin;
      top += kLineHeight;
    }
    Append(out, R"(<svg x="{}" y="{}">{}{}</svg>)", x, top, key.swatch,
           Label(fmt::format(R"(x="{}" y="11")", indent), key.name));
    x += width + 8;
  }
  return top + kLineHeight;
}

// The chart as a picture of its own.
std::string ToSvg(const Chart& chart) {
  Drawing drawing = Draw(chart);
  if (drawing.elements.empty()) drawing = {.elements = Label(R"(y="14")", kNoData), .height = 20, .left = 0};
  std::string body = Label(fmt::format(R"(class="name" x="{}" y="30" style="font-size:16px;font-weight:600")", kMargin),
                           chart.title, 80);
  const double top = AddLegend(body, drawing.legend, 46);
  Append(body, R"(<svg x="{}" y="{}" width="{}" height="{}">{}</svg>)", kMargin + drawing.left, top,
         kWidth - 2 * kMargin - drawing.left - kRightMargin, drawing.height, drawing.elements);
  return fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img">
<title>{2}</title><desc>{3}</desc><style>{4}</style>{5}
<rect width="100%" height="100%" rx="8" style="fill:var(--paper)"/>
{6}
</svg>
)svg",
      kWidth, top + drawing.height + kMargin / 2.0, Escaped(chart.title), Escaped(chart.caption), ChartStyle(),
      ChartDefinitions(), body);
}

}  // namespace
}  // namespace fakefleet::page

int main(int count, char** words) try {
  if (count != 2) throw std::invalid_argument("usage: demo_chart DB > CHART.svg");
  const fakefleet::StoreReader store(words[1]);
  for (const auto& section : fakefleet::ComparisonPage(store, store.Runs()).sections) {
    for (const auto& block : section.blocks) {
      if (const auto* chart = std::get_if<fakefleet::page::Chart>(&block)) {
        std::cout << fakefleet::page::ToSvg(*chart);
        return 0;
      }
    }
  }
  throw std::invalid_argument("the database holds no comparison");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
