#include "scenarios/kube/api/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "scenarios/kube/api/names.h"
#include "scenarios/text/quantity.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/time.h"

namespace fakefleet {
namespace {

void CheckWhole(const Field& entry) {
  const auto quantity = ParseQuantity(entry.Scalar().value_or(""));
  if (!quantity || quantity->thousandths % 1000 == 0 || quantity->thousandths == kMaxInt64) return;
  entry.Error(fmt::format("{} must be an integer", entry.Scalar().value_or("")),
              "use a whole number; a device is shared by its plugin offering it several times");
}

}  // namespace

Labels ReadLabels(const Field& field) {
  Labels labels;
  for (const Field& entry : field.Entries()) {
    const std::string_view value = TextOrEmpty(entry);
    CheckForm(entry, entry.Key(), NameForm::kQualified);
    CheckForm(entry, value, NameForm::kLabelValue);
    labels.insert_or_assign(labels.end(), std::string(entry.Key()), value);
  }
  return labels;
}

std::optional<TaintEffect> ReadTaintEffect(const Field& field) {
  const auto effect = StatedChoice(field, {"NoSchedule", "PreferNoSchedule", "NoExecute"});
  return effect ? std::optional{static_cast<TaintEffect>(*effect)} : std::nullopt;
}

std::vector<Taint> ReadTaints(const Field& field) {
  std::vector<Taint> taints;
  for (const Field& item : field.Items()) {
    item.DoubtKeysBut({"key", "value", "effect", "timeAdded"});
    Taint taint{.key = std::string(RequiredName(item, "key", NameForm::kQualified, "nvidia.com/gpu")),
                .value = std::string(OptionalName(item["value"], NameForm::kLabelValue))};
    if (RequiredText(item, "effect", "NoSchedule").empty()) continue;
    const auto effect = ReadTaintEffect(item["effect"]);
    if (!effect) continue;
    taint.effect = *effect;
    if (std::ranges::any_of(taints, [&](const Taint& t) { return t.key == taint.key && t.effect == taint.effect; })) {
      item.Error(fmt::format("there is already a {} taint with the key {}", Name(taint.effect), taint.key),
                 "keep one of the two");
    }
    taints.push_back(std::move(taint));
  }
  return taints;
}

Resources ReadResources(const Field& field) {
  Resources resources;
  for (const Field& entry : field.Entries()) {
    const std::string_view name = entry.Key();
    if (!CheckForm(entry, name, NameForm::kQualified)) continue;
    // An API server decodes a null quantity as zero.
    const auto amount = entry ? entry.Quantity(name) : Amount{};
    if (!amount) continue;
    if (IsExtendedResource(name) || name == kPods) CheckWhole(entry);
    resources.insert_or_assign(std::string(name), *amount);
  }
  return resources;
}

void CheckObjectName(const Field& field) {
  if (const auto name = field.Text()) CheckForm(field, *name, NameForm::kDnsSubdomain);
}

bool IsStated(const Field& field) { return field && !(field.IsText() && TextOrEmpty(field).empty()); }

std::string_view TextOrEmpty(const Field& field) { return field.Text().value_or(std::string_view{}); }

std::string_view RequiredText(const Field& parent, std::string_view key, std::string_view example) {
  const Field field = parent.Required(key, example);
  const auto text = field.Text();
  if (text && text->empty()) field.Error("must not be empty", fmt::format("write, for example, {}: {}", key, example));
  return text.value_or(std::string_view{});
}

std::optional<std::size_t> StatedChoice(const Field& field, std::initializer_list<std::string_view> names) {
  return IsStated(field) ? field.Choice(names) : std::nullopt;
}

std::optional<std::int32_t> ReadInt32(const Field& field, std::int64_t min, std::int64_t max) {
  const auto value = field.Integer(min, max);
  return value ? std::optional{static_cast<std::int32_t>(*value)} : std::nullopt;
}

std::optional<std::int64_t> ReadTimestamp(const Field& field) {
  const std::string_view text = TextOrEmpty(field);
  if (text.empty()) return std::nullopt;
  const auto seconds = ParseTimestamp(text);
  if (!seconds) field.Error(fmt::format("{} is not a timestamp", Quote(text)), "write it as 2025-01-31T09:30:00Z");
  return seconds;
}

std::optional<Duration> ReadSeconds(const Field& field) {
  const auto seconds = field.Integer(0, kMaxInt64);
  if (!seconds) return std::nullopt;
  return FromSeconds(static_cast<double>(*seconds));
}

std::optional<std::uint32_t> ReadReplicas(const Field& field) { return field.Integer(0, kMostReplicas); }

}  // namespace fakefleet
