#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fakefleet {

inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";
inline constexpr std::string_view kZoneLabel = "topology.kubernetes.io/zone";
inline constexpr std::string_view kNamespaceNameLabel = "kubernetes.io/metadata.name";

using Labels = std::map<std::string, std::string, std::less<>>;

std::optional<std::string_view> FindLabel(const Labels& labels, std::string_view key);

enum class SelectorOperator : std::uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

// One entry of matchExpressions or matchFields.
struct Requirement {
  std::string key;
  SelectorOperator op = SelectorOperator::kIn;
  std::vector<std::string> values;

  // `value` is that of the label `key`, if there is one.
  [[nodiscard]] bool HoldsFor(std::optional<std::string_view> value) const;
  auto operator<=>(const Requirement&) const = default;
};

// A label selector, with its matchLabels written as `In` requirements. With none it matches everything.
struct LabelSelector {
  std::vector<Requirement> requirements;

  [[nodiscard]] bool Matches(const Labels& labels) const;
  auto operator<=>(const LabelSelector&) const = default;
};

}  // namespace fakefleet
