#include "scenarios/traces/times.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "models/core/ascii.h"
#include "models/core/ids.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

DateOrders OrdersOf(const DateReadings& readings) {
  DateOrders orders;
  for (std::size_t order = 0; order < readings.size(); ++order) orders[order] = readings[order].has_value();
  return orders;
}

std::optional<Duration> Agreed(const DateReadings& readings, DateOrders orders) {
  std::optional<Duration> agreed;
  for (std::size_t order = 0; order < readings.size(); ++order) {
    if (!orders[order]) continue;
    if (agreed && agreed != readings[order]) return std::nullopt;
    agreed = readings[order];
  }
  return agreed;
}

std::string Listed(DateOrders orders, std::string_view prefix = "") {
  std::vector<std::string> names;
  for (std::size_t order = 0; order < kDateOrders.size(); ++order) {
    if (orders[order]) names.push_back(fmt::format("{}{}", prefix, kDateOrders[order]));
  }
  return fmt::to_string(fmt::join(names, " or "));
}

using enum TraceFact;

constexpr double kSecondsInDay = 86'400;

// Unix times from 2001 to 2286 have 10 digits in seconds, and so 13, 16 or 19 in the smaller units.
double UnitOfUnixTime(double number) {
  for (const double unit : {1e-3, 1e-6, 1e-9}) {
    if (number * unit >= 1e9 && number * unit < 1e10) return unit;
  }
  return 1;
}

}  // namespace

TraceDates::TraceDates(const RowCells& cells) : cells_(cells) {
  const std::optional<std::size_t> stated = cells.units().date_order();
  stated ? possible_.set(*stated) : possible_.set();
}

// Later dates that contradict each other prove nothing.
void TraceDates::LookAhead() {
  DateOrders allowed = possible_;
  cells_.table().LookAhead([&](TableReader::Cells row) {
    for (const TraceFact fact : {TraceFact::kSubmit, TraceFact::kStart, TraceFact::kEnd}) {
      if (!cells_.Has(fact)) continue;
      if (const DateOrders orders = OrdersOf(ParseDate(row[Index(cells_.ColumnOf(fact))])); orders.any())
        allowed &= orders;
    }
  });
  if (allowed.any()) possible_ = allowed;
}

std::optional<Duration> TraceDates::Read(TraceFact fact) {
  const std::string_view text = cells_.AsWritten(fact);
  const DateReadings readings = ParseDate(text);
  if (readings[0] == readings[1] && readings[0] == readings[2]) return readings[0];
  const DateOrders orders = OrdersOf(readings);
  if ((orders & possible_).none()) {
    cells_.table().Error(
        cells_.ColumnOf(fact),
        fmt::format("{} is in the order {}, but {} {}", Quote(text), Listed(orders),
                    cells_.units().date_order() ? "the stated order is" : "other dates are in", Listed(possible_)),
        "write all dates in one way, best as 2024-03-01");
    return std::ranges::max(readings);
  }
  possible_ &= orders;
  if (const std::optional<Duration> date = Agreed(readings, possible_)) return date;
  if (!std::exchange(has_looked_ahead_, true)) LookAhead();
  if (const std::optional<Duration> date = Agreed(readings, possible_)) return date;
  if (!std::exchange(is_in_doubt_, true)) {
    cells_.table().Error(cells_.ColumnOf(fact),
                         fmt::format("the dates do not settle which part of {} is the day", Quote(text)),
                         fmt::format("give the file as a workload's `trace` with {}, or write them as 2024-03-01",
                                     Listed(possible_, "dateOrder: ")));
  }
  return std::ranges::max(readings);
}

std::optional<Duration> RowTimes::OfNumber(TraceFact fact, double number, std::optional<double> seconds_in_unit) const {
  if (!seconds_in_unit) {
    const ColumnUnit& unit = cells_.units()[fact];
    const bool is_instant = MeasuredBy(fact) == Measured::kInstant;
    seconds_in_unit = is_instant && !unit.is_stated ? UnitOfUnixTime(number) : unit.seconds;
    // Slurm writes no fractions, but a spreadsheet turns its clocks into fractions of a day.
    if (cells_.dialect() == TraceDialect::kSlurm && !is_instant && !unit.is_stated && number != std::floor(number)) {
      return std::nullopt;
    }
    if (is_instant && number >= 1e9 && cells_[fact].find("E+") <= 8) {
      cells_.table().Warn(cells_.ColumnOf(fact), "a Unix time with an exponent has probably lost its last digits");
    }
  }
  if (!seconds_in_unit || number < 0 || number * *seconds_in_unit > Seconds(kLongestTime)) return std::nullopt;
  const Duration time{std::llround(number * (*seconds_in_unit * 1e6))};
  // A second is no round part of a day, and spreadsheets keep nothing finer than milliseconds.
  return seconds_in_unit == kSecondsInDay ? std::chrono::round<std::chrono::milliseconds>(time) : time;
}

