#include "scenarios/traces/trace_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "models/core/ids.h"
#include "scenarios/kube/names.h"
#include "scenarios/tables/headings.h"
#include "scenarios/text/quote.h"
#include "scenarios/traces/times.h"

namespace fakefleet {
namespace {

using enum TraceFact;

// A row is kept if its cell is one of the values.
struct Condition {
  TableColumn column;
  std::vector<std::string_view> values;
};

std::optional<TableColumn> FindColumn(const TableReader& table, std::string_view name, const Field& named_at) {
  const std::optional<TableColumn> column = table.Find({name});
  if (!column) {
    const std::vector<std::string_view> known(table.header().begin(), table.header().end());
    named_at.Error("the trace has no column " + Quote(name), Printable(Suggest(name, known)));
  }
  return column;
}

void ReadColumns(const Field& columns, const TableReader& table, TraceLayout& layout) {
  for (const Field& entry : columns.Entries()) {
    const std::optional<TraceFact> fact = FactOfKey(entry);
    if (!fact) continue;
    const std::optional<std::string_view> name = entry.Scalar();
    layout.Set(*fact, name ? FindColumn(table, *name, entry) : std::nullopt);
  }
}

std::vector<Condition> ReadConditions(const Field& where, const TableReader& table) {
  std::vector<Condition> conditions;
  for (const Field& entry : where.Entries()) {
    const std::optional<TableColumn> column = FindColumn(table, entry.Key(), entry);
    if (!column) continue;
    conditions.push_back({.column = *column});
    for (const Field& value : entry.IsList() ? entry.Items() : std::vector{entry}) {
      conditions.back().values.push_back(value.Scalar().value_or(""));
    }
  }
  return conditions;
}

void RequireColumns(const TraceLayout& layout, bool needs_times, const Location& header, Diagnostics& diagnostics) {
  if (layout.dialect() == TraceDialect::kAlibaba) return;  // Some of its lists have no times.
  const bool is_slurm = layout.dialect() == TraceDialect::kSlurm;
  std::vector<std::string_view> missing;
  if (needs_times && !layout[kSubmit]) missing.emplace_back(is_slurm ? "Submit" : "submit");
  if (needs_times && !layout[kDuration] && !(layout[kStart] && layout[kEnd])) {
    missing.emplace_back(is_slurm ? "Elapsed" : "duration");
  }
  if (!layout[kGpus] && !layout[kAllocatedTres] && !layout[kRequestedTres] && !(is_slurm && layout[kCpu])) {
    missing.emplace_back(is_slurm ? "AllocTRES" : "gpus");
  }
  if (missing.empty()) return;
  diagnostics.Error(header, fmt::format("the trace has no column {}", fmt::join(missing, " or ")),
                    is_slurm ? "export it with sacct -P -o JobID,Submit,Start,End,Elapsed,Timelimit,AllocTRES"
                             : "use the header name,submit,duration,gpus, or give the file as a workload's `trace` and "
                               "name its columns, as in columns: {gpus: num_gpus}");
}

// In the native format, a column that is not read is likely to be misspelt. A table that has no names may have been
// meant as native, so there the native columns are worth a word.
void WarnOfUnusedColumns(const TableReader& table, const TraceLayout& layout, const std::vector<Condition>& conditions,
                         Diagnostics& diagnostics) {
  for (const TableColumn column : IdsBelow<TableColumn>(table.header().size())) {
    const std::string& name = table.header()[Index(column)];
    if (name.empty() || layout.Uses(column) || std::ranges::count(conditions, column, &Condition::column) > 0) continue;
    const bool is_native_name = std::ranges::count(kTraceFactNames, HeadingKey(name)) > 0;
    if (layout.dialect() != TraceDialect::kNative && (layout[kName] || !is_native_name)) continue;
    diagnostics.Warn(table.Locate(column), fmt::format("the column {} is not read", Quote(name)));
  }
}

void CheckNames(const TableReader& table, const TraceLayout& layout, const RowKind& kind) {
  const auto check = [&](TraceFact fact, const std::string& name, NameForm form, std::string_view what) {
    const std::optional<TableColumn> column = layout[fact];
    if (!column || name.empty() || HasForm(name, form)) return;
    table.Error(*column, fmt::format("{} cannot name {}", Quote(name), what),
                "use up to 63 lower-case letters, digits and inner dashes");
  };
  check(kNamespace, kind.namespace_name, NameForm::kDnsLabel, "a namespace");
  check(kQueue, kind.queue, NameForm::kLabelValue, "a queue");
}

TraceTable ReadRows(TableReader& table, const TraceLayout& layout, const TraceUnits& units,
                    const std::vector<Condition>& conditions, bool needs_times, Diagnostics& diagnostics) {
  const auto holds = [&table](const Condition& condition) {
    return std::ranges::find(condition.values, table[condition.column]) != condition.values.end();
  };
  TraceTable read;
  std::map<RowKind, std::uint32_t> variants;
  auto kind = variants.end();  // That of the last row, which the next often shares.
  std::vector<TableColumn> fact_columns;
  for (const TraceFact fact : layout.FactsRead()) fact_columns.push_back(*layout[fact]);
  const RowCells row(table, layout, units);
  RowTimes times(row, diagnostics);
  while (table.Next()) {
    if (IsStep(row)) continue;
    for (const Condition& condition : conditions) table.CheckCells({&condition.column, 1});
    if (!std::ranges::all_of(conditions, holds) || !HasRun(row)) continue;
    if (!table.CheckCells(fact_columns)) continue;
    RowKind asks = ReadKind(row);
    bool is_new = false;
    if (kind == variants.end() || kind->first != asks) {
      std::tie(kind, is_new) = variants.try_emplace(std::move(asks), read.kinds.size());
    }
    if (is_new) {
      CheckNames(table, layout, kind->first);
      read.kinds.push_back({.asks = kind->first, .place = table.Locate(TableColumn{})});
      read.kinds.back().place.path.clear();
    }
    ++read.kinds[kind->second].rows;
    read.trace.rows.push_back(needs_times ? times.Read() : TraceRow{});
    read.trace.rows.back().variant = kind->second;
    if (layout[kName]) read.trace.names.emplace_back(row.AsWritten(kName));
  }
  times.CheckForDatesAsNumbers(read.trace.rows);
  read.has_dates = times.has_dates();
  return read;
}

}  // namespace

std::optional<TraceTable> ReadTraceTable(TableReader& table, const std::string& file, const std::optional<Field>& entry,
                                         Diagnostics& diagnostics) {
  if (table.header().empty()) return std::nullopt;
  const std::size_t earlier_errors = diagnostics.error_count();
  const auto is_sound = [&] { return diagnostics.error_count() == earlier_errors; };
  const Location header{.file = file, .line = table.line()};
  const bool needs_times = !entry || !(*entry)["saturate"];
  TraceLayout layout(table);
  std::vector<Condition> conditions;
  if (entry) {
    ReadColumns((*entry)["columns"], table, layout);
    conditions = ReadConditions((*entry)["where"], table);
  }
  const TraceUnits units(table, layout, entry);
  if (is_sound()) RequireColumns(layout, needs_times, header, diagnostics);
  if (!is_sound()) return std::nullopt;
  if (!(entry && (*entry)["columns"])) {
    WarnOfUnusedColumns(table, layout, conditions, diagnostics);
  }
  if (layout.dialect() == TraceDialect::kSlurm && !layout[kGpus] && !layout[kAllocatedTres] &&
      !layout[kRequestedTres]) {
    diagnostics.Warn(header, "the trace has no column AllocTRES, so its jobs ask for no GPUs");
  }

  TraceTable read = ReadRows(table, layout, units, conditions, needs_times, diagnostics);
  if (is_sound() && read.trace.rows.empty()) {
    if (entry && !conditions.empty()) {
      (*entry)["where"].Error("keeps no row of the trace", "write each value exactly as the file does");
    } else {
      diagnostics.Error(header, "the trace holds no jobs", "add a row for each job below the header");
    }
  }
  return is_sound() ? std::optional(std::move(read)) : std::nullopt;
}

}  // namespace fakefleet
