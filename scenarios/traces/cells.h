#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "scenarios/document/field.h"
#include "scenarios/text/time.h"
#include "scenarios/traces/formats.h"
#include "scenarios/traces/slurm.h"

namespace fakefleet {

// How the cells of a column are read when they state no unit of their own.
struct ColumnUnit {
  bool is_stated = false;
  std::optional<double> seconds = 1;  // In a bare number. Empty in a column of clocks or dates, which has none.
  ShortClock short_clock = ShortClock::kRefused;
  std::optional<std::size_t> date_order;  // In kDateOrders.
  std::string_view suffix;                // Of a quantity.
};

// The units of a trace's columns, from their names and from the workload's `units`, `dateOrder`, `decimal` and
// `perGpu`.
class TraceUnits {
 public:
  // Reports the units that it does not know, and tells the table what it needs to read numbers.
  TraceUnits(TableReader& table, const TraceLayout& layout, const std::optional<Field>& entry);

  [[nodiscard]] const ColumnUnit& operator[](TraceFact fact) const { return units_[static_cast<std::size_t>(fact)]; }
  [[nodiscard]] std::optional<std::size_t> date_order() const { return date_order_; }
  // How many of a sort of kSlurmShares make one GPU, if the workload's `perGpu` says.
  [[nodiscard]] std::optional<std::int64_t> SharesPerGpu(std::size_t sort) const { return shares_per_gpu_[sort]; }

 private:
  ColumnUnit& UnitOf(TraceFact fact) { return units_[static_cast<std::size_t>(fact)]; }
  void ReadStated(const Field& units);
  void ReadHeading(const TableReader& table, TableColumn column, TraceFact fact, bool is_chosen);

  std::array<ColumnUnit, static_cast<std::size_t>(TraceFact::kCount)> units_;
  std::optional<std::size_t> date_order_;
  std::array<std::optional<std::int64_t>, kSlurmShares.size()> shares_per_gpu_;
};

// The cells of the row that a table stands at, by what they state. Mistakes are reported.
class RowCells {
 public:
  // All must outlive it.
  RowCells(const TableReader& table, const TraceLayout& layout, const TraceUnits& units)
      : table_(table), layout_(layout), units_(units) {}

  [[nodiscard]] const TableReader& table() const { return table_; }
  [[nodiscard]] TraceDialect dialect() const { return layout_.dialect(); }
  [[nodiscard]] const TraceUnits& units() const { return units_; }
  [[nodiscard]] bool Has(TraceFact fact) const { return layout_[fact].has_value(); }
  // The first column, if the table has no such one.
  [[nodiscard]] TableColumn ColumnOf(TraceFact fact) const { return layout_[fact].value_or(TableColumn{}); }

  // Empty if the table has no such column.
  [[nodiscard]] std::string_view AsWritten(TraceFact fact) const {
    return Has(fact) ? table_[ColumnOf(fact)] : std::string_view{};
  }
  // Empty too if the cell says that it has no value.
  [[nodiscard]] std::string_view operator[](TraceFact fact) const {
    const std::string_view cell = AsWritten(fact);
    return cell.empty() || IsMissingValue(cell) ? std::string_view{} : cell;
  }
  // The same, but `none` and its like are kept, since a queue or a namespace may be called so.
  [[nodiscard]] std::string_view Name(TraceFact fact) const {
    const std::string_view cell = AsWritten(fact);
    return cell.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos ? cell : (*this)[fact];
  }

  // These give nothing for a cell that has no value.
  [[nodiscard]] std::optional<std::int64_t> Count(TraceFact fact, std::int64_t min, std::int64_t max) const;
  // Millicores of kCpu, or else bytes.
  [[nodiscard]] std::optional<std::int64_t> Quantity(TraceFact fact) const;

  // Reports that the cell is not what is `wanted`.
  void Refuse(TraceFact fact, std::string_view wanted, std::string fix) const;

 private:
  [[nodiscard]] bool IsShortened(TraceFact fact) const;

  const TableReader& table_;
  const TraceLayout& layout_;
  const TraceUnits& units_;
};

}  // namespace fakefleet
