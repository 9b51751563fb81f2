#include "reports/store/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/store/database_file.h"
#include "reports/store/ended_jobs.h"
#include "reports/store/pod_blocks.h"
#include "reports/store/run_rows.h"

namespace fakefleet {
namespace {

GpuShare Gpus(const RunRows& row, int column) {
  const double parts = row.cells().Real(column) * static_cast<double>(kWholeCard.value);
  row.Require(parts >= 0 && parts < 0x1p63);
  return {std::llround(parts)};
}

// The ids of one kind that have been sent. They count up from zero.
template <Id T>
class SentIds {
 public:
  T Add(const RunRows& row, std::uint32_t count = 1) {
    row.Require(row.key() == count_ && count <= Index(kNo<T>) - count_);
    return IdAt<T>(std::exchange(count_, count_ + count));
  }
  [[nodiscard]] T Read(const RunRows& row, int column) const {
    const T id{row.Number<std::uint32_t>(column)};
    row.Require(Has(id));
    return id;
  }
  [[nodiscard]] bool Has(T id) const { return Index(id) < count_; }
  [[nodiscard]] bool HasIfAny(T id) const { return id == kNo<T> || Has(id); }

 private:
  std::size_t count_ = 0;
};

// Recorders index by the ids that they are sent, so each is checked first. schema.cc gives the columns.
class Replayer {
 public:
  Replayer(const RunInFile& run, const StoredRun& stored, Recorder& recorder) : run_(run), recorder_(recorder) {
    if (stored.info.format != 1) return;
    const double length_s = stored.result.metrics.Total(Metric::kSimulated);
    if (!(length_s >= 0 && length_s <= Seconds(kLongestTime))) FailAsDamaged(run, "_metrics");
    first_format_end_ = SimTime{FromSeconds(length_s)};
  }

  void SendAll() {
    SendSeries();
    SendDeviceSets();
    for (RunRows row(run_, "_messages"); row.Next();)
      recorder_.Record(MessageRecord{.id = messages_.Add(row), .reason = row.Text(1), .message = row.Text(2)});
    SendPods();
    SendJobs();
    for (RunRows row(run_, "_events"); row.Next();) {
      recorder_.Record(
          EventRecord{.time = row.Time(1), .object = row.Text(2), .reason = row.Text(3), .message = row.Text(4)});
    }
    for (RunRows row(run_, "_samples"); row.Next();)
      recorder_.Record(SampleRecord{.time = row.Time(1), .name = row.Text(2), .value = row.cells().Real(3)});
  }

 private:
  // Format 1 stored no job's wait. Its metrics were made of waits that end here, and a report must agree with itself.
  [[nodiscard]] SimTime FirstStartOrEnd(SimTime started, SimTime finished) const {
    return std::min({started, finished, *first_format_end_});
  }

  void SendSeries() {
    for (RunRows row(run_, "_node_series"); row.Next();) {
      const auto count = row.Number<std::uint32_t>(2);
      recorder_.Record(NodeSeriesRecord{.first = nodes_.Add(row, count),
                                        .count = count,
                                        .name = row.Text(3),
                                        .numbered = row.Flag(4),
                                        .gpus_each = Gpus(row, 5)});
    }
    for (RunRows row(run_, "_job_series"); row.Next();) {
      const JobSeriesRecord jobs{.id = job_series_.Add(row),
                                 .namespace_name = row.Text(1),
                                 .name = row.Text(2),
                                 .numbered = row.Flag(3),
                                 .kind = row.Text(4),
                                 .workload = row.Text(5),
                                 .queue = row.Text(6),
                                 .gpus = Gpus(row, 7),
                                 .resource = row.Text(8)};
      ended_.Note(jobs);
      recorder_.Record(jobs);
    }
    for (RunRows row(run_, "_job_names"); row.Next();) {
      recorder_.Record(JobNameRecord{
          .series = job_series_.Read(row, 1), .copy = row.Number<std::uint32_t>(2), .name = row.cells().Text(3)});
    }
    for (RunRows row(run_, "_pod_series"); row.Next();) {
      const PodSeriesRecord pods{.id = pod_series_.Add(row),
                                 .job_series = job_series_.Read(row, 1),
                                 .suffix = row.Text(2),
                                 .indexed = row.Flag(3),
                                 .own_name = row.Text(4)};
      ended_.Note(pods);
      recorder_.Record(pods);
    }
  }

