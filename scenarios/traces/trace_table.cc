#include "scenarios/traces/trace_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "models/core/ascii.h"
#include "models/core/ids.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/tables/header.h"
#include "scenarios/text/quote.h"
#include "scenarios/traces/slurm.h"
#include "scenarios/traces/times.h"

namespace fakefleet {
namespace {

using enum TraceFact;

// Gathers a table's rows into jobs, and like jobs into kinds.
class RowList {
 public:
  // Both must outlive it.
  RowList(const RowCells& row, bool needs_times, Diagnostics& diagnostics)
      : row_(row), needs_times_(needs_times), times_(row, diagnostics) {}

  // The row that the table stands at.
  void Add();
  TraceTable Finish() &&;

 private:
  // A heterogeneous job of Slurm, which has a row for each component.
  struct HeterogeneousJob {
    std::size_t position = 0;
    std::set<std::string> components;
    RowKind asks;
    Location place;
  };

  bool ContinuesLastJob();
  void AddComponent(std::string_view job, std::string_view component);
  void Append(std::string_view name);
  std::uint32_t AddKind(const RowKind& asks, const Location* place);
  void CheckNames() const;
  [[nodiscard]] Location Place() const;

  const RowCells& row_;
  bool needs_times_;
  RowTimes times_;
  TraceTable read_;
  RowKind asks_;
  std::map<RowKind, std::uint32_t> variants_;
  std::uint32_t last_variant_ = 0;  // The next row often shares it.
  std::map<std::string, std::vector<HeterogeneousJob>>
      heterogeneous_jobs_;  // By ID, which a job that is requeued has again.
  bool is_last_in_pieces_ = false;
};

Location RowList::Place() const {
  Location place = row_.table().Locate(TableColumn{});
  place.path.clear();
  return place;
}

void RowList::CheckNames() const {
  const auto check = [this](TraceFact fact, const std::string& name, NameForm form, std::string_view what) {
    if (name.empty() || HasForm(name, form)) return;
    row_.table().Error(row_.ColumnOf(fact), fmt::format("{} cannot name {}", Quote(name), what),
                       "use up to 63 lower-case letters, digits and inner dashes");
  };
  check(kNamespace, asks_.namespace_name, NameForm::kDnsLabel, "a namespace");
  check(kQueue, asks_.queue, NameForm::kLabelValue, "a queue");
}

// Counts one more job of the kind. Without a `place`, it is the present row's.
std::uint32_t RowList::AddKind(const RowKind& asks, const Location* place) {
  if (read_.kinds.empty() || read_.kinds[last_variant_].asks != asks) {
    const auto [entry, is_new] = variants_.try_emplace(asks, read_.kinds.size());
    last_variant_ = entry->second;
    if (is_new) read_.kinds.push_back({.asks = asks, .place = place != nullptr ? *place : Place()});
    if (is_new && place == nullptr) CheckNames();
  }
  ++read_.kinds[last_variant_].rows;
  return last_variant_;
}

void RowList::Append(std::string_view name) {
  read_.trace.rows.push_back(needs_times_ ? times_.Read(read_.trace.rows.size()) : TraceRow{});
  if (row_.Has(kName)) read_.trace.names.emplace_back(name);
}

// In the Standard Workload Format, a job that was swapped out has a line for each piece, of status 2, 3 or 4. A line
// for the whole job may come before them.
bool RowList::ContinuesLastJob() {
  const bool is_piece = ascii::IsOneOf(row_[kStatus], {"2", "3", "4"});
  if (!is_piece || read_.trace.names.empty() || read_.trace.names.back() != row_.AsWritten(kName)) {
    is_last_in_pieces_ = is_piece;
    return false;
  }
  Duration& duration = read_.trace.rows.back().duration;
  if (is_last_in_pieces_ && needs_times_) duration = std::min(duration + times_.Span(kDuration), kLongestTime);
  return true;
}

// The components start together, so they are one gang, which lasts as long as the longest.
void RowList::AddComponent(std::string_view job, std::string_view component) {
  std::vector<TraceRow>& rows = read_.trace.rows;
  std::vector<HeterogeneousJob>& runs = heterogeneous_jobs_[std::string(job)];
  if (runs.empty() || !runs.back().components.emplace(component).second) {
    CheckNames();
    runs.push_back({.position = rows.size(), .components = {std::string(component)}, .asks = asks_, .place = Place()});
    Append(row_.ColumnOf(kName) == row_.ColumnOf(kSlurmId) ? job : row_.AsWritten(kName));
    return;
  }
  HeterogeneousJob& whole_job = runs.back();
  whole_job.asks.parts.insert(whole_job.asks.parts.end(), asks_.parts.begin(), asks_.parts.end());
  if (!needs_times_) return;
  const TraceRow times = times_.Read(whole_job.position);
  TraceRow& whole = rows[whole_job.position];
  whole.submit = std::max(whole.submit, times.submit);
  whole.duration = std::max(whole.duration, times.duration);
  whole.estimate = std::max(whole.estimate, times.estimate);
}

void RowList::Add() {
  if (row_.dialect() == TraceDialect::kStandardWorkload && ContinuesLastJob()) return;
  ReadKind(row_, asks_);
  const std::string_view id = row_.AsWritten(kSlurmId);
  if (const std::size_t plus = id.find('+'); plus != std::string_view::npos && ascii::StartsWithDigit(id) &&
                                             std::ranges::all_of(id.substr(0, plus), ascii::IsDigit)) {
    AddComponent(id.substr(0, plus), id.substr(plus));
    return;
  }
  Append(row_.AsWritten(kName));
  read_.trace.rows.back().variant = AddKind(asks_, nullptr);
}

TraceTable RowList::Finish() && {
  for (const auto& [id, runs] : heterogeneous_jobs_) {
    for (const HeterogeneousJob& whole_job : runs)
      read_.trace.rows[whole_job.position].variant = AddKind(whole_job.asks, &whole_job.place);
  }
  times_.Finish(read_.trace.rows);
  read_.from_the_start = times_.from_the_start();
  read_.has_dates = times_.has_dates();
  read_.dialect = row_.dialect();
  return std::move(read_);
}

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
    if (fact == kSubmit) layout.Set(kEligible, std::nullopt);
    if (fact == TraceFact::kMemory) layout.Set(kMemoryPerNode, std::nullopt);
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

bool HasGpuColumn(const TraceLayout& layout) {
  return layout[kGpus] || layout[kAllocatedTres] || layout[kRequestedTres] || layout[kAllocatedGres];
}

void RequireColumns(const TableReader& table, const TraceLayout& layout, bool needs_times, const Location& header,
                    Diagnostics& diagnostics) {
  if (layout.dialect() == TraceDialect::kAlibaba) return;  // Some of its lists have no times.
  const bool is_slurm = layout.dialect() == TraceDialect::kSlurm;
  const bool has_both_ends = layout[kStart] && layout[kEnd];
  std::vector<std::string_view> missing;
  if (needs_times && !layout[kSubmit] && !layout[kEligible] && (is_slurm || layout[kDuration] || !has_both_ends)) {
    missing.emplace_back(is_slurm ? "Submit" : "submit");
  }
  if (needs_times && !layout[kDuration] && !has_both_ends) missing.emplace_back(is_slurm ? "Elapsed" : "duration");
  const bool may_lack_gpus =
      layout.dialect() == TraceDialect::kPbs ||
      (IsBatchLog(layout.dialect()) && (layout[TraceFact::kCpu] || (is_slurm && layout[kNodes])));
  if (!HasGpuColumn(layout) && !may_lack_gpus) missing.emplace_back(is_slurm ? "AllocTRES" : "gpus");
  if (missing.empty() || table.RefuseKubectlOutput()) return;
  diagnostics.Error(header, fmt::format("the trace has no column {}", fmt::join(missing, " or ")),
                    is_slurm ? "export it with sacct -P -o JobID,Submit,Eligible,Start,End,Elapsed,Timelimit,AllocTRES"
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

// sacct adds to a state who cancelled the job, and cuts that off in a column of fixed width.
bool Holds(const Condition& condition, const TableReader& table) {
  const auto is_kept = [&](std::string_view cell) { return std::ranges::count(condition.values, cell) > 0; };
  const std::string_view cell = table[condition.column];
  if (cell == "CANCELLED+" || cell.starts_with("CANCELLED by ")) return is_kept("CANCELLED") || is_kept(cell);
  table.CheckCells({&condition.column, 1});
  return is_kept(cell);
}

TraceTable ReadRows(TableReader& table, const TraceLayout& layout, const TraceUnits& units,
                    const std::vector<Condition>& conditions, bool needs_times, Diagnostics& diagnostics) {
  const auto holds = [&table](const Condition& condition) { return Holds(condition, table); };
  std::vector<TableColumn> fact_columns;
  for (const TraceFact fact : layout.FactsRead()) fact_columns.push_back(*layout[fact]);
  const RowCells row(table, layout, units);
  SlurmSteps steps(row);
  RowList list(row, needs_times, diagnostics);
  while (table.Next()) {
    if (!steps.IsStep() && std::ranges::all_of(conditions, holds) && HasRun(row) && table.CheckCells(fact_columns)) {
      list.Add();
    }
  }
  return std::move(list).Finish();
}

// A batch system's log may hide its jobs' GPUs, or not be about GPUs at all.
void CheckForGpus(const TraceTable& read, const TraceLayout& layout, bool has_chosen_columns, const Location& header,
                  Diagnostics& diagnostics) {
  const bool is_slurm = layout.dialect() == TraceDialect::kSlurm;
  if (is_slurm && !HasGpuColumn(layout)) {
    diagnostics.Guess(header, "the export has no column for GPUs, so its jobs are taken to ask for none",
                      "add AllocTRES to sacct's -o");
  } else if (is_slurm && !read.AsksForGpus()) {
    diagnostics.Warn(header, "no job asks for a GPU; Slurm records them only if AccountingStorageTRES lists gres/gpu");
  } else if (layout.dialect() == TraceDialect::kPbs && !read.AsksForGpus()) {
    diagnostics.Warn(header, "no job asks for a GPU; only the resources ngpus, gpus and gpu are read as such");
  } else if (layout.dialect() == TraceDialect::kStandardWorkload && !has_chosen_columns) {
    diagnostics.Warn(header,
                     "each processor is taken for a GPU; for cores, give the file as a workload's `trace` with "
                     "columns: {gpus: null, cpu: processors}");
  }
}

}  // namespace

bool TraceTable::AsksForGpus() const {
  return std::ranges::any_of(kinds, [](const Kind& kind) {
    return std::ranges::any_of(kind.asks.parts, [](const RowPart& part) { return part.gpus > 0; });
  });
}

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
  if (is_sound()) RequireColumns(table, layout, needs_times, header, diagnostics);
  if (!is_sound()) return std::nullopt;
  const bool has_chosen_columns = entry && (*entry)["columns"];
  if (!has_chosen_columns) WarnOfUnusedColumns(table, layout, conditions, diagnostics);
  if (layout.dialect() == TraceDialect::kSlurm) {
    table.ExpectNoQuotes(
        "sacct quotes nothing, so export without the field that holds a separator or a line break, or with another "
        "separator, as in --delimiter=';'");
  }

  TraceTable read = ReadRows(table, layout, units, conditions, needs_times, diagnostics);
  if (is_sound() && read.trace.rows.empty()) {
    if (entry && !conditions.empty()) {
      (*entry)["where"].Error("keeps no row of the trace", "write each value exactly as the file does");
    } else if (!entry && layout.dialect() == TraceDialect::kPbs) {  // One of many days.
      diagnostics.Warn(header, "no job ends in this log");
      return std::nullopt;
    } else {
      diagnostics.Error(header, "the trace holds no jobs",
                        table.log() != nullptr ? "give a log in which some job has ended"
                                               : "add a row for each job below the header, with no # before it");
    }
  }
  if (is_sound()) CheckForGpus(read, layout, has_chosen_columns, header, diagnostics);
  return is_sound() ? std::optional(std::move(read)) : std::nullopt;
}

}  // namespace fakefleet
