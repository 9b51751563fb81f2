#include <algorithm>
#include <array>
#include <cmath>

#include "reports/page/charts/drawing.h"
#include "reports/page/markup.h"
#include "reports/text/terminal.h"

namespace fakefleet::page {
namespace {

constexpr int kMapTop = 24;
constexpr int kFull = 8;  // Shares are shown in eighths.
constexpr std::size_t kNameWidth = 14;

// Only nothing is empty and only everything is full, since what lies between is the point of the map.
int Level(float share) {
  constexpr float kSlack = 1e-4F;
  if (std::isnan(share) || share < kSlack) return 0;
  if (share > 1 - kSlack) return kFull;
  return std::clamp(static_cast<int>(std::lround(share * kFull)), 1, kFull - 1);
}

// One path for each level, in which neighbouring cells are one stroke.
std::string Row(const std::vector<float>& shares, std::size_t row, std::string_view name) {
  std::array<std::string, kFull + 1> paths;
  std::array<std::size_t, kFull + 1> pen{};
  for (std::size_t from = 0, to = 0; from < shares.size(); from = to) {
    const int level = Level(shares[from]);
    while (to < shares.size() && Level(shares[to]) == level) ++to;
    Append(paths[level], "m{} 0h{}", from - pen[level], to - from);
    pen[level] = to;
  }
  std::string elements;
  for (int level = 0; level <= kFull; ++level) {
    if (paths[level].empty()) continue;
    Append(elements, R"(<path class="h{}" d="M0 {}.5{}"><title>{}: {}{}</title></path>)", level, row, paths[level],
           Escaped(name), level % kFull == 0 ? "" : "about ", Format(1.0 * level / kFull, Unit::kShare));
  }
  return elements;
}

std::vector<Drawing::Key> Legend(const std::string& title) {
  std::vector<Drawing::Key> legend;
  if (!title.empty()) legend.push_back({.name = title + ":"});
  for (int level = 0; level <= kFull; level += 2) {
    legend.push_back({.swatch = fmt::format(R"(<rect class="bar h{}" x="4" width="20" height="14"/>)", level),
                      .name = Format(1.0 * level / kFull, Unit::kShare)});
  }
  return legend;
}

}  // namespace

Drawing Draw(const HeatMap& map) {
  const std::size_t rows = std::min(map.rows.size(), map.values.size());
  std::size_t spans = 0;
  for (const std::vector<float>& shares : map.values) spans = std::max(spans, shares.size());
  if (rows == 0 || spans == 0) return {};

  const std::size_t row_height = std::clamp<std::size_t>(320 / rows, 3, 20);
  Drawing drawing{.legend = Legend(map.value_title)};
  const Scale time({.title = "Cluster time", .unit = Unit::kSeconds}, {0, map.span_s * spans}, Scale::Ends::kTight);
  AddBottomAxis(drawing, time, kMapTop, kMapTop + rows * row_height);
  Append(drawing.elements, R"(<svg class="heat" y="{}" height="{}" viewBox="0 0 {} {}" preserveAspectRatio="none">)",
         kMapTop, rows * row_height, spans, rows);
  for (std::size_t row = 0; row < rows; ++row) drawing.elements += Row(map.values[row], row, map.rows[row]);
  drawing.elements += "</svg>";

  const std::size_t rows_per_label = (18 + row_height - 1) / row_height;
  for (std::size_t row = 0; row < rows; row += rows_per_label) {
    drawing.elements += Label(fmt::format(R"(x="-6" y="{}" text-anchor="end")", kMapTop + (row + 0.5) * row_height + 4),
                              map.rows[row], kNameWidth);
    const std::size_t width = std::min(DisplayWidth(Harmless(map.rows[row])), kNameWidth);
    drawing.left = std::max(drawing.left, 10 + kCharacterWidth * width);
  }
  drawing.elements += Label(fmt::format(R"(x="{}" y="13")", -drawing.left), map.rows_title);
  return drawing;
}

}  // namespace fakefleet::page
