#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "reports/page/charts/scale.h"
#include "reports/page/page.h"

namespace fakefleet::page {

// A chart as SVG elements. Distances across are percentages and distances down are pixels, so it fills any width
// while its text keeps its size.
struct Drawing {
  struct Key {
    std::string swatch;  // Elements within kSwatchWidth by kSwatchHeight.
    std::string name;
  };
  std::string elements;  // Empty if there is nothing to show.
  double height = 0;
  double left = 12;  // The room that labels need to the left of 0%.
  std::vector<Key> legend;
};

constexpr int kSwatchWidth = 24, kSwatchHeight = 14;
constexpr int kRightMargin = 20;
constexpr double kCharacterWidth = 7;    // A generous mean.
constexpr std::size_t kLabelWidth = 48;  // The characters that fit across a phone.
constexpr std::size_t kColours = 10;
constexpr std::string_view kNoData = "No data to show.";

Drawing Draw(const StackedBars& bars);
Drawing Draw(const Lines& lines);
Drawing Draw(const Dots& dots);
Drawing Draw(const HeatMap& map);
Drawing Draw(const Chart& chart);

// The CSS and the <defs> that drawings rely on, needed once in a file.
std::string_view ChartStyle();
std::string_view ChartDefinitions();

// A <text>, with the whole of it on hover if it had to be shortened.
std::string Label(std::string_view attributes, std::string_view text, std::size_t width = kLabelWidth);
// The shape that tells a series apart without its colour, centred on the origin.
std::string Marker(std::size_t series);
// Adds the grid, ticks and title of a horizontal axis below a plot from `top` to `bottom`, and sets the height.
void AddBottomAxis(Drawing& drawing, const Scale& scale, double top, double bottom);

}  // namespace fakefleet::page
