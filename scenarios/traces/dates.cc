#include "scenarios/traces/dates.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "models/core/ids.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

template <typename Orders>
std::string Listed(Orders orders, std::string_view prefix = "") {
  std::vector<std::string> names;
  for (std::size_t order = 0; order < kDateOrders.size(); ++order) {
    if (orders[order]) names.push_back(fmt::format("{}{}", prefix, kDateOrders[order]));
  }
  return fmt::to_string(fmt::join(names, " or "));
}

}  // namespace

TraceDates::TraceDates(const RowCells& cells) : cells_(cells) {
  const std::optional<std::size_t> stated = cells.units().date_order();
  stated ? possible_.set(*stated) : possible_.set();
}

TraceDates::Orders TraceDates::OrdersOf(const DateReadings& readings) {
  Orders orders;
  for (std::size_t order = 0; order < readings.size(); ++order) orders[order] = readings[order].has_value();
  return orders;
}

std::optional<Duration> TraceDates::Agreed(const DateReadings& readings, Orders orders) {
  std::optional<Duration> agreed;
  for (std::size_t order = 0; order < readings.size(); ++order) {
    if (!orders[order]) continue;
    if (agreed && agreed != readings[order]) return std::nullopt;
    agreed = readings[order];
  }
  return agreed;
}

// Later dates that contradict each other prove nothing.
void TraceDates::LookAhead() {
  Orders allowed = possible_;
  cells_.table().LookAhead([&](TableReader::Cells row) {
    for (const TraceFact fact : {TraceFact::kSubmit, TraceFact::kStart, TraceFact::kEnd}) {
      if (!cells_.Has(fact)) continue;
      if (const Orders orders = OrdersOf(ParseDate(row[Index(cells_.ColumnOf(fact))])); orders.any()) allowed &= orders;
    }
  });
  if (allowed.any()) possible_ = allowed;
}

std::optional<Duration> TraceDates::Read(TraceFact fact) {
  const std::string_view text = cells_.AsWritten(fact);
  const DateReadings readings = ParseDate(text);
  if (readings[0] == readings[1] && readings[0] == readings[2]) return readings[0];
  const Orders orders = OrdersOf(readings);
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

}  // namespace fakefleet
