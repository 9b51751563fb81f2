#include <fmt/format.h>

#include <cmath>

#include "reports/analysis/capacity.h"
#include "reports/analysis/demand.h"
#include "reports/analysis/pages.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

page::Cell OutcomeCell(const Target& target, const TargetOutcome& outcome) {
  return outcome.value ? page::CellOf(outcome.value, InfoOf(target.metric).unit) : page::Cell{.text = outcome.why};
}

// "13 of 150"
std::string Misses(const CapacityPoint& point) {
  return fmt::format("{} of {}", WithCommas(point.misses), WithCommas(point.trials));
}

// "4% to 15%", rounded outwards.
std::string ChanceWords(const CapacityPoint& point) {
  const double steps = point.chance.high < 0.1 ? 1000 : 100;
  const std::string high = Percent(std::ceil(point.chance.high * steps) / steps);
  if (point.misses == 0) return "at most " + high;
  return fmt::format("{} to {}", Percent(std::floor(point.chance.low * steps) / steps), high);
}

// "is overloaded (...) and misses wait_p95_s<=1h (2h10m) in 3 of 3 seeds"
std::string Failing(const CapacityQuestion& question, const CapacityPoint& point) {
  std::vector<std::string> parts;
  if (point.is_overloaded) {
    parts.push_back(fmt::format("is overloaded ({}, so a longer run would wait longer)", point.overload));
  }
  for (std::size_t i = 0; i < question.targets.size(); ++i) {
    const TargetOutcome outcome = OutcomeAtRisk(question, point, i);
    if (outcome.met) continue;
    parts.push_back(
        fmt::format("misses {} ({})", question.targets[i].text, OutcomeCell(question.targets[i], outcome).text));
  }
  if (parts.empty()) parts.emplace_back("misses");
  return fmt::format("{} in {} seeds", fmt::join(parts, " and "), Misses(point));
}

// How sure the answer is.
std::string Certainty(const CapacityQuestion& question, const CapacityPoints& points, std::int64_t answer) {
  const CapacityPoint& point = points.at(answer);
  std::string text =
      fmt::format("It misses in {} seeds, so its chance of a miss is {}", Misses(point), ChanceWords(point));
  if (point.is_sure) return text + ".";
  if (question.rounds.size() == 1) {
    text += ", which may be above the risk. Leave --seeds out to be surer.";
  } else if (point.seeds < question.rounds.back()) {
    text += ". The search stopped before it was sure.";
  } else {
    text += ": too close to the risk to be sure at this limit of seeds.";
  }
  const std::optional<std::int64_t> sure = SmallestPassing(points, /*must_be_sure=*/true);
  return sure ? fmt::format("{} {} is surely enough ({}).", text, *sure, ChanceWords(points.at(*sure))) : text;
}

std::vector<std::string> CapacityFindings(const CapacityQuestion& question, const CapacityPoints& points) {
  const std::string aim = fmt::format("every target at a risk of {:g}%", 100 * question.risk);
  if (const auto miss = NearestMiss(question, points)) {
    return {fmt::format("No value of {} that was tried from {} to {} meets {}.", question.path, question.low,
                        question.high, aim),
            fmt::format("The nearest miss is {}, which {}.", *miss, Failing(question, points.at(*miss)))};
  }
  const std::optional<std::int64_t> answer = SmallestPassing(points);
  if (!answer) return {"No run finished."};
  const CapacityPoint& point = points.at(*answer);
  const auto below = points.find(*answer - 1);
  const bool is_settled = *answer == question.low || below != points.end();
  std::vector<std::string> findings{
      fmt::format("{}={} is the smallest value {}that {} {}. The cluster then has {} GPUs.", question.path, *answer,
                  is_settled ? "" : "tried before the search stopped ", point.is_sure ? "meets" : "seems to meet", aim,
                  page::Format(point.gpus, page::Unit::kCount)),
      Certainty(question, points, *answer)};
  if (below != points.end()) {
    findings.push_back(fmt::format("{} {}{}.", below->first, Failing(question, below->second),
                                   below->second.is_sure ? "" : ", which may be bad luck"));
  }
  if (*answer == question.low && *answer > 0) findings.emplace_back("It is the bottom of the range, so less may do.");
  if (point.seeds_only_break_ties) findings.emplace_back(kOnlyTieBreaks);
  return findings;
}

std::string VerdictWords(const CapacityPoint& point) {
  if (point.trials == 0) return std::string(kNotMeasured);
  const char* const failure = point.is_overloaded ? "overloaded" : "misses";
  return fmt::format("{}{}", point.passes ? "passes" : failure, point.is_sure ? "" : " (unsure)");
}

