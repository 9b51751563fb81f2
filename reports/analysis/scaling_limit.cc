#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "models/results/metrics.h"
#include "models/scenario/api_client.h"
#include "models/scenario/policy_parts.h"
#include "reports/analysis/demand.h"
#include "reports/analysis/job_groups.h"
#include "reports/analysis/scaling.h"
#include "reports/text/resource_words.h"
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

constexpr double kFull = 0.9, kSomeShare = 0.1;

bool Mentions(std::string_view text, std::string_view words) { return text.find(words) != std::string_view::npos; }

class Timeline final : public NullRecorder {
 public:
  explicit Timeline(double end_s) : end_s_(end_s), first_submission_s_(end_s) {}

  using NullRecorder::Record;
  void Record(const MessageRecord& message) override { messages_[message.id] = message; }
  void Record(const PodRecord& pod) override {
    if (pod.phase == PodPhase::kPending && pod.message != kNo<MessageId>) {
      const std::string& reason = messages_[pod.message].reason;
      ++(reason == "Binding" || reason == "Queued" ? pods_on_their_way_ : unplaced_[pod.message]);
    }
    const SimTime over = std::min(pod.bound, pod.finished);
    ++pods_;
    pods_wait_s_ += (over == kNever ? end_s_ : Seconds(over)) - Seconds(pod.submitted);
    first_submission_s_ = std::min(first_submission_s_, Seconds(pod.submitted));
    if (pod.bound == kNever) return;
    ++binds_;
    last_bind_s_ = std::max(last_bind_s_, Seconds(pod.bound));
  }
  void Record(const EventRecord& event) override {
    if (quota_refusal_.empty() && event.reason == "FailedCreate" && Mentions(event.message, "exceeded quota")) {
      quota_refusal_ = event.message;
    }
  }
  void Record(const SampleRecord& sample) override { series_[sample.name][Seconds(sample.time)] = sample.value; }

  [[nodiscard]] double pods() const { return pods_; }
  // Those that only the control plane had yet to deal with when the run ended.
  [[nodiscard]] double pods_on_their_way() const { return pods_on_their_way_; }
  // The others that were Pending then, with the commonest reason.
  [[nodiscard]] PendingReason Unplaced(const RunResult& result) const {
    PendingReason all;
    double most = 0;
    const auto add = [&](const std::string& message, double pods) {
      all.pods += static_cast<std::uint64_t>(pods);
      if (pods > most) all.message = message;
      most = std::max(most, pods);
    };
    for (const auto& [message, pods] : unplaced_) add(messages_.at(message).message, pods);
    for (const PendingReason& reason : result.pending) {
      if (reason.is_refusal()) add(reason.message, static_cast<double>(reason.pods));
    }
    return all;
  }
  [[nodiscard]] double pods_wait_s() const { return pods_wait_s_; }
  [[nodiscard]] const std::string& quota_refusal() const { return quota_refusal_; }  // The first, if there was one.
  [[nodiscard]] double BindsPerSecond() const { return binds_ / std::max(last_bind_s_ - first_submission_s_, 1.0); }

  [[nodiscard]] double AtEnd(std::string_view name, std::string_view resource) const {
    const Series* const values = Find(name, resource);
    return values == nullptr ? 0 : values->rbegin()->second;
  }

  // The mean of a series, weighted by the GPUs that were waiting. With no such time, its last value.
  [[nodiscard]] double WhileWaiting(std::string_view name, std::string_view resource) const {
    const Series* const values = Find(name, resource);
    const Series* const waiting = Find("gpus_waiting", resource);
    if (values == nullptr || waiting == nullptr) return AtEnd(name, resource);
    double sum = 0;
    double weights = 0;
    for (auto span = waiting->begin(); std::next(span) != waiting->end(); ++span) {
      const auto after = values->upper_bound(span->first);
      if (after == values->begin()) continue;
      const double weight = span->second * (std::next(span)->first - span->first);
      sum += weight * std::prev(after)->second;
      weights += weight;
    }
    return weights > 0 ? sum / weights : AtEnd(name, resource);
  }

 private:
  using Series = std::map<double, double>;

