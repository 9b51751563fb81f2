#include "sim/engine/expectations.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fakefleet {
namespace {

bool Meets(const MetricExpectation& claim, double value) {
  const double rounding = 1e-9 * std::max(1.0, std::abs(value));
  return std::abs(value - claim.equals.value_or(value)) <= rounding && value >= claim.min.value_or(value) - rounding &&
         value <= claim.max.value_or(value) + rounding;
}

// To three digits, or as many more as it takes for the text to agree with the verdict. Whole digits all stay.
double Rounded(const MetricExpectation& claim, double value) {
  for (int decimals = 0; decimals < 15; ++decimals) {
    const double scale = std::pow(10, decimals);
    const double digits = std::round(value * scale);
    if (std::abs(digits) >= 100 && Meets(claim, digits / scale) == Meets(claim, value)) return digits / scale;
  }
  return value;
}

// Whether so many jobs are enough to set this wait, were they to wait for ever.
bool IsSetBy(double jobs, Metric wait, const Metrics& metrics) {
  const double percent_left_out = wait == Metric::kWaitP50   ? 50
                                  : wait == Metric::kWaitP95 ? 5
                                  : wait == Metric::kWaitP99 ? 1
                                                             : 0;
  return 100 * jobs > percent_left_out * metrics.Total(Metric::kJobs);
}

// Why the metric is lower than the truth, and so can meet no upper limit. Empty if it is not.
std::string WhyTooLow(Metric metric, const Metrics& metrics, OpenJobs open, bool had_set_length) {
  const auto some = [&](double jobs, std::string_view fate) {
    return fmt::format("{} of the {} jobs {}", jobs, metrics.Total(Metric::kJobs), fate);
  };
  if (open.unfinished > 0 && (metric == Metric::kMakespan || (metric == Metric::kJctMean && !had_set_length))) {
    return some(static_cast<double>(open.unfinished), "had not finished");
  }
  const double queued = metrics.Total(Metric::kJobsNeverStarted) + static_cast<double>(open.requeued);
  if (had_set_length || !IsWait(metric) || !IsSetBy(queued, metric, metrics)) return "";
  return some(queued, open.requeued == 0 ? "never started" : "stayed queued for good");
}

ExpectationResult CheckMetric(const MetricExpectation& claim, const Metrics& metrics, OpenJobs open,
                              bool had_set_length) {
  const std::optional<double> value = metrics[claim.metric];
  std::vector<std::string> bounds;
  if (claim.equals) bounds.push_back(fmt::format("{:.10g}", *claim.equals));
  if (claim.min) bounds.push_back(fmt::format("at least {:.10g}", *claim.min));
  if (claim.max) bounds.push_back(fmt::format("at most {:.10g}", *claim.max));
  const std::string wish = fmt::format("{} should be {}", Name(claim.metric), fmt::join(bounds, " and "));
  if (!value) return {.description = fmt::format("{}, but was {}", wish, kNotMeasured)};
  const std::string why = claim.max || claim.equals ? WhyTooLow(claim.metric, metrics, open, had_set_length) : "";
  if (!why.empty()) return {.description = fmt::format("{}, but {}", wish, why)};
  return {.description = fmt::format("{}, and is {:.10g}", wish, Rounded(claim, *value)), .met = Meets(claim, *value)};
}

ExpectationResult CheckPod(const PodExpectation& claim, const std::optional<PodStatus>& status) {
  if (!status) return {.description = fmt::format("pod {} should exist, but was never created", claim.pod)};
  std::vector<std::string> wanted;
  std::vector<std::string> missed;
  const auto hold = [&](bool met, std::string wish, std::string fact) {
    wanted.push_back(std::move(wish));
    if (!met) missed.push_back(std::move(fact));
  };
  if (claim.phase) {
    hold(status->phase == *claim.phase, fmt::format("be {}", Name(*claim.phase)),
         fmt::format("it is {}", Name(status->phase)));
  }
  if (claim.node) {
    hold(status->node == *claim.node, "be on " + *claim.node,
         status->node.empty() ? "it has no node" : "it is on " + status->node);
  }
  if (claim.reason) {
    hold(status->reason == *claim.reason, "have the reason " + *claim.reason,
         fmt::format("its reason is \"{}\"", status->reason));
  }
  if (claim.message) {
    hold(status->message.find(*claim.message) != std::string::npos, fmt::format("say \"{}\"", *claim.message),
         fmt::format("it says \"{}\"", status->message));
  }
  if (wanted.empty()) wanted.emplace_back("exist");
  return {.description = fmt::format("pod {} should {}{}{}", claim.pod, fmt::join(wanted, " and "),
                                     missed.empty() ? "" : ", but ", fmt::join(missed, " and ")),
          .met = missed.empty()};
}

}  // namespace

Expectations::Expectations(const std::vector<Expectation>& expected, Journal& journal) : expected_(expected) {
  for (const Expectation& each : expected) {
    if (const auto* claim = std::get_if<PodExpectation>(&each.claim)) watched_.try_emplace(claim->pod);
  }
  if (watched_.empty()) return;
  journal.Listen([this, &journal](const PodRecord& pod) {
    const auto found = watched_.find(journal.NameOf(pod));
    // A terminating pod may outlast its replacement.
    if (found == watched_.end() || pod.submitted < found->second.submitted) return;
    found->second = {pod.submitted, journal.StatusOf(pod)};
  });
}

std::vector<ExpectationResult> Expectations::Check(const Metrics& metrics, OpenJobs open, bool had_set_length) const {
  std::vector<ExpectationResult> results;
  for (const Expectation& each : expected_) {
    if (const auto* pod = std::get_if<PodExpectation>(&each.claim)) {
      results.push_back(CheckPod(*pod, watched_.at(pod->pod).status));
    } else if (const auto* metric = std::get_if<MetricExpectation>(&each.claim)) {
      results.push_back(CheckMetric(*metric, metrics, open, had_set_length));
    } else {
      results.push_back({.description = "the run's records were not checked"});
    }
    results.back().place = each.place;
  }
  return results;
}

}  // namespace fakefleet
