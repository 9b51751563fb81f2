#pragma once

#include <bitset>
#include <optional>

#include "scenarios/text/date.h"
#include "scenarios/traces/cells.h"

namespace fakefleet {

// Reads the dates of a trace in the one order of day, month and year that they all allow. It never guesses.
class TraceDates {
 public:
  // `cells` must outlive it.
  explicit TraceDates(const RowCells& cells);

  // The time since 1970, or nothing if the cell is no date. A date in doubt is reported, and given all the same.
  std::optional<Duration> Read(TraceFact fact);
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }

 private:
  using Orders = std::bitset<kDateOrders.size()>;

  static Orders OrdersOf(const DateReadings& readings);
  static std::optional<Duration> Agreed(const DateReadings& readings, Orders orders);
  void LookAhead();

  const RowCells& cells_;
  Orders possible_;
  bool has_looked_ahead_ = false, is_in_doubt_ = false;
};

}  // namespace fakefleet