  [[nodiscard]] const Series* Find(std::string_view name, std::string_view resource) const {
    const auto found = series_.find(resource.empty() ? std::string(name) : SampleNameFor(name, resource));
    return found == series_.end() ? nullptr : &found->second;
  }

  double end_s_, first_submission_s_, last_bind_s_ = 0;
  double pods_ = 0, binds_ = 0, pods_wait_s_ = 0, pods_on_their_way_ = 0;
  std::map<MessageId, MessageRecord> messages_;
  std::map<MessageId, double> unplaced_;
  std::string quota_refusal_;
  std::map<std::string, Series> series_;
};

// The jobs that did most of the waiting.
struct Waiters {
  std::string resource;  // Empty unless the fleet is mixed.
  std::string queue;
  double gpus = 0;  // Of a typical one.
};

// If jobs are `stuck`, they would wait for ever, and so the others do not count.
Waiters FindWaiters(const JobOutcomes& outcomes, bool stuck) {
  const auto is_left = [](const JobOutcomes::Job& job) { return !job.started || job.is_left_waiting; };
  stuck = stuck && std::ranges::any_of(outcomes.jobs, is_left);
  std::vector<double> weights(outcomes.kinds.size());
  for (const JobOutcomes::Job& job : outcomes.jobs) {
    if (!stuck || is_left(job)) weights[job.kind] += job.wait_s + (is_left(job) ? 1 : 0);
  }
  const auto heaviest = [&](std::string JobKind::* field) {
    std::map<std::string, double> sums{{"", 0}};
    for (std::size_t kind = 0; kind < weights.size(); ++kind) sums[outcomes.kinds[kind].*field] += weights[kind];
    return std::ranges::max_element(sums, {}, [](const auto& sum) { return sum.second; })->first;
  };
  Waiters waiters{.resource = heaviest(&JobKind::resource), .queue = heaviest(&JobKind::queue)};
  double sum = 0;
  double all = 0;
  for (std::size_t kind = 0; kind < weights.size(); ++kind) {
    if (outcomes.kinds[kind].resource != waiters.resource) continue;
    sum += weights[kind] * outcomes.kinds[kind].gpus;
    all += weights[kind];
  }
  waiters.gpus = Ratio(sum, all).value_or(0);
  return waiters;
}

bool MakesPods(const ComponentUse& use) {
  const auto* const client = std::ranges::find(kApiClients, use.component, &ApiClientInfo::key);
  return client != kApiClients.end() && client->program != Program::kScheduler &&
         client->program != Program::kVolcanoScheduler && client->program != Program::kKueue;
}

std::optional<Diagnosis> FromComponents(const RunResult& result, const Timeline& timeline, double least_share) {
  const ComponentUse* const binding = BindingComponent(result.components);
  if (binding == nullptr) return std::nullopt;
  double held = 0;
  double waited = timeline.pods_wait_s();
  for (const ComponentUse& use : result.components) {
    held += use.held_s;
    if (MakesPods(use)) waited += use.held_s;  // That was before they existed.
  }
  if (held < least_share * waited) return std::nullopt;
  return Diagnosis{.limit = Limit::kControlPlane, .evidence = LimitInWords(*binding), .component = *binding};
}

// Why jobs waited although they would have fitted.
Diagnosis FindHoldUp(const RunResult& result, const RunRules& rules, const Timeline& timeline, const Waiters& waiters) {
  if (!timeline.quota_refusal().empty()) {
    return {.limit = Limit::kQuota, .evidence = fmt::format("pods were refused (\"{}\")", timeline.quota_refusal())};
  }
  if (rules.has_quotas && PolicyKeepsQuotas(result.policy)) {
    return {.limit = Limit::kQuota,
            .evidence = fmt::format("jobs that fitted were held back{}{}",
                                    waiters.queue.empty() ? "" : ", most in the queue ", waiters.queue)};
  }
  if (!PolicyGoesPodByPod(result.policy)) {
    return {.limit = Limit::kQueueOrder, .evidence = "jobs that fitted were held back"};
  }
  // kube-scheduler passes over whatever does not fit, so no order can be at fault.
  if (timeline.Unplaced(result).pods > 0)
    return {.limit = Limit::kOtherResource, .evidence = "GPUs were free while pods stayed Pending"};
  return FromComponents(result, timeline, kSomeShare)
      .value_or(
          Diagnosis{.limit = Limit::kControlPlane,
                    .evidence = "jobs that fitted waited for a backoff, a grace period or their own earlier pods"});
}

