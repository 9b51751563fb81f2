#include "models/kube/namespace_quota.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace fakefleet {
namespace {

constexpr std::string_view kRequestsPrefix = "requests.", kLimitsPrefix = "limits.";

const Resources& SideOf(const RequestsAndLimits& asked, std::string_view key) {
  return key.starts_with(kLimitsPrefix) ? asked.limits : asked.requests;
}

// Devices do not count.
bool IsBestEffort(const PodTemplate& pod) {
  const RequestsAndLimits totals = StatedTotals(pod);
  return std::ranges::all_of(std::array{kCpu, kMemory}, [&](std::string_view name) {
    return AmountOf(totals.requests, name) == Amount{} && AmountOf(totals.limits, name) == Amount{};
  });
}

bool LooksAcrossNamespaces(const PodAffinity& affinity) {
  const auto does = [](const PodAffinityTerm& term) { return !term.namespaces.empty() || term.namespace_selector; };
  return std::ranges::any_of(affinity.required, does) || std::ranges::any_of(affinity.preferred, does);
}

bool IsInScope(const QuotaScope& scope, const PodTemplate& pod) {
  switch (scope.name) {
    case QuotaScope::Name::kTerminating:
      return pod.deadline.has_value();
    case QuotaScope::Name::kNotTerminating:
      return !pod.deadline;
    case QuotaScope::Name::kBestEffort:
      return IsBestEffort(pod);
    case QuotaScope::Name::kNotBestEffort:
      return !IsBestEffort(pod);
    case QuotaScope::Name::kPriorityClass:
      if (pod.priority_class.empty()) return scope.of_class.HoldsFor(std::nullopt);
      return scope.of_class.HoldsFor(pod.priority_class);
    case QuotaScope::Name::kCrossNamespacePodAffinity:
      return LooksAcrossNamespaces(pod.affinity) || LooksAcrossNamespaces(pod.anti_affinity);
    case QuotaScope::Name::kVolumeAttributesClass:
      break;
  }
  return false;
}

}  // namespace

bool NamespaceQuota::Covers(const PodTemplate& pod) const {
  return std::ranges::all_of(scopes, [&](const QuotaScope& scope) { return IsInScope(scope, pod); });
}

Resources NamespaceQuota::UseOf(const PodTemplate& pod) const {
  RequestsAndLimits totals = StatedTotals(pod);
  for (const auto& [resource, amount] : pod.overhead) {
    totals.requests[resource] += amount;
    if (AmountOf(totals.limits, resource) > Amount{}) totals.limits[resource] += amount;
  }
  totals.requests[std::string(kPods)] = {1};
  Resources use;
  for (const auto& [key, most] : hard) {
    const Amount amount = AmountOf(SideOf(totals, key), ResourceOfQuotaKey(key).value_or(""));
    if (amount > Amount{}) use.emplace(key, amount);
  }
  return use;
}

std::string NamespaceQuota::Unstated(const PodTemplate& pod) const {
  if (!pod.has_manifest() || pod.resources != RequestsAndLimits{}) return "";
  std::vector<std::string> lacks;
  for (const auto& [key, most] : hard) {
    const std::string_view resource = ResourceOfQuotaKey(key).value_or("");
    if (resource != kCpu && resource != kMemory) continue;
    std::vector<std::string_view> names;
    for (const Container& container : pod.containers) {
      if (!SideOf(StatedBy(container, pod), key).contains(resource)) names.emplace_back(container.name);
    }
    std::ranges::sort(names);
    if (!names.empty()) lacks.push_back(fmt::format("{} for: {}", key, fmt::join(names, ",")));
  }
  return fmt::to_string(fmt::join(lacks, "; "));
}

std::optional<std::string_view> ResourceOfQuotaKey(std::string_view key) {
  if (key == kPods || key == kPodObjects) return kPods;
  const bool is_request = key.starts_with(kRequestsPrefix), is_limit = key.starts_with(kLimitsPrefix);
  if (is_request || is_limit) key.remove_prefix(key.find('.') + 1);
  const bool counts = key == kCpu || key == kMemory || key == kEphemeralStorage ||
                      (key.starts_with(kHugePages) && !is_limit) || (is_request && IsExtendedResource(key));
  return counts ? std::optional(key) : std::nullopt;
}

std::string QuotaQuantity(std::string_view key, Amount amount) {
  return CanonicalQuantity(ResourceOfQuotaKey(key).value_or(kPods), amount);
}

}  // namespace fakefleet
