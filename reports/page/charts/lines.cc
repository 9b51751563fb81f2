#include <algorithm>
#include <array>
#include <cmath>

#include "reports/page/charts/drawing.h"
#include "reports/page/markup.h"

namespace fakefleet::page {
namespace {

constexpr int kTop = 28, kHeight = 220;
constexpr int kSteps = 2000;              // A path's resolution across.
constexpr std::size_t kMostMarkers = 30;  // A series with more points is a bare line.
constexpr int kBands = 60;                // Strips that show the values of bare lines on hover.

std::string_view Dashes(std::size_t series) {
  constexpr std::array<std::string_view, 6> kDashes{"none", "7 3", "2 2", "10 3 2 3", "4 4", "14 3"};
  return kDashes[series % kDashes.size()];
}

// Without the points that cannot be drawn.
Lines Drawable(Lines lines) {
  for (Lines::Series& series : lines.series) {
    std::erase_if(series.points, [](const auto& point) { return !std::isfinite(point.x) || !std::isfinite(point.y); });
    std::ranges::stable_sort(series.points, {}, &Lines::Point::x);
  }
  return lines;
}

Scale ScaleAcross(const Lines& lines) {
  std::vector<double> values;
  for (const Lines::Series& series : lines.series) {
    for (const Lines::Point& point : series.points) values.push_back(point.x);
  }
  for (const Lines::Mark& mark : lines.marks) values.push_back(mark.x);
  return {lines.x, std::move(values), Scale::Ends::kTight};
}

// An interval may reach where no value can: below zero, or above a whole share. The axis does not follow it there.
Scale ScaleUp(const Lines& lines) {
  std::vector<double> values;
  for (const Lines::Series& series : lines.series) {
    for (const Lines::Point& point : series.points) {
      values.push_back(point.y);
      if (!point.interval) continue;
      values.push_back(lines.y.unit == Unit::kShare ? std::min(point.interval->high, 1.0) : point.interval->high);
      if (point.interval->low > 0 || point.y < 0) values.push_back(point.interval->low);
    }
  }
  return {lines.y, std::move(values), Scale::Ends::kRound};
}

class Plot {
 public:
  explicit Plot(const Lines& lines) : lines_(Drawable(lines)), x_(ScaleAcross(lines_)), y_(ScaleUp(lines_)) {}

  Drawing Finish() && {
    if (std::ranges::all_of(lines_.series, [](const auto& series) { return series.points.empty(); })) return {};
    AddBottomAxis(drawing_, x_, kTop, kTop + kHeight);
    AddLeftAxis();
    for (std::size_t i = 0; i < lines_.series.size(); ++i) AddLine(i);
    if (!std::ranges::all_of(lines_.series, [this](const auto& series) { return HasMarkers(series); })) AddBands();
    for (std::size_t i = 0; i < lines_.series.size(); ++i) AddMarkers(i);
    for (std::size_t i = 0; i < lines_.marks.size(); ++i) AddMark(i);
    return std::move(drawing_);
  }

 private:
  [[nodiscard]] double Y(double value) const { return kTop + kHeight * (1 - y_.Place(value)); }

  [[nodiscard]] bool HasMarkers(const Lines::Series& series) const {
    return series.points.size() <= (lines_.steps ? 1 : kMostMarkers);
  }

  [[nodiscard]] std::string Reading(const Lines::Series& series, const Lines::Point& point) const {
    std::string text = fmt::format("{}: {} at {}", series.name.empty() ? lines_.y.title : series.name,
                                   Format(point.y, lines_.y.unit), Format(point.x, lines_.x.unit));
    if (point.interval) Append(text, " ({})", FormatInterval(*point.interval, lines_.y.unit));
    return Escaped(text);
  }

  void AddLeftAxis() {
    for (const Scale::Tick& tick : y_.ticks()) {
      Append(drawing_.elements, R"(<line class="{0}" x2="100%" y1="{1:.1f}" y2="{1:.1f}"/>)",
             tick.value == 0 ? "zero" : "grid", Y(tick.value));
      drawing_.elements += Label(fmt::format(R"(x="-8" y="{:.1f}" text-anchor="end")", Y(tick.value) + 4), tick.label);
      drawing_.left = std::max(drawing_.left, 14 + kCharacterWidth * tick.label.size());
    }
    drawing_.elements += Label(fmt::format(R"(x="{}" y="13")", -drawing_.left), y_.title(), 56);
  }

