#include "sim/control/admission/quota_book.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace fakefleet {
namespace {

bool IsAmong(QuotaBook::Keys keys, std::string_view key) {
  return keys == QuotaBook::Keys::kAll || (keys == QuotaBook::Keys::kPodObjects) == (key == kPodObjects);
}

// In the API server's order: validation, then each LimitRange, then what each quota requires to be stated.
QuotaBook::Terms FindFlaw(const NamespaceRules& rules, const PodTemplate& pod) {
  if (const auto errors = ValidateResources(pod); !errors.empty())
    return {JoinErrors(errors), QuotaBook::Step::kValidation};
  for (const LimitRange& range : rules.limit_ranges) {
    std::vector<std::string> errors;
    for (const ResourceBound& bound : range.bounds)
      std::ranges::move(Violations(bound, pod), std::back_inserter(errors));
    if (!errors.empty()) return {JoinErrors(errors), QuotaBook::Step::kLimitRange};
  }
  for (const NamespaceQuota& quota : rules.quotas) {
    const std::string unstated = quota.Covers(pod) ? quota.Unstated(pod) : "";
    if (!unstated.empty()) return {fmt::format("failed quota: {}: must specify {}", quota.name, unstated)};
  }
  return {};
}

}  // namespace

QuotaBook::QuotaBook(const AdmissionConfig& config, const Catalog& catalog) : config_(config), catalog_(catalog) {
  for (const auto& [namespace_name, rules] : config.namespaces) {
    for (const NamespaceQuota& quota : rules.quotas) {
      for (const auto& [key, hard] : quota.hard) {
        counter_of_[{&quota, key}] = counters_.size();
        const Amount uncounted = uncounted_.emplace_back(AmountOf(quota.uncounted, key));
        counters_.push_back({namespace_name, &quota, key, hard, AmountOf(quota.unseen, key) - uncounted});
      }
    }
  }
}

QuotaBook::Terms QuotaBook::Examine(const PodTemplate& pod, const std::string& namespace_name) {
  Terms terms;
  std::vector<Item> items;
  if (const NamespaceRules* rules = config_.RulesOf(namespace_name)) {
    if (!pod.is_admitted) terms = FindFlaw(*rules, pod);
    for (const NamespaceQuota& quota : rules->quotas) {
      if (!quota.Covers(pod)) continue;
      for (const auto& [key, amount] : quota.UseOf(pod)) {
        items.push_back({counter_of_.at({&quota, key}), pod.is_admitted ? DumpedUse(amount) : amount});
      }
    }
  }
  const auto [entry, is_new] = charge_ids_.try_emplace(std::move(items));
  if (is_new) entry->second = charges_.Add(&entry->first);
  terms.charge = entry->second;
  return terms;
}

const QuotaBook::Terms& QuotaBook::TermsOf(PodSeriesId series) {
  const Terms*& known = terms_of_series_.Reach(series);
  if (known != nullptr) return *known;
  const PodTemplate& pod = *catalog_[series].pod;
  const std::string& namespace_name = catalog_.NamespaceOf(series);
  const auto [entry, is_new] = terms_.try_emplace({&pod, namespace_name});
  if (is_new) entry->second = Examine(pod, namespace_name);
  known = &entry->second;
  return *known;
}

bool QuotaBook::HasRoom(ChargeId id) const {
  return std::ranges::all_of(*charges_[id], [this](const Item& item) {
    return counters_[item.counter].used + item.amount <= counters_[item.counter].hard;
  });
}

void QuotaBook::Take(ChargeId id, Keys keys) {
  for (const auto [number, amount] : *charges_[id]) {
    if (Counter& counter = counters_[number]; IsAmong(keys, counter.key)) counter.used += amount;
  }
}

// The quota controller adds up the pods afresh whenever one ends.
void QuotaBook::GiveBack(ChargeId id, Keys keys) {
  for (const auto [number, amount] : *charges_[id]) {
    Counter& counter = counters_[number];
    counter.used += std::exchange(uncounted_[number], {});
    if (IsAmong(keys, counter.key)) counter.used -= amount;
  }
}

std::string QuotaBook::Refusal(PodSeriesId series, std::string_view pod_name) {
  const Terms& terms = TermsOf(series);
  if (terms.step == Step::kValidation) return fmt::format(R"(Pod "{}" is invalid: {})", pod_name, terms.flaw);
  const std::string forbidden = fmt::format(R"(pods "{}" is forbidden: )", pod_name);
  if (!terms.flaw.empty()) return forbidden + terms.flaw;
  const NamespaceQuota* first = nullptr;
  std::vector<std::string> requested, used, limited;
  for (const Item& item : *charges_[terms.charge]) {
    const Counter& counter = counters_[item.counter];
    if (counter.used + item.amount <= counter.hard || (first != nullptr && counter.quota != first)) continue;
    first = counter.quota;
    const auto of = [&](Amount amount) {
      return fmt::format("{}={}", counter.key, QuotaQuantity(counter.key, amount));
    };
    requested.push_back(of(item.amount));
    used.push_back(of(counter.used));
    limited.push_back(of(counter.hard));
  }
  if (first == nullptr) return "";
  return fmt::format("{}exceeded quota: {}, requested: {}, used: {}, limited: {}", forbidden, first->name,
                     fmt::join(requested, ","), fmt::join(used, ","), fmt::join(limited, ","));
}

}  // namespace fakefleet
