#include "reports/text/table.h"

#include <algorithm>
#include <utility>

#include "models/core/check.h"
#include "reports/text/terminal.h"

namespace fakefleet {

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
  if (std::ranges::all_of(columns_, &std::string::empty, &Column::heading)) return;
  std::vector<std::string> headings(columns_.size());
  std::ranges::transform(columns_, headings.begin(), &Column::heading);
  Add(std::move(headings));
}

void Table::Add(std::vector<std::string> cells) {
  Check(cells.size() == columns_.size(), "a row has one cell for each column");
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = Harmless(cells[i]);
    widths_[i] = std::max(widths_[i], DisplayWidth(cells[i]));
  }
  rows_.push_back(std::move(cells));
}

std::string Table::Format(std::size_t indent) const {
  constexpr std::size_t kGap = 3;
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::size_t spaces = indent;  // Held back until something follows, so that no line ends in spaces.
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t padding = widths_[i] - DisplayWidth(row[i]);
      const bool right = columns_[i].align == Align::kRight;
      if (right) spaces += padding;
      if (!row[i].empty()) text.append(std::exchange(spaces, 0), ' ').append(row[i]);
      spaces += kGap + (right ? 0 : padding);
    }
    text += '\n';
  }
  return text;
}

}  // namespace fakefleet
