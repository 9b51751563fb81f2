#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "models/scenario/trace.h"
#include "scenarios/text/time.h"
#include "scenarios/traces/cells.h"

namespace fakefleet {

using DateOrders = std::bitset<kDateOrders.size()>;

// Reads the dates of a trace in the one order of day, month and year that they all allow. It never guesses.
class TraceDates {
 public:
  // `cells` must outlive it.
  explicit TraceDates(const RowCells& cells);

  // The time since 1970, or nothing if the cell is no date. A date in doubt is reported, and given all the same.
  std::optional<Duration> Read(TraceFact fact);
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }

 private:
  void LookAhead();

  const RowCells& cells_;
  DateOrders possible_;
  bool has_looked_ahead_ = false, is_in_doubt_ = false;
};

// No trace starts 30 years after its origin, so such numbers are Unix times.
inline constexpr Duration kLeastUnixTime = std::chrono::seconds{1'000'000'000};

// Reads when each row's job was submitted, how long it ran and how long it could have.
class RowTimes {
 public:
  // Both must outlive it.
  RowTimes(const RowCells& cells, Diagnostics& diagnostics) : cells_(cells), diagnostics_(diagnostics), dates_(cells) {}

  // All but the variant, of the job that will have this `position`. A date becomes the time since 1970.
  TraceRow Read(std::size_t position);
  // The length of time in a cell.
  [[nodiscard]] Duration Span(TraceFact fact) const;
  [[nodiscard]] bool has_dates() const { return has_dates_.value_or(false); }
  [[nodiscard]] const std::vector<std::size_t>& from_the_start() const { return from_the_start_; }
  // After the last row: completes the jobs whose times depend on when the trace begins and ends.
  void Finish(std::vector<TraceRow>& rows) const;

 private:
  [[nodiscard]] std::optional<Duration> OfNumber(TraceFact fact, double number,
                                                 std::optional<double> seconds_in_unit) const;
  [[nodiscard]] std::optional<Duration> Elapsed(TraceFact fact) const;
  void RefuseTime(TraceFact fact) const;
  Duration Instant(TraceFact fact);
  std::optional<Duration> Submission();
  Duration Length(std::optional<Duration> submit, std::size_t position);
  [[nodiscard]] Duration Limit() const;
  void CheckForDatesAsNumbers(const std::vector<TraceRow>& rows) const;

  const RowCells& cells_;
  Diagnostics& diagnostics_;
  TraceDates dates_;
  std::optional<bool> has_dates_;            // The first instant decides.
  Duration earliest_ = kForever, latest_{};  // Of all instants read.
  std::vector<std::size_t> from_the_start_;  // The positions of jobs whose duration counts from time 0 until Finish.
  std::vector<std::pair<std::size_t, Duration>> still_running_;  // Positions, with the jobs' starts.
  std::string first_submit_;
  Location first_place_;
};

}  // namespace fakefleet
