#include "sim/policy/quota/kueue/messages.h"

#include <fmt/format.h>

namespace fakefleet::kueue {
namespace {

std::string Figures(const QueueBooks& queue, const Option& option, const Charge& charge) {
  const Quota& quota = *charge.quota;
  std::string text = fmt::format("it needs {}, and {} has {} available", Describe(quota, charge.amount), NameOf(queue),
                                 Describe(quota, quota.Available()));
  if (!queue.counts_only_gpus) text += " in flavor " + option.books->flavor->name;
  text += fmt::format(" (quota {}, in use {}", Describe(quota, quota.nominal), Describe(quota, quota.usage));
  if (const auto limit = quota.spec->borrowing_limit) text += ", borrowing limit " + Describe(quota, limit->value);
  if (!queue.spec->cohort.empty()) {
    text += fmt::format(", unused in cohort {} {}", queue.spec->cohort, Describe(quota, *quota.pool));
  }
  return text + ")";
}

std::string KindOf(const QueueBooks& queue) { return queue.counts_only_gpus ? "queue" : "ClusterQueue"; }

}  // namespace

std::string NameOf(const QueueBooks& queue) { return fmt::format("{} {}", KindOf(queue), queue.spec->name); }

std::string DescribeShortage(const QueueBooks& queue, const Options& options) {
  for (const std::vector<Option>& group : options.groups) {
    std::vector<std::string> shortages;
    for (const Option& option : group) {
      const auto lacking = std::ranges::find_if(option.charges, [](const Charge& each) { return !Fit({&each, 1}); });
      if (lacking != option.charges.end()) shortages.push_back(Figures(queue, option, *lacking));
    }
    if (shortages.size() == group.size()) return fmt::to_string(fmt::join(shortages, "; "));
  }
  return {};
}

QueueHold DescribeHold(const QueueBooks& queue, std::span<const Option> options) {
  QueueHold hold{.kind = KindOf(queue), .name = queue.spec->name};
  const std::int64_t unit = queue.counts_only_gpus ? kWholeCard.value : 1;
  const auto whole = [unit](std::int64_t amount) { return Amount{(amount + unit - 1) / unit}; };
  for (const Option& option : options) {
    for (const auto& [quota, amount] : option.charges) {
      if (amount <= quota->Available()) continue;
      hold.limit = QueueHold::Limit::kQuota;
      hold.lacks.push_back({.flavor = option.books->flavor->name,
                            .resource = quota->spec->resource,
                            .needed = whole(amount),
                            .missing = whole(amount - quota->Available())});
    }
  }
  return hold;
}

}  // namespace fakefleet::kueue
