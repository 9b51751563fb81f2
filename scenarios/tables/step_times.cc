#include "scenarios/tables/step_times.h"

#include <algorithm>
#include <array>

#include "models/core/ids.h"
#include "scenarios/document/input_file.h"
#include "scenarios/tables/header.h"
#include "scenarios/tables/table.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

constexpr std::int64_t kMostRanks = 10'000'000;

constexpr auto kColumnNames = std::to_array<std::string_view>(
    {"nodes", "gpus", "batch_per_gpu", "max_gpus_on_a_node", "step_time_s", "step_time"});

struct StepColumns {
  TableColumn nodes, gpus, batch;
  std::optional<TableColumn> most, time;
  double seconds_in_unit = 1;
  std::vector<TableColumn> all;
};

std::optional<TableColumn> FindCounts(const TableReader& table, std::string_view name) {
  const std::optional<TableColumn> column = table.FindWithUnit(name);
  const std::string_view unit = column ? SplitHeading(table.header()[Index(*column)]).unit : "";
  if (!IsPlainCount(unit)) table.Error(*column, Quote(unit) + " is not a unit of this column", "give plain counts");
  return column;
}

std::optional<TableColumn> RequireCounts(const TableReader& table, std::string_view name) {
  const std::optional<TableColumn> column = FindCounts(table, name);
  return column ? column : table.Require({name});
}

// Its name must state the unit.
bool FindTimes(const TableReader& table, StepColumns& columns) {
  columns.time = table.Find({"step_time_s"});
  if (columns.time) return true;
  columns.time = table.FindWithUnit("step_time");
  if (!columns.time) return table.Require({"step_time_s"}).has_value();
  const std::optional<double> unit = SecondsInUnit(SplitHeading(table.header()[Index(*columns.time)]).unit);
  if (!unit) table.Error(*columns.time, "the name states no unit of time", "call it step_time_s or step_time_ms");
  columns.seconds_in_unit = unit.value_or(1);
  return unit.has_value();
}

std::optional<StepColumns> FindColumns(TableReader& table, StepTableUse use) {
  const auto nodes = RequireCounts(table, "nodes");
  const auto gpus = RequireCounts(table, "gpus");
  const auto batch = RequireCounts(table, "batch_per_gpu");
  StepColumns columns{.most = FindCounts(table, "max_gpus_on_a_node")};
  if ((use == StepTableUse::kFit && !FindTimes(table, columns)) || !nodes || !gpus || !batch) return std::nullopt;
  columns.nodes = *nodes;
  columns.gpus = *gpus;
  columns.batch = *batch;
  for (const std::optional<TableColumn> column : {nodes, gpus, batch, columns.most, columns.time}) {
    if (column) table.ExpectNumbers(columns.all.emplace_back(*column));
  }
  return columns;
}

// A unit in the cell wins over the header's.
std::optional<double> ReadSeconds(const TableReader& table, const StepColumns& columns) {
  constexpr double kLongestStep = 1e6;
  if (!columns.time) return 0;
  const NumberAndUnit cell = SplitOffUnit(table[*columns.time]);
  if (const std::optional<double> unit = SecondsInUnit(cell.unit)) {
    const double seconds = table.NumberIn(*columns.time, cell.number).value_or(0) * *unit;
    if (seconds >= 1 / kLongestStep && seconds <= kLongestStep) return seconds;
  }
  const double unit = columns.seconds_in_unit;
  const std::optional<double> number = table.Number(*columns.time, 1 / kLongestStep / unit, kLongestStep / unit);
  return number ? std::optional(*number * unit) : std::nullopt;
}

std::optional<RankSpread> ReadSpread(const TableReader& table, const StepColumns& columns) {
  const auto nodes = table.Integer(columns.nodes, 1, kMostRanks);
  const auto gpus = table.Integer(columns.gpus, nodes.value_or(1), kMostRanks);
  if (!nodes || !gpus) return std::nullopt;
  const std::int64_t even = (*gpus + *nodes - 1) / *nodes;
  const bool is_stated = columns.most && !IsMissingValue(table[*columns.most]);
  const std::optional<std::int64_t> most = is_stated ? table.Integer(*columns.most, even, *gpus - *nodes + 1) : even;
  if (!most) return std::nullopt;
  return RankSpread{static_cast<std::uint32_t>(*gpus), static_cast<std::uint32_t>(*nodes),
                    static_cast<std::uint32_t>(*most)};
}

StepTable ReadRows(TableReader& table, StepTableUse use) {
  StepTable steps{.header = table.header()};
  const std::optional<StepColumns> columns = FindColumns(table, use);
  while (columns && table.Next()) {
    table.CheckCells(columns->all);
    const auto spread = ReadSpread(table, *columns);
    const auto batch = table.Number(columns->batch, 1e-6, 1e12);
    const std::optional<double> seconds = ReadSeconds(table, *columns);
    if (!spread || !batch || !seconds) continue;
    steps.rows.push_back({table.line(), {table.cells().begin(), table.cells().end()}});
    steps.samples.push_back({*spread, *batch, *seconds});
  }
  return steps;
}

// Borders and trailing separators make columns with no name and nothing in them.
void DropEmptyColumns(StepTable& steps) {
  for (std::ptrdiff_t column = std::ssize(steps.header); column-- > 0;) {
    const auto is_empty = [column](const StepTable::Row& row) { return row.cells.begin()[column].empty(); };
    if (!steps.header.begin()[column].empty() || !std::ranges::all_of(steps.rows, is_empty)) continue;
    steps.header.erase(steps.header.begin() + column);
    for (StepTable::Row& row : steps.rows) row.cells.erase(row.cells.begin() + column);
  }
}

void CheckThatItCanBeFitted(const StepTable& steps, const Location& file, Diagnostics& diagnostics) {
  const auto is_alone = [](const StepSample& sample) { return sample.spread.ranks == 1; };
  if (std::ranges::none_of(steps.samples, is_alone)) {
    diagnostics.Error(file, "no row has one GPU", "add one for each batch size: it gives the compute time");
  }
  if (std::ranges::all_of(steps.samples, is_alone)) {
    diagnostics.Error(file, "no row has several GPUs", "add some: they give the cost of communication");
  }
}

}  // namespace

StepTable ReadStepTable(const std::string& path, std::istream& standard_input, StepTableUse use,
                        const std::string& encoding) {
  Diagnostics diagnostics;
  StepTable steps;
  const auto read = [&](ByteSource& source) {
    source.AssumeEncoding(encoding);
    TableReader table(source, path, diagnostics, kColumnNames);
    steps = ReadRows(table, use);
  };
  if (InputLog log; path == "-") {
    log.Read(standard_input, path, diagnostics, read);
  } else if (const std::error_code failure = log.ReadFile(path, diagnostics, read)) {
    diagnostics.Error({.file = path}, failure.message(), "check the path");
  }
  if (use == StepTableUse::kFit && diagnostics.error_count() == 0) {
    CheckThatItCanBeFitted(steps, {.file = path}, diagnostics);
  }
  if (diagnostics.error_count() > 0) throw BadInput(diagnostics.Errors());
  DropEmptyColumns(steps);
  steps.warnings = diagnostics.Warnings();
  return steps;
}

}  // namespace fakefleet
