#include "reports/store/run_rows.h"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "reports/store/errors.h"
#include "reports/store/schema.h"

namespace fakefleet {
namespace {

// Far more runs than a sweep could make. A larger total is damage, and too many to list as missing.
constexpr std::uint64_t kLargestSweep = 100'000'000;

std::optional<SweepPlace> ReadSweepPlace(const RunInFile& run) {
  RunRows row(run, "_sweeps");
  if (!row.Next()) return std::nullopt;
  SweepPlace place{.id = row.Text(1),
                   .kind = row.Text(2),
                   .index = static_cast<std::uint64_t>(row.Number<std::int64_t>(3)),
                   .total = row.Number<std::uint64_t>(4),
                   .arm = row.Text(6),
                   .question = row.Text(7),
                   .shards = row.Number<std::uint64_t>(5)};
  row.Require(place.shards > 0 && place.total <= kLargestSweep);
  for (RunRows rows(run, "_sweep_points"); rows.Next();) place.point.emplace_back(rows.Text(1), rows.Text(2));
  return place;
}

RunInfo ReadInfo(const RunInFile& run, const sqlite::Statement& row) {
  const auto text = [&row](int column) { return std::string(row.Text(column)); };
  const Duration warmup{row.Integer(9)};
  if (run.id < 1 || run.id >= std::numeric_limits<std::int32_t>::max() || warmup < Duration{} || warmup > kLongestTime)
    FailAsDamaged(run, "_runs");
  return {.scenario = text(1),
          .policy = text(2),
          .seed = static_cast<std::uint64_t>(row.Integer(3)),
          .parameters = text(4),
          .input_digest = text(5),
          .version = text(6),
          .wall_s = row.Real(7),
          .command_line = text(8),
          .warmup = warmup,
          .sweep = ReadSweepPlace(run),
          .format = row.IsNull(10) ? 1 : row.Integer(10)};
}

RunResult ReadResult(const RunInFile& run, std::string policy) {
  RunResult result{.policy = std::move(policy)};
  for (RunRows rows(run, "_metrics"); rows.Next();) {
    const std::string resource = rows.Text(3);
    if (!resource.empty() && (result.resources.empty() || result.resources.back().name != resource))
      result.resources.push_back({.name = resource});
    Metrics& metrics = resource.empty() ? result.metrics : result.resources.back().metrics;
    if (const std::optional<Metric> metric = MetricNamed(rows.Text(1))) metrics[*metric] = rows.RealIfAny(2);
  }
  if (result.resources.size() == 1) result.resources.front().metrics = result.metrics;
  for (RunRows rows(run, "_warnings"); rows.Next();) result.warnings.push_back(rows.Text(1));
  for (RunRows rows(run, "_pending"); rows.Next();) {
    result.pending.push_back(
        {.message = rows.Text(1), .pods = rows.Number<std::uint64_t>(2), .example = rows.Text(3), .job = rows.Text(4)});
  }
  for (RunRows rows(run, "_expectations"); rows.Next();)
    result.expectations.push_back({.place = rows.Text(1), .description = rows.Text(2), .met = rows.Flag(3)});
  for (RunRows rows(run, "_components"); rows.Next();) {
    result.components.push_back(
        {.component = rows.Text(1),
         .name = rows.Text(2),
         .setting = rows.Text(3),
         .own_setting = rows.Text(4),
         .value = rows.RealIfAny(5),
         .requests = rows.cells().IsNull(6) ? std::nullopt : std::optional(rows.Number<std::uint64_t>(6)),
         .held_s = rows.cells().Real(7),
         .longest_held_s = rows.cells().Real(8),
         .pods_held = rows.Number<std::uint64_t>(9)});
  }
  return result;
}

// Format 1 stored 0 for what it had not measured. The run's other metrics tell which zeros those are.
void ForgetUnmeasured(Metrics& metrics, Duration warmup) {
  using enum Metric;
  const bool is_all_warmup = warmup > Duration{} && metrics.Total(kSimulated) <= Seconds(warmup);
  const bool none_started = metrics.Total(kJobsNeverStarted) == metrics.Total(kJobs);
  const double pods_ended = metrics.Total(kPodsSucceeded) + metrics.Total(kPodsFailed);
  const bool has_gpus = metrics.Total(kGpus) > 0;
  const auto forget_zero = [&](Metric metric, bool is_unmeasured) {
    if (is_unmeasured && metrics[metric] == 0) metrics[metric].reset();
  };
  for (const MetricInfo& info : kMetrics) {
    if (IsWait(info.metric) && (none_started || is_all_warmup)) metrics[info.metric].reset();
    if (info.unit == FigureUnit::kGpuHours) forget_zero(info.metric, is_all_warmup);
  }
  if (is_all_warmup) metrics[kGpuAllocation].reset();
  forget_zero(kJctMean, metrics.Total(kJobsCompleted) == 0 || warmup > Duration{});
  forget_zero(kMakespan, pods_ended == 0);
  forget_zero(kLastBind, pods_ended + metrics.Total(kPodsRunning) == 0);
  forget_zero(kThroughput, /*is_unmeasured=*/true);
  for (const Metric share : {kGpuAllocation, kGpuAllocationFinal, kOfferedLoad}) forget_zero(share, !has_gpus);
}

StoredRun RunOfRow(const RunInFile& run, const sqlite::Statement& row) {
  StoredRun stored{.id = run.id, .info = ReadInfo(run, row)};
  stored.result = ReadResult(run, stored.info.policy);
  if (stored.info.format == 1) ForgetUnmeasured(stored.result.metrics, stored.info.warmup);
  return stored;
}

}  // namespace

void FailAsDamaged(const RunInFile& run, std::string_view table) {
  throw DamagedDatabase(run.path, fmt::format("run {}, table {}", run.id, table));
}

sqlite::Statement RowOfRun(const RunInFile& run) {
  return run.database->Prepare(fmt::format("{} WHERE id = {}", SelectFrom("_runs", run.file_format), run.id));
}

RunRows::RunRows(const RunInFile& run, std::string_view table)
    : run_(run),
      table_(table),
      cells_(run.database->Prepare(fmt::format("{0} WHERE id >= (?1 << {1}) AND id < ((?1 + 1) << {1}) ORDER BY id",
                                               SelectFrom(table, run.file_format), kKeyBits))) {
  cells_.BindInteger(1, run.id);
}

std::optional<double> RunRows::RealIfAny(int column) const {
  return cells_.IsNull(column) ? std::nullopt : std::optional(cells_.Real(column));
}

SimTime RunRows::Time(int column) const {
  const Duration time{Number<std::int64_t>(column)};
  Require(time >= Duration{} && time <= kLongestTime);
  return {time};
}

std::optional<StoredRun> ReadRun(const RunInFile& run) {
  sqlite::Statement row = RowOfRun(run);
  return row.Step() ? std::optional(RunOfRow(run, row)) : std::nullopt;
}

std::vector<StoredRun> ReadRuns(sqlite::Connection& database, std::string_view path) {
  std::vector<StoredRun> runs;
  const std::int64_t format = FormatOf(database);
  sqlite::Statement row = database.Prepare(SelectFrom("_runs", format) + " ORDER BY id");
  while (row.Step()) {
    runs.push_back(RunOfRow({.database = &database, .path = path, .id = row.Integer(0), .file_format = format}, row));
  }
  return runs;
}

}  // namespace fakefleet
