#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/analysis/scaling.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

constexpr std::string_view kUnstartedShare = "never_started_share";

std::string FigureAt(const ScalingPoint& point, std::string_view metric) {
  return page::Format(point.Mean(metric), metric == kUnstartedShare ? page::Unit::kShare : page::Unit::kSeconds);
}

// "pools.train.count=8", or "5,000 nodes (factor 25)".
std::string SettingAt(const ScalingQuestion& question, const ScalingPoint& point) {
  if (question.counts_nodes()) return fmt::format("{} (factor {})", SizeInWords(question, point), point.label);
  return question.axis + "=" + point.label;
}

// What binds in the point's last rerun.
std::string NextLimit(const ScalingPoint& point) {
  if (point.reruns.empty()) return "";
  const ScalingPoint& rerun = point.reruns.back();
  const Diagnosis& next = rerun.diagnosis;
  std::string words = fmt::format("{}: {}", LimitWords(next.limit), next.evidence);
  if (next.component) words = next.evidence;
  if (next.HasCauseOf(point.diagnosis)) words = "it still binds";
  if (next.limit == Limit::kNone) words = "nothing holds jobs up";
  return fmt::format("; at {}, {}", page::Format(rerun.value, page::Unit::kCount), words);
}

std::string_view SubjectOf(std::string_view metric) {
  if (metric == kUnstartedShare) return "share of jobs that never start";
  return metric == "wait_p95_s" ? "95th percentile wait" : "mean wait";
}

std::string SettingInWords(const ComponentUse& use) {
  return use.own_setting.empty() ? use.setting : fmt::format("{} (in a cluster, {})", use.setting, use.own_setting);
}

// What raising the setting that binds gains, and which one to raise after it.
std::string Remedy(const ScalingPoint& point, const ComponentUse& binding) {
  if (point.reruns.empty()) return fmt::format(" The setting is {}.", SettingInWords(binding));
  const ScalingPoint& rerun = point.reruns.back();
  const std::string_view metric = point.Mean("wait_p95_s") >= 1 ? "wait_p95_s" : "wait_mean_s";
  std::string text = fmt::format(" Raising {} to {} takes the {} from {} to {}.", SettingInWords(binding),
                                 page::Format(rerun.value, page::Unit::kCount), SubjectOf(metric),
                                 FigureAt(point, metric), FigureAt(rerun, metric));
  const std::optional<ComponentUse>& next = rerun.diagnosis.component;
  if (next && next->setting != binding.setting) text += fmt::format(" The next to raise is {}.", SettingInWords(*next));
  return text;
}

std::string LimitSentence(const ScalingQuestion& question, const ScalingPoint& point) {
  const Diagnosis& diagnosis = point.diagnosis;
  if (diagnosis.limit == Limit::kNone) return point.Mean("wait_p95_s") ? "Jobs hardly wait." : "No wait was measured.";
  return fmt::format("The limit{} is {}: {}{}.{}", point.label.empty() ? "" : " at " + SizeInWords(question, point),
                     LimitWords(diagnosis.limit), diagnosis.evidence, NextLimit(point),
                     diagnosis.component ? Remedy(point, *diagnosis.component) : "");
}

std::string KneeSentence(const ScalingQuestion& question, const ScalingPoint& knee, const ScalingPoint& past,
                         std::string_view metric) {
  // Jobs that never start may have had no time to wait.
  if (past.Mean(metric) <= knee.Mean(metric) && past.Mean(kUnstartedShare) > knee.Mean(kUnstartedShare)) {
    metric = kUnstartedShare;
  }
  return fmt::format("The knee is at {}: {} it the {} goes from {} to {} at {}, the next size that was run{}.",
                     SettingAt(question, knee), past.value > knee.value ? "above" : "below", SubjectOf(metric),
                     FigureAt(knee, metric), FigureAt(past, metric), SizeInWords(question, past),
                     past.diagnosis.is_overloaded ? ", where work comes faster than it is done" : "");
}

std::string ShapeSentence(const ScalingQuestion& question, const ScalingCurve& curve) {
  const ScalingPoint& first = curve.points.front();
  const ScalingPoint& last = curve.points.back();
  if (curve.points.size() == 1) {
    return fmt::format("The 95th percentile wait is {}; one size shows no knee.", FigureAt(first, "wait_p95_s"));
  }
  const auto everywhere = [&](auto holds) { return std::ranges::all_of(curve.points, holds); };
  if (everywhere([](const ScalingPoint& point) { return point.Mean(kUnstartedShare) == 1; })) {
    return "There is no knee in range: no job starts at any size.";
  }
  const std::string_view lead = everywhere([](const ScalingPoint& point) { return point.diagnosis.is_overloaded; })
                                    ? "There is no knee in range, since work comes faster than it is done at every size"
                                    : "There is no knee in range";
  if (!curve.bend) {
    return fmt::format("{}: the 95th percentile wait is {} at {} and {} at {}, with no clear trend.", lead,
                       FigureAt(first, "wait_p95_s"), SettingAt(question, first), FigureAt(last, "wait_p95_s"),
                       SizeInWords(question, last));
  }
  const Bend& bend = *curve.bend;
  if (bend.knee) return KneeSentence(question, curve.points[*bend.knee], curve.points[bend.beyond], bend.metric);
  const ScalingPoint& from = curve.points[std::min(bend.best, bend.worst)];
  const ScalingPoint& to = curve.points[std::max(bend.best, bend.worst)];
  const char* const course = bend.is_straight ? " in a straight line" : " without levelling off";
  return fmt::format("{}: the {} goes from {} at {} to {} at {}{}.", lead, SubjectOf(bend.metric),
                     FigureAt(from, bend.metric), SettingAt(question, from), FigureAt(to, bend.metric),
                     SizeInWords(question, to), curve.points.size() > 2 ? course : ", and two sizes show no bend");
}

bool HaveSameLimits(const ScalingPoint& one, const ScalingPoint& other) {
  const auto next = [](const ScalingPoint& point) {
    return (point.reruns.empty() ? point : point.reruns.back()).diagnosis;
  };
  return one.diagnosis.HasCauseOf(other.diagnosis) && next(one).HasCauseOf(next(other));
}

}  // namespace

std::string SizeInWords(const ScalingQuestion& question, const ScalingPoint& point) {
  return question.counts_nodes() ? Counted(static_cast<std::uint64_t>(std::llround(point.size)), "node") : point.label;
}

std::vector<std::string> CurveFindings(const ScalingQuestion& question, const ScalingCurve& curve) {
  const ScalingPoint& limiting = curve.limiting();
  const ScalingPoint& last = curve.points.back();
  std::vector findings{ShapeSentence(question, curve), LimitSentence(question, limiting)};
  if (last.diagnosis.limit != Limit::kNone && !HaveSameLimits(last, limiting)) {
    findings.push_back(LimitSentence(question, last));
  }
  // Where more is better, the worst size is at the other end.
  const ScalingPoint& worst = curve.bend && curve.bend->worst < curve.bend->best ? curve.points.front() : last;
  const auto is_told = [&](const ScalingPoint& point) { return worst.diagnosis.HasCauseOf(point.diagnosis); };
  if (worst.diagnosis.limit != Limit::kNone && !is_told(limiting) && !is_told(last)) {
    findings.push_back(LimitSentence(question, worst));
  }
  if (curve.name.empty()) return findings;
  for (std::string& finding : findings) finding.insert(0, curve.name + ": ");
  return findings;
}

}  // namespace fakefleet
