#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/results/metrics.h"

// What a report says, apart from how it is written down. All strings are plain text, which each writer escapes.
namespace fakefleet::page {

using Unit = FigureUnit;

struct Axis {
  std::string title;
  Unit unit = Unit::kCount;
  bool logarithmic = false;
};

struct Interval {
  double low = 0, high = 0;
};

struct Cell {
  std::string text;             // As people read it.
  std::optional<double> value;  // Unrounded, if it is a number.
};

struct Table {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

// A row of horizontal bars for each category, the series stacked.
struct StackedBars {
  struct Series {
    std::string name;
    std::vector<double> values;  // By category.
  };
  Axis axis;
  std::vector<std::string> categories;
  std::vector<Series> series;
};

struct Lines {
  struct Point {
    double x = 0, y = 0;
    std::optional<Interval> interval;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
  };
  struct Mark {
    double x = 0;
    std::string label;
  };
  Axis x, y;
  std::vector<Series> series;
  bool steps = false;  // Each value holds until the next point.
  std::vector<Mark> marks;
};

// A dot for each row, on a line for its interval, and a thinner one for its range.
struct Dots {
  struct Row {
    std::string name;
    double value = 0;
    std::optional<Interval> interval, range;
    std::string note;  // Shown on hover.
  };
  Axis axis;
  std::vector<Row> rows;
};

// Shares from 0 to 1, in rows over equal spans of time.
struct HeatMap {
  std::string rows_title, value_title;
  std::vector<std::string> rows;
  double span_s = 0;
  std::vector<std::vector<float>> values;  // By row, then by span.
};

struct Chart {
  std::string id;  // Unique in the page, of lower-case letters, digits and dashes.
  std::string title, caption;
  std::variant<StackedBars, Lines, Dots, HeatMap> data;
};

struct Paragraph {
  std::string text;
};
struct Bullets {
  std::vector<std::string> items;
};
struct CommandLine {
  std::string text;
};

struct Section {
  std::string title;
  std::vector<std::variant<Paragraph, Bullets, CommandLine, Table, Chart>> blocks;
};

// A headline figure.
struct Figure {
  std::string name;  // The metric's, if it is one.
  std::string label;
  Cell cell;
};

struct Page {
  std::string title, subtitle;
  std::vector<std::string> findings;  // The answer, in sentences. It comes first.
  std::vector<Figure> figures;
  std::vector<Section> sections;
};

// "2m30s", "84%", "12,400", "1.3x", or "not measured" for null; and a cell of that.
std::string Format(std::optional<double> figure, Unit unit);
Cell CellOf(std::optional<double> figure, Unit unit);

// One file that needs nothing else.
std::string ToHtml(const Page& page);
// Charts become the tables of their data, where those are short.
std::string ToMarkdown(const Page& page);
// For a terminal: the findings and the sections, without charts.
std::string ToText(const Page& page);

}  // namespace fakefleet::page
