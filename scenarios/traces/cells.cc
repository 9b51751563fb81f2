#include "scenarios/traces/cells.h"

#include <fmt/format.h>

#include <utility>

#include "models/core/amount.h"
#include "models/core/ascii.h"
#include "models/core/ids.h"
#include "scenarios/tables/header.h"
#include "scenarios/text/quantity.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

std::optional<ColumnUnit> ParseTimeUnit(std::string_view text, Measured measured) {
  ColumnUnit unit{.is_stated = true, .seconds = SecondsInUnit(text)};
  if (unit.seconds) return unit;
  if (ascii::IsOneOf(text, {"mm:ss", "m:ss", "[m]:ss", "[mm]:ss"})) unit.short_clock = ShortClock::kMinutesAndSeconds;
  if (ascii::IsOneOf(text, {"hh:mm", "h:mm", "[h]:mm", "[hh]:mm"})) unit.short_clock = ShortClock::kHoursAndMinutes;
  const std::string pattern = ascii::Lowercase(text);
  const bool is_pattern = pattern.find_first_not_of("dmyhst[]/.-: ") == std::string::npos;
  if (unit.short_clock != ShortClock::kRefused ||
      (is_pattern && pattern.ends_with("h:mm:ss") && pattern.find('y') == std::string::npos)) {
    return unit;
  }
  if (measured != Measured::kInstant) return std::nullopt;
  if (ascii::IsOneOf(text, {"utc", "gmt", "local", "local time", "date", "iso", "unix", "epoch"})) return ColumnUnit{};
  for (std::size_t order = 0; order < kDateOrders.size(); ++order) {
    if (is_pattern && pattern.find("yy") != std::string::npos && pattern.front() == kDateOrders[order].front()) {
      unit.date_order = order;
    }
  }
  return unit.date_order ? std::optional(unit) : std::nullopt;
}

std::optional<ColumnUnit> ParseUnit(std::string_view text, Measured measured) {
  std::optional<std::string_view> suffix;
  switch (measured) {
    case Measured::kInstant:
    case Measured::kLength:
      return ParseTimeUnit(text, measured);
    case Measured::kMemory:
      suffix = MemorySuffix(text);
      break;
    case Measured::kCpu:
      if (IsPlainCount(text) || ascii::IsOneOf(text, {"core", "cores", "cpus", "vcpu", "vcpus"})) suffix = "";
      if (ascii::IsOneOf(text, {"m", "milli", "millicores"})) suffix = "m";
      break;
    case Measured::kCount:
    case Measured::kText:
      if (IsPlainCount(text)) suffix = "";
      break;
  }
  return suffix ? std::optional(ColumnUnit{.is_stated = true, .suffix = *suffix}) : std::nullopt;
}

std::string_view Advice(Measured measured) {
  if (measured == Measured::kInstant) return "use s, ms, min, h, days or a pattern such as dd/mm/yyyy";
  if (measured == Measured::kLength) return "use s, ms, min, h, days, hh:mm or mm:ss";
  if (measured == Measured::kMemory) return "use bytes, MB, GB, MiB or GiB";
  return measured == Measured::kCpu ? "use cores or millicores" : "give plain values, without a unit";
}

}  // namespace

TraceUnits::TraceUnits(TableReader& table, const TraceLayout& layout, const std::optional<Field>& entry) {
  std::optional<DecimalMark> mark;
  if (entry) {
    ReadStated((*entry)["units"]);
    (*entry)["perGpu"].RefuseKeysBut({kSlurmShares[0], kSlurmShares[1]});
    for (std::size_t sort = 0; sort < kSlurmShares.size(); ++sort) {
      shares_per_gpu_[sort] = (*entry)["perGpu"][kSlurmShares[sort]].Integer(1, 1'000'000);
    }
    date_order_ = (*entry)["dateOrder"].Choice(kDateOrders);
    if (const auto choice = (*entry)["decimal"].Choice({"point", "comma"})) {
      mark = *choice == 0 ? DecimalMark::kPoint : DecimalMark::kComma;
    }
  }
  table.StateDecimalMark(mark, ", or give the file as a workload's `trace` with decimal: point or decimal: comma");
  for (const TraceFact fact : layout.FactsRead()) {
    if (MeasuredBy(fact) == Measured::kText) continue;
    table.ExpectNumbers(*layout[fact]);
    const bool is_chosen =
        entry && Index(fact) < kTraceFactNames.size() && (*entry)["columns"][kTraceFactNames[Index(fact)]];
    if (const std::string_view defined = layout.UnitOf(*layout[fact]); !defined.empty() && !UnitOf(fact).is_stated) {
      UnitOf(fact) = ParseUnit(defined, MeasuredBy(fact)).value_or(ColumnUnit{});
    }
    if (!UnitOf(fact).is_stated) ReadHeading(table, *layout[fact], fact, is_chosen);
    if (!date_order_) date_order_ = UnitOf(fact).date_order;
    if (IsBatchLog(layout.dialect()) && UnitOf(fact).short_clock == ShortClock::kRefused) {
      UnitOf(fact).short_clock = ShortClock::kMinutesAndSeconds;
    }
  }
  for (const TraceFact fact : {TraceFact::kEligible, TraceFact::kStart, TraceFact::kEnd}) {
    if (!UnitOf(fact).is_stated) UnitOf(fact) = UnitOf(TraceFact::kSubmit);
  }
}

