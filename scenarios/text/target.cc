#include "scenarios/text/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/core/ascii.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

// Removes and returns what comes before the first of `stops`.
std::string_view TakeUntil(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return ascii::Trimmed(taken);
}

Relation TakeRelation(std::string_view& text) {
  constexpr auto kSigns = std::to_array<std::pair<std::string_view, Relation>>({{"<=", Relation::kAtMost},
                                                                                {">=", Relation::kAtLeast},
                                                                                {"==", Relation::kEqual},
                                                                                {"=", Relation::kEqual},
                                                                                {"<", Relation::kBelow},
                                                                                {">", Relation::kAbove}});
  text = ascii::Trimmed(text);
  for (const auto& [sign, relation] : kSigns) {
    if (!text.starts_with(sign)) continue;
    text = ascii::Trimmed(text.substr(sign.size()));
    return relation;
  }
  throw BadTarget{"it needs one of <=, >=, <, > and ==", "quote it, as in 'wait_p95_s<=1h'"};
}

void CheckKnown(std::string_view what, std::string_view word, std::span<const std::string_view> known) {
  if (std::ranges::find(known, word) != known.end()) return;
  throw BadTarget{fmt::format("unknown {} {}", what, Quote(word)), Suggest(word, known)};
}

Metric TakeMetric(std::string_view& text) {
  const std::string_view name = TakeUntil(text, "{<>=!:");
  CheckKnown("metric", name, MetricNames());
  return MetricNamed(name).value();
}

Target::Filter ParseFilter(std::string_view text) {
  constexpr auto kFields = std::to_array<std::string_view>({"gpus", "queue", "namespace", "workload"});
  Target::Filter filter{.field = std::string(TakeUntil(text, "<>=!"))};
  CheckKnown("filter", filter.field, kFields);
  filter.relation = TakeRelation(text);
  if (filter.field == "gpus") {
    const std::optional<double> gpus = ascii::ParseDouble(text);
    if (!gpus) throw BadTarget{"gpus needs a number", "write it as in {gpus>=64}"};
    filter.gpus = *gpus;
    return filter;
  }
  if (filter.relation != Relation::kEqual) {
    throw BadTarget{"names have no order", fmt::format("write a name as {{{}=NAME}}", filter.field)};
  }
  if (text.size() > 1 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, text.size() - 2);
  filter.name = text;
  return filter;
}

std::vector<Target::Filter> TakeFilters(std::string_view& text, Metric metric) {
  std::vector<Target::Filter> filters;
  if (!text.starts_with('{')) return filters;
  while (!text.starts_with('}')) {
    text.remove_prefix(1);
    const std::string_view filter = TakeUntil(text, ",}");
    if (text.empty()) throw BadTarget{"its filter has no closing }", "write it as in {gpus>=64}"};
    filters.push_back(ParseFilter(filter));
  }
  text = ascii::Trimmed(text.substr(1));
  if (std::ranges::find(kJobMetrics, metric) != kJobMetrics.end()) return filters;
  std::vector<std::string_view> names(kJobMetrics.size());
  std::ranges::transform(kJobMetrics, names.begin(), [](Metric each) { return Name(each); });
  throw BadTarget{fmt::format("{} takes no filter", Name(metric)), fmt::format("these do: {}", fmt::join(names, ", "))};
}

std::optional<double> ParsePercentage(std::string_view text) {
  if (!text.ends_with('%')) return std::nullopt;
  const std::optional<double> percent = ascii::ParseDouble(text.substr(0, text.size() - 1));
  return percent ? std::optional(*percent / 100) : std::nullopt;
}

// In the metric's unit.
double ParseFigure(std::string_view text, Metric metric) {
  if (const auto number = ascii::ParseDouble(text)) {
    // As a bound it would decide nothing, and as a margin it would let anything pass. Only a load can be above 1.
    const bool is_load = metric == Metric::kOfferedLoad || metric == Metric::kSustainedLoad;
    if (*number <= 1 || is_load || InfoOf(metric).unit != FigureUnit::kShare) return *number;
    throw BadTarget{fmt::format("{} is a share, which is at most 1", Name(metric)),
                    fmt::format("for a percentage, write {}%", text)};
  }
  if (InfoOf(metric).unit == FigureUnit::kSeconds) {
    if (const auto time = ParseTime(text)) return Seconds(*time);
    throw BadTarget{Quote(text) + " is not a time", "write seconds, or 1h30m"};
  }
  if (const auto share = ParsePercentage(text); share && InfoOf(metric).unit == FigureUnit::kShare) return *share;
  throw BadTarget{Quote(text) + " is not a number", fmt::format("{} needs one", Name(metric))};
}

}  // namespace

Target ParseTarget(std::string_view text) {
  Target target{.text = std::string(ascii::Trimmed(text))};
  target.metric = TakeMetric(text);
  target.filters = TakeFilters(text, target.metric);
  target.relation = TakeRelation(text);
  target.bound = ParseFigure(text, target.metric);
  return target;
}

Tolerance ParseTolerance(std::string_view text) {
  Tolerance tolerance{.text = std::string(ascii::Trimmed(text))};
  tolerance.metric = TakeMetric(text);
  if (InfoOf(tolerance.metric).better == Better::kNeither) {
    throw BadTarget{fmt::format("{} is neither better nor worse for being larger", Name(tolerance.metric)),
                    "choose a metric such as wait_p95_s, jct_mean_s or throughput"};
  }
  tolerance.filters = TakeFilters(text, tolerance.metric);
  if (text.empty()) return tolerance;
  if (!text.starts_with(':')) {
    throw BadTarget{"it takes a margin, not a bound", "write it as in wait_p95_s:10% or wait_p95_s:5m"};
  }
  text = ascii::Trimmed(text.substr(1));
  const std::optional<double> share = ParsePercentage(text);
  tolerance.is_share = share.has_value();
  tolerance.margin = share ? *share : ParseFigure(text, tolerance.metric);
  if (tolerance.margin < 0) throw BadTarget{"the margin is below 0", "give how much worse an arm may be, with no sign"};
  return tolerance;
}

}  // namespace fakefleet
