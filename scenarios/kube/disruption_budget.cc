#include "scenarios/kube/disruption_budget.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "models/core/ascii.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/selectors.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr auto kBudgetSpecKeys =
    std::to_array<std::string_view>({"minAvailable", "maxUnavailable", "selector", "unhealthyPodEvictionPolicy"});

std::optional<std::int64_t> ReadSpare(const Field& status, const DisruptionBudget& budget) {
  const auto read = [&status](std::string_view key) { return ReadInt32(status[key], 0); };
  const auto allowed = read("disruptionsAllowed"), desired = read("desiredHealthy");
  const std::int64_t healthy = read("currentHealthy").value_or(0), expected = read("expectedPods").value_or(0);
  // `kubectl create --dry-run` prints a status of zeros that no controller wrote.
  const bool is_blank =
      status.origin() == Origin::kWritten && allowed == 0 && expected == 0 && !status["observedGeneration"];
  if (!allowed || is_blank) return std::nullopt;
  const std::int64_t spare = *allowed > 0 ? *allowed : std::min<std::int64_t>(healthy - desired.value_or(0), 0);
  // The two differ if someone has edited the spec since, to see what would change.
  return desired && expected > 0 ? spare + *desired - budget.Desired(expected) : spare;
}

std::string BudgetSpecJson(const Field& spec) {
  std::vector<std::string> members;
  for (const std::string_view key : kBudgetSpecKeys) {
    if (spec[key]) members.push_back(fmt::format(R"("{}":{})", key, spec[key].ToJson()));
  }
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

}  // namespace

std::optional<PodCount> ReadPodCount(const Field& field, bool may_exceed_all) {
  if (!field) return std::nullopt;
  if (!field.IsText()) return PodCount{.value = ReadInt32(field, 0).value_or(0)};
  const std::string_view text = TextOrEmpty(field);
  const auto percent =
      text.ends_with('%') ? ascii::ParseInteger<std::uint32_t>(text.substr(0, text.size() - 1)) : std::nullopt;
  if (!percent) {
    field.Error(Quote(text) + " is not a percentage", "write one such as 25%, or a whole number without quotes");
  } else if (*percent > 100 && !may_exceed_all) {
    field.Error("must not be greater than 100%", "lower it");
  }
  return PodCount{.value = percent.value_or(0), .is_percentage = true};
}

DisruptionBudget ReadDisruptionBudget(const Field& object, bool keep_manifest) {
  const Field spec = object["spec"];
  spec.DoubtKeysBut(kBudgetSpecKeys);
  DisruptionBudget budget{.namespace_name = ReadNamespace(object["metadata"]),
                          .name = ReadCheckedName(object),
                          .selector = ReadLabelSelector(spec["selector"]),
                          .min_available = ReadPodCount(spec["minAvailable"]),
                          .max_unavailable = ReadPodCount(spec["maxUnavailable"]),
                          .always_evicts_unready = StatedChoice(spec["unhealthyPodEvictionPolicy"],
                                                                {"IfHealthyBudget", "AlwaysAllow"}) == 1U};
  if (budget.min_available && budget.max_unavailable) {
    spec.Error("minAvailable and maxUnavailable cannot be both set", "keep one of the two");
  }
  if (!spec["selector"]) spec["selector"].Warn("a PodDisruptionBudget without a selector guards no pod");
  budget.spare_in_dump = ReadSpare(object["status"], budget);
  if (keep_manifest) budget.spec_json = BudgetSpecJson(spec);
  return budget;
}

}  // namespace fakefleet
