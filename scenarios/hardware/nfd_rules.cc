#include <fmt/format.h>

#include <optional>

#include "models/core/ascii.h"
#include "scenarios/hardware/nfd.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// Nothing unless a pool tells whether it holds. Of the kernel's modules it tells only the cards' drivers.
std::optional<Requirement> ReadFeatureExpression(const Field& expression, bool is_of_modules) {
  if (!expression.IsMap()) return std::nullopt;
  expression.DoubtKeysBut({"op", "value", "type"});
  const std::string_view key = expression.Key();
  const std::string_view op = TextOrEmpty(expression["op"]);
  const bool is_id = !is_of_modules && (key == "class" || key == "vendor" || key == "device");
  const bool is_flag = is_of_modules ? key == "i915" || key == "xe" || key == "nvidia" : key == "sriov_totalvfs";
  Requirement requirement{.key = std::string(key)};
  if (is_id && (op == "In" || op == "NotIn")) {
    requirement.op = op == "In" ? SelectorOperator::kIn : SelectorOperator::kNotIn;
    for (const Field& item : expression["value"].Items()) requirement.values.emplace_back(item.Scalar().value_or(""));
  } else if ((is_id || is_flag) && (op == "Exists" || op == "DoesNotExist")) {
    requirement.op = op == "Exists" ? SelectorOperator::kExists : SelectorOperator::kDoesNotExist;
  } else {
    return std::nullopt;
  }
  return requirement;
}

// Returns whether all could be read.
bool AddFeatureTerms(const Field& list, std::vector<FeatureTerm>& terms) {
  for (const Field& item : list.Items()) {
    item.DoubtKeysBut({"feature", "matchExpressions", "matchName"});
    const std::string feature = ascii::Lowercase(TextOrEmpty(item["feature"]));
    FeatureTerm term{.is_of_modules = feature == "kernel.loadedmodule" || feature == "kernel.enabledmodule"};
    const Field expressions = item["matchExpressions"];
    if ((!term.is_of_modules && feature != "pci.device") || item["matchName"] || !expressions.IsMap()) return false;
    for (const Field& expression : expressions.Entries()) {
      std::optional<Requirement> requirement = ReadFeatureExpression(expression, term.is_of_modules);
      if (!requirement) return false;
      term.selector.requirements.push_back(*std::move(requirement));
    }
    terms.push_back(std::move(term));
  }
  return true;
}

// The master drops a label that is not valid, or is in one of Kubernetes' namespaces other than its own.
Labels ReadRuleLabels(const Field& map) {
  Labels labels;
  for (const Field& entry : map.Entries()) {
    const bool is_bare = entry.Key().find('/') == std::string_view::npos;
    const std::string key = fmt::format("{}{}", is_bare ? "feature.node.kubernetes.io/" : "", entry.Key());
    const std::string space = "." + key.substr(0, key.find('/'));
    const std::string_view value = entry.Scalar().value_or("");
    if (value.starts_with('@')) {
      entry.Warn("a label whose value is read from a feature is left out");
    } else if (!HasForm(key, NameForm::kQualified) || !HasForm(value, NameForm::kLabelValue)) {
      entry.Warn(fmt::format("NFD ignores the label {}, which is not valid", Quote(key)));
    } else if (space.ends_with(".kubernetes.io") && !space.ends_with(".feature.node.kubernetes.io") &&
               !space.ends_with(".profile.node.kubernetes.io")) {
      entry.Warn(fmt::format("NFD ignores the label {}, unless extraLabelNs allows its namespace; it is left out",
                             Quote(key)));
    } else {
      labels.emplace(key, value);
    }
  }
  return labels;
}

std::optional<FeatureRule> ReadFeatureRule(const Field& item) {
  FeatureRule rule;
  if (item["matchOn"] || !AddFeatureTerms(item["matchFeatures"], rule.all)) return std::nullopt;
  for (const Field& choice : item["matchAny"].Items()) {
    if (!AddFeatureTerms(choice["matchFeatures"], rule.any.emplace_back())) return std::nullopt;
  }
  rule.labels = ReadRuleLabels(item["labels"]);
  // Real Intel cards always have the labels of these templates.
  const bool is_built_in = TextOrEmpty(item["labelsTemplate"]).find("gpu.intel.com/device") != std::string_view::npos;
  for (const std::string_view key : {"labelsTemplate", "extendedResources", "taints"}) {
    if (!item[key] || (is_built_in && key == "labelsTemplate")) continue;
    item[key].Warn(fmt::format("a rule's {} is left out; state what it gives on the pools", key));
  }
  return rule;
}

}  // namespace

std::vector<FeatureRule> ReadFeatureRules(const Field& list) {
  std::vector<FeatureRule> rules;
  std::vector<std::string> left_out;
  for (const Field& item : list.Items()) {
    item.DoubtKeysBut({"name", "labels", "labelsTemplate", "annotations", "vars", "varsTemplate", "taints",
                       "extendedResources", "matchFeatures", "matchAny", "matchOn"});
    if (std::optional<FeatureRule> rule = ReadFeatureRule(item)) {
      rules.push_back(*std::move(rule));
    } else {
      left_out.push_back(Quote(TextOrEmpty(item["name"])));
    }
  }
  if (!left_out.empty()) {
    list.Warn(
        fmt::format("NFD rules that match on more than lists of PCI IDs and the cards' drivers are left out: {}; "
                    "state their labels on the pools",
                    fmt::join(left_out, ", ")));
  }
  return rules;
}

}  // namespace fakefleet
