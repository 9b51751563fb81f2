#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace fakefleet {

enum class Align : std::uint8_t { kLeft, kRight };

struct Column {
  std::string heading;
  Align align = Align::kLeft;
};

// Aligned columns of text for a terminal. Cells and headings are made harmless.
class Table {
 public:
  // If every heading is empty, the table has no line of headings.
  explicit Table(std::vector<Column> columns);

  // Requires one cell for each column.
  void Add(std::vector<std::string> cells);

  [[nodiscard]] std::string Format(std::size_t indent = 0) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace fakefleet
