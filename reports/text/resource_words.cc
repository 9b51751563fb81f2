#include "reports/text/resource_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "reports/text/accounts.h"
#include "reports/text/words.h"

namespace fakefleet {

Metrics MetricsOfResource(const RunResult& result, std::string_view resource) {
  const auto found = std::ranges::find(result.resources, resource, &ResourceResult::name);
  return found == result.resources.end() ? Metrics{} : found->metrics;
}

std::string MostLoaded(const RunResult& result, Metric load) {
  if (!result.is_mixed()) return "";
  return std::ranges::max_element(result.resources, {}, [load](const auto& each) { return each.metrics[load]; })->name;
}

std::string GpusInWords(double cards) {
  if (cards == 0) return "no GPUs";
  return cards == std::floor(cards) ? Counted(static_cast<std::uint64_t>(cards), "GPU")
                                    : fmt::format("{:.2f} GPUs", cards);
}

std::string ResourceInWords(const Metrics& metrics) {
  const double gpus = metrics.Total(Metric::kGpus), total = metrics.Total(Metric::kGpuHoursTotal);
  if (!metrics[Metric::kGpuAllocation] && gpus == 0) return "asked for, but no node offers it";
  std::string text = GpusInWords(gpus) + (gpus == 0 ? " at the end" : "");
  if (const auto used = metrics[Metric::kGpuAllocation]) text += fmt::format(", {} in use", Percent(*used));
  if (const auto load = metrics[IsOverloaded(metrics) ? Metric::kSustainedLoad : Metric::kOfferedLoad]; load > 0) {
    text += fmt::format(", {} {}", IsOverloaded(metrics) ? "overloaded at" : "load", Percent(*load));
  }
  if (total < kFewestGpuHours) return text;
  std::vector<std::string> shares;
  for (const LedgerAccount& account : kLedgerAccounts) {
    const double share = metrics.Total(account.metric) / total;
    if (share >= kLeastLedgerShare) shares.push_back(fmt::format("{} {}", Percent(share), account.label));
  }
  return fmt::format("{}; {}", text, fmt::join(shares, ", "));
}

}  // namespace fakefleet
