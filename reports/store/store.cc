#include "reports/store/store.h"

#include <fmt/format.h>

#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "models/core/check.h"
#include "reports/store/database_file.h"
#include "reports/store/pod_blocks.h"
#include "reports/store/sqlite.h"
#include "reports/store/staged_table.h"

namespace fakefleet {
namespace {

template <Id T>
std::uint32_t Key(T id) {
  return static_cast<std::uint32_t>(id);
}

std::optional<std::int64_t> TicksOrNull(SimTime time) {
  return time == kNever ? std::nullopt : std::optional(time.since_start.count());
}

std::optional<std::string_view> TextOrNull(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// The run's own have no resource. An only resource has the same values, so one row without a metric names it.
void AppendMetrics(StagedTable& table, const RunResult& result) {
  const std::optional<std::string_view> none;
  for (const MetricInfo& metric : kMetrics) table.Append(metric.name, result.metrics[metric.metric], none);
  for (const auto& [resource, metrics] : result.resources) {
    if (!result.is_mixed()) table.Append(none, none, resource);
    for (const MetricInfo& metric : kMetrics) {
      if (result.is_mixed() && metrics[metric.metric]) table.Append(metric.name, metrics[metric.metric], resource);
    }
  }
}

}  // namespace

Store::Store(std::string path, WaitHooks hooks) : path_(std::move(path)), hooks_(std::move(hooks)) {
  RequireDatabaseOrNothing(path_, hooks_);
}

// schema.cc gives the columns of each.
struct RunWriter::Tables {
  explicit Tables(const Store& store) : path(store.path()), hooks(store.hooks()) {}

  void InsertInto(sqlite::Connection& database, std::int64_t run_id) {
    for (StagedTable* table :
         {&sweeps, &sweep_points, &metrics, &warnings, &pending, &expectations, &node_series, &job_series, &job_names,
          &pod_series, &device_sets, &devices, &messages, &pod_blocks, &jobs, &events, &samples, &components})
      table->InsertInto(database, run_id);
  }

  std::string path;
  WaitHooks hooks;
  StagedTable sweeps{"_sweeps", path}, sweep_points{"_sweep_points", path};
  StagedTable metrics{"_metrics", path}, warnings{"_warnings", path}, pending{"_pending", path},
      expectations{"_expectations", path};
  StagedTable node_series{"_node_series", path}, job_series{"_job_series", path}, pod_series{"_pod_series", path};
  StagedTable device_sets{"_device_sets", path}, devices{"_devices", path}, messages{"_messages", path};
  StagedTable pod_blocks{"_pod_blocks", path}, jobs{"_jobs", path}, events{"_events", path}, samples{"_samples", path};
  StagedTable job_names{"_job_names", path};
  StagedTable components{"_components", path};
  PodBlockWriter pods{pod_blocks};
};

RunWriter::RunWriter(const Store& store) : tables_(std::make_unique<Tables>(store)) { RequireWritable(store.path()); }

RunWriter::~RunWriter() = default;

void RunWriter::Record(const NodeSeriesRecord& nodes) {
  if (nodes.count == 0) return;  // An empty pool would share its key with the next.
  tables_->node_series.Add(Key(nodes.first), Key(nodes.first), nodes.count, nodes.name, nodes.numbered,
                           Cards(nodes.gpus_each));
}

void RunWriter::Record(const JobSeriesRecord& jobs) {
  tables_->job_series.Add(Key(jobs.id), jobs.namespace_name, jobs.name, jobs.numbered, jobs.kind,
                          TextOrNull(jobs.workload), TextOrNull(jobs.queue), Cards(jobs.gpus),
                          TextOrNull(jobs.resource));
}

void RunWriter::Record(const JobNameRecord& name) { tables_->job_names.Append(Key(name.series), name.copy, name.name); }

void RunWriter::Record(const PodSeriesRecord& pods) {
  tables_->pod_series.Add(Key(pods.id), Key(pods.job_series), pods.suffix, pods.indexed, TextOrNull(pods.own_name));
}

void RunWriter::Record(const DeviceSetRecord& devices) {
  tables_->device_sets.Add(Key(devices.id), tables_->devices.rows(), devices.devices.size());
  for (const DeviceRecord& device : devices.devices)
    tables_->devices.Append(device.resource, device.device, TextOrNull(device.card));
}

void RunWriter::Record(const MessageRecord& message) {
  tables_->messages.Add(Key(message.id), TextOrNull(message.reason), TextOrNull(message.message));
}

void RunWriter::Record(const PodRecord& pod) { tables_->pods.Add(pod); }

void RunWriter::Record(const JobRecord& job) {
  tables_->jobs.Append(Key(job.series), job.copy, Key(job.state), job.nodes, job.racks, job.restarts,
                       TicksOrNull(job.submitted), TicksOrNull(job.started), TicksOrNull(job.finished), job.throughput,
                       job.slowdown, job.wait ? std::optional(job.wait->count()) : std::nullopt);
}

void RunWriter::Record(const EventRecord& event) {
  tables_->events.Append(TicksOrNull(event.time), event.object, TextOrNull(event.reason), TextOrNull(event.message));
}

void RunWriter::Record(const SampleRecord& sample) {
  tables_->samples.Append(TicksOrNull(sample.time), sample.name, sample.value);
}

std::int64_t RunWriter::Commit(const RunInfo& info, const RunResult& result) {
  Check(tables_ != nullptr, "a run is committed once");
  Check(info.seed <= std::numeric_limits<std::int64_t>::max(), "the seed fits SQLite's integers");
  const std::unique_ptr<Tables> tables = std::move(tables_);
  tables->pods.Flush();
  if (const std::optional<SweepPlace>& place = info.sweep) {
    tables->sweeps.Append(place->id, place->kind, place->index, place->total, place->shards, place->arm,
                          place->question);
    for (const auto& [path, value] : place->point) tables->sweep_points.Append(path, value);
  }
  AppendMetrics(tables->metrics, result);
  for (const std::string& warning : result.warnings) tables->warnings.Append(warning);
  for (const PendingReason& reason : result.pending)
    tables->pending.Append(reason.message, reason.pods, reason.example, reason.job);
  for (const ExpectationResult& expectation : result.expectations)
    tables->expectations.Append(expectation.place, expectation.description, expectation.met);
  for (const ComponentUse& use : result.components) {
    tables->components.Append(use.component, use.name, use.setting, TextOrNull(use.own_setting), use.value,
                              use.requests, use.held_s, use.longest_held_s, use.pods_held);
  }

  std::int64_t run_id = 0;
  WriteDatabase(tables->path, tables->hooks, [&](sqlite::Connection& database) {
    run_id = NextRunId(database);
    StagedTable runs("_runs", tables->path);
    runs.Add(run_id, info.scenario, info.policy, info.seed, info.parameters, info.input_digest, info.version,
             info.wall_s, info.command_line, info.warmup.count(), info.format);
    runs.InsertInto(database, /*run_id=*/0);  // The key is the whole id.
    tables->InsertInto(database, run_id);
  });
  return run_id;
}

std::string CaseName(const std::string& arm, const GridPoint& point, std::string_view left_out) {
  std::string name = arm;
  for (const auto& [path, value] : point) {
    if (path != left_out) name += fmt::format("{}{}={}", name.empty() ? "" : ", ", path, value);
  }
  return name;
}

}  // namespace fakefleet
