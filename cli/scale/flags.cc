#include "cli/scale/flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/core/ascii.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

constexpr auto kFields = std::to_array<std::string_view>({"gpus", "queue", "namespace", "workload"});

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
  throw UsageError("it needs one of <=, >=, <, > and ==; quote it for the shell, as in 'wait_p95_s<=1h'");
}

void CheckKnown(std::string_view what, std::string_view word, std::span<const std::string_view> known) {
  if (std::ranges::find(known, word) != known.end()) return;
  throw UsageError(
      fmt::format("unknown {} '{}'; {}", what, word,
                  Hint(word, {known.begin(), known.end()}, fmt::format("use one of {}", fmt::join(known, ", ")))));
}

Target::Filter ParseFilter(std::string_view text) {
  Target::Filter filter{.field = std::string(TakeUntil(text, "<>=!"))};
  CheckKnown("filter", filter.field, kFields);
  filter.relation = TakeRelation(text);
  if (filter.field == "gpus") {
    const std::optional<double> gpus = ascii::ParseDouble(text);
    if (!gpus) throw UsageError("gpus needs a number, as in {gpus>=64}");
    filter.gpus = *gpus;
    return filter;
  }
  if (filter.relation != Relation::kEqual) throw UsageError(fmt::format("write a name as {{{}=NAME}}", filter.field));
  if (text.size() > 1 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, text.size() - 2);
  filter.name = text;
  return filter;
}

std::vector<Target::Filter> TakeFilters(std::string_view& text) {
  std::vector<Target::Filter> filters;
  if (!text.starts_with('{')) return filters;
  while (!text.starts_with('}')) {
    text.remove_prefix(1);
    const std::string_view filter = TakeUntil(text, ",}");
    if (text.empty()) throw UsageError("its filter has no closing }");
    filters.push_back(ParseFilter(filter));
  }
  text.remove_prefix(1);
  return filters;
}

double ParseBound(std::string_view text, Metric metric) {
  if (const auto number = ascii::ParseDouble(text)) return *number;
  if (InfoOf(metric).unit == FigureUnit::kSeconds) {
    if (const auto seconds = ParseSeconds(text)) return *seconds;
    throw UsageError(fmt::format("'{}' is not a time; write seconds, or 1h30m", text));
  }
  if (text.ends_with('%') && InfoOf(metric).unit == FigureUnit::kShare) {
    if (const auto percent = ascii::ParseDouble(text.substr(0, text.size() - 1))) return *percent / 100;
  }
  throw UsageError(fmt::format("'{}' is not a number, which {} needs", text, Name(metric)));
}

}  // namespace

std::vector<std::string> SplitValues(std::string_view flag, std::string_view list) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char letter : list) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == '{' || letter == '[')) ++depth;
    if (!quoted && (letter == '}' || letter == ']')) --depth;
    if (letter == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else if (letter != ' ' || !values.back().empty()) {
      values.back() += letter;
    }
  }
  for (const std::string& value : values) {
    if (value.empty()) throw UsageError(fmt::format("--{} has an empty value in '{}'; write it as A,B", flag, list));
    if (std::ranges::count(values, value) > 1)
      throw UsageError(fmt::format("--{} has '{}' twice; remove one", flag, value));
  }
  return values;
}

Varied ParseVaried(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw UsageError(fmt::format("--vary '{}' needs a path and values, as in pools.train.count=...", text));
  }
  std::string_view path = text.substr(0, equals);
  if (path.starts_with("spec.")) path.remove_prefix(path.find('.') + 1);
  if (path == "seed") throw UsageError("--vary cannot vary the seed; use --seeds");
  return {.path = std::string(path), .values = SplitValues("vary", text.substr(equals + 1))};
}

std::optional<double> ParseSeconds(std::string_view text) {
  const std::optional<Duration> time = ParseTime(text);
  return time ? std::optional(Seconds(*time)) : std::nullopt;
}

Target ParseTarget(std::string_view text) {
  Target target{.text = std::string(ascii::Trimmed(text))};
  const std::string_view name = TakeUntil(text, "{<>=!");
  CheckKnown("metric", name, MetricNames());
  target.metric = MetricNamed(name).value();
  target.filters = TakeFilters(text);
  if (!target.filters.empty() && std::ranges::find(kJobMetrics, target.metric) == kJobMetrics.end()) {
    std::vector<std::string_view> names(kJobMetrics.size());
    std::ranges::transform(kJobMetrics, names.begin(), [](Metric metric) { return Name(metric); });
    throw UsageError(fmt::format("{} takes no filter; these do: {}", name, fmt::join(names, ", ")));
  }
  target.relation = TakeRelation(text);
  target.bound = ParseBound(text, target.metric);
  return target;
}

}  // namespace fakefleet
