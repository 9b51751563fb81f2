#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "models/kube/constraints.h"
#include "models/kube/labels.h"
#include "models/kube/resources.h"
#include "scenarios/document/field.h"

// Values that many kinds of object share, checked as an API server checks them. An absent field reads as empty.
namespace fakefleet {

inline constexpr std::int64_t kMinInt32 = std::numeric_limits<std::int32_t>::min();
inline constexpr std::int64_t kMaxInt32 = std::numeric_limits<std::int32_t>::max();
inline constexpr std::int64_t kMinInt64 = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t kMaxInt64 = std::numeric_limits<std::int64_t>::max();

Labels ReadLabels(const Field& field);
std::vector<Taint> ReadTaints(const Field& field);
std::optional<TaintEffect> ReadTaintEffect(const Field& field);

// Amounts by resource name. Devices and pods must be whole.
Resources ReadResources(const Field& field);

// The name of a Pod, a Node or most other objects.
void CheckObjectName(const Field& field);

// Kubernetes does not tell an empty string from an absent one, and neither do these.
bool IsStated(const Field& field);
std::string_view TextOrEmpty(const Field& field);
std::string_view RequiredText(const Field& parent, std::string_view key, std::string_view example);
std::optional<std::size_t> StatedChoice(const Field& field, std::initializer_list<std::string_view> names);

std::optional<std::int32_t> ReadInt32(const Field& field, std::int64_t min = kMinInt32, std::int64_t max = kMaxInt32);

// An RFC 3339 time, in Unix seconds.
std::optional<std::int64_t> ReadTimestamp(const Field& field);

// activeDeadlineSeconds and the like.
std::optional<Duration> ReadSeconds(const Field& field);

inline constexpr std::int64_t kMostReplicas = 1'000'000;
// A number of pods or jobs, up to kMostReplicas.
std::optional<std::uint32_t> ReadReplicas(const Field& field);

// As an API server or an operator merges one list into another.
template <typename T, typename Value>
void AddIfAbsent(const Value& value, std::vector<T>& list) {
  if (std::ranges::find(list, value) == list.end()) list.emplace_back(value);
}

}  // namespace fakefleet