// The account of the ledger that has most of the GPU time in which jobs waited, and what it points to.
Diagnosis FromLedger(const Metrics& ledger, const Diagnosis& hold_up, std::string_view gpus) {
  struct Account {
    Metric metric;
    Limit limit;
    std::string story;
  };
  const auto accounts =
      std::to_array<Account>({{Metric::kGpuHoursFragmented, Limit::kFragmentation,
                               "were free, but in pieces that the waiting jobs could not use"},
                              {Metric::kGpuHoursStranded, Limit::kOtherResource,
                               "were free on nodes that lacked cpu, memory or something else"},
                              {Metric::kGpuHoursPolicy, hold_up.limit, "were free while " + hold_up.evidence},
                              {Metric::kGpuHoursDown, Limit::kOutages, "had failed or were drained"}});
  const auto hours = [&](const Account& account) { return ledger.Total(account.metric); };
  const Account& largest = *std::ranges::max_element(accounts, {}, hours);
  if (hours(largest) <= 0) return {};
  if (largest.metric == Metric::kGpuHoursPolicy && (hold_up.component || hold_up.limit == Limit::kOtherResource))
    return hold_up;
  return {.limit = largest.limit,
          .evidence =
              fmt::format("{} of the GPU-hours{}{} {}", Percent(hours(largest) / ledger.Total(Metric::kGpuHoursTotal)),
                          gpus.empty() ? "" : " of ", gpus, largest.story)};
}

// For a run too short to have a ledger.
Diagnosis FromPending(const PendingReason& unplaced, const Diagnosis& hold_up) {
  if (unplaced.pods == 0) return hold_up;
  const std::string& message = unplaced.message;
  Limit limit = Mentions(message, "gpu") ? Limit::kFragmentation : Limit::kOtherResource;
  if (Mentions(message, "quota") || Mentions(message, "deserves") || Mentions(message, "can never use"))
    limit = Limit::kQuota;
  return {.limit = limit, .evidence = "GPUs were free while pods stayed Pending"};
}

// Only the devices that the waiting jobs can use count.
Diagnosis FromDevices(const RunResult& result, const Timeline& timeline, const Waiters& waiters, bool stuck,
                      const Diagnosis& hold_up) {
  const std::string& resource = waiters.resource;
  const Metrics& ledger = resource.empty() ? result.metrics : MetricsOfResource(result, resource);
  const double gpus = timeline.WhileWaiting("gpus", resource);
  const double booked = std::max(timeline.WhileWaiting("gpus_allocated", resource),
                                 stuck ? timeline.AtEnd("gpus_allocated", resource) : 0);
  const std::string load = IsOverloaded(ledger) ? ", at a sustained load of " +
                                                      fmt::format("{:.2f}", ledger[Metric::kSustainedLoad].value_or(0))
                                                : "";
  const auto too_few = [&](const std::string& offer) {
    return Diagnosis{.limit = Limit::kGpus,
                     .evidence = fmt::format("a waiting job typically asked for {}{}{}, {}{}",
                                             page::Format(waiters.gpus, page::Unit::kCount),
                                             resource.empty() ? "" : " of those that offer ", resource, offer, load)};
  };
  if (waiters.gpus > gpus) return too_few(fmt::format("and the cluster has {:.0f}", gpus));
  if (ledger.Total(Metric::kGpuHoursHeld) > ledger.Total(Metric::kGpuHoursTotal) / 2) {
    return {.limit = Limit::kHalfStarted, .evidence = "most GPU-hours were booked by jobs that were not working"};
  }
  if (booked >= kFull * gpus) {
    return {.limit = Limit::kGpus,
            .evidence = fmt::format("{} of {} were booked while jobs waited{}", Percent(std::min(booked / gpus, 1.0)),
                                    resource.empty() ? "them" : "those that offer " + resource, load)};
  }
  Diagnosis found = FromLedger(ledger, hold_up, resource);
  if (found.limit == Limit::kNone) found = FromPending(timeline.Unplaced(result), hold_up);
  // The ledger's `fragmented` also holds free GPUs that are simply too few.
  if (found.limit == Limit::kFragmentation && waiters.gpus > gpus - booked + 0.01) {
    return too_few(fmt::format("with {:.0f} free", gpus - booked));
  }
  return found;
}

