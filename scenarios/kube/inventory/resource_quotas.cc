#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/inventory/admission.h"

namespace fakefleet {
namespace {

// In the order of QuotaScope::Name.
constexpr auto kScopeNames =
    std::to_array<std::string_view>({"Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass",
                                     "CrossNamespacePodAffinity", "VolumeAttributesClass"});
// The built-in keys that count other things than pods.
constexpr auto kOtherQuotaKeys = std::to_array<std::string_view>(
    {"requests.storage", "persistentvolumeclaims", "services", "services.nodeports", "services.loadbalancers",
     "secrets", "configmaps", "replicationcontrollers", "resourcequotas"});

// For a key that limits no pod.
void CheckOtherQuotaKey(const Field& entry) {
  const std::string_view key = entry.Key();
  if (key.find('/') == std::string_view::npos) {
    if (std::ranges::count(kOtherQuotaKeys, key) > 0) return;
    entry.Error("must be a standard resource for quota",
                "use pods, requests.cpu, limits.memory or the like; for GPUs, requests.nvidia.com/gpu");
  } else if (!key.starts_with("count/") && key.find("k8s.io/") == std::string_view::npos) {
    const bool has_prefix = key.starts_with("limit") || key.starts_with("request");
    entry.Warn(fmt::format("Kubernetes accepts the key {}, but it limits nothing; write requests.{}", key,
                           has_prefix ? key.substr(key.find('.') + 1) : key));
  }
}

// Only of the keys that limit pods.
Resources ReadQuotaAmounts(const Field& field) {
  Resources amounts;
  for (const Field& entry : field.Entries()) {
    const auto resource = ResourceOfQuotaKey(entry.Key());
    if (!resource) continue;
    const std::optional<Amount> amount = entry.Quantity(*resource);
    const bool is_count = *resource == kPods || IsExtendedResource(*resource);
    if (amount && is_count && entry.Quantity(kCpu).value_or(Amount{}).value % 1000 != 0) {
      entry.Error("must be an integer", "round it down");
    }
    amounts.emplace(entry.Key(), amount.value_or(Amount{}));
  }
  return amounts;
}

// `list` is where the API server reports a scope that goes with neither the keys nor the other scopes.
void AddScope(const QuotaScope& scope, const Field& list, const Field& hard, NamespaceQuota& quota) {
  using Name = QuotaScope::Name;
  const auto number = static_cast<std::size_t>(scope.name);
  for (const Field& entry : hard.Entries()) {
    const std::string_view key = entry.Key(), resource = ResourceOfQuotaKey(key).value_or("");
    const bool is_compute = (resource == kCpu || resource == kMemory) && scope.name != Name::kBestEffort;
    const bool is_standard = key.find('/') == std::string_view::npos;
    if (!is_standard || key == kPods || is_compute || scope.name == Name::kVolumeAttributesClass) continue;
    list.Error(fmt::format("the scope {} does not apply to {}", kScopeNames.at(number), key),
               "move that key to a quota without this scope");
  }
  // The first four are pairs of opposites.
  if (scope.name <= Name::kNotBestEffort &&
      std::ranges::count(quota.scopes, static_cast<Name>(number ^ 1U), &QuotaScope::name) > 0) {
    list.Error(fmt::format("conflicting scopes: no pod is both {} and {}", kScopeNames.at(number),
                           kScopeNames.at(number ^ 1U)),
               "keep one of the two");
  }
  quota.scopes.push_back(scope);
}

std::optional<QuotaScope> ReadScopeExpression(const Field& item) {
  item.DoubtKeysBut({"scopeName", "operator", "values"});
  const auto name = item.Required("scopeName", "PriorityClass").Choice(kScopeNames);
  const auto op = item.Required("operator", "In").Choice({"In", "NotIn", "Exists", "DoesNotExist"});
  if (!name || !op) return std::nullopt;
  QuotaScope scope{static_cast<QuotaScope::Name>(*name),
                   {.op = static_cast<SelectorOperator>(*op), .values = item["values"].Texts()}};
  const bool takes_values = scope.of_class.op == SelectorOperator::kIn || scope.of_class.op == SelectorOperator::kNotIn;
  if (!kScopeNames.at(*name).ends_with("Class") && scope.of_class.op != SelectorOperator::kExists) {
    item["operator"].Error(fmt::format("must be Exists for the scope {}", kScopeNames.at(*name)), "write Exists");
  } else if (takes_values == scope.of_class.values.empty()) {
    item["values"].Error(takes_values ? "In and NotIn need at least one value" : "only In and NotIn take values",
                         takes_values ? "list the classes" : "remove them");
  }
  return scope;
}

}  // namespace

std::string AdmissionObjects::ReadQuota(const Field& object) {
  const Field spec = object["spec"];
  const Field hard = spec["hard"];
  spec.DoubtKeysBut({"hard", "scopes", "scopeSelector"});
  NamespaceQuota quota{.name = ReadCheckedName(object), .hard = ReadQuotaAmounts(hard)};
  for (const Field& entry : hard.Entries()) {
    if (CheckForm(entry, entry.Key(), NameForm::kQualified) && !quota.hard.contains(entry.Key())) {
      CheckOtherQuotaKey(entry);
      ReadObjectQuota(entry, object);
    }
  }
  for (const Field& item : spec["scopes"].Items()) {
    const auto name = item.Choice(kScopeNames);
    if (name) AddScope({static_cast<QuotaScope::Name>(*name)}, spec["scopes"], hard, quota);
  }
  spec["scopeSelector"].DoubtKeysBut({"matchExpressions"});
  const Field expressions = spec["scopeSelector"]["matchExpressions"];
  for (const Field& item : expressions.Items()) {
    if (const auto scope = ReadScopeExpression(item)) AddScope(*scope, expressions, hard, quota);
  }

  const std::string namespace_name = ReadNamespace(object["metadata"]);
  std::string name = namespace_name + "/" + quota.name;
  if (quota.hard.empty()) return name;
  std::vector<NamespaceQuota>& quotas = config_.namespaces[namespace_name].quotas;
  if (const Field used = object["status"]["used"]) {
    reports_[namespace_name].push_back({quotas.size(), ReadQuotaAmounts(used), used.Locate()});
  }
  quotas.push_back(std::move(quota));
  return name;
}

}  // namespace fakefleet
