#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "models/results/metrics.h"
#include "reports/analysis/job_groups.h"
#include "reports/analysis/scaling.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

struct LimitName {
  std::string_view key, words;
};
constexpr auto kLimitNames = std::to_array<LimitName>({{"none", "nothing"},
                                                       {"gpus", "GPUs"},
                                                       {"fragmentation", "fragmentation"},
                                                       {"other_resource", "another resource"},
                                                       {"quota", "quota"},
                                                       {"control_plane", "the control plane's pace"},
                                                       {"queue_order", "the queue's order"},
                                                       {"half_started", "half-started jobs"},
                                                       {"outages", "outages"}});

class Timeline final : public NullRecorder {
 public:
  explicit Timeline(double end_s) : end_s_(end_s) {}

  using NullRecorder::Record;
  void Record(const PodRecord& pod) override {
    const SimTime over = std::min(pod.bound, pod.finished);
    waits_.emplace_back(Seconds(pod.submitted), over == kNever ? end_s_ : Seconds(over));
    if (pod.bound != kNever) binds_.push_back(Seconds(pod.bound));
  }
  void Record(const SampleRecord& sample) override { series_[sample.name][Seconds(sample.time)] = sample.value; }

  [[nodiscard]] double BindsPerSecond() const {
    if (binds_.empty()) return 0;
    const double span = std::ranges::max(binds_) - std::ranges::min(waits_).first;
    return static_cast<double>(binds_.size()) / std::max(span, 1.0);
  }

  // The share of pods' waiting that passed while binds went out at nearly the limit.
  [[nodiscard]] double PacedShare(double limit) const {
    constexpr double kNearly = 0.8;
    const double window = std::max(1.0, 10 / limit);
    std::map<double, double> counts;
    for (const double bind : binds_) ++counts[std::floor(bind / window)];
    std::vector<double> busy;
    for (const auto& [number, count] : counts) {
      // One busy window alone is a burst, which the limit lets through.
      const bool goes_on = counts.contains(number + 1) || counts.contains(number - 1);
      if (goes_on && count >= kNearly * limit * window) busy.push_back(number * window);
    }
    const auto busy_before = [&](double time) {
      const auto next = std::ranges::upper_bound(busy, time);
      if (next == busy.begin()) return 0.0;
      return (static_cast<double>(next - busy.begin() - 1) * window) + std::min(window, time - *(next - 1));
    };
    double paced = 0;
    double all = 0;
    for (const auto& [from, to] : waits_) {
      paced += busy_before(to) - busy_before(from);
      all += to - from;
    }
    return all > 0 ? paced / all : 0;
  }

  // The mean of a series, weighted by the GPUs that were waiting. With no such time, its last value.
  [[nodiscard]] double WhileWaiting(const std::string& name) const {
    if (!series_.contains(name) || !series_.contains("gpus_waiting")) return 0;
    const Series& values = series_.at(name);
    const Series& waiting = series_.at("gpus_waiting");
    double sum = 0;
    double weights = 0;
    for (auto span = waiting.begin(); std::next(span) != waiting.end(); ++span) {
      const auto after = values.upper_bound(span->first);
      if (after == values.begin()) continue;
      const double weight = span->second * (std::next(span)->first - span->first);
      sum += weight * std::prev(after)->second;
      weights += weight;
    }
    return weights > 0 ? sum / weights : values.rbegin()->second;
  }

 private:
  using Series = std::map<double, double>;
  double end_s_;
  std::vector<std::pair<double, double>> waits_;
  std::vector<double> binds_;
  std::map<std::string, Series> series_;
};

// The GPUs of a typical waiting job.
double WaitingSize(const JobOutcomes& outcomes) {
  double sum = 0;
  double weights = 0;
  for (const JobOutcomes::Job& job : outcomes.jobs) {
    const double weight = job.wait_s + (job.started ? 0 : 1);
    sum += weight * outcomes.kinds[job.kind].gpus;
    weights += weight;
  }
  return weights > 0 ? sum / weights : 0;
}