void TraceUnits::ReadStated(const Field& units) {
  for (const Field& entry : units.Entries()) {
    const std::optional<TraceFact> fact = FactOfKey(entry);
    const std::optional<std::string_view> text = entry.Text();
    if (!fact || !text) continue;
    const std::optional<ColumnUnit> unit = ParseUnit(*text, MeasuredBy(*fact));
    if (!unit) entry.Error(Quote(*text) + " is not a unit of this column", std::string(Advice(MeasuredBy(*fact))));
    UnitOf(*fact) = unit.value_or(ColumnUnit{});
  }
}

// In a column that the user chose by its whole name, the brackets may well hold something else.
void TraceUnits::ReadHeading(const TableReader& table, TableColumn column, TraceFact fact, bool is_chosen) {
  const HeadingParts heading = SplitHeading(table.header()[Index(column)]);
  if (heading.unit.empty()) return;
  if (const std::optional<ColumnUnit> unit = ParseUnit(heading.unit, MeasuredBy(fact))) {
    UnitOf(fact) = *unit;
  } else if (heading.is_bracketed && is_chosen) {
    table.Warn(column, Quote(heading.unit) + " is not taken for a unit; if it is one, state it under `units`");
  } else if (heading.is_bracketed) {
    table.Error(column, Quote(heading.unit) + " is not a unit of this column",
                fmt::format("{}, or rename the column", Advice(MeasuredBy(fact))));
  }
}

bool RowCells::IsShortened(TraceFact fact) const {
  return dialect() == TraceDialect::kSlurm && AsWritten(fact).ends_with('K');
}

std::optional<std::int64_t> RowCells::Count(TraceFact fact, std::int64_t min, std::int64_t max) const {
  if ((*this)[fact].empty()) return std::nullopt;
  const std::optional<std::int64_t> count = IsShortened(fact) ? ParseSlurmCount((*this)[fact]) : std::nullopt;
  return count >= min && count <= max ? count : table_.Integer(ColumnOf(fact), min, max);
}

std::optional<std::int64_t> RowCells::Quantity(TraceFact fact) const {
  constexpr std::int64_t kLeastLikelyBytes = 1 << 20;
  if ((*this)[fact].empty()) return std::nullopt;
  const bool is_cpu = fact == TraceFact::kCpu;
  if (is_cpu && IsShortened(fact)) {
    if (const std::optional<std::int64_t> cpus = ParseSlurmCount((*this)[fact])) return *cpus * 1000;
  }
  const auto [digits, unit] = SplitOffUnit((*this)[fact]);
  std::string_view suffix = unit.empty() ? units_[fact].suffix : unit;
  // Kubernetes' own suffixes come first: its m is a thousandth.
  if (!is_cpu && !unit.empty() && !ParseQuantity(fmt::format("1{}", suffix)))
    suffix = MemorySuffix(suffix).value_or(suffix);

  std::optional<ParsedQuantity> quantity;
  if (!digits.empty() && digits.find_first_not_of("0123456789") == std::string_view::npos) {
    quantity = ParseQuantity(std::string(digits).append(suffix));
  } else if (const std::optional<double> number = table_.NumberIn(ColumnOf(fact), digits)) {
    quantity = ParseQuantity(fmt::format("{:.9f}{}", *number, suffix));
  }
  const std::int64_t amount = !quantity ? 0 : is_cpu ? quantity->thousandths : quantity->units;
  if (!quantity || quantity->negative || amount > kLargestAmount.value) {
    Refuse(fact, "a quantity", is_cpu ? "write it as in 8 or 500m" : "write it as in 64Gi");
    return std::nullopt;
  }
  if (!is_cpu && amount > 0 && amount < kLeastLikelyBytes && (unit.empty() ? !units_[fact].is_stated : unit == "m")) {
    table_.Guess(ColumnOf(fact),
                 unit.empty() ? "memory with no unit is taken for bytes, so a job asks for under 1Mi"
                              : "the suffix m is taken for thousandths of a byte, so a job asks for under 1Mi",
                 unit.empty() ? "add the unit to the column's name, as in memory (GiB), or give the file as a "
                                "workload's `trace` with units: {memory: GiB}"
                              : "write M or Mi");
  }
  return amount;
}

void RowCells::Refuse(TraceFact fact, std::string_view wanted, std::string fix) const {
  table_.Error(ColumnOf(fact), fmt::format("{} is not {}", Quote(AsWritten(fact)), wanted), std::move(fix));
}

}  // namespace fakefleet
