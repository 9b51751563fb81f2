#include <algorithm>

#include "reports/page/markup.h"
#include "reports/page/page.h"
#include "reports/text/table.h"
#include "reports/text/terminal.h"

namespace fakefleet::page {
namespace {

constexpr std::size_t kIndent = 2;

std::string Text(const Paragraph& paragraph) { return fakefleet::Paragraph("  ", paragraph.text); }

std::string Text(const Bullets& bullets) {
  std::string text;
  for (const std::string& item : bullets.items) text += fakefleet::Paragraph("  - ", item);
  return text;
}

// Not wrapped, so that it can be pasted.
std::string Text(const CommandLine& command) { return "  " + Harmless(command.text) + '\n'; }

std::string Text(const Table& table) {
  std::vector<Column> columns(table.columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i] = {.heading = table.columns[i], .align = IsNumeric(table, i) ? Align::kRight : Align::kLeft};
  }
  fakefleet::Table aligned(columns);
  for (const std::vector<Cell>& row : table.rows) {
    std::vector<std::string> cells(columns.size());
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = CellAt(row, i).text;
    aligned.Add(std::move(cells));
  }
  return (table.title.empty() ? "" : fakefleet::Paragraph("  ", table.title)) + aligned.Format(kIndent);
}

std::string Text(const Chart& /*chart*/) { return ""; }

void AddAfterBlankLine(std::string& text, const std::string& more) {
  if (!text.empty() && !more.empty()) text += '\n';
  text += more;
}

}  // namespace

std::string ToText(const Page& page) {
  std::string text;
  for (const std::string& line : {page.title, page.subtitle}) {
    if (!line.empty()) text += fakefleet::Paragraph("", line);
  }
  AddAfterBlankLine(text, Text(Bullets{page.findings}));
  for (const Section& section : page.sections) {
    std::string body;
    for (const auto& block : section.blocks) {
      AddAfterBlankLine(body, std::visit([](const auto& content) { return Text(content); }, block));
    }
    if (body.empty()) continue;
    AddAfterBlankLine(text, (section.title.empty() ? "" : fakefleet::Paragraph("", section.title)) + body);
  }
  return text;
}

}  // namespace fakefleet::page