page::Table ValuesTable(const CapacityQuestion& question, const CapacityPoints& points) {
  page::Table table{
      .title = fmt::format("Each target's worst seed, once the worst {:g}% are set aside", 100 * question.risk),
      .columns = {question.path, "GPUs", "Offered load"}};
  for (const Target& target : question.targets) table.columns.push_back(target.text);
  table.columns.insert(table.columns.end(), {"Misses", "Verdict"});
  for (const auto& [value, point] : points) {
    std::vector<page::Cell>& row = table.rows.emplace_back();
    row = {page::CellOf(static_cast<double>(value), page::Unit::kCount), page::CellOf(point.gpus, page::Unit::kCount),
           page::CellOf(point.offered_load, page::Unit::kShare)};
    for (std::size_t i = 0; i < question.targets.size(); ++i) {
      row.push_back(OutcomeCell(question.targets[i], OutcomeAtRisk(question, point, i)));
    }
    row.push_back({.text = Misses(point), .value = point.miss_share()});
    row.push_back({.text = VerdictWords(point)});
  }
  return table;
}

std::vector<page::Lines::Mark> AnswerMarks(const CapacityPoints& points) {
  const std::optional<std::int64_t> answer = SmallestPassing(points);
  if (!answer) return {};
  return {{.x = static_cast<double>(*answer), .label = fmt::format("{} passes", *answer)}};
}

page::Chart ChanceChart(const CapacityQuestion& question, const CapacityPoints& points) {
  page::Lines lines{.x = {.title = question.path, .logarithmic = question.low > 0},
                    .y = {.title = "Chance of a miss", .unit = page::Unit::kShare},
                    .series = {{.name = "Seeds that miss"}, {.name = "Risk"}},
                    .marks = AnswerMarks(points)};
  for (const auto& [value, point] : points) {
    const auto x = static_cast<double>(value);
    if (const auto y = point.miss_share())
      lines.series[0].points.push_back({.x = x, .y = *y, .interval = point.chance});
    lines.series[1].points.push_back({.x = x, .y = question.risk});
  }
  return {.id = "chance-of-a-miss",
          .title = "The chance of a miss",
          .caption = "Each bound holds 19 times in 20. Values far from the answer get few seeds, and so wide bounds.",
          .data = std::move(lines)};
}

page::Chart TargetChart(const CapacityQuestion& question, const CapacityPoints& points, std::size_t index) {
  const Target& target = question.targets[index];
  const MetricInfo info = InfoOf(target.metric);
  page::Lines lines{.x = {.title = question.path, .logarithmic = question.low > 0},
                    .y = {.title = std::string(info.label), .unit = info.unit},
                    .series = {{.name = "Worst seed within the risk"}, {.name = "Target"}},
                    .marks = AnswerMarks(points)};
  for (const auto& [value, point] : points) {
    const auto x = static_cast<double>(value);
    if (const auto y = OutcomeAtRisk(question, point, index).value) lines.series[0].points.push_back({.x = x, .y = *y});
    lines.series[1].points.push_back({.x = x, .y = target.bound});
  }
  return {.id = fmt::format("target-{}", index),
          .title = target.text,
          .caption = "An overloaded value fails even where its curve meets the target.",
          .data = std::move(lines)};
}

}  // namespace

page::Page CapacityPage(const CapacityQuestion& question, const CapacityPoints& points) {
  page::Page result{.title = "Capacity",
                    .subtitle = fmt::format("{} from {} to {}", question.path, question.low, question.high),
                    .findings = CapacityFindings(question, points)};
  result.findings.insert(result.findings.end(), question.warnings.begin(), question.warnings.end());
  if (const auto answer = SmallestPassing(points)) {
    const CapacityPoint& point = points.at(*answer);
    result.figures = {{.name = "value",
                       .label = question.path,
                       .cell = page::CellOf(static_cast<double>(*answer), page::Unit::kCount)},
                      {.label = "GPUs", .cell = page::CellOf(point.gpus, page::Unit::kCount)},
                      {.label = "Offered load", .cell = page::CellOf(point.offered_load, page::Unit::kShare)},
                      {.label = "Chance of a miss", .cell = {.text = ChanceWords(point)}}};
  }
  page::Section& section = result.sections.emplace_back(page::Section{.title = "The search"});
  for (std::size_t i = 0; i < question.targets.size(); ++i)
    section.blocks.emplace_back(TargetChart(question, points, i));
  section.blocks.emplace_back(ChanceChart(question, points));
  section.blocks.emplace_back(ValuesTable(question, points));
  return result;
}

page::Page CapacityPage(const StoreReader& store, std::span<const StoredRun> runs) {
  const CapacityQuestion question = ReadCapacityQuestion(runs.front().info.sweep->question);
  CapacityPoints points;
  AddCapacityRuns(question, store, runs, points);
  page::Page result = CapacityPage(question, points);
  if (!runs.front().info.scenario.empty()) result.title += " for " + runs.front().info.scenario;
  return result;
}

}  // namespace fakefleet
