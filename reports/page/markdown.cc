#include <algorithm>

#include "models/core/ascii.h"
#include "reports/page/markup.h"
#include "reports/page/page.h"
#include "reports/text/terminal.h"

namespace fakefleet::page {
namespace {

constexpr std::size_t kMostChartRows = 60;

// Whether the character would be markup, or make a link, between what comes before and after it.
bool IsMarkup(std::string_view before, char c, std::string_view after) {
  const bool ends_word = after.empty() || after.front() == ' ';
  const bool after_number = !before.empty() && before.find_first_not_of("0123456789") == std::string_view::npos;
  switch (c) {
    case '_':
      return before.empty() || after.empty() || !ascii::IsAlphanumeric(before.back()) ||
             !ascii::IsAlphanumeric(after.front());
    case '-':
    case '+':
      return before.empty() && (after.empty() || !ascii::IsAlphanumeric(after.front()));
    case '.':
      return (after_number && ends_word) || before.ends_with("www");
    case ')':
      return after_number && ends_word;
    case ':':
      return after.starts_with("//");
    default:
      return std::string_view("\\`*[]<>|&~#$@").find(c) != std::string_view::npos;
  }
}

std::string Literal(std::string_view text) {
  const std::string harmless = Harmless(text);
  std::string_view whole = harmless;
  whole.remove_prefix(std::min(whole.size(), whole.find_first_not_of(' ')));  // An indent would make it code.
  std::string literal;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if (IsMarkup(whole.substr(0, i), whole[i], whole.substr(i + 1))) literal += '\\';
    literal += whole[i];
  }
  return literal;
}

Cell IntervalCell(const std::optional<Interval>& interval, Unit unit) {
  return {.text = interval ? FormatInterval(*interval, unit) : ""};
}

Table DataOf(const StackedBars& bars) {
  Table table{.columns = {bars.axis.title}};
  table.columns.insert(table.columns.end(), bars.categories.begin(), bars.categories.end());
  for (const StackedBars::Series& series : bars.series) {
    std::vector<Cell>& row = table.rows.emplace_back(1, Cell{.text = series.name});
    for (const double value : series.values) row.push_back(CellOf(value, bars.axis.unit));
  }
  return table;
}

Table DataOf(const Lines& lines) {
  Table table{.columns = {"", lines.x.title, lines.y.title}};
  for (const Lines::Series& series : lines.series) {
    for (const Lines::Point& point : series.points) {
      table.rows.push_back({{.text = series.name},
                            CellOf(point.x, lines.x.unit),
                            CellOf(point.y, lines.y.unit),
                            IntervalCell(point.interval, lines.y.unit)});
      if (point.interval) table.columns.resize(4, "Interval");
    }
  }
  return table;
}

Table DataOf(const Dots& dots) {
  const bool intervals = std::ranges::any_of(dots.rows, [](const auto& row) { return row.interval.has_value(); });
  const bool ranges = std::ranges::any_of(dots.rows, [](const auto& row) { return row.range.has_value(); });
  Table table{.columns = {"", dots.axis.title}};
  if (intervals) table.columns.emplace_back("Interval");
  if (ranges) table.columns.emplace_back("Range");
  for (const Dots::Row& dot : dots.rows) {
    std::vector<Cell> row{{.text = dot.name}, CellOf(dot.value, dots.axis.unit)};
    if (intervals) row.push_back(IntervalCell(dot.interval, dots.axis.unit));
    if (ranges) row.push_back(IntervalCell(dot.range, dots.axis.unit));
    table.rows.push_back(std::move(row));
  }
  return table;
}

// No table would do it justice.
Table DataOf(const HeatMap& /*map*/) { return {}; }

void WriteHeading(std::string& out, std::string_view level, const std::string& title) {
  if (!title.empty()) Append(out, "{} {}\n\n", level, Literal(title));
}

void AppendBlock(std::string& out, const Paragraph& paragraph) {
  if (!paragraph.text.empty()) Append(out, "{}\n\n", Literal(paragraph.text));
}

void AppendBlock(std::string& out, const Bullets& bullets) {
  for (const std::string& item : bullets.items) Append(out, "- {}\n", Literal(item));
  if (!bullets.items.empty()) out += '\n';
}

void AppendBlock(std::string& out, const CommandLine& command) {
  std::string fence = "```";
  while (command.text.find(fence) != std::string::npos) fence += '`';
  Append(out, "{0}sh\n{1}\n{0}\n\n", fence, Harmless(command.text));
}

void AppendBlock(std::string& out, const Table& table) {
  WriteHeading(out, "###", table.title);
  for (const std::string& column : table.columns) Append(out, "| {} ", Literal(column));
  out += "|\n";
  for (std::size_t i = 0; i < table.columns.size(); ++i) out += IsNumeric(table, i) ? "|--:" : "|---";
  out += "|\n";
  for (const std::vector<Cell>& row : table.rows) {
    for (std::size_t i = 0; i < table.columns.size(); ++i) Append(out, "| {} ", Literal(CellAt(row, i).text));
    out += "|\n";
  }
  out += '\n';
}

void AppendBlock(std::string& out, const Chart& chart) {
  WriteHeading(out, "###", chart.title);
  const Table data = std::visit([](const auto& content) { return DataOf(content); }, chart.data);
  if (data.columns.empty() || data.rows.size() > kMostChartRows) {
    out += "This chart has too much data for a table. The HTML report shows it.\n\n";
  } else if (data.rows.empty()) {
    out += "No data to show.\n\n";
  } else {
    AppendBlock(out, Paragraph{chart.caption});
    AppendBlock(out, data);
  }
}

}  // namespace

std::string ToMarkdown(const Page& page) {
  std::string out;
  WriteHeading(out, "#", page.title);
  AppendBlock(out, Paragraph{page.subtitle});
  AppendBlock(out, Bullets{page.findings});
  Table figures{.columns = {"Figure", "Value"}};
  for (const Figure& figure : page.figures) figures.rows.push_back({{.text = figure.label}, figure.cell});
  if (!figures.rows.empty()) AppendBlock(out, figures);
  for (const Section& section : page.sections) {
    WriteHeading(out, "##", section.title);
    for (const auto& block : section.blocks)
      std::visit([&out](const auto& content) { AppendBlock(out, content); }, block);
  }
  if (!out.empty()) out.pop_back();
  return out;
}

}  // namespace fakefleet::page
