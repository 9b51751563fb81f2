#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/scenario/trace.h"
#include "scenarios/traces/cells.h"
#include "scenarios/traces/dates.h"

namespace fakefleet {

// Reads when each row's job was submitted, how long it ran and how long it could have.
class RowTimes {
 public:
  // Both must outlive it.
  RowTimes(const RowCells& cells, Diagnostics& diagnostics) : cells_(cells), diagnostics_(diagnostics), dates_(cells) {}

  // All but the variant. A date becomes the time since 1970.
  TraceRow Read();
  [[nodiscard]] bool has_dates() const { return has_dates_.value_or(false); }
  // After the last row: speaks up if the submissions were taken for seconds, yet all look like dates.
  void CheckForDatesAsNumbers(const std::vector<TraceRow>& rows) const;

 private:
  [[nodiscard]] std::optional<Duration> OfNumber(TraceFact fact, double number,
                                                 std::optional<double> seconds_in_unit) const;
  [[nodiscard]] std::optional<Duration> Elapsed(TraceFact fact) const;
  void RefuseTime(TraceFact fact) const;
  [[nodiscard]] Duration Span(TraceFact fact) const;
  Duration Instant(TraceFact fact);
  Duration Length(Duration submit);
  [[nodiscard]] Duration Limit() const;

  const RowCells& cells_;
  Diagnostics& diagnostics_;
  TraceDates dates_;
  std::optional<bool> has_dates_;  // The first instant decides.
  std::string first_submit_;
  Location first_place_;
};

}  // namespace fakefleet