// A length of time, or an instant that counts from the start.
std::optional<Duration> RowTimes::Elapsed(TraceFact fact) const {
  const std::string_view text = cells_.AsWritten(fact);
  const auto [digits, word] = SplitOffUnit(text);
  if (!word.empty()) {
    if (const std::optional<Duration> time = ParseTime(text)) return time;
  }
  const std::optional<double> own_unit = word.empty() ? std::nullopt : SecondsInUnit(word);
  if (word.empty() || own_unit) {
    if (const auto number = cells_.table().NumberIn(cells_.ColumnOf(fact), digits))
      return OfNumber(fact, *number, own_unit);
  }
  return ParseLength(text, cells_.units()[fact].short_clock);
}

void RowTimes::RefuseTime(TraceFact fact) const {
  const std::string_view text = cells_.AsWritten(fact);
  const std::string_view name = kTraceFactNames[Index(fact == kEligible ? kSubmit : fact)];
  if (ParseLength(text, ShortClock::kMinutesAndSeconds)) {
    cells_.table().Error(
        cells_.ColumnOf(fact), Quote(text) + " could be hours and minutes, or minutes and seconds",
        fmt::format("write all three parts, or add (hh:mm) or (mm:ss) to the column's name, or give the "
                    "file as a workload's `trace` with units: {{{}: hh:mm}}",
                    name));
  } else if (MeasuredBy(fact) == Measured::kInstant) {
    cells_.Refuse(fact, "a time", "write seconds from 0, or a time such as 1h30m or 2025-03-01T12:00:00");
  } else if (cells_.dialect() == TraceDialect::kSlurm || !cells_.units()[fact].seconds) {
    cells_.Refuse(fact, "a length of time", "write it as in 01:30:00");
  } else {
    cells_.Refuse(fact, "a length of time", "write a number from 0, or a time such as 1h30m or 01:30:00");
  }
}

Duration RowTimes::Span(TraceFact fact) const {
  const std::optional<Duration> span = Elapsed(fact);
  if (!span) RefuseTime(fact);
  return span.value_or(Duration{});
}

Duration RowTimes::Instant(TraceFact fact) {
  const std::optional<Duration> date = dates_.Read(fact);
  const std::optional<Duration> instant = date ? date : Elapsed(fact);
  if (!instant) {
    RefuseTime(fact);
  } else if (has_dates_.value_or(date.has_value()) == date.has_value()) {
    has_dates_ = date.has_value();
  } else {
    cells_.Refuse(fact, date ? "a time from the start, as those before it are" : "a date, as the times before it are",
                  "write all times in one way");
  }
  if (instant && !date && !cells_.units()[fact].is_stated && cells_[fact].find(':') <= 2) {
    cells_.table().Warn(cells_.ColumnOf(fact),
                        "a clock without a date counts from the start of the run, not from midnight");
  }
  if (!instant) return {};
  earliest_ = std::min(earliest_, *instant);
  latest_ = std::max(latest_, *instant);
  return *instant;
}

// Nothing for a job that was there before the trace began.
std::optional<Duration> RowTimes::Submission() {
  // Until it is eligible, a job waits for another job, a date or its owner, and not for the cluster.
  if (!cells_[kEligible].empty()) return Instant(kEligible);
  if (!cells_[kSubmit].empty()) return Instant(kSubmit);
  if (cells_.Has(kSubmit) && (cells_.Has(kDuration) || IsBatchLog(cells_.dialect()))) return Instant(kSubmit);
  if (cells_[kStart].empty()) return std::nullopt;
  return Instant(kStart);
}

