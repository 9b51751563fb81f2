#include "scenarios/kube/pods/constraints.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/api/selectors.h"

namespace fakefleet {
namespace {

Toleration ReadToleration(const Field& item) {
  item.DoubtKeysBut({"key", "operator", "value", "effect", "tolerationSeconds"});
  const Field op = item["operator"];
  const auto choice = IsStated(op) ? op.Choice({"Equal", "Exists"}) : std::optional<std::size_t>{0};
  Toleration toleration{.key = std::string(OptionalName(item["key"], NameForm::kQualified)),
                        .value = std::string(OptionalName(item["value"], NameForm::kLabelValue)),
                        .any_value = choice == 1U,
                        .effect = ReadTaintEffect(item["effect"])};
  if (toleration.any_value && !toleration.value.empty()) {
    op.Error("Exists takes no value", "remove the value, or use Equal");
  }
  if (choice == 0U && !IsStated(item["key"])) {
    op.Error("must be Exists when there is no key", "add a key, or write operator: Exists to tolerate every taint");
  }
  if (const auto seconds = item["tolerationSeconds"].Integer(kMinInt64, kMaxInt64)) {
    if (toleration.effect != TaintEffect::kNoExecute) {
      item["effect"].Error("must be NoExecute when tolerationSeconds is set", "change it, or remove tolerationSeconds");
    }
    const Duration length = FromSeconds(static_cast<double>(*seconds));
    if (length < kLongestTime) toleration.length = length;
  }
  return toleration;
}

// matchLabelKeys or mismatchLabelKeys.
std::vector<std::string> ReadLabelKeys(const Field& field, const std::optional<LabelSelector>& selector) {
  std::vector<std::string> keys;
  for (const Field& item : field.Items()) {
    const auto key = item.Text();
    if (key && CheckForm(item, *key, NameForm::kQualified)) keys.emplace_back(*key);
  }
  if (!keys.empty() && !selector) field.Error("needs a labelSelector", "add one; labelSelector: {} selects every pod");
  return keys;
}

// A Job's UID is not modelled, but within a namespace its name tells Jobs apart as well.
void ReplaceJobUid(std::vector<std::string>& keys, const Labels& labels) {
  for (std::string& key : keys) {
    const bool is_uid = key == "controller-uid" || key == "batch.kubernetes.io/controller-uid";
    if (is_uid && !labels.contains(key)) key.replace(key.find("controller-uid"), std::string::npos, "job-name");
  }
}

// Narrows the selector by the pod's own values for the keys listed in `field`, and returns those keys.
std::vector<std::string> MergeLabelKeys(const Field& field, SelectorOperator op, OwnLabels own,
                                        std::optional<LabelSelector>& selector) {
  std::vector<std::string> keys = ReadLabelKeys(field, selector);
  if (!selector) return keys;
  ReplaceJobUid(keys, *own.labels);
  std::vector<Requirement>& requirements = selector->requirements;
  for (const std::string& key : keys) {
    const auto value = FindLabel(*own.labels, key);
    if (!value) continue;
    Requirement narrowing{.key = key, .op = op, .values = {std::string(*value)}};
    const auto is_merged = [&](const Requirement& r) {
      return r == narrowing || (own.live && r.key == key && r.op == op);
    };
    if (std::ranges::any_of(requirements, is_merged)) continue;
    if (op == SelectorOperator::kIn && std::ranges::find(requirements, key, &Requirement::key) != requirements.end()) {
      field.Error(fmt::format("{} is in both matchLabelKeys and labelSelector", key), "remove it from one of them");
    }
    requirements.push_back(std::move(narrowing));
  }
  return keys;
}

PodAffinityTerm ReadPodTerm(const Field& field, OwnLabels own) {
  field.DoubtKeysBut(
      {"labelSelector", "topologyKey", "namespaces", "namespaceSelector", "matchLabelKeys", "mismatchLabelKeys"});
  PodAffinityTerm term{
      .selector = ReadLabelSelector(field["labelSelector"]),
      .namespace_selector = ReadLabelSelector(field["namespaceSelector"]),
      .topology_key = std::string(RequiredName(field, "topologyKey", NameForm::kQualified, kHostnameLabel))};
  for (const Field& item : field["namespaces"].Items()) {
    const auto name = item.Text();
    if (name && CheckForm(item, *name, NameForm::kDnsLabel)) term.namespaces.emplace_back(*name);
  }
  const auto matched = MergeLabelKeys(field["matchLabelKeys"], SelectorOperator::kIn, own, term.selector);
  for (const auto& key : MergeLabelKeys(field["mismatchLabelKeys"], SelectorOperator::kNotIn, own, term.selector)) {
    if (std::ranges::find(matched, key) == matched.end()) continue;
    field["matchLabelKeys"].Error(fmt::format("{} is in both matchLabelKeys and mismatchLabelKeys", key),
                                  "remove it from one of them");
  }
  return term;
}

SpreadConstraint ReadSpreadConstraint(const Field& item) {
  item.DoubtKeysBut({"maxSkew", "topologyKey", "whenUnsatisfiable", "labelSelector", "minDomains", "nodeAffinityPolicy",
                     "nodeTaintsPolicy", "matchLabelKeys"});
  SpreadConstraint spread{
      .max_skew = ReadInt32(item.Required("maxSkew", "1"), 1).value_or(1),
      .topology_key = std::string(RequiredText(item, "topologyKey", kZoneLabel)),
      .required = item.Required("whenUnsatisfiable", "DoNotSchedule").Choice({"DoNotSchedule", "ScheduleAnyway"}) != 1U,
      .selector = ReadLabelSelector(item["labelSelector"]),
      .min_domains = ReadInt32(item["minDomains"], 1).value_or(1),
      .honor_node_affinity = item["nodeAffinityPolicy"].Choice({"Honor", "Ignore"}) != 1U,
      .honor_taints = item["nodeTaintsPolicy"].Choice({"Honor", "Ignore"}) == 0U};
  spread.match_label_keys = ReadLabelKeys(item["matchLabelKeys"], spread.selector);
  if (item["minDomains"] && !spread.required) {
    item["minDomains"].Error("applies only with whenUnsatisfiable: DoNotSchedule", "remove it, or use DoNotSchedule");
  }
  return spread;
}

}  // namespace

std::vector<Toleration> ReadTolerations(const Field& field) {
  std::vector<Toleration> tolerations;
  for (const Field& item : field.Items()) tolerations.push_back(ReadToleration(item));
  return tolerations;
}

PodAffinity ReadPodAffinity(const Field& field, OwnLabels own) {
  PodAffinity affinity;
  if (!field) return affinity;
  field.DoubtKeysBut({kRequiredTerms, kPreferredTerms});
  for (const Field& item : field[kRequiredTerms].Items()) affinity.required.push_back(ReadPodTerm(item, own));
  for (const Field& item : field[kPreferredTerms].Items()) {
    item.DoubtKeysBut({"weight", "podAffinityTerm"});
    const std::int32_t weight = ReadTermWeight(item);
    if (const Field term =
            item.Required("podAffinityTerm", "{topologyKey: kubernetes.io/hostname, labelSelector: {}}")) {
      affinity.preferred.emplace_back(ReadPodTerm(term, own)).weight = weight;
    }
  }
  return affinity;
}

std::vector<SpreadConstraint> ReadSpreadConstraints(const Field& field) {
  std::vector<SpreadConstraint> constraints;
  for (const Field& item : field.Items()) {
    SpreadConstraint spread = ReadSpreadConstraint(item);
    const bool repeated = std::ranges::any_of(constraints, [&](const SpreadConstraint& other) {
      return other.topology_key == spread.topology_key && other.required == spread.required;
    });
    if (repeated) item.Error("another constraint has this topologyKey and whenUnsatisfiable", "keep one of the two");
    constraints.push_back(std::move(spread));
  }
  return constraints;
}

}  // namespace fakefleet