Diagnosis FindLimit(const RunResult& result, const RunRules& rules, const Timeline& timeline,
                    const JobOutcomes& outcomes) {
  constexpr double kHalf = 0.5, kBeyondPercentile = 0.05, kBacklog = 0.01, kNearly = 0.8;
  const double pods = std::max(timeline.pods(), 1.0);
  const bool has_backlog = timeline.pods_on_their_way() >= kBacklog * pods;
  // However fast the control plane, so many pods would still have no place.
  const bool stuck = !has_backlog && static_cast<double>(timeline.Unplaced(result).pods) >= kBeyondPercentile * pods;
  if (const auto paced = FromComponents(result, timeline, kHalf); paced && !stuck) return *paced;
  if (const double rate = rules.requests_per_second;
      rate > 0 && !stuck && timeline.BindsPerSecond() >= kNearly * rate) {
    return {.limit = Limit::kControlPlane, .evidence = fmt::format("the scheduler's {:g} requests a second", rate)};
  }
  Waiters waiters = FindWaiters(outcomes, stuck);
  if (!result.is_mixed()) waiters.resource.clear();  // An only resource has no samples of its own.
  // The pods behind a backlog have lost no time to any one component yet, or find the GPUs kept for those in it.
  if (has_backlog && (waiters.gpus == 0 || timeline.WhileWaiting("gpus_allocated", waiters.resource) <
                                               kFull * timeline.WhileWaiting("gpus", waiters.resource))) {
    const auto paced = FromComponents(result, timeline, 0);
    if (paced && paced->component &&
        paced->component->longest_held_s >= kSomeShare * result.metrics[Metric::kWaitP95].value_or(0))
      return *paced;
  }
  Diagnosis hold_up = FindHoldUp(result, rules, timeline, waiters);
  if (waiters.gpus == 0) {
    if (!timeline.quota_refusal().empty()) return hold_up;
    return {.limit = Limit::kOtherResource, .evidence = "the jobs that waited ask for no GPUs"};
  }
  Diagnosis found = FromDevices(result, timeline, waiters, stuck, hold_up);
  if (found.limit != Limit::kControlPlane) found.resource = waiters.resource;
  return found;
}

// The few jobs that a stream has just submitted when the run ends are not held up.
bool JobsHardlyWait(const RunResult& result, const PendingReason& unplaced) {
  constexpr double kInFlight = 0.01;
  const Metrics& metrics = result.metrics;
  const double allowed = unplaced.pods > 0 ? 0 : kInFlight * metrics.Total(Metric::kJobs);
  return std::max(metrics[Metric::kWaitMean], metrics[Metric::kWaitP95]) < 1 &&
         metrics.Total(Metric::kJobsNeverStarted) <= allowed;
}

}  // namespace

std::string_view LimitWords(Limit limit) { return kLimitNames.at(static_cast<std::size_t>(limit)).words; }
std::string_view LimitKey(Limit limit) { return kLimitNames.at(static_cast<std::size_t>(limit)).key; }

Diagnosis Diagnose(const StoreReader& store, const StoredRun& run, const RunRules& rules) {
  Timeline timeline(run.result.metrics.Total(Metric::kSimulated));
  store.Replay(run.id, timeline);
  const PendingReason unplaced = timeline.Unplaced(run.result);
  Diagnosis diagnosis;
  if (!JobsHardlyWait(run.result, unplaced)) {
    const JobOutcomes outcomes = ReadJobOutcomes(store, run);
    diagnosis = FindLimit(run.result, rules, timeline, outcomes);
    diagnosis.is_overloaded = !DemandOf(run.result.metrics, outcomes).overload.empty();
  }
  diagnosis.binds_per_second = timeline.BindsPerSecond();
  if (diagnosis.limit == Limit::kOtherResource && unplaced.pods > 0) {
    diagnosis.evidence += fmt::format(" (\"{}\")", unplaced.message);
  }
  return diagnosis;
}

}  // namespace fakefleet
