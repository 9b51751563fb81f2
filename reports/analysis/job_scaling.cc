#include "reports/analysis/job_scaling.h"

#include <algorithm>
#include <array>
#include <map>

#include "models/throughput/step_loss.h"

namespace fakefleet {
namespace {

using JobValues = std::map<std::string, std::vector<double>, std::less<>>;

// The figures of one workload's jobs in one run.
class ScaledJobRecorder final : public NullRecorder {
 public:
  explicit ScaledJobRecorder(std::string workload) : workload_(std::move(workload)) {}

  using NullRecorder::Record;

  void Record(const JobSeriesRecord& jobs) override {
    if (jobs.workload == workload_) sizes_[jobs.id] = Cards(jobs.gpus);
  }
  void Record(const JobRecord& job) override {
    if (sizes_.contains(job.series) && job.started != kNever) started_.push_back(job);
  }
  void Record(const SampleRecord& sample) override {
    if (sample.name == SampleNameFor(kWorkSampleName, workload_)) {
      work_ = sample.value;
      ++placements_;
    }
    for (std::size_t loss = 0; loss < losses_.size(); ++loss) {
      if (sample.name == SampleNameFor(kStepLossNames[loss], workload_)) losses_[loss] += sample.value;
    }
  }

  [[nodiscard]] bool describes_steps() const { return placements_ > 0; }
  [[nodiscard]] bool has_one_size() const { return sizes_.size() == 1; }

  // Each as a mean over the jobs.
  void AddTo(JobValues& point) const {
    JobValues jobs;
    const auto add = [&](std::string_view name, double value) { jobs[std::string(name)].push_back(value); };
    for (const auto& [series, gpus] : sizes_) add(kJobGpus, gpus);
    for (std::size_t loss = 0; loss < losses_.size() && placements_ > 0; ++loss) {
      add(kStepLossNames[loss], losses_[loss] / placements_);
    }
    for (const JobRecord& job : started_) {
      add(kJobWait, Seconds(job.started - job.submitted));
      if (job.nodes > 0) add(kJobNodes, job.nodes);
      if (job.racks > 0) add(kJobRacks, job.racks);
      std::optional<double> throughput = job.throughput;
      if (job.state == PodPhase::kSucceeded) {
        const double seconds = Seconds(job.finished - job.started);
        add(kJobTime, seconds);
        if (work_ > 0 && seconds > 0) throughput = work_ / seconds;  // Work that was done twice counts once.
      }
      if (!throughput) continue;
      add(kJobThroughput, *throughput);
      add(kJobRestartLoss,
          job.restarts == 0 ? 0 : std::max(0.0, 1 - (*throughput / job.throughput.value_or(*throughput))));
    }
    for (const auto& [name, values] : jobs) point[name].push_back(EstimateMean(values).mean);
  }

 private:
  std::string workload_;
  std::map<JobSeriesId, double> sizes_;
  std::vector<JobRecord> started_;
  StepLosses losses_{};  // Summed over the placements.
  double work_ = 0, placements_ = 0;
};

// The entry of `workloads` that a path leads into, as it is written there. Empty if there is none.
std::string EntryOf(std::string_view path) {
  constexpr std::string_view kList = "workloads";
  if (!path.starts_with(kList)) return "";
  path.remove_prefix(kList.size());
  if (path.starts_with('.')) path.remove_prefix(1);
  return std::string(path.starts_with('[') ? path.substr(1, path.find(']') - 1)
                                           : path.substr(0, path.find_first_of(".[")));
}

// A path may also give an entry's position, and then any workload may be meant.
std::vector<std::string> WorkloadsMeant(const StoreReader& store, const StoredRun& run, const std::string& entry) {
  constexpr std::size_t kMostTried = 16;
  std::vector<std::string> names;
  store.ForEach<JobSeriesRecord>(run.id, [&](const JobSeriesRecord& jobs) {
    if (!jobs.workload.empty() && (names.empty() || names.back() != jobs.workload)) names.push_back(jobs.workload);
  });
  if (std::ranges::find(names, entry) != names.end()) return {entry};
  names.resize(std::min(names.size(), kMostTried));
  return names;
}

// A job without GPUs grows by its pods, which only the path tells.
bool ChangesSize(const Scaling& scaling, bool is_named) {
  const auto has_several_sizes = [](const ScalingCurve& curve) {
    return std::ranges::any_of(curve.points, [&](const ScalingPoint& point) {
      return point.Mean(kJobGpus) && point.Mean(kJobGpus) != curve.points.front().Mean(kJobGpus);
    });
  };
  const auto ends_axis = [&](std::string_view field) { return scaling.question.axis.ends_with(field); };
  return std::ranges::any_of(scaling.curves, has_several_sizes) ||
         (is_named && std::ranges::any_of(std::array{".gpus", ".replicas", ".parallelism"}, ends_axis));
}

void AddEfficiency(ScalingCurve& curve) {
  const auto size_of = [](const ScalingPoint& point) {
    return point.Mean(kJobGpus) > 0 ? *point.Mean(kJobGpus) : point.size;
  };
  const auto smallest =
      std::ranges::find_if(curve.points, [](const ScalingPoint& point) { return point.Mean(kJobThroughput) > 0; });
  for (auto point = smallest; point != curve.points.end(); ++point) {
    for (const double throughput : point->values[std::string(kJobThroughput)]) {
      const double speedup = throughput / *smallest->Mean(kJobThroughput);
      point->values[std::string(kJobSpeedup)].push_back(speedup);
      point->values[std::string(kJobEfficiency)].push_back(speedup * size_of(*smallest) / size_of(*point));
    }
  }
}

// False if the runs do not describe its steps, or it is a mix of sizes.
bool MeasureWorkload(const StoreReader& store, Scaling& scaling) {
  bool is_described = false;
  for (ScalingCurve& curve : scaling.curves) {
    for (ScalingPoint& point : curve.points) {
      // So that --json has each as null where it was not measured.
      for (const std::string_view name : {kJobTime, kJobThroughput, kJobSpeedup, kJobEfficiency})
        point.values[std::string(name)];
      for (const StoredRun* run : point.runs) {
        ScaledJobRecorder recorder(scaling.scaled_workload);
        store.Replay(run->id, recorder);
        if (recorder.describes_steps() && !recorder.has_one_size()) return false;
        is_described = is_described || recorder.describes_steps();
        recorder.AddTo(point.values);
      }
    }
    AddEfficiency(curve);
    curve.bend.reset();
  }
  return is_described;
}

}  // namespace

void MeasureScaledJobs(const StoreReader& store, Scaling& scaling) {
  const std::string entry = EntryOf(scaling.question.axis);
  const auto has_profile = [](const ScalingCurve& curve) {
    return std::ranges::any_of(curve.points,
                               [](const ScalingPoint& point) { return point.Mean("throughput").has_value(); });
  };
  if (entry.empty() || std::ranges::none_of(scaling.curves, has_profile)) return;
  for (const std::string& workload : WorkloadsMeant(store, *scaling.curves.front().points.back().runs.front(), entry)) {
    Scaling measured = scaling;
    measured.scaled_workload = workload;
    if (!MeasureWorkload(store, measured) || !ChangesSize(measured, workload == entry)) continue;
    scaling = std::move(measured);
    return;
  }
}

}  // namespace fakefleet