// The account of the ledger that has most of the GPU time in which jobs waited, and what it points to.
Diagnosis FromLedger(const StoredRun& run, const RunRules& rules) {
  struct Account {
    Metric metric;
    Limit limit;
    std::string_view story;
  };
  const auto has_part = [&](std::string_view part) {
    return fmt::format("+{}+", run.result.policy).find(fmt::format("+{}+", part)) != std::string::npos;
  };
  const bool quotas = rules.has_quotas && (has_part("kueue") || has_part("volcano"));
  const auto accounts =
      std::to_array<Account>({{Metric::kGpuHoursFragmented, Limit::kFragmentation,
                               "were free, but in pieces that the waiting jobs could not use"},
                              {Metric::kGpuHoursStranded, Limit::kOtherResource,
                               "were free on nodes that lacked cpu, memory or something else"},
                              {Metric::kGpuHoursPolicy, quotas ? Limit::kQuota : Limit::kQueueOrder,
                               "were free while jobs that fitted were held back"},
                              {Metric::kGpuHoursDown, Limit::kOutages, "had failed or were drained"}});
  const auto hours = [&](const Account& account) { return run.result.metrics.Total(account.metric); };
  const Account largest = std::ranges::max(accounts, {}, hours);
  if (hours(largest) <= 0) return {};
  return {.limit = largest.limit,
          .evidence =
              fmt::format("{} of the GPU-hours {}",
                          Percent(hours(largest) / run.result.metrics.Total(Metric::kGpuHoursTotal)), largest.story)};
}

// For a run too short to have a ledger.
Diagnosis FromPending(const RunResult& result) {
  if (result.pending.empty())
    return {.limit = Limit::kQueueOrder, .evidence = "jobs waited although no GPU was lacking"};
  const std::string& message = result.pending.front().message;
  const auto says = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  Limit limit = says("gpu") ? Limit::kFragmentation : Limit::kOtherResource;
  if (says("quota") || says("deserves") || says("can never use")) limit = Limit::kQuota;
  return {.limit = limit, .evidence = "GPUs were free while pods stayed Pending"};
}

Diagnosis FindLimit(const StoreReader& store, const StoredRun& run, const RunRules& rules, const Timeline& timeline) {
  constexpr double kFull = 0.9;
  const Metrics& metrics = run.result.metrics;
  const std::optional<double> wait = std::max(metrics[Metric::kWaitMean], metrics[Metric::kWaitP95]);
  if (wait < 1 && metrics.Total(Metric::kJobsNeverStarted) == 0) return {};
  if (const double rate = rules.requests_per_second; rate > 0) {
    if (const double paced = timeline.PacedShare(rate); paced >= 0.5) {
      return {.limit = Limit::kControlPlane,
              .evidence = fmt::format("{} of the waiting passed while binds went out at the scheduler's limit of {:g} "
                                      "requests a second (clientConnection.qps)",
                                      Percent(paced), rate)};
    }
  }
  const double size = WaitingSize(ReadJobOutcomes(store, run));
  if (size == 0) return {.limit = Limit::kOtherResource, .evidence = "the jobs that waited ask for no GPUs"};
  const double gpus = timeline.WhileWaiting("gpus");
  const double booked = timeline.WhileWaiting("gpus_allocated");
  if (metrics.Total(Metric::kGpuHoursHeld) > metrics.Total(Metric::kGpuHoursTotal) / 2 && size <= gpus) {
    return {.limit = Limit::kHalfStarted, .evidence = "most GPU-hours were booked by jobs that were not working"};
  }
  if (gpus > 0 && booked >= kFull * gpus) {
    return {.limit = Limit::kGpus,
            .evidence = fmt::format("{} of them were booked while jobs waited", Percent(booked / gpus))};
  }
  Diagnosis found = FromLedger(run, rules);
  if (found.limit == Limit::kNone) found = FromPending(run.result);
  // The ledger's `fragmented` also holds free GPUs that are simply too few.
  if (size > gpus || (found.limit == Limit::kFragmentation && size > gpus - booked + 0.01)) {
    return {
        .limit = Limit::kGpus,
        .evidence = fmt::format("a waiting job typically asked for {:.0f}, and {:.0f} were free", size, gpus - booked)};
  }
  return found;
}

}  // namespace

std::string_view LimitWords(Limit limit) { return kLimitNames.at(static_cast<std::size_t>(limit)).words; }
std::string_view LimitKey(Limit limit) { return kLimitNames.at(static_cast<std::size_t>(limit)).key; }

Diagnosis Diagnose(const StoreReader& store, const StoredRun& run, const RunRules& rules) {
  Timeline timeline(run.result.metrics.Total(Metric::kSimulated));
  store.Replay(run.id, timeline);
  Diagnosis diagnosis = FindLimit(store, run, rules, timeline);
  diagnosis.binds_per_second = timeline.BindsPerSecond();
  if (diagnosis.limit == Limit::kOtherResource && !run.result.pending.empty()) {
    diagnosis.evidence += fmt::format(" (\"{}\")", run.result.pending.front().message);
  }
  if (diagnosis.limit == Limit::kGpus && IsOverloaded(run.result.metrics)) {
    diagnosis.evidence += fmt::format(", at a sustained load of {:.2f}", *run.result.metrics[Metric::kSustainedLoad]);
  }
  return diagnosis;
}

}  // namespace fakefleet