  [[nodiscard]] std::string Path(const Lines::Series& series) const {
    std::string path;
    std::pair<long, long> last;
    for (const Lines::Point& point : series.points) {
      const std::pair next(std::lround(kSteps * x_.Place(point.x)), std::lround(Y(point.y)));
      if (path.empty()) {
        Append(path, "M{} {}", next.first, next.second);
      } else if (next != last) {
        Append(path, "{}{}{}{}", lines_.steps ? 'H' : 'L', next.first, lines_.steps ? 'V' : ' ', next.second);
      }
      last = next;
    }
    return path;
  }

  void AddLine(std::size_t index) {
    const Lines::Series& series = lines_.series[index];
    if (series.points.empty()) return;
    const std::string style = fmt::format(R"(class="line c{}" stroke-dasharray="{}")", index % kColours, Dashes(index));
    Append(drawing_.elements,
           R"(<svg height="{0}" viewBox="0 0 {1} {0}" preserveAspectRatio="none"><path {2} d="{3}"/></svg>)",
           kTop + kHeight, kSteps, style, Path(series));
    if (series.name.empty()) return;
    std::string swatch = fmt::format(R"(<path {} d="M0 7h24"/>)", style);
    if (HasMarkers(series)) {
      Append(swatch, R"svg(<g class="c{}" transform="translate(12 7)">{}</g>)svg", index % kColours, Marker(index));
    }
    drawing_.legend.push_back({.swatch = swatch, .name = series.name});
  }

  void AddMarkers(std::size_t index) {
    const Lines::Series& series = lines_.series[index];
    if (!HasMarkers(series)) return;
    for (const Lines::Point& point : series.points) {
      const double y = Y(point.y);
      Append(drawing_.elements, R"(<svg class="c{}" x="{:.2f}%" y="{:.1f}"><g><title>{}</title>)", index % kColours,
             100 * x_.Place(point.x), y, Reading(series, point));
      if (point.interval) {
        Append(drawing_.elements, R"(<path class="span" stroke-width="3" d="M0 {:.1f}V{:.1f}"/>)",
               Y(point.interval->low) - y, Y(point.interval->high) - y);
      }
      Append(drawing_.elements, R"({}<circle class="hover" r="10"/></g></svg>)", Marker(index));
    }
  }

  // Each strip tells the last point of each series up to its right edge.
  void AddBands() {
    for (int band = 0; band < kBands; ++band) {
      std::string readings;
      for (const Lines::Series& series : lines_.series) {
        const auto after = std::ranges::partition_point(
            series.points, [&](const Lines::Point& point) { return x_.Place(point.x) * kBands <= band + 1; });
        if (after == series.points.begin()) continue;
        readings += (readings.empty() ? "" : "\n") + Reading(series, *std::prev(after));
      }
      if (readings.empty()) continue;
      Append(drawing_.elements,
             R"(<rect class="hover" x="{:.2f}%" width="{:.2f}%" y="{}" height="{}"><title>{}</title></rect>)",
             100.0 * band / kBands, 100.0 / kBands, kTop, kHeight, readings);
    }
  }

  // Labels are staggered, and point to the side with more room.
  void AddMark(std::size_t index) {
    const Lines::Mark& mark = lines_.marks[index];
    const double x = 100 * x_.Place(mark.x);
    Append(drawing_.elements, R"(<line class="mark" x1="{0:.2f}%" x2="{0:.2f}%" y1="{1}" y2="{2}"/>)", x, kTop,
           kTop + kHeight);
    drawing_.elements += Label(fmt::format(R"(class="note" x="{:.2f}%" y="{}" {})", x, kTop + 14 + 16 * (index % 12),
                                           x > 50 ? R"(dx="-6" text-anchor="end")" : R"(dx="6")"),
                               mark.label, kLabelWidth / 2 + 4);
  }

  Lines lines_;
  Scale x_, y_;
  Drawing drawing_;
};

}  // namespace

Drawing Draw(const Lines& lines) { return Plot(lines).Finish(); }

}  // namespace fakefleet::page