  void SendDeviceSets() {
    RunRows device(run_, "_devices");
    for (RunRows row(run_, "_device_sets"); row.Next();) {
      DeviceSetRecord set{.id = device_sets_.Add(row)};
      const auto first = row.Number<std::uint32_t>(1), count = row.Number<std::uint32_t>(2);
      while (set.devices.size() < count) {
        device.Require(device.Next() && device.key() == first + set.devices.size());
        set.devices.push_back({.resource = device.Text(1), .device = device.Text(2), .card = device.Text(3)});
      }
      recorder_.Record(set);
    }
  }

  void SendPods() {
    std::array<PodRecord, kPodsPerBlock> room;
    std::uint32_t blocks = 0;
    for (RunRows block(run_, "_pod_blocks"); block.Next(); ++blocks) {
      block.Require(block.key() == blocks);
      for (PodRecord& pod : ReadPodBlock(block, room)) {
        block.Require(pod_series_.Has(pod.series) && nodes_.HasIfAny(pod.node) && messages_.HasIfAny(pod.message) &&
                      device_sets_.HasIfAny(pod.devices));
        if (first_format_end_ && pod.is_whole_job && !ended_.Has(pod))
          pod.wait = FirstStartOrEnd(pod.bound, pod.finished) - pod.submitted;
        recorder_.Record(pod);
      }
    }
  }

  void SendJobs() {
    for (RunRows row(run_, "_jobs"); row.Next();) {
      const PodPhase state{row.Number<std::uint8_t>(3)};
      row.Require(state <= PodPhase::kFailed);
      JobRecord job{.series = job_series_.Read(row, 1),
                    .copy = row.Number<std::uint32_t>(2),
                    .state = state,
                    .nodes = row.Number<std::uint32_t>(4),
                    .racks = row.Number<std::uint32_t>(5),
                    .restarts = row.Number<std::uint32_t>(6),
                    .submitted = row.Time(7),
                    .started = row.TimeOrNever(8),
                    .finished = row.TimeOrNever(9),
                    .throughput = row.RealIfAny(10),
                    .slowdown = row.RealIfAny(11)};
      if (!row.cells().IsNull(12)) job.wait = row.Time(12).since_start;
      if (first_format_end_ && !ended_.Has(job)) job.wait = FirstStartOrEnd(job.started, job.finished) - job.submitted;
      recorder_.Record(job);
    }
  }

  RunInFile run_;
  Recorder& recorder_;
  std::optional<SimTime> first_format_end_;  // When the run ended, if it is of format 1.
  EndedJobs ended_;
  SentIds<NodeId> nodes_;
  SentIds<JobSeriesId> job_series_;
  SentIds<PodSeriesId> pod_series_;
  SentIds<DeviceSetId> device_sets_;
  SentIds<MessageId> messages_;
};

}  // namespace

std::vector<StoredRun> RunsOfSweep(std::vector<StoredRun> runs, const std::string& sweep_id) {
  std::erase_if(runs, [&](const StoredRun& run) { return !run.info.sweep || run.info.sweep->id != sweep_id; });
  const auto index = [](const StoredRun& run) { return run.info.sweep.value().index; };
  std::ranges::stable_sort(runs, {}, index);
  runs.erase(std::ranges::unique(runs, {}, index).begin(), runs.end());
  return runs;
}

StoreReader::StoreReader(std::string path, WaitHooks hooks) : path_(std::move(path)), hooks_(std::move(hooks)) {
  RequireDatabase(path_, hooks_);
}

std::vector<StoredRun> StoreReader::Runs() const {
  std::optional<sqlite::Connection> database = BeginReading(path_, hooks_);
  return database ? ReadRuns(*database, path_) : std::vector<StoredRun>{};
}

void StoreReader::Replay(std::int64_t run, Recorder& recorder) const {
  std::optional<sqlite::Connection> database = BeginReading(path_, hooks_);
  if (database) {
    const RunInFile in_file{.database = &*database, .path = path_, .id = run, .file_format = FormatOf(*database)};
    if (const std::optional<StoredRun> stored = ReadRun(in_file)) {
      Replayer(in_file, *stored, recorder).SendAll();
      return;
    }
  }
  throw StoreRefused(fmt::format("{}: there is no run {}; the view `runs` lists them", path_, run));
}

}  // namespace fakefleet
