#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/analysis/comparison.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

// "30m ± 2m"
std::string WorseByText(const GateCheck& check, page::Unit unit) {
  if (!check.worse_by) return std::string(kNotMeasured);
  const auto& [mean, interval] = *check.worse_by;
  const double spread = interval ? interval->high - mean : 0;
  return page::Format(mean, unit) + (spread > 0 ? " ± " + page::Format(spread, unit) : "");
}

std::string WhatItShows(const GateCheck& check, const Tolerance& tolerance) {
  const page::Unit unit = InfoOf(tolerance.metric).unit;
  const std::string figures =
      fmt::format("{} against {}", page::Format(check.mean, unit), page::Format(check.baseline_mean, unit));
  switch (check.verdict) {
    case GateVerdict::kNoSuchJobs:
      return "the filter matches no job of the baseline";
    case GateVerdict::kUndone:
      return fmt::format("more work is left undone, so its figure ({}) cannot count. Jobs that {}: {} against {}{}",
                         figures, IsWait(tolerance.metric) ? "stay queued or fail" : "do not complete",
                         page::Format(check.undone, page::Unit::kCount),
                         page::Format(check.baseline_undone, page::Unit::kCount),
                         check.undone > check.baseline_undone ? "" : ", but with more GPUs");
    case GateVerdict::kUnmeasured:
      return check.mean && check.baseline_mean ? "in some seeds only the baseline has a figure"
                                               : "what was not measured cannot pass, and it is " + figures;
    default:
      break;
  }
  const std::optional<double> share = Ratio(check.worse_by->mean, std::abs(*check.baseline_mean));
  std::string allowed;
  if (tolerance.margin > 0) {
    allowed = check.margin > 0 ? fmt::format(", where {} is allowed", page::Format(check.margin, unit))
                               : ", and a share of 0 allows nothing, so give the margin as an amount";
  }
  return fmt::format("it is {}, worse by {}{}{}", figures, WorseByText(check, unit),
                     share ? fmt::format(" ({}%)", page::Format(100 * *share, page::Unit::kCount)) : "", allowed);
}

}  // namespace

std::vector<std::string> GateFindings(const Comparison& comparison) {
  const std::vector<Tolerance>& tolerances = comparison.question.tolerances;
  if (tolerances.empty()) return {};
  if (!comparison.is_complete()) return {"The gate fails: runs are missing, so it cannot be judged."};
  std::vector<std::string> findings, doubts;
  for (const GateCheck& check : comparison.gate) {
    const Tolerance& tolerance = tolerances[check.tolerance];
    const std::string& arm = comparison.arms[check.arm].name;
    if (!check.passes()) {
      findings.push_back(
          fmt::format("The gate fails for {} on {}: {}.", arm, tolerance.text, WhatItShows(check, tolerance)));
    } else if (check.verdict == GateVerdict::kNoise) {
      doubts.push_back(fmt::format("{} passes {} only because {} cannot tell the difference from noise: {}.", arm,
                                   tolerance.text, Counted(comparison.seeds.size(), "seed"),
                                   WhatItShows(check, tolerance)));
    }
  }
  if (findings.empty()) {
    findings.push_back(fmt::format("The gate passes: no arm is worse than {} beyond {}the margin.",
                                   comparison.arms.front().name, comparison.seeds.size() == 1 ? "" : "noise and "));
  }
  findings.insert(findings.end(), doubts.begin(), doubts.end());
  return findings;
}

page::Section GateSection(const Comparison& comparison) {
  constexpr auto kOutcomes =
      std::to_array<std::string_view>({"passes", "passes: within the margin", "passes: within noise", "FAILS",
                                       "FAILS: work undone", "FAILS: not measured", "FAILS: no such jobs"});
  page::Table table{.columns = {"Check", "Arm", "Baseline", "Value", "Worse by", "Margin", "Outcome"}};
  for (const GateCheck& check : comparison.gate) {
    const Tolerance& tolerance = comparison.question.tolerances[check.tolerance];
    const page::Unit unit = InfoOf(tolerance.metric).unit;
    table.rows.push_back(
        {{tolerance.text},
         {comparison.arms[check.arm].name},
         page::CellOf(check.baseline_mean, unit),
         page::CellOf(check.mean, unit),
         {WorseByText(check, unit), check.worse_by ? std::optional(check.worse_by->mean) : std::nullopt},
         page::CellOf(check.margin, unit),
         {std::string(kOutcomes.at(static_cast<std::size_t>(check.verdict)))}});
  }
  return {.title = "The gate", .blocks = {std::move(table)}};
}

}  // namespace fakefleet