Duration RowTimes::Length(std::optional<Duration> submit, std::size_t position) {
  const bool is_log = IsBatchLog(cells_.dialect());
  const bool has_no_end = cells_[kEnd].empty();
  if (is_log && has_no_end && cells_.Has(kEnd)) {
    cells_.table().Warn(cells_.ColumnOf(kName), "a job that was still running lasts only as long as it had run");
  }
  if (cells_.Has(kDuration) && !(is_log && cells_[kDuration].empty() && cells_.Has(kStart) && cells_.Has(kEnd))) {
    return Span(kDuration);
  }
  if (has_no_end && !is_log) {
    if (cells_.dialect() != TraceDialect::kAlibaba)
      cells_.table().Warn(cells_.ColumnOf(kEnd), "a job without an end never ends");
    return kForever;
  }
  const std::size_t earlier_errors = diagnostics_.error_count();
  if (submit && cells_.Has(kStart) && cells_[kStart].empty() && cells_.dialect() != TraceDialect::kAlibaba) {
    cells_.table().Warn(cells_.ColumnOf(kStart), "a job without a start lasts from its submission");
  }
  const Duration start = cells_[kStart].empty() ? submit.value_or(Duration{}) : Instant(kStart);
  if (has_no_end) {
    still_running_.emplace_back(position, start);
    return {};
  }
  const Duration end = Instant(kEnd);
  if (end < start && diagnostics_.error_count() == earlier_errors && !dates_.is_in_doubt()) {
    cells_.table().Error(cells_.ColumnOf(kEnd), "the job ends before it starts", "correct one of the two times");
  }
  return end - start;
}

Duration RowTimes::Limit() const {
  const TraceFact fact = cells_.Has(kEstimate) ? kEstimate : kEstimateMinutes;
  const std::string_view text = cells_[fact];
  if (text.empty() || ascii::IsOneOf(text, {"unlimited", "infinite", "inf", "partition_limit", "invalid"}))
    return kForever;
  if (fact == kEstimate) return text == "0" && IsBatchLog(cells_.dialect()) ? kForever : Span(fact);
  return std::chrono::minutes{cells_.Count(fact, 0, kLongestTime / std::chrono::minutes{1}).value_or(0)};
}

TraceRow RowTimes::Read(std::size_t position) {
  if (cells_.Has(kSubmit) && first_place_.line == 0) {
    first_submit_ = cells_.AsWritten(kSubmit);
    first_place_ = cells_.table().Locate(cells_.ColumnOf(kSubmit));
  }
  const std::optional<Duration> submit = Submission();
  if (!submit) {
    from_the_start_.push_back(position);
    if (cells_.dialect() != TraceDialect::kAlibaba) {
      cells_.table().Warn(cells_.ColumnOf(kStart), "a job without a submission or a start is there from the start");
    }
  }
  if (!cells_[kPrecedingJob].empty() && cells_[kPrecedingJob] != "0") {
    cells_.table().Warn(cells_.ColumnOf(kPrecedingJob),
                        "a job that followed another is submitted at its recorded time");
  }
  return {.submit = submit.value_or(Duration{}), .duration = Length(submit, position), .estimate = Limit()};
}

void RowTimes::Finish(std::vector<TraceRow>& rows) const {
  CheckForDatesAsNumbers(rows);
  for (const auto& [position, start] : still_running_) {
    rows[position].duration = std::max(rows[position].duration, latest_ - start);
  }
  if (earliest_ == kForever || (!has_dates() && earliest_ < kLeastUnixTime)) return;
  for (const std::size_t position : from_the_start_) {
    rows[position].submit = earliest_;
    if (rows[position].duration != kForever) rows[position].duration -= earliest_;
  }
}

void RowTimes::CheckForDatesAsNumbers(const std::vector<TraceRow>& rows) const {
  const bool is_bare =
      !first_submit_.empty() && first_submit_.find_first_not_of("0123456789.,' E+") == std::string::npos;
  if (!is_bare || has_dates() || cells_.units()[kSubmit].is_stated || cells_.dialect() == TraceDialect::kAlibaba)
    return;
  const auto are_all_within = [&rows](double least, double most) {
    return std::ranges::all_of(
        rows, [=](const TraceRow& row) { return Seconds(row.submit) >= least && Seconds(row.submit) <= most; });
  };
  if (are_all_within(20'090'101, 20'501'231)) {
    diagnostics_.Warn(first_place_,
                      Quote(first_submit_) + " is taken for seconds; if it is a date, write it as 2024-03-01");
  }
  if (!are_all_within(40'000, 55'000)) return;  // A spreadsheet's days from 2009 to 2050.
  const std::string problem =
      Quote(first_submit_) + " and the other times could be seconds, or a spreadsheet's dates in days";
  const std::string fix =
      "add (s) or (days) to the column's name, or give the file as a workload's `trace` with units: {submit: days}";
  const auto has_fraction = [](const TraceRow& row) { return row.submit % std::chrono::seconds{1} != Duration{}; };
  if (std::ranges::any_of(rows, has_fraction)) {
    diagnostics_.Error(first_place_, problem, fix);
  } else {
    diagnostics_.Warn(first_place_, fmt::format("{}, and are taken for seconds; {}", problem, fix));
  }
}

}  // namespace fakefleet
