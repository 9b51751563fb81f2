#include "scenarios/traces/traces.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <unordered_map>

#include "models/core/ascii.h"
#include "scenarios/document/paths.h"
#include "scenarios/text/quote.h"
#include "scenarios/traces/formats.h"
#include "scenarios/traces/times.h"

namespace fakefleet {
namespace {

template <typename T>
void Rearrange(std::vector<T>& values, const std::vector<std::pair<Duration, std::uint32_t>>& order) {
  if (values.empty()) return;
  std::vector<T> arranged;
  arranged.reserve(order.size());
  for (const auto& [submit, position] : order) arranged.push_back(std::move(values[position]));
  values = std::move(arranged);
}

double ReadLoad(const Field& entry) {
  constexpr double kLargestLoad = 1e6;
  return entry["load"].Number(1 / kLargestLoad, kLargestLoad).value_or(1);
}

// What the times count from: the first submission if they are dates.
Duration OriginOf(const Trace& trace, bool has_dates) {
  const Duration first = std::ranges::min(trace.rows, {}, &TraceRow::submit).submit;
  return has_dates || first >= kLeastUnixTime ? first : Duration{};
}

// sacct lists a job in the export of each period in which it ran. The row of the longest run is kept.
void DropRepeatedJobs(std::span<TraceTable* const> logs) {
  constexpr Duration kDropped{-1};
  std::map<std::pair<Duration, std::string_view>, TraceRow*> kept;
  for (TraceTable* log : logs) {
    for (std::size_t i = 0; i < log->trace.names.size(); ++i) {
      TraceRow* row = &log->trace.rows[i];
      const auto [entry, is_new] = kept.try_emplace({row->submit, log->trace.names[i]}, row);
      if (is_new) continue;
      if (row->duration > entry->second->duration) std::swap(row, entry->second);
      row->duration = kDropped;
    }
  }
  for (TraceTable* log : logs) {
    std::vector<std::pair<Duration, std::uint32_t>> order;
    for (std::uint32_t i = 0; i < log->trace.rows.size(); ++i) {
      const TraceRow& row = log->trace.rows[i];
      if (row.duration == kDropped) {
        --log->kinds[row.variant].rows;
      } else {
        order.emplace_back(row.submit, i);
      }
    }
    Rearrange(log->trace.rows, order);
    Rearrange(log->trace.names, order);
  }
}

// Sorts the rows by submission, keeping the order of equals.
void OrderRows(Trace& trace, Duration origin, double load) {
  if (!std::ranges::is_sorted(trace.rows, {}, &TraceRow::submit)) {
    std::vector<std::pair<Duration, std::uint32_t>> order;
    order.reserve(trace.rows.size());
    for (const TraceRow& row : trace.rows) order.emplace_back(row.submit, order.size());
    std::ranges::sort(order);
    Rearrange(trace.rows, order);
    Rearrange(trace.names, order);
  }
  for (TraceRow& row : trace.rows) {
    row.submit -= origin;
    if (load != 1) row.submit = FromSeconds(Seconds(row.submit) / load);
  }
}

}  // namespace

bool IsTable(const std::string& file, ByteSource& source) {
  std::string name = ascii::Lowercase(file);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  const std::string_view extension = std::string_view(name).substr(std::min(name.rfind('.'), name.size()));
  // A workbook cannot be read, but the reader of tables says what to do with one.
  if (ascii::IsOneOf(extension, {".csv", ".tsv", ".psv", ".swf", ".xlsx", ".xls", ".ods"})) return true;
  if (ascii::IsOneOf(extension, {".yaml", ".yml", ".json"})) return false;
  return StartsLikeTable(source.Peek());
}

std::string NameAfterFile(const std::string& file, EntryNames& names) {
  std::string stem = FileStem(file);
  std::erase_if(stem, [](char c) { return c == '<' || c == '>'; });  // Of <stdin>.
  return names.Invent(Printable(stem));
}

void Traces::ReadInput(ByteSource& source, const std::string& file, KubeObjects& objects) {
  source.AssumeEncoding(encoding_);
  TableReader table(source, file, *diagnostics_, KnownColumns(std::nullopt));
  if (IsNodeList(table)) {
    ReadNodeList(table, objects, *diagnostics_);
  } else if (std::optional<TraceTable> read = ReadTraceTable(table, file, std::nullopt, *diagnostics_)) {
    inputs_.emplace_back(file, std::move(*read));
  }
}

std::vector<Workload> Traces::TakeInputs(EntryNames& names, const WorkloadSurroundings& surroundings) {
  std::vector<Workload> workloads;
  // PBS writes a file a day, and sacct is often run a month at a time. Such logs follow each other by their dates.
  const auto is_dated_log = [](const TraceTable& table) {
    return (table.dialect == TraceDialect::kPbs || table.dialect == TraceDialect::kSlurm) &&
           OriginOf(table.trace, table.has_dates) > Duration{};
  };
  std::vector<TraceTable*> logs;
  Duration first_logged = kForever;
  for (auto& [file, table] : inputs_) {
    if (!is_dated_log(table)) continue;
    logs.push_back(&table);
    first_logged = std::min(first_logged, OriginOf(table.trace, table.has_dates));
  }
  if (logs.size() > 1) DropRepeatedJobs(logs);
  for (auto& [file, table] : std::exchange(inputs_, {})) {
    if (table.trace.rows.empty()) continue;
    OrderRows(table.trace, is_dated_log(table) ? first_logged : OriginOf(table.trace, table.has_dates), 1);
    workloads.push_back(MakeWorkload(std::move(table), {.name = NameAfterFile(file, names)}, surroundings));
    workloads.back().source = Location{.file = file}.Source();
  }
  return workloads;
}

std::optional<Traces::EntryTable> Traces::ReadEntry(const Field& entry) {
  const Field path = entry["trace"];
  const std::optional<double> saturate = entry["saturate"].Number(0.001, 100);
  if (entry["saturate"] && entry["load"]) {
    entry["load"].Error("cannot be combined with `saturate`, whose jobs all arrive at once", "keep one of the two");
  }
  const std::optional<std::string_view> name = path.Text();
  if (!name) return std::nullopt;
  const std::string file = PathBeside(path.Locate().file, std::string(*name));
  std::optional<TraceTable> read;
  const std::error_code failure = log_->ReadFile(file, *diagnostics_, [&](ByteSource& source) {
    source.AssumeEncoding(encoding_);
    TableReader table(source, file, *diagnostics_, KnownColumns(entry));
    if (IsNodeList(table)) return path.Error(Quote(*name) + " lists nodes, not jobs", "name it under `include`");
    read = ReadTraceTable(table, file, entry, *diagnostics_);
  });
  if (failure) {
    path.Error(fmt::format("{} cannot be read: {}", Quote(file), failure.message()),
               "check the path and its permissions");
  }
  if (!read) return std::nullopt;
  if (saturate && !read->AsksForGpus()) {
    entry["saturate"].Error("is a share of the cluster's GPUs, and no row asks for any", "remove it");
  }
  read->trace.saturate = saturate;
  return EntryTable{.file_identity = FileIdentity(file), .table = std::move(*read)};
}

void Traces::ReadEntries(const Field& workloads) {
  std::map<std::string, Duration> first_dates;                    // By file.
  std::vector<std::tuple<EntryTable*, Duration, double>> tables;  // With their own origins and loads.
  for (const Field& entry : workloads.Items()) {
    if (!entry["trace"] || entry["replay"]) continue;
    const double load = ReadLoad(entry);
    std::optional<EntryTable> read = ReadEntry(entry);
    if (!read) continue;
    const Duration origin = OriginOf(read->table.trace, read->table.has_dates);
    Duration& first = first_dates.try_emplace(read->file_identity, kForever).first->second;
    if (origin > Duration{}) first = std::min(first, origin);
    tables.emplace_back(&(entries_[entry.Locate().path] = std::move(*read)), origin, load);
  }
  for (const auto& [read, own_origin, load] : tables) {
    const Duration origin = std::min(own_origin, first_dates.at(read->file_identity));
    for (const std::size_t position : read->table.from_the_start) {
      TraceRow& row = read->table.trace.rows[position];
      row.submit -= own_origin - origin;
      if (row.duration != kForever) row.duration += own_origin - origin;
    }
    OrderRows(read->table.trace, origin, load);
  }
}

std::optional<Workload> Traces::TakeEntry(const Field& entry, const TemplateOverrides& overrides,
                                          const WorkloadSurroundings& surroundings) {
  const auto read = entries_.extract(entry.Locate().path);
  if (read.empty()) return std::nullopt;
  return MakeWorkload(std::move(read.mapped().table), overrides, surroundings);
}

Workload Traces::MakeWorkload(TraceTable table, const TemplateOverrides& overrides,
                              const WorkloadSurroundings& surroundings) {
  std::vector<JobVariant> mix = JobsOfRows(table, overrides, surroundings);
  return Complete(overrides.name, std::move(mix), std::move(table.trace));
}

std::optional<Workload> Traces::ReplayEntry(const Field& entry, const TemplateOverrides& overrides,
                                            const WorkloadSurroundings& surroundings) {
  const Field path = entry["replay"];
  for (const std::string_view key :
       {"trace", "columns", "where", "units", "dateOrder", "decimal", "perGpu", "saturate", "resource"}) {
    if (entry[key]) entry[key].Error("cannot be combined with `replay`", "remove one of the two");
  }
  const std::optional<std::string_view> name = path.Text();
  if (!name) return std::nullopt;
  Replay replay =
      ReadReplay(Dump(FileIdentity(PathBeside(path.Locate().file, std::string(*name)))), overrides, surroundings);
  if (replay.mix.empty()) {
    if (diagnostics_->error_count() == 0) {
      path.Error(Quote(*name) + " holds no pods or jobs", "give the output of kubectl get pods,jobs -A -o json");
    }
    return std::nullopt;
  }
  OrderRows(replay.trace, OriginOf(replay.trace, /*has_dates=*/true), ReadLoad(entry));
  return Complete(overrides.name, std::move(replay.mix), std::move(replay.trace));
}

Workload Traces::Complete(std::string name, std::vector<JobVariant> mix, Trace trace) {
  Workload workload{.name = std::move(name), .copies = true, .job = mix.front().job, .count = trace.rows.size()};
  workload.mix = std::move(mix);
  MakeNamesUnique(trace, workload);
  workload.trace = std::make_shared<const Trace>(std::move(trace));
  return workload;
}

// The second job of a name is NAME.2. With a dash it could be taken for a pod of the first.
void Traces::MakeNamesUnique(Trace& trace, const Workload& workload) {
  std::unordered_map<std::string, std::uint32_t> repeats;
  job_names_.reserve(job_names_.size() + trace.names.size());
  for (std::size_t row = 0; row < trace.names.size(); ++row) {
    std::string& name = trace.names[row];
    if (name.empty()) name = fmt::format("{}-{}", workload.name, row);
    std::string key = workload.mix[trace.rows[row].variant].job->namespace_name;
    const auto [known, is_new] = job_names_.insert(std::move((key += '/') += name));
    if (is_new) continue;
    const std::string& first = *known;
    std::string suffix;
    do {
      suffix = fmt::format(".{}", ++repeats[first] + 1);
    } while (!job_names_.insert(first + suffix).second);
    name += suffix;
  }
}

}  // namespace fakefleet
